"""How notes and memories are put into words, the same in the app and on the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.base import clock
from core.base.errors import NoModelError
from core.base.text import counted, one_line
from core.store.chats.model import Called, Cited
from core.store.chats.notes import Note, NoteType
from core.store.memories.model import Card, Cause, State

if TYPE_CHECKING:
    from core.exchange.importing import Tally
    from core.store.encryption import Outcome
    from core.store.library import Holdings, Source

DELETION_LEAVES = "The chat that it came from, backups, and anything already sent to a model are separate."
LOCAL_ONLY_CALL = "This chat holds Local only text, so every outside call is asked about."
_SHOWN = 300
_ORIGINS = {
    "said": "You said it",
    "learned": "Learned from how you work",
    "written": "Written by you",
    "imported": "Imported",
    "review": "Found in a review",
    "scenario": "From a Scenario",
}
_ENDED = {
    "scenario": "Outcome set aside:",
    "forgotten": "Forgotten:",
    "cancelled": "Cancelled:",
    "done": "Done:",
    "withdrawn": "Taken back:",
}
_ASKING = {"rule": "Make it a rule?", "personal": "About you?"}
_SETTLED = {
    "known": "already a preference",
    "waiting": "waiting in Review",
    "set-aside": "you set this preference aside",
}


@dataclass(frozen=True)
class Phrase:
    lead: str
    text: str = ""
    detail: str = ""
    # For a line with no room for the detail:
    brief: str | None = None
    brief_lead: str = ""
    was: str = ""  # what the text takes the place of


def quoted(cards: tuple[Card, ...]) -> str:
    return ", ".join(f"“{one_line(card.text, 120)}”" for card in cards)


def where(card: Card, state: State | None = None) -> str:
    return ", ".join(placement.scope for placement in card.placements if state in (None, placement.state))


def origin(card: Card) -> str:
    return _ORIGINS.get(card.origin, card.source)


def when_and_where(card: Card) -> str:
    return f"{clock.relative(card.due)} · {where(card, State.MEMORY)}" if card.due else where(card)


def marks(card: Card) -> list[str]:
    due = (
        [
            f"past, {clock.spell(card.due)}"
            if card.is_past
            else f"due {clock.relative(card.due)}" + (f", then every {card.repeats}" if card.repeats else "")
        ]
        if card.due
        else []
    )
    return [
        card.kind,
        *due * (card.state is not State.SET_ASIDE),
        *(["pinned"] if card.pinned else []),
        *(["local only"] if card.local_only else []),
    ]


def in_the_app(error: Exception, set_up: str) -> str:
    """With the app's own way to set up a model, in place of the command."""
    return error.advising(set_up) if isinstance(error, NoModelError) else str(error)


def imported(tally: "Tally") -> str:
    skipped = f" Skipped {tally.skipped:,} that were blank or could not be read." if tally.skipped else ""
    waiting = " Any that need your approval wait in Review." if tally.memories else ""
    return f"Imported {counted(tally.chats, 'chat')} and {counted(tally.memories, 'memory', 'memories')}.{waiting}{skipped}"


def holdings(source: "Source", held: "Holdings") -> str:
    share = 1 - held.without_vectors / max(held.passages, 1)
    parts = [
        counted(held.files, "file"),
        f"{len(held.skipped):,} skipped" if held.skipped else "",
        f"{share:.0%} indexed by meaning" if held.without_vectors else "",
        "local only" if source.local_only else "",
        source.problem,
    ]
    return " · ".join(filter(None, parts))


def cited(sources: Sequence[Cited]) -> str:
    places: dict[str, dict[str, None]] = {}
    for each in sources:
        places.setdefault(each["source"], {})[each["place"]] = None
    return "; ".join(f"{name} ({', '.join(found)})" for name, found in places.items())


def tool_name(name: str) -> str:
    """A model knows it as `server__tool`."""
    return name.replace("__", ": ", 1)


def called(call: Called, *, running: bool = False) -> str:
    verb = {
        "done": "Called",
        "failed": "Could not call",
        "refused": "Did not call",
        "stopped": "Calling" if running else "Stopped",
    }
    return f"{verb[call['status']]} {tool_name(call['tool'])} {one_line(call['arguments'], 60)}"


def encrypted(done: "Outcome") -> list[str]:
    from core.store.encryption import NOT_COVERED

    key = ["Encrypted. Keep this recovery key somewhere else; it is shown only now:", "", done.recovery_key, ""]
    return [*key, NOT_COVERED, *(f"{path} could not be encrypted. Remove it." for path in done.left)]


def moved_on(note: Note) -> bool:
    """Whether it marked a repeating deadline done, and that still stands."""
    return bool(note.memory and note.memory.due and note.memory.due.isoformat() > note.data.get("was_due", "9"))


