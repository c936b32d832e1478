"""The one function that builds what a model is sent."""

from dataclasses import dataclass, replace
from typing import Any

from core.base import clock
from core.base.text import counted
from core.context import budget, prompt
from core.context.picking import Pick, Picks, pick
from core.home import Home
from core.llm.provider import ModelFacts
from core.recall import summaries
from core.store import advisors, keywords, worlds
from core.store.chats import tokens
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.memories import cards
from core.store.memories.reader import Reader, reader_for

_EARLIER_MESSAGES = 5
_MOST_FOR_SUMMARY = 600
_MOST_FOR_MEMORY = 3000
_MOST_FOR_LESSONS = 200
_MOST_FOR_ANSWER = 4096


@dataclass(frozen=True)
class Context:
    model: ModelFacts
    messages: list[dict[str, Any]]
    options: dict[str, Any]
    memories: list[Pick]
    left_out: list[Pick]
    notices: list[str]
    parts: dict[str, int]  # estimated tokens
    problem: str = ""  # why it cannot be sent
    wants_earlier: bool = False  # it asks about something earlier, and Memory has no match
    lessons: tuple[str, ...] = ()
    is_cut: bool = False  # something was left out for want of room

    @property
    def tokens(self) -> int:
        return sum(self.parts.values())


def build(home: Home, conversation: Conversation, message: Message, model: ModelFacts) -> Context:
    chat, reader = conversation.chat, readable(home, conversation, model)
    system = prompt.system_text(chat, reader)
    parts = {"instructions": tokens.estimate(system) + tokens.PER_MESSAGE, "message": tokens.of_message(message)}
    room = model.window - min(model.window // 4, _MOST_FOR_ANSWER) - parts["instructions"]
    for_memory = min(room // 3, _MOST_FOR_MEMORY)

    picks, notices = _pick(home, conversation, message, reader, model)
    fitted = budget.fit(picks, room - parts["message"], for_memory, chat.created_at if chat.id else clock.now())
    settled = prompt.notes(fitted.settled, reader, "Notes from {world}:")
    spare = room - tokens.estimate(settled + prompt.with_memory(message.content, fitted.near, reader)) - budget.FRAME
    last_chat = summaries.of_last_chat(chat, reader) if picks.request == "resume" else ""
    last_chat = last_chat if tokens.estimate(last_chat) <= spare else ""
    lessons = _lessons(chat, message, reader, min(spare - tokens.estimate(last_chat), _MOST_FOR_LESSONS))
    content = prompt.with_memory(message.content, fitted.near, reader, lessons, last_chat)
    parts["memory"] = tokens.estimate(settled) + tokens.estimate(content) - tokens.estimate(message.content)
    if fitted.crowded_out:
        notices.append(f"No room for {counted(fitted.crowded_out, 'memory', 'memories')}.")

    outline = [entry for entry in conversation.outline() if entry.id < message.id]
    for_summary, free = min(room // 12, _MOST_FOR_SUMMARY), room - parts["message"] - parts["memory"]
    kept = budget.history(outline, room - for_memory - for_summary, free)
    ids = {entry.id for entry in kept}
    history = (
        [m for m in conversation.messages(first=kept[0].id, before=message.id) if m.id in ids and m.text]
        if kept
        else []
    )
    parts["history"], summary = sum(entry.tokens for entry in kept), ""
    if dropped := len(outline) - len(kept):
        notices.append(f"No room for {counted(dropped, 'earlier message')}.")
        whole = reader_for(home.settings, chat.world_ids, personal=chat.personal, remote=model.remote)
        summary = summaries.running(
            conversation, whole, kept[0].id if kept else message.id, min(for_summary, free - parts["history"])
        )
        parts["summary"] = tokens.estimate(summary)

    messages = [{"role": "system", "content": "\n\n".join(filter(None, [system, settled, summary]))}]
    messages += [_wire(m, m.content, model) for m in history] + ([_wire(message, content, model)] if content else [])
    return Context(
        model,
        messages,
        _options(chat, model, sum(parts.values())),
        fitted.sent,
        fitted.left_out,
        notices,
        parts,
        _problem(message, model, parts["message"], room),
        wants_earlier=picks.request == "earlier" and not picks.matched,
        lessons=tuple(lessons),
        is_cut=bool(fitted.crowded_out or dropped),
    )


def _options(chat: Chat, model: ModelFacts, prompt_tokens: int) -> dict[str, Any]:
    """An answer that ran past the window would push the prompt out of it, or be refused outright."""
    limit = {} if model.hosted else {"num_predict": max(1, model.window - prompt_tokens)}
    own = {key: value for world in worlds.scopes(chat.world_ids) for key, value in world.options.items()}
    return limit | own | chat.options


def readable(home: Home, conversation: Conversation, model: ModelFacts) -> Reader:
    chat = conversation.chat
    if not chat.use_memory:
        return Reader(())
    return reader_for(home.settings, chat.world_ids, personal=chat.personal, remote=model.remote)


def _pick(
    home: Home, conversation: Conversation, message: Message, reader: Reader, model: ModelFacts
) -> tuple[Picks, list[str]]:
    if not reader.scopes:
        is_cloud = conversation.chat.use_memory and model.remote
        return Picks(), ["Send memory to cloud models is off." if is_cloud else "This chat reads no memory."]
    earlier = reversed(conversation.messages(before=message.id, limit=_EARLIER_MESSAGES, role="user"))
    picks = pick(home, reader, message.text, [each.text for each in earlier])
    # What this very message said is already in front of the model.
    resting = [] if conversation.chat.temporary else cards.resting_on([message.id])
    just_said = {card.id for card in resting if cards.first_said(card.id)[1] == message.id}
    return replace(
        picks, ranked=[p for p in picks.ranked if p.standing or p.card.pinned or p.card.id not in just_said]
    ), []


def _lessons(chat: Chat, message: Message, reader: Reader, room: int) -> list[str]:
    """The advisor's methods, then those that share most words with the message, then the best supported."""
    advisor_id = chat.advisor_id
    if not advisor_id or not reader.scopes:
        return []
    terms, fitted = set(keywords.terms(message.text)), []
    known = advisors.lessons(advisor_id, reader)
    for lesson in sorted(
        known, key=lambda it: (it.kind != advisors.METHOD, -len(terms & set(keywords.terms(it.text))), -it.support)
    ):
        if (room := room - tokens.estimate(lesson.text) - 2) >= 0:
            fitted.append(lesson.text)
    return fitted


def _wire(message: Message, content: str, model: ModelFacts) -> dict[str, Any]:
    return {"role": message.role, "content": content} | (
        {"images": message.images} if message.images and model.sees else {}
    )


def _problem(message: Message, model: ModelFacts, needed: int, room: int) -> str:
    if message.images and not model.sees:
        return f"{model.name} cannot see images. Choose a model that can, or send the message without the image."
    if needed > room:
        return (
            f"This message is too long for the model: about {needed:,} tokens, and its window of {model.window:,} has "
            f"room for {max(room, 0):,}. It was kept but not sent. Send it in parts, or raise the context-window setting."
        )
    return ""
