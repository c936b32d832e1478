"""The same correction of three answers within thirty days, in one World, becomes a preference there."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from core import clock, worlds
from core.chat import chats
from core.chat.model import Chat
from core.chat.notes import Note, NoteType
from core.home import Home
from core.learning import styles
from core.memory import cards, reader, writer
from core.memory.model import Card, Draft, Evidence, State
from core.memory.wording import describe
from core.store.tables import ChatScopeRow, CorrectionRow, EvidenceRow, MemoryRow, MessageRow, PlacementRow

NEEDED = 3
WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Progress:
    world: str
    style: str
    count: int


def tally(home: Home, chat: Chat, correction: CorrectionRow) -> list[Note]:
    """Counts a new correction in each of the chat's Worlds."""
    counts, settled, ripe = [], "", defaultdict(list)
    for world in worlds.scopes(chat.world_ids):
        blocking = _put_away(world.id, correction)
        if covering := _already_held(home, chat, world.id, correction):
            settled = "waiting" if covering.state is State.REVIEW else "known"
            _attach([correction], covering.id)
        elif blocking:
            settled = "set-aside"
            _attach([correction], blocking)
        else:
            counted = _counted(world.id, correction.style, correction.created_at)
            counts.append(len(counted))
            if len(counted) >= NEEDED:
                ripe[tuple(counted[-NEEDED:])].append(world)
    data = {"style": correction.style, "count": min(max(counts, default=0), NEEDED)}
    line = Note(
        NoteType.CORRECTION,
        styles.label(correction.style),
        correction.quote,
        reason="" if counts else settled,
        data=data,
    )
    return [line, *(_learn(home, chat, list(three), where, correction.quote) for three, where in ripe.items())]


def on_their_way() -> list[Progress]:
    found = []
    for world in worlds.all_worlds():
        for style in dict.fromkeys(row.style for row in _in_world(world.id)):
            if count := len(_counted(world.id, style, clock.now())):
                found.append(Progress(world.name, styles.label(style), count))
    return sorted(found, key=lambda progress: -progress.count)


def retract(correction: CorrectionRow, reason: str) -> None:
    id = correction.memory_id
    correction.delete_instance()
    was_evidence = EvidenceRow.select().where(
        EvidenceRow.memory_id == id, EvidenceRow.message_id == correction.message_id
    )
    if id and was_evidence.exists() and cards.get(id).origin == "learned":
        writer.undo(id, reason=reason)
        CorrectionRow.update(memory_id=None).where(CorrectionRow.memory_id == id).execute()  # the others count again


def _in_world(world_id: int) -> Any:
    """Corrections belong to their chat's Worlds, so moving the chat moves them."""
    return (
        CorrectionRow.select()
        .join(MessageRow, on=MessageRow.id == CorrectionRow.message_id)
        .join(ChatScopeRow, on=ChatScopeRow.chat_id == MessageRow.chat_id)
        .where(ChatScopeRow.scope_id == world_id)
        .order_by(CorrectionRow.id)
    )


def _counted(world_id: int, style: str, at: datetime) -> list[CorrectionRow]:
    """One for each answer, leaving out those that already went into a preference here."""
    here = PlacementRow.select(PlacementRow.memory_id).where(
        PlacementRow.memory_id == CorrectionRow.memory_id, PlacementRow.scope_id == world_id
    )
    unspent = CorrectionRow.memory_id.is_null() | CorrectionRow.memory_id.not_in(here)
    rows = _in_world(world_id).where(
        CorrectionRow.style == style, unspent, CorrectionRow.created_at.between(at - WINDOW, at + WINDOW)
    )
    by_time = sorted({row.answer_id: row for row in rows}.values(), key=lambda row: (row.created_at, row.id))
    # Messages can arrive out of order, so take the fullest thirty days that hold this moment.
    starts = [row.created_at for row in by_time if row.created_at <= at]
    return max(
        ([row for row in by_time if start <= row.created_at <= start + WINDOW] for start in starts), key=len, default=[]
    )


def _styled(home: Home, chat: Chat, world_id: int) -> list[Card]:
    return reader.read(reader.reader_for(home.settings, [world_id], personal=chat.personal), MemoryRow.style > "")


def _learned_in(world_id: int, state: State) -> Any:
    return (
        PlacementRow.select(PlacementRow, MemoryRow.style)
        .join(MemoryRow, on=MemoryRow.id == PlacementRow.memory_id)
        .where(
            PlacementRow.scope_id == world_id,
            PlacementRow.state == state.value,
            MemoryRow.style > "",
            MemoryRow.origin == "learned",
        )
        .order_by(MemoryRow.id.desc())
        .namedtuples()
    )


def _already_held(home: Home, chat: Chat, world_id: int, correction: CorrectionRow) -> Card | None:
    waiting = cards.many(row.memory_id for row in _learned_in(world_id, State.REVIEW))
    held = (card for card in [*_styled(home, chat, world_id), *waiting] if card.style == correction.style)
    return next((card for card in held if card.request in ("", correction.request)), None)


def _put_away(world_id: int, correction: CorrectionRow) -> int | None:
    """The preference that the user set aside, for as long as that holds this correction back."""
    blocking = None
    for row in _learned_in(world_id, State.SET_ASIDE):
        if styles.axis(row.style) != styles.axis(correction.style) or row.replaced_by:
            continue
        if row.style != correction.style:
            writer.lift_block(row.memory_id, world_id)
            continue
        last = (
            CorrectionRow.select()
            .where(CorrectionRow.memory_id == row.memory_id)
            .order_by(CorrectionRow.created_at.desc())
            .first()
        )
        if last and row.blocks and blocking is None:
            since = max(last.created_at, row.changed_at) if row.changed_at <= correction.created_at else last.created_at
            if correction.created_at - since <= WINDOW:
                blocking = row.memory_id
    return blocking


def _attach(corrections: list[CorrectionRow], memory_id: int) -> None:
    CorrectionRow.update(memory_id=memory_id).where(CorrectionRow.id.in_([row.id for row in corrections])).execute()


def _learn(home: Home, chat: Chat, three: list[CorrectionRow], where: list[worlds.World], quote: str) -> Note:
    style, requests = three[0].style, {row.request for row in three}
    request = requests.pop() if len(requests) == 1 else ""
    text = styles.preference_text(style, request, quote)
    states: dict[int, State] = {}
    outdated: dict[int, Card] = {}
    for world in where:
        held = _styled(home, chat, world.id)
        rivals = [card for card in held if styles.conflict(style, request, card.style, card.request)]
        narrower = [card for card in held if card.style == style and not request and not card.approved]
        states[world.id] = State.REVIEW if world.review_first or any(card.approved for card in rivals) else State.MEMORY
        outdated |= {card.id: card for card in [*rivals, *narrower]}
    wording = replace(describe(text, clock.today(), home.encoder, "preference"), style=style)
    evidence = tuple(
        Evidence(row.quote, chats.source_name(chats.of_message(row.message_id)), row.created_at, row.message_id)
        for row in three
    )
    id = writer.create(
        Draft(wording, "learned", evidence, unasked=True, request=request, promise=0.9), states, list(outdated)
    )
    for world in where:
        _attach(_counted(world.id, style, three[-1].created_at), id)
    type = NoteType.LEARNED if State.MEMORY in states.values() else NoteType.REVIEW
    return Note(type, text, quote, cards.get(id), tuple(cards.many(cards.replaced_by(id))))
