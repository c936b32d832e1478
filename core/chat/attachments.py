"""Files attached to a message: named, mentioned with @, or a command's output."""

import asyncio
import base64
import glob
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from core.base import limits
from core.base.errors import HeedfulError
from core.base.files import decode
from core.base.processes import kill_tree
from core.base.secrets import mask
from core.base.text import one_line, printable, storable
from core.library import reading
from core.library.sections import UnreadableError
from core.library.walking import files_at, is_left_out
from core.store.chats.model import Attachment

_IMAGE_MARKS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]{1,1000})"|(\S{1,1000}))')


def attach(path: Path) -> Attachment:
    path = path.expanduser()
    if not path.is_file():
        raise HeedfulError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > limits.ATTACHMENT_BYTES:
        raise HeedfulError(
            f"{path.name} is over the {limits.ATTACHMENT_BYTES // 2**20} MB that an attachment may be. Attach a part of it."
        )
    return from_bytes(path.name, path.read_bytes())


def from_bytes(name: str, data: bytes) -> Attachment:
    name = one_line(name)
    if data.startswith(_IMAGE_MARKS) or (data[:4] == b"RIFF" and data[8:12] == b"WEBP"):
        return Attachment(name, base64.b64encode(data).decode(), is_image=True)
    try:
        is_document = data.startswith(b"%PDF") or name.lower().endswith((".pdf", ".docx"))
        text = "\f".join(section.text for section in reading.sections_of(name if is_document else "", data))
    except UnreadableError as error:
        raise HeedfulError(
            f"{name} cannot be attached: {error}. Text, PDF, Word and images (PNG, JPEG, GIF, WebP) can."
        ) from None
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise HeedfulError(
            f"{name} has {len(text):,} characters, and a text file may have {limits.MESSAGE_CHARACTERS:,}. Attach a part of it."
        )
    return Attachment(name, storable(text))


def mentioned(text: str, pastes: Sequence[str] = ()) -> tuple[list[Attachment], list[str]]:
    """What each `@path` names, and what was left out of a folder. A word that names nothing is only a word, and pasted
    text names nothing."""
    found, skipped = dict[Path, Attachment](), list[str]()
    for paste in pastes:
        text = text.replace(paste, " ")
    for match in islice(_MENTION.finditer(text), limits.MENTIONED_FILES):
        typed = next(filter(None, match.groups()))
        paths = _named(typed) or _named(typed.rstrip(".,;:!?)'\""))
        if len(paths) == 1 and paths[0].is_file() and not glob.has_magic(typed.rstrip("?")):
            found[paths[0]] = replace(attach(paths[0]), name=one_line(str(paths[0])))
            continue
        for file in (file for path in paths for file in files_at(path, limits.MENTIONED_FILES)):
            name = one_line(os.path.relpath(file.path))
            try:
                if file.problem:
                    raise HeedfulError(f"{name} was left out: {file.problem}.")
                found[file.path] = replace(attach(file.path), name=name)
            except HeedfulError as error:
                skipped.append(str(error))
            if (
                len(found) > limits.MENTIONED_FILES
                or sum(len(each.content) for each in found.values()) > limits.MESSAGE_CHARACTERS
            ):
                raise HeedfulError(f"@{typed} is too much to attach. Name a part of it, or add it to the Library.")
    return list(found.values()), skipped


def _named(typed: str) -> list[Path]:
    whole = os.path.expanduser(typed)  # noqa: PTH111 - Path's raises on an unknown user
    if typed and os.path.exists(whole):  # noqa: PTH110 - Path's raises on a name that is too long
        return [Path(whole)]
    if "*" not in typed:
        return []
    found = list(islice(glob.iglob(whole, recursive=True), 50 * limits.MENTIONED_FILES))  # noqa: PTH207 - it may be absolute
    return [path for path in map(Path, sorted(found)) if path.is_file() and not is_left_out(path)]


async def output_of(command: str) -> Attachment:
    """Runs it in the user's shell, with no input. What it printed before a limit stopped it is kept."""
    process = await asyncio.create_subprocess_shell(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    )
    assert process.stdout
    output, ending = bytearray(), ""
    try:
        async with asyncio.timeout(limits.COMMAND_SECONDS):
            while len(output) < limits.MESSAGE_CHARACTERS // 2 and (block := await process.stdout.read(2**16)):
                output += block
            ending = (
                "cut off"
                if not process.stdout.at_eof()
                else f"exit status {status}"
                if (status := await process.wait())
                else ""
            )
    except TimeoutError:
        ending = f"stopped after {limits.COMMAND_SECONDS} seconds"
    finally:
        if process.returncode is None:
            kill_tree(process.pid)
    text = printable(decode(bytes(output))).rstrip() or "(no output)"
    return Attachment(f"$ {one_line(mask(command), 200)}", text + (f"\n({ending})" if ending else ""))
