"""Find the AI edits that lost code, and guard a pipeline against them."""
