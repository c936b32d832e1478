"""Files and commands in the composer, the Library pane, and an answer's sources."""

import pytest
from textual import events

from tests.support.documents import pdf
from tests.support.exports import write
from tests.support.pilot import running

NOTICE = "The notice period is 45 days."


@pytest.fixture(autouse=True)
def papers(tmp_path, monkeypatch):
    (path := tmp_path / "work" / "papers").mkdir(parents=True)
    write(path / "my notes.md", "The mascot is a heron.")
    pdf(path / "lease.pdf", "The rent is 900 euros a month.", NOTICE)
    monkeypatch.chdir(path.parent)
    return path


async def test_a_path_completes_after_an_at_sign_and_its_file_is_sent(cli, server):
    async with running(cli.home) as ui:
        await ui.press(*"Read @pa", "tab")
        await ui.see("› papers/lease.pdf", "papers/my notes.md")
        await ui.press("down", "tab")
        assert ui.chat.composer.text == 'Read @"papers/my notes.md" '
        await ui.press("enter")
        await ui.see("Attached: papers/my notes.md")
    assert "heron" in server.last_request and "rent" not in server.last_request and cli.texts() == []


async def test_the_picker_walks_into_a_folder_and_attaches_a_file(cli, server):
    async with running(cli.home) as ui:
        await ui.send("/attach")
        await ui.see("papers/")
        await ui.press("enter", "z")
        await ui.see("Nothing there.")
        await ui.press("enter", "backspace", "down", "enter")
        await ui.see("Attached: my notes.md")
        await ui.send("What is this?")
    assert "heron" in server.last_request


@pytest.mark.parametrize("spelling", ["'{}/my notes.md' ", r"{}/my\ notes.md", "file://{}/my%20notes.md"])
async def test_a_dropped_file_is_attached(cli, papers, spelling):
    async with running(cli.home) as ui:
        await ui.type("See")
        ui.chat.composer.post_message(events.Paste(spelling.format(papers)))
        await ui.see("Attached: my notes.md")
        assert ui.chat.composer.text == "See"


async def test_a_command_s_output_is_attached_and_escape_stops_one(cli, server):
    async with running(cli.home) as ui:
        await ui.send("!sleep 600", wait=False)
        await ui.see("Running sleep 600 · esc stops")
        await ui.press("escape")
        await ui.not_see("Running")
        await ui.send("!ls papers")
        await ui.see("Attached: $ ls papers")
        assert not server.chats
        await ui.send("What is here?")
    assert "lease.pdf" in server.last_request and "sleep" not in server.last_request


async def test_an_answer_lists_its_sources_and_one_key_opens_the_passage(cli, server, papers):
    cli("library", "add", "--world", "General", pdf(papers / "terms.pdf", NOTICE))
    async with running(cli.home) as ui:
        await ui.send("How long is the notice period?")
        await ui.see("Sources: terms.pdf (page 1) · f5 opens")
        await ui.press("f5")
        await ui.see("terms.pdf, page 1", NOTICE)
    assert NOTICE in server.last_request


async def test_the_library_pane_adds_names_what_it_skipped_searches_and_removes(cli, papers):
    pdf(papers / "scan.pdf", "")
    async with running(cli.home) as ui:
        await ui.send("/library")
        await ui.see("No files yet.")
        await ui.press("n", "down", "enter")
        await ui.see("This folder:", "lease.pdf")
        await ui.press("enter")
        await ui.see("2 files · 1 skipped")
        await ui.press("enter")
        await ui.see("scan.pdf", "scanned")
        await ui.press("escape", "o")
        await ui.see("local only")
        await ui.press("slash", *"notice", "enter")
        await ui.see("lease.pdf, page 2")
        await ui.press("g", "enter")
        await ui.see(NOTICE, "esc close")
        await ui.press("escape", "slash", "end", "ctrl+u", "enter")
        await ui.see("2 files")
        await ui.press("d", "y")
        await ui.see("No files yet.")
    assert (papers / "lease.pdf").exists()
