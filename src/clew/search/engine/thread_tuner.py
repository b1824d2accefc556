"""How many threads the next slice should have."""

from clew._run.job import SLICE_SECONDS

_MOST_THREADS = 16  # more would only wait for the leader's commits
_NODES_PER_THREAD = 64
_FIRST_INTERVAL = 8
_CLEARLY = 1.1


class ThreadTuner:
    """Uses the threads that there is work for, unless one alone proves faster.

    It can be, if moves are cheap and the cores are busy or share no cache. So now and then a slice
    is done the other way, and less often each time that this loses.
    """

    def __init__(self, most: int) -> None:
        self.threads, self._most = 1, min(most, _MOST_THREADS)
        self._is_alone = False
        self._interval = self._slices_to_trial = _FIRST_INTERVAL
        self._pace = 0.0

    def note(self, expanded: int, refills: int, seconds: float) -> None:
        """Learn from a slice."""
        if expanded == 0:
            return
        worth = max(1, min(self._most, expanded // (refills + 1) // _NODES_PER_THREAD))
        if worth > 1 and seconds > SLICE_SECONDS / 4:
            self._compare(expanded / seconds * (1 if self.threads == 1 else _CLEARLY))
        self.threads = 1 if self._is_alone != (self._slices_to_trial == 0) else worth

    def _compare(self, pace: float) -> None:
        if self._slices_to_trial:
            self._pace = pace
            self._slices_to_trial -= 1
            return
        self._is_alone ^= pace > self._pace
        # Working alone can lose far more than it can gain, so it is doubted sooner.
        self._interval = _FIRST_INTERVAL if self._is_alone else 2 * self._interval
        self._slices_to_trial = self._interval // 2 if self._is_alone else self._interval
