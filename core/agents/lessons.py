"""What a prompt to a coding agent teaches: a convention, a decision, a correction that recurs, or a fix that worked."""

from collections.abc import Iterator

import numpy as np

from core.base.secrets import has_secret
from core.base.text import one_line
from core.capture.candidates import Candidate, candidates_in, capitalised
from core.capture.scene import Scene
from core.home import Home
from core.store.chats import chats, passages
from core.store.chats.model import Chat, Message
from learners.text.sentences import Span, sentence_spans

LASTS_FROM = 0.6
_RECURS_FROM, _ALIKE_FROM = 3, 0.75
_LONGEST_CORRECTION = 200


def lessons(home: Home, chat: Chat, scene: Scene) -> list[Candidate]:
    stated = [each for each in candidates_in(home, scene, LASTS_FROM) if "```" not in each.text]
    if stated or scene.stays_in_its_chat or not scene.is_safe(Span(0, len(scene.own_words))):
        return stated
    return [each for each in (*_recurring(home, chat, scene), *_fix(home, scene)) if not has_secret(each.text)]


def _recurring(home: Home, chat: Chat, scene: Scene) -> Iterator[Candidate]:
    """ "Don't use a lambda there" holds once. The third time, it is a convention."""
    said, read = scene.message, scene.read
    corrects = read.requests.get("advice", 0) >= 0.5 or any(remark.chance >= 0.5 for remark in read.remarks)
    if not corrects or len(said.text) > _LONGEST_CORRECTION or scene.own_words != said.text:
        return
    vector, index = home.encoder.vector(said.text), home.local.index_of(passages.MESSAGES)
    passages.MESSAGES.set_vectors(said.id, said.text, home.encoder.name, vector.astype("<f2").tobytes())
    index.sync()
    alike = passages.with_vectors(np.flatnonzero(index.matrix @ vector >= _ALIKE_FROM)[-50:].tolist())
    homes = [chats.get(each.chat_id) for each in alike if each.at <= said.created_at]
    if sum(bool(other.agent) and other.world_ids == chat.world_ids for other in homes) >= _RECURS_FROM:
        yield Candidate(capitalised(one_line(said.text)), said.text, "rule", confidence=0.7)


def _fix(home: Home, scene: Scene) -> Iterator[Candidate]:
    """ "That worked", after "it still fails": the complaint, and how the agent summed up what it then did."""
    if scene.read.request() != "worked" or len(scene.dialogue) < 3:
        return
    complaint, answer = scene.dialogue[-3:-1]
    if (complaint.role, answer.role) == ("user", "assistant") and home.local.read(complaint.text).request(
        0.4
    ) == "failed":
        problem, remedy = _opening(complaint.text), _summary(answer)
        if len(remedy.split()) >= 4:
            context = ((problem, complaint.id), (remedy, answer.id))
            yield Candidate(
                f"After “{problem}”, this worked: {remedy}",
                scene.message.text[:300],
                "fact",
                confidence=0.6,
                context=context,
            )


def _opening(text: str) -> str:
    return next((one_line(span.of(text), 240) for span in sentence_spans(text[:2000])), "")


def _summary(answer: Message) -> str:
    prose = "\n\n".join(answer.text.split("```")[::2])
    return next(
        (
            line
            for part in reversed(prose.split("\n\n"))
            if len((line := _opening(part)).split()) >= 4 and "?" not in line
        ),
        "",
    )
