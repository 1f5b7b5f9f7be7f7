"""The auto-fix loop: its stop rules, the fixes that need no model, and its record in a history."""
