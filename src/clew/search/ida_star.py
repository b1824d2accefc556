"""Compiled IDA*. Each round is a job for the slice runner, whose threads share its subtrees."""

from math import inf
from typing import NamedTuple

import numpy as np

from clew._compile import DEOPT, FULL, call_step
from clew._core import cancellation
from clew._core.bits import signed, unsigned
from clew._core.errors import LimitReached
from clew._core.float_bits import as_float, as_word
from clew._core.hash_table import Words, home_slot, mix
from clew._core.jit import inline, kernel
from clew._core.slabs import with_room
from clew._run.job import Job
from clew._run.runner import run_job
from clew.search.engine.base import EXHAUSTED, FOUND, NO_NODE, RUNNING, PathEngine, progress_of
from clew.search.engine.kernel_program import (
    EXACT,
    INEXACT,
    MOST_WORDS,
    OVERDUE,
    Context,
    KernelProgram,
    estimate_of,
    new_timer,
    start_timer,
    tick,
    too_many_moves,
)
from clew.search.results import Path

# A node is a state and these. The last is a depth while the node waits. On the path it links to
# the next node up whose hash has the same home, so that a cycle is seen at once.
_HASH, _COST, _PLACE, _COLUMNS = range(4)
_WAITING, _ON_PATH, _EXPANDED, _NEXT_LIMIT = range(4)
_FIRST_ROOM = 256


class Subtrees(NamedTuple):
    """The nodes that wait, the next one last, and a path that holds the ancestors of all."""

    waiting: Words
    path: Words


class Findings(NamedTuple):
    expanded: int
    next_limit: float
    path: Words | None


class Scratch(NamedTuple):
    counts: Words
    homes: Words
    rows: Words
    answer: Words
    timer: Words


class CompiledIDAStar(PathEngine):
    """The rounds of IDA*, one for each call of `advance`."""

    def __init__(self, context: Context) -> None:
        self._context, self.program, self._round = context, context.program, _Round(context)
        starts = context.problem.starts[::-1]
        self._estimates = list(map(context.problem.estimate, starts))
        self._roots = self._round.nodes(context.rows(starts))
        self._findings = Findings(0, min(self._estimates), None)

    @property
    def progress(self) -> int:
        return progress_of(self._round.expanded, self._round.expanded)

    def advance(self, effort: int) -> int:
        job, limit = self._round, self._findings.next_limit
        if limit >= EXACT:
            if limit < inf:
                self._context.give_up(INEXACT)
            return EXHAUSTED
        job.limit = float(limit)
        roots = Subtrees(self._roots[[rank <= limit for rank in self._estimates]], self._roots[:0])
        later = min((rank for rank in self._estimates if rank > limit), default=inf)
        try:
            found = run_job(job, [roots], self._context.budget, threads=self._context.threads)
        except LimitReached as limit_reached:
            self._count(limit_reached.partial)
            raise
        self._findings = job.merge(found, Findings(0, later, None))
        self._count(found)
        return RUNNING if found.path is None else FOUND

    def _count(self, found: Findings) -> None:
        self.visited = self.expanded = self.expanded + found.expanded

    def path(self) -> Path:
        assert self._findings.path is not None
        return self._context.problem.path(self._context.states(self._findings.path))

    def lower_bound(self) -> float:
        return self._round.limit


