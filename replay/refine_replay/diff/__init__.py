"""Two versions side by side, with no UI: shared by the Diff screen, the `diff` command and reports."""
