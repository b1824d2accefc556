"""What a shard does with its states, and how it does so in the interpreter."""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import chain
from time import monotonic
from typing import Any

from clew._core import cancellation
from clew._core.problem import State
from clew._run.job import SLICE_SECONDS
from clew.search.cluster.stable_hash import stable_hash
from clew.search.engine.base import BFSEngine, Block
from clew.search.interpreted import InterpretedBFS


class LayoutOverflow(Exception):
    """Some moves, whose fields lie within `bounds`, do not fit the packing of a shard."""

    def __init__(self, bounds: Any) -> None:
        super().__init__(bounds)
        self.bounds = bounds


class ShardStates(BFSEngine):
    """An exploration that can trade states with others."""

    @abstractmethod
    def partition(self, first: int, last: int, shards: int, bounds: Any) -> list[Block]:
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


class InterpretedStates(InterpretedBFS, ShardStates):
    _layer: slice | None = None

    def partition(self, first: int, last: int, shards: int, bounds: Any) -> list[list[State]]:
        states = self.order[first:last]
        return _partitioned(zip(self.problem.keys(states), states, strict=True), shards)

    def emit(self, first: int, last: int, layer: slice, shards: int) -> tuple[int, list[Any]]:
        # A task that is run again must emit the same states, though sets iterate in another order.
        if self._layer != layer:
            states = self.order[layer]
            hashes = list(map(stable_hash, self.problem.keys(states)))
            order = sorted(range(len(states)), key=hashes.__getitem__)
            self._layer, self._hashes = layer, sorted(hashes)
            self._sorted = [states[place] for place in order]
        hashes, start, stop = self._hashes, first - layer.start, last - layer.start
        while start < stop < len(hashes) and hashes[stop - 1] == hashes[stop]:
            stop += 1
        found, key_of, deadline = dict[Any, State](), self.problem.key_of, 0.0
        for following in chain.from_iterable(map(self._bare_moves(), self._sorted[start:stop])):
            key = following if key_of is None else key_of(following)
            if key not in self._seen:
                found.setdefault(key, following)
            if monotonic() > deadline:
                cancellation.check()
                deadline = monotonic() + SLICE_SECONDS
        return layer.start + stop, _partitioned(found.items(), shards)

    def absorb(self, message: list[State]) -> None:
        for key, state in zip(self.problem.keys(message), message, strict=True):
            if key not in self._seen:
                self._seen[key] = None
                self.order.append(state)
        self.visited = len(self.order)


def _partitioned(keys_and_states: Iterable[tuple[Any, State]], shards: int) -> list[list[State]]:
    parts: list[list[State]] = [[] for _ in range(shards)]
    for key, state in keys_and_states:
        # A tuple's hash scrambles that of a number, which is the number itself.
        parts[(hash((stable_hash(key), 0)) >> 24) % shards].append(state)
    return parts
