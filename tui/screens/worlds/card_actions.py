"""What can be done to one card or to a selection, from a pane or from the card itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding

from core.base.text import counted, one_line
from core.manage import actions
from core.store.memories import cards, writer
from core.store.memories.model import Card, State
from tui import phrases
from tui.screens.dialogs import Editor, confirm
from tui.screens.scope_picker import ScopePicker
from tui.tasks import current_app, current_home

KEYS = {
    "remember": "r",
    "edit": "e",
    "set_aside": "s",
    "done": "x",
    "pin": "p",
    "local_only": "o",
    "change_worlds": "w",
    "delete": "d",
}
_NAMES = [
    "Keep (approve it), Remember or Restore",
    "Edit",
    "Set aside",
    "Mark a deadline done",
    "Pin: always send it",
    "Local only: never send it to a cloud model",
    "Change Worlds",
    "Delete for good",
]
_REMEMBERED = {
    State.MEMORY: "Kept, so never replaced unasked",
    State.REVIEW: "Remembered",
    State.SET_ASIDE: "Restored",
}
BINDINGS = [
    Binding(key, f"card('{action}')", name, show=False, id=f"card.{action.replace('_', '-')}")
    for (action, key), name in zip(KEYS.items(), _NAMES, strict=True)
]


def state_in(card: Card, scope: int | None) -> State:
    placement = card.placement(scope) if scope else None
    return placement.state if placement else card.state


def labels(card: Card, scope: int | None) -> dict[str, str]:
    """The actions that apply, with their names."""
    state = state_in(card, scope)
    remember = "Remember Relationship" if card.kind == "relationship" else "Remember"
    first = {State.MEMORY: "" if card.approved else "Keep", State.REVIEW: remember, State.SET_ASIDE: "Restore"}[state]
    named = {"remember": first, "edit": "Edit", "set_aside": "" if state is State.SET_ASIDE else "Set aside"}
    if state is State.MEMORY:
        named |= {"done": "Done" if card.kind == "deadline" else ""}
        named |= {"pin": "Unpin" if card.pinned else "Pin", "local_only": "Any model" if card.local_only else "Local"}
        if card.kind == "deadline":  # 80 columns hold one button fewer; its key still works
            del named["pin"]
    return {
        action: label for action, label in (named | {"change_worlds": "Worlds", "delete": "Delete"}).items() if label
    }


def key_for(action: str) -> str:
    return current_app().key_for(f"card.{action.replace('_', '-')}", KEYS[action])


def _named(first: Card, count: int, room: int) -> str:
    return f"“{one_line(first.text, room)}”" if count == 1 else counted(count, "memory", "memories")


async def perform(action: str, ids: Sequence[int], scope: int | None) -> None:
    home, first = current_home(), cards.get(ids[0])
    here = [scope] if scope else None

    async def each(work: Callable[..., Any], *arguments: Any) -> None:
        for id in ids:  # one call each, so that a long selection holds up nothing else
            await home.call(work, id, *arguments)

    def tell(outcome: str) -> None:
        current_app().tell(f"{outcome}: {_named(first, len(ids), max(20, 72 - len(outcome)))}")

    match action:
        case "remember":
            if state_in(first, scope) is State.REVIEW:
                here = list(await ScopePicker("Remember it where?", first.scope_ids(State.REVIEW)).ask() or ())
            if here != []:
                await each(partial(actions.remember, home), here)
                tell(_REMEMBERED[state_in(first, scope)])
        case "edit":
            await Editor("Edit the memory", first.text, home.calling(actions.edit, home, first.id)).ask()
        case "set_aside":
            await each(partial(actions.set_aside, home), here)
            tell("Moved to the Set aside pane, where it can be restored")
        case "done":
            await each(actions.done, here)
            tell("Done until its next date" if first.repeats else "Done, and moved to the Set aside pane")
        case "pin":
            await each(writer.set_pinned, not first.pinned)
            tell("Unpinned" if first.pinned else "Pinned, so always sent")
        case "local_only":
            await each(writer.set_local_only, not first.local_only)
            tell("Open to any model" if first.local_only else "Local only, so never sent to a cloud model")
        case "change_worlds":
            if scopes := await ScopePicker("Where does it belong?", first.scope_ids()).ask():
                await each(writer.change_scopes, scopes)
        case "delete":
            what = _named(first, len(ids), 160)
            if await confirm(
                "Delete for good?", f"{what} will be gone from every World. {phrases.DELETION_LEAVES}", "Delete"
            ):
                await home.call(writer.delete, ids)
