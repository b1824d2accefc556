"""A problem: its input format, its adapter, and which outputs count as right."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from typing import IO, Generic, Protocol, TypeVar

import numpy as np

from clew._core.cancellation import checking
from clew._core.errors import InputError, LimitReached
from clew._core.messages import shown
from clew._run.limits import Budget
from clew.formats import write_rows
from clew.judge.inputs.base import InputFormat
from clew.judge.tokens import Tokens

T = TypeVar("T")

Lines = Iterable[object]
"""What an adapter yields: each item is printed as a line, and an array as a line a row."""
TimeLeft = Callable[[], float | None]
"""Gives the `time_limit` for an adapter's next search, so that all its searches share one."""
Check = Callable[[T, list[str], list[str]], str | None]
"""Given a case, clew's output and another, both as tokens: what is wrong with the other."""


def same_tokens(_case: object, expected: list[str], actual: list[str]) -> str | None:
    """The check for a problem with one right answer."""
    if expected == actual:
        return None
    for place, (wanted, given) in enumerate(zip(expected, actual, strict=False), 1):
        if wanted != given:
            return f"token {place} should be {shown(wanted)}, not {shown(given)}"
    return f"the number of tokens should be {len(expected)}, not {len(actual)}"


class Problem(Generic[T]):
    """One judge problem, made by `problem`."""

    def __init__(
        self,
        adapter: Callable[..., Lines],
        input_format: InputFormat[T],
        check: Check[T],
        promise: Callable[[list[str]], bool] | None,
        open_ended: bool,
    ) -> None:
        self.name = adapter.__name__.replace("_", "-")
        self.summary = (adapter.__doc__ or "").partition("\n")[0]
        self.input_format = input_format
        self._adapter, self._check = adapter, check
        self._promise, self._open_ended = promise, open_ended

    def __repr__(self) -> str:
        return f"<Problem {self.name}: {self.summary}>"

    def read(self, text: str) -> T:
        """Parse a whole input, or raise `InputError`."""
        if not isinstance(text, str):
            raise InputError(f"text must be a str, not {type(text).__name__}")
        tokens = Tokens(text.removeprefix("\ufeff"))
        case = self.input_format.read(tokens)
        tokens.finish()
        return case

    def print_answer(self, text: str, out: IO[bytes], *, time_limit: float | None = None) -> None:
        """Write the answer to a binary stream, as it is found."""
        budget = Budget(time_limit)

        def time_left() -> float | None:
            return None if time_limit is None else max(0, budget.remaining)

        case = self.read(text)
        items = self._adapter(case, time_left) if self._open_ended else self._adapter(case)
        try:
            with checking(budget.check_time):
                for item in items:
                    budget.check_time()
                    if isinstance(item, np.ndarray):
                        write_rows(out, item)
                    else:
                        out.write(f"{item}\n".encode())
        except LimitReached as reached:
            budget.check_time(reached.partial)  # name the whole limit, not what was left of it
            raise

    def solve(self, text: str, *, time_limit: float | None = None) -> str:
        """The answer as text."""
        out = io.BytesIO()
        self.print_answer(text, out, time_limit=time_limit)
        return out.getvalue().decode()

    def answer_if_legal(self, text: str, *, time_limit: float | None = None) -> str | None:
        """The answer, or None if the input breaks any promise that the original makes."""
        try:
            answer = self.solve(text, time_limit=time_limit)
        except InputError:
            return None
        return answer if self._promise is None or self._promise(answer.split()) else None

    def fault(self, case: T, expected: str, actual: str) -> str | None:
        """What is wrong with the output `actual`, or None if it is as right as `expected`."""
        return self._check(case, expected.split(), actual.split())


def problem(
    input_format: InputFormat[T],
    *,
    check: Check[T] = same_tokens,
    promise: Callable[[list[str]], bool] | None = None,
    open_ended: bool = False,
) -> Callable[[Callable[..., Lines]], Problem[T]]:
    """Make a problem of an adapter, which takes a parsed case and yields the output.

    `check` is needed where several outputs are right. `promise` tests, on the answer's tokens,
    something that the original guarantees and clew can do without. An `open_ended` adapter also
    takes a `TimeLeft`.
    """
    return lambda adapter: Problem(adapter, input_format, check, promise, open_ended)


class _Optimised(Protocol):
    @property
    def optimal(self) -> bool: ...


Best = TypeVar("Best", bound=_Optimised)


def proved(best: Best | None) -> Best:
    """An optimiser's result, unless it was cut off: a judge has no use for a best so far."""
    if best is None or not best.optimal:
        raise LimitReached("the search was cut off before its answer was proved", best)
    return best
