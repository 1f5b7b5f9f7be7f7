"""Is it what was asked for? A judge answers for each requirement, and its citations are checked here."""
