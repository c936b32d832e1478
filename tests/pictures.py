"""Makes the README's pictures from the real app and a real model: `make pictures`."""

import asyncio
import re
import sys
from pathlib import Path

from core.store.chats.model import Chat
from core.store.worlds import find
from core.upkeep import demo
from tests.bench.common import fresh_home
from tests.support.pilot import running
from tests.support.real import real_model

ASSETS = Path(__file__).parent.parent / "assets"
CHATS = (
    ("im redoing my kitchen, budget is 12k. one tip to start?", "oops, 15k"),
    ("whats my kitchen budget?",),
)


def picture(app):
    """With the reader's own monospace font, so that showing it fetches nothing."""
    svg = app.app.export_screenshot(title="heedful").replace("<svg ", '<svg xml:space="preserve" ', 1)
    return re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.S)


def film(frames):
    """One SVG that shows each picture for its seconds, in a loop."""
    total, start, parts = sum(seconds for _, seconds in frames), 0, []
    for svg, seconds in frames:
        times = f"0;{start / total:.4f};{(start + seconds) / total:.4f}"
        parts.append(
            f'<g visibility="hidden"><animate attributeName="visibility" values="hidden;visible;hidden" keyTimes="{times}" '
            f'calcMode="discrete" dur="{total:.1f}s" repeatCount="indefinite"/>{svg}</g>'
        )
        start += seconds
    box = re.search(r'viewBox="[^"]*"', frames[0][0])[0]
    return re.sub(r"\n\s*", "\n", f'<svg xmlns="http://www.w3.org/2000/svg" {box}>{"".join(parts)}</svg>\n')


async def conversation(home):
    frames = []
    async with running(home, size=(80, 24)) as app:
        for chat in CHATS:
            for message in chat:
                for words in re.findall(r"(?:\S+ ?){1,3}", message):
                    await app.type(words)
                    frames.append((picture(app), 0.5))
                await app.send("")
                frames.append((picture(app), 3.5))
            await app.press("ctrl+t")
    return film(frames)


async def worlds(home):
    async with running(home, Chat((find("Atlas").id,)), size=(110, 30)) as app:
        await app.press("ctrl+o")
        return picture(app)


if __name__ == "__main__":
    with fresh_home() as cli, real_model(*sys.argv[1:] or ["hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"]):
        cli("world", "set", "General", "options", "temperature=0")
        cli("world", "set", "General", "system-prompt", "Answer in one short sentence.")
        cli("ask", "--temporary", "Say yes")  # which loads the model
        (ASSETS / "chat.svg").write_text(asyncio.run(conversation(cli.home)), encoding="utf-8")
    with fresh_home() as cli:
        demo.furnish(cli.home)
        (ASSETS / "worlds.svg").write_text(asyncio.run(worlds(cli.home)), encoding="utf-8")
