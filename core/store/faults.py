"""Puts any failure into words that name its cause and the way out."""

import errno

from core.base import paths
from core.base.errors import HeedfulError
from core.store.backups import latest
from core.store.database import store_errors


def explain(error: BaseException) -> str | None:
    """None means that the fault is Heedful's own."""

    if isinstance(error, HeedfulError):
        return str(error)
    if isinstance(error, OSError):
        return _explain_system(error)
    if isinstance(error, store_errors()):
        return _explain_store(error)
    return None


def damaged_store() -> HeedfulError:

    backup = latest(home := paths.home_folder())
    way_out = (
        f"Run `heedful restore {backup}`"
        if backup
        else "Bring back a backup with `heedful restore PATH`, or move the folder away to start afresh"
    )
    return HeedfulError(
        f"The store in {home} is damaged, and was left as it is. {way_out}. If it was encrypted, set HEEDFUL_RECOVERY_KEY."
    )


def _explain_system(error: OSError) -> str:
    where = error.filename or paths.home_folder()
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"There is no room to write {where}. Free some disk space and try again; nothing stored was lost."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"Heedful may not use {where}: {error.strerror}. Check its permissions, or choose another place."
    return f"{where}: {error.strerror or error}. Check the path and try again."


def _explain_store(error: BaseException) -> str | None:
    home = paths.home_folder()
    causes = [error]
    while cause := causes[-1].__context__:  # a failed rollback hides the first fault
        causes.append(cause)
    said = " ".join(map(str, causes)).lower()
    if "disk is full" in said or "disk i/o" in said:
        return f"The store in {home} could not be written: the disk is full or failing. Free some space and try again."
    if "readonly" in said or "unable to open" in said:
        return f"The store in {home} cannot be written. Check the folder's permissions, or set HEEDFUL_HOME."
    if "malformed" in said or "not a database" in said or "corrupt" in said:
        return str(damaged_store())
    if "locked" in said:
        return "Another program has held Heedful's store for two minutes. Close it and try again."
    return None
