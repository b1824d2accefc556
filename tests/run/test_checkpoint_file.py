import dataclasses
import enum
import pickle
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew import InputError
from clew._run.checkpoint import Checkpoint


class Point(NamedTuple):
    row: int
    column: int


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
plain = st.recursive(
    atoms | st.builds(Point, atoms, atoms) | st.frozensets(atoms, max_size=1),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(plain)
def test_plain_data_comes_back_with_its_types(tmp_path, value):
    file = Checkpoint(tmp_path / "saved", "problem", [Point(0, 0)])
    file.start(value)
    assert repr(file.load()) == repr(value)


def test_arrays_and_huge_numbers_come_back(tmp_path):
    table = np.arange(12, dtype=">i4").reshape(3, 4).T
    file = Checkpoint(tmp_path / "saved", ("problem", table))
    file.start([table, np.uint8(7), np.empty((0, 2)), -(7**9000)])
    array, scalar, empty, huge = file.load()
    assert (array.tolist(), repr(scalar), empty.shape) == (table.tolist(), "np.uint8(7)", (0, 2))
    assert huge == -(7**9000)


class Side(enum.Flag):
    LEFT, RIGHT = 1, 2


@dataclasses.dataclass(frozen=True, slots=True)
class Crossing:
    side: Side
    at: complex
    load: frozenset


class Hashed:
    def __init__(self, text):
        self.text, self._hash = text, hash(text)

    def __eq__(self, other):
        return self.text == other.text


def test_enums_and_objects_come_back(tmp_path):
    file = Checkpoint(tmp_path / "saved", "problem", [Crossing(Side.LEFT, 0j, frozenset())])
    inner = Crossing(Side.RIGHT, 2j, frozenset("ab"))
    file.start(value := [Crossing(Side.LEFT | Side.RIGHT, 1 + 2j, frozenset([inner]))])
    assert file.load() == value


@pytest.mark.parametrize("state", [object(), type("Plain", (), {})(), Hashed("text")])
def test_objects_that_a_copy_cannot_stand_for_are_refused_at_the_start(tmp_path, state):
    with pytest.raises(InputError, match="plain data"):
        Checkpoint(tmp_path / "saved", "problem", [(1, state)])


def test_anything_but_this_problems_whole_file_is_refused_and_kept(tmp_path):
    path = tmp_path / "saved"
    Checkpoint(path, "other").start(1)
    foreign = path.read_bytes()
    file = Checkpoint(path, "problem")
    file.start([1, np.arange(3)])
    good = path.read_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(len(good))]
    cut = [good[:size] for size in range(len(good))]
    for content in [foreign, b"notes\n", pickle.dumps(1), good + b"\n", *flipped, *cut]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="left untouched"):
            file.load()
        assert path.read_bytes() == content
