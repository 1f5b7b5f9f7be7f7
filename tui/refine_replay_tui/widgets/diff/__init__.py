"""The pane that shows one field's diff."""
