"""Pure functions of one or two versions."""
