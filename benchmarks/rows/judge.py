"""Start-up, the judge problems at their largest, and stress testing."""

import os
import subprocess
import sys
import time
from itertools import count, islice

from benchmarks.harness import Bench, Race, output_of, row
from clew import judge, stress
from clew.judge.random_source import RandomSource

CLEW = (sys.executable, "-m", "clew")
ONE_KERNEL = """\
import numba

@numba.njit(cache=True)
def double(x):
    return 2 * x

print(double(21))
"""


def legal_inputs(name: str, reach: float, many: int) -> list[str]:
    problem = judge.find(name)
    texts = (
        problem.input_format.write(problem.input_format.random(RandomSource(seed, 8, reach)))
        for seed in count()
    )
    return list(islice((text for text in texts if problem.answer_if_legal(text) is not None), many))


def slowest(name: str, texts: list[str]) -> str:
    def seconds(text: str) -> float:
        began = time.perf_counter()
        judge.solve(name, text)
        return time.perf_counter() - began

    return max(texts, key=seconds)


def is_right(name: str, text: str, expected: str, actual: str) -> bool:
    problem = judge.find(name)
    return problem.fault(problem.read(text), expected, actual) is None


@row("startup", goal=1, cases=["import", "help"])
def startup(bench: Bench, what: str) -> Race:
    command = (*CLEW, "--help") if what == "help" else (sys.executable, "-c", "import clew")
    return Race(
        ours=lambda: output_of(*command),
        peers={"import numpy": lambda: output_of(sys.executable, "-c", "import numpy")},
        agree=lambda ours, _: ("judge" in ours) == (what == "help"),
        threads=(1, 1),
    )


@row("startup/warm", goal=0.77, cases=judge.NAMES)
def small_case(bench: Bench, name: str) -> Race:
    return warm_start(bench, name, slowest(name, legal_inputs(name, 0, 5)))


@row("startup/engine", goal=0.77, cases=["catch-cow", "permutations", "cake"])
def largest_case(bench: Bench, name: str) -> Race:
    """Move functions on inputs large enough that their machine code may be loaded."""
    text = {"catch-cow": "0 100000", "permutations": "7", "cake": "10000 5"}[name]
    return warm_start(bench, name, text)


def warm_start(bench: Bench, name: str, text: str) -> Race:
    script = bench.scratch / "one_kernel.py"
    script.write_text(ONE_KERNEL)
    output_of(sys.executable, script)
    expected = output_of(bench.cpp("judge"), name, stdin=text)
    return Race(
        ours=lambda: output_of(*CLEW, "judge", name, stdin=text),
        peers={"one cached Numba function": lambda: output_of(sys.executable, script)},
        agree=lambda ours, _: is_right(name, text, expected, ours),
        threads=(1, 1),
    )


@row("startup/cold", cases=judge.NAMES)
def cold_start(bench: Bench, name: str) -> Race:
    text = slowest(name, legal_inputs(name, 1, 3))
    folders = (bench.scratch / f"cold-{name}-{number}" for number in count())

    def first_run() -> str:
        environment = {**os.environ, "CLEW_CACHE_DIR": str(next(folders))}
        command = [*CLEW, "judge", name]
        return subprocess.check_output(command, input=text, env=environment, text=True)

    return Race(
        ours=first_run,
        peers={},
        agree=lambda ours, _: ours == judge.solve(name, text),
        warm_up=False,
    )


@row("judge/largest", cases=judge.NAMES)
def largest(bench: Bench, name: str) -> Race:
    """Text to text on the slowest for clew of eight inputs at the original limits."""
    text = slowest(name, legal_inputs(name, 1, 8))
    if name == "knight-tours":  # generated inputs spare a plain search this many large boards
        text = "9\n" + "".join(f"5 6 {row} {column}\n" for row in range(3) for column in range(3))
    program = bench.cpp("judge")
    return Race(
        ours=lambda: judge.solve(name, text),
        peers={"C++": lambda: output_of(program, name, stdin=text)},
        agree=lambda ours, theirs: is_right(name, text, theirs, ours),
    )


@row("judge/hard", cases=["sticks", "knight-tours", "word-chain"])
def hard(bench: Bench, name: str) -> Race:
    """Legal inputs that the C++ does not finish."""
    text, answer = (
        bench.data(f"../judge/hard/{name}/1.{end}").read_text() for end in ("in", "out")
    )
    return Race(
        ours=lambda: judge.solve(name, text),
        peers={},
        agree=lambda ours, _: ours.split() == answer.split(),
    )


@row("wide/judge/word-chain")
def tangled_words(bench: Bench) -> Race:
    """Twenty long words over few letters, in two tangles with one way across."""
    ends = ["aa", "ab", "ba", "bb"] * 2 + ["bc"] * 2 + ["cc", "cd", "dc", "dd"] * 2 + ["ee"] * 2
    text = f"20 {' '.join(first + 'x' * 18 + last for first, last in ends)} a"
    return Race(
        ours=lambda: judge.solve("word-chain", text),
        peers={},
        agree=lambda ours, _: int(ours) == 1 + 19 * (15 + 1 + 16),
        threads=(1, 1),
    )


@row("stress", cases=["ponds", "circuit", "catch-cow", "cable-cars", "sudoku", "toposort"])
def stress_test(bench: Bench, name: str) -> Race:
    """The default 500 runs, on a right C++ program."""
    program = bench.cpp("judge")
    legal_inputs(name, 1, 1)
    return Race(
        ours=lambda: stress.run(name, [program, name], seed=0),
        peers={},
        agree=lambda report, _: report.failure is None,
        warm_up=False,
    )
