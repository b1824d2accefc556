"""The judge problems' kernels and move functions."""

from clew import judge
from clew.judge import RandomSource

# Searches long enough that their move functions are compiled, as random ones seldom are.
_LONG = {"catch-cow": "0 100000", "cake": "50000 5"}


def warm() -> None:
    for name in judge.NAMES:
        problem = judge.find(name)
        # Large inputs too, since small ones may be answered without compiling.
        for seed, reach in enumerate([0] * 10 + [1] * 6):
            problem.answer_if_legal(
                problem.input_format.write(
                    problem.input_format.random(RandomSource(seed, 8, reach))
                )
            )
    for name, text in _LONG.items():
        judge.solve(name, text)
