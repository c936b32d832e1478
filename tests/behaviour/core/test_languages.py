from datetime import date

import pytest

from core.memory import dates, values
from core.store.memories.indexing import MEMORIES
from learners.encoders.encoder import MiniLM

FRIDAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    ("words", "day"),
    [
        *((words, date(2027, 5, 3)) for words in ("3. Mai", "el 3 de mayo", "3 мая", "5月3日", "3 maggio", "3.5.2027")),
        *((words, date(2026, 12, 26)) for words in ("mañana", "amanhã", "demain", "明日")),
        *((words, date(2027, 1, 1)) for words in ("下周五", "nächsten Freitag", "vendredi prochain", "来週の金曜日")),
        *((words, None) for words in ("3/4", "pasado mañana", "下下周五", "Ende Juni")),
    ],
)
def test_a_date_is_read_as_its_language_writes_it_or_not_at_all(words, day):
    when = dates.resolve(("date", words), FRIDAY)
    assert (when and when.first) == day


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("1,5 kg", "1.5 kg", "none"),
        ("1,5 kg", "15 kg", "changed"),
        ("1.500 €", "1500 €", "none"),
        ("预算是5万", "预算是6万", "changed"),
    ],
)
def test_numbers_compare_however_they_are_written(old, new, difference):
    assert values.difference(old, new) == difference


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Die Miete für das Lager beträgt 900 Euro", "Die Miete für das Lager beträgt jetzt 950 Euro"),
        ("Our accountant is Marta", "Nuestro contable ahora es Julián"),
        ("Бюджет проекта 40 тысяч", "Бюджет проекта теперь 55 тысяч"),
        ("项目的发布日期是5月3日", "项目的发布日期改到6月9日了"),
    ],
)
def test_a_memory_is_replaced_from_any_language(cli, old, new):
    id = cli.add(old)
    assert cli.note(new)["replaces"] == [id]


def test_a_memory_stays_in_its_language_and_is_found_and_repeated_from_another(cli):
    for other in ("The office is in Leeds", "We host the API on Hetzner", "Noor runs the fleet"):
        cli.add(other)
    assert cli.note("Merk dir: unser Lager hat 400 Quadratmeter")["text"] == "unser Lager hat 400 Quadratmeter"
    assert "Lager" in cli("recall", "how big is the warehouse?")["memories"][0]["text"]
    assert "Leeds" in cli("recall", "办公室在哪里？")["memories"][0]["text"]
    assert cli.note("Nuestra oficina está en Leeds")["type"] == "known"


def test_chats_are_found_and_routed_across_languages(cli):
    cli.worlds("Garden", "Taxes")
    cli.tell("When should I prune the apple trees?", "--world", "Garden")
    cli.tell("How do I file my tax return?", "--world", "Taxes")
    assert "prune" in cli("search", "Apfelbäume schneiden")["passages"][0]["text"]
    assert cli("route", "Как подать налоговую декларацию?")["worlds"][0]["name"] == "Taxes"


def test_a_topic_page_gathers_every_language(cli):
    for text in ("We bill Nordvik monthly", "我们和Nordvik的合同五月到期", "Der Vertrag mit Nordvik läuft gut"):
        cli.add(text)
    assert len(cli("topic", "show", "Nordvik")["topic"]["memories"]) == 3


@pytest.mark.parametrize(
    "text",
    [
        "mein Passwort ist Sonnenblume77",
        "mi contraseña del correo es gatoAzul9",
        "код от сейфа 48213",
        "记住：我的密码是 hx7k29q",
    ],
)
def test_a_secret_is_refused_in_any_language(cli, text):
    assert "secret" in [note["type"] for note in cli.notes(text)]
    assert cli.raw("memory", "add", "--world", "General", text)["refused"] and cli.texts() == []


def test_an_earlier_encoders_vectors_serve_until_they_are_made_anew(cli):
    text = "Our solicitor is Mrs Okafor"
    cli.add("The office is in Leeds")
    MEMORIES.set_vectors(
        cli.add(text), text, MiniLM.name, cli.home.local._english().vector(text).astype("<f2").tobytes()
    )
    assert cli("recall", "which lawyer?")["memories"][0]["text"] == text
    cli.tell("hello")
    cli("work")
    assert MEMORIES.made_by_others(cli.home.encoder.name, 9) == []


def test_a_rise_to_a_figure_is_not_added_to_the_old_one(cli):
    cli.add("Der Beitrag für den Verein ist 240 im Jahr")
    assert "260" in cli.note("der beitrag wurde auf 260 erhöht")["text"]
