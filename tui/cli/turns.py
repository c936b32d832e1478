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
from core.chat.attachments import attach, from_bytes, mentioned
from core.chat.consent import Consent, Reply
from core.chat.events import Heard
from core.chat.turn import Said
from core.context.builder import Context
from core.exchange import json_forms
from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment
from core.store.memories.model import State
from tui import phrases
from tui.cli import options
from tui.cli.answer_printer import AnswerPrinter
from tui.cli.printing import card_lines, note_lines
from tui.cli.session import ID, Result, Session, command, say

attach_option = click.option(
    "--attach", "files", multiple=True, type=click.Path(path_type=Path), help="Text, PDF, Word or an image. Repeatable."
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
    said = _said(session, text or ("-",), attachments)
    before = conversation.chat.model if conversation.chat.id else ""
    if chat["model"]:
        conversation.change(model=chat["model"])
    result = asyncio.run(_ask(session, conversation, said))
    if chat["model"] and "notices" not in result.data:  # it was never reached, so it must not stick to the chat
        conversation.change(model=before)
    return result


def _said(session: Session, text: tuple[str, ...], attachments: list[Attachment]) -> Said:
    """Piped text names no files."""
    words = session.text(*text)
    named, skipped = ([], []) if text == ("-",) else mentioned(words)
    for problem in skipped:
        say(problem, aside=True)
    return Said(words, (*attachments, *named))


def _ask_approval(session: Session, wanted: events.WantsTool) -> None:
    say(f"The model wants to call {wanted.tool} with {wanted.arguments}", aside=True)
    if wanted.holds_local_only:
        say(phrases.LOCAL_ONLY_CALL, aside=True)
    if session.can_ask:
        choice = click.prompt("Allow it", type=click.Choice(["once", "always", "no"]), default="no", err=True)
        wanted.reply = events.Approval[choice.upper()]
    else:
        say("Nobody is here to allow it, so it was not called.", aside=True)


def _has_piped_input() -> bool:
    """A script's idle, inherited pipe must not make it wait for ever, so a pipe gets a moment to show data."""

    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, ValueError):
        return False
    if stat.S_ISFIFO(mode) and os.name != "nt" and not select.select([sys.stdin], [], [], 3)[0]:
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
    printer = AnswerPrinter()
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
                case events.WantsTool():
                    printer.flush()
                    _ask_approval(session, event)
                case events.Noticed(notice):
                    data["notices"] = [*data["notices"], notice]
                    asides.append(notice)
                case events.Calls(calls):
                    data["calls"] = list(calls)
                    asides += [phrases.called(calls[-1])] if calls[-1]["status"] != "stopped" else []
                case events.Streamed(text):
                    answer = text if event.was_thinking else answer + text
                    if not session.as_json and event.was_thinking:
                        printer.flush()
                        say("That was the model's reasoning. Its answer follows.", aside=True)
                    if not session.as_json:
                        printer.extend(text)
                case events.Answered(message):
                    data["sources"] = message.sources
                case events.Failed():
                    failure = event
            for line in [] if session.as_json else asides:
                say(line, aside=True)
    printer.flush()
    lines = []
    if data.get("sources") and not session.as_json:
        say(f"Sources: {phrases.cited(data['sources'])}", aside=True)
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
    said = _said(session, text, list(map(attach, files)))

    async def look() -> Context:
        model = await session.home.models.expected(chat["model"] or conversation.chat.model)
        return await turn.look_ahead(session.home, conversation, said, model)

    built = asyncio.run(look())
    session.note_missing_models()
    return Result(json_forms.context(built), _context_lines(built))


def _context_lines(context: Context) -> Iterator[str]:

    for message in context.messages:
        yield f"── {message['role']}\n{message['content']}\n"
    yield f"── about {context.tokens:,} of {context.model.window:,} tokens"
    for heading, picks in (("Sent", context.memories), ("Left out", context.left_out)):
        yield from (f"{heading}: {one_line(pick.card.text, 100)}  ({pick.why})" for pick in picks)
    yield from filter(None, [*context.notices, context.problem])
