"""Differential testing: generate inputs, compare a program's output with clew's, and shrink."""

import hashlib
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from clew import judge
from clew._core.checks import not_negative, whole_number
from clew._core.errors import InputError, LimitReached
from clew._run.limits import Budget
from clew.stress.process import run_program
from clew.stress.shrink import shrink

_SMALL = 14  # the size that counts grow to, before the last runs stretch them to the limits
_TRIES = 30  # to make one new legal input; a problem such as queens has only a few in all
_CLEW_SECONDS = 20.0  # enough to compile and then solve; an input that needs more is left out


@dataclass(frozen=True)
class Failure:
    """A legal input on which the program goes wrong."""

    kind: str
    """One of "wrong answer", "crash", "time-out" and "too much output"."""
    detail: str
    input: str
    expected: str
    output: str
    errors: str
    """The end of the program's standard error."""
    minimal: bool = False
    """Whether shrinking ran to its end, so that no single step makes the input simpler."""

    def __repr__(self) -> str:
        detail, text = (it[:80] + "…" * (len(it) > 80) for it in (self.detail, self.input))
        return f"Failure(kind={self.kind!r}, detail={detail!r}, input={text!r})"


@dataclass(frozen=True)
class Report:
    """`runs` inputs were generated from `seed` and tried; only the last can have failed."""

    seed: int
    runs: int
    failure: Failure | None


class _TestCase(NamedTuple):
    case: Any
    text: str
    expected: str


def run(
    name: str,
    command: Sequence[str | os.PathLike[str]],
    *,
    seed: int | None = None,
    runs: int = 500,
    timeout: float = 10,
    max_size: int | None = None,
    shrink_time: float = 30,
    progress: bool = False,
) -> Report:
    """Try `command` on up to `runs` different legal inputs of the problem `name`, small first.

    `command` is a program and its arguments, and may take `timeout` seconds on each input.
    `max_size` lowers the original limits. A failure is shrunk for about `shrink_time` seconds
    at most. The same `seed` and `runs` give the same inputs; with no seed, one is drawn.
    """
    words = _words(command)
    seed = secrets.randbelow(10**6) if seed is None else seed
    shrink_time = not_negative("shrink_time", shrink_time)
    problem = judge.find(name)
    program = _Program(problem, words, not_negative("timeout", timeout))
    tried = 0
    with Budget(progress=progress) as budget:
        for tried, trial in enumerate(_trials(problem, seed, runs, max_size), 1):
            budget.show(lambda: "trying inputs", tried / runs)
            if failure := program.attempt(trial):
                return Report(seed, tried, program.shrunk(trial, failure, shrink_time, budget))
    return Report(seed, tried, None)


def inputs(
    name: str, *, seed: int = 0, runs: int = 500, max_size: int | None = None
) -> Iterator[tuple[str, str]]:
    r"""The inputs that `run` would try, each with clew's answer.

    >>> next(inputs("permutations"))
    ('1\n', '1\n')
    """
    trials = _trials(judge.find(name), seed, runs, max_size)
    return ((trial.text, trial.expected) for trial in trials)


def _words(command: Sequence[str | os.PathLike[str]]) -> list[str]:
    with suppress(TypeError):
        words = [] if isinstance(command, str | Set | Mapping) else list(map(os.fsdecode, command))
        if words and "\0" not in "".join(words):
            return words
    raise InputError(f"command must be a list of a program and its arguments, not {command!r}")


def _trials(
    problem: judge.Problem[Any], seed: int, runs: int, max_size: int | None
) -> Iterator[_TestCase]:
    seed, runs = whole_number("seed", seed), whole_number("runs", runs, 1)
    cap = None if max_size is None else whole_number("max_size", max_size, 1)
    seen: set[bytes] = set()

    def fresh(index: int) -> _TestCase | None:
        size, reach = _scale(index, runs)
        for attempt in range(_TRIES):  # tiny inputs soon run out, so later tries grow
            source = judge.RandomSource((seed, index, attempt), size + attempt // 6, reach, cap)
            if trial := _if_new_and_legal(problem, problem.input_format.random(source), seen):
                return trial
        return None

    return filter(None, map(fresh, range(runs)))


def _scale(index: int, runs: int) -> tuple[int, float]:
    """The size and reach of a run. The last tenth are large, and a fifth of those the largest."""
    large = -(-runs // 10)
    small = runs - large
    if index < small:
        return 1 + _SMALL * index // small, 0
    return _SMALL, min(1, 1.25 * (index - small + 1) / large)


def _if_new_and_legal(problem: judge.Problem[Any], case: Any, seen: set[bytes]) -> _TestCase | None:
    text = problem.input_format.write(case)
    if _digest(text) in seen:
        return None
    seen.add(_digest(text))
    try:
        expected = problem.answer_if_legal(text, time_limit=_CLEW_SECONDS)
    except LimitReached:
        return None
    return None if expected is None else _TestCase(case, text, expected)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


@dataclass(frozen=True)
class _Program:
    """The program under test."""

    problem: judge.Problem[Any]
    command: list[str]
    timeout: float

    def attempt(self, trial: _TestCase) -> Failure | None:
        most_output = 4 * len(trial.expected) + (1 << 20)
        output, errors, kind, detail = run_program(
            self.command, trial.text, self.timeout, most_output
        )
        if kind is None:
            fault = self.problem.fault(trial.case, trial.expected, output)
            if fault is None:
                return None
            kind, detail = "wrong answer", fault
        return Failure(kind, detail, trial.text, trial.expected, output, errors)

    def shrunk(self, first: _TestCase, failure: Failure, seconds: float, budget: Budget) -> Failure:
        """The simplest failure of the same kind that can be reached from `first`."""
        seen = {_digest(first.text)}

        def fails(case: Any) -> bool:
            nonlocal failure
            budget.show(lambda: f"{failure.kind}: shrinking {len(failure.input):,} characters")
            trial = _if_new_and_legal(self.problem, case, seen)
            other = self.attempt(trial) if trial else None
            if other is None or other.kind != failure.kind:
                return False
            failure = other
            return True

        minimal = shrink(first.case, self.problem.input_format.simpler, fails, seconds)
        return replace(failure, minimal=minimal)
