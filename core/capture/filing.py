"""Takes the statements of one message through comparison and the policy, into memory or a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from core.base.text import fold
from core.capture import policy
from core.capture.candidates import Candidate
from core.capture.policy import Action, Case
from core.home import Home
from core.learning import kept
from core.memory.matching import meet
from core.memory.reconcile import Outcome
from core.memory.wording import describe, holds_secret
from core.store import queue, worlds
from core.store.chats import chats, notes
from core.store.chats.model import Chat, Message
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, writer
from core.store.memories.model import Card, Draft, Evidence, Moment, State
from core.store.memories.reader import Reader, among, reader_for


@dataclass
class Filing:
    home: Home
    chat: Chat
    message: Message
    made: list[int] = field(default_factory=list)  # facts of one message never replace each other

    @cached_property
    def reader(self) -> Reader:
        return reader_for(self.home.settings, self.chat.world_ids, personal=self.chat.personal)

    @property
    def own_scopes(self) -> tuple[int, ...]:
        """Those that it may change. A parent World is only read."""
        return tuple(id for id in self.reader.scopes if id in (*self.chat.world_ids, worlds.ABOUT_YOU))

    @property
    def moment(self) -> Moment:
        return self.message.created_at, self.message.id

    def evidence(self, quote: str) -> Evidence:
        return Evidence(quote, chats.source_name(self.chat), self.message.created_at, self.message.id)

    def left_by(self, message: Message) -> list[Card]:
        """What an earlier message put in Memory, or said again."""
        return among(self.reader, (card.id for card in cards.resting_on([message.id]) if card.origin != "learned"))

    def asked_by(self, message: Message) -> list[Note]:
        """Its questions that are still open."""
        noted = notes.of_messages([message.id])[message.id]
        return [note for note in noted if note.type is NoteType.QUESTION and not note.closed]

    def meet(self, text: str) -> Outcome:
        return meet(self.home, self.reader, text, self.moment, self.made)

    def changeable(self, found: Iterable[Card]) -> tuple[Card, ...]:
        return tuple(card for card in found if set(card.scope_ids(State.MEMORY)) & set(self.own_scopes))

    def file(self, candidate: Candidate, found: Outcome | None = None) -> list[Note]:
        if holds_secret(self.home, candidate.text):  # joined to earlier words, a harmless value may turn out to be one
            return [Note(NoteType.NOTICE, "Not remembered: it may hold a secret.")]
        if any(fold(card.text) == fold(candidate.text) for card in cards.many(self.made)):
            return []
        found = found or self.meet(candidate.text)
        if found.repeats:
            return self._repeat(candidate, found.repeats)
        own = self.own_scopes
        replaces = self.changeable(found.clashes)
        about_you_open = worlds.ABOUT_YOU in own
        # What holds in every World is not retired unasked by something said of one.
        takes_personal = any(worlds.ABOUT_YOU in card.scope_ids(State.MEMORY) for card in replaces) and about_you_open
        personal = candidate.personal or takes_personal
        targets = worlds.scopes(
            [worlds.ABOUT_YOU] if personal and about_you_open else [id for id in own if id != worlds.ABOUT_YOU]
        )
        if not targets:
            return (
                [Note(NoteType.NOTICE, "Not remembered: this chat's World is archived.")] if candidate.explicit else []
            )
        case = Case(
            confidence=candidate.confidence,
            wanted=kept.wanted(self.home, candidate.text, candidate.kind, candidate.confidence),
            explicit=candidate.explicit,
            clear=candidate.clear,
            is_rule=candidate.kind == "rule",
            personal=candidate.personal,
            about_you_open=about_you_open,
            replaces=bool(replaces),
            replaces_surely=found.sure and personal == candidate.personal and not found.newer,
            replaces_approved=Outcome(replaces=replaces).needs_approval,
            review_first=all(world.review_first for world in targets),
        )
        verdict = policy.decide(case)
        if verdict.action is Action.SKIP:
            return []
        if verdict.reason:
            data = {
                "kind": candidate.kind,
                "personal": personal,
                "confidence": candidate.confidence,
                "context": candidate.context,
            }
            return [
                Note(
                    NoteType.QUESTION,
                    candidate.text,
                    candidate.quote,
                    linked=replaces,
                    reason=verdict.reason.value,
                    data=data,
                )
            ]
        return [self._store(candidate, targets, found)]

    def _repeat(self, candidate: Candidate, card: Card) -> list[Note]:
        is_slight = len(candidate.text.split()) < 3  # "Priya called" shares all its names with any memory of her
        if candidate.confidence < policy.ASK_FROM / (1 if is_slight else 2) and not candidate.explicit:
            return []
        writer.add_evidence(card.id, self.evidence(candidate.quote))
        if candidate.explicit:
            writer.approve(card.id)
        return [Note(NoteType.KNOWN, card.text, candidate.quote, card)]

    def _store(self, candidate: Candidate, targets: list[worlds.World], found: Outcome) -> Note:
        waits = {world.id: world.review_first and not candidate.explicit for world in targets}
        states = {id: State.REVIEW if wait else State.MEMORY for id, wait in waits.items()}
        if all(waits.values()) and (waiting := cards.stored_copy(candidate.text, list(states), [State.REVIEW])):
            writer.add_evidence(waiting, self.evidence(candidate.quote))
            return Note(NoteType.REVIEW, candidate.text, candidate.quote, cards.get(waiting))
        wording = describe(self.home, candidate.text, self.message.created_at.date(), candidate.kind)
        explicit, support = candidate.explicit, candidate.support(self.evidence(candidate.quote))
        draft = Draft(wording, "said", support, explicit, not explicit, confidence=candidate.confidence)
        outdated = [card.id for card in found.replaces] if found.sure else []
        id = writer.create(draft, states, outdated)
        self.made.append(id)
        if not explicit:
            queue.add("tidy", id)
        if (
            explicit
            and kept.wanted(self.home, candidate.text, candidate.kind, candidate.confidence) < policy.REMEMBER_FROM
        ):  # it would not have been remembered unasked
            kept.teach_about_memory(self.home, cards.get(id), kept=True)
        if states.get(worlds.ABOUT_YOU) is State.MEMORY:
            writer.outdate(id, outdated, self.own_scopes)
        type = NoteType.REVIEW if all(waits.values()) else NoteType.REMEMBERED
        return Note(type, wording.text, candidate.quote, cards.get(id), tuple(cards.many(cards.replaced_by(id))))
