"""The SQLite snapshot. No other package speaks its SQL."""
