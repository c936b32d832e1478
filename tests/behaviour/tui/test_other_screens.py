from core.store.memories import cards
from tests.support.cli import run_program
from tests.support.pilot import running

LAUNCH, CFO = "The launch is on 3 May", "Ines is our CFO"


async def test_each_world_and_about_you_has_its_panes_with_counts(cli):
    cli.worlds("Atlas")
    cli.tell(LAUNCH)
    cli.add(CFO, "--world", "Atlas")
    async with running(cli.home) as ui:
        await ui.press("ctrl+o")
        await ui.see("General Atlas About you", "Memory 1 Recent 1 Review Aside Topics Library Context", LAUNCH)
        await ui.press("right_square_bracket")
        await ui.see(CFO, "Recent Review")
        await ui.click("Review")
        await ui.see("Nothing waits.")
        await ui.click("Context")
        await ui.see("The request")
        await ui.click("Manage memory")
        await ui.press(*"zebra")
        await ui.see("Nothing matches.", "Memory Recent")


async def test_a_card_is_kept_edited_set_aside_and_restored_by_keyboard(cli):
    id = cli.note(LAUNCH)["memory"]
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "r")
        await ui.until(lambda: cards.get(id).approved)
        await ui.press("e", "backspace", "backspace", "backspace")
        await ui.send("June")
        await ui.see("The launch is on 3 June")
        await ui.press("s")
        await ui.see("Aside 1")
        await ui.press("right", "right", "right")
        await ui.see("Put away by you")
        await ui.press("r")
        await ui.see("Memory 1")


async def test_a_card_opens_to_its_evidence_and_its_message_by_mouse_too(cli):
    id = cli.note(f"fyi {LAUNCH}")["memory"]
    async with running(cli.home) as ui:
        await ui.press("ctrl+o")
        await ui.click(LAUNCH)
        await ui.see("Evidence", "Chat 1 in General", "Remembered in General")
        await ui.press("p")  # a deadline has Done in place of that button
        await ui.see("Pinned", "Done x Local o Worlds w Delete d")
        await ui.click("Set aside")
        await ui.see("Restore")
        await ui.press("m")
        await ui.see(f"fyi {LAUNCH}", "Set aside:")
        assert ui.app.screen is ui.chat and cards.get(id).pinned


async def test_actions_work_on_a_selection(cli):
    ids = [cli.add(text) for text in (LAUNCH, CFO, "The sofa is green")]
    async with running(cli.home) as ui:
        await ui.press("ctrl+o")
        await ui.see(CFO)
        await ui.press("space", "space", "o")
        await ui.until(lambda: [card.local_only for card in cards.many(ids)] == [False, True, True])
        await ui.press("a", "d")
        await ui.see("3 memories", "backups")
        await ui.press("y")
        await ui.see("Memory Recent")


async def test_remembering_from_review_asks_where(cli):
    cli("world", "set", "General", "review-first", "on")
    cli.tell("The launch depends on the hiring plan")
    async with running(cli.home) as ui:
        await ui.click("1 suggestion in Review")
        await ui.see("● Review before remembering")
        await ui.click("Remember Relationship")
        await ui.see("Remember it where?")
        await ui.press("down", "enter")
        await ui.see("Review Aside")
        assert len(cli.texts("memory", "--about-you")) == 1


async def test_an_edit_that_is_refused_keeps_what_was_typed(cli):
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "n")
        await ui.send("My PIN is 4821")
        await ui.see("holds a secret", "My PIN is 4821")


async def test_a_world_is_managed_from_its_tab(cli):
    cli.worlds("Atlas")
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "right_square_bracket", "f2")
        await ui.click("New Moon…")
        await ui.send("Mobile")
        await ui.see("☾ Mobile", "Moon of Atlas")
        await ui.press("f2")
        await ui.click("Use parent context")
        await ui.until(lambda: cli("world", "list")["worlds"][-1]["parent_context"])
        await ui.press("f2")
        await ui.press("G", "enter")
        await ui.press("y")
        await ui.not_see("Mobile")


async def test_the_guided_set_up_fills_and_reviews_about_you(cli):
    async with running(cli.home) as ui:
        for first in ("Sam", "Samira"):
            await ui.send("/about-you")
            if first == "Samira":  # once it holds something, that is shown first
                await ui.see("My name: Sam")
                await ui.press("f2", "down", "enter")
            await ui.see("1 of 4")
            await ui.press(*first, "enter")
            await ui.see("2 of 4")
            await ui.press("escape")
            await ui.until(lambda: "of 4" not in ui.text and cli.home.settings.is_on("personal"))
    assert cli.texts("memory", "--about-you") == ["My name: Samira"]


