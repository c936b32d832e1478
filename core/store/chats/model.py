"""Chats and messages, as the rest of the program sees them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypedDict

from core.base import clock
from core.store.worlds import GENERAL


@dataclass(frozen=True)
class Chat:
    """`id` is None until its first message is stored, and always for a temporary chat."""

    world_ids: tuple[int, ...] = (GENERAL,)
    id: int | None = None
    title: str = ""
    model: str = ""
    personal: bool = True
    use_memory: bool = True
    add_memory: bool = True
    scenario: bool = False
    system_prompt: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    draft: str = ""
    summary: str = ""
    advisor_id: int | None = None
    pinned: bool = False
    agent: str = ""
    created_at: datetime = field(default_factory=clock.now)
    updated_at: datetime = field(default_factory=clock.now)
    temporary: bool = False
    picked: bool = False  # the user chose its Worlds, rather than left the default

    @property
    def contributes(self) -> bool:
        """Whether what is said in it can be remembered and learned from."""
        return self.add_memory and not self.scenario and not self.temporary


@dataclass(frozen=True)
class Attachment:
    name: str
    content: str  # text, or an image in base 64
    is_image: bool = False


class Cited(TypedDict):
    """A passage that an answer was given. Its words stay in the Library, so that removing a source removes them."""

    id: int  # zero for a part of an attachment
    source: str
    place: str


class Called(TypedDict):
    tool: str
    arguments: str
    result: str
    status: str  # done, failed, refused or stopped


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    id: int = 0
    thinking: str = ""
    model: str = ""
    status: str = "done"  # or partial (still arriving, or its process died), stopped, broken, cut
    stats: dict[str, Any] = field(default_factory=dict)
    copied: bool = False
    created_at: datetime = field(default_factory=clock.now)
    attachments: tuple[Attachment, ...] = ()
    sources: list[Cited] = field(default_factory=list)
    calls: list[Called] = field(default_factory=list)
    local_only: bool = False

    @property
    def content(self) -> str:
        """What a model reads of it."""
        files = (
            f"<file name={file.name!r}>\n{file.content}\n</file>" for file in self.attachments if not file.is_image
        )
        return "\n\n".join([*files, self.text])

    @property
    def images(self) -> list[str]:
        return [file.content for file in self.attachments if file.is_image]


@dataclass(frozen=True)
class Unsent:
    """What the composer holds."""

    text: str = ""
    pastes: tuple[str, ...] = ()  # the parts of the text that were pasted, and so are not the user's own words
    long_pastes: tuple[str, ...] = ()  # too long to edit, and sent after the text
    files: tuple[Attachment, ...] = ()

    @property
    def whole(self) -> str:
        return "\n\n".join(filter(None, [self.text, *self.long_pastes]))

    def then(self, other: "Unsent") -> "Unsent":
        text = "\n".join(filter(None, [self.text, other.text]))
        return Unsent(text, self.pastes + other.pastes, self.long_pastes + other.long_pastes, self.files + other.files)
