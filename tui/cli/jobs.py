"""Commands for quiet-time work: topics, deep reviews, advisors and the queue."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from core.base import clock
from core.base.text import counted
from core.exchange import json_forms
from core.jobs.deep_review import DeepReview
from core.jobs.worker import Worker
from core.manage import topics
from core.manage.topics import Topic
from core.store import advisors, queue, reviews, worlds
from tui.cli import options
from tui.cli.printing import card_lines, show_progress
from tui.cli.session import ID, Result, Session, command

topic = click.Group("topic", help="Browse a World's topic pages.")
advisor = click.Group("advisor", help="Make and change advisors.")
world_option = click.option("--world", "world_name", default="", metavar="W", help="The World. General by default.")


def _world(session: Session, name: str) -> worlds.World:
    session.open()
    return worlds.find(name) if name else worlds.get(worlds.GENERAL)


@command(topic, "list")
@world_option
@click.argument("search", default="")
def list_topics(session: Session, world_name: str, search: str) -> Result:
    """List the topic pages, or those whose name holds SEARCH."""

    found = topics.in_world(_world(session, world_name).id, search)
    lines = [f"{each.name}  ({len(each.memory_ids)})" for each in found] or ["There are none."]
    return Result({"topics": [{"name": each.name, "count": len(each.memory_ids)} for each in found]}, lines)


def _page(scope: int, found: Topic) -> Result:

    page = topics.page(scope, found.name)
    data = {
        "name": found.name,
        "also": found.also,
        "memories": [json_forms.memory(card) for card in page.memories],
        "related": page.related,
    }
    changes = [{"at": change.at.isoformat(), "text": change.text} for change in page.changes]
    lines = [found.name, *card_lines(page.memories), *([f"Related: {', '.join(page.related)}"] if page.related else [])]
    lines += [
        *(f"Chat {chat.id}: {summary}" for chat, summary in page.chats),
        *(f"{clock.spell(c.at)}  {c.text}" for c in page.changes),
    ]
    return Result(
        {
            "topic": data
            | {"changes": changes, "chats": [{"id": chat.id, "summary": summary} for chat, summary in page.chats]}
        },
        lines,
    )


@command(topic, "show")
@world_option
@click.argument("name")
def show_topic(session: Session, world_name: str, name: str) -> Result:
    """Show a page: its memories, related topics, chats and changes."""

    return _page(scope := _world(session, world_name).id, topics.find(scope, name))


@command(topic)
@world_option
@click.argument("name")
@click.argument("into", required=False)
def merge(session: Session, world_name: str, name: str, into: str | None) -> Result:
    """Merge the page NAME into the page INTO. With no INTO, part the pages that were merged into NAME."""

    scope = _world(session, world_name).id
    return _page(scope, topics.merge(scope, name, into) if into else topics.unmerge(scope, name))


@command()
@world_option
@click.option("--list", "listing", is_flag=True, help="List the World's earlier reviews instead.")
@click.option("--delete", type=ID, metavar="ID", help="Delete a review, with its cards that still wait.")
@click.argument("path", type=click.Path(path_type=Path), required=False)
def deep_review(session: Session, world_name: str, listing: bool, delete: int | None, path: Path | None) -> Result:
    """Read a World's chats, or the documents and mail at PATH, and file what is found in Review."""

    world = _world(session, world_name)
    if delete is not None:
        reviews.delete(delete)
    if listing or delete is not None:
        found = reviews.in_world(world.id)
        return Result(
            {"memories": [], "reviews": [{"id": r.id, "name": r.name} for r in found]},
            [f"{r.id:>5}  {r.name}" for r in found],
        )
    review = DeepReview(session.home, world, path)
    asyncio.run(show_progress(review.steps()))
    data = {
        "memories": [json_forms.memory(card) for card in review.cards()],
        "review": review.id,
        "skipped": review.skipped,
    }
    return Result(data, [*card_lines(review.cards(), "Nothing new was found."), *review.skipped])


@command()
def work(session: Session) -> Result:
    """Run the waiting quiet-time jobs now."""

    outcomes = asyncio.run(Worker(session.home).run(wait_for_turn=True))
    done, (waiting, failing) = sum(outcome.status == "done" for outcome in outcomes), queue.counts()
    lines = [
        f"Did {counted(done, 'job')}.",
        *([f"{waiting} still wait; {failing} of them failed, and will be tried later."] if waiting else []),
    ]
    return Result({"jobs": list(map(asdict, outcomes)), "waiting": waiting}, lines)


def _shape(found: advisors.Advisor) -> dict[str, Any]:
    return asdict(found) | {
        "lessons": [
            {"id": lesson.id, "text": lesson.text, "kind": lesson.kind} for lesson in advisors.lessons(found.id)
        ]
    }


def _card(found: advisors.Advisor) -> Result:
    lessons = [f"{lesson.id:>5}  {lesson.text}" for lesson in advisors.lessons(found.id)] or ["  Nothing yet."]
    return Result(
        {"advisor": _shape(found)},
        [found.name, f"Working instructions: {found.instructions or 'none'}", "Recent learning:", *lessons],
    )


@command(advisor)
@click.argument("name")
@click.option("--instructions", default="", help="Its working instructions.")
@options.model_option
def add(session: Session, name: str, instructions: str, model: str) -> Result:
    """Make an advisor. --advisor NAME then starts a chat with it."""
    session.open()
    return _card(advisors.save(name=name, instructions=instructions, model=model))


@command(advisor)
@click.argument("name")
def show(session: Session, name: str) -> Result:
    """Show an advisor's working instructions and lessons."""
    session.open()
    return _card(advisors.find(name))


@command(advisor)
def list_(session: Session) -> Result:
    """List the advisors."""
    session.open()
    found = advisors.all_advisors()
    return Result({"advisors": list(map(_shape, found))}, [each.name for each in found] or ["There are none."])


@command(advisor)
@click.argument("name")
@click.argument("key", type=click.Choice(["name", "instructions", "model"]))
@click.argument("value")
def set_(session: Session, name: str, key: str, value: str) -> Result:
    """Change an advisor."""
    session.open()
    return _card(advisors.save(advisors.find(name).id, **{key: value}))


@command(advisor)
@click.argument("lesson", type=ID)
def forget(session: Session, lesson: int) -> Result:
    """Remove one lesson."""
    session.open()
    advisors.remove_lesson(lesson)
    return Result({"lesson": lesson}, ["Removed."])


@command(advisor)
@click.argument("name")
@options.yes_option
def delete(session: Session, name: str, yes: bool) -> Result:
    """Delete an advisor and its lessons. Its chats stay."""
    session.open()
    shape = _shape(doomed := advisors.find(name))
    session.confirm(f"Delete {doomed.name} and its lessons?", yes)
    advisors.delete(doomed)
    return Result({"advisor": shape}, [f"Deleted {doomed.name}."])
