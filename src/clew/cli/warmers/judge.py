"""The judge problems' kernels and move functions."""

from clew import judge
from clew.judge.dice import Dice


def warm() -> None:
    for name in judge.NAMES:
        problem = judge.find(name)
        # Large inputs too, since small ones may be answered without compiling.
        for seed, reach in enumerate([0] * 10 + [1] * 6):
            problem.answer_if_legal(problem.shape.write(problem.shape.random(Dice(seed, 8, reach))))
