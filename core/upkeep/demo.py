"""Sample Worlds for `heedful --demo`, made by telling Heedful things just as a user would."""

import asyncio
import contextlib
from datetime import timedelta

from core.base import clock
from core.base.errors import HeedfulError
from core.capture import questions
from core.chat import offers, turn
from core.home import Home
from core.store import worlds
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.chats.notes import NoteType
from core.upkeep.setup import get_local_models

_WORLDS = {
    "Atlas": "The launch of our booking app",
    "Kitchen": "Renovating the kitchen at home",
    "Thesis": "My thesis on soil microbes",
}
_EARLIER_ANSWER = "(An earlier answer, left out of this sample.)"
# World, days ago, and the messages of one chat.
_CHATS = [
    ("Atlas", 12, ["The beta launch is on {near}. What should be on the checklist?", "Too long, keep it short."]),
    ("Atlas", 11, ["We chose Postgres because the reports need joins.", "Ines owns the billing service."]),
    ("Kitchen", 9, ["The kitchen budget is 14,000 euros.", "We went with oak worktops because granite was too dear."]),
    ("Atlas", 8, ["Explain our options for rate limiting.", "That's a wall of text."]),
    (
        "Thesis",
        7,
        ["My supervisor is Dr Okafor. How do I ask her for more lab time?", "Always cite sources in APA style."],
    ),
    ("Kitchen", 6, ["The plumber is coming on {near}, what do I need to clear out?", "I'm allergic to peanuts."]),
    ("Atlas", 5, ["How do I write release notes?", "Shorter please.", "The launch depends on the security review."]),
    (
        "Kitchen",
        3,
        ["The kitchen budget is now 16,500 euros.", "Compare induction and gas hobs.", "Put that in a table."],
    ),
    ("Thesis", 2, ["The methods chapter is due on {far}.", "We sequence the samples at the Leeds lab."]),
    (
        "Atlas",
        2,
        [
            "Summarise these notes:\n- Noor runs the support rota\n- Refunds need two approvals\n- The free plan has 3 seats"
        ],
    ),
    ("Atlas", 1, ["The beta launch moved to {far}. Who should I tell?"]),
]


def furnish(home: Home) -> None:
    with contextlib.suppress(HeedfulError):  # offline, the samples wait to be read
        asyncio.run(_fetch_models(home))
    made = {name: worlds.add(name, description=description) for name, description in _WORLDS.items()}
    days = {
        name: f"{day.day} {day:%B}" for name, n in (("near", 5), ("far", 12)) for day in [clock.today() + timedelta(n)]
    }
    for name, days_ago, texts in _CHATS:
        if name == "Thesis" and days_ago < 5:
            worlds.change(made[name], "review-first", "on")
        conversation = Conversation(Chat((made[name].id,), picked=True))
        for number, text in enumerate(texts):
            said = turn.Said(
                text.format(**days),
                at=clock.now() - timedelta(days=days_ago),
                after=_EARLIER_ANSWER if number else None,
            )
            for note in turn.tell(home, conversation, said).notes:
                if note.type is NoteType.QUESTION:
                    questions.decide(home, note.id, questions.Answer.REMEMBER)
                elif note.type is NoteType.PASTED:
                    offers.file_pasted(home, conversation, note)


async def _fetch_models(home: Home) -> None:
    async for _ in get_local_models(home):
        pass
