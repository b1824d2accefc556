"""A step function made ready to run, and the layout of its records."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._compile.frontend.translation import Translation, translate
from clew._compile.lowering import memoisation
from clew._compile.runtime import encoding, native, snapshot
from clew._compile.runtime.change_detector import ChangeDetector
from clew._compile.status import DEOPT, LONG_PRODUCTS, LONG_SHIFTS, WIDER, Uncompilable, Unsupported
from clew._compile.types import state_layout
from clew._compile.types.shapes import LONG, NOTHING, Record, Scalar, Shape, options, width, within
from clew._core.garbage import collection_paused

Step = Callable[[Any], Iterable[tuple[Any, ...]]]

_MOST_KEPT = 128
_FEW_WORDS, _MOST_WIDER = 128, 4
_kept: list[tuple[Any, Translation]] = []  # the latest first; replaced whole, so it needs no lock


class Field(NamedTuple):
    """Where one part of a record lies in its row.

    A "state" has equal words exactly when states are equal; see `state_layout`.
    A "bool" is 0 or 1. A "float" is the bits of a float64, never NaN, and
    also serves an extra that is an integer on some paths. A "key" is anything else: its words are
    equal exactly when keys are, and for numbers, strings and tuples they have Python's order too.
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
        self._reading = self._environment.replay(steps)
        names = [f"step{i}" if self._reading else "deopt" for i in range(len(steps))]
        module = native.load(translation.text, translation.digest)
        self.address, *others = map(module.address_of, names)
        self.also = tuple(others)  # the addresses of the further step functions
        self._snapshots = self._environment.snapshots(self._reading) if self._reading else []
        store = memoisation.new_store() if translation.uses_cache else np.zeros(1, np.int64)
        self.data = snapshot.data_array([store], self._snapshots)
        self._detector: ChangeDetector | None = None
        module.note_use(self.data)

    def unchanged(self) -> bool:
        """Whether the snapshot is still true. Each mutable table is read through again."""
        if self._detector is not None and self._detector.finds_same():
            return True
        if not (self._reading and (reading := self._environment.replay(self._steps))):
            return False
        now = self._environment.snapshots(reading)
        is_same = all(map(snapshot.Snapshot.has_content_of, now, self._snapshots))
        self._detector = ChangeDetector(self._environment, reading) if is_same else None
        return is_same


class Program:
    """Step functions that can be compiled. Only `load` needs LLVM."""

    def __init__(self, steps: Sequence[Step], translation: Translation) -> None:
        self._steps, self._translation = steps, translation
        self._refusal: str | None = None  # of a wider program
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
        return native.loaded(self._translation.digest) is not None

    @property
    def shape(self) -> Any:
        """The layout of a state as plain data, for `encoding.decode_stored`."""
        return encoding.stored_form(self._translation.fields[0])

    @property
    def part_widths(self) -> tuple[int, ...]:
        """The words of each item, if a state is a tuple of a fixed length; or else of it all."""
        state = self._translation.fields[0]
        return tuple(map(width, state.items if isinstance(state, Record) else [state]))

    @property
    def has_own_order(self) -> bool:
        """Whether a step loops over a set in another order than the interpreter may."""
        return self._translation.has_own_order

    @property
    def has_float_costs(self) -> bool:
        """Whether anything but an integer may be given to `as_cost`."""
        return self._translation.has_float_costs

    @cached_property
    def loses_dtypes(self) -> bool:
        """Whether a state may hold NumPy scalars, which `decode` returns as plain numbers."""
        return state_layout.holds_numpy_scalars(self._translation.fields[0])

    def load(self) -> Loaded:
        """Compile or fetch the machine code, and copy the outside values as they are now."""
        return Loaded(self._steps, self._translation)

    def encode(self, states: Iterable[Any]) -> NDArray[np.int64]:
        """One row for each state. Raises OverflowError if a state has no row."""
        states = list(states)
        if self._translation.deep_copies_states and any(map(encoding.shares_parts, states)):
            raise OverflowError("a row cannot show that a state holds one list twice")
        return encoding.encode(self._translation.fields[0], states)

    def holds(self, states: Sequence[Any]) -> bool:
        """Whether each of these states has a row."""
        return _holds(self._translation.fields[0], states)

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
            (field, *path), wanted = self._translation.requests[WIDER - status]
            fitter = state_layout.Fitter(is_key=field > 0, is_eager=True)
            fields[field] = state_layout.with_sets_alike(
                fitter.widened(fields[field], path, wanted)
            )
            if tuple(fields) != self._translation.fields:
                wider = _prepare(self._steps, tuple(fields), longs)
                state_layout.check_deepening(
                    self._translation.fields[0], wider._translation.fields[0]
                )
                return wider
        except (Uncompilable, Unsupported) as refusal:
            self._refusal = str(refusal)
        return None

    def why(self, status: int) -> str:
        """Why a search cannot go on compiled, after a status for which nothing is `widened`."""
        module, exits = native.loaded(self._translation.digest), self._translation.exits
        if status != DEOPT or module is None:
            return self._refusal or "a state or a number outgrew what compiled code can hold"
        index = module.last_exit()
        (filename, line), cause = exits[index] if index >= 0 else ((None, 0), None)
        if isinstance(cause, type):
            cause = f"it raised {cause.__name__}"
        cause = cause or "it raised an exception, or met a value that only Python can handle"
        return f"{filename}, line {line}: {cause}" if filename else cause


