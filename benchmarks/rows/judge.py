"""The judge problems at their largest, and stress testing."""

import time
from itertools import count, islice

from benchmarks.harness import Bench, Race, output_of, row
from clew import judge, stress
from clew.judge.random_source import RandomSource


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
