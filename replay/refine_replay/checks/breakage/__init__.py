"""Code that no longer holds together: it does not parse, holds debris, or refers to what is not there."""
