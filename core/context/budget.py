"""How much of memory, and of the chat so far, fits the model's window."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from core.context import prompt
from core.context.picking import Pick, Picks
from core.store.chats import tokens
from core.store.chats.conversation import Entry

FRAME = 40  # the headings around memory
# What changes with each turn is read afresh each time, which on a laptop takes about a second for this much.
CHARACTERS = 1480
_REPEATED = 3
_LISTED_AS_LEFT_OUT = 10


@dataclass(frozen=True)
class Fitted:
    sent: list[Pick] = field(default_factory=list)
    settled: list[Pick] = field(default_factory=list)  # in the system message, where the prompt cache keeps them
    near: list[Pick] = field(default_factory=list)  # beside the last message
    left_out: list[Pick] = field(default_factory=list)
    crowded_out: int = 0  # relevant ones that the window had no room for


def cost(pick: Pick) -> int:
    return tokens.estimate(prompt.line(pick)) + 1


def fit(picks: Picks, room: int, share: int, share_for_all: int, chat_began: datetime) -> Fitted:
    """All of a small Memory goes in. What was there when the chat began stays put, and only the best is said again."""
    ranked = picks.ranked
    again = [pick for pick in ranked if pick.relevant and not pick.standing][:_REPEATED]
    # What is said again differs from turn to turn. Counted against the share, it would switch the cache on and off.
    whole = 2 * FRAME + sum(map(cost, ranked))
    if not picks.is_all or whole > share_for_all or whole + sum(map(cost, again)) > room:
        return _best_first(ranked, room, share)
    settled = [pick for pick in ranked if not pick.standing and pick.card.created_at < chat_began]
    near = [pick for pick in ranked if pick in again or pick not in settled]
    return Fitted(ranked, sorted(settled, key=lambda pick: pick.card.id), near)


def _best_first(ranked: Sequence[Pick], room: int, share: int) -> Fitted:
    """What always goes in may take all the room that there is. So may the best match; the rest keep to a share."""
    sent, crowded, passed = list[Pick](), list[Pick](), list[Pick]()
    used, characters, has_match = FRAME, 0, False
    standing = sum(len(pick.card.text) for pick in ranked if pick.standing or pick.card.pinned)
    limit = max(CHARACTERS, standing + CHARACTERS // 2)  # many rules must not crowd out every fact
    for pick in ranked:
        always, size = pick.standing or pick.card.pinned, len(pick.card.text)
        is_owed = always or (pick.relevant and not has_match)
        if not is_owed and characters + size > limit:
            passed.append(replace(pick, why="Less relevant than those sent"))
        elif used + cost(pick) > (room if is_owed else min(room, share)):
            (crowded if pick.relevant else passed).append(replace(pick, why="No room in the window"))
        else:
            sent.append(pick)
            used, characters = used + cost(pick), characters + size
        has_match = has_match or not always
    return Fitted(sent, [], sent, crowded + passed[:_LISTED_AS_LEFT_OUT], len(crowded))


def history(outline: Sequence[Entry], usual_room: int, room: int) -> list[Entry]:
    """Old messages leave in one large step, since every change of the start discards the prompt cache."""
    entries = [entry for entry in outline if entry.tokens <= room]
    start, held = 0, 0
    for end, entry in enumerate(entries):
        held += entry.tokens
        if held > usual_room:
            while start < end - 1 and (held > usual_room // 2 or entries[start].role != "user"):
                held -= entries[start].tokens
                start += 1
    while held > room and start < len(entries):
        held -= entries[start].tokens
        start += 1
    return entries[start:]
