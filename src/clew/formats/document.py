"""A file's bytes as lines of text. A place in it is an offset, which an error turns into a line."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from clew._core.errors import InputError
from clew.formats.source import NOT_TEXT, Content, Source, error_at, name_of, read_content

MAX_LINES = 4_000_000

_LONGEST_LINE = 64 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")


class Document:
    """UTF-8 text with any line ends. Other bytes pass as surrogates, as in `os.fsdecode`."""

    def __init__(self, content: Content, name: str, limits_lines: bool = True) -> None:
        self.content, self.name, self._limits_lines = content, name, limits_lines
        if content[:4] in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            cause = "a workbook or a zip archive, which is not read; save it as CSV, or unpack it"
            raise InputError(f"{name} looks like {cause}")
        self.start = len(BOM_UTF8) if content[: len(BOM_UTF8)] == BOM_UTF8 else 0
        self.newline = b"\n" if content.find(b"\n") >= 0 else b"\r"

    def blocks(self, size: int, start: int = 0) -> Iterator[tuple[int, int]]:
        """The bounds of stretches of whole lines, of about `size` bytes each."""
        first = max(start, self.start)
        while first < len(self.content):
            stop = self.content.find(self.newline, first + size) + 1 or len(self.content)
            if stop - first > size + _LONGEST_LINE:
                raise self.error(first + size, f"is over the limit of {_LONGEST_LINE >> 20} MiB")
            yield first, stop
            first = stop

    def lines(self, start: int = 0) -> Iterator[tuple[int, str]]:
        """Where each line begins that is not empty or a Markdown fence, and its text."""
        count = 0
        for at, stop in self.blocks(1 << 14, start):
            block = self.content[at:stop]
            if b"\0" in block:
                raise self.error(at + block.index(b"\0"), NOT_TEXT)
            lines = block.splitlines(keepends=True)
            if (count := count + len(lines)) > MAX_LINES and self._limits_lines:
                raise InputError(f"{self.name} is over the limit of {MAX_LINES:,} lines")
            for line in lines:
                if (text := line.rstrip(b"\r\n")) and not text.startswith(b"```"):
                    yield at, text.decode(errors="surrogateescape")
                at += len(line)

    def text(self) -> str:
        """The whole text, with `\\n` for every line end."""
        content = self.content[self.start :]
        text = content.decode(errors="surrogateescape")
        if "\0" in text or not is_decoded(text):
            places = (at for at, line in self.lines() if not is_decoded(line))
            raise self.error(next(places, 0), NOT_TEXT)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def error(self, at: int, cause: str) -> InputError:
        """The error for a fault in the line that holds this place."""
        line = 1
        for first in range(0, at, _LONGEST_LINE):
            # With one more byte, so that no line end is cut in two.
            part = self.content[first : min(first + _LONGEST_LINE + 1, at)]
            counts = (part.count(end, 0, _LONGEST_LINE) for end in (b"\n", b"\r"))
            line += sum(counts) - part.count(b"\r\n")
        return error_at(self.name, line, cause)


def read_text(source: Source, limit: int) -> str:
    """Read UTF-8 text of up to `limit` bytes, with no byte-order mark and `\\n` for line ends."""
    return Document(read_content(source, limit), name_of(source)).text()


def is_decoded(text: str) -> bool:
    """Whether a text came from valid UTF-8."""
    return text.isascii() or not _UNDECODED.search(text)
