"""An advisor's lessons: drawn from what the user said of its answers, then merged with those that it has."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from core import advisors, clock, worlds
from core.advisors import METHOD, Lesson
from core.chat import chats
from core.chat.conversation import Conversation
from core.chat.model import Message
from core.home import Home
from core.learning import styles
from core.memory.reader import Reader
from core.recall import keywords
from core.secrets import has_secret
from core.store.tables import CorrectionRow, EvidenceRow, LessonRow, MessageRow, UsageRow
from core.text import fold, one_line
from learners import replacement
from learners.clauses import sentence_spans

if TYPE_CHECKING:
    from core.quiet.proposals import Proposer

CORRECTED, WORKED, FAILED = "corrected", "worked", "failed"
_OBJECTION = re.compile(
    r"(?:(?:no|nope|wrong|not quite|actually|that(?:['’]s| is) (?:wrong|incorrect|not right|not it))\b[\s,.:;!—-]+)+",
    re.I,
)
_ADVICE = re.compile(
    r"\b(?:next time|you (?:forgot|should|must|need to|keep)|don['’]t|do not|instead|always|never)\b", re.I
)
_WORKED = re.compile(r"\b(?:that|it|this) (?:\w+ )?(?:worked|works|fixed it|solved it|did (?:it|the trick))\b", re.I)
_FAILED = re.compile(
    r"\b(?:(?:did|does)(?: not|n['’]t) (?:work|help)|never worked|stopped working|no longer works|made it worse)\b",
    re.I,
)
_GUESS = re.compile(
    r"\?|\b(?:maybe|perhaps|might|i think|i guess|not sure|probably|thanks|idea|worries|problem|mind|know)\b", re.I
)
_LENGTH = 240


@dataclass(frozen=True)
class Drawn:
    advisor_id: int
    message_id: int
    kind: str
    text: str
    style: str = ""


async def prepare(home: Home, chat_id: int, proposer: "Proposer") -> list[Callable[[], object]]:
    conversation = Conversation(chats.get(chat_id))
    # A message carries its advisor only until its lessons have been drawn.
    waiting = list(
        MessageRow.select(MessageRow.id, MessageRow.advisor_id)
        .where(MessageRow.chat_id == chat_id, MessageRow.advisor_id > 0)
        .order_by(MessageRow.id)
    )
    results: list[Callable[[], object]] = []
    for row in waiting if conversation.chat.contributes and home.settings.is_on("learn") else []:
        for lesson in _draw(conversation, conversation.message(row.id), row.advisor_id):
            if lesson.kind == CORRECTED and len(lesson.text) > 80 and proposer.model and not proposer.model.remote:
                lesson = replace(
                    lesson, text=next((p.text for p in await proposer.propose("gist", lesson.text)), lesson.text)
                )
            results.append(
                partial(_consolidate, home, Reader((*conversation.chat.world_ids, worlds.ABOUT_YOU)), lesson)
            )
    return [*results, MessageRow.update(advisor_id=None).where(MessageRow.id.in_([row.id for row in waiting])).execute]


def _draw(conversation: Conversation, message: Message, advisor_id: int) -> list[Drawn]:
    answer, made = conversation.last("assistant", before=message.id), partial(Drawn, advisor_id, message.id)
    if answer is None or has_secret(message.text):
        return []
    corrections = CorrectionRow.select().where(CorrectionRow.message_id == message.id)
    methods = [
        made(METHOD, styles.preference_text(row.style, row.request, ""), row.style)
        for row in corrections
        if styles.is_named(row.style)
    ]
    asked, text = conversation.last("user", before=answer.id), one_line(message.text, _LENGTH)
    if _FAILED.search(text):
        return [made(FAILED, f"{text} {_gist(answer.text)}")]
    if _WORKED.search(text) and "?" not in text and asked:
        lesson = f"For “{one_line(asked.text, 90)}”, this worked: {_gist(answer.text)}"
        # An answer that drew on memory, or a request that stated some, would outlive its being set aside.
        carries_memory = (
            UsageRow.select().where(UsageRow.message_id == answer.id).exists()
            or EvidenceRow.select().where(EvidenceRow.message_id == asked.id).exists()
        )
        return methods + [made(WORKED, lesson)] * (
            not carries_memory and not has_secret(f"{asked.text}\n{answer.text}")
        )
    objection = _OBJECTION.match(text)
    rest = text[objection.end() :] if objection else text
    is_lesson = (objection or _ADVICE.search(rest)) and len(keywords.terms(rest)) >= 3 and not _GUESS.search(rest)
    return methods or ([made(CORRECTED, rest[0].upper() + rest[1:])] if is_lesson else [])


def _gist(answer: str) -> str:
    return one_line(" ".join(span.of(answer) for span in sentence_spans(answer[:1000])[:2]), _LENGTH // 2 + 20)


def _consolidate(home: Home, reader: Reader, new: Drawn) -> None:
    """A duplicate adds to the older lesson's support and takes its place. One that is disproven goes."""
    if advisors.get(new.advisor_id) is None or not MessageRow.select().where(MessageRow.id == new.message_id).exists():
        return
    support = 1
    for old in advisors.lessons(new.advisor_id, reader)[:60]:
        relation = _relation(home, old, new)
        if relation != "both":
            support += old.support * (relation == "same")
            advisors.remove_lesson(old.id)
    if new.kind != FAILED:
        LessonRow.create(**vars(new), support=support, created_at=clock.now())


def _relation(home: Home, old: Lesson, new: Drawn) -> str:
    if fold(old.text) == fold(new.text):
        return "same"
    if new.kind == METHOD:
        return "replace" if old.style and styles.conflict(old.style, "", new.style, "") else "both"
    theirs = set(keywords.terms(old.text.partition("this worked:")[2]))
    if old.kind == WORKED and new.kind != CORRECTED and len(theirs & set(keywords.terms(new.text))) * 2 > len(theirs):
        return "replace" if new.kind == FAILED else "same"
    if (
        old.kind != CORRECTED
        or new.kind != CORRECTED
        or not set(keywords.terms(old.text)) & set(keywords.terms(new.text))
    ):
        return "both"
    chances = replacement.compare(old.text, new.text, home.encoder)
    return next((relation for relation in ("same", "replace") if chances[relation] >= 0.7), "both")
