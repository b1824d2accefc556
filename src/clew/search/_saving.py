"""An exploration's checkpoint: its finished layers. docs/search.md specifies the content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

from clew._compile.fingerprint import fingerprint
from clew._compile.program import Program
from clew._core.errors import LimitReached
from clew._run.checkpoint import Checkpoint
from clew._run.interrupts import DeferredInterrupt, deferred_interrupts
from clew.search._driver import Driver
from clew.search._explorer import Explorer, Portion
from clew.search.results import layer_sizes


class Saver:
    """Loads what an earlier call saved, and keeps the file up to date."""

    def __init__(
        self, path: str | os.PathLike[str], driver: Driver[Explorer], max_depth: int | None
    ) -> None:
        task, self._driver = driver.task, driver
        problem = fingerprint(task.starts, task.moves)
        identity = ["explore", problem, task.labelled, task.weighted, max_depth]
        self._file = Checkpoint(path, identity, task.starts)
        self._saved = self._file.load()
        if self._saved is None:
            self._saved = _content([len(task.starts)], [Portion([], list(task.starts))])
            self._file.start(self._saved)
        self.ends = list(accumulate(self._saved["sizes"]))
        #: Whether the search ran out of states, or None if it has not ended.
        self.complete: bool | None = self._saved["complete"]
        self._layers = len(self.ends)

    def portions(self, program: Program | None) -> list[Portion]:
        """The saved states."""
        return [Portion(*blocks) for blocks in self._saved["portions"]]

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Save now and then while the driver runs, and when a limit or Ctrl-C stops it."""
        with deferred_interrupts() as check_interrupt:

            def between_slices() -> None:
                check_interrupt()
                if self._has_news():
                    self._file.save_if_due(self._progress)

            self._driver.between_slices = between_slices
            try:
                yield
            except (LimitReached, DeferredInterrupt):
                if self._has_news():
                    self._file.save(self._progress())
                raise

    def finish(self, ends: list[int], complete: bool) -> None:
        """Keep the answer alone."""
        self._file.save_or_warn(_content(ends, [], complete))

    def _has_news(self) -> bool:
        engine = self._driver.engine
        return engine is not None and len(engine.ends) > self._layers

    def _progress(self) -> dict[str, Any]:
        engine = self._driver.engine
        assert engine is not None
        self._layers = len(engine.ends)
        return _content(engine.ends, engine.portions())


def _content(ends: list[int], portions: list[Portion], complete: bool | None = None) -> Any:
    blocks = [list(portion) for portion in portions]
    return {"sizes": layer_sizes(ends), "complete": complete, "portions": blocks}
