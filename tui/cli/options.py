"""The groups of options that several commands take: CHAT and SCOPE."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from core.base.errors import HeedfulError
from core.base.text import storable
from core.store import advisors, worlds
from core.store.chats import chats
from core.store.chats.conversation import Conversation, converse
from core.store.chats.model import Chat
from tui.cli.session import ID, Session

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


class _ChatId(click.ParamType[int | str]):
    name = "chat"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        return "last" if value == "last" else int(ID.convert(value, param, ctx))


def _complete_world(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:

    Session().open()
    return [world.name for world in worlds.all_worlds() if world.name.lower().startswith(typed.lower())]


world_option = click.option(
    "--world",
    "-w",
    "world_names",
    multiple=True,
    metavar="W",
    shell_complete=_complete_world,
    help="A World. Repeatable.",
)
model_option = click.option("--model", "-m", default="", metavar="M", help="The model, instead of the usual one.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
scope_options = _together(world_option, click.option("--about-you", is_flag=True, help="About you."))
chat_options = _together(
    click.option("--chat", "chat_id", type=_ChatId(), metavar="ID|last", help="Continue this chat."),
    click.option("-c", "last", is_flag=True, help="Continue the last chat."),
    click.option("--system", default="", metavar="TEXT", help="The chat's system prompt."),
    world_option,
    click.option("--advisor", metavar="NAME", help="Chat with this advisor."),
    click.option("--no-personal", is_flag=True, help="Leave About you out."),
    click.option("--no-memory", is_flag=True, help="Turn Use memory off."),
    click.option("--no-remember", is_flag=True, help="Turn Add to memory off."),
    click.option("--scenario", is_flag=True, help="Start a what-if chat."),
    click.option("--temporary", is_flag=True, help="Store nothing."),
)


def scopes(session: Session, world_names: Sequence[str], about_you: bool) -> list[int] | None:
    """None when no scope was named."""

    session.open()
    return (
        list(dict.fromkeys([worlds.find(name).id for name in world_names] + ([worlds.ABOUT_YOU] if about_you else [])))
        or None
    )


def conversation(
    session: Session, chat_id: int | str | None, world_names: Sequence[str], model: str = "", **flags: Any
) -> Conversation:
    session.open()
    system = flags.pop("system")
    if flags.pop("last") or chat_id == "last":
        chat_id, world_names = chats.last([worlds.find(name).id for name in world_names]).id, ()
    if chat_id is not None:
        chat = chats.get(int(chat_id))
        named = flags.pop("advisor")
        if (
            world_names
            or any(flags.values())
            or (named and advisors.find(named).id != chat.advisor_id)
            or system not in ("", chat.system_prompt)
        ):
            raise HeedfulError(
                "--chat continues a chat as it is. Change it with `heedful chat set` or `heedful chat move`."
            )
        return converse(chat)
    bound = None if world_names else worlds.bound_to(Path.cwd())
    advisor = advisors.find(flags["advisor"]) if flags["advisor"] else None
    chat = Chat(
        (bound.id,) if bound else worlds.find_open(world_names),
        system_prompt=storable(system),
        model=model or (advisor.model if advisor else ""),
        advisor_id=advisor.id if advisor else None,
        picked=bool(world_names),
        scenario=flags["scenario"],
        temporary=flags["temporary"],
    )
    return converse(
        replace(
            chat,
            personal=not flags["no_personal"],
            use_memory=not flags["no_memory"],
            add_memory=not flags["no_remember"],
        )
    )
