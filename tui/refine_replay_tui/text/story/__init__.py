"""What Replay and Diff say, in plain parts with no Textual, so that screens and commands say the same."""
