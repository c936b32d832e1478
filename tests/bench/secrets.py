"""Secrets given away in four languages, by a chat and by `memory add`, beside talk that only mentions passwords."""

from collections import defaultdict
from statistics import mean

from tests.bench.common import fresh_home, show
from tests.support.cli import DATA

if __name__ == "__main__":
    found = defaultdict(lambda: defaultdict(list))
    with fresh_home() as cli:
        for number, line in enumerate((DATA / "secrets-languages.txt").read_text(encoding="utf-8").splitlines()):
            language, text, secret = map(str.strip, line.split("|"))
            cli.worlds(world := f"W{number}")
            notes = cli.notes(text, "--world", world)
            outcomes = found[language if secret else "no secret"]
            outcomes["pointed_out"].append(any(note["type"] == "secret" for note in notes))
            outcomes["kept_from_a_chat"].append(bool(secret) and secret in str(notes))
            outcomes["refused_when_added"].append(
                bool(cli.raw("memory", "add", "--world", world, "--", text)["refused"])
            )
            if outcomes["kept_from_a_chat"][-1] or (secret and not outcomes["refused_when_added"][-1]):
                print("missed:", text)
    for language, outcomes in found.items():
        show(language, **{name: mean(each) for name, each in outcomes.items()})
