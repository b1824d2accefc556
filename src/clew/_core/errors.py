"""What clew raises and warns about."""

from typing import Any


class InputError(ValueError):
    """An argument or a file is not valid. The message names the place and the cause."""


class LimitReached(RuntimeError):
    """A search ran out of time or memory. `partial` holds what was known by then."""

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


class CompileWarning(UserWarning):
    """A function could not be compiled, so its search runs interpreted."""


class MissingExtra(ImportError):
    """An optional dependency is not installed. The message gives the install command."""


class Deoptimize(Exception):
    """A compiled program cannot go on with a search, as when a tuple outgrows its slots.

    `status` is what the compiled step returned. If the engine itself gave up, `reason` says why.
    """

    def __init__(self, status: int = 0, reason: str | None = None) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason
