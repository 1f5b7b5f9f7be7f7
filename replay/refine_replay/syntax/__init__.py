"""The only code that reads source text: it turns a text into facts, and resolves imports."""
