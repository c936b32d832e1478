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
    """There is no server or no model yet. Set-up can mend that, and each front door has its own way to it."""

    def __init__(self, cause: str, otherwise: str = "", model: str = "") -> None:
        self.cause, self.otherwise = cause, otherwise
        super().__init__(self.advising(f"run `heedful setup{f' --model {model}' if model else ''}`"))

    def advising(self, set_up: str) -> str:
        step = f"{self.otherwise}, or {set_up}" if self.otherwise else set_up[0].upper() + set_up[1:]
        return f"{self.cause} {step}."
