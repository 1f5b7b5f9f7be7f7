"""The logs of coding agents as histories. See docs/logs.md."""
