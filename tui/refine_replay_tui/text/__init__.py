"""The sentences that screens, commands and reports share. Nothing here imports Textual."""
