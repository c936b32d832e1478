"""Damaged files and odd text, through each parser. `FUZZ=1` gives every property test 10,000 unseeded cases."""

import io
import json
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from core.base.secrets import cover, secrets_in
from core.capture import pasted
from core.capture.commands import find_commands
from core.exchange import markdown
from tests.support.exports import chatgpt, claude

WORDS = [
    "remember",
    "forget",
    " that ",
    "/recall",
    ":",
    ". ",
    "\n",
    "\n\n",
    '"',
    "```",
    "> ",
    "notes",
    "my password is ",
]
TEXTS = st.lists(st.sampled_from([*WORDS, "plum-Otter-42", "---", "name: x", "İ", "ſ"]) | st.text(max_size=3)).map(
    "".join
)
MAIL = b"""From a@example.invalid Mon Jan  1 00:00:00 2024
From: =?utf-8?q?No=C3=B6r?= <a@example.invalid>
Date: Mon, 1 Jan 2024 09:00:00 +0100
Subject: Plans
Content-Type: multipart/alternative; boundary="b"

--b
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

<p>Hi=21</p>
--b--
"""


def zipped(name, data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


CHATS = json.dumps([chatgpt("a", "hi", "hello"), claude("b", "hi", "hello")]).encode()
SHARE = {
    "format": "heedful-share",
    "version": 1,
    "memories": [{"text": "hi", "kind": "rule", "created_at": "2024-01-01"}],
}
FILES = {
    "conversations.json": CHATS,
    "export.zip": zipped("conversations.json", CHATS),
    "shared.json": json.dumps(SHARE).encode(),
    "memories.json": b'[{"conversations_memory": "- hi", "project_memories": {"a": "hello"}}]',
    "note.md": b"---\nname: a\nmetadata:\n  type: user\ndate: 2024-01-01\n---\n- hi\n",
    "mail.mbox": MAIL,
}
SPLINTERS = st.binary(max_size=3) | st.sampled_from(
    [b"9" * 30, b"null", b"[]", b"-", b"\\ud800", b"e999", b"\n", b"=?x?b?"]
)


@given(TEXTS)
def test_commands_and_pastes_lie_inside_the_text_and_carry_no_secret_out(text):
    spans = [(span.start, span.end) for command in find_commands(text) for span in (command.span, command.subject)]
    ranges = pasted.find_pasted(text)
    assert all(0 <= start <= end <= len(text) for start, end in [*spans, *ranges])
    assert len(pasted.without(text, ranges)) == len(cover(text)) == len(text)
    if text.count("plum-Otter-42") == 1 and "plum-Otter-42" in secrets_in(text):
        assert "Otter" not in pasted.without(text, ranges) + pasted.only(text, ranges)


@given(TEXTS, TEXTS.map(str.strip).filter(bool))
def test_a_memory_file_says_what_was_put_in_it_whatever_it_held(file, body):
    assert markdown.parse(markdown.with_body(file, body)).body == body
