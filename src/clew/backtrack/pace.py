"""Finds out whether compiled code is slower than the interpreter, in processor time.

It can be, as it copies and hashes a long string that Python would only refer to.
"""

from collections.abc import Callable
from dataclasses import replace
from time import thread_time

from clew._core.problem import State
from clew._run.limits import Budget
from clew._run.tiering import SECONDS_ON_TRIAL, SHARE_TO_LOSE
from clew.backtrack.interpreted import InterpretedDFS
from clew.backtrack.problem import Aim, Problem
from clew.backtrack.siblings import Siblings
from clew.backtrack.stack import EXPANDED, NO_ENTRIES, Findings, Stack

_ENDLESS = 1 << 62


class Pace:
    """The seconds that each engine takes to expand a state."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._interpreted_seconds, self._interpreted = 0.0, 0
        self._all_seconds, self._all_states = 0.0, 0  # in compiled code
        self._seconds, self._states = 0.0, 0  # of those, since it was last judged

    @property
    def patience(self) -> float:
        """The seconds that compiled code may lose at one stretch."""
        worth = self.worth(self._interpreted + self._all_states)
        return max(SECONDS_ON_TRIAL, self._interpreters_pace, SHARE_TO_LOSE * worth)

    @property
    def _interpreters_pace(self) -> float:
        return self._interpreted_seconds / max(1, self._interpreted)

    def worth(self, states: int) -> float:
        """How long the interpreter would take to expand so many states."""
        return states * self._interpreters_pace

    def note_interpreted(self, states: int, seconds: float) -> None:
        self._interpreted_seconds += seconds
        self._interpreted += states

    def note_compiled(self, states: int, seconds: float) -> None:
        """No one long pause, as for linking a kernel, should count for much."""
        seconds = min(seconds, SECONDS_ON_TRIAL / 2 + self.worth(states))
        self._all_seconds, self._all_states = self._all_seconds + seconds, self._all_states + states
        self._seconds, self._states = self._seconds + seconds, self._states + states

    def is_losing(
        self, problem: Problem, sample: Callable[[], list[State]], best: Findings
    ) -> bool:
        """Whether compiled code has lately been slower than the interpreter was at first.

        States may have become slower for both, so the interpreter is tried on a `sample` too.
        """
        if self._seconds < max(SECONDS_ON_TRIAL, SHARE_TO_LOSE * self._all_seconds):
            return False
        pace, seconds = self._seconds / max(1, self._states), SHARE_TO_LOSE * self._seconds
        self._seconds, self._states = 0.0, 0
        if not self._interpreted_seconds or pace <= self._interpreters_pace:
            return False
        if problem.cost is None:
            problem = replace(problem, aim=Aim.COUNT)  # which goes on past a goal
        siblings = Siblings(problem, self._budget)
        trial, began = (
            InterpretedDFS(problem, Stack.of(sample()), NO_ENTRIES, siblings),
            thread_time(),
        )
        try:
            states = trial.advance(best, _ENDLESS, seconds).counters[EXPANDED]
        except Exception:  # it is not due yet, and a limit will be met again
            return False
        return thread_time() - began < pace * states
