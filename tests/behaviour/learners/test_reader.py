"""The reader itself, on any text."""

import os

from hypothesis import given
from hypothesis import strategies as st

from core.base import paths
from core.home.local_models import LocalModels
from learners.encoders.encoder import load
from learners.reading.window import Said

MODELS = LocalModels()
PIECES = [
    "We",
    " ship",
    " on 3 May",
    ".",
    ",",
    "—",
    "(",
    ")",
    "\n",
    "\n1. ",
    " ",
    "?",
    '"',
    " she",
    " the second",
    "**",
    "我",
    "\ud800",
    "ﬁ",
]
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(PIECES)).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_all_that_it_finds_is_words_of_the_dialogue(before, answer, message):
    dialogue = [Said(True, before), Said(False, answer), Said(True, message)]
    read = MODELS.understand(dialogue)
    spans = [each.span for each in (*read.statements, *read.orders, *read.remarks)]
    assert [span for span in spans if not 0 <= span.start <= span.end <= len(message)] == []
    places = [place for statement in read.statements for place in statement.leans_on]
    assert [place.text for place in places] == [place.span.of(dialogue[place.source].text) for place in places]


def test_a_long_message_is_read_to_its_end():
    chatter = "I have been wondering about all sorts of things this week, and none of them matter much. " * 12
    read = MODELS.understand([Said(True, f"{chatter}Our accountant is Renata Silva.")])
    assert "Our accountant is Renata Silva" in [each.text for each in read.statements if each.confidence > 0.5]


def test_the_encoder_loads_with_its_telemetry_off():
    load.cache_clear()
    load(paths.model_folder("encoder"))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
