"""The errors that a user can put right."""


class InputError(Exception):
    """Bad input or usage. The message is one line that names the cause."""
