"""An exploration's checkpoint. docs/stored-formats.md specifies the content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import Any

import numpy as np

from clew._compile import Program, decode_stored
from clew._core.errors import InputError, LimitReached
from clew._core.problem import State
from clew._run.checkpoint import Checkpoint
from clew._run.interrupts import DeferredInterrupt, deferred_interrupts
from clew._run.user_code import UserCode
from clew.search.driver import Driver
from clew.search.engine.base import Block, Explorer, Portion
from clew.search.results import layer_sizes

_SAMPLES, _STATES_AT_ONCE = 1000, 1 << 16


class Saver:
    """Loads what an earlier call saved, and keeps the file up to date."""

    def __init__(
        self, path: str | os.PathLike[str], driver: Driver[Explorer], max_depth: int | None
    ) -> None:
        self._problem = problem = driver.problem
        self._driver = driver
        functions = (problem.moves,) if problem.key is None else (problem.moves, problem.key)

        def successors(state: State) -> Iterator[tuple[State, Any]]:
            return ((following, cost) for _, following, cost in problem.steps(state))

        code = UserCode(problem.starts, functions, successors, max_depth)
        identity = ["explore", code, problem.labelled, problem.weighted, max_depth]
        self._file = Checkpoint(path, identity, problem.starts, driver.budget)
        self._classes = self._file.classes
        saved = self._file.load()
        self._begin(saved or self._outset())
        if saved is None:
            self._file.start(self._saved)
        #: Whether the search ran out of states, or None if it has not ended.
        self.complete: bool | None = self._saved["complete"]
        self.is_resumed = self._mark > (1, 0)
        # Whether compiled code has failed in a way that would cost all progress each time.
        self._avoids_compiling: bool = self._saved.get("interpreted", False)
        if self._avoids_compiling:
            driver.tiering.stop("compiled code gave up in an earlier call with this checkpoint")
        problem.samples = self._samples()

    def _outset(self) -> Any:
        starts = list(self._problem.starts)
        return _content([len(starts)], [Portion([], starts, [])])

    def _begin(self, saved: Any) -> None:
        self._saved, self.ends = saved, list(accumulate(saved["sizes"]))
        self._mark = len(self.ends), sum(len(blocks[0]) for blocks in saved["portions"])

    def _samples(self) -> tuple[State, ...]:
        """Some saved states, among them those with the longest tuples and the widest integers."""
        blocks = (block for portion in self._saved["portions"] for block in portion if len(block))
        few = (
            block[-_SAMPLES:]
            if isinstance(block, list)
            else self._decoded(block[np.union1d(block.argmin(0), block.argmax(0))])
            for block in blocks
        )
        return tuple(chain.from_iterable(few))

    def portions(self, program: Program | None) -> list[Portion]:
        """The saved states, as `program` or the interpreter takes them."""
        if program is None and self._saved.get("numpy"):
            # Only the start can give back the NumPy scalars that rows stand for.
            self._avoids_compiling = bool(self._driver.widenings)
            self._begin(self._outset())
        if program is not None:
            try:
                decode_stored(program.shape, np.empty((0, program.width), np.int64), self._classes)
            except KeyError as name:
                raise InputError(
                    f"a checkpoint holds only the start state's named tuples, not {name}"
                ) from None
        return [
            Portion(*(self._converted(block, program) for block in portion))
            for portion in self._saved["portions"]
        ]

    def _converted(self, block: Block, program: Program | None) -> Block:
        if program is None:
            return self._decoded(block)
        if not isinstance(block, list) and self._saved["shape"] == program.shape:
            return block
        starts = range(0, len(block) + 1, _STATES_AT_ONCE)
        parts = (self._decoded(block[start : start + _STATES_AT_ONCE]) for start in starts)
        return np.concatenate([self._problem.rows(program, part) for part in parts])

    def _decoded(self, block: Block) -> list[State]:
        if isinstance(block, list):
            return block
        held = decode_stored(self._saved["shape"], block.astype(np.int64), self._classes)
        return self._problem.plain_form(held)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Save now and then while the driver runs, and when a limit or Ctrl-C stops it."""
        with deferred_interrupts() as check_interrupt:

            def check() -> None:
                check_interrupt()
                self._driver.budget.check_time()

            def between_slices() -> None:
                if self._has_news():
                    self._file.save_if_due(self._progress)

            self._driver.check, self._driver.between_slices = check, between_slices
            try:
                yield
            except (LimitReached, DeferredInterrupt):
                if self._has_news():
                    self._file.save(self._progress)
                raise

    def finish(self, ends: list[int], complete: bool) -> None:
        """Keep the answer alone."""
        self._file.finish(_content(ends, [], complete=complete))

    def _has_news(self) -> bool:
        engine = self._driver.engine
        return engine is not None and (len(engine.ends), engine.expanded) > self._mark

    def _progress(self) -> Any:
        engine = self._driver.engine
        assert engine is not None
        self._mark = len(engine.ends), engine.expanded
        return _content(engine.ends, engine.portions(), engine.program) | {
            "interpreted": self._avoids_compiling
        }


def _content(
    ends: list[int],
    portions: list[Portion],
    program: Program | None = None,
    complete: bool | None = None,
) -> Any:
    return {
        "sizes": layer_sizes(ends),
        "complete": complete,
        "shape": program and program.shape,
        "numpy": program is not None and program.loses_dtypes,
        "portions": [list(portion) for portion in portions],
    }
