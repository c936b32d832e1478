"""Offers a better World for a chat, and learns from where the user puts chats."""

from dataclasses import dataclass
from typing import Any

from core import worlds
from core.chat import chats, notes
from core.chat.conversation import Conversation
from core.chat.model import Chat, Message
from core.chat.notes import Note, NoteType
from core.home import Home
from core.recall import keywords
from core.secrets import mask
from core.store.tables import ExampleRow
from learners.network import Features
from learners.routing import RoutingLearner

OPENING_MESSAGES = 3
_LEAST_SCORE = 0.35
_LEAST_LEAD = 0.18
_DESCRIPTION_WORTH = 4  # chats, after which a World's description counts for half
_TEXT_LENGTH = 600


@dataclass(frozen=True)
class Route:
    ranked: list[tuple[worlds.World, float]]
    suggestion: worlds.World | None


def route(home: Home, text: str) -> Route:
    x, open_worlds = _example(home, text), worlds.all_worlds()
    scores = dict.fromkeys((world.id for world in open_worlds), 0.0)
    with home.trainer.guarded(RoutingLearner):
        learner = home.trainer.model(RoutingLearner)
        learned = learner.scores(x)
        for world in open_worlds:
            trust = _DESCRIPTION_WORTH / (_DESCRIPTION_WORTH + learner.chats_in(str(world.id)))
            scores[world.id] = learned.get(str(world.id), 0) + _described(home, world, x, trust)
    ranked = sorted(((world, scores[world.id]) for world in open_worlds), key=lambda pair: -pair[1])
    best, second = [*(score for _, score in ranked), 0][:2]
    return Route(ranked, ranked[0][0] if best >= _LEAST_SCORE and best - max(second, 0) >= _LEAST_LEAD else None)


def _described(home: Home, world: worlds.World, x: Features, trust: float) -> float:
    if world.id == worlds.GENERAL and not world.description:
        return 0
    name = keywords.terms(world.name)
    named = bool(name) and set(name) <= set(keywords.words(x["text"]))
    likeness = float(home.trainer.describing(f"{world.name}. {world.description}") @ x["vector"])
    return 0.4 * named + trust * 1.8 * max(
        0, likeness - (0.08 if world.description else 0.25)
    )  # a bare name says little


def _example(home: Home, text: str) -> Features:
    text = mask(text[: _TEXT_LENGTH * 4])[:_TEXT_LENGTH]
    return {"text": text, "vector": home.encoder.vector(text)}


def observe(home: Home, conversation: Conversation, message: Message) -> list[Note]:
    """Offers at most one move a chat, early on. A World that the user picked is an example."""
    chat = conversation.chat
    if chat.id is None or not chat.contributes or not home.settings.is_on("learn") or message.text.startswith("/"):
        return []
    earlier = conversation.messages(before=message.id, limit=OPENING_MESSAGES, role="user")
    if len(earlier) >= OPENING_MESSAGES:
        return []
    noted = notes.of_messages(each.id for each in earlier).values()
    if any(note.type is NoteType.ROUTE for each in noted for note in each):
        return []
    better = route(home, message.text).suggestion
    if chat.picked and not earlier:
        _teach(home, chat, message, replacing=False)
    if better is None or better.id in chat.world_ids:
        return []
    return notes.store(message.id, [Note(NoteType.ROUTE, better.name, data={"world": better.id})])[-1:]


def teach(home: Home, conversation: Conversation, message_id: int = 0) -> None:
    """The chat belongs where it now is, whatever was taught about it before."""
    chat, outline = conversation.chat, conversation.outline()
    opening = message_id or next((entry.id for entry in outline if entry.role == "user"), 0)
    if chat.id is not None and chat.contributes and opening:
        _teach(home, chat, conversation.message(opening), replacing=True)


def _teach(home: Home, chat: Chat, message: Message, *, replacing: bool) -> None:
    for world_id in () if message.copied else chat.world_ids:
        stale = _taught_before(chat, world_id) if replacing else None
        x = _example(home, message.text)
        home.trainer.teach(RoutingLearner, x, str(world_id), instead_of=stale, message_id=message.id, scope_id=world_id)


def _taught_before(chat: Chat, world_id: int) -> Any:
    outdated = ExampleRow.scope_id.not_in(chat.world_ids) | (ExampleRow.scope_id == world_id)
    return ExampleRow.message_id.in_(chats.message_ids(chat.id or 0)) & outdated
