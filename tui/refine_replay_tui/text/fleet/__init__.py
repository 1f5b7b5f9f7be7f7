"""The fleet's tables and sentences, with no Textual, so that the screen, the commands and reports say the same."""