class _Round(Job[Subtrees, Findings]):
    """A depth-first search of all paths whose rank stays within `limit`."""

    nothing = Findings(0, inf, None)
    first_effort = 1 << 8

    def __init__(self, context: Context) -> None:
        self._context, code = context, context.code
        self.limit, self._room = 0.0, _FIRST_ROOM
        #: In all rounds so far, roughly: threads may lose one another's additions.
        self.expanded = 0
        # A sum of products hashes a wide row at a fraction of the cost of mixing word by word.
        self._factors = np.random.PCG64(0).random_raw(code.width).view(np.int64) | 1
        self._factors[code.key_width :] = 0
        goals = self.nodes(context.rows(context.problem.goals))
        self._goals = goals[np.argsort(goals[:, code.width + _HASH])]

    def nodes(self, rows: Words) -> Words:
        """Make root nodes."""
        nodes = np.pad(rows, ((0, 0), (0, _COLUMNS)))
        nodes[:, self._context.code.width + _HASH] = rows @ self._factors
        return nodes

    def advance(
        self, unit: Subtrees, before: Findings, effort: int
    ) -> tuple[Findings, Subtrees | None]:
        cancellation.check()
        code, room = self._context.code, self._room
        effort += (len(unit.waiting) + len(unit.path)) // 4  # to outweigh copying a deep unit
        self._context.budget.check_memory(4 * (unit.waiting.nbytes + unit.path.nbytes) + 32 * room)
        waiting = with_room(unit.waiting, len(unit.waiting) + 2 * room)
        path = with_room(unit.path, len(unit.path) + _FIRST_ROOM)
        counts = np.array([len(unit.waiting), len(unit.path), 0, 0])
        counts.view(np.float64)[_NEXT_LIMIT] = inf
        rows = np.empty((room + 1, code.record), np.int64)
        homes = np.full(2 * len(path), NO_NODE)
        scratch = Scratch(counts, homes, rows[:-1].ravel(), rows[-1], new_timer())
        status = _depth_first_search(
            effort, self.limit, code, self._factors, self._goals, waiting, path, scratch
        )
        path = path[: counts[_ON_PATH]]
        self.expanded += int(counts[_EXPANDED])
        if status == FULL:
            if rows.size >= MOST_WORDS:
                raise too_many_moves()
            self._room = 4 * room
        elif status < 0:  # Python takes moves one by one, and may find a goal before this one
            self._context.give_up(status)
        next_limit = float(counts.view(np.float64)[_NEXT_LIMIT])
        found = Findings(int(counts[_EXPANDED]), next_limit, path if status == FOUND else None)
        is_over = status in (FOUND, EXHAUSTED)
        return found, None if is_over else Subtrees(waiting[: counts[_WAITING]], path)

    def split(self, unit: Subtrees) -> list[Subtrees]:
        # The shallow nodes hold most of the work, so the shallowest is half enough.
        depths = unit.waiting[:, self._context.code.width + _PLACE]
        cut = (int(np.count_nonzero(depths == depths[0])) + 1) // 2
        if cut == len(depths):
            return [unit]
        later = Subtrees(unit.waiting[:cut], unit.path[: depths[0]])
        return [Subtrees(unit.waiting[cut:], unit.path), later]

    def merge(self, earlier: Findings, later: Findings) -> Findings:
        path = later.path if earlier.path is None else earlier.path
        next_limit = min(earlier.next_limit, later.next_limit)
        return Findings(earlier.expanded + later.expanded, next_limit, path)

    def settles(self, result: Findings) -> bool:
        return result.path is not None

    def describe(self, result: Findings, seconds: float) -> str:
        return f"cost {self.limit:g}: {result.expanded:,} states so far"


@inline
def _same_key(code: KernelProgram, node: Words, other: Words) -> bool:
    difference = 0
    for word in range(code.key_width):
        difference |= node[unsigned(word)] ^ other[unsigned(word)]
    return difference == 0


@inline
def _is_listed(code: KernelProgram, goals: Words, node: Words) -> bool:
    """Whether a node is among some that are sorted by their hash."""
    low, high, width = 0, len(goals), code.width
    while low < high:
        middle = (low + high) >> 1
        if goals[middle, width + _HASH] < node[width + _HASH]:
            low = middle + 1
        else:
            high = middle
    while low < len(goals) and goals[low, width + _HASH] == node[width + _HASH]:
        if _same_key(code, goals[low], node):
            return True
        low += 1
    return False


@inline
def _home(homes: Words, hashed: int) -> int:
    home: int = unsigned(home_slot(mix(hashed), len(homes)))
    return home


