"""How far a long task has come."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0
    why: str = ""  # if the step is not the one that the user asked for
