"""A graph's file as bytes for kernels to scan, with what Python needs to name a place in it."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.source import NOT_TEXT, Source, error_at, line_number, map_bytes, name_of
from clew.formats.tokens import bounds

MAX_BYTES = 2**31 - 1

_LONGEST_LINE = 1 << 16
_LINE_END = re.compile(rb"[\r\n]")
# A whole quoted field. Only one that spans lines is captured.
_QUOTED = re.compile(
    rb'"(?<=[\t,;|\r\n]")(?:(?:[^"\r\n]++|"")*+"|((?:[^"]++|"")*+)"(?=[\t,;|\r\n]|\Z))'
)
#: Stands for a line end within quotes, once `Document.fold_quoted_lines` has been called.
FOLD = b"\x1e"
_FOLDING = bytes.maketrans(b"\r\n", 2 * FOLD)


class Document:
    """The bytes of a file. Places in it are offsets, and pieces of it are spans."""

    def __init__(self, source: Source) -> None:
        self.content: Any = map_bytes(source, MAX_BYTES)
        self.name = name_of(source)
        self._unfolded: Any = None
        self.start = len(BOM_UTF8) if self.content[: len(BOM_UTF8)] == BOM_UTF8 else 0
        if (at := self.content[:4096].find(b"\0")) >= 0:
            raise self.error(at, NOT_TEXT)

    @property
    def text(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.content, np.uint8)

    def lines(self, comments: str = "") -> Iterator[tuple[int, str]]:
        """Where each line begins that is neither blank nor a comment, and its text, stripped."""
        remark = rb"|[%s][^\r\n]*+" % comments.encode() if comments else b""
        next_line = re.compile(rb"(?:\s++%s)*+([^\r\n]{1,%d})" % (remark, _LONGEST_LINE + 1))
        at = self.start
        while line := next_line.match(self.content, at):
            first, at = line.span(1)
            if at - first > _LONGEST_LINE:
                cause = f"is over {_LONGEST_LINE:,} bytes long; put one edge a line"
                raise self.error(first, cause)
            yield first, self.content[first:at].decode(errors="replace").strip()

    def at_line_starts(
        self, pattern: re.Pattern[bytes], start: int = 0, stop: int = MAX_BYTES
    ) -> Iterator[re.Match[bytes]]:
        """The matches that begin a line."""
        for found in pattern.finditer(self.content, start, stop):
            if found.start() == self.start or self.content[found.start() - 1] in b"\r\n":
                yield found

    def fold_quoted_lines(self) -> bool:
        """Join the lines of each quoted field, keeping all places. Say whether there were any."""
        fields = [found.span(1) for found in _QUOTED.finditer(self.content) if found[1]]
        if fields:
            self._unfolded, folded = self.content, bytearray(self.content)
            for first, stop in fields:
                folded[first:stop] = folded[first:stop].translate(_FOLDING)
            self.content = bytes(folded)
        return bool(fields)

    def line_end(self, at: int) -> int:
        end = _LINE_END.search(self.content, at)
        return end.start() if end else len(self.content)

    def line_number(self, at: int) -> int:
        return line_number((self._unfolded or self.content)[:at])

    def error(self, at: int, cause: str) -> InputError:
        return error_at(self.name, self.line_number(at), cause)

    def quote(self, first: int, stop: int) -> str:
        return shown(self.content[first : min(stop, first + 200)].decode(errors="replace"))

    def blame(self, piece: int, cause: str) -> InputError:
        """The error for a span, which is quoted where `cause` has `{}`."""
        first, stop = bounds(int(piece))
        return self.error(first, cause.replace("{}", self.quote(first, stop), 1))