@inline
def _link(path: Words, homes: Words, depth: int, width: int) -> None:
    home = _home(homes, path[depth, width + _HASH])
    path[depth, width + _PLACE], homes[home] = homes[home], depth


@inline
def _is_on_path(code: KernelProgram, path: Words, homes: Words, node: Words) -> bool:
    depth = homes[_home(homes, node[code.width + _HASH])]
    while depth != NO_NODE and not _same_key(code, path[depth], node):
        depth = path[depth, code.width + _PLACE]
    return bool(depth != NO_NODE)


@inline
def _push_children(
    limit: float,
    code: KernelProgram,
    factors: Words,
    waiting: Words,
    path: Words,
    scratch: Scratch,
    made: int,
) -> int:
    """Push those moves from the end of the path that stay within the limit, last first."""
    counts, rows, width = scratch.counts, scratch.rows, code.width
    so_far = as_float(path[counts[_ON_PATH] - 1, width + _COST])
    for row in range((made - 1) * code.record, -1, -code.record):
        child, hashed = waiting[counts[_WAITING]], 0
        for word in range(width):
            child[unsigned(word)] = value = rows[unsigned(row + word)]
            hashed = signed(unsigned(hashed) + unsigned(value) * unsigned(factors[unsigned(word)]))
        child[width + _HASH] = hashed
        step = as_float(rows[unsigned(row + width)])
        if not step >= 0:
            return DEOPT
        if step == inf or _is_on_path(code, path, scratch.homes, child):
            continue
        tick(scratch.timer)
        status, estimate = estimate_of(code, rows, row, scratch.answer)
        if status != RUNNING:
            return status
        rank = so_far + step + estimate
        if rank <= limit:
            child[width + _COST], child[width + _PLACE] = as_word(so_far + step), counts[_ON_PATH]
            counts[_WAITING] += 1
        elif estimate < inf:  # the sum may have overflowed, but EXACT is enough to give up at
            counts[_NEXT_LIMIT] = min(counts[_NEXT_LIMIT], as_word(min(rank, EXACT)))
    return RUNNING


@kernel
def _depth_first_search(
    effort: int,
    limit: float,
    code: KernelProgram,
    factors: Words,
    goals: Words,
    waiting: Words,
    path: Words,
    scratch: Scratch,
) -> int:
    counts, homes, width = scratch.counts, scratch.homes, code.width
    room = len(scratch.rows) // code.record
    for depth in range(counts[_ON_PATH]):
        _link(path, homes, depth, width)
    start_timer(scratch.timer)
    while counts[_WAITING]:
        node = waiting[counts[_WAITING] - 1]
        depth = node[width + _PLACE]
        if (
            counts[_EXPANDED] == effort
            or depth == len(path)
            or counts[_WAITING] + room > len(waiting)
        ):
            return RUNNING
        for left in range(counts[_ON_PATH] - 1, depth - 1, -1):
            homes[_home(homes, path[left, width + _HASH])] = path[left, width + _PLACE]
        for word in range(width + _PLACE):
            path[depth, unsigned(word)] = node[unsigned(word)]
        _link(path, homes, depth, width)
        counts[_ON_PATH] = depth + 1
        counts[_EXPANDED] += 1
        tick(scratch.timer)
        if scratch.timer[OVERDUE]:
            effort = counts[_EXPANDED]
        hits: int = _is_listed(code, goals, node)
        if code.goal:
            hits = call_step(code.goal, code.data, node, 0, scratch.answer, 0, 1)
        if hits:
            return FOUND if hits > 0 else hits
        made: int = call_step(code.moves, code.data, node, 0, scratch.rows, 0, room)
        if made < 0:
            return made
        counts[_WAITING] -= 1
        status: int = _push_children(limit, code, factors, waiting, path, scratch, made)
        if status != RUNNING:
            return status
    return EXHAUSTED
