"""The `Running` options of one call: its budget, its job and its statistics."""

import os
import warnings
from typing import Any, Self

from clew._core.errors import LimitReached
from clew._core.stats import Stats, check_stats
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.side_effects import SideEffectError, SideEffects
from clew._run.threads import thread_count
from clew.backtrack import stack as at
from clew.backtrack.engines import RestartInterpreted
from clew.backtrack.job import BacktrackJob
from clew.backtrack.problem import Aim, Problem, Running
from clew.backtrack.stack import Findings, Stack

FilePath = str | os.PathLike[str]


class Call:
    """Use it in a `with`."""

    def __init__(self, problem: Problem, options: Running) -> None:
        self._stats, self._threads = options.get("stats"), thread_count(options.get("threads"))
        self.budget = Budget(
            options.get("time_limit"), options.get("memory_limit"), options.get("progress", False)
        )
        check_stats(self._stats)
        if self._stats is not None:
            vars(self._stats).update(vars(Stats()))
        # Lazy solutions may have to judge cut states again, if the caller changes a global.
        keeps_cuts = self._stats is not None or problem.aim is Aim.ALL
        self.job = BacktrackJob(problem, self.budget, options.get("compile"), keeps_cuts)
        self._expanded = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.budget.__exit__()
        if kind is None or issubclass(kind, LimitReached | GeneratorExit):
            self.job.tiering.finish(self._expanded, self.job.is_compiled)

    def run(self, client: Any = None, checkpoint: FilePath | None = None) -> Findings:
        """Search the job's whole tree. The `partial` of a `LimitReached` is a `Findings`."""
        job, problem = self.job, self.job.problem
        if client is not None:
            from clew._run.cluster import checked_client

            checked_client(client)
            client = None if problem.has_table else client  # which cannot be shared
        try:
            if client is not None or checkpoint is not None:
                job.engines.prepare()
            if client is not None and not job.tiering.may_compile and checkpoint is None:
                SideEffects(*problem.parts, quick=True).check_code()
            findings = run_job(
                job,
                [Stack.of(problem.starts)],
                self.budget,
                threads=self._threads,
                client=client,
                checkpoint=checkpoint,
            )
        except RestartInterpreted:
            job.restart_interpreted()
            if checkpoint is not None:
                os.remove(checkpoint)  # it is this search's own, and holds such states
            return self.run(client, checkpoint)
        except SideEffectError as error:
            if client is None or checkpoint is not None:
                raise
            # Only the workers' copies have changed, so this process can still begin afresh.
            warnings.warn(f"this search runs without the cluster: {error}", RuntimeWarning, 3)
            return self.run()
        except LimitReached as limit:
            limit.partial = limit.partial or Findings()
            self.record(limit.partial)
            raise
        self.record(findings)
        return findings

    def record(self, findings: Findings) -> None:
        """Add some work to the statistics."""
        job, counters = self.job, findings.counters
        self._expanded += counters[at.EXPANDED]
        if (stats := self._stats) is not None:
            stats.visited += counters[at.VISITED]
            stats.expanded += counters[at.EXPANDED]
            for place, name in job.problem.cut_names.items():
                stats.cuts[name] = stats.cuts.get(name, 0) + counters[place]
            stats.compiled, stats.seconds = job.is_compiled, self.budget.elapsed
            stats.reason = job.tiering.reason(job.is_compiled)
