"""Where clew keeps files, and how it writes them without ever leaving half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def cache_folder() -> Path:
    """The folder for all that can be rebuilt. It may not exist yet, or be writable."""
    if chosen := os.environ.get("CLEW_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("clew", appauthor=False)


@contextmanager
def write_whole(path: str | os.PathLike[str], *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file beside `path`, and rename it to `path` only once it is complete.

    A `durable` file reaches the disk before the rename, so it survives a power cut too.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:  # a pipe or a device must not be replaced
            yield device
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:64]}.{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):
            os.chmod(draft, target.stat().st_mode)
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
