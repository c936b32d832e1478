"""Starts the app."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from core.base import keyrings
from core.base.errors import HeedfulError
from core.home import Home
from core.store import worlds
from core.store.chats.model import Chat
from tui.app import HeedfulApp


def launch(world_names: Sequence[str], model: str, *, demo: bool = False) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="heedful-demo-"))) if demo else None
        home = stack.enter_context(closing(Home(folder)))
        if problem := home.settings.problem():
            raise HeedfulError(problem)
        if demo:
            from core.upkeep.demo import furnish

            print("Making sample Worlds…", file=sys.stderr)
            furnish(home)
        world_ids = worlds.find_open(world_names) if world_names else worlds.starting(Path.cwd())
        picked = bool(world_names or worlds.bound_to(Path.cwd()))
        app = HeedfulApp(home, Chat(world_ids, model=model, picked=picked))
        keyrings.notify = partial(app.notify, markup=False)
        sys.setswitchinterval(0.001)  # or each query of a turn waits 5 ms while the screen is drawn
        app.run()
        from core.exchange import mirrors

        mirrors.sync(home, outward_only=True)
    if app.return_code:
        sys.exit(app.return_code)
