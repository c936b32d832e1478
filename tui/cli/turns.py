"""Commands that take part in a chat."""

import asyncio
import os
import select
import stat
import sys
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path
from typing import Any

import click

from core.base import clock
from core.base.errors import HeedfulError
from core.base.text import one_line
from core.capture import questions
from core.chat import events, turn
from core.chat.attachments import attach, from_bytes
from core.chat.consent import Consent, Reply
from core.chat.events import Heard
from core.chat.turn import Said
from core.context.builder import Context
from core.exchange import json_forms
from core.store.chats.conversation import Conversation
from core.store.memories.model import State
from tui.cli import options
from tui.cli.printing import card_lines, note_lines
from tui.cli.session import ID, Result, Session, command, say

attach_option = click.option(
    "--attach", "files", multiple=True, type=click.Path(path_type=Path), help="A text file or an image. Repeatable."
)


@command()
@options.chat_options
@options.model_option
@attach_option
@click.argument("text", nargs=-1)
def ask(session: Session, text: tuple[str, ...], files: tuple[Path, ...], **chat: Any) -> Result:
    """Take one whole turn, with the answer streamed. Piped input goes along as an attachment."""

    conversation = options.conversation(session, **chat)
    attachments = [attach(file) for file in files]
    if not text and session.can_ask:
        raise click.UsageError("Give the TEXT to ask.")
    if text and text != ("-",) and not session.in_batch and _has_piped_input() and (piped := session.piped()).strip():
        attachments.append(from_bytes("standard input", piped))
    said = Said(session.text(*text or ["-"]), tuple(attachments))
    before = conversation.chat.model if conversation.chat.id else ""
    if chat["model"]:
        conversation.change(model=chat["model"])
    result = asyncio.run(_ask(session, conversation, said))
    if chat["model"] and "notices" not in result.data:  # it was never reached, so it must not stick to the chat
        conversation.change(model=before)
    return result


def _has_piped_input() -> bool:
    """A script's idle, inherited pipe must not make it wait for ever, so a pipe gets a moment to show data."""

    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, ValueError):
        return False
    if stat.S_ISFIFO(mode) and not select.select([sys.stdin], [], [], 3)[0]:
        say("Nothing came on standard input within 3 seconds, so it was left out.", aside=True)
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _ask_consent(session: Session, consent: Consent) -> None:
    say(f"{consent.notice} `heedful config set cloud-memory off` stops that.", aside=True)
    if session.can_ask:
        session.confirm("Send it?", yes=False)
    consent.reply = Reply.SEND if session.can_ask else Reply.NOBODY_TO_ASK


async def _ask(session: Session, conversation: Conversation, said: Said) -> Result:

    home, data, answer, failure = session.home, {}, "", None
    session.note_missing_models()
    async with aclosing(turn.take(home, conversation, lambda: turn.tell(home, conversation, said))) as happening:
        async for event in happening:
            asides: list[str] = []
            match event:
                case events.Heard(message, notes):
                    data = json_forms.turn(conversation.chat, message, notes)
                    asides += note_lines(session, conversation.chat, notes)
                case events.Asked(context, offers):
                    data |= {"memories": [pick.card.id for pick in context.memories], "notices": context.notices}
                    data["offers"] += map(json_forms.note, offers)
                    asides += [*context.notices, *note_lines(session, conversation.chat, offers)]
                case Consent():
                    _ask_consent(session, event)
                case events.Streamed(text):
                    answer += text
                    if not session.as_json:
                        say(text, end="")
                case events.Failed():
                    failure = event
            for line in [] if session.as_json else asides:
                say(line, aside=True)
    lines = [""] if answer else []
    if failure and failure.memories:
        data["memories"] = [card.id for card in failure.memories]
        lines += ["No model is answering. These memories match:", *card_lines(failure.memories)]
    return Result(data | {"answer": answer}, lines, str(failure.error) if failure else "")


@command()
@options.chat_options
@click.option("--after", metavar="ANSWER", help="First record this answer, given elsewhere.")
@click.option("--at", metavar="TIME", help="The ISO time when it was said.")
@click.argument("text", nargs=-1, required=True)
def tell(session: Session, text: tuple[str, ...], after: str | None, at: str | None, **chat: Any) -> Result:
    """Take a turn with no model call."""

    conversation = options.conversation(session, **chat)
    said = turn.Said(session.text(*text), at=clock.now() if at is None else clock.parse_time(at), after=after)
    return turn_result(session, conversation, turn.tell(session.home, conversation, said))


def turn_result(session: Session, conversation: Conversation, heard: Heard) -> Result:

    def lines() -> Iterator[str]:
        yield from note_lines(session, conversation.chat, heard.notes) if heard.notes else ["Nothing to remember."]

    session.note_missing_models()
    return Result(json_forms.turn(conversation.chat, heard.message, heard.notes), lines())


@command()
@click.argument("question", type=ID)
@click.argument("answer", type=click.Choice(["remember", "not-now", "keep-both"], case_sensitive=False))
def decide(session: Session, question: int, answer: str) -> Result:
    """Answer a Remember / Not now question."""

    was_off = session.home.settings.get("personal") == "off"
    card = questions.decide(session.home, question, questions.Answer(answer))
    turned_on = ["About you is now on."] if was_off and session.home.settings.is_on("personal") else []
    lines = (
        ["Set aside:" if card.state is State.SET_ASIDE else "Remembered:", *card_lines([card]), *turned_on]
        if card
        else ["Not remembered."]
    )
    return Result({"memory": card and json_forms.memory(card)}, lines)


@command()
@options.chat_options
@options.model_option
@attach_option
@click.argument("text", nargs=-1)
def context(session: Session, text: tuple[str, ...], files: tuple[Path, ...], **chat: Any) -> Result:
    """Show what `ask` would send. Changes nothing, and needs no model server."""

    conversation = options.conversation(session, **chat)
    if files and not text:
        raise HeedfulError("An attachment needs a message. Give the TEXT too.")
    model = asyncio.run(session.home.models.expected(chat["model"] or conversation.chat.model))
    built = turn.preview(session.home, conversation, turn.Said(session.text(*text), tuple(map(attach, files))), model)
    session.note_missing_models()
    return Result(json_forms.context(built), _context_lines(built))


def _context_lines(context: Context) -> Iterator[str]:

    for message in context.messages:
        yield f"── {message['role']}\n{message['content']}\n"
    yield f"── about {context.tokens:,} of {context.model.window:,} tokens"
    for heading, picks in (("Sent", context.memories), ("Left out", context.left_out)):
        yield from (f"{heading}: {one_line(pick.card.text, 100)}  ({pick.why})" for pick in picks)
    yield from filter(None, [*context.notices, context.problem])
