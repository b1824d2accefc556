"""The disk cache of machine code, for clew's kernels and users' functions alike.

An entry is one file, named by a hash of everything that it was built from. So no entry is ever
stale, and processes that race write the same thing under the same name.
"""

import hashlib
import os
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from clew._core.files import cache_folder, write_whole

_SOURCE_ROOT = Path(__file__).parents[2]
# In a zip file or a frozen program, nothing would tell one release's entries from another's.
_HAS_SOURCE = (_SOURCE_ROOT / "clew" / "__init__.py").is_file()
_IMPORT = re.compile(rb"^(?:from|import) (clew[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_LAZY_IMPORT = re.compile(r"^    from (clew\.[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_SIZE = 4
_UNUSED_SECONDS = 90 * 24 * 3600

#: Called on each miss, since a wait for the compiler follows. The command line listens.
miss_listeners: list[Callable[[], None]] = []


def load(key: str) -> bytes | None:
    """Return what was stored under `key`, or None if it is missing or damaged."""
    with suppress(OSError):
        entry = _path(key).read_bytes()
        if (content := entry[_CHECKSUM_SIZE:]) and entry[:_CHECKSUM_SIZE] == _checksum(content):
            return content
    for listener in miss_listeners:
        listener()
    return None


def holds(key: str) -> bool:
    """Whether something is stored under `key`."""
    return os.path.exists(_path(key))


def store(key: str, content: bytes) -> None:
    """Keep `content` under `key`. With no writable folder or no source, clew runs uncached."""
    if not _HAS_SOURCE:
        return
    path = _path(key)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_whole(path, durable=False) as file:
            file.write(_checksum(content) + content)
        _sweep(path.parent)


@cache
def source_stamp(module: str) -> str:
    """Hash the source of one of clew's modules and of all that it imports at its top level."""
    digests: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in digests:
            digests[name], imports = _read_module(name)
            waiting += imports
    return hashlib.sha256(b"".join(digests[name] for name in sorted(digests))).hexdigest()


@cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """Return a module's hash and the names that it imports which might be modules."""
    stem = os.path.join(_SOURCE_ROOT, *module.split("."))
    is_package = os.path.isdir(stem)
    try:
        source = Path(
            os.path.join(stem, "__init__.py") if is_package else stem + ".py"
        ).read_bytes()
    except OSError:
        return b"", []
    imports = []
    for parent, names in _IMPORT.findall(source):
        imports.append(parent.decode())
        if os.path.isdir(os.path.join(_SOURCE_ROOT, *imports[-1].split("."))):
            imports += [_home(parent.decode(), name) for name in re.findall(r"\w+", names.decode())]
    return hashlib.sha256(source).digest(), imports


def _home(package: str, name: str) -> str:
    """The module that `from package import name` leads to, even if the package loads it lazily."""
    return _lazy_homes(package).get(name, f"{package}.{name}")


@cache
def _lazy_homes(package: str) -> dict[str, str]:
    source = _SOURCE_ROOT.joinpath(*package.split("."), "__init__.py").read_text("utf-8")
    imports = _LAZY_IMPORT.findall(source)
    return {name: home for home, names in imports for name in re.findall(r"\w+", names)}


def _path(key: str) -> Path:
    return cache_folder() / "code" / hashlib.sha256(key.encode()).hexdigest()[:40]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_SIZE, "little")


@cache
def _sweep(folder: Path) -> None:
    """Once in a process, remove the entries that nothing has read for months."""
    oldest = time.time() - _UNUSED_SECONDS
    for entry in folder.iterdir():
        with suppress(OSError):
            status = entry.stat()
            if max(status.st_atime, status.st_mtime) < oldest:
                entry.unlink()
