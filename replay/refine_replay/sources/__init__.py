"""Where histories come from: files, git and databases. Each yields the same events."""
