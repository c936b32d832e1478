import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.agents import transcripts
from core.base import clock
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
        ("**Rejected**\n\nUse MongoDB.\n\nUse Redis.", ["Rejected: Use MongoDB.", "Rejected: Use Redis."]),
        (
            "## The launch is on 3 May\n## Later\n## Notes\n\n**Rent is 900**",
            ["The launch is on 3 May", None, "Rent is 900"],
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
    for whole in (text, "A plain line.\n" * 20_000 + text):
        assert decode(whole.encode(encoding))[-40:] == whole[-40:]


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


QUOTED, OWN = "The launch is on 3 May.", "The audit is on 12 June."
HEADERS = "From: Tom <t@example.org>\nSent: Monday, 4 January 2027 09:00\nTo: Ana\nSubject: Plans"


@pytest.mark.parametrize(
    "reply",
    [
        f"{OWN}\n\n{HEADERS}\n\n{QUOTED}",
        f"{OWN}\n\n-----Original Message-----\n{HEADERS}\n\n{QUOTED}",
        f"{OWN}\n________________________________\n{HEADERS}\n\n{QUOTED}",
        f"{OWN}\n\n*From:* Tom\n*Sent:* Monday\n*To:* Ana\n\n{QUOTED}",
        f"{OWN}\n\nVon: Tom\nGesendet: Montag\nAn: Ana\n\n{QUOTED}",
        f"{OWN}\n\nDe\xa0: Tom\nEnvoyé\xa0: lundi\nÀ\xa0: Ana\n\n{QUOTED}",
        f"{OWN}\n\nVan: Tom\nVerzonden: maandag 4 januari 2027 09:00\nAan: Ana\nOnderwerp: Plans\n\n{QUOTED}",
        f"{OWN}\n\nFrom: Tom\n\nSent: Monday\n\nTo: Ana\n\n{QUOTED}",
        f"On Mon, 4 Jan 2027 at 09:00, Tom <t@example.org>\nwrote:\n> {QUOTED}\n\n{OWN}\n-- \nAna",
        f"Am 04.01.2027 um 09:00 schrieb Tom:\n> {QUOTED}\n{OWN}",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_reply_is_its_authors_own_words(reply, ending):
    message = f"From: Ana <a@example.org>\nSubject: Re: Plans\n\n{reply}\n".replace("\n", ending)
    (section,) = mail.in_message(message.encode(), clock.now())
    assert (section.author, section.text) == ("Ana", OWN)


def test_an_outlook_reply_in_html_and_a_journey_in_a_mail():
    page = f"<p>{OWN}</p><hr><div><b>From:</b> Tom<br><b>Sent:</b> Monday<br><b>To:</b> Ana</div><p>{QUOTED}</p>"
    assert mail.own_words(html.text_of(page)) == OWN
    assert mail.own_words(trip := f"The train:\nFrom: Leeds\nTo: York\nSeat: 12\n\n{OWN}") == trip


WORDS = st.lists(st.text("abcé", min_size=2, max_size=6), min_size=1, max_size=8).map(" ".join)


@given(
    st.lists(
        st.tuples(st.sampled_from(["- ", "  - ", "1. ", "- [x] ", "\n", "\n> "]), WORDS, st.booleans()), max_size=8
    )
)
def test_an_outline_loses_no_item(items):
    lines = [mark + (f"**{words} is so**" if is_bold and "\n" not in mark else words) for mark, words, is_bold in items]
    found = outlines.facts("\n".join(lines))
    assert all(any(words in fact for fact in found) for _, words, _ in items)


@given(st.lists(st.tuples(st.sampled_from(["p", "li", "h2", "div", "script", "style"]), WORDS), max_size=8))
def test_a_page_gives_each_block_that_a_reader_sees_in_order(blocks):
    page = "".join(f"<{tag} class='x'>\n{words.replace('é', '&eacute;')}</{tag}>" for tag, words in blocks)
    assert html.text_of(page).splitlines() == [words for tag, words in blocks if tag not in ("script", "style")]


@given(st.lists(st.tuples(st.booleans(), WORDS), max_size=8))
def test_a_reply_between_the_lines_keeps_its_own_and_none_of_the_quoted(lines):
    text = "\n".join("> " * is_quoted + words for is_quoted, words in lines)
    assert mail.own_words(text).split() == " ".join(words for is_quoted, words in lines if not is_quoted).split()
