import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.agents import transcripts
from core.base.files import decode
from core.exchange import outlines
from core.library import html, mail
from core.library.sections import Section, passages_of
from core.memory import foreign_dates
from tests.support.sessions import append


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("- **The launch is on 3 May**", ["The launch is on 3 May"]),
        ("- [[Atlas]] launches in May\n- [Anna](anna.md) owns billing", ["Atlas launches in May", "Anna owns billing"]),
        ("- The launch is\non 3 May", ["The launch is on 3 May"]),
        (
            "The board has agreed that the launch of Atlas is\non 3 May.\nrent is 900",
            ["The board has agreed that the launch of Atlas is on 3 May.", "rent is 900"],
        ),
        ("| Who | Owns |\n|---|---|\n| Anna | billing |", ["Who: Anna; Owns: billing"]),
        ("- [ ] Send the invoice\n- [x] Book the hall", ["To do: Send the invoice", "Done: Book the hall"]),
        ("- Do not use:\n  - MongoDB\n  - Redis", ["Do not use: MongoDB", "Do not use: Redis"]),
        (
            "# Memory\n## Rejected options\n- Use MongoDB\n## Chosen\n- Use SQLite",
            ["Rejected options: Use MongoDB", "Chosen: Use SQLite"],
        ),
        ("Never do this:\n- Deploy on Fridays", ["Never do this: Deploy on Fridays"]),
        ("- The launch is on ~~3 May~~ 9 May", ["The launch is on (no longer: 3 May) 9 May"]),
        ("- [Billing](billing.md) — who owns it\n\n```\ncode\n```", [None, None]),
    ],
)
def test_each_fact_of_an_outline_is_whole(text, facts):
    assert outlines.facts(text) == facts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Запуск назначен на 3 мая", "cp1251"),
        ("発売日は5月3日です", "shift_jis"),
        ("The rent is €900 – “final”", "cp1252"),
        ("Jürgen owns billing", "utf-16"),
        ("Jürgen owns billing", "utf-16-le"),
        ("naïve 🙂", "utf-8-sig"),
    ],
)
def test_a_file_reads_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


PIECES = st.lists(
    st.sampled_from([*"-*#>|`[]()~:\n \t1.<&", "word ", "\n\n", "- ", "</p>", "From: ", "下周", "Mai"]), max_size=60
).map("".join)


@given(PIECES | st.text())
def test_no_parser_fails_or_invents_a_letter(text):
    letters = {each for each in text if each.isalpha()} | set("To do Done no longer")
    assert all(
        {each for each in fact or "" if each.isalpha()} <= letters for fact in outlines.facts(text.replace("&", ""))
    )
    assert set(mail.own_words(text)) <= set(text) and "\0" not in html.text_of(text)
    assert foreign_dates.in_english(text).count("\n") == 0


@given(st.text("ab .\n", max_size=3000))
def test_passages_lose_no_word_and_know_their_lines(text):
    found = list(passages_of([Section(text, unit="line")]))
    assert "".join("".join(each.text.split()) for each in found) == "".join(text.split())
    for each in found:
        assert each.text.split("\n")[0].strip() in text.split("\n")[int(each.place.split()[1].split("–")[0]) - 1]


VALUES = st.recursive(
    st.sampled_from([None, 1, "user", "assistant", "text", "event_msg", "item_completed", "UserMessage"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "message", "content", "payload", "item", "text", "timestamp"]), inner
        )
    ),
)


@given(st.lists(VALUES, max_size=4), st.sampled_from(list(transcripts.NAMES)))
def test_any_row_of_a_session_is_read_or_passed_over(tmp_path_factory, rows, agent):
    path = append(tmp_path_factory.mktemp("session") / "s.jsonl", *rows)
    session = transcripts.Transcript(path, agent, "s", "")
    assert all(turn.text and turn.role in ("user", "assistant") for turn in session.turns())
    assert session.position == path.stat().st_size
