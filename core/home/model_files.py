"""The files of the small models that memory runs on, in the download cache."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from core.base import downloads, paths
from core.base.files import exclusive
from core.base.progress import Progress
from learners.encoders import encoder
from learners.reading.assembling import assemble
from learners.reading.bases import JUDGE, RANKER, SENTENCES, TAGGER, Base

BASES = (TAGGER, SENTENCES, RANKER, JUDGE)  # reading starts with the last, so it never starts with one missing
_PURPOSES = {
    TAGGER: "reads your messages",
    SENTENCES: "finds memories in any language",
    RANKER: "ranks what is found",
    JUDGE: "compares memories",
}


def stamp(base: Base | None = None) -> tuple[int, ...] | None:
    """Of a base model, or else of the encoder. It changes when the files do, and is None while any is missing."""
    folder = paths.model_folder(base.folder if base else "encoder")
    files = (
        [base.assembled(folder), *(folder / name for name in base.checksums)]
        if base
        else [folder / name for name in encoder.FILES]
    )
    try:
        return tuple(file.stat().st_mtime_ns for file in files)
    except OSError:
        return None


def fetch_encoder(source: Path | None) -> AsyncGenerator[Progress, None]:
    wanted = downloads.Wanted(encoder.REPOSITORY, encoder.REVISION, encoder.CHECKSUMS)
    return downloads.fetch_checked(wanted, paths.model_folder("encoder"), "Downloading the encoder (23 MB)", source)


async def fetch(base: Base, source: Path | None) -> AsyncGenerator[Progress, None]:
    folder, before = paths.model_folder(base.folder), stamp(base)
    wanted = downloads.Wanted(base.repository, base.revision, base.checksums)
    step = f"Getting the model that {_PURPOSES[base]}" + (f" ({base.megabytes} MB)" if base.megabytes else "")
    async with aclosing(downloads.fetch_checked(wanted, folder, step, source)) as steps:
        async for progress in steps:
            yield progress

    def assemble_once() -> None:
        with exclusive(folder / ".lock"):
            if stamp(base) in (None, before):  # another Heedful may have just done it
                assemble(base, folder)

    yield Progress(f"Preparing the model that {_PURPOSES[base]}")
    await asyncio.to_thread(assemble_once)
