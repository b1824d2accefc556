"""The work of a job, done and not yet done, in the order that one thread would do it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Generic

from clew._run.job import Job, Result, Unit


@dataclass(eq=False)
class Entry(Generic[Unit, Result]):
    """A unit to do, and the result of the work between it and the next entry."""

    unit: Unit
    after: Result
    taken: bool = False
    #: It was the first entry when taken, so it ran just as it would have on one thread.
    leading: bool = False
    #: It raised an exception out of turn, which one thread might never have met.
    must_lead: bool = False


class Agenda(Generic[Unit, Result]):
    """Hands out units and merges their results, so that no schedule changes the answer.

    It does no locking of its own.
    """

    def __init__(
        self, job: Job[Unit, Result], settled: Result, entries: Iterable[tuple[Unit, Result]]
    ) -> None:
        self.job = job
        #: The result of all the work before the first entry.
        self.settled = settled
        self.entries = [Entry(unit, after) for unit, after in entries]

    def take(self, wanted: int) -> tuple[Entry[Unit, Result], Result] | None:
        """Take the earliest waiting entry, with the result so far of the work before it.

        Only the first `wanted` entries are offered, and it is split if there are fewer.
        """
        before = self.settled
        for place, entry in enumerate(self.entries[:wanted]):
            if entry.must_lead and place > 0:
                return None
            if not entry.taken:
                if len(self.entries) < wanted:
                    self._split(place)
                entry.taken, entry.leading = True, place == 0
                return entry, before
            before = self.job.merge(before, entry.after)
        return None

    def finish(self, entry: Entry[Unit, Result], result: Result, rest: Unit | None) -> None:
        """Record a slice's result, and put back what is left of its unit."""
        if entry not in self.entries:
            return  # an earlier result made it needless
        place = self.entries.index(entry)
        if self.job.settles(result):
            del self.entries[place:]
        elif rest is None:
            del self.entries[place]
            result = self.job.merge(result, entry.after)
        else:
            entry.unit, entry.taken, entry.must_lead = rest, False, False
        if place == 0:
            self.settled = self.job.merge(self.settled, result)
        else:
            previous = self.entries[place - 1]
            previous.after = self.job.merge(previous.after, result)

    def fail(self, entry: Entry[Unit, Result], error: BaseException) -> None:
        """Raise a slice's exception if it came in turn. If not, run the slice again in turn."""
        entry.taken, entry.must_lead = False, True
        if entry.leading:
            raise error

    def known(self) -> Result:
        """Merge all the results so far."""
        return reduce(self.job.merge, (entry.after for entry in self.entries), self.settled)

    def saved(self) -> tuple[Result, list[tuple[Unit, Result]]]:
        """What a checkpoint holds: the constructor's arguments, as plain data."""
        return self.settled, [(self.job.portable(each.unit), each.after) for each in self.entries]

    def _split(self, place: int) -> None:
        entry = self.entries[place]
        entry.unit, *others = self.job.split(entry.unit)
        if others:
            added = [Entry(unit, self.job.nothing) for unit in others]
            added[-1].after, entry.after = entry.after, self.job.nothing
            self.entries[place + 1 : place + 1] = added
