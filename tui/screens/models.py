"""Choosing, pulling and removing models, and adding their servers."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from functools import partial

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from core.base.downloads import size_in_words
from core.base.errors import HeedfulError
from core.base.progress import Progress
from core.llm import endpoints, keys
from core.llm.provider import Listed
from core.upkeep import setup
from tui import phrases, safe
from tui.screens.dialogs import Choice, Dialog, Menu, Prompt, confirm, row, tick
from tui.tasks import current_app, current_home, task
from tui.widgets.chip import Chip
from tui.widgets.list_box import ListBox

Rows = list[tuple[Content, str | None]]


class ModelsScreen(Dialog[str]):
    HELP = "The model changes from the next answer on, and becomes the one for new chats."
    BINDINGS = [
        Binding("p", "pull", "Pull a model", id="models.pull"),
        Binding("d,delete", "remove", "Remove the model", id="models.remove"),
        Binding("a", "add_server", "Add a server", id="models.add-server"),
        Binding("s", "servers", "Servers and their keys", id="models.servers"),
    ]

    def __init__(self) -> None:
        super().__init__("Models", hint="enter choose · esc close")
        self._list: ListBox[str] = ListBox()

    def body(self) -> Iterable[Widget]:
        chips = [Chip("Pull", "p", self.action_pull), Chip("Remove", "d", self.action_remove)]
        return self._list, self.chips(
            *chips,
            Chip("Add server", "a", self.action_add_server),
            Chip("Keys", "s", self.action_servers),
            cancel="Close",
        )

    def on_mount(self) -> None:
        self._list.show([(safe.muted("Looking for models…"), None)])
        self._show()

    @task
    async def _show(self) -> None:
        facts = current_app().chat_screen.status.model
        current = facts.name.removesuffix(":latest") if facts else ""
        names = ["", *(endpoint.name for endpoint in endpoints.all_endpoints(current_home().settings))]
        sections: dict[str, Rows] = {}

        async def add(name: str) -> None:  # a slow server does not hold up the others
            sections[name] = await _section(name, current)
            self._list.show([line for each in names for line in sections.get(each, [])], self._list.current or current)

        await asyncio.gather(*map(add, names))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._list.values[event.option_index])

    @task
    async def action_pull(self) -> None:
        words = "A name from ollama.com/library, or hf:OWNER/NAME for Hugging Face."
        if name := (await Prompt("Pull a model", words, setup.RECOMMENDED).ask() or "").strip():
            current_app().chat_screen.setup.fetch(partial(_pull_and_use, name))
            self.finish(None)

    @task
    async def action_remove(self) -> None:
        home, name = current_home(), self._list.current
        if name and endpoints.split(home.settings, name)[1]:
            raise HeedfulError("Only the models of this machine's Ollama can be removed here.")
        if name and await confirm(f"Remove {name}?", "Its files are deleted. You can pull it again.", "Remove"):
            await home.models.remove(name)
            self._show()

    @task
    async def action_add_server(self) -> None:
        kinds = {"o": "OpenAI-compatible", "l": "Ollama"}
        key = await Choice(
            "Add a server", "llama.cpp, LM Studio, vLLM and most hosted APIs are OpenAI-compatible.", kinds
        ).ask()

        async def check(typed: str) -> None:
            endpoints.checked_address("openai" if key == "o" else "ollama", typed)

        example = "http://127.0.0.1:8080/v1" if key == "o" else "https://ollama.com"
        url = key and await Prompt("Its address", accept=check, placeholder=example).ask()
        if not url:
            return
        home, added = current_home(), []

        async def accept(name: str) -> None:
            added.append(await home.call(endpoints.add, home.settings, name, "openai" if key == "o" else "ollama", url))

        if await Prompt("A short name for it", "Its models will be called MODEL@NAME.", accept=accept).ask():
            await self._set_key(added[0])

    @task
    async def action_servers(self) -> None:
        home = current_home()
        known = [endpoints.find(home.settings, endpoints.LOCAL), *endpoints.all_endpoints(home.settings)]
        if chosen := await Menu("Servers", [(row(each.name, each.url), each) for each in known]).ask():
            answers = {"k": "Set its API key"} | ({} if chosen.name == endpoints.LOCAL else {"d": "Remove it"})
            answer = await Choice(chosen.name, chosen.url, answers).ask()
            if answer == "k":
                await self._set_key(chosen)
            elif answer == "d":
                await asyncio.to_thread(endpoints.remove, home.settings, chosen.name)
                self._show()

    async def _set_key(self, endpoint: endpoints.Endpoint) -> None:
        async def accept(key: str) -> None:
            if key.strip():
                await asyncio.to_thread(keys.store, endpoint.name, endpoint.url, key)

        words = f"Kept in your system's keyring, and sent only to {endpoint.url}. Leave it empty if there is none."
        await Prompt("API key", words, accept=accept, password=True).ask()
        current_home().models.forget()
        self._show()


async def _section(provider: str, current: str) -> Rows:
    heading: Rows = [(safe.plain(provider or "Ollama", "bold"), None)]
    try:
        found = await current_home().models.listed(provider)
    except HeedfulError as error:
        return [*heading, (safe.muted(phrases.in_the_app(error, "pull a model")), None)]
    return heading + (
        [_model_row(model, current) for model in found] or [(safe.muted("No models yet. Press p to pull one."), None)]
    )


def _model_row(model: Listed, current: str) -> tuple[Content, str | None]:
    name = model.name.removesuffix(":latest")
    details = [
        model.detail and f"{model.detail} parameters",
        "cloud" if model.remote else size_in_words(model.size) if model.size else "",
    ]
    return row(name, " · ".join(filter(None, details)), tick(name == current)), name


async def _pull_and_use(name: str) -> AsyncGenerator[Progress, None]:
    home = current_home()
    async with aclosing(
        setup.get_model(home, "" if name == setup.RECOMMENDED and (await setup.needs(home)).model else name)
    ) as steps:
        async for progress in steps:
            yield progress
    await current_app().chat_screen.chat_actions.use_model(home.settings.get("model"))
