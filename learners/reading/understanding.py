"""`understand(dialogue)`: what the last message of a conversation does. Every route that reads language uses it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from learners.encoders.encoder import Encoder
from learners.reading.composing import compose
from learners.reading.labels import AMOUNTS, COMMANDS, DATES, ENDINGS, STATEMENTS, SWITCHES
from learners.reading.runtime import Model
from learners.reading.tagging import Act, Detail, Link, Place, Tags, tag
from learners.reading.window import LIST_ITEM, MESSAGE_PIECES, Said
from learners.text.sentences import Span, sentence_spans
from learners.text.styles import STYLES
from learners.text.words import is_unspaced

ORDER_FROM = 0.5  # a command or a switch
# Saving a rule or a personal fact unasked is the worse mistake, so both are given the benefit of the doubt.
RULE_FROM, PERSONAL_FROM = 0.25, 0.3
_PERSONAL_KINDS = {"me": "fact", "taste": "preference"}
_A_PIECE_FROM, _STRAY_BELOW = 0.25, 0.8
_PART_PIECES, _READ_ALONE_WORDS = 110, 5


@dataclass(frozen=True)
class Statement:
    """Something said that may make, change or end a memory."""

    text: str  # with the words that it leans on
    named: str  # only its own, with a name in place of a pointer
    span: Span
    kind: str
    personal: bool
    confidence: float  # that it is a lasting statement
    ending: str  # cancelled, done or withdrawn: whichever is likeliest
    ends: float
    amends: float
    clear: bool
    whole: bool
    style: str = ""
    leans_on: tuple[Place, ...] = ()
    old: Link | None = None  # the value that it amends
    details: tuple[tuple[str, str], ...] = ()  # each date or amount: its label and its words
    likelier_kind: str = ""  # where it is a rule only by the benefit of the doubt


@dataclass(frozen=True)
class Order:
    """A command to remember, forget or recall, or a switch: private, pause, play or real."""

    verb: str
    span: Span
    confidence: float


@dataclass(frozen=True)
class Remark:
    """Words that may correct the form of the answer."""

    span: Span
    chance: float
    styles: dict[str, float]


@dataclass
class Understanding:
    statements: list[Statement] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    secrets: list[Span] = field(default_factory=list)
    dates: list[tuple[str, str]] = field(default_factory=list)
    requests: dict[str, float] = field(default_factory=dict)

    def order(self, *verbs: str) -> Order | None:
        return next((order for order in reversed(self.orders) if order.verb in verbs), None)

    def is_request(self) -> bool:
        """Whether it asks for something of a known type, and states nothing."""
        return self.requests.get("other", 1) < 0.5 and not any(each.confidence >= 0.5 for each in self.statements)

    def request(self, least: float = 0.6) -> str:
        return next((name for name, chance in self.requests.items() if chance >= least), "other")


def understand(model: Model, encoder: Encoder, dialogue: Sequence[Said], most_parts: int = 12) -> Understanding:
    """A long message is read a part at a time, each with the parts before it as if they were earlier messages."""
    found, last, message = Understanding(), len(dialogue) - 1, dialogue[-1].text
    earlier = list(enumerate(dialogue[:-1]))
    for part in islice(_parts(model, message), most_parts):
        earlier.append((last, Said(True, part.of(message).rjust(part.end))))
        sources, seen = zip(*earlier, strict=True)
        tags, known = tag(model, seen), len(found.statements)
        for act in tags.acts:
            _take(found, act, tags, seen, encoder)
        found.statements[known:] = _rejoined(model, _without_echoes(found.statements[known:], message), message)
        found.statements[known:] = [
            replace(each, leans_on=tuple(replace(place, source=sources[place.source]) for place in each.leans_on))
            for each in found.statements[known:]
        ]
        found.secrets += tags.secrets
        found.dates += _details(tags.details, len(seen) - 1, part, DATES)
        found.requests = min(found.requests or tags.requests, tags.requests, key=lambda chances: chances["other"])
        found.remarks = found.remarks or [_remark(tags.whole)]
        earlier = earlier[-2:]
    return found


def _parts(model: Model, message: str) -> Iterator[Span]:
    """Whole sentences, about as many as a short message has. A list stays with its heading."""
    pieces = model.splitter.split(message)
    ends = {each.end for each in sentence_spans(message)} if len(pieces) > _PART_PIECES else set()
    ends -= {len(message[: item.start()].rstrip()) for item in LIST_ITEM.finditer(message)}
    while pieces:
        stops = [n + 1 for n, piece in enumerate(pieces[:MESSAGE_PIECES]) if piece.end in ends or n + 1 == len(pieces)]
        count = max((n for n in stops if n <= _PART_PIECES), default=min(stops, default=MESSAGE_PIECES))
        yield Span(pieces[0].start, pieces[count - 1].end)
        pieces = pieces[count:]


def _take(found: Understanding, act: Act, tags: Tags, dialogue: Sequence[Said], encoder: Encoder) -> None:
    verb = max((*COMMANDS, *SWITCHES), key=act.chance)
    # Which kind of opt-out it is matters less than that it is one.
    sureness = act.chance("private", "pause") if verb in ("private", "pause") else act.chance(verb)
    if sureness >= ORDER_FROM:
        found.orders.append(Order(verb, act.span, sureness))
        return
    if (remark := _remark(act)).chance >= 0.05:
        found.remarks.append(remark)
    # The items of a list may be tagged again, after the statement that took them all in.
    is_new = not any(act.span.overlap(other.span) for other in found.statements)
    if is_new and act.chance(*STATEMENTS, *ENDINGS, "amend") >= 0.1 and not _is_a_question(act.span, dialogue[-1].text):
        found.statements.append(_statement(act, tags, dialogue, encoder))


def _without_echoes(statements: list[Statement], message: str) -> list[Statement]:
    """A question is answered once. A stray word that leans on it too is the edge of the real answer: "Yes, shellfish"."""
    return [
        each
        for each in statements
        if not any(
            len(each.span.of(message).split()) == 1
            and each.confidence < min(other.confidence, _STRAY_BELOW)
            and set(each.leans_on) & set(other.leans_on)
            for other in statements
        )
    ]


def _rejoined(model: Model, statements: list[Statement], message: str) -> list[Statement]:
    """A piece that cannot stand alone goes back to its neighbour in the sentence. A few words too many cost little, and
    the piece may hold the very value: "we moved office, now at 5 Wharf Lane"."""
    joined: list[Statement] = []
    for second in statements:
        first = joined[-1] if joined else second
        gap = message[first.span.end : second.span.start]
        are_neighbours = first is not second and len(gap.split()) <= 2 and not set(gap) & set(".?\n。？")
        are_statements = all(each.amends < 0.35 and each.ends < 0.5 for each in (first, second))
        are_one_ending = not gap.strip() and first.ending == second.ending and min(first.ends, second.ends) >= 0.5
        are_one_answer = not gap.strip() and bool(first.leans_on and second.leans_on)
        # The links of a doubtful piece are doubtful too, and the first one's would head the card.
        would_mislead = bool(first.leans_on) and first.confidence < _A_PIECE_FROM
        if (are_neighbours and (are_one_ending or _mend_one_value(first, second))) or (
            are_neighbours
            and are_statements
            and not would_mislead
            and max(first.confidence, second.confidence) >= 0.5
            and (are_one_answer or _is_a_piece(model, first) or _is_a_piece(model, second))
        ):
            surer = max(first, second, key=lambda each: (not _is_a_piece(model, each), each.confidence))
            more = "" if second.named in first.named else gap + second.named  # both may point at one option
            joined[-1] = replace(
                surer,
                text=first.text + more,
                named=first.named + more,
                span=Span(first.span.start, second.span.end),
                leans_on=(
                    *first.leans_on,
                    *(
                        place
                        for place in second.leans_on
                        if place.text not in first.text and place.text in second.named
                    ),
                ),
                details=first.details + second.details,
                confidence=max(first.confidence, second.confidence),
                whole=first.whole or second.whole,
            )
        else:
            joined.append(second)
    return joined


def _mend_one_value(first: Statement, second: Statement) -> bool:
    """ "Oct" and "19" are one new date when both correct "oct 9"."""
    return (
        min(first.amends, second.amends) >= 0.5
        and second.span.start - first.span.end <= 1
        and first.old is not None
        and second.old is not None
        and first.old.place == second.old.place
    )


def _is_a_piece(model: Model, statement: Statement) -> bool:
    """A few words are read again on their own, as Memory would show them: "38 a month" then states nothing."""
    if statement.confidence < _A_PIECE_FROM:
        return False
    words = len(statement.text.split())
    if not statement.whole or any(map(is_unspaced, statement.text)) or words > _READ_ALONE_WORDS:
        return not statement.whole
    return words <= 2 or tag(model, (Said(True, statement.text),)).whole.chance(*STATEMENTS) < 0.5


def _is_a_question(span: Span, message: str) -> bool:
    """A whole sentence or a lone word, up to its question mark, can match a memory and still state nothing."""
    opens = message[: span.start].rstrip()[-1:] in ("", ".", "!", "?")
    return message.startswith(("?", "？"), span.end) and (opens or " " not in span.of(message))


def _remark(act: Act) -> Remark:
    """ "Always use tables" is a rule, and also corrects an answer that had none."""
    about_form = 1 - act.styles[""]
    chance = act.chance("correction") + act.chance("rule", "taste") * about_form
    return Remark(act.span, chance, {style: act.styles[style] / max(about_form, 1e-9) for style in STYLES})


def _statement(act: Act, tags: Tags, dialogue: Sequence[Said], encoder: Encoder) -> Statement:
    composed, confidence = compose(act, tags.details, dialogue, encoder), act.chance(*STATEMENTS)
    personal = act.chance(*_PERSONAL_KINDS) > PERSONAL_FROM * confidence
    label = max((name for name in STATEMENTS if (name in _PERSONAL_KINDS) == personal), key=act.chance)
    likelier = _PERSONAL_KINDS.get(label, label) if act.chance("rule") < confidence / 2 and label != "rule" else ""
    if act.chance("rule") > RULE_FROM * confidence:
        label, personal = "rule", False
    style = max(STYLES, key=act.styles.__getitem__)
    return Statement(
        composed.text,
        composed.named,
        composed.span,
        _PERSONAL_KINDS.get(label, label),
        personal,
        confidence,
        max(ENDINGS, key=act.chance),
        act.chance(*ENDINGS),
        act.chance("amend"),
        composed.clear,
        composed.whole,
        style if act.styles[""] < 0.4 else "",
        composed.leans_on,
        act.links.get("old"),
        tuple(_details(tags.details, len(dialogue) - 1, act.span, (*DATES, *AMOUNTS))),
        likelier,
    )


def _details(details: Sequence[Detail], source: int, span: Span, labels: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (d.label, d.place.text)
        for d in details
        if d.label in labels and d.place.source == source and d.place.span.overlap(span)
    ]
