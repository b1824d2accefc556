"""The `Running` options of one call: its budget, its jobs and its statistics."""

import os
from typing import Any, Self

from clew._core.errors import LimitReached
from clew._core.stats import Stats, check_stats
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.threads import thread_count
from clew.backtrack import stack as at
from clew.backtrack.job import StartAgain, TreeJob
from clew.backtrack.problem import Aim, Problem, Running
from clew.backtrack.stack import Findings, Stack

_CUTS = {
    "canonical": at.CUT_CANONICAL,
    "prune": at.CUT_PRUNE,
    "bound": at.CUT_BOUND,
    "memo": at.CUT_MEMO,
}


class Call:
    """Use it in a `with`."""

    def __init__(self, options: Running) -> None:
        self._options, self._stats = options, options.get("stats")
        self._compile = options.get("compile")
        self._threads = thread_count(options.get("threads"))
        self.budget = Budget(
            options.get("time_limit"), options.get("memory_limit"), options.get("progress", False)
        )
        check_stats(self._stats)
        if self._stats is not None:
            vars(self._stats).update(vars(Stats()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.budget.__exit__(*error)

    def job(self, tree: Problem) -> TreeJob:
        # Lazy solutions may have to judge cut states again, if the caller changes a global.
        keeps_cuts = self._stats is not None or tree.aim is Aim.ALL
        return TreeJob(tree, self.budget, self._compile, keeps_cuts)

    def run(
        self, job: TreeJob, client: Any = None, checkpoint: str | os.PathLike[str] | None = None
    ) -> Findings:
        """Walk the job's whole tree. The `partial` of a `LimitReached` is a `Findings`."""
        if client is not None and job.tree.memo:
            from clew._run.cluster import checked_client

            checked_client(client)
            client = None  # a memo cannot be shared, and without it the tree may be vast
        if client is not None or checkpoint is not None:
            job.check_functions()
        units = [Stack.of(job.tree.starts)]
        try:
            findings = run_job(
                job, units, self.budget, threads=self._threads, client=client, checkpoint=checkpoint
            )
        except StartAgain:
            job.start_again()
            if checkpoint is not None:
                os.remove(checkpoint)  # it is this search's own, and holds such states
            return self.run(job, client, checkpoint)
        except LimitReached as limit:
            limit.partial = limit.partial or Findings()
            self.record(job, limit.partial)
            raise
        self.record(job, findings)
        job.note_size(findings)
        return findings

    def record(self, job: TreeJob, findings: Findings) -> None:
        """Add some work to the statistics."""
        if (stats := self._stats) is not None:
            stats.visited += findings.counters[at.VISITED]
            stats.expanded += findings.counters[at.EXPANDED]
            for name, place in _CUTS.items():
                stats.cuts[name] += findings.counters[place]
            stats.compiled, stats.seconds = job.machine is not None, self.budget.elapsed
