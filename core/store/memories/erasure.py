"""Where a memory's words lie outside its own rows. The writer calls this when those words must go, or stay put."""

from collections.abc import Sequence
from typing import Any

from peewee import chunked

from core.base.text import fold
from core.store.memories import cards, topics
from core.store.memories.model import Card, Role, State, context_in
from core.store.tables import (
    ChatRow,
    EvidenceRow,
    ExampleRow,
    LessonRow,
    MemoryRow,
    MessageRow,
    NoteLinkRow,
    NoteRow,
    SuccessionRow,
    UsageRow,
)


def withhold(id: int, *, local_only: bool = False) -> None:
    """The messages that hold a memory's former words travel no further than their own chats."""
    for messages in (_sources(id), UsageRow.select(UsageRow.message_id).where(UsageRow.memory_id == id)):
        MessageRow.update(withheld=True, local_only=MessageRow.local_only.bin_or(local_only)).where(
            MessageRow.id.in_(messages)
        ).execute()


def withhold_answers_after(message_id: int) -> None:
    """They may repeat what the message said before it was edited."""
    chat = MessageRow.select(MessageRow.chat_id).where(MessageRow.id == message_id).scalar()
    later = MessageRow.chat_id == chat, MessageRow.id > message_id, MessageRow.role == "assistant"
    MessageRow.update(withheld=True).where(*later).execute()


def erase(ids: Sequence[int]) -> None:
    erased = cards.many(ids)
    # A deep review files a copy of a memory that clashes with another.
    copies = cards.many(
        row.new_id for card in erased for row in SuccessionRow.select().where(SuccessionRow.old_id == card.id)
    )
    erased += [copy for copy in copies if copy.state is State.REVIEW and any(copy.text == card.text for card in erased)]
    _erase_as_naming(erased)
    for card in erased:
        withhold(card.id, local_only=card.local_only)
        # An amendment that is still only a question is made of its words.
        asking = NoteLinkRow.select(NoteLinkRow.note_id).where(NoteLinkRow.memory_id == card.id)
        for row in list(
            NoteRow.select().where(NoteRow.id.in_(asking), NoteRow.type == "question", NoteRow.memory_id.is_null())
        ):
            if context_in(row.data) or "ends" in row.data:
                row.delete_instance()
        for derived in (ExampleRow, LessonRow):
            derived.delete().where(derived.message_id.in_(_sources(card.id))).execute()
        chats = MessageRow.select(MessageRow.chat_id).where(MessageRow.id.in_(_sources(card.id)))
        ChatRow.update(summary="").where(ChatRow.id.in_(chats)).execute()
        MemoryRow.delete().where(MemoryRow.id == card.id).execute()
    # The same words may wait in a question, or have been turned down in one.
    for batch in chunked([card.text for card in erased], 500):
        NoteRow.delete().where(NoteRow.text.in_(batch), NoteRow.memory_id.is_null()).execute()
        ExampleRow.delete().where(ExampleRow.text.in_(batch), ExampleRow.memory_id.is_null()).execute()


def _sources(id: int) -> Any:
    return EvidenceRow.select(EvidenceRow.message_id).where(EvidenceRow.memory_id == id)


def _erase_as_naming(erased: Sequence[Card]) -> None:
    """Another memory, or a question, may quote it to show who "she" is. Only the name is left there."""
    said = {
        fold(evidence.quote): card
        for card in erased
        for evidence in cards.evidence(card.id)
        if evidence.role is not Role.CONTEXT
    }

    said |= {fold(card.text): card for card in erased}

    def name_alone(naming: str) -> str | None:
        folded = fold(naming)
        card = next(
            (
                card
                for quote, card in said.items()
                if quote in folded or (folded in quote and len(folded) * 2 > len(quote))
            ),
            None,
        )
        return next(iter(topics.names_of([card.id])), "…") if card else None

    for row in list(EvidenceRow.select().where(EvidenceRow.role.in_([Role.CONTEXT.value, Role.WITHDRAWN.value]))):
        if name := name_alone(row.quote):
            EvidenceRow.update(quote=name).where(EvidenceRow.id == row.id).execute()
    for row in list(NoteRow.select().where(NoteRow.type == "question")):
        context = [[name_alone(words) or words, id] for words, id in context_in(row.data)]
        if context != context_in(row.data):
            data = row.data | {"context": context, "naming": ""}
            NoteRow.update(data=NoteRow.data.to_value(data)).where(NoteRow.id == row.id).execute()
