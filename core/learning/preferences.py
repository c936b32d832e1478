"""The same correction of three answers within thirty days, in one World, becomes a preference there."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from core.base import clock
from core.home import Home
from core.memory import styles
from core.memory.matching import rival
from core.memory.reconcile import LATEST, reconcile
from core.memory.wording import describe
from core.store import corrections as stored
from core.store import worlds
from core.store.chats import chats
from core.store.chats.model import Chat
from core.store.chats.notes import Note, NoteType
from core.store.corrections import Correction
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Draft, Evidence, State

NEEDED = 3
WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Progress:
    world: str
    style: str
    count: int


def tally(home: Home, chat: Chat, correction: Correction) -> list[Note]:
    """Counts a new correction in each of the chat's Worlds."""
    counts, settled, ripe = [], "", defaultdict(list)
    for world in worlds.scopes(chat.world_ids):
        blocking = _put_away(world.id, correction)
        if covering := _already_held(home, chat, world.id, correction):
            settled = "waiting" if covering.state is State.REVIEW else "known"
            stored.attach([correction], covering.id)
        elif blocking:
            settled = "set-aside"
            stored.attach([correction], blocking)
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
        for style in dict.fromkeys(
            row.style for row in stored.unspent(world.id, clock.now() - WINDOW, clock.now() + WINDOW)
        ):
            if count := len(_counted(world.id, style, clock.now())):
                found.append(Progress(world.name, styles.label(style), count))
    return sorted(found, key=lambda progress: -progress.count)


def retract(correction: Correction, reason: str) -> None:
    stored.remove(correction)
    for card in cards.resting_on([correction.message_id]):
        if card.id == correction.memory_id and card.origin == "learned":
            writer.undo(card.id, reason=reason)
            stored.detach_all(card.id)  # the others count again


def _counted(world_id: int, style: str, at: datetime) -> list[Correction]:
    """One for each answer, leaving out those that already went into a preference here."""
    rows = [row for row in stored.unspent(world_id, at - WINDOW, at + WINDOW) if row.style == style]
    by_time = sorted({row.answer_id: row for row in rows}.values(), key=lambda row: (row.created_at, row.id))
    # Messages can arrive out of order, so take the fullest thirty days that hold this moment.
    starts = [row.created_at for row in by_time if row.created_at <= at]
    return max(
        ([row for row in by_time if start <= row.created_at <= start + WINDOW] for start in starts), key=len, default=[]
    )


def _styled(home: Home, chat: Chat, world_id: int) -> list[Card]:
    return reader.styled(reader.reader_for(home.settings, [world_id], personal=chat.personal))


def _already_held(home: Home, chat: Chat, world_id: int, correction: Correction) -> Card | None:
    waiting = cards.many(row.memory_id for row in stored.learned_in(world_id, State.REVIEW))
    held = (card for card in [*_styled(home, chat, world_id), *waiting] if card.style == correction.style)
    return next((card for card in held if card.request in ("", correction.request)), None)


def _put_away(world_id: int, correction: Correction) -> int | None:
    """The preference that the user set aside, for as long as that holds this correction back."""
    blocking = None
    for row in stored.learned_in(world_id, State.SET_ASIDE):
        if styles.axis(row.style) != styles.axis(correction.style) or row.replaced_by:
            continue
        if row.style != correction.style:
            writer.lift_block(row.memory_id, world_id)
            continue
        last = stored.last_of(row.memory_id)
        if last and row.blocks and blocking is None:
            since = max(last.created_at, row.changed_at) if row.changed_at <= correction.created_at else last.created_at
            if correction.created_at - since <= WINDOW:
                blocking = row.memory_id
    return blocking


def _learn(home: Home, chat: Chat, three: list[Correction], where: list[worlds.World], quote: str) -> Note:
    style, requests = three[0].style, {row.request for row in three}
    request = requests.pop() if len(requests) == 1 else ""
    text = styles.preference_text(style, request, quote)
    states: dict[int, State] = {}
    outdated: dict[int, Card] = {}
    for world in where:
        held = _styled(home, chat, world.id)
        at_odds = [card for card in held if styles.conflict(style, request, card.style, card.request)]
        narrower = [card for card in held if card.style == style and not request and not card.approved]
        found = reconcile(LATEST, map(rival, [*at_odds, *narrower]))
        # Heedful has no words for some corrections, so their card waits for the user's own.
        waits = world.review_first or found.needs_approval or not styles.is_named(style)
        states[world.id] = State.REVIEW if waits else State.MEMORY
        outdated |= {card.id: card for card in found.replaces}
    wording = replace(describe(home, text, clock.today(), "preference"), style=style)
    evidence = tuple(
        Evidence(row.quote, chats.source_name(chats.of_message(row.message_id)), row.created_at, row.message_id)
        for row in three
    )
    id = writer.create(
        Draft(wording, "learned", evidence, unasked=True, request=request, confidence=0.9), states, list(outdated)
    )
    for world in where:
        stored.attach(_counted(world.id, style, three[-1].created_at), id)
    type = NoteType.LEARNED if State.MEMORY in states.values() else NoteType.REVIEW
    return Note(type, text, quote, cards.get(id), tuple(cards.many(cards.replaced_by(id))))
