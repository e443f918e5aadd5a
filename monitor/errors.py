"""The errors that a user can act on. The command line prints each as one line."""


class InputError(ValueError):
    """Bad usage, configuration or input. The message names the cause."""


class UnavailableError(Exception):
    """A service cannot be reached or failed to answer. Trying again may work."""
