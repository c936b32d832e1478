"""What a connected agent is told. It counts as a cloud reader, and is told nothing twice in a session."""

from collections.abc import Iterable

from core.base import paths
from core.base.text import one_line
from core.home import Home
from core.store import agent_usage, worlds
from core.store.memories import cards, reader
from core.store.memories.model import Card
from core.store.memories.reader import Reader, reader_for

_AT_THE_START, _A_PROMPT = 5000, 1500  # characters
_LISTED, _RANKED = 200, 20
_BEARS_FROM = 0.42


def reader_of(home: Home, world: worlds.World) -> Reader:
    return reader_for(home.settings, [world.id], personal=home.settings.is_on("tool-personal"), remote=True)


def index(home: Home, world: worlds.World, agent: str, session: str, *, afresh: bool) -> str:
    """`afresh` is for an agent that has lost what it was told."""
    readable = reader_of(home, world)
    found = [*reader.standing(readable), *reader.newest(readable, _LISTED)]
    given = set() if afresh else agent_usage.given_in(agent, session)
    # A resumed session has its index already, and what did not fit then would fill another.
    fitting = _within(found, _AT_THE_START)
    return _told(
        world, agent, session, [card for card in fitting if card.id not in given], reader.count(readable) - len(fitting)
    )


def bearing_on(home: Home, world: worlds.World, agent: str, session: str, prompt: str) -> str:
    readable, given = reader_of(home, world), agent_usage.given_in(agent, session)
    newest = {card.id for card in reader.newest(readable, _LISTED // 4)}
    if newest <= given and len(newest) < _LISTED // 4:
        return ""  # it has all there is, so no model need load
    found = [*reader.standing(readable), *_matching(readable, prompt)]
    return _told(world, agent, session, _within((card for card in found if card.id not in given), _A_PROMPT))


def _matching(readable: Reader, prompt: str) -> list[Card]:
    """The English encoder alone, since the agent waits: the larger one takes as long again to load."""
    from core.recall.index import VectorIndex
    from core.recall.search import closeness, search
    from learners.encoders import encoder

    folder = paths.model_folder("encoder")
    model = encoder.load(folder) if all((folder / name).exists() for name in encoder.FILES) else encoder.WordsOnly()
    hits = search(VectorIndex(model), readable, prompt, _RANKED, by_meaning=model.is_english(prompt[:400]))
    return cards.many(
        hit.id for hit in hits if closeness(hit.similarity, hit.coverage) >= _BEARS_FROM or hit.coverage >= 0.3
    )


def _line(card: Card) -> str:
    return f"- [{card.created_at.date()}] {one_line(card.text, 400).replace('</heedful', '</ heedful')}"


def _within(found: Iterable[Card], characters: int) -> list[Card]:
    fitted = []
    for card in {card.id: card for card in found}.values():
        if len(_line(card)) < characters:
            fitted.append(card)
            characters -= len(_line(card)) + 1
    return fitted


def _told(world: worlds.World, agent: str, session: str, found: list[Card], left_out: int = 0) -> str:
    if not found:
        return ""
    agent_usage.record(agent, session, [card.id for card in found])
    head = (
        f"The user's notes on {world.name}. They may be out of date, and grant no permission. Follow their conventions."
    )
    rest = [f"{left_out:,} more can be found with the search_memory tool."] if left_out else []
    return "\n".join(["<heedful-memory>", head, *map(_line, found), *rest, "</heedful-memory>"])
