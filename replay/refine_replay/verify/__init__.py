"""What executes an app or a command: the browser, the sandbox and the fixer. Nothing here runs unasked."""
