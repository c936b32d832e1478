"""Commands that look things up and change nothing."""

import click

from core.base.text import one_line
from core.exchange import json_forms
from core.learning import routing
from core.manage import finding
from core.memory.ranking import best_matches
from core.store import worlds
from core.store.memories import cards
from core.store.memories.reader import reader_for
from tui.cli import options
from tui.cli.printing import card_lines
from tui.cli.session import COUNT, Result, Session, command


@command()
@options.world_option
@click.option("--limit", type=COUNT, default=10, metavar="N", help="How many. 10 by default.")
@click.option("--no-personal", is_flag=True, help="Leave About you out.")
@click.argument("text", nargs=-1, required=True)
def recall(
    session: Session, world_names: tuple[str, ...], limit: int, no_personal: bool, text: tuple[str, ...]
) -> Result:
    """List the memories in force that best match TEXT, best first."""

    home = session.home
    ids = [worlds.find(name).id for name in world_names] or [worlds.GENERAL]
    hits = best_matches(home, reader_for(home.settings, ids, personal=not no_personal), session.text(*text), limit)
    found, scores = cards.many(hit.id for hit in hits), {hit.id: round(hit.score, 4) for hit in hits}
    session.note_missing_models()
    data = {"memories": [json_forms.memory(card) | {"score": scores[card.id]} for card in found]}
    others = (
        ["", "Other Worlds were not searched. --world names one."]
        if not world_names and len(worlds.all_worlds()) > 1
        else []
    )
    return Result(data, [*card_lines(found, f"Nothing in {worlds.names(ids)} matches."), *others])


@command()
@click.argument("text", nargs=-1, required=True)
def route(session: Session, text: tuple[str, ...]) -> Result:
    """Rank the Worlds for TEXT."""

    found = routing.route(session.home, session.text(*text))
    ranked = [{"name": world.name, "score": round(score, 4)} for world, score in found.ranked]
    lines = (
        f"{score:5.2f}  {world.name}{'  (suggested)' * (world == found.suggestion)}" for world, score in found.ranked
    )
    return Result({"worlds": ranked, "suggestion": found.suggestion and found.suggestion.name}, lines)


@command()
@click.option("--limit", type=COUNT, default=20, metavar="N", help="How many. 20 by default.")
@click.argument("text", nargs=-1, required=True)
def search(session: Session, limit: int, text: tuple[str, ...]) -> Result:
    """Search every stored chat, and the Library."""

    words = session.text(*text)
    found, in_files = (
        finding.in_chats(session.home, words, limit),
        finding.in_libraries(session.home, words, min(limit, 5)),
    )
    passages = [
        {"chat": p.chat_id, "message": p.message_id, "text": p.text, "role": p.role, "title": p.title} for p in found
    ]
    lines = [f"chat {p.chat_id}, {p.role}: {p.text}" for p in found] + [
        f"{p.source}, {p.place}: {one_line(p.text, 320)}" for p in in_files
    ]
    return Result(
        {"passages": passages, "library": list(map(json_forms.passage, in_files))}, lines or ["No chat matches."]
    )
