"""Runs what the user asked for without blocking the screen, and shows any failure as a message."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from textual._context import active_app

if TYPE_CHECKING:
    from core.home import Home
    from tui.app import HeedfulApp

P = ParamSpec("P")
S = TypeVar("S")


def current_app() -> "HeedfulApp":
    return cast("HeedfulApp", active_app.get())


def current_home() -> "Home":
    return current_app().home


def task(work: Callable[Concatenate[S, P], Coroutine[Any, Any, None]]) -> Callable[Concatenate[S, P], Any]:
    """Calling the method starts and returns a worker, where it can also wait for a dialog."""

    @wraps(work)
    def start(self: S, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return current_app().start(partial(work, self, *args, **kwargs))

    return start
