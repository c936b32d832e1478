"""The app under Textual's Pilot, read as the text on its screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from core.store.chats.model import Chat
from tui.app import HeedfulApp


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.chat = app, pilot, app.chat_screen

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        return " ".join(self.text.translate(dict.fromkeys(map(ord, "▌█│"), " ")).split())

    async def until(self, condition):
        deadline = time.monotonic() + (60 if os.environ.get("CI") else 8)
        while not condition():
            assert time.monotonic() < deadline, f"it never came about:\n{self.text}"
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def see(self, *texts):
        await self.until(lambda: all(text in self.words for text in texts))

    async def not_see(self, text):
        await self.until(lambda: text not in self.words)

    async def idle(self):
        """Until all work has ended, or waits on a dialog."""
        for _ in range(2):
            await self.until(
                lambda: (
                    len(self.app.screen_stack) > 1
                    or all(worker.is_finished for worker in self.app.workers if worker.group != "background")
                )
            )
            await self.app.home.call(int)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.idle()

    async def type(self, text):
        self.app.focused.insert(text) if hasattr(
            self.app.focused, "document"
        ) else self.app.focused.insert_text_at_cursor(text)
        await self.pilot.pause()

    async def send(self, text, *, wait=True):
        await self.type(text)
        await self.pilot.press("enter")
        if wait:
            await self.idle()

    async def click(self, label):
        """Where the label last stands on the screen, or in the dialog if one is open."""

        def places():
            bottom = next((box.region.bottom for box in self.app.screen.query("#box")), None)
            return [(y, line) for y, line in enumerate(self.text.split("\n")[:bottom]) if label in line]

        await self.until(places)
        y, line = places()[-1]
        await self.pilot.click(offset=(line.index(label) + 1, y))
        await self.idle()


@asynccontextmanager
async def running(home, chat=None, size=(80, 24)):
    app = HeedfulApp(home, chat or Chat())
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await app.chat_screen.setup.loaded.wait()
        await driver.idle()
        yield driver
        await app.chat_screen.wind_down()
