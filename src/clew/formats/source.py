"""Opening what a user names: a path, `-` for standard input, or a gzipped file."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import BinaryIO, TypeAlias, cast

from clew._core.errors import InputError

Source: TypeAlias = str | os.PathLike[str]

_BLOCK = 1 << 22
_BOM = b"\xef\xbb\xbf"


def name_of(source: Source) -> str:
    """How messages refer to `source`."""
    return "standard input" if source == "-" else os.fspath(source)


def suffix_of(source: Source) -> str:
    """The extension that tells the format: in lower case, and without a last `.gz`."""
    return PurePath(os.fspath(source).lower().removesuffix(".gz")).suffix


@contextmanager
def open_source(source: Source) -> Iterator[BinaryIO]:
    """Open `source` as bytes. A failure to read it, then or later, is an `InputError`."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a file name, not {type(source).__name__}")
    try:
        with ExitStack() as opened:
            file = sys.stdin.buffer if source == "-" else opened.enter_context(open(source, "rb"))
            if _is_gzipped(source):
                file = cast(BinaryIO, opened.enter_context(gzip.GzipFile(fileobj=file)))
            yield file
    except BrokenPipeError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name_of(source)}: cannot be read: {cause}") from None


def read_bytes(source: Source, limit: int) -> bytes:
    """Read all of `source`, or refuse it if it holds over `limit` bytes once unpacked."""
    too_large = f"is over the limit of {limit / 2**20:,.0f} MiB"
    with open_source(source) as file:
        stated = 0 if source == "-" else os.fstat(file.fileno()).st_size
        if stated > limit:
            raise InputError(f"{name_of(source)} {too_large}")
        blocks, size = [], 0
        while block := file.read(max(_BLOCK, stated - size)):
            size += len(block)
            if size > limit:
                raise InputError(f"{name_of(source)} {too_large}")
            blocks.append(block)
    return b"".join(blocks)


def read_text(source: Source, limit: int) -> str:
    """Read UTF-8 text, without its byte-order mark and with `\\n` for every line end."""
    text = decoded(read_bytes(source, limit), name_of(source))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text_bytes(source: Source, limit: int) -> bytes:
    """Like `read_text`, but as UTF-8 bytes for a kernel to scan, and with line ends untouched."""
    content = read_bytes(source, limit).removeprefix(_BOM)
    if not content.isascii():
        decoded(content, name_of(source))
    return content


def decoded(content: bytes, name: str) -> str:
    """Turn bytes into text, or name the line that is not UTF-8."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text; save it as UTF-8") from None


def _is_gzipped(source: Source) -> bool:
    return os.fspath(source).lower().endswith(".gz")
