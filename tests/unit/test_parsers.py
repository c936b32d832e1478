"""Odd text, through each parser. `FUZZ=1` gives every property test 10,000 unseeded cases."""

from hypothesis import given
from hypothesis import strategies as st

from core.base.secrets import cover, secrets_in
from core.capture import pasted
from core.capture.commands import plain_order, slash_order
from core.exchange import markdown

WORDS = [
    "remember",
    "forget",
    " that ",
    "/recall",
    ":",
    ". ",
    "\n",
    "\n\n",
    '"',
    "```",
    "> ",
    "notes",
    "my password is ",
]
TEXTS = st.lists(st.sampled_from([*WORDS, "plum-Otter-42", "---", "name: x", "İ", "ſ"]) | st.text(max_size=3)).map(
    "".join
)


@given(TEXTS)
def test_commands_and_pastes_lie_inside_the_text_and_carry_no_secret_out(text):
    spans = [(order.span.start, order.span.end) for order in (slash_order(text), plain_order(text)) if order]
    ranges = pasted.find_pasted(text)
    assert all(0 <= start <= end <= len(text) for start, end in [*spans, *ranges])
    assert len(pasted.without(text, ranges)) == len(cover(text)) == len(text)
    if text.count("plum-Otter-42") == 1 and "plum-Otter-42" in secrets_in(text):
        assert "Otter" not in pasted.without(text, ranges) + pasted.only(text, ranges)


@given(TEXTS, TEXTS.map(str.strip).filter(bool))
def test_a_memory_file_says_what_was_put_in_it_whatever_it_held(file, body):
    assert markdown.parse(markdown.with_body(file, body)).body == body
