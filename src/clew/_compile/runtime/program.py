"""A step function made ready to run, and the layout of its records."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._compile.frontend.translation import Translation, translate
from clew._compile.runtime import encoding, native, snapshot
from clew._compile.runtime.change_detector import ChangeDetector
from clew._compile.status import LONG_PRODUCTS, LONG_SHIFTS, WIDER, Uncompilable, Unsupported
from clew._compile.types import state_layout
from clew._compile.types.shapes import LONG, NOTHING, Scalar, Shape, width, within
from clew._core.garbage import collection_paused

Step = Callable[[Any], Iterable[tuple[Any, ...]]]

_PATIENCE, _PATIENCE_WITH_NUMBA = 0.06, 0.005
_LARGE_TABLES, _COPYING_OVER_READING = 0.01, 2
_MOST_KEPT = 128
_kept: list[tuple[Any, Translation]] = []  # the latest first; replaced whole, so it needs no lock


class Field(NamedTuple):
    """Where one part of a record lies in its row.

    A "state" has equal words exactly when states are equal; a growing tuple in it is its length,
    then zero-filled slots, and an integer that may pass 64 bits takes two words.
    A "bool" is 0 or 1. A "float" is the bits of a float64, never NaN, and
    also serves an extra that is an integer on some paths. A "key" is any other tuple: comparing
    its signed words in turn gives Python's order and equality.
    """

    offset: int
    width: int
    kind: Literal["state", "bool", "int", "float", "key"]


class Loaded:
    """Machine code, and a snapshot of the outside values that it reads.

    `data` holds addresses: pass this very array, and never a copy or a pickle. If a value has
    changed its type since `prepare`, every step returns DEOPT.
    """

    def __init__(self, steps: Sequence[Step], translation: Translation) -> None:
        self._steps, self._environment = steps, translation.environment
        self._objects = self._environment.replay(steps)
        names = [f"step{i}" if self._objects else "deopt" for i in range(len(steps))]
        text, digest = translation.text, translation.digest
        self.address, *others = (native.address_of(text, digest, name) for name in names)
        self.also = tuple(others)  # the addresses of the further step functions
        entries = self._environment.data(self._objects) if self._objects else []
        self.data, self._content = snapshot.snapshot(entries)
        self._detector: ChangeDetector | None = None

    def unchanged(self) -> bool:
        """Whether the snapshot is still true. Each mutable table is read through again."""
        if self._detector is not None and self._detector.finds_same():
            return True
        if not (self._objects and (objects := self._environment.replay(self._steps))):
            return False
        _, content = snapshot.snapshot(self._environment.data(objects))
        is_same = len(content) == len(self._content) and all(
            now.shape == then.shape and now.tobytes() == then.tobytes()
            for now, then in zip(content, self._content, strict=True)
        )
        self._detector = (
            ChangeDetector(self._environment, self._steps, objects) if is_same else None
        )
        return is_same


class Program:
    """Step functions that can be compiled. Only `load` needs LLVM."""

    def __init__(self, steps: Sequence[Step], translation: Translation, seconds: float) -> None:
        """`seconds` is how long preparing took, which with large tables foretells `load`."""
        self._steps, self._translation = steps, translation
        self._copying = _COPYING_OVER_READING * seconds if seconds > _LARGE_TABLES else 0.0
        fields: list[Field] = []
        offset = 0
        for shape in translation.fields:
            fields.append(Field(offset, width(shape), _kind(shape) if fields else "state"))
            offset += width(shape)
        self.fields = tuple(fields)  # the state, at offset 0, then the extras
        self.width = offset  # words in a record

    @property
    def is_loaded(self) -> bool:
        """Whether this process already holds the machine code."""
        return native.is_loaded(self._translation.digest)

    @property
    def patience(self) -> float:
        """For how many seconds to interpret a search before loading is worth its cost."""
        if self.is_loaded:
            return self._copying
        usual = _PATIENCE_WITH_NUMBA if "numba" in sys.modules else _PATIENCE
        return self._copying + max(0.0, usual - self._translation.waited)

    def wait(self, seconds: float) -> None:
        """Note time spent interpreting, so that many short searches add up to one worth loading."""
        self._translation.waited += seconds

    @property
    def shape(self) -> Any:
        """The layout of a state as plain data, for `encoding.decode_stored`."""
        return encoding.stored_form(self._translation.fields[0])

    @property
    def loses_dtypes(self) -> bool:
        """Whether a state may hold NumPy scalars, which `decode` returns as plain numbers."""
        return state_layout.holds_numpy_scalars(self._translation.fields[0])

    def load(self) -> Loaded:
        """Compile or fetch the machine code, and copy the outside values as they are now."""
        return Loaded(self._steps, self._translation)

    def encode(self, states: Iterable[Any]) -> NDArray[np.int64]:
        """One row for each state. Raises OverflowError if a state has no row."""
        return encoding.encode(self._translation.fields[0], list(states))

    def holds(self, states: Sequence[Any]) -> bool:
        """Whether each of these states has a row."""
        try:
            self.encode(states)
        except OverflowError:
            return False
        return True

    def decode(self, rows: NDArray[np.int64]) -> list[Any]:
        """The states that begin the rows of a 2-D array."""
        with collection_paused():
            return encoding.decode(self._translation.fields[0], rows)

    def widened(self, status: int) -> "Program | None":
        """The program to start again with after a negative status; None for the interpreter."""
        fields, longs = list(self._translation.fields), self._translation.longs
        try:
            if status in (LONG_SHIFTS, LONG_PRODUCTS):
                return _prepare(self._steps, tuple(fields), longs | {status})
            if status > WIDER:
                return None
            field, *path = self._translation.checked[WIDER - status]
            fields[field] = state_layout.widened(fields[field], path, is_key=field > 0)
            return _prepare(self._steps, tuple(fields), longs)
        except (Uncompilable, Unsupported):
            return None


def _kind(shape: Shape) -> Any:
    return shape.kind if isinstance(shape, Scalar) else "int" if shape == NOTHING else "key"


def prepare(step: Step, starts: Sequence[Any], *, also: Sequence[Step] = ()) -> Program:
    """Check that `step` compiles for states like `starts`, or raise `Uncompilable`.

    The steps in `also` yield the same extras, and share the layout and the data. If no step can
    ever yield, the extras are unknown and `fields` holds the state alone.
    """
    try:
        shape = state_layout.shape_of_states(starts)
    except Unsupported as refusal:
        raise Uncompilable(str(refusal)) from None
    except RecursionError:
        raise Uncompilable("a state is nested too deep") from None
    longs = frozenset([LONG_SHIFTS] if LONG in within(shape) else [])
    return _prepare((step, *also), (shape,), longs)


def _prepare(steps: Sequence[Step], fields: tuple[Shape, ...], longs: frozenset[int]) -> Program:
    global _kept
    key, began = (len(steps), fields, longs), time.perf_counter()
    usable = (each for each in _kept if each[0] == key and each[1].environment.replay(steps))
    entry = next(usable, None) or (key, translate(steps, fields, longs))
    _kept = [entry, *(each for each in _kept if each is not entry)][:_MOST_KEPT]
    if entry[1].refusal:
        raise Uncompilable(*entry[1].refusal)
    return Program(steps, entry[1], time.perf_counter() - began)
