"""A step function made ready to run, and the layout of its records."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._compile.status import Uncompilable

Step = Callable[[Any], Iterable[tuple[Any, ...]]]


class Field(NamedTuple):
    """Where one part of a record lies in its row.

    A "state" has equal words exactly when states are equal; a growing tuple in it is its length,
    then zero-filled slots. A "bool" is 0 or 1. A "float" is the bits of a float64, never NaN, and
    also serves an extra that is an integer on some paths. A "key" is any other tuple: comparing
    its signed words in turn gives Python's order and equality.
    """

    offset: int
    width: int
    kind: Literal["state", "bool", "int", "float", "key"]


class Loaded(NamedTuple):
    """Machine code, and a snapshot of the outside values that it reads.

    `data` holds addresses into itself: pass this very array, and never a copy or a pickle.
    """

    address: int
    data: NDArray[np.int64]
    also: tuple[int, ...]  # the addresses of the further step functions


class Program:
    """Step functions that can be compiled. Only `load` needs LLVM."""

    fields: tuple[Field, ...]  # the state, at offset 0, then the extras
    width: int  # words in a record
    is_loaded: bool  # this process already holds the machine code
    is_cached: bool  # `load` need not compile

    def load(self) -> Loaded:
        """Compile or fetch the machine code, and copy the outside values as they are now."""
        raise NotImplementedError

    def encode(self, states: Iterable[Any]) -> NDArray[np.int64]:
        """One row for each state. Raises OverflowError if a state has no row."""
        raise NotImplementedError

    def decode(self, rows: NDArray[np.int64]) -> list[Any]:
        """The states that begin the rows of a 2-D array."""
        raise NotImplementedError

    def widened(self, status: int) -> "Program | None":
        """The program to start again with after a negative status; None for the interpreter."""
        raise NotImplementedError


def prepare(step: Step, starts: Sequence[Any], *, also: Sequence[Step] = ()) -> Program:
    """Check that `step` compiles for states like `starts`, or raise `Uncompilable`.

    The steps in `also` yield the same extras, and share the layout and the data.
    """
    raise Uncompilable("the compiler is not in place yet")