def _kind(shape: Shape) -> Any:
    is_number = isinstance(shape, Scalar) and shape.kind != "char"
    return (
        shape.kind
        if is_number and isinstance(shape, Scalar)
        else "int"
        if shape == NOTHING
        else "key"
    )


def prepare(
    step: Step,
    starts: Sequence[Any],
    *,
    also: Sequence[Step] = (),
    met: Sequence[Any] = (),
    most_lines: float | None = None,
) -> Program:
    """Check that `step` compiles for states like `starts`, or raise `Uncompilable`.

    The steps in `also` yield the same extras, and share the layout and the data. If no step can
    ever yield, the extras are unknown and `fields` holds the state alone. States that the search
    has `met` are a hint, which may save compiling for lengths that it has outgrown already.

    Given `most_lines`, it spares the compiler: it takes a wider layout if that has been translated
    already, and raises `TooLong` rather than translate more lines than so many.
    """
    try:
        shape = _first_layout(starts, met)
    except Unsupported as refusal:
        raise Uncompilable(*refusal.args) from None
    longs = frozenset([LONG_SHIFTS] if LONG in within(shape) else [])
    steps = step, *also
    if most_lines is None:
        return _prepare(steps, (shape,), longs)
    return _reused(steps, shape, longs) or _prepare(steps, (shape,), longs, most_lines)


def _reused(steps: Sequence[Step], shape: Shape, longs: frozenset[int]) -> Program | None:
    """The latest program for these steps, if its layout takes in `shape` and is not far wider."""
    for (count, _, its_longs), translation in _kept:
        if (count, its_longs) == (len(steps), longs) and not translation.refusal:
            layout = translation.fields[0]
            is_near = width(layout) <= max(_FEW_WORDS, _MOST_WIDER * width(shape))
            suits = is_near and state_layout.takes_in(layout, shape)
            if suits and translation.environment.replay(steps):
                return Program(steps, translation)
    return None


def _first_layout(starts: Sequence[Any], met: Sequence[Any]) -> Shape:
    shape = state_layout.shape_of_states(starts)
    if width(shape) > state_layout.MOST_WORDS or _holds(shape, met):
        return shape
    try:
        longer = state_layout.shape_as_search_goes_on([*starts, *met])
    except state_layout.TooDeep:
        raise
    except Unsupported:  # translating will find the line to blame
        return shape
    state_layout.check_deepening(shape, longer)
    # Which places may hold several types is better inferred from the code.
    return shape if any(map(_has_options, within(longer))) else longer


def _holds(shape: Shape, states: Sequence[Any]) -> bool:
    try:
        encoding.encode(shape, list(states))
    except OverflowError:
        return False
    return True


def _has_options(shape: Shape) -> bool:
    return len(options(shape)) > 1


def _prepare(
    steps: Sequence[Step], fields: tuple[Shape, ...], longs: frozenset[int], most_lines: float = inf
) -> Program:
    global _kept
    key = len(steps), fields, longs
    usable = (each for each in _kept if each[0] == key and each[1].environment.replay(steps))
    entry = next(usable, None) or (key, translate(steps, fields, longs, most_lines))
    _kept = [entry, *(each for each in _kept if each is not entry)][:_MOST_KEPT]
    if entry[1].refusal:
        raise Uncompilable(*entry[1].refusal)
    return Program(steps, entry[1])
