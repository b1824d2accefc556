"""What `explore` asks of a search: its layers, its progress as plain data, and a shard's work."""

import dataclasses
import zlib
from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise, starmap
from numbers import Number
from typing import Any, NamedTuple

from clew._core.problem import State
from clew.search.engine.base import Engine
from clew.search.interpreted import InterpretedBFS
from clew.search.task import Task

#: Some states: a list of them or, in a compiled search, an array with a row of integers for each.
Block = Any


class Portion(NamedTuple):
    """Some of a search's states, by how far it has got with them."""

    expanded: Block
    waiting: Block  # in the last layer that is known in full
    beyond: Block  # in the layer after that


def in_order(portions: Sequence[Portion]) -> tuple[list[Block], int]:
    """Line up the blocks of some portions for a holder, and count the expanded states."""
    blocks = [block for kind in zip(*portions, strict=True) for block in kind]
    return blocks, sum(len(portion.expanded) for portion in portions)


class Explorer(Engine):
    """A breadth-first search with no goal."""

    ends: list[int]

    def lower_bound(self) -> int:
        return len(self.ends)

    @abstractmethod
    def portions(self) -> list[Portion]:
        """All the states found."""


class StateAccess(Explorer):
    """An explorer within one process. It numbers its states, and can serve as a cluster's shard."""

    max_depth: int
    pause_at: int

    @abstractmethod
    def block(self, first: int, last: int) -> Block:
        """The states with these numbers."""

    @abstractmethod
    def lister(self) -> Any:
        """A function that lists the states in a slice of numbers, and keeps little else alive."""

    @abstractmethod
    def deal(self, first: int, last: int, shards: int, bounds: Any) -> list[Block]:
        """Share some states among shards that will pack them within `bounds`."""

    @abstractmethod
    def emit(self, first: int, last: int, layer: slice, shards: int) -> tuple[int, list[Any]]:
        """Expand the states from `first` to about `last`, in an order fixed for the `layer`.

        Returns where it stopped, and a message for each shard with the moves that belong there.
        """

    @abstractmethod
    def absorb(self, message: Any) -> None:
        """Add the states of a message that are new."""

    def bounds(self) -> Any:
        """The least and the greatest value of each field, if states are packed."""

    def portions(self) -> list[Portion]:
        cuts = 0, self.expanded, self.ends[-1], self.visited
        return [Portion(*starmap(self.block, pairwise(cuts)))]


class InterpretedStateAccess(InterpretedBFS, StateAccess):
    def __init__(self, task: Task, blocks: Sequence[Block], ends: list[int], expanded: int) -> None:
        starts = tuple(state for block in blocks for state in block)
        super().__init__(dataclasses.replace(task, starts=starts), ends, expanded)
        self._sorted: tuple[slice | None, list[State]] = None, []

    def block(self, first: int, last: int) -> list[State]:
        return self.order[first:last]

    def lister(self) -> Any:
        return self.order.__getitem__

    def deal(self, first: int, last: int, shards: int, bounds: Any) -> list[list[State]]:
        return _dealt(self.order[first:last], shards)

    def emit(self, first: int, last: int, layer: slice, shards: int) -> tuple[int, list[Any]]:
        # A task that is run again must emit the same states, though sets iterate in another order.
        if self._sorted[0] != layer:
            self._sorted = layer, sorted(self.order[layer], key=stable_hash)
        states, start, stop = self._sorted[1], first - layer.start, last - layer.start
        while start < stop < len(states) and stable_hash(states[stop - 1]) == stable_hash(
            states[stop]
        ):
            stop += 1
        moves = self._bare_moves()
        found = {following: None for state in states[start:stop] for following in moves(state)}
        unknown = [state for state in found if state not in self._parents]
        return layer.start + stop, _dealt(unknown, shards)

    def absorb(self, message: list[State]) -> None:
        new = [state for state in message if state not in self._parents]
        self._parents.update(dict.fromkeys(new))
        self.order += new
        self.visited = len(self.order)


def _dealt(states: list[State], shards: int) -> list[list[State]]:
    hands: list[list[State]] = [[] for _ in range(shards)]
    for state in states:
        # A tuple's hash scrambles that of a number, which is the number itself.
        hands[(hash((stable_hash(state), 0)) >> 24) % shards].append(state)
    return hands


def stable_hash(state: State) -> int:
    """A hash that is the same for equal states in every process, as that of a string is not."""
    if isinstance(state, str):
        return zlib.crc32(state.encode(errors="surrogatepass"))
    if isinstance(state, tuple):
        return hash(tuple(map(stable_hash, state)))
    if isinstance(state, Number):
        return hash(state)
    if isinstance(state, bytes):
        return zlib.crc32(state)
    if isinstance(state, frozenset):
        return hash(frozenset(map(stable_hash, state)))
    if _compares_by_fields(type(state)):
        fields = (field for field in dataclasses.fields(state) if field.compare)
        return stable_hash(tuple(getattr(state, field.name) for field in fields))
    return 0  # nothing is known of its equality, so all such states share a shard


def _compares_by_fields(kind: type) -> bool:
    """Whether this is a data class with the `__eq__` that is generated, from no source file."""
    code = getattr(kind.__eq__, "__code__", None)
    return dataclasses.is_dataclass(kind) and code is not None and code.co_filename == "<string>"
