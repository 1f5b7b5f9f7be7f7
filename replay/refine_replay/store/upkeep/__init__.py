"""Keep what is derived from a snapshot's events up to date: only for the apps that changed, on every core."""
