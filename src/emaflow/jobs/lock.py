"""One run at a time in a results folder."""

import errno
import fcntl
from pathlib import Path

from emaflow.core.errors import EmaflowError

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


def claim(out: Path) -> object:
    """Lock the folder for as long as the returned object lives. A killed run's lock does not hold."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = (out / ".lock").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
            return _claim_by_file(out / ".owner")
    except BlockingIOError as error:
        raise EmaflowError(
            f"{out}: another run is using this folder. Wait for it, or choose another."
        ) from error
    except OSError as error:
        raise EmaflowError(
            f"{out}: cannot hold the results ({error.strerror}). Choose another folder."
        ) from error
    return lock


def _claim_by_file(path: Path) -> object:
    """For file systems such as some Lustre mounts. The file names its host and process."""
    from filelock import SoftFileLock, Timeout

    lock = SoftFileLock(path)
    try:
        lock.acquire(timeout=1)
    except Timeout as error:
        raise EmaflowError(
            f"{path.parent}: another run is using this folder. Wait for it or, if it was killed on "
            f"another machine, delete {path}."
        ) from error
    return lock
