"""Carries out what the user asks of memory in so many words."""

from dataclasses import replace

from core.base import limits
from core.base.errors import RefusedError
from core.base.secrets import mask
from core.capture import endings, pasted
from core.capture.candidates import Candidate, candidate_from
from core.capture.filing import Filing
from core.capture.scene import Scene
from core.memory import dates
from core.memory.wording import check, describe
from core.recall.search import closeness, search
from core.store import keywords
from core.store.chats import messages
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, reader, writer
from core.store.memories.model import Cause, Draft, State
from core.store.memories.reader import Reader
from learners.reading.understanding import Order
from learners.text.sentences import Span, sentence_spans

OUTCOME = "An outcome of a Scenario"
_LISTED = 8
_SURELY_AN_ORDER = 0.7


def carry_out(filing: Filing, scene: Scene, order: Order) -> list[Note]:
    chat = filing.chat
    if order.verb == "recall":
        return _recall(filing, order.span.of(scene.message.text))
    if chat.temporary:
        return _notice("A temporary chat changes no memory. Say it in an ordinary chat.")
    if order.verb == "forget":
        if chat.scenario:
            return _notice("A Scenario changes no memory. Say it in an ordinary chat.")
        return _forget(filing, scene, order)
    if not chat.add_memory:
        return _notice("Not remembered: Add to memory is off for this chat.")
    return _remember(filing, scene, order)


def asked_for(scene: Scene, order: Order) -> Span:
    """The words that a request to remember hands over: those after it, or else those before."""
    text, cue = scene.own_words, order.span
    sentences = sentence_spans(text[: cue.end + 2 * limits.MEMORY_CHARACTERS])
    start = len(text) - len(text[cue.end :].lstrip(" \n,:：-–—"))
    to_the_end = (
        order.confidence == 1
        or bool(set(text[cue.end - 1 : start]) & set(":：\n"))
        or (len(text) > limits.MEMORY_CHARACTERS and "\n" not in text)
    )
    end = len(text.rstrip()) if to_the_end else next((each.end for each in sentences if each.end >= cue.end), cue.end)
    # A list under a heading belongs to it.
    end = max([end, *(each.span.end for each in scene.read.statements if cue.end <= each.span.start < end)])
    has_more = any(each.span.start >= cue.end for each in scene.read.statements)
    if has_more or len(keywords.terms(text[start:end])) >= (1 if to_the_end else 2):
        return Span(start, end if end > start else len(text.rstrip()))
    before = [each for each in sentences if each.start < cue.start and keywords.terms(text[each.start : cue.start])]
    return Span(before[-1].start, min(before[-1].end, cue.start)) if before else Span(cue.end, cue.end)


def draft_from(answer: str) -> str:
    return mask(answer)[: limits.MEMORY_CHARACTERS].strip()


def _notice(text: str) -> list[Note]:
    return [Note(NoteType.NOTICE, text)]


def _remember(filing: Filing, scene: Scene, order: Order) -> list[Note]:
    span, said = asked_for(scene, order), scene.message.created_at.date()
    words = span.of(scene.own_words)
    if not words.strip():
        if answer := next((message for message in reversed(scene.dialogue) if message.role == "assistant"), None):
            return [Note(NoteType.DRAFT, data={"answer": answer.id})]
        return _notice("There is no answer to remember yet. Say “remember that” and then what.")
    is_stated = any(each.span.overlap(span) and each.confidence >= 0.5 for each in scene.read.statements)
    if order.confidence < 1 and words.startswith("to ") and not is_stated:
        return []  # "remember to add a title" is about the task in hand
    if not scene.is_safe(span):
        return []  # the note about the secret says why
    try:
        check(words)
        found = _candidates(filing, scene, span)
        if not filing.chat.scenario:
            return [note for candidate in found for note in filing.file(candidate)]
        drafts = [
            Draft(describe(filing.home, c.text, said, c.kind), "scenario", c.support(filing.evidence(c.quote)))
            for c in found
        ]
    except RefusedError as error:
        return _notice(f"Not remembered. {error}")
    ids = [
        writer.create(draft, dict.fromkeys(filing.chat.world_ids, State.SET_ASIDE), reason=OUTCOME) for draft in drafts
    ]
    return [Note(NoteType.SET_ASIDE, card.text, card.quote, card, reason="scenario") for card in cards.many(ids)]


def _candidates(filing: Filing, scene: Scene, span: Span) -> list[Candidate]:
    """The statements in it, if they leave nothing out but a request. Otherwise all of it, as typed."""
    within = [each for each in scene.read.statements if each.span.overlap(span) and each.confidence + each.ends >= 0.3]
    left_over = pasted.without(
        scene.own_words[: span.end], [(0, span.start), *((s.span.start, s.span.end) for s in within)]
    )
    is_sure = all(each.confidence + each.ends >= 0.5 for each in within)  # a doubtful span has doubtful edges
    is_complete = (
        len(keywords.terms(left_over)) <= is_sure
        or "?" in left_over
        or filing.home.local.read(" ".join(left_over.split())).is_request()
    )
    if within and is_complete and all(each.whole for each in within):
        found = [candidate_from(filing.home, scene, each) for each in within]
        if len(found) == 1 and not found[0].context:  # as it was typed
            found = [replace(found[0], text=found[0].quote[0] + found[0].text[1:])]
        return [replace(each, explicit=True) for each in found]
    quote = span.of(scene.own_words).rstrip(" \n.,!。！-–—")
    text = dates.anchor(quote, scene.read.dates, scene.message.created_at.date())
    kind, personal, confidence = (
        (within[0].kind, within[0].personal, within[0].confidence) if within else ("fact", False, 0.1)
    )
    return [Candidate(text, quote, kind, personal, confidence, explicit=True)]


def _forget(filing: Filing, scene: Scene, order: Order) -> list[Note]:
    subject, quote = order.span.of(scene.own_words), mask(order.span.of(scene.message.text))[:500]
    messages.withhold(filing.message.id)  # it repeats what is to go
    if not keywords.terms(subject):
        if just_said := [card for message in scene.earlier[:1] for card in filing.left_by(message)]:
            return [Note(NoteType.CHOOSE, linked=tuple(just_said))]
        return _notice("Your last message left nothing in Memory to forget.")
    hits = search(filing.home.index, Reader(filing.own_scopes), subject, _LISTED)
    strong = [hit.id for hit in hits if hit.coverage >= 0.99 or (hit.similarity >= 0.8 and hit.coverage >= 0.5)]
    options = cards.many(strong or [hit.id for hit in hits if closeness(hit.similarity, hit.coverage) >= 0.5])
    if len(options) == 1 and order.confidence >= _SURELY_AN_ORDER and (strong or hits[0].words):
        return endings.set_aside(filing, options, Cause.FORGOTTEN, quote)
    if options:
        return [Note(NoteType.CHOOSE, quote=quote, linked=tuple(options))]
    return _notice("Nothing in this chat's Memory matches that, so nothing was forgotten.")


def _recall(filing: Filing, subject: str) -> list[Note]:
    if not filing.chat.use_memory:
        return _notice("Use memory is off for this chat.")
    if set(keywords.terms(subject)) - {"myself"}:
        found = cards.many(hit.id for hit in search(filing.home.index, filing.reader, subject, _LISTED) if hit.relevant)
    else:
        found = reader.newest(filing.reader, _LISTED)
    return [Note(NoteType.RECALLED, linked=tuple(found))]
