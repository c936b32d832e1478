"""Trains the shipped models from `assets/training/`: `make train`. Run again, it takes up where it stopped."""

import argparse
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

from learners.encoders import encoder
from learners.reading.assembling import assemble
from learners.reading.bases import JUDGE, RANKER, SENTENCES, TAGGER, TOKENISER_FILE, Base
from learners.reading.pieces import write_pieces
from learners.training import agreement, rounds, secrets
from learners.training.aligning import aligned
from learners.training.networks import Ranker
from learners.training.shipping import ship


def _download(base: Base, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", *base.checksums):
        if not (folder / name).exists():
            shutil.copyfile(hf_hub_download(base.repository, name, revision=base.revision), folder / name)
    if TOKENISER_FILE in base.checksums:
        write_pieces(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the base models and the checkpoints")
    models = ["tagger", "judge", "sentences", "ranker", "secrets"]
    parser.add_argument("--only", nargs="+", choices=models, default=models)
    parser.add_argument("--round", choices=rounds.ROUNDS, help="train only this round, from the shipped weights")
    arguments = parser.parse_args()
    if arguments.round:
        arguments.only = [rounds.ROUNDS[arguments.round].base.name]
    if "secrets" in arguments.only:
        secrets.train()
    if "sentences" in arguments.only:
        _download(SENTENCES, folder := arguments.folder / SENTENCES.folder)
        files = [hf_hub_download(encoder.REPOSITORY, name, revision=encoder.REVISION) for name in encoder.FILES]
        ship(aligned(folder, encoder.load(Path(files[-1]).parent)), SENTENCES, folder)
    if "ranker" in arguments.only:
        _download(RANKER, folder := arguments.folder / RANKER.folder)
        ship(Ranker(folder), RANKER, folder)
    for base in (base for base in (TAGGER, JUDGE) if base.name in arguments.only):
        _download(base, folder := arguments.folder / base.name)
        names = [name for name, plan in rounds.ROUNDS.items() if plan.base is base]
        names = [arguments.round] if arguments.round else names
        for name in names:
            model = rounds.train(name, arguments.folder, from_shipped=bool(arguments.round))
        ship(model, base, folder)
        assemble(base, folder)
        agreement.check(model, base, folder)


if __name__ == "__main__":
    main()