def describe(note: Note, *, turns_on_about_you: bool = False) -> Phrase:
    text = one_line(note.text, _SHOWN)
    if note.memory and note.type is not NoteType.SET_ASIDE and "ends" not in note.data:
        return _receipt(note, note.memory, text)
    match note.type:
        case NoteType.QUESTION if "ends" in note.data and not note.memory:
            old = one_line(note.linked[0].text, _SHOWN) if note.linked else text
            return (
                Phrase("Kept:", old)
                if note.closed
                else Phrase("Set aside?", old, f"You said “{one_line(note.quote, 120)}”.", "")
            )
        case NoteType.QUESTION if not note.memory:
            return (
                Phrase("Not remembered:", text)
                if note.closed
                else Phrase(
                    "Remember?",
                    text,
                    _why(note, turns_on_about_you),
                    "turns on personal memory" if turns_on_about_you else "",
                    "Replace?" if note.linked else _ASKING.get(note.reason, ""),
                    note.linked[0].text if note.linked else "",
                )
            )
        case NoteType.SET_ASIDE | NoteType.QUESTION:
            back = note.memory is not None and note.memory.state is State.MEMORY
            if moved_on(note) and note.memory and note.memory.due:
                return Phrase("Done:", text, f"next on {clock.spell(note.memory.due)}")
            return Phrase("In Memory:" if back else _ENDED[note.data.get("ends", note.reason)], text)
        case NoteType.SECRET:
            return (
                Phrase("Secret masked.")
                if note.closed
                else Phrase("This message holds a secret.", "That part is not remembered.")
            )
        case NoteType.CORRECTION:
            if settled := _SETTLED.get(note.reason):
                return Phrase("Noted:", f"{text}, {settled}")
            count = note.data["count"]
            return Phrase("Noted:", f"{text}, {count} of 3", "three make a preference" * (count == 1))
        case NoteType.ROUTE:
            return Phrase("This chat may belong in", text)
        case NoteType.PASTED:
            return Phrase("What you pasted seems to hold facts.", brief_lead="Your paste seems to hold facts.")
        case NoteType.PASSAGES:
            return Phrase("Not in Memory, but in earlier chats:")
        case NoteType.RECALLED:
            return Phrase("In Memory:" if note.linked else "Nothing in Memory matches that.")
        case NoteType.CHOOSE:
            return Phrase("Forget which?" if len(note.linked) > 1 else "Forget this?")
        case NoteType.AGENDA:
            return Phrase("Coming up:" if note.linked else "Nothing in Memory is due then.")
        case NoteType.MOVED:
            return Phrase("Moved to", text)
        case NoteType.PRIVATE:
            return Phrase("Not remembered, as you asked.")
        case NoteType.PAUSED if not note.closed:
            return Phrase(
                "Playing along:" if note.reason == "play" else "Off the record:", "nothing is remembered until it ends"
            )
        case NoteType.PAUSED | NoteType.RESUMED:
            return Phrase("Remembering again.")
        case NoteType.WAITING:
            return Phrase("This will be read for memory once its models are ready.")
        case NoteType.DRAFT:
            return Phrase("Make a memory from the last answer?")
    return Phrase("", text)


def _receipt(note: Note, card: Card, text: str) -> Phrase:
    if card.state is State.SET_ASIDE:
        cause = card.placements[0].cause if card.placements else Cause.OTHER
        return Phrase({Cause.UNDONE: "Undone:", Cause.REPLACED: "Replaced later:"}.get(cause, "Set aside:"), text)
    if card.state is State.REVIEW:
        return Phrase("Sent to Review:", text, f"in {where(card, State.REVIEW)}")
    lead = {NoteType.KNOWN: "Already remembered:", NoteType.LEARNED: "Learned from how you work:"}.get(
        note.type, "Remembered:"
    )
    replaced = f", replacing {quoted(note.linked)}" if note.linked else ""
    place = f"in {where(card, State.MEMORY)}"
    if note.linked and lead == "Remembered:":
        return Phrase(lead, text, place + replaced, place, "Updated:", note.linked[0].text)
    return Phrase(lead, text, place + replaced, place)


def _why(note: Note, turns_on_about_you: bool) -> str:
    replaces = f" It would replace {quoted(note.linked)}." if note.linked else ""
    match note.reason:
        case "replaces-approved":
            return f"It would replace {quoted(note.linked)}, which you approved."
        case "rule":
            return "It is a standing instruction." + replaces
        case "personal":
            then = (
                "Remember turns on About you, a personal memory that every World can read."
                if turns_on_about_you
                else "About you is not in use, so it goes in this World."
            )
            return f"It is about you. {then}{replaces}"
    return f"It may replace {quoted(note.linked)}." if note.linked else "Not sure that you want it kept."
