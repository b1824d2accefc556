"""States with strings, frozensets, enums and objects, through threads and checkpoints."""

import dataclasses
import enum
import functools
import itertools

import pytest

import clew
from clew import backtrack
from tests.run.test_stopping import time_for


class Step(enum.Enum):
    LEFT, RIGHT, JUMP = -1, 1, 3


@dataclasses.dataclass(frozen=True)
class Walk:
    at: int
    last: Step | None
    seen: frozenset[int]
    text: str


def steps(walk):
    for step, letter in ((Step.LEFT, "l"), (Step.RIGHT, "r"), (Step.JUMP, "j")):
        if (to := walk.at + step.value) not in walk.seen and to > 0:
            yield Walk(to, step, walk.seen | {to}, walk.text + letter)


def score(walk):
    return walk.text.count("l") * 100 - walk.at


WALKS = Walk(0, None, frozenset({0}), ""), steps, lambda walk: len(walk.text) == 12
best_walk = functools.partial(backtrack.maximize, cost=score, route=True)
dominant_walk = functools.partial(best_walk, dominance=lambda w: (w.text[-6:], w.last, w.at))
CALLS = [backtrack.count, best_walk, dominant_walk]


@pytest.mark.parametrize("call", CALLS)
def test_threads_give_the_interpreters_answer(call):
    assert call(*WALKS, compile=True, threads=3) == call(*WALKS, compile=False)


@pytest.mark.parametrize("call", CALLS)
def test_either_engine_resumes_what_the_other_saved(call, tmp_path):
    for stops, compile in enumerate(itertools.cycle([True, False, None])):
        try:
            with time_for(20 + 2**stops):
                answer = call(*WALKS, compile=compile, checkpoint=tmp_path / "saved", threads=2)
        except clew.LimitReached:
            continue
        if getattr(answer, "optimal", True):
            break
    assert stops > 1
    assert answer == call(*WALKS, compile=False)


def test_solutions_lose_nothing_when_sets_change_their_order():
    def spell(state):
        word, left = state
        return [(word + letter, left - {letter}) for letter in left]

    stats, start = clew.Stats(), ("", frozenset("abcdefgh"))
    found = backtrack.solutions(start, spell, lambda state: not state[1], stats=stats)
    assert sorted(word for word, _ in found) == [*map("".join, itertools.permutations("abcdefgh"))]
    assert stats.compiled or "watching" in stats.reason
