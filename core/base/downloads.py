"""Files from Hugging Face, with progress, in a way that can be cancelled and taken up again."""

import asyncio
import hashlib
import os
import shutil
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from core.base.errors import HeedfulError
from core.base.files import exclusive
from core.base.progress import Progress

if TYPE_CHECKING:
    import httpx

_PATIENCE_SECONDS = 300


class Wanted(NamedTuple):
    repository: str
    revision: str
    checksums: dict[str, str]  # SHA-256 of each file


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def _hub(repository: str) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise HeedfulError(
            f"{repository} is needed, and HF_HUB_OFFLINE forbids downloading it. Unset that, or use `heedful setup --from FOLDER`."
        )


def file_names(repository: str) -> list[str]:
    """Blocks."""
    _hub(repository)
    from huggingface_hub import HfApi

    try:
        return [file.rfilename for file in HfApi().model_info(repository, timeout=60).siblings or []]
    except Exception as error:  # the library raises its own types, and those of its HTTP client
        raise _failure(repository, getattr(getattr(error, "response", None), "status_code", 0)) from None


def _locations(repository: str, revision: str, names: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    _hub(repository)
    import httpx  # noqa: F401 - loaded here, off the event loop
    from huggingface_hub import get_token, hf_hub_url

    token = get_token()
    return [hf_hub_url(repository, name, revision=revision) for name in names], {
        "authorization": f"Bearer {token}"
    } if token else {}


async def fetch_checked(wanted: Wanted, folder: Path, step: str, source: Path | None) -> AsyncGenerator[Progress, None]:
    """Gets whatever is missing or damaged, from the hub or from a folder that holds the repository under its name."""
    yield Progress(step)
    if not (lacking := await asyncio.to_thread(_drop_damaged, wanted, folder)):
        return
    if source:
        await asyncio.to_thread(_copy, source / wanted.repository.rpartition("/")[2], lacking, folder)
    else:
        async with aclosing(fetch(wanted.repository, lacking, folder, step, wanted.revision)) as steps:
            async for progress in steps:
                yield progress
    if damaged := await asyncio.to_thread(_drop_damaged, wanted, folder):
        raise HeedfulError(
            f"{damaged[0]} of {wanted.repository} has the wrong checksum, so it was not kept. Get it again."
        )


def _drop_damaged(wanted: Wanted, folder: Path) -> list[str]:
    """Returns the names of the files that are not there."""
    for name, checksum in wanted.checksums.items():
        with suppress(FileNotFoundError), (folder / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                (folder / name).unlink()
    return [name for name in wanted.checksums if not (folder / name).exists()]


def _copy(source: Path, names: Sequence[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


async def fetch(
    repository: str, names: Sequence[str], folder: Path, step: str, revision: str = "main"
) -> AsyncGenerator[Progress, None]:
    """A file has its own name only once it is whole. The hub's own download can be neither cancelled nor awaited."""
    yield Progress(step)
    urls, headers = await asyncio.to_thread(_locations, repository, revision, names)
    import httpx

    folder.mkdir(parents=True, exist_ok=True)
    timeout = httpx.Timeout(_PATIENCE_SECONDS, connect=15)
    while True:
        with exclusive(folder / ".lock", wait=False) as alone:
            if alone:
                try:
                    async with await asyncio.to_thread(
                        httpx.AsyncClient, headers=headers, timeout=timeout, follow_redirects=True
                    ) as client:
                        for name, url in zip(names, urls, strict=True):
                            async for done, total in _fetch_one(client, url, folder / name):
                                yield Progress(step, done, total)
                except httpx.HTTPStatusError as error:
                    raise _failure(repository, error.response.status_code) from None
                except httpx.HTTPError:
                    raise _failure(repository, 0) from None
                return
        await asyncio.sleep(0.3)  # another Heedful is fetching the same files


async def _fetch_one(client: "httpx.AsyncClient", url: str, path: Path) -> AsyncGenerator[tuple[int, int], None]:
    if path.exists():
        return
    part = path.with_name(path.name + ".part")
    part.parent.mkdir(parents=True, exist_ok=True)
    held = max(0, part.stat().st_size - 1) if part.exists() else 0  # a range must ask for at least one byte
    headers = {"accept-encoding": "identity"} | ({"range": f"bytes={held}-"} if held else {})
    async with client.stream("GET", url, headers=headers) as response:
        if response.status_code == 416:
            part.unlink()
        response.raise_for_status()
        done = held if response.status_code == 206 else 0
        total = done + int(response.headers.get("content-length", 0))
        with part.open("r+b" if done else "wb") as file:
            file.seek(done)
            async for block in response.aiter_bytes(2**20):
                done += await asyncio.to_thread(file.write, block)
                if total > 5e6:
                    yield done, total
    part.replace(path)


def _failure(repository: str, status: int) -> HeedfulError:
    if status in (401, 403, 404):
        return HeedfulError(
            f"Hugging Face has no open model called {repository} ({status}). Check the name, or choose another."
        )
    return HeedfulError(
        f"{repository} could not be downloaded from Hugging Face. Check the connection and try again; it will resume."
    )
