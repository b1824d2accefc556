"""`clew.compiled` against the textbook C++, and against the same function undecorated."""

import functools
import random
import subprocess
import threading
import time
from contextlib import suppress

import clew
from benchmarks.harness import Bench, Race, Skipped, Timed, row
from benchmarks.rows.judge import is_right, legal_inputs
from benchmarks.scripts import run_textbook
from clew import judge

_PATIENCE_SECONDS, _REPEAT_SECONDS = 3, 0.05


def finish_compiling(bench: Bench, call) -> None:
    """Call again, and wait for the thread that then optimises the code."""
    with bench.setup("second call and optimising"):
        call()
        for thread in threading.enumerate():
            if thread.name == "clew-optimise":
                thread.join()


@row("compiled/textbook", goal=1, cases=judge.NAMES)
def textbook(bench: Bench, name: str) -> Race:
    """The search alone, on the input that takes C++ longest of those that it finishes soon."""
    program, texts = bench.cpp("judge"), legal_inputs(name, 1, 4)
    with suppress(Skipped):
        texts += [file.read_text() for file in bench.data(f"../judge/cases/{name}").glob("*.in")]

    def in_cpp(text: str, timeout: float | None = None) -> Timed:
        try:
            command = [program, name, "timed"]
            output = subprocess.check_output(command, input=text, text=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            return Timed("", -1.0)
        answer, _, seconds = output.rstrip().rpartition("\n")
        return Timed(answer, float(seconds))

    def in_python(text: str) -> Timed:
        """The least of the runs that begin within a short time, which is how C++ times itself."""
        end = time.perf_counter() + _REPEAT_SECONDS
        runs = [run_textbook(name, text)]
        while time.perf_counter() < end:
            runs.append(run_textbook(name, text))
        return min(runs, key=lambda run: run.seconds)

    text = max(texts, key=lambda text: in_cpp(text, _PATIENCE_SECONDS).seconds)
    with bench.setup("first call"):
        run_textbook(name, text)
    finish_compiling(bench, lambda: run_textbook(name, text))
    return Race(
        ours=lambda: in_python(text),
        peers={"C++": lambda: in_cpp(text)},
        agree=lambda ours, theirs: is_right(name, text, theirs, ours),
        threads=(1, 1),
    )


def knapsack(memoised):
    rng = random.Random(0)
    weights, values = (rng.choices(range(10, 100), k=100) for _ in range(2))

    @memoised
    def best(i, room):
        if i == len(weights):
            return 0
        skip = best(i + 1, room)
        return skip if weights[i] > room else max(skip, values[i] + best(i + 1, room - weights[i]))

    def solve():
        best.cache_clear()
        return best(0, 2500)

    return solve


def springs(memoised):
    """A thousand calls that share one memo: the ways to fit runs into a row of unknown cells."""
    rng = random.Random(0)
    rows = ["".join(rng.choices("?????????.#", k=110)) for _ in range(1000)]
    runs = [tuple(rng.choices((1, 2, 3), k=20)) for _ in rows]

    @memoised
    def ways(text, runs):
        if not runs:
            return int("#" not in text)
        size = runs[0]
        if len(text) < size:
            return 0
        total = ways(text[1:], runs) if text[0] != "#" else 0
        if "." not in text[:size] and text[size : size + 1] != "#":
            total += ways(text[size + 1 :], runs[1:])
        return total

    def solve():
        ways.cache_clear()
        return sum(map(ways, rows, runs))

    return solve


def queens(decorator):
    n, columns, rising, falling = 11, set(), set(), set()

    @decorator
    def place(row):
        count = int(row == n)
        for c in range(n):
            if c not in columns and row + c not in rising and row - c not in falling:
                columns.add(c), rising.add(row + c), falling.add(row - c)
                count += place(row + 1)
                columns.remove(c), rising.remove(row + c), falling.remove(row - c)
        return count

    return lambda: place(0)


def tiny(decorator):
    successor = decorator(lambda number: number + 1)
    return lambda: sum(map(successor, range(100_000)))


JOBS = {job.__name__: job for job in (knapsack, springs, queens, tiny)}


@row("compiled/python", cases=JOBS)
def against_python(bench: Bench, name: str) -> Race:
    has_memo = name in ("knapsack", "springs")
    ours = JOBS[name](clew.compiled(memo=has_memo))
    with bench.setup("first call"):
        ours()
    finish_compiling(bench, ours)
    plain = JOBS[name](functools.cache if has_memo else lambda function: function)
    return Race(ours=ours, peers={"Python": plain}, threads=(1, 1))
