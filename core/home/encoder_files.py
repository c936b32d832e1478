"""The encoder's files in the download cache."""

from collections.abc import AsyncGenerator

from core.base import downloads, paths
from core.base.progress import Progress
from learners.encoders.encoder import FILES, REPOSITORY, REVISION

MISSING = "The encoder is not downloaded yet, so memory works on words alone. Run `heedful setup --encoder-only`."


def stamp() -> tuple[int, ...] | None:
    """Changes when the files do. None while any is missing."""
    try:
        return tuple((paths.encoder_folder() / name).stat().st_mtime_ns for name in FILES)
    except OSError:
        return None


def fetch() -> AsyncGenerator[Progress, None]:
    if stamp():  # they are all there, so whoever asks has found them damaged
        for name in FILES:
            (paths.encoder_folder() / name).unlink(missing_ok=True)
    return downloads.fetch(REPOSITORY, FILES, paths.encoder_folder(), "Downloading the encoder (23 MB)", REVISION)
