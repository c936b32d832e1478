"""Everything, as one JSON document that another home can take in. `docs/files.md` describes the format."""

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from core.base.errors import HeedfulError
from core.base.settings import SETTINGS
from core.home import Home
from core.memory.matching import link_rivals
from core.store import export_rows, queue
from core.store.memories import cards

FORMAT, VERSION = "heedful-export", 1
Row = dict[str, Any]


def pieces(home: Home) -> Iterator[str]:
    """One row a line, from one consistent view of the store."""
    settings = {key: home.settings.get(key) for key in SETTINGS} | {
        name: home.settings.table(name) for name in ("keys", "providers")
    }
    yield json.dumps({"format": FORMAT, "version": VERSION, "settings": settings})[:-1] + ', "rows": ['
    with closing(export_rows.rows()) as rows:
        for number, row in enumerate(rows):
            yield f"{',' if number else ''}\n{json.dumps(row)}"
    yield "\n]}\n"


def take_in(home: Home, header: Row, first: Any, rest: Iterator[Any]) -> tuple[int, int]:
    """All or nothing. Returns how many chats and memories were new."""
    if not isinstance(header.get("version"), int) or header["version"] > VERSION:
        raise HeedfulError("That export is from a newer Heedful. Upgrade Heedful to import it.")
    try:
        with home.change():
            intake = export_rows.Intake()
            for row in chain([first], rest):
                intake.add(dict(row))
            intake.finish()
            for card in [] if intake.was_empty else cards.many(intake.ids["memory"].values()):
                link_rivals(home, card)
            queue.add("backlog")
    except (KeyError, TypeError, ValueError, AttributeError, *export_rows.REFUSALS) as error:
        raise HeedfulError(
            f"That export is damaged ({type(error).__name__}), so nothing was imported. Export it again."
        ) from None
    for key, value in header.get("settings", {}).items() if intake.was_empty else ():
        if home.settings.is_set(key):  # what was chosen here, such as to send no memory, stands
            continue
        if key in SETTINGS and value != SETTINGS[key].default:
            home.settings.set(key, value)
        for entry, setting in value.items() if key in ("keys", "providers") else ():
            home.settings.set_entry(key, entry, setting)
    return len(intake.ids["chat"]), len(intake.ids["memory"])
