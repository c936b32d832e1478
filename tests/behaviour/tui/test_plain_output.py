"""Every command, run once as a person runs it: without --json."""

import io
import re
import shlex

from tests.support.cli import commands
from tests.support.exports import chatgpt, write
from tui.cli.main import heedful
from tui.cli.session import run

# Each with something that it must print.
SESSION = """
setup --yes | Ready
world add Atlas | Atlas
world set Atlas description 'The launch' | Atlas
world list | Atlas
advisor add Ada | Ada
advisor set Ada instructions 'Be brief' | Ada
advisor list | Ada
ask --advisor Ada 'The launch is on 3 May. What next?' | Remembered
tell --chat 1 'Too long, keep it short' | shorter
tell --chat 1 'Always copy Dana on every invoice' | Remember?
decide {number} remember | Dana
tell --chat 1 'My wifi password is plum-Otter-42' | secret
tell --chat 1 'Summarise these notes:\\nInes owns the billing service.\\nThe audit is on 12 June.' | pasted
chat mask 5 | Masked
chat file 6 | Review
work | job
advisor show Ada | short answers
advisor forget {number} | Removed
learning mark 3 bullets | bullets
learning show | corrections
learning remove 1 |
learning reset kept --yes |
context 'When is the launch?' | 3 May
recall launch | 3 May
route 'the launch' | Atlas
search launch | 3 May
memory add --world General 'Noor runs the depot' | Noor
memory list | Noor
memory show 1 | 3 May
agenda --days 400 | 3 May
memory done 1 | Done
memory remember 1 | 3 May
memory pin 1 | pinned
memory local-only 1 | local only
memory edit 1 'The launch is on 4 May' | 4 May
topic list | Noor
topic show Noor | depot
topic merge Noor Dana | Dana
memory undo 1 | set-aside
memory remember 1 | 4 May
memory move 1 --world Atlas | Atlas
memory set-aside 1 | set-aside
memory delete 1 --yes | Deleted
deep-review | Review
chat list | launch
chat show 1 | message 1
chat export 1 | ## You
chat set 1 title Plans | Plans
chat edit 1 'The launch is on 5 May' | 5 May
chat resume 1 | again
chat remove 2 --yes | Deleted
chat fork 1 | Forked
chat move 1 --world Atlas | Moved
chat delete 2 --yes | Deleted
import {folder}/chats.json | 1 chat
export {folder}/all.json | all.json
share General {folder}/general.json --yes | general.json
mirror --world General {folder}/mirror | Wrote
sync |
library add {folder}/lease.md | lease.md
library list | 1 file
library remove {folder}/lease.md | Removed
tool add clock --key-variable KEY -- a-program --flag | Added
tool allow clock now | always: now
tool key clock | keyring
tool list | a-program --flag
tool remove clock | Removed
connect codex --yes | Connected
connect codex --off --yes | disconnected
encrypt | recovery key
decrypt | not encrypted
backup {folder}/copy.db | copy.db
restore {folder}/copy.db --yes | Restored
config set learn off | off
config get learn | off
config list | learn
doctor | store
completion bash | heedful
model pull other |
model list | other
model remove other --yes | other
provider add nearby {url}/v1 | nearby
provider key nearby | keyring
provider list | nearby
provider remove nearby | nearby
advisor delete Ada --yes | Deleted
world delete Atlas --yes | Deleted
"""
FOR_PROGRAMS = {"mcp", "batch", "hook"}


def test_every_command_prints_for_people(cli, server, tmp_path, capsys, monkeypatch):
    write(tmp_path / "chats.json", [chatgpt("a", "hello")])
    write(tmp_path / "lease.md", "The lease ends in August.")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("HEEDFUL_PASSPHRASE", "a long passphrase")
    ran, number = set(FOR_PROGRAMS), None
    for line, _, wanted in (line.partition(" |") for line in SESSION.strip().splitlines()):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a-key" if " key " in line else b"")))
        words = shlex.split(line.format(folder=tmp_path, url=server.url, number=number).replace("\\n", "\n"))
        status = run(heedful, words, cli.session)
        printed = "".join(capsys.readouterr())
        assert status == (" key " in line) and printed.strip() and wanted.strip() in printed, (line, printed)
        number = next(
            iter(re.findall(r"(?m)(?:heedful decide|^ +) (\d+) ", printed)), None
        )  # a question's, or a lesson's
        ran |= {words[0], " ".join(words[:2])}
    assert set(dict(commands())) - ran == set()
