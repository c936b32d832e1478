"""Joins a span with the earlier words that it leans on. It only copies, so it invents nothing in any language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from learners.encoders.encoder import Encoder
from learners.reading import options
from learners.reading.labels import AMOUNTS, POINTERS, POSITIONS
from learners.reading.tagging import Act, Detail, Link, Place
from learners.reading.window import LIST_ITEM, Said
from learners.text.sentences import Span
from learners.text.stopwords import COMMON, LEADING_ON, OPENING
from learners.text.words import is_unspaced, tokens

LINKED_FROM, CLEAR_FROM, GUESS_FROM = 0.5, 0.6, 0.15
_VERY_SURE = 0.85  # that a change is up or down, or that a subject was dropped: a mistake would be a falsehood
# English grammar, so that a name fits where its pointer stood.
_DESCRIPTION = re.compile(
    r"the one (?:by|with|near|in|on|at|that|which|from) .*?(?= because| since|[,.;!]|$)", re.IGNORECASE
)
_PRONOUN = re.compile(r"(?:s?he|it|they)(?:['’]?s|['’]?re|['’]ll)?\b", re.IGNORECASE)
_IS = r"(?:s?he|it|that|who)['’]?s"
_MAY_FOLLOW_HAS = re.compile(r" (?:just |never |already )?(?:\w+ed|got|been|had|gone)\b")
_FITTED = {
    r"his|hers?|its|theirs?|whose": "{}'s",
    _IS: "{} is",
    r"they['’]?re": "{} are",
    r"(?:s?he|it|they)['’]ll": "{} will",
    r"they['’]ve": "{} have",
    r"there|then": "{pointer} ({})",
}


@dataclass(frozen=True)
class Composed:
    text: str
    named: str  # only its own words, with a name in place of a pointer
    span: Span
    leans_on: tuple[Place, ...]
    clear: bool  # false when it is only the best reading
    whole: bool  # false when it would be a fragment


def compose(act: Act, details: Sequence[Detail], dialogue: Sequence[Said], encoder: Encoder) -> Composed:
    message = dialogue[-1].text
    span = _with_its_list(message, act.span)
    own = [detail for detail in details if detail.place.source == len(dialogue) - 1 and detail.place.span.overlap(span)]
    words, offered = span.of(message), options.offered(details, dialogue)
    pointer = next((detail for detail in own if detail.label in POINTERS), None) or _unmarked_choice(
        act, dialogue, offered
    )
    pointer = pointer or _unmarked_pronoun(act, span, dialogue)
    pointer = _with_its_description(pointer, span, message) if pointer and offered else pointer
    ref = _referent(act, words, pointer, offered, encoder)
    is_bare = len(words.split()) <= 2 and not any(map(is_unspaced, words))
    named = words
    if ref and pointer:
        start, end = (max(0, edge - span.start) for edge in (pointer.place.span.start, pointer.place.span.end))
        if not (offered and _is_named_beside(ref, words[:start] + words[end:])):
            rest = re.sub("^['’]", " ", words[end:]) if end - start == 1 else words[end:]  # "c'est"
            words = named = words[:start] + _fitted(pointer, _plain(ref.place.text), rest) + rest
    elif ref:
        words = f"{_plain(ref.place.text)} {words}"
    is_choice = ref is not None and any(ref.place == option.name for option in offered)
    heading = _heading(act, words, dialogue, wanted=is_choice or (is_bare and not ref))
    title, links = ", ".join(_plain(link.place.text) for link in heading), [*heading, *filter(None, [ref])]
    dangles = pointer is not None and not ref and (pointer.place.span.start <= span.start or len(words.split()) < 5)
    is_a_guess = (
        ref.chance < CLEAR_FROM or (not pointer and ref.needed < _VERY_SURE)
        if ref
        else is_bare and any(link.needed < LINKED_FROM for link in heading)
    )
    is_one_word = is_bare and len(words.split()) == 1
    return Composed(
        f"{title}: {words}" if title else words,
        named,
        span,
        tuple(link.place for link in links),
        clear=not is_a_guess and all(detail.chance >= _VERY_SURE for detail in own if detail.label in AMOUNTS),
        whole=not (dangles and (is_bare or not title))
        and (bool(title) or not is_one_word)
        and not _is_cut_short(words, message[span.end :], is_choice=is_choice),
    )


def _with_its_description(pointer: Detail, span: Span, message: str) -> Detail:
    """ "The one" says nothing without what follows it."""
    match = _DESCRIPTION.match(message, pointer.place.span.start, span.end)
    if not match or match.end() <= pointer.place.span.end:
        return pointer
    return Detail("it", Place(pointer.place.source, Span(*match.span()), match[0]), pointer.chance)


def _unmarked_pronoun(act: Act, span: Span, dialogue: Sequence[Said]) -> Detail | None:
    """The reader found what it stands for, and missed the word itself."""
    ref, match = act.links.get("ref"), _PRONOUN.match(dialogue[-1].text, span.start, span.end)
    is_linked = ref is not None and ref.needed >= LINKED_FROM
    return Detail("it", Place(len(dialogue) - 1, Span(*match.span()), match[0]), 1) if match and is_linked else None


def _is_cut_short(words: str, rest: str, *, is_choice: bool) -> bool:
    """ "B it is" ends where its message does, and its option says the rest."""
    return words.rpartition(" ")[2] in LEADING_ON and not (is_choice and not rest[:2].strip().isalnum())


def _unmarked_choice(act: Act, dialogue: Sequence[Said], offered: Sequence[options.Option]) -> Detail | None:
    """A decision that gives a list's own number or letter, or that leans on an option without naming it."""
    words = act.span.of(dialogue[-1].text)
    if (
        not offered
        or act.chance("decision") < 0.3
        or any(option.name.text.casefold() in words.casefold() for option in offered)
    ):
        return None
    place, ref = Place(len(dialogue) - 1, act.span, words), act.links.get("ref")
    if position := options.marker_in(words, dialogue[offered[0].name.source].text):
        return Detail(position, place, 1)
    return (
        Detail("it", place, 1)
        if ref and ref.needed >= LINKED_FROM and ref.place.source == offered[0].name.source
        else None
    )


