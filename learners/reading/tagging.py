"""Turns the tagger's figures for each token into spans of the last message, with the earlier words that they lean on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from learners.reading.labels import ACTS, COMMANDS, DETAILS, LINKS, REQUESTS, SWITCHES
from learners.reading.runtime import Model
from learners.reading.window import Said, Window, build_window
from learners.text.sentences import Span
from learners.text.stopwords import LEADING_ON
from learners.text.styles import STYLES
from learners.text.words import Floats, is_unspaced, softmax

_ACT_FLOOR, _DETAIL_FLOOR = 0.1, 0.4
_BRIDGED_WORDS = 3
_LONGEST_LINK = 24  # tokens
_LOOSE_ENDS = " \t\n,;:.!?…—–，。！？、：；*"
_CUES = [ACTS.index(name) for name in (*COMMANDS, *SWITCHES)]
_ARTICLES = ("the", "our", "my", "i", "we")
_SUBJECTS = ("its", "it's", "hes", "he's", "shes", "she's")
_JOINING = ("and", "but", "or", "so")
# Contractions, and "p.m".
_ONE_WORD = re.compile(r"\w['’](?:re|ve|ll|m|t|d)\b|(?<=[iIea])t['’]s\b|(?<=[hH])e['’]s\b|\b[a-zA-Z]\.[a-zA-Z]\b")
_PAIRS = {"(": ")", "[": "]", "“": "”", '"': '"'}


@dataclass(frozen=True)
class Place:
    """Words of one message of the dialogue."""

    source: int
    span: Span
    text: str


@dataclass(frozen=True)
class Link:
    place: Place
    needed: float  # that the act leans on these words, rather than on none
    chance: float  # that it leans on these, of all the words


@dataclass(frozen=True)
class Detail:
    label: str
    place: Place
    chance: float  # of this label, against the others


@dataclass(frozen=True)
class Act:
    span: Span
    chances: dict[str, float]
    styles: dict[str, float]
    links: dict[str, Link]

    def chance(self, *labels: str) -> float:
        return sum(self.chances[label] for label in labels)


@dataclass(frozen=True)
class Tags:
    acts: tuple[Act, ...]
    details: tuple[Detail, ...]
    secrets: tuple[Span, ...]
    requests: dict[str, float]
    whole: Act  # the message taken as one act


@lru_cache(maxsize=32)  # the steps of a turn ask about the same words
def tag(model: Model, dialogue: tuple[Said, ...]) -> Tags:
    window = build_window(dialogue, model.splitter)
    return _Decoder(dialogue, window, model.run(window.ids, **window.inputs)).tags()


class _Decoder:
    def __init__(self, dialogue: Sequence[Said], window: Window, outputs: dict[str, Floats]) -> None:
        self._dialogue, self._window, self._outputs = dialogue, window, outputs
        self._acts, self._details = softmax(outputs["acts"]), softmax(outputs["details"])
        self._words = self._group_into_words()
        self._word_of = {token: word for word in self._words for token in word}

    def tags(self) -> Tags:
        own = [word for word in self._words if word[0] in self._window.own]
        tokens, secret = list(self._window.own) or [0], self._acts[:, ACTS.index("secret")]
        return Tags(
            tuple(act for run in self._act_runs(own) if (act := self._act(*run)).span.end > act.span.start),
            tuple(self._find_details()),
            tuple(self._place(word).span for word in own if secret[word].mean() >= 0.6),
            dict(zip(REQUESTS, softmax(self._outputs["requests"][tokens].mean(axis=0)).tolist(), strict=True)),
            self._act(tokens, tokens),
        )

    def _group_into_words(self) -> list[list[int]]:
        """A span never starts or ends inside a word or a number."""
        words: list[list[int]] = []
        for number, (source, start, _) in enumerate(self._window.tokens):
            if source < 0:
                continue
            text, before = self._dialogue[source].text, self._window.tokens[number - 1]
            if before.source == source and before.end >= start > 0 and _is_inside_word(text, start):
                words[-1].append(number)
            else:
                words.append([number])
        return words

    def _act_runs(self, words: list[list[int]]) -> Iterator[tuple[list[int], list[int]]]:
        """Cut where an act begins. Gives each one's tokens, and those of them that are nearly as sure as its surest word."""
        inside = [float(1 - self._acts[word, 0].mean()) for word in words]
        is_cue = [self._acts[word][:, _CUES].sum(axis=1).mean() > 0.5 for word in words]
        typed = [self._place(word).text.lower() for word in words]  # empty for punctuation
        runs: list[list[int]] = []
        for n in (n for n, chance in enumerate(inside) if chance >= _ACT_FLOOR):
            last = runs[-1][-1] if runs else -99
            goes_on = n == last + 1 and inside[last] >= 0.5 and typed[last] in LEADING_ON
            begins = self._outputs["begins"][words[n][0], 0] > (2 if goes_on else 0 if n == last + 1 else -1)
            changes = inside[n] >= 0.5 and bool(runs) and inside[last] >= 0.5 and is_cue[n] != is_cue[last]
            if begins or changes or n - last > _BRIDGED_WORDS:
                runs.append([])
            runs[-1].append(n)
        taken = -1
        for run, following in zip(runs, [*(run[0] for run in runs[1:]), len(words)], strict=False):
            peak = max(inside[n] for n in run)
            first, last = min(n for n in run if inside[n] >= 0.4 * peak), max(n for n in run if inside[n] >= 0.4 * peak)
            core = [token for n in run if inside[n] >= 0.4 * peak for token in words[n]]
            # A word too many costs little, and one too few makes a fragment.
            stop = next((n for n in range(last + 1, following) if not typed[n]), following)
            last -= last > first and typed[last] in _JOINING
            is_cut_short = typed[last] in LEADING_ON or all(inside[n] >= 0.2 * peak for n in range(last + 1, stop))
            last = stop - 1 if is_cut_short and stop - last <= _BRIDGED_WORDS + 1 and not is_cue[last] else last
            last -= last > first and typed[last] in _JOINING
            is_only_a_value = self._acts[core, ACTS.index("amend")].mean() >= _ACT_FLOOR  # "no its 15k"
            openers = _ARTICLES if is_only_a_value else _ARTICLES + _SUBJECTS
            while first - 1 > taken and typed[first - 1] in openers and not is_cue[first]:
                first -= 1
            if first - 3 > taken and typed[first - 1] == "of" and typed[first - 3] in _ARTICLES and not is_cue[first]:
                first -= 3  # "the launch of the app is on 3 May" is not about the app
            taken = last
            yield list(range(words[first][0], words[last][-1] + 1)), core

    def _act(self, tokens: list[int], core: list[int]) -> Act:
        styles = softmax(self._outputs["styles"][core]).mean(axis=0)
        return Act(
            self._place(tokens).span,
            dict(zip(ACTS, self._acts[core].mean(axis=0).tolist(), strict=True)),
            dict(zip(("", *STYLES), styles.tolist(), strict=True)),
            dict(self._links(tokens)),
        )

    def _links(self, tokens: list[int]) -> Iterator[tuple[str, Link]]:
        size, sources = len(self._window.ids), np.array([token.source for token in self._window.tokens])
        query = self._outputs["queries"][tokens].mean(axis=0).reshape(2 * len(LINKS), -1)
        scores = np.einsum("ld,tld->lt", query, self._outputs["keys"].reshape(size, 2 * len(LINKS), -1))
        scores[:, tokens] = -1e4
        # "Jonas, not Jonah" names the old value afterwards. All else that is leaned on came before.
        scores[np.repeat(np.array(LINKS) != "old", 2), tokens[-1] :] = -1e4
        sources[tokens] = -1
        # A link lies within one message, and does not run across its own act.
        stretch, apart = np.cumsum(sources < 0), np.arange(size)[None] - np.arange(size)[:, None]
        allowed = (stretch[:, None] == stretch) & (sources[:, None] >= 0) & (apart >= 0) & (apart < _LONGEST_LINK)
        for name, (starts, ends) in zip(LINKS, softmax(scores).reshape(len(LINKS), 2, size), strict=True):
            if (joint := np.outer(starts, ends) * allowed).any():
                first, last = map(int, np.unravel_index(joint.argmax(), joint.shape))
                run = list(range(self._word_of[first][0], self._word_of[last][-1] + 1))
                alike = np.isin(self._window.ids, [self._window.ids[token] for token in run])
                chance = max(starts[alike].sum(), ends[alike].sum())
                if (place := self._place(run)).text:
                    # Against no link, only these words count: doubt that is spread over a long window is no link.
                    yield name, Link(place, float(chance / (chance + (starts[0] + ends[0]) / 2 + 1e-9)), float(chance))

    def _find_details(self) -> Iterator[Detail]:
        number, numbered = 0, list[tuple[int, list[int]]]()
        for word in self._words:
            is_inside = 1 - self._details[word, 0].mean() >= _DETAIL_FLOOR
            follows = bool(numbered) and numbered[-1][1][-1] == word[0] - 1
            if is_inside:
                number += not follows or self._outputs["begins"][word[0], 1] > 0
                numbered.append((number, word))
        for _, group in groupby(numbered, lambda pair: pair[0]):
            tokens = [token for _, word in group for token in word]
            if (place := self._place(tokens)).text:
                chances = self._details[tokens, 1:].mean(axis=0)
                yield Detail(DETAILS[1 + int(chances.argmax())], place, float(chances.max() / chances.sum()))

    def _place(self, tokens: list[int]) -> Place:
        first, last = self._window.tokens[tokens[0]], self._window.tokens[tokens[-1]]
        text = self._dialogue[first.source].text
        span = _tidied(text, first.start, last.end)
        return Place(first.source, span, span.of(text))


