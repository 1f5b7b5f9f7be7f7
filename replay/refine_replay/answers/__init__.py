"""A model's raw answer and its base into an output: one file for each edit format. See docs/answers.md."""
