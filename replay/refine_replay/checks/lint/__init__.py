"""Code that holds together, and still cannot start, render or save."""
