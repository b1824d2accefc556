"""How a translation or a compiled step says that it cannot go on."""

from clew._run.tiering import CompileRefusal

FULL = -1
"""The records do not fit the room given. Call again with more."""

DEOPT = -2
"""Python must decide: an overflow, an exception or a very long loop. Start again, interpreted."""

LONG_SHIFTS, LONG_PRODUCTS = -3, -4
"""A `<<` or a constant, or else a `*`, outgrew 64 bits. Start again with `Program.widened`."""

WIDER = -5
"""This code and all below it: a tuple outgrew its slots. Start again with `Program.widened`."""


class Uncompilable(CompileRefusal):
    """Code or a state that has no compiled form. Without a file, no one line is to blame."""

    def __init__(self, reason: str, filename: str | None = None, line: int = 0) -> None:
        super().__init__(reason, filename, line)
        self.reason, self.filename, self.line = reason, filename, line

    def __str__(self) -> str:
        return f"{self.filename}, line {self.line}: {self.reason}" if self.filename else self.reason


class Unsupported(Exception):
    """An operation has no compiled form. The machine adds the line, making it `Uncompilable`."""


class Raises(Exception):
    """The path being translated cannot go on: if it is ever taken, the step returns `status`."""

    def __init__(self, status: int = DEOPT) -> None:
        self.status = status


class Restart(Exception):
    """Something was learned that makes the code translated so far wrong."""
