"""Damaged files, through each parser."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.exports import chatgpt, claude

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


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(FILES)), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), SPLINTERS), max_size=3))
@example("mail.mbox", [(0.375, 0, b"9" * 30)])
def test_a_damaged_file_is_read_or_refused_with_a_reason(cli, name, edits):
    data = bytearray(FILES[name])
    for share, length, splinter in edits:
        data[(at := int(share * len(data))) : at + length] = splinter
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / name).write_bytes(data)
        reply = cli.raw("deep-review" if name == "mail.mbox" else "import", path)
    assert "fault of its own" not in reply.get("error", "") and (edits or "error" not in reply)
