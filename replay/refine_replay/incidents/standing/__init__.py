"""What an edit's damage means for the app's newest version."""
