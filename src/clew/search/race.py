"""Keeps a compiled search from losing to the interpreter that it took over from.

Compiled code can be the slower. It copies and hashes a long string that Python would only refer to,
and it lists a state's moves where Python stops at a goal. Both engines expand the same states in
the same order, so the interpreter's times say what each stretch of the search is worth. Whenever
compiled code has taken longer than that, the interpreter gets a turn, and may finish first.
"""

from bisect import bisect_left
from collections.abc import Callable
from time import thread_time
from typing import Generic, TypeVar

from clew._core.errors import Deoptimize
from clew._run.tiering import SECONDS_ON_TRIAL, SHARE_TO_LOSE, SLOWER
from clew.search.engine.base import NEVER, RUNNING, Engine

Kind = TypeVar("Kind", bound=Engine)

_SECONDS_TO_SETTLE = 0.15  # wide states begin slowly, while their packing is still being widened


class Race(Generic[Kind]):
    """The interpreted engine, and how compiled code stands against it, in processor time."""

    def __init__(self, interpreter: Kind) -> None:
        self.interpreter = interpreter
        #: How the interpreter's last slice ended.
        self.status = RUNNING
        # After each of its slices, how far it had come, and the seconds that it had taken.
        self._progress, self._seconds = [0], [0.0]
        self._compiled_progress, self._compiled_seconds, self._credit = 0, 0.0, 0.0
        self._is_off = False

    def interpret(self, effort: int) -> int:
        """Advance the interpreter by a slice."""
        began = thread_time()
        self.status = self.interpreter.advance(effort)
        self._seconds.append(self._seconds[-1] + thread_time() - began)
        self._progress.append(self.interpreter.progress)
        return self.status

    def referee(self, compiled: Engine, may_go_on: Callable[[], bool]) -> Callable[[], None]:
        """A function to call often while an engine runs. It raises `Deoptimize` if that loses.

        The interpreter leaves the race if, after one of its slices, `may_go_on` is false.
        """
        last = thread_time()

        def check() -> None:
            nonlocal last
            if not self._is_off:
                # No one long pause, as for linking a kernel, should decide the race.
                self._charge(compiled.progress, min(thread_time() - last, SECONDS_ON_TRIAL / 2))
                if self._compiled_seconds > SECONDS_ON_TRIAL and self._credit < 0:
                    self._take_turn(may_go_on)
                last = thread_time()
            if self.status != RUNNING:
                raise Deoptimize(reason=SLOWER)

        return check

    def _charge(self, progress: int, seconds: float) -> None:
        """Work that a wider program does over again earns nothing."""
        before = self._worth(self._compiled_progress)
        self._compiled_progress = max(self._compiled_progress, progress)
        self._compiled_seconds += seconds
        worth = self._worth(self._compiled_progress)
        most = max(SECONDS_ON_TRIAL, SHARE_TO_LOSE * worth)
        self._credit = min(self._credit + worth - before - seconds, most)

    def _take_turn(self, may_go_on: Callable[[], bool]) -> None:
        is_ahead = self._progress[-1] >= self._compiled_progress
        worth = max(self._worth(self._compiled_progress), _SECONDS_TO_SETTLE)
        if is_ahead and worth < self._compiled_seconds:
            raise Deoptimize(reason=SLOWER)
        until, self._credit = self._seconds[-1] - self._credit / SHARE_TO_LOSE, 0.0
        self._is_off = True  # in case the user's functions poll
        while self._seconds[-1] < until and self.interpret(NEVER) == RUNNING:
            if not may_go_on():
                return
        self._is_off = False

    def _worth(self, progress: int) -> float:
        """How long the interpreter took to come so far, or would at the pace of its later half."""
        marks, seconds = self._progress, self._seconds
        high = min(max(1, bisect_left(marks, progress)), len(marks) - 1)
        low = high - 1 if progress <= marks[-1] else high // 2
        pace = (seconds[high] - seconds[low]) / max(1, marks[high] - marks[low])
        return seconds[low] + pace * (progress - marks[low])
