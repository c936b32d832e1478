"""Errors that are meant for the user to read."""


class HeedfulError(Exception):
    """Its message names the cause and the next step."""


class NotFoundError(HeedfulError):
    pass


class RefusedError(HeedfulError):
    """The text cannot be a memory."""


class ModelError(HeedfulError):
    """A model could not answer."""


class NoModelError(ModelError):
    """There is no server or no model yet, which set-up can mend."""
