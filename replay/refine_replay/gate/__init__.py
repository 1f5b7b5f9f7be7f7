"""Judge a change where it is being made, with no snapshot: in a repository, or in a coding agent's turn."""
