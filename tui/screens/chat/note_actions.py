"""What can be done from each kind of line under an answer."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from core.base import clock
from core.capture import endings, questions
from core.capture.questions import Answer
from core.chat import masking, offers
from core.learning import corrections
from core.manage import actions
from core.store.chats.notes import Note, NoteType
from core.store.memories import writer
from core.store.memories.model import ENDINGS, Card, State
from tui import phrases
from tui.screens.dialogs import Editor
from tui.screens.scope_picker import ScopePicker
from tui.screens.worlds.card_screen import CardScreen
from tui.tasks import current_app, current_home, task
from tui.widgets.action_line import Action

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen


class NoteActions:
    def __init__(self, screen: "ChatScreen") -> None:
        self.screen = screen

    def turns_on_about_you(self, note: Note) -> bool:
        return questions.turns_on_about_you(current_home().settings, self.screen.conversation.chat, note)

    def listing(self, note: Note) -> list[str]:
        if note.type is NoteType.PASSAGES:
            found = offers.passages(current_home(), self.screen.conversation, note)
            return [f"{passage.text} ({clock.spell(passage.at)})" for passage in found]
        if note.type is NoteType.AGENDA:
            return [f"{card.text} · {phrases.when_and_where(card)}" for card in note.linked]
        return [card.text for card in note.linked] if note.type in (NoteType.RECALLED, NoteType.CHOOSE) else []

    def actions_for(self, note: Note) -> list[Action]:
        if note.memory:
            return self._for_memory(note, note.memory)
        if note.closed and note.type is not NoteType.QUESTION:
            return []
        home, conversation = current_home(), self.screen.conversation

        def offer(label: str, letter: str, run: Callable[[], None]) -> list[Action]:
            decline = partial(self.do, offers.decline, home, conversation, note)
            return [Action(label, letter, run, "chat.accept"), Action("Not now", "n", decline, "chat.not-now")]

        match note.type:
            case NoteType.QUESTION:
                return self._for_question(note)
            case NoteType.SECRET:
                return [Action("Mask it", "m", partial(self._mask, note), "chat.accept")]
            case NoteType.CORRECTION:
                deny = partial(self.do, corrections.deny, home, conversation, note.message_id)
                return [Action("Not a correction", "u", deny, "chat.undo")]
            case NoteType.PAUSED:
                return [
                    Action("End it", "e", partial(self.do, offers.decline, home, conversation, note), "chat.accept")
                ]
            case NoteType.ROUTE:
                return offer("Move", "m", partial(self.do, offers.accept_move, home, conversation, note))
            case NoteType.PASTED:
                return offer("File them in Review", "f", partial(self.do, offers.file_pasted, home, conversation, note))
            case NoteType.PASSAGES:
                return offer("Add them and answer again", "a", partial(self._add, offers.add_passages, note))
            case NoteType.AGENDA if note.id and offers.from_other_worlds(conversation, note):
                return [Action("Tell the model", "a", partial(self._add, offers.add_agenda, note), "chat.accept")]
            case NoteType.MOVED:
                return [Action("Ask again", "a", partial(self._ask_again, note), "chat.accept")]
            case NoteType.DRAFT:
                return offer("Write it", "w", partial(self.write_draft, note))
            case NoteType.CHOOSE:
                forget = [partial(self.do, offers.forget_one, note, card.id, conversation) for card in note.linked]
                if len(forget) == 1:
                    return offer("Forget it", "f", forget[0])
                choices = [Action(f"#{n}", str(n), run) for n, run in enumerate(forget[:6], start=1)]
                return [*choices, *offer("Choose", "c", self._focus_on(note))]
            case NoteType.RECALLED:
                return [
                    Action(f"#{n}", str(n), partial(self._open, card), quiet=True)
                    for n, card in enumerate(note.linked[:4], start=1)
                ]
        return []

    def _for_question(self, note: Note) -> list[Action]:
        def answer(label: str, letter: str, choice: Answer, shortcut: str) -> Action:
            run = partial(self.do, questions.decide, current_home(), note.id, choice)
            return Action(label, letter, run, "" if note.closed else shortcut, quiet=note.closed)

        ends = "ends" in note.data
        remember = answer("Set aside" if ends else "Remember", "r", Answer.REMEMBER, "chat.remember")
        both = [answer("Keep both", "b", Answer.KEEP_BOTH, "chat.accept")] if note.linked and not ends else []
        return [remember] if note.closed else [remember, *both, answer("Not now", "n", Answer.NOT_NOW, "chat.not-now")]

    def _for_memory(self, note: Note, card: Card) -> list[Action]:
        home = current_home()
        details = [Action("Open", "o", partial(self._open, card), quiet=True)]
        was_ended = note.data.get("ends", note.reason) in ENDINGS
        if was_ended and (phrases.moved_on(note) or any(place.cause in ENDINGS for place in card.placements)):
            return [Action("Undo", "u", partial(self.do, endings.take_back, note), "chat.undo"), *details]
        if card.state is State.SET_ASIDE:
            return [Action("Restore", "r", partial(self.do, actions.remember, home, card.id)), *details]
        if was_ended or note.type in (NoteType.KNOWN, NoteType.SET_ASIDE):
            return details
        undo = Action("Undo", "u", partial(self.do, actions.undo, home, card.id), "chat.undo")
        return [undo, Action("Where", "w", partial(self._change_worlds, card), quiet=True), *details]

    @task
    async def do(self, work: Callable[..., Any], *arguments: Any) -> None:
        await current_home().call(work, *arguments)
        await self.screen.refresh_notes()

    def _focus_on(self, note: Note) -> Callable[[], None]:
        return lambda: self.screen.transcript.focus_note(note)

    @task
    async def _mask(self, note: Note) -> None:
        await self.screen.runner.stop()
        await current_home().call(masking.mask_secret, self.screen.conversation, note.message_id)
        await self.screen.reload()

    @task
    async def _add(self, add: Callable[..., None], note: Note) -> None:
        home, conversation = current_home(), self.screen.conversation
        model = await home.models.expected(conversation.chat.model)
        await home.call(add, home, conversation, note, remote=model.remote)
        await self.screen.refresh_notes()
        if (last := conversation.last("user")) and last.id == note.message_id:
            self.screen.chat_actions.retry()

    @task
    async def _ask_again(self, note: Note) -> None:
        await current_home().call(offers.decline, current_home(), self.screen.conversation, note)
        self.screen.chat_actions.retry()

    @task
    async def write_draft(self, note: Note) -> None:
        await self.write_memory(note.data["answer"], offers.draft(self.screen.conversation, note))

    async def write_memory(self, message_id: int, text: str) -> None:
        home, conversation = current_home(), self.screen.conversation
        title = "Mark as an outcome" if conversation.chat.scenario else "Remember this"
        save = home.calling(offers.remember_from_chat, home, conversation, message_id)
        await Editor(title, text, save, "Cut it down to what is worth keeping.").ask()
        await self.screen.refresh_notes()

    def _open(self, card: Card) -> None:

        current_app().push_screen(CardScreen(card.id))

    @task
    async def _change_worlds(self, card: Card) -> None:

        if scopes := await ScopePicker("Where does it belong?", card.scope_ids()).ask():
            await current_home().call(writer.change_scopes, card.id, scopes)
