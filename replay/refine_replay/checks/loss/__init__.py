"""Lost code: what became of the parent's code, and the signs that it is gone rather than moved or rewritten."""