async def test_what_another_process_changes_shows_up(cli):
    async with running(cli.home) as ui:
        await ui.press("ctrl+o")
        run_program("memory", "add", "--world", "General", CFO)
        await ui.see(CFO, "Memory 1")


async def test_settings_has_the_switches_of_memory_and_learning(cli):
    async with running(cli.home) as ui:
        await ui.send("/settings")
        await ui.see("Memory and learning", "Remember what I say on", "Let AI tools file suggestions off")
        await ui.press("down", "enter")
        await ui.see("Learn from how I work off")
        assert not cli.home.settings.is_on("learn")


async def test_the_learning_screen_plots_and_removes_and_resets(cli):
    for text in (LAUNCH, CFO, "We host the API on Hetzner"):
        cli("memory", "remember", cli.note(text)["memory"])
    cli.correct("too long")
    async with running(cli.home) as ui:
        await ui.send("/learning")
        await ui.see("shorter in General ●○○", "Kept suggestions 3")
        await ui.press("right", "right")
        await ui.see("100%", f"{CFO} kept")
        assert "█" in ui.text
        await ui.press("down", "d")
        await ui.not_see(CFO)
        await ui.press("R", "y")
        await ui.see("As on the first day.")


async def test_topics_are_browsed_and_merged(cli):
    cli.add("Bob is our plumber"), cli.add("Robert charges 60 an hour")
    async with running(cli.home) as ui:
        await ui.press("ctrl+o")
        await ui.click("Topics")
        await ui.see("Facts • Bob is our plumber")
        await ui.press("m")
        await ui.see("Merge Bob into")
        await ui.press("enter")
        await ui.see("Robert · also Bob")


async def test_an_advisor_is_made_picked_and_its_lesson_removed(cli, server):
    async with running(cli.home) as ui:
        await ui.send("/advisor")
        await ui.press("n")
        await ui.send("Ada")
        await ui.see("New line")
        await ui.send("Review code.")
        await ui.see("Working instructions: Review code.")
        await ui.press("enter")
        await ui.send("hello")
        await ui.send("too long")
        await ui.send("/work")
        assert "Your name is Ada. Review code." in server.last_request
        await ui.send("/advisor")
        await ui.see("Recent learning: • Prefers short answers")
        await ui.press("G", "d")
        await ui.see("nothing yet")


async def test_importing_reviewing_sharing_and_exporting_from_the_app(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.txt").write_text(f"{LAUNCH}\n{CFO}\nThe sofa is green\n")
    (tmp_path / "notes.md").write_text("The audit is on 12 June.")
    async with running(cli.home) as ui:
        await ui.send("/import facts.txt")
        await ui.send("/review")
        await ui.press("f")
        await ui.send("notes.md")
        await ui.click("4 suggestions in Review")
        await ui.see("Deadlines", "Facts")
        await ui.press("A", "r", "enter")
        await ui.see("Memory 2", "Review 2")
        await ui.press("f2", "G", "up", "enter")
        await ui.see("Write these 2 memories")
        await ui.press("enter", "enter")
        await ui.until((tmp_path / "shared-world.json").exists)
        await ui.until(lambda: len(ui.app.screen_stack) == 2)
        await ui.press("escape", "escape")
        await ui.send("/export-all")
        await ui.press("enter")
        await ui.until(lambda: list(tmp_path.glob("heedful-*.json")))


async def test_the_home_screen_leads_to_a_replacement_that_was_never_answered(cli):
    cli.add("The launch is on 3 May")
    cli.tell("The launch moved to 20 June")
    async with running(cli.home) as ui:
        await ui.click("may have changed")
        await ui.see("Replace?", "20 June")
        assert ui.chat.composer.has_focus
        await ui.press("ctrl+r")
    assert cli.texts() == ["The launch moved to 20 June"]


async def test_a_world_is_mirrored_from_its_menu(cli, tmp_path):
    cli.add("The launch is on 3 May")
    async with running(cli.home, size=(80, 30)) as ui:
        await ui.press("ctrl+o", "f2")
        await ui.click("Mirror to a folder")
        await ui.send(str(tmp_path / "mirror"))
        await ui.see("Wrote 1 file")
    assert "3 May" in (tmp_path / "mirror/MEMORY.md").read_text()


async def test_a_wrong_path_can_be_corrected_and_a_failed_import_dismissed(cli, tmp_path):
    (tmp_path / "bad.zip").write_bytes(b"PK\x03\x04")
    async with running(cli.home) as ui:
        await ui.send("/import")
        await ui.send(str(tmp_path / "bad"))
        await ui.see("Check the path")
        await ui.send(".zip")
        await ui.see("Dismiss")
        await ui.press("ctrl+n")
        await ui.not_see("Dismiss")
