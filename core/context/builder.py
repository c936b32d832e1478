"""The one function that builds what a model is sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.base.text import counted
from core.context import prompt
from core.context.picking import Pick, Picks, pick
from core.home import Home
from core.llm.provider import ModelFacts
from core.store import advisors, keywords, worlds
from core.store.chats import tokens
from core.store.chats.conversation import Conversation, Entry
from core.store.chats.model import Chat, Message
from core.store.memories import cards
from core.store.memories.reader import Reader, reader_for

_FRAME = 40  # the headings around memory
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
    chat = conversation.chat
    system = prompt.system_text(chat)
    parts = {"instructions": tokens.estimate(system) + tokens.PER_MESSAGE, "message": tokens.of_message(message)}
    room = model.window - min(model.window // 4, _MOST_FOR_ANSWER) - parts["instructions"]
    for_memory = min(room // 3, _MOST_FOR_MEMORY)

    picks, notices = _pick(home, conversation, message, model)
    memories, no_room = _fit(picks.wanted, room - parts["message"], for_memory)
    spare = room - tokens.estimate(prompt.with_memory(message.content, memories)) - _FRAME
    lessons = _lessons(home, conversation, message, model, min(spare, _MOST_FOR_LESSONS))
    content = prompt.with_memory(message.content, memories, lessons)
    parts["memory"] = tokens.estimate(content) - tokens.estimate(message.content) if memories or lessons else 0
    if no_room:
        notices.append(f"No room for {counted(len(no_room), 'memory', 'memories')}.")

    outline = [entry for entry in conversation.outline() if entry.id < message.id]
    kept = _history(outline, room - for_memory, room - parts["message"] - parts["memory"])
    ids = {entry.id for entry in kept}
    history = (
        [m for m in conversation.messages(first=kept[0].id, before=message.id) if m.id in ids and m.text]
        if kept
        else []
    )
    parts["history"] = sum(entry.tokens for entry in kept)
    if dropped := len(outline) - len(kept):
        notices.append(f"No room for {counted(dropped, 'earlier message')}.")

    messages = [{"role": "system", "content": system}, *(_wire(m, m.content, model) for m in history)]
    messages += [_wire(message, content, model)] if content else []
    options = _options(chat, model, sum(parts.values()))
    wants_earlier = picks.request == "earlier" and not picks.matched
    problem = _problem(message, model, parts["message"], room)
    return Context(
        model,
        messages,
        options,
        memories,
        no_room + picks.passed_over,
        notices,
        parts,
        problem,
        wants_earlier,
        tuple(lessons),
        is_cut=bool(no_room or dropped),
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


def _pick(home: Home, conversation: Conversation, message: Message, model: ModelFacts) -> tuple[Picks, list[str]]:
    reader = readable(home, conversation, model)
    if not reader.scopes:
        why = (
            "Send memory to cloud models is off."
            if conversation.chat.use_memory and model.remote
            else "This chat reads no memory."
        )
        return Picks([], []), [why]
    previous = conversation.last("user", before=message.id)
    picks = pick(home, reader, message.text, previous.text if previous else "")
    # What this very message said is already in front of the model.
    resting = [] if conversation.chat.temporary else cards.resting_on([message.id])
    just_said = {card.id for card in resting if cards.first_said(card.id)[1] == message.id}
    wanted = [p for p in picks.wanted if p.standing or p.card.pinned or p.card.id not in just_said]
    return Picks(wanted, [p for p in picks.passed_over if p.card.id not in just_said], picks.request, picks.matched), []


def _lessons(home: Home, conversation: Conversation, message: Message, model: ModelFacts, room: int) -> list[str]:
    """The advisor's methods, then those that share most words with the message, then the best supported."""
    advisor_id = conversation.chat.advisor_id
    if not advisor_id or not (reader := readable(home, conversation, model)).scopes:
        return []
    terms, fitted = set(keywords.terms(message.text)), []
    known = advisors.lessons(advisor_id, reader)
    for lesson in sorted(
        known, key=lambda it: (it.kind != advisors.METHOD, -len(terms & set(keywords.terms(it.text))), -it.support)
    ):
        if (room := room - tokens.estimate(lesson.text) - 2) >= 0:
            fitted.append(lesson.text)
    return fitted


def _fit(wanted: Sequence[Pick], room: int, share: int) -> tuple[list[Pick], list[Pick]]:
    """What always goes in may take all the room that there is. So may the best match; the rest keep to a share."""
    fitted, left, used, has_match = [], [], _FRAME, False
    for candidate in wanted:
        cost = tokens.estimate(prompt.line(candidate)) + 1
        always = candidate.standing or candidate.card.pinned
        if used + cost <= (room if always or not has_match else min(room, share)):
            fitted.append(candidate)
            used += cost
        else:
            left.append(Pick(candidate.card, "No room in the window"))
        has_match = has_match or not always
    return fitted, left


def _history(outline: Sequence[Entry], usual_room: int, room: int) -> list[Entry]:
    """Old messages leave in one large step, since every change of the start discards the prompt cache."""
    entries = [entry for entry in outline if entry.tokens <= room]
    start, held = 0, 0
    for end, entry in enumerate(entries):
        held += entry.tokens
        if held > usual_room:
            while start < end - 1 and (held > usual_room // 2 or entries[start].role != "user"):
                held -= entries[start].tokens
                start += 1
    while held > room and start < len(entries):
        held -= entries[start].tokens
        start += 1
    return entries[start:]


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
