"""Offers a better World for a chat, and learns from where the user puts chats."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.base.secrets import mask
from core.base.text import fold
from core.home import Home
from core.memory import topic_names
from core.store import examples, keywords, worlds
from core.store.chats import chats, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, topics
from learners.online.base import Features
from learners.online.routing import RoutingLearner

OPENING_MESSAGES = 3
_LEAST_SCORE = 0.35
_LEAST_LEAD = 0.18
_DESCRIPTION_WORTH = 4  # chats, after which a World's description counts for half
_NAME_WORTH = 0.4
_TEXT_LENGTH = 600


@dataclass(frozen=True)
class Route:
    ranked: list[tuple[worlds.World, float]]
    suggestion: worlds.World | None


def route(home: Home, text: str, ignoring: Sequence[int] = ()) -> Route:
    """`ignoring` are the memories that the chat in question made itself."""
    x, open_worlds = _example(home, text), worlds.all_worlds()
    scores = dict.fromkeys((world.id for world in open_worlds), 0.0)
    with home.trainer.guarded(RoutingLearner):
        learner = home.trainer.model(RoutingLearner)
        learned = learner.scores(x)
        for world in open_worlds:
            trust = _DESCRIPTION_WORTH / (_DESCRIPTION_WORTH + learner.chats_in(str(world.id)))
            scores[world.id] = learned.get(str(world.id), 0) + _described(home, world, x, trust)
    for id in _named_in_one_world(home, x["text"], ignoring) & scores.keys():
        scores[id] += _NAME_WORTH
    ranked = sorted(((world, scores[world.id]) for world in open_worlds), key=lambda pair: -pair[1])
    best, second = [*(score for _, score in ranked), 0][:2]
    return Route(ranked, ranked[0][0] if best >= _LEAST_SCORE and best - max(second, 0) >= _LEAST_LEAD else None)


def _named_in_one_world(home: Home, text: str, ignoring: Sequence[int]) -> set[int]:
    """A person or a client whom only one World's Memory knows. A common noun, such as "budget", says too little."""
    names = [fold(name) for name in topic_names.names(text, home.local.is_name)]
    known = topics.worlds_naming([*names, *keywords.terms(text)], ignoring)
    telling = (scopes for key, scopes in known.items() if key in names or home.local.is_name(key.capitalize()))
    return {id for scopes in telling if len(scopes) == 1 for id in scopes}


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


def while_typing(home: Home, chat: Chat, text: str) -> worlds.World | None:
    """A better World for a chat that has not started."""
    if (
        chat.id is not None
        or not chat.contributes
        or not home.settings.is_on("learn")
        or text.startswith("/")
        or not text.strip()
    ):
        return None
    better = route(home, text).suggestion
    return better if better and better.id not in chat.world_ids else None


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
    better = route(home, message.text, [card.id for card in cards.resting_on(chats.message_ids(chat.id))]).suggestion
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
    if message.copied or not home.settings.is_on("learn") or messages.withheld_among([message.id]):
        return
    x = _example(home, message.text)
    if replacing:
        examples.remove(learner=RoutingLearner.name, message_id=chats.message_ids(chat.id or 0))
    for world_id in chat.world_ids:
        home.trainer.teach(RoutingLearner, x, str(world_id), message_id=message.id, scope_id=world_id)
