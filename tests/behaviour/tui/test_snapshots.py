"""The main screens, as the text that they show."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from core.base import clock
from tests.support.pilot import running

SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])
async def test_the_main_screens_look_as_they_did(cli, server, monkeypatch, size):
    monkeypatch.setattr(
        clock,
        "datetime",
        type("Frozen", (datetime,), {"now": staticmethod(lambda _: datetime(2027, 4, 20, 10, tzinfo=UTC))}),
    )
    monkeypatch.setattr(clock, "spell", lambda day: f"{day.day} {day:%B %Y}")
    cli.tell("The launch is on 3 May")
    server.say("Start with these:\n\n- the **checklist**\n- the `backups`")
    async with running(cli.home, size=size) as ui:

        async def shows(name, last_thing):
            await ui.see(last_thing)
            path = SNAPSHOTS / f"{name}-{size[0]}x{size[1]}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                await ui.pilot.pause(1)
                path.write_text(ui.text + "\n", encoding="utf-8")
            await ui.until(lambda: ui.text + "\n" == path.read_text(encoding="utf-8"))

        await shows("home", "scripted")
        await ui.send("Ines is our CFO. Always copy Dana on every invoice. What should I do first?")
        await shows("chat", "tok/s")
        await ui.press("ctrl+o")
        await shows("worlds", "Set aside s")
        await ui.press("enter")
        await shows("card", "Delete d")
        await ui.press("escape", "escape", "f4")
        await shows("context", "The request")
        await ui.press("escape", "ctrl+g")
        await ui.send("/learning")
        await ui.press("right", "right")
        await shows("learning", "not kept")