def _is_inside_word(text: str, at: int) -> bool:
    before, after = text[at - 1], text[at]
    around = text[max(0, at - 2) : at + 2]
    if before.isalnum() and after.isalnum():
        return not (is_unspaced(before) or is_unspaced(after))
    if any(match.start() < at < match.end() for match in _ONE_WORD.finditer(text, max(0, at - 3), at + 4)):
        return True
    joins_figures = len(around) == 4 and (around[1::2].isdigit() or around[::2].isdigit()) and " " not in around
    return joins_figures or (before in "$€£¥-" and after.isdigit()) or (before.isdigit() and after in "%€")


def _tidied(text: str, start: int, end: int) -> Span:
    """Without loose punctuation, and with both halves of a pair of brackets or quotes."""
    words = text[start:end]
    start, end = (
        start + len(words) - len(words.lstrip(_LOOSE_ENDS.replace(".", ""))),
        start + len(words.rstrip(_LOOSE_ENDS)),
    )
    for opening, closing in _PAIRS.items():
        words = text[start:end]
        is_open = words.count('"') % 2 if opening == '"' else words.count(opening) > words.count(closing)
        if is_open and (at := text.find(closing, end, end + 40)) >= 0:
            end = at + 1
        elif is_open or words.count(closing) > words.count(opening):
            start, end = start + words.startswith(opening), end - words.endswith((opening, closing))
    return Span(start, max(start, end))
