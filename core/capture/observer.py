"""Reads one message from the user, changes memory as it calls for, and says what was done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from core.base import limits
from core.base.secrets import MASK, find_secrets, has_secret, mask
from core.base.text import one_line
from core.capture import pasted, requests
from core.capture.amendments import amended
from core.capture.candidates import Candidate, find_candidates, find_in_long_text
from core.capture.commands import Command, find_commands
from core.capture.filing import Filing
from core.home import Home
from core.learning import corrections
from core.memory.matching import rival
from core.memory.reconcile import reconcile
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from learners.pretrained.clauses import Cutter, sentence_spans

_PASTE_SAMPLE = 1200
_SHORT = 500


def observe(home: Home, conversation: Conversation, message: Message, pastes: Sequence[str] = ()) -> list[Note]:
    """Call it inside `home.change()`, so that the notes and what they report are stored together."""
    chat, text = conversation.chat, message.text
    ranges = pasted.find_pasted(text, pastes)
    commands = _commands(text, ranges)
    if commands and commands[0].verb == "remember":  # what the user hands over to be remembered is no mere paste
        ranges = [(start, end) for start, end in ranges if not commands[0].span.start <= start < commands[0].span.end]
    filing = Filing(home, chat, message)
    found = _secret_notes(text)
    for command in commands:
        found += requests.carry_out(filing, conversation, command)
    if chat.contributes:
        own_words = pasted.without(text, [*ranges, *((command.span.start, command.span.end) for command in commands)])
        found += _read_own_words(filing, conversation, own_words)
        if home.settings.is_on("remember") and _holds_facts(home, message, ranges):
            found.append(Note(NoteType.PASTED, data={"ranges": ranges}))
    if chat.temporary:
        return [replace(note, message_id=message.id) for note in found]
    return notes.store(message.id, found)


def _commands(text: str, ranges: Sequence[pasted.Range]) -> list[Command]:
    """Pasted material gives no orders. A long text that opens with "remember" is taken to be the user's own."""
    return [
        command
        for command in find_commands(text[: 2 * limits.MEMORY_CHARACTERS])
        if (command.span.start == 0 and (command.verb == "remember" or text.startswith("/")))
        or not any(start <= command.span.start < end for start, end in ranges)
    ][:20]


def _secret_notes(text: str) -> list[Note]:
    if not (secrets := find_secrets(text)):
        return []
    start = secrets[0][0]
    lead = text[max(0, start - 60) : start].rsplit("\n", 1)[-1]
    shown = one_line(mask(lead) + MASK)
    return [Note(NoteType.SECRET, shown, shown)]


def _read_own_words(filing: Filing, conversation: Conversation, text: str) -> list[Note]:
    home, message = filing.home, filing.message
    if len(message.text) <= _SHORT:  # routing and recall will want the whole of it
        sentences = [span.of(text) for span in sentence_spans(text)]
        # A lone statement is likely to be read again as a memory, without its full stop, and a core is free.
        as_memory = [sentences[0].removesuffix(".")] if len(sentences) == 1 else []
        home.encoder.read_ahead([message.text, *sentences, *as_memory])
    clauses = Cutter(home.encoder).cut(text)
    previous = conversation.last("user", before=message.id) if clauses else None
    just_said = filing.just_said(previous) if home.settings.is_on("remember") and len(text) < 80 else []
    if amendment := amended(text, just_said, message.created_at):
        return filing.file(amendment[0], reconcile(filing.moment, [rival(amendment[1], sure=False)]))
    candidates = find_candidates(
        text, clauses, message.created_at.date(), home.encoder, mask(previous.text[-600:]) if previous else ""
    )
    noticed = corrections.recognise(
        home,
        conversation,
        message,
        text,
        clauses,
        {c.span: c.confidence for c in candidates if c.kind not in ("rule", "preference")},
    )
    found = corrections.count(home, conversation, message, noticed)
    if home.settings.is_on("remember"):
        facts = [
            c
            for c in candidates
            if not corrections.covers(noticed, c.kind, c.quote, c.span) and c.quote in message.text
        ]
        home.encoder.read_ahead(fact.text for fact in facts)
        found += [note for fact in facts for note in filing.file(fact)]
    return sorted(found, key=lambda note: note.type is NoteType.CORRECTION)


def _holds_facts(home: Home, message: Message, ranges: Sequence[pasted.Range]) -> bool:
    sample = pasted.only(message.text, ranges)[:_PASTE_SAMPLE] if ranges else ""
    found = islice(_in_notes(home, message, sample), 8)
    return any(candidate.confidence >= 0.7 and candidate.clear for candidate in found)


def pasted_facts(home: Home, message: Message, ranges: Sequence[pasted.Range]) -> list[Candidate]:
    found = _in_notes(home, message, pasted.only(message.text, ranges))
    return [replace(c, personal=False) for c in found if c.confidence >= 0.5 and not has_secret(c.text)]


def _in_notes(home: Home, message: Message, text: str) -> Iterator[Candidate]:
    """A line at a time: under a heading such as "Notes", the classifier rightly takes nothing for the user's own."""
    for line in text.split("\n"):
        yield from find_in_long_text(line, message.created_at.date(), home.encoder)
