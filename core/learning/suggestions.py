"""Completions and follow-ups, from the prompts and corrections that the user keeps coming back to."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from core.base.secrets import MASK, has_secret
from core.base.text import fingerprint, fold, printable
from core.home import Home
from core.store.chats import disclosure
from core.store.chats.conversation import Conversation
from core.store.memories.reader import reader_for
from learners.online.suggestions import Option, SuggestionLearner

FOLLOW_UPS = 3
_HISTORY = 1500
_LONGEST = 160
_RIVALS = 5


@dataclass(frozen=True)
class Suggestion:
    text: str
    message_id: int
    features: Option = field(hash=False)


@dataclass
class _Prompt:
    text: str
    message_id: int
    age: int
    count: int = 0
    as_follow_up: int = 0
    after: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Suggestions:
    """Worked out once a turn, best first, so that each key press only looks through a list."""

    ranked: tuple[Suggestion, ...] = ()
    follow_ups: tuple[Suggestion, ...] = ()

    def completions(self, typed: str) -> list[Suggestion]:
        start = typed.lower()
        return [
            s for s in self.ranked if len(start) >= 2 and s.text.lower().startswith(start) and len(s.text) > len(typed)
        ][:_RIVALS]


def suggest(home: Home, conversation: Conversation) -> Suggestions:
    chat = conversation.chat
    if not home.settings.is_on("learn") or not chat.use_memory:
        return Suggestions()
    last = conversation.last("user")
    previous = fold(last.text[: _LONGEST + 1]) if last else None
    prompts = [
        p for p in _prompts(home, conversation) if p.count >= 2 and not has_secret(p.text) and MASK not in p.text
    ]
    with home.trainer.guarded(SuggestionLearner):
        learner = home.trainer.model(SuggestionLearner)
        found = {Suggestion(printable(p.text), p.message_id, _features(p, previous)): p for p in prompts}
        ranked = sorted(found, key=lambda suggestion: -learner.score(suggestion.features))
        follow_ups = [s for s in ranked if last and found[s].as_follow_up >= 2 and fold(s.text) != previous]
        return Suggestions(tuple(ranked), tuple(follow_ups[:FOLLOW_UPS]))
    return Suggestions()


def teach(home: Home, conversation: Conversation, taken: Suggestion, offered: Sequence[Suggestion]) -> None:
    if conversation.chat.contributes and taken in offered:
        x = {"text": taken.text, "options": [suggestion.features for suggestion in offered]}
        home.trainer.teach(SuggestionLearner, x, str(list(offered).index(taken)), message_id=taken.message_id)


def _prompts(home: Home, conversation: Conversation) -> list[_Prompt]:
    chat = conversation.chat
    readable = reader_for(home.settings, chat.world_ids, personal=chat.personal)
    # A message that stated a fact is left out even while the fact holds: nobody needs to say it again.
    rows = disclosure.recent_prompts(readable, _HISTORY, _LONGEST + 1)
    prompts: dict[str, _Prompt] = {}
    before: dict[int, str] = {}
    for position, (id, chat_id, text, plain) in enumerate(reversed(rows), start=1):
        key = fold(text)
        if plain and len(text) <= _LONGEST and "\n" not in text and not text.startswith("/"):
            prompt = prompts.setdefault(key, _Prompt(text, id, 0))
            prompt.text, prompt.message_id, prompt.age = text, id, len(rows) - position
            prompt.count += 1
            if chat_id in before:
                prompt.as_follow_up += 1
                prompt.after[before[chat_id]] += 1
        before[chat_id] = key
    return list(prompts.values())


def _features(prompt: _Prompt, previous: str | None) -> Option:
    follow_up_share = prompt.as_follow_up / prompt.count
    return {
        "count": math.log(prompt.count) / 2,
        "recent": 1 / (1 + prompt.age / 10),
        "follows": math.log1p(prompt.after[previous]) / 2 if previous else 0,
        "same_place": follow_up_share if previous is not None else 1 - follow_up_share,
        "length": len(prompt.text) / _LONGEST,
        f"is:{fingerprint(prompt.text)}": 1,
    }
