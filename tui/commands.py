"""Everything that can be asked for by name: the slash commands, which are also the command palette."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen

_SHORTEST_WORD = 3


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    action: str  # a method of the chat's ChatActions; empty for those that the turn itself carries out
    argument: str = ""
    needs_messages: bool = False


COMMANDS = [
    Command("remember", "Remember something", "", "TEXT"),
    Command("forget", "Set a memory aside", "", "TEXT"),
    Command("recall", "Show what is remembered", "", "[TEXT]"),
    Command("agenda", "See what is due, in every World", "show_agenda"),
    Command("new", "New chat", "new_chat"),
    Command("clear", "Start afresh, in a new chat", "new_chat"),
    Command("temporary", "New temporary chat, never stored", "new_temporary"),
    Command("scenario", "New what-if chat", "new_scenario"),
    Command("chats", "Open or search chats", "show_chats", "[TEXT]"),
    Command("search", "Search every chat and the Library", "show_chats", "[TEXT]"),
    Command("pin", "Pin or unpin this chat", "pin", needs_messages=True),
    Command("world", "Choose this chat's Worlds", "choose_world", "[NAME]"),
    Command("worlds", "Browse memory", "show_worlds"),
    Command("library", "See this World's files, or add one", "library", "[PATH]"),
    Command("tools", "Add or remove MCP servers", "show_tools"),
    Command("sources", "Open a source of the last answer", "sources_of_last", needs_messages=True),
    Command("model", "Choose or pull a model", "choose_model", "[NAME]"),
    Command("context", "See what the model is sent", "show_context"),
    Command("undo", "Undo what was last remembered", "undo", needs_messages=True),
    Command("retry", "Answer again", "retry", needs_messages=True),
    Command("continue", "Continue the answer", "carry_on", needs_messages=True),
    Command("edit", "Edit your last message and resend it", "edit_last", needs_messages=True),
    Command("fork", "Fork this chat", "fork", needs_messages=True),
    Command("copy", "Copy the last answer", "copy_last", needs_messages=True),
    Command("code", "Copy a code block of the last answer", "copy_last_code", needs_messages=True),
    Command("correction", "Mark your last message as a correction", "mark_last", needs_messages=True),
    Command("attach", "Attach a file", "attach", "[PATH]"),
    Command("editor", "Write in $EDITOR", "open_editor"),
    Command("system", "Set this chat's system prompt", "set_system", "[TEXT]"),
    Command("options", "Set this chat's model options", "set_options", "[NAME=VALUE…]"),
    Command("rename", "Rename this chat", "rename", "[TITLE]", needs_messages=True),
    Command("export", "Save this chat as Markdown or JSON", "export", "[PATH]", needs_messages=True),
    Command("delete", "Delete this chat", "delete", needs_messages=True),
    Command("advisor", "Choose or edit an advisor", "choose_advisor", "[NAME]"),
    Command("import", "Import chats or memories", "import_", "[PATH]"),
    Command("export-all", "Export everything", "export_all"),
    Command("review", "Deep review of this World", "review"),
    Command("work", "Run the quiet-time jobs now", "work"),
    Command("about-you", "Fill in or review About you", "guide_about_you"),
    Command("learning", "See what Heedful has learned", "show_learning"),
    Command("settings", "Settings", "show_settings"),
    Command("agents", "Connect Claude Code or Codex", "show_agents"),
    Command("backup", "Back up the store", "back_up"),
    Command("restore", "Bring back a backup", "restore"),
    Command("doctor", "Check every part", "show_doctor"),
    Command("theme", "Change the theme", "choose_theme"),
    Command("help", "Keys and commands", "show_help"),
    Command("quit", "Quit", "quit"),
    Command("exit", "Quit", "quit"),
]


def available(screen: "ChatScreen") -> list[Command]:
    """Each action once, under its first name."""
    first = {command.action: command for command in reversed(COMMANDS)}
    return [
        each for each in COMMANDS if first[each.action] is each and (screen.transcript.turns or not each.needs_messages)
    ]


def matching(typed: str) -> list[Command]:
    """By the start of the name. Failing that, by a word of what it does: `/due` finds `/agenda`."""
    named = sorted((each for each in COMMANDS if each.name.startswith(typed)), key=lambda each: each.name != typed)
    return named or [each for each in COMMANDS if len(typed) >= _SHORTEST_WORD and f" {typed}" in each.title.lower()]


def find(name: str) -> Command | None:
    return next((command for command in COMMANDS if command.name == name.lower()), None)


def flatten(keymap: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads `chat.new = …` as a table unless the id is quoted. Both spellings work."""
    for id, key in keymap.items():
        yield from flatten(key, f"{prefix}{id}.") if isinstance(key, dict) else [(prefix + id, str(key))]
