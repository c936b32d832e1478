"""A World's overview, clearing Review, and what was learned in plain words."""

from datetime import timedelta

from core.base import clock
from core.memory.wording import describe
from core.store.memories import writer
from core.store.memories.model import Draft, Evidence, State
from core.store.worlds import find
from tests.support.exports import write
from tests.support.pilot import running

CFO, SOFA, OFFICE = "Ines is our CFO", "The sofa is green", "The office is in Leeds"


async def test_the_overview_shows_what_is_due_who_links_to_whom_and_what_changed(cli):
    async with running(cli.home, size=(80, 30)) as ui:
        await ui.press("ctrl+o", "left")
        await ui.see("Once this World has memories")
        for what, days in (("audit", 12), ("launch", 2)):
            cli.add(f"The {what} is on {clock.spell(clock.today() + timedelta(days))}")
        cli.add("Ines reports to Noor")
        cli.tell("The kitchen budget is 14,000 euros"), cli.tell("The kitchen budget is now 16,500 euros")
        await ui.see(
            "1 in 2 days The launch", "2 in 12 days The audit", "14,000 → now 16,500 euros", "Ines 1 memory ── Noor"
        )
        timeline = next(line for line in ui.text.splitlines() if "today ─" in line)
        assert timeline.index("─1─") < 25 and timeline.index("─2─") > 50
        await ui.press("g", "enter")
        await ui.see("A memory", "The launch is on")


async def test_review_is_cleared_with_single_keys_and_repeats_go_together(cli):
    for text in (CFO, "Our CFO is Ines", SOFA, OFFICE):  # an import would join the first two by itself
        draft = Draft(describe(cli.home, text, clock.today()), "imported", (Evidence(text, "notes", clock.now()),))
        with cli.home.change():
            writer.create(draft, {find("General").id: State.REVIEW})
    async with running(cli.home) as ui:
        await ui.click("4 suggestions in Review")
        await ui.press("v")
        for place in (1, 2, 3):
            await ui.see(f"{place} of 3")
            shown = ui.app.screen.query_one(".words").content.plain
            assert ("With 1 other like it" in shown) == ("CFO" in shown)
            await ui.press("r" if "CFO" in shown else "s" if SOFA in shown else "space")
        await ui.see("That was the last card.")
    assert ["CFO" in text for text in cli.texts()] == [True] and cli.texts("review") == [OFFICE]
    assert len(cli.texts("set-aside")) == 2


async def test_a_sweep_keeps_up_with_quick_keys_and_a_slip_is_taken_back(cli, tmp_path):
    cli("import", write(tmp_path / "facts.txt", f"{CFO}\n{SOFA}\n{OFFICE}\n"))
    async with running(cli.home) as ui:
        await ui.click("3 suggestions in Review")
        await ui.press("v")
        await ui.pilot.press("r", "s", "b")
        await ui.see("2 of 3 · set aside")
        await ui.pilot.press("r", "r")
        await ui.see("That was the last card.", "Memory 3")


async def test_learning_says_in_plain_words_what_each_learner_knows(cli, server):
    cli.worlds("Garden")
    cli("memory", "remember", cli.note("The launch is on 3 May")["memory"])
    async with running(cli.home) as ui:
        await ui.send("/world Garden")
        await ui.send("When do tomatoes ripen?")
        await ui.send("bah, humbug")
        await ui.send("/correction")
        await ui.click("table  tables")
        await ui.send("/learning")
        await ui.see("humbug” means table")
        await ui.press("right")
        await ui.see("Chats about", "tomatoes", "go in Garden.")
        await ui.press("right")
        await ui.see("You keep 1 of 1 deadline")


async def test_an_action_on_a_card_says_what_became_of_it(cli):
    cli.add("Our logo is green")
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "o")
        await ui.see("never sent to a cloud model: “Our logo is green”")
        await ui.press("s")
        await ui.see("Set aside pane, where it can be restored: “Our logo is green”")
