"""How a translation or a compiled step says that it cannot go on."""

from clew._run.tiering import CompileRefusal

FULL = -1
"""The records do not fit the room given. Call again with more."""

DEOPT = -2
"""Python must decide: there was an overflow or an exception. Start again, interpreted."""

LONG_SHIFTS, LONG_PRODUCTS = -3, -4
"""A `<<` or a constant, or else a `*`, outgrew 64 bits. Start again with `Program.widened`."""

WIDER = -5
"""This code and all below it: a state outgrew its layout. Start again with `Program.widened`."""


INTERRUPTED = -(1 << 40)
"""A poll raised. `call_step` passes the exception on, so no engine sees this code."""

GENERAL_FIX = "write this step with numbers, strings, tuples, lists, sets, dicts and plain classes"
CALL_FIX = "write out what it does, or compute a table of its results before the search"
PURITY_FIX = "return what it computes in place of storing it, and count with `stats=`"


class Uncompilable(CompileRefusal):
    """Code or a state that has no compiled form. Without a file, no one line is to blame."""

    def __init__(
        self, reason: str, fix: str = GENERAL_FIX, filename: str | None = None, line: int = 0
    ) -> None:
        super().__init__(reason, fix, filename, line)
        self.reason, self.fix, self.filename, self.line = reason, fix, filename, line

    def __str__(self) -> str:
        return f"{self.filename}, line {self.line}: {self.reason}" if self.filename else self.reason


class Unsupported(Exception):
    """An operation has no compiled form. The translator adds the line, making it `Uncompilable`."""

    def __init__(self, reason: str, fix: str = GENERAL_FIX) -> None:
        super().__init__(reason, fix)
        self.reason, self.fix = reason, fix

    def __str__(self) -> str:
        return self.reason


class TooComplex(Unsupported):
    """No one operation is at fault, but the paths through the code as a whole."""


Cause = type[BaseException] | str | None
"""Why a path ends: the exception that Python is sure to raise there, or else a description."""

OVERFLOW = "an integer outgrew the bits that it was compiled for"


class Raises(Exception):
    """The path being translated cannot go on. If it is ever taken, the step returns `status`.

    If the `cause` is an exception that the user's code catches, the path leads to that handler.
    """

    def __init__(self, cause: Cause = None, status: int = DEOPT) -> None:
        self.cause, self.status = cause, status


class Thrown(Raises):
    """A `raise` that is sure to match Python's, though it may be in the prelude."""


class Restart(Exception):
    """Something was inferred that makes it pointless to finish this pass of the translation."""