def _referent(
    act: Act, words: str, pointer: Detail | None, offered: Sequence[options.Option], encoder: Encoder
) -> Link | None:
    ref = act.links.get("ref")
    if pointer and pointer.label in POSITIONS:
        option = options.at(pointer.label, offered)
        return Link(option, 1, pointer.chance) if option else None
    if (
        pointer
        and offered
        and ref
        and _DESCRIPTION.match(pointer.place.text)
        and ref.place.source != offered[0].name.source
    ):
        ref = Link(offered[0].name, 1, 0)
    if pointer:
        is_linked = ref and (ref.needed >= GUESS_FROM or (offered and _DESCRIPTION.match(pointer.place.text)))
        return options.described(pointer.place.text, ref, offered, encoder) if ref and is_linked else None
    lacks_a_subject = tokens(words)[0].replace("'", "") not in OPENING
    return ref if ref and ref.needed >= LINKED_FROM and lacks_a_subject and not _is_said(ref, words) else None


def _heading(act: Act, words: str, dialogue: Sequence[Said], *, wanted: bool) -> list[Link]:
    """What it is about, then its topic. A statement with a subject of its own seldom needs either."""
    has_a_subject = tokens(words)[0].replace("'", "") in OPENING or len(words.split()) > 6
    topic, about = act.links.get("topic"), act.links.get("about")
    if has_a_subject and not wanted:  # then only the question just asked can be what it is about
        was_asked = (
            topic
            and topic.place.source == len(dialogue) - 2
            and re.search("[?？]", dialogue[-2].text)
            and not dialogue[-2].by_user
        )
        topic, about = (topic, about) if was_asked else (None, None)
    least = GUESS_FROM if wanted else 0.85 if has_a_subject else LINKED_FROM
    found = [topic] if topic and topic.needed >= least and (wanted or not _is_said(topic, words)) else []
    said = " ".join([words, *(link.place.text for link in found)])
    return [about, *found] if about and about.needed >= max(least, LINKED_FROM) and not _is_said(about, said) else found


def _is_said(link: Link, words: str) -> bool:
    telling = set(tokens(link.place.text)) - COMMON
    return telling <= set(tokens(words))


def _is_named_beside(option: Link, rest: str) -> bool:
    """ "Rye, then. That's settled" has said which already."""
    name = [word for word in tokens(option.place.text) if word.isalpha() and word not in COMMON]
    return bool(name) and name[-1] in tokens(rest)


def _plain(words: str) -> str:
    """Without an answer's Markdown or the word that joined it to the next option, and in the user's voice."""
    words = re.sub(r",? (?:and|or)$", "", words)
    return re.sub(r"\b[Yy]our\b", "my", " ".join(words.replace("**", "").replace("`", "").split()))


def _fitted(pointer: Detail, name: str, rest: str) -> str:
    typed = pointer.place.text
    if re.fullmatch(_IS, typed, re.IGNORECASE) and _MAY_FOLLOW_HAS.match(rest):
        return f"{name}'s"
    for number, (pattern, form) in enumerate(_FITTED.items()):
        if (number == 0) == (pointer.label == "its") and re.fullmatch(pattern, typed, re.IGNORECASE):
            return form.format(name, pointer=typed)
    return f"{typed} ({name})" if pointer.label == "its" else name


def _with_its_list(message: str, span: Span) -> Span:
    """A heading is nothing without its items, and a list is not cut short."""
    end = span.end
    if "\n" in span.of(message) and (item := list(LIST_ITEM.finditer(message, span.start, span.end))):
        end = message.find("\n", max(end, item[-1].end())) % (len(message) + 1)
    elif not re.match(r":\s*\n", message[end:]):
        return span
    while (gap := re.compile(r"[:\s]*\n").match(message, end)) and LIST_ITEM.match(message, gap.end()):
        end = message.find("\n", gap.end()) % (len(message) + 1)
    return Span(span.start, end)
