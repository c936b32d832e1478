"""An advisor's lessons: drawn from what the user said of its answers, then merged with those that it has."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from core.base.secrets import has_secret
from core.base.text import fold, one_line
from core.home import Home
from core.jobs.proposals import Proposer
from core.memory import styles
from core.memory.matching import compare
from core.memory.reconcile import Relation
from core.store import advisors, corrections, keywords, worlds
from core.store.advisors import METHOD, Lesson
from core.store.chats import chats, messages
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.memories import cards
from core.store.memories.reader import Reader
from learners.text.sentences import sentence_spans

CORRECTED, WORKED, FAILED = "corrected", "worked", "failed"
_LENGTH = 240
_ADVICE_FROM = 0.3  # one held-out message of another type in 200 reaches it


@dataclass(frozen=True)
class Drawn:
    advisor_id: int
    message_id: int
    kind: str
    text: str
    style: str = ""
    advice: str = ""


async def prepare(home: Home, chat_id: int, proposer: Proposer) -> list[Callable[[], object]]:
    conversation = Conversation(chats.get(chat_id))
    waiting = messages.left_for_advisors(chat_id)
    results: list[Callable[[], object]] = []
    for id, advisor_id in waiting.items() if conversation.chat.contributes and home.settings.is_on("learn") else []:
        for lesson in await home.call(_draw, home, conversation, conversation.message(id), advisor_id):
            if lesson.kind == CORRECTED and len(lesson.text) > 80 and proposer.model and not proposer.model.remote:
                lesson = replace(
                    lesson, text=next((p.text for p in await proposer.propose("gist", lesson.text)), lesson.text)
                )
            results.append(
                partial(_consolidate, home, Reader((*conversation.chat.world_ids, worlds.ABOUT_YOU)), lesson)
            )
    return [*results, partial(messages.mark_drawn, list(waiting))]


def _draw(home: Home, conversation: Conversation, message: Message, advisor_id: int) -> list[Drawn]:
    answer, made = conversation.last("assistant", before=message.id), partial(Drawn, advisor_id, message.id)
    if answer is None or has_secret(message.text):
        return []
    methods = [
        made(METHOD, styles.preference_text(row.style, row.request, ""), row.style)
        for row in corrections.of_message(message.id)
        if styles.is_named(row.style)
    ]
    asked, text = conversation.last("user", before=answer.id), one_line(message.text, _LENGTH)
    read = home.local.read(text)
    says = read.request()
    if says == "failed":
        return [made(FAILED, f"{text} {_gist(answer.text)}")]
    if says == "worked" and asked:
        lesson = f"For “{one_line(asked.text, 90)}”, this worked: {_gist(answer.text)}"
        # An answer that drew on memory or files, or a request that stated some, would outlive its being set aside.
        carries_memory = (
            cards.given_to(answer.id) or cards.resting_on([asked.id]) or answer.sources or answer.local_only
        )
        is_safe = not carries_memory and not has_secret(f"{asked.text}\n{answer.text}")
        return [*methods, made(WORKED, lesson, advice=_gist(answer.text))] if is_safe else methods
    is_lesson = read.requests.get("advice", 0) >= _ADVICE_FROM and len(keywords.terms(text)) >= 3
    return methods or ([made(CORRECTED, text[0].upper() + text[1:])] if is_lesson else [])


def _gist(answer: str) -> str:
    return one_line(" ".join(span.of(answer) for span in sentence_spans(answer[:1000])[:2]), _LENGTH // 2 + 20)


def _consolidate(home: Home, reader: Reader, new: Drawn) -> None:
    """A duplicate adds to the older lesson's support and takes its place. One that is disproven goes."""
    support = 1
    for old in advisors.lessons(new.advisor_id, reader)[:60]:
        relation = _relation(home, old, new)
        if relation != "both":
            support += old.support * (relation == "same")
            advisors.remove_lesson(old.id)
    if new.kind != FAILED:
        advisors.add_lesson(**vars(new), support=support)


def _relation(home: Home, old: Lesson, new: Drawn) -> str:
    if fold(old.text) == fold(new.text):
        return "same"
    if new.kind == METHOD:
        return "replace" if old.style and styles.conflict(old.style, "", new.style, "") else "both"
    theirs = set(keywords.terms(old.advice))
    if old.kind == WORKED and new.kind != CORRECTED and len(theirs & set(keywords.terms(new.text))) * 2 > len(theirs):
        return "replace" if new.kind == FAILED else "same"
    if (
        old.kind != CORRECTED
        or new.kind != CORRECTED
        or not set(keywords.terms(old.text)) & set(keywords.terms(new.text))
    ):
        return "both"
    relation, chance = compare(home, old.text, new.text)
    return "both" if chance < 0.7 else "same" if relation is Relation.SAME else "replace"
