"""Reads one message from the user, changes memory as it calls for, and says what was done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from core.base.secrets import MASK, find_secrets, mask
from core.base.text import one_line
from core.capture import changes, commands, endings, pasted, requests
from core.capture.candidates import Candidate, candidates_in_text, is_worth_filing
from core.capture.filing import Filing
from core.capture.scene import Scene, set_scene
from core.home import Home
from core.learning import corrections
from core.store.chats import messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from learners.reading.labels import COMMANDS
from learners.reading.understanding import Order, Statement
from learners.text.sentences import Span

AMENDS_FROM, ENDS_FROM, ENDS_WITH_THE_JUDGE = 0.35, 0.5, 0.1
SURELY_ENDS = 0.97
_PASTE_SAMPLE, _PASTE_LINES = 1200, 8
_MOST_ORDERS = 20


def observe(home: Home, conversation: Conversation, message: Message, pastes: Sequence[str] = ()) -> list[Note]:
    """Call it inside `home.change()`, so that the notes and what they report are stored together."""
    chat, ranges = conversation.chat, pasted.find_pasted(message.text, pastes)
    fixed, plain = commands.slash_order(message.text), commands.plain_order(message.text)
    is_pasted = plain is not None and any(start <= plain.span.end < end for start, end in ranges)
    if plain and plain.verb == "forget":
        plain = None if is_pasted else plain  # pasted material gives no orders
    elif plain and not is_pasted:  # what the user hands over to be remembered is no mere paste, nor is what it quotes
        line_end = message.text.find("\n") % (len(message.text) + 1)
        ranges = [(start, end) for start, end in ranges if end > line_end]
    if plain and (is_pasted or not home.local.can_read):
        fixed = plain
    scene = set_scene(home, conversation, message, ranges := [] if fixed else ranges)
    filing, found = Filing(home, chat, message), _secret_notes(scene)
    if scene.stays_in_its_chat and not chat.temporary:
        messages.withhold(message.id)
    if not home.local.can_read and not fixed:
        found += [Note(NoteType.WAITING, data={"ranges": ranges})] if chat.contributes else []
    else:
        orders = [fixed] if fixed else _orders(scene, plain)
        for order in orders[:_MOST_ORDERS]:
            found += requests.carry_out(filing, scene, order)
        if chat.contributes and not fixed:
            taken = [requests.asked_for(scene, order) if order.verb == "remember" else order.span for order in orders]
            found += _read_own_words(filing, conversation, scene, taken)
            if home.settings.is_on("remember") and scene.counts(Span(0, 0)) and _holds_facts(home, message, ranges):
                found.append(Note(NoteType.PASTED, data={"ranges": ranges}))
    if chat.temporary:
        return [replace(note, message_id=message.id) for note in found]
    return notes.store(message.id, found)


def _orders(scene: Scene, plain: Order | None) -> list[Order]:
    """The plainest wordings hold whatever the reader makes of them. "Remember that time…?" is left to it."""
    found = [order for order in scene.read.orders if order.verb in COMMANDS]
    if plain and plain.verb == "forget":
        found = [plain, *(order for order in found if not order.span.overlap(plain.span))]
    elif plain and not scene.read.order("remember") and "?" not in scene.own_words:
        found = [replace(plain, confidence=0.9), *found]
    return [order for order in found if order.verb != "remember" or not scene.read.order("private")]


def _secret_notes(scene: Scene) -> list[Note]:
    """The reader may see one that the guard's rules do not, as in another language."""
    text, seen = scene.message.text, [span for span in scene.read.secrets if span.of(scene.own_words).strip("•")]
    if not (starts := [*(start for start, _ in find_secrets(text)), *(span.start for span in seen)]):
        return []
    shown = one_line(mask(text[max(0, min(starts) - 60) : min(starts)].rsplit("\n", 1)[-1]) + MASK)
    return [
        Note(NoteType.SECRET, shown, shown, data={"secrets": [[span.start, span.end] for span in seen]} if seen else {})
    ]


def _read_own_words(filing: Filing, conversation: Conversation, scene: Scene, taken: list[Span]) -> list[Note]:
    home, found = filing.home, scene.switches()
    remarks = [
        remark for remark in scene.read.remarks if scene.is_safe(remark.span) and not scene.read.order("private")
    ]
    noticed = corrections.recognise(home, conversation, scene.message, scene.own_words, remarks)
    for statement in scene.statements() if home.settings.is_on("remember") else ():
        # A correcting clause is not also a fact. "Always use tables" is still a rule to ask about.
        is_rule = statement.kind in ("rule", "preference") and statement.confidence >= 0.5
        spoken_for = taken if is_rule else [*taken, *(correction.span for correction in noticed)]
        if not any(map(statement.span.overlap, spoken_for)):
            found += _take(filing, scene, statement)
    return found + corrections.count(home, conversation, scene.message, noticed)


def _take(filing: Filing, scene: Scene, statement: Statement) -> list[Note]:
    """The reader's chances are tried in turn, since Memory may settle what the words alone leave open."""
    if statement.amends >= AMENDS_FROM and (amended := changes.amend(filing, scene, statement)):
        return amended
    found = filing.meet(statement.text)
    if statement.ending == "withdrawn" and statement.ends >= 0.5:
        return endings.withdraw(filing, scene, statement, found)
    least = ENDS_WITH_THE_JUDGE if found.only_ends else ENDS_FROM
    if (
        found.replaces and not found.only_ends and statement.ends < SURELY_ENDS
    ):  # "we moved it all to Linear" is a job done, and also the new value
        statement = replace(statement, confidence=min(1, statement.confidence + statement.ends))
    elif (
        statement.ending != "withdrawn"
        and statement.ends >= least
        and (ended := endings.end(filing, scene, statement, found))
    ):
        return ended
    candidate, found = changes.against(filing.home, scene, statement, found)
    if found.repeats and candidate.text != statement.text:  # "tomorrow" is no repeat of yesterday's "tomorrow"
        found = filing.meet(candidate.text)
    return filing.file(candidate, found) if is_worth_filing(candidate, scene, statement) else []


def _holds_facts(home: Home, message: Message, ranges: Sequence[pasted.Range]) -> bool:
    lines = pasted.only(message.text, ranges)[:_PASTE_SAMPLE].split("\n")[:_PASTE_LINES] if ranges else []
    return any(islice(_in_notes(home, message, lines, 0.7), 1))


def pasted_facts(home: Home, message: Message, ranges: Sequence[pasted.Range]) -> list[Candidate]:
    return [
        replace(c, personal=False) for c in _in_notes(home, message, pasted.only(message.text, ranges).split("\n"), 0.5)
    ]


def _in_notes(home: Home, message: Message, lines: list[str], least: float) -> Iterator[Candidate]:
    """A line at a time: under a heading such as "Notes", the reader rightly takes nothing for the user's own."""
    for line in lines:
        yield from candidates_in_text(home, replace(message, text=line.lstrip("-*• \t")), least)
