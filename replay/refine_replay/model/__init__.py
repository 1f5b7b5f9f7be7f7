"""What happened to an app: frozen records, and what follows from their order."""
