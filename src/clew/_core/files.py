"""Writing a file without ever leaving half of one."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def write_whole(
    path: str | os.PathLike[str], *, durable: bool = True, mode: int | None = None
) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, and rename it to `path` only once it is complete.

    A `durable` file reaches the disk before the rename, so it survives a power cut too. Without a
    `mode`, the file keeps the permissions of the one that it replaces, which must be writable.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:  # a pipe or a device must not be replaced
            yield device
        return
    target = Path(os.path.realpath(path))
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
        if not mode & _ANY_WRITE or not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))
    try:
        with _draft(target, 0o666 if mode is None else mode) as file:
            if mode is not None:
                with suppress(OSError):  # some file systems have no permissions
                    os.chmod(file.name, mode)
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(".part")):
            error.filename = os.fspath(path)
        raise


@contextmanager
def _draft(target: Path, mode: int) -> Iterator[BinaryIO]:
    """A new file that becomes `target` if all goes well, and is removed otherwise.

    Drafts are numbered from 0, and locked while their writers live. So the next writer comes upon
    the draft of one that was killed, and removes it.
    """
    for number in count():
        draft = target.with_name(f".{target.name[:48]}.{number}.part")
        _remove_if_abandoned(draft)
        with suppress(FileExistsError):
            file = open(draft, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
            if _lock(file) is not False and _is_at(file, draft):
                break
            file.close()  # another writer took it for abandoned before it was locked
    try:
        yield file
        if not _is_at(file, draft):
            raise FileNotFoundError(errno.ENOENT, "its draft was removed while it was written")
        if sys.platform == "win32":
            file.close()  # an open file cannot be renamed there
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            if sys.platform == "win32":
                file.close()
            if file.closed or _is_at(file, draft):
                draft.unlink()
        raise
    finally:
        with suppress(OSError):  # all was flushed, unless an error is on its way already
            file.close()


def _remove_if_abandoned(draft: Path) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            draft.unlink()  # which fails while a writer has it open
        elif draft.is_file():
            with open(draft, "rb+") as file:
                if _lock(file) and _is_at(file, draft):
                    draft.unlink()


def _lock(file: BinaryIO) -> bool | None:
    """Try to lock a file until it is closed. Return None where the file system has no locks."""
    if sys.platform == "win32":
        return None
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def _is_at(file: BinaryIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
