- id: refine-replay-gate
  name: refine-replay gate
  description: Stops a commit that loses or breaks code.
  entry: refine-replay gate --staged
  language: python
  pass_filenames: false
  # Without this, a commit that only deletes files would not be judged.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
