"""One compiled call: finding a version that fits, running it, and making its changes."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, redirect_stdout
from functools import lru_cache
from time import perf_counter
from typing import Any, NamedTuple

from clew._compile.decorator.call_memory import Version
from clew._compile.decorator.context import MISMATCH
from clew._compile.decorator.running import Run
from clew._compile.decorator.translation import CallTranslation, translations
from clew._compile.decorator.wrapper import ABSENT
from clew._compile.status import LONG_PRODUCTS, LONG_SHIFTS
from clew._core.garbage import collection_paused
from clew._core.lazy import lazy_module
from clew._run.tiering import warn_interpreted

_resuming = lazy_module("clew._compile.decorator.resuming")
_MOST_VERSIONS = 8


class Outcome(NamedTuple):
    #: ABSENT if the call must be interpreted. For a generator, its `GeneratorRun`.
    result: Any = ABSENT
    #: The seconds that were lost to trying, and those that compiling is likely to have saved.
    cost: float = 0.0
    gain: float = 0.0
    #: Characters that were printed already, and that the interpreter would print again.
    printed: int = 0
    is_hopeless: bool = False


def call(wrapper: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
    """Run a call of a decorated function compiled."""
    steps, keywords = (wrapper, *args, *kwargs.values()), tuple(kwargs)
    began, printed = perf_counter(), 0
    versions = _versions_of(id(wrapper.__wrapped__.__code__), len(steps), keywords)
    untried, more = versions[::-1], None
    while True:
        if not untried:
            more = more or translations(steps, keywords, frozenset())
            if (newest := _next_version(more, steps[0].__name__)) is None:
                break
            if len(versions) < _MOST_VERSIONS:
                began = perf_counter()  # the first few are not held against the function
            untried, versions[:] = [newest], [newest, *versions[: _MOST_VERSIONS - 1]]
        version = untried.pop()
        if (found := version.guards(steps)) is None:
            continue
        if version.translation.refusal:
            return Outcome(is_hopeless=True)
        is_generator = version.translation.is_generator
        run = (_resuming.GeneratorRun if is_generator else Run)(version, steps, found, printed)
        status, printed = run.complete(), run.printed
        if not status:
            cost = perf_counter() - began - run.seconds - run.seconds_making_room
            return Outcome(run if is_generator else run.result, cost, run.python_seconds() - cost)
        if status in (LONG_SHIFTS, LONG_PRODUCTS) and status not in version.translation.longs:
            versions[:] = [each for each in versions if each is not version]
            untried, more = [], translations(steps, keywords, version.translation.longs | {status})
        elif status != MISMATCH:
            break
    cost = perf_counter() - began
    return Outcome(ABSENT, cost, -cost, printed)


def _next_version(more: Iterator[CallTranslation], name: str) -> Version | None:
    with collection_paused():
        if (translation := next(more, None)) is None:
            return None
    if refusal := translation.refusal:
        advice = f"clew.explain({name}, ...) lists what does not compile."
        warn_interpreted(f"`{name}`", refusal.reason, advice, refusal.filename, refusal.line)
    return Version(translation)


@lru_cache(maxsize=256)
def _versions_of(_code: int, _count: int, _keywords: tuple[str, ...]) -> list[Version]:
    """The versions of a function, the latest first. The closures of one function share them.

    Code is slow to hash. Its `id` will do, since each version's guards look at the code again.
    """
    return []


def without_repeating(count: int) -> AbstractContextManager[Any]:
    """Drop the next `count` characters that are printed."""
    return redirect_stdout(_Remainder(sys.stdout, count))


class _Remainder:
    def __init__(self, stream: Any, count: int) -> None:
        self._stream, self._count = stream, count

    def write(self, text: str) -> int:
        self._stream.write(text[self._count :])
        self._count = max(0, self._count - len(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
