"""The disk cache of machine code and of tables that are slow to build.

An entry is one file, named by a hash of everything that it was built from. So no entry is ever
stale, and processes that race write the same thing under the same name. A wheel carries entries of
its own, which are looked at before those in the user's cache folder.
"""

import hashlib
import os
import re
import stat
import sys
import time
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from clew._core.files import write_whole
from clew._core.source_stamps import HAS_SOURCE

PREBUILT = Path(__file__).with_name("prebuilt")

_ENTRY_NAME = re.compile(r"[0-9a-f]{40}\.clew-cache")
_CHECKSUM_SIZE = 4
_UNUSED_SECONDS = 90 * 24 * 3600

#: Called on each miss, since a wait for the compiler follows. The command line listens.
miss_listeners: list[Callable[[], None]] = []


def load(key: str) -> bytes | None:
    """Return what was stored under `key`, or None if it is missing, damaged or untrusted."""
    name = entry_name(key)
    if content := read_entry(PREBUILT / name):
        return content
    with suppress(OSError):
        path = folder() / name
        if not _others_can_write(path.stat()) and (content := read_entry(path)):
            return content
    for listener in miss_listeners:
        listener()
    return None


def holds(key: str) -> bool:
    """Whether something is stored under `key`."""
    name = entry_name(key)
    with suppress(OSError):
        return (PREBUILT / name).exists() or (folder() / name).exists()
    return False


def store(key: str, content: bytes) -> None:
    """Keep `content` under `key`. With no usable folder or no source, clew runs uncached."""
    if HAS_SOURCE:
        with suppress(OSError):
            path = made_folder() / entry_name(key)
            with write_whole(path, durable=False, mode=0o644) as file:
                file.write(_checksum(path.name, content) + content)
            _sweep(path.parent)


def folder() -> Path:
    """The folder of the user's entries. It may not exist yet, or be writable.

    Raises:
        OSError: there is no home folder, or another user could plant code in the folder.
    """
    home = os.environ.get("CLEW_CACHE_DIR") or _default_home()
    entries = Path(home, "compiled")
    with suppress(FileNotFoundError, NotADirectoryError):
        mode = os.stat(home).st_mode
        is_open = sys.platform != "win32" and mode & stat.S_IWOTH and not mode & stat.S_ISVTX
        if is_open or _others_can_write(entries.stat()):
            raise PermissionError(_refusal(str(home if is_open else entries)))
    return entries


def made_folder() -> Path:
    """`folder()`, made if need be."""
    entries = folder()
    for part in (entries.parent, entries):
        part.mkdir(0o755, parents=True, exist_ok=True)
    return folder()


def entry_name(key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.clew-cache"


def read_entry(path: Path) -> bytes | None:
    """The content of an entry's file, unless that is missing or damaged."""
    with suppress(OSError):
        entry = path.read_bytes()
        content = entry[_CHECKSUM_SIZE:]
        if content and entry[:_CHECKSUM_SIZE] == _checksum(path.name, content):
            return content
    return None


def _default_home() -> str:
    import platformdirs

    with suppress(RuntimeError):
        if os.path.isabs(home := platformdirs.user_cache_dir("clew", appauthor=False)):
            return home
    raise FileNotFoundError("there is no home folder")


def _others_can_write(status: os.stat_result) -> bool:
    if sys.platform == "win32":  # its modes say nothing of other users
        return False
    is_foreign = status.st_uid not in (0, os.geteuid())
    return is_foreign or bool(status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))


@cache
def _refusal(place: str) -> str:
    """Say once why every run will have to compile."""
    cause = f"other users can write to {place}"
    message = f"clew runs without its cache, since {cause}; CLEW_CACHE_DIR picks another folder"
    warnings.warn(message, RuntimeWarning, stacklevel=1)
    return cause


def _checksum(name: str, content: bytes) -> bytes:
    """It covers the name, so that no entry can pass for another."""
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_SIZE, "little")


@cache
def _sweep(entries: Path) -> None:
    """Once in a process, remove the entries that nothing has read for months."""
    oldest = time.time() - _UNUSED_SECONDS
    for entry in entries.iterdir():
        with suppress(OSError):
            if _ENTRY_NAME.fullmatch(entry.name):
                status = entry.stat()
                if max(status.st_atime, status.st_mtime) < oldest:
                    entry.unlink()
