"""Opening what a user names: a path, `-` for standard input, or a gzipped file."""

import gzip
import io
import mmap
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import PurePath
from typing import BinaryIO, TypeAlias, cast

from clew._core.errors import InputError

Source: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = bytes | mmap.mmap

NOT_TEXT = "not UTF-8 text; unpack it, or save it as UTF-8"

_BLOCK = 1 << 22
# Real data this large does not pack this well, so a small file cannot fill the memory.
_FREELY_UNPACKED, _MOST_SWELLING = 256 * 2**20, 100


def name_of(source: Source) -> str:
    """How messages refer to `source`."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a file name, not {type(source).__name__}")
    return "standard input" if source == "-" else os.fsdecode(source)


def suffix_of(source: Source) -> str:
    """The extension that tells the format: in lower case, and without a last `.gz`."""
    return PurePath(name_of(source).lower().removesuffix(".gz")).suffix


def is_gzipped(source: Source) -> bool:
    return name_of(source).lower().endswith(".gz")


def error_at(name: str, line: int, cause: str) -> InputError:
    """The error for a fault in a line of a file."""
    return InputError(f"{name}, line {line}: {cause}")


@contextmanager
def open_source(source: Source) -> Iterator[BinaryIO]:
    """Open `source` as bytes. A failure to read it, then or later, is an `InputError`."""
    name = name_of(source)
    if "\0" in name or (source == "-" and not hasattr(sys.stdin, "buffer")):
        raise InputError(f"{name}: cannot be opened")
    try:
        with ExitStack() as opened:
            file = sys.stdin.buffer if source == "-" else opened.enter_context(open(source, "rb"))
            if is_gzipped(source):
                file = cast(BinaryIO, opened.enter_context(gzip.GzipFile(fileobj=file)))
            yield file
    except BrokenPipeError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be read: {cause}") from None


def read_content(source: Source, limit: int) -> Content:
    """All of `source`, unless it holds over `limit` bytes once unpacked. A large file is mapped."""
    too_large = InputError(f"{name_of(source)} is over the limit of {limit / 2**20:,.0f} MiB")
    with open_source(source) as file:
        stored = 0 if source == "-" else os.fstat(file.fileno()).st_size
        if stored > limit:
            raise too_large
        if stored >= _BLOCK and not is_gzipped(source):
            with suppress(OSError, ValueError):  # some file systems cannot map
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        content = io.BytesIO()
        # One read at a time, so that the first Ctrl-D ends a terminal's input.
        while block := cast(io.BufferedReader, file).read1(_BLOCK):
            content.write(block)
            if content.tell() > limit:
                raise too_large
            check_swelling(source, file)
    return content.getvalue()


def check_swelling(source: Source, file: BinaryIO) -> None:
    """Refuse a gzipped file if what has been read of it is out of all proportion to its size."""
    unpacked = file.tell() if is_gzipped(source) else 0
    if unpacked > _FREELY_UNPACKED:
        packed = os.lseek(file.fileno(), 0, os.SEEK_CUR)
        if unpacked > _MOST_SWELLING * packed:
            raise InputError(
                f"{name_of(source)} is over the limit of {_FREELY_UNPACKED >> 20} MiB for a file"
                f" that unpacks to over {_MOST_SWELLING} times its size; unpack it first"
            )
