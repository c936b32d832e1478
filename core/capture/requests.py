"""Carries out what the user asks of memory in so many words."""

from dataclasses import replace

from core.base import limits
from core.base.errors import RefusedError
from core.base.secrets import MASK, find_secrets, mask
from core.capture import pasted
from core.capture.candidates import Candidate, find_candidates, finished, resolved
from core.capture.commands import Command
from core.capture.filing import Filing
from core.capture.policy import REMEMBER_FROM
from core.memory.wording import check, describe
from core.recall.search import closeness, search
from core.store import keywords
from core.store.chats import messages
from core.store.chats.conversation import Conversation
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, reader, writer
from core.store.memories.model import Cause, Draft, State
from core.store.memories.reader import Reader
from learners.pretrained import facts
from learners.pretrained.clauses import Cutter, Span, sentence_spans

OUTCOME = "An outcome of a Scenario"
_LISTED = 8
_ABOUT_ME = ("me", "myself")


def carry_out(filing: Filing, conversation: Conversation, command: Command) -> list[Note]:
    chat = filing.chat
    if command.verb == "recall":
        return _recall(filing, command)
    if chat.temporary:
        return _notice("A temporary chat changes no memory. Say it in an ordinary chat.")
    if command.verb == "forget":
        if chat.scenario:
            return _notice("A Scenario changes no memory. Say it in an ordinary chat.")
        return _forget(filing, command) if command.subject.of(filing.message.text) else _take_back(filing, conversation)
    if not chat.add_memory:
        return _notice("Not remembered: Add to memory is off for this chat.")
    if not command.subject.of(filing.message.text):
        answer = conversation.last("assistant", before=filing.message.id)
        if answer is None:
            return _notice("There is no answer to remember yet. Say “remember that” and then what.")
        return [Note(NoteType.DRAFT, data={"answer": answer.id})]
    return _remember(filing, command)


def draft_from(answer: str) -> str:
    return mask(answer)[: limits.MEMORY_CHARACTERS].strip()


def _notice(text: str) -> list[Note]:
    return [Note(NoteType.NOTICE, text)]


def _remember(filing: Filing, command: Command) -> list[Note]:
    home, text, said = filing.home, filing.message.text, filing.message.created_at.date()
    if any(command.span.overlap(Span(*secret)) for secret in find_secrets(text)) or MASK in command.span.of(text):
        return []  # the note about the secret says why
    try:
        paragraph = text[command.subject.start :].partition("\n")[0]  # refused whole, rather than cut to one sentence
        is_long = max(len(paragraph), len(command.subject.of(text))) > limits.MEMORY_CHARACTERS
        check(text[command.subject.start :] if is_long else command.subject.of(text))
        quote = _without_request(filing, command.subject.of(text))
        if not filing.chat.scenario and (several := _separate_facts(filing, quote)):
            return [note for candidate in several for note in filing.file(candidate)]
        judgement = facts.judge(quote, [clause := facts.whole_clause(quote, home.encoder)], home.encoder)[0]
        known = facts.in_depth(clause) and judgement.confidence >= 0.1
        kind, personal = (judgement.kind, judgement.personal) if known else ("fact", False)
        candidate = finished(
            Candidate(quote, quote, command.subject, kind, personal, judgement.confidence, True, explicit=True), said
        )
        candidate = replace(resolved(mask(text[: command.span.start]), candidate), clear=True)
        if not filing.chat.scenario:
            return filing.file(candidate)
        draft = Draft(describe(candidate.text, said, home.encoder, kind), "scenario", (filing.evidence(quote),))
    except RefusedError as error:
        return _notice(f"Not remembered. {error}")
    id = writer.create(draft, dict.fromkeys(filing.chat.world_ids, State.SET_ASIDE), reason=OUTCOME)
    return [Note(NoteType.SET_ASIDE, candidate.text, quote, cards.get(id), reason="scenario")]


def _separate_facts(filing: Filing, text: str) -> list[Candidate]:
    """Two or more plain facts that make up the whole text between them. Otherwise it is kept in one piece."""
    encoder = filing.home.encoder
    found = (
        find_candidates(text, Cutter(encoder).cut(text), filing.message.created_at.date(), encoder)
        if len(text) < 400
        else []
    )
    are_plain = all(fact.confidence >= REMEMBER_FROM and fact.clear and len(fact.quote.split()) >= 4 for fact in found)
    left_over = pasted.without(text, [(fact.span.start, fact.span.end) for fact in found])
    is_whole = set(keywords.words(left_over)) <= {"and", "that", "also"}
    return [replace(fact, explicit=True) for fact in found] if len(found) > 1 and are_plain and is_whole else []


def _without_request(filing: Filing, text: str) -> str:
    """In "remember that the demo is on Friday, and draft an agenda", the agenda is not to be remembered."""
    encoder, sentences = filing.home.encoder, sentence_spans(text)
    if len(sentences) > 1 and filing.message.text.rstrip().endswith("?"):
        text = text[: sentences[-2].end].rstrip(".")
    clauses = Cutter(encoder).cut(text) if len(text) < 400 else []
    if len({clause.sentence.span for clause in clauses}) != 1 or not facts.in_depth(clauses[0]):
        return text
    confidences = [judgement.confidence for judgement in facts.judge(text, clauses, encoder)]
    kept = [clause for clause, confidence in zip(clauses, confidences, strict=True) if confidence >= 0.05]
    return text[: kept[-1].span.end] if max(confidences) >= 0.5 and kept[-1] is not clauses[-1] else text


def _forget(filing: Filing, command: Command) -> list[Note]:
    subject, own = command.subject.of(filing.message.text), filing.own_scopes
    messages.withhold(filing.message.id)  # it repeats what is to go
    hits = search(filing.home.index, Reader(own), subject, _LISTED)
    strong = [hit.id for hit in hits if hit.coverage >= 0.99 or (hit.similarity >= 0.8 and hit.coverage >= 0.5)]
    quote = mask(command.span.of(filing.message.text))[:500]
    if len(strong) == 1 and command.certain:
        writer.set_aside(strong[0], own, cause=Cause.FORGOTTEN)
        card = cards.get(strong[0])
        return [Note(NoteType.SET_ASIDE, card.text, quote, card, reason="forgotten")]
    near = [hit.id for hit in hits if closeness(hit.similarity, hit.coverage) >= 0.5 and command.certain]
    if options := cards.many(strong or near):
        return [Note(NoteType.CHOOSE, quote=quote, linked=tuple(options))]
    return _notice("Nothing in this chat's Memory matches that, so nothing was forgotten.") if command.certain else []


def _take_back(filing: Filing, conversation: Conversation) -> list[Note]:
    """A bare "forget that" may mean only the request before it, so it asks."""
    if just_said := filing.just_said(conversation.last("user", before=filing.message.id)):
        return [Note(NoteType.CHOOSE, linked=tuple(just_said))]
    return _notice("Your last message left nothing in Memory to forget.")


def _recall(filing: Filing, command: Command) -> list[Note]:
    subject = command.subject.of(filing.message.text)
    if not filing.chat.use_memory:
        return _notice("Use memory is off for this chat.") if command.certain else []
    if subject and subject.lower() not in _ABOUT_ME:
        found = cards.many(hit.id for hit in search(filing.home.index, filing.reader, subject, _LISTED) if hit.relevant)
    else:
        found = reader.newest(filing.reader, _LISTED)
    return [Note(NoteType.RECALLED, linked=tuple(found))] if found or command.certain else []
