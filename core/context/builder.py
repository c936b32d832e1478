"""The one function that builds what a model is sent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.base import clock
from core.base.text import counted
from core.context import budget, documents, privacy, prompt
from core.context.picking import Pick, Picks, pick
from core.home import Home
from core.llm.provider import ModelFacts
from core.recall import summaries
from core.store import advisors, keywords, library, worlds
from core.store.chats import tokens
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.library import Passage
from core.store.memories import cards
from core.store.memories.reader import Reader, reader_for
from core.tools.toolbox import Toolbox

_EARLIER_MESSAGES = 5
_MOST_FOR_SUMMARY = 600
_MOST_FOR_MEMORY = 3000
_MOST_FOR_LESSONS = 200
_MOST_FOR_ANSWER = 4096
_LOCAL_ONLY = "This message gave a memory that is Local only, so it was not sent. Choose a model on this machine."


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
    passages: Sequence[Passage] = ()
    holds_local_only: bool = False
    routine: Sequence[str] = ()  # those of the notices that the status bar already sums up

    @property
    def tokens(self) -> int:
        return sum(self.parts.values())


def build(
    home: Home, conversation: Conversation, message: Message, model: ModelFacts, toolbox: Toolbox | None = None
) -> Context:
    chat, reader, toolbox = conversation.chat, readable(home, conversation, model), toolbox or Toolbox()
    system, tools = prompt.system_text(chat, reader), [tool.wire for tool in toolbox.tools.values()]
    parts = {"instructions": tokens.estimate(system) + tokens.PER_MESSAGE}
    room = model.window - min(model.window // 4, _MOST_FOR_ANSWER) - parts["instructions"]
    notices = list(toolbox.notices)
    if tools and (needed := tokens.estimate(json.dumps(tools))) > room // 2:
        notices.append(
            f"No room for {counted(len(tools), 'tool')}. Raise the context-window setting, or remove a tool server."
        )
        tools = []
    elif tools:
        parts["tools"], room = needed, room - needed
    message, long_files = documents.without_long_files(message, room - room // 8)
    notices += [f"{file.name} is too long for the window, so it was searched for what matters." for file in long_files]
    if model.remote and message != (message := privacy.with_files_masked(message)):
        notices.append("A secret in an attachment was masked before it went to the cloud.")
    parts["message"], for_memory = tokens.of_message(message), min(room // 3, _MOST_FOR_MEMORY)

    outline = [entry for entry in conversation.outline() if entry.id < message.id]
    asked_before = conversation.messages(before=message.id, limit=_EARLIER_MESSAGES, role="user")[::-1]
    earlier = [each.text for each in asked_before]
    # A file that was too long when it was attached can still be asked about.
    long_files += [file for each in asked_before for file in documents.without_long_files(each, room - room // 8)[1]]
    for_library = room // 3 if library.has_any(reader) else 0
    passages = documents.passages(home, reader, message.text, earlier, long_files, room - parts["message"], for_library)
    asking = prompt.with_passages(message.content, passages)
    if passages:
        parts["passages"] = tokens.estimate(asking) - tokens.estimate(message.content)

    picks, routine = _pick(home, conversation, message, earlier, reader, model)
    free = room - parts["message"] - parts.get("passages", 0)
    # A whole Memory is read once and then cached, so it may take more than one that is picked afresh each turn.
    for_all = min(room // 2, _MOST_FOR_MEMORY)
    fitted = budget.fit(picks, free, for_memory, for_all, chat.created_at if chat.id else clock.now())
    settled = prompt.notes(fitted.settled, reader, "Notes from {world}:")
    spare = room - tokens.estimate(settled + prompt.with_memory(asking, fitted.near, reader)) - budget.FRAME
    last_chat = summaries.of_last_chat(chat, reader) if picks.request == "resume" else ""
    last_chat = last_chat if tokens.estimate(last_chat) <= spare else ""
    lessons = _lessons(chat, message, reader, min(spare - tokens.estimate(last_chat), _MOST_FOR_LESSONS))
    content = prompt.with_memory(asking, fitted.near, reader, lessons, last_chat)
    parts["memory"] = tokens.estimate(settled) + tokens.estimate(content) - tokens.estimate(asking)
    if fitted.crowded_out:
        routine.append(f"No room for {counted(fitted.crowded_out, 'memory', 'memories')}.")

    for_summary, free = min(room // 12, _MOST_FOR_SUMMARY), free - parts["memory"]
    # Reckoned from what is the same on every turn, so that the history's start holds still.
    for_memory = max(for_memory, tokens.estimate(settled) + for_memory // 4)
    kept = budget.history(outline, room - for_memory - for_summary - for_library // 2, free)
    ids = {entry.id for entry in kept}
    since = conversation.messages(first=kept[0].id, before=message.id) if kept else []
    history, private = (
        [m for m in since if m.id in ids and m.text],
        privacy.local_only_among(conversation, [*since, message]),
    )
    if model.remote:
        if withheld := sum(m.id in private for m in history):
            notices.append(f"Kept back {counted(withheld, 'earlier message')} with Local only text.")
        history = [privacy.with_files_masked(m) for m in history if m.id not in private]
        ids = {m.id for m in history}
    parts["history"], summary = sum(entry.tokens for entry in kept if entry.id in ids), ""
    if dropped := len(outline) - len(kept):
        routine.append(f"No room for {counted(dropped, 'earlier message')}.")
        whole = reader_for(home.settings, chat.world_ids, personal=chat.personal, remote=model.remote)
        summary = summaries.running(
            conversation, whole, kept[0].id if kept else message.id, min(for_summary, free - parts["history"])
        )
        parts["summary"] = tokens.estimate(summary)

    messages = [{"role": "system", "content": "\n\n".join(filter(None, [system, settled, summary]))}]
    messages += [_wire(m, m.content, model) for m in history] + ([_wire(message, content, model)] if content else [])
    given = any(pick.card.local_only for pick in fitted.sent) or any(passage.local_only for passage in passages)
    return Context(
        model,
        messages,
        _options(chat, model, sum(parts.values())) | ({"tools": tools} if tools else {}),
        fitted.sent,
        fitted.left_out,
        notices + routine,
        parts,
        _LOCAL_ONLY if model.remote and message.id in private else _problem(message, model, parts["message"], room),
        wants_earlier=picks.request == "earlier" and not picks.matched and not passages,
        lessons=tuple(lessons),
        is_cut=bool(fitted.crowded_out or dropped),
        passages=passages,
        routine=routine,
        holds_local_only=not model.remote and (given or bool(private) or _is_private(home, chat, last_chat, lessons)),
    )


def _is_private(home: Home, chat: Chat, last_chat: str, lessons: Sequence[str]) -> bool:
    """Whether these come of other chats' words that a cloud model would not have been sent."""
    if not (last_chat or lessons):
        return False
    outside = Reader(reader_for(home.settings, chat.world_ids, personal=chat.personal).scopes, remote=True)
    shareable = {lesson.text for lesson in advisors.lessons(chat.advisor_id, outside)} if chat.advisor_id else set()
    return not shareable >= set(lessons) or last_chat not in ("", summaries.of_last_chat(chat, outside))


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
    home: Home, conversation: Conversation, message: Message, earlier: Sequence[str], reader: Reader, model: ModelFacts
) -> tuple[Picks, list[str]]:
    if not reader.scopes:
        is_cloud = conversation.chat.use_memory and model.remote
        return Picks(), ["Send memory to cloud models is off." if is_cloud else "This chat reads no memory."]
    picks = pick(home, reader, message.text, earlier)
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
