"""Installs a copy of Ollama for Heedful's own use, from conda-forge."""

import asyncio
import shutil
from collections.abc import AsyncGenerator
from importlib import import_module

from core.base.errors import HeedfulError
from core.base.progress import Progress
from core.llm.server import private_program

DOWNLOAD_SIZE = "about 25 MB"
GPU_HINT = "With an NVIDIA or AMD card, install from ollama.com instead."


async def install() -> AsyncGenerator[Progress, None]:
    yield Progress("Installing Ollama")
    rattler = await asyncio.to_thread(import_module, "rattler")
    prefix = private_program().parents[1]
    staging, packages = prefix.with_name("installing"), prefix.with_name("packages")
    shutil.rmtree(staging, ignore_errors=True)
    try:
        gateway = rattler.Gateway(cache_dir=packages / "index")
        specs = ["ollama >=0.12 cpu_*"]  # on Apple silicon too: the only other builds are for CUDA
        records = await rattler.solve(
            ["conda-forge"], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(
            records, staging, cache_dir=packages, show_progress=False, alternative_target_prefix=prefix
        )
    except Exception as error:  # its errors have no common type
        cause = str(error).splitlines()[0][:200] if str(error) else type(error).__name__
        raise HeedfulError(
            f"Ollama could not be installed ({cause}). Check the connection and try again, or install it from ollama.com."
        ) from None
    # It has its own name only once it is whole.
    shutil.rmtree(prefix, ignore_errors=True)
    staging.rename(prefix)
    await asyncio.to_thread(shutil.rmtree, packages, ignore_errors=True)
