"""Regression fixtures: their format, redaction, runner and pytest plugin."""
