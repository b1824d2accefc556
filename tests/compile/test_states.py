"""States of every kind compile, come back as the user's own types, and count as Python counts them.

PYTEST_DONT_REWRITE, since an `assert` here is compiled.
"""

import collections
import copy
import dataclasses
import enum
import json
from typing import NamedTuple

import pytest

from clew import InputError, Stats, backtrack, search
from clew._compile import decode_stored, prepare
from clew._compile.status import DEOPT
from tests.compile.stepping import check, successors

PROBLEMS = []


def problem(start):
    def register(moves):
        PROBLEMS.append(pytest.param(start, moves, id=moves.__name__))
        return moves

    return register


@problem("12345_")
def board_as_a_string(board):
    blank = board.index("_")
    for other in (
        blank - 3,
        blank + 3,
        *[blank - 1] * (blank % 3 > 0),
        *[blank + 1] * (blank % 3 < 2),
    ):
        if 0 <= other < 6:
            yield board.replace("_", "?").replace(board[other], "_").replace("?", board[other])


@problem(((0, 0), ""))
def growing_path(state):
    (x, y), path = state
    for letter, (dx, dy) in zip("RD", ((1, 0), (0, 1)), strict=True):
        if x + dx < 19 and y + dy < 3:
            yield (x + dx, y + dy), path + letter


ROADS = {"Ayr": ["Elgin", "Perth"], "Elgin": ["O"], "Perth": ["Ayr", "Fort William and beyond"]}


@problem("Ayr")
def names(town):
    return ROADS.get(town, ())


@problem((None, 0, None))
def optional_parts(state):
    last, count, held = state
    if count < 4:
        yield (count, "ab"[count % 2]), count + 1, held
        yield last, count + 1, None if held else count * 0.5


@problem((None,) * 6)
def board_with_gaps(board):
    player = "XO"[sum(cell is not None for cell in board) % 2]
    return [(*board[:i], player, *board[i + 1 :]) for i, cell in enumerate(board) if cell is None]


@problem((1, 2, None, 3, 4, 5))
def moving_gap(board):
    gap = board.index(None)
    for other in (gap - 1, (gap + 3) % 6):
        cells = list(board)
        cells[gap], cells[other] = cells[other], None
        yield tuple(cells)


FLOOR = {x + y * 1j: "." for x in range(-3, 4) for y in range(-3, 4) if (x, y) != (1, 1)}


@problem((0j, 1 + 0j))
def complex_positions(state):
    position, heading = state
    yield from ((position, heading * turn) for turn in (1j, -1j))
    if position + heading in FLOOR:
        yield position + heading, heading


def test_complex_positions_may_start_as_integers():
    stats = Stats()
    found = search.explore((0, 1), complex_positions, compile=True, stats=stats)
    assert stats.compiled
    assert list(found.sizes) == list(map(len, naive_layers((0, 1), complex_positions)))


@problem(0.0)
def floats(x):
    return [y for y in (x + 0.25, -x, x / 2) if abs(y) < 3 and (y * 16).is_integer()]


@problem(b"\x00\x01\x02\xff")
def as_bytes(data):
    changed = bytearray(data)
    changed[0], changed[1] = changed[1], changed[0]
    return [bytes(changed), data[1:] + data[:1]]


PEOPLE = frozenset(["farmer", "wolf", "goat", "cabbage"])


@problem(PEOPLE)
def set_of_names(left):
    bank = left if "farmer" in left else PEOPLE - left
    for other in bank:
        after = left ^ {"farmer", other}
        alone = PEOPLE - after if "farmer" in after else after
        if not ({"wolf", "goat"} <= alone or {"goat", "cabbage"} <= alone):
            yield after


@problem(frozenset(range(0, 80, 2)))
def large_set(numbers):
    for each in numbers & {0, 10, 78, -1, -11, -79}:
        yield numbers - {each} | {-each - 1}


@problem((frozenset([frozenset([0]), frozenset([1]), frozenset([2]), frozenset([3])]), 0))
def set_of_sets(state):
    groups, merges = state
    return {(groups - {a, b} | {a | b}, merges + 1) for a in groups for b in groups if a != b}


@problem(((0, 0), ()))
def mixed_actions(state):
    levels, history = state
    for action in [("fill", 0), ("pour", 0, 1), ("empty",), ("pour", 1, 0)]:
        new = list(levels)
        match action:
            case ("fill", i):
                new[i] = 3
            case ("pour", i, j):
                new[i], new[j] = 0, min(5, new[i] + new[j])
            case _:
                new = [0, 0]
        if len(history) < 3:
            yield tuple(new), (*history, action)


class Heading(enum.Enum):
    UP, RIGHT, DOWN, LEFT = (0, -1), (1, 0), (0, 1), (-1, 0)

    def turned(self):
        dx, dy = self.value
        return Heading((-dy, dx))


class Floor(enum.IntEnum):
    LOW, MIDDLE, HIGH = range(3)


class Side(enum.StrEnum):
    NEAR, FAR = "near", "far"


class Vector(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Vector(self.x + other[0], self.y + other[1])

    def __neg__(self):
        return self._make((-self.x, -self.y))


OTHER_SIDE = {Side.NEAR: Side.FAR, "far": Side.NEAR}


@problem((Vector(0, 0), Heading.UP, Floor.LOW, Side.NEAR))
def enums_and_vectors(state):
    at, heading, floor, side = state
    if max(map(abs, at + heading.value)) < 2:
        yield at + heading.value, heading, floor, side
    yield -at, heading.turned(), Floor((floor + 1) % len(Floor)), side
    for other in Heading:
        if other is not heading and other.name.startswith("U") and side == "near":
            yield at, Heading["DOWN"], max(floor, Floor.MIDDLE), OTHER_SIDE[side]


@dataclasses.dataclass(frozen=True, order=True, slots=True)
class Box:
    at: int
    label: str = "box"


@dataclasses.dataclass(frozen=True)
class Store:
    boxes: tuple
    keys: frozenset = frozenset()
    carried: Box | None = None

    def __post_init__(self):
        assert len(self.boxes) < 3


@problem(Store((Box(0), Box(2, "bag"))))
def frozen_dataclasses(store):
    if store.carried is None:
        for box in store.boxes:
            yield Store(tuple(b for b in store.boxes if b != box), store.keys | {box.at}, box)
    else:
        put = dataclasses.replace(store.carried, at=(store.carried.at + 1) % 3)
        yield dataclasses.replace(store, boxes=tuple(sorted([*store.boxes, put])), carried=None)


class Towers:
    def __init__(self, pegs, is_odd=False):
        self.pegs, self.is_odd = pegs, is_odd

    def __eq__(self, other):
        return isinstance(other, Towers) and self.key() == other.key()

    def __hash__(self):
        return hash(str(self.key()))

    def __repr__(self):
        return f"Towers{self.key()}"

    def key(self):
        return self.pegs, self.is_odd


@problem(Towers([[3, 2, 1], [], []]))
def class_with_lists(towers):
    for i, source in enumerate(towers.pegs):
        for j, target in enumerate(towers.pegs):
            if source and (not target or target[-1] > source[-1]):
                child = copy.copy(towers)
                child.pegs = [peg[:] for peg in towers.pegs]
                child.pegs[j].append(child.pegs[i].pop())
                child.is_odd = not child.is_odd
                yield child


class Pair(tuple):
    def __new__(cls, first, second):
        return super().__new__(cls, (first, second))

    def swapped(self):
        return Pair(*reversed(self))


@problem(Pair(0, 1))
def subclass_of_tuple(pair):
    return [pair.swapped(), Pair(pair[0], sum(pair) % 7)]


Keys = enum.Flag("Keys", "RED GREEN BLUE GOLD")
Rights = enum.IntFlag("Rights", {"READ": 4, "WRITE": 2, "RUN": 1, "ALL": 7})
LOCKS = {Keys.RED: Keys.GREEN, Keys.GREEN | Keys.RED: Keys.GOLD}


@problem((Keys(0), Rights.RUN))
def flags(state):
    keys, rights = state
    yield keys | LOCKS.get(keys, Keys.RED), rights ^ 2
    yield ~keys, Rights.ALL & ~rights
    for right in rights:
        if Keys.GOLD in keys and right < 4:
            yield keys & ~Keys.GOLD, Rights(2 * right)


def naive_layers(start, moves):
    layers, seen = [{start}], {start}
    while layer := {child for state in layers[-1] for child in moves(state)} - seen:
        layers.append(layer)
        seen |= layer
    return layers


def types_of(value):
    """The type of a value and of everything within it."""
    if isinstance(value, frozenset):
        return frozenset(map(types_of, value))
    if dataclasses.is_dataclass(value):
        return type(value), *(types_of(getattr(value, name)) for name in value.__match_args__)
    if isinstance(value, Towers):
        return Towers, types_of(value.key())
    return type(value), *(map(types_of, value) if isinstance(value, tuple | list) else ())


@pytest.mark.parametrize(("start", "moves"), PROBLEMS)
def test_a_compiled_search_finds_pythons_states(start, moves):
    expected, stats = naive_layers(start, moves), Stats()
    found = search.explore(start, moves, compile=True, stats=stats)
    assert stats.compiled, stats.reason
    assert list(found.sizes) == list(map(len, expected))
    for depth, layer in enumerate(expected):
        assert {state: types_of(state) for state in found.layer(depth)} == {
            state: types_of(state) for state in layer
        }
    goal = next(iter(expected[-1]))
    path = search.shortest_path(start, moves, goal, compile=True, stats=stats)
    assert stats.compiled, stats.reason
    assert (path.cost, path.states[-1]) == (len(expected) - 1, goal)


def same(state):
    yield (state,)


@pytest.mark.parametrize(("start", "moves"), PROBLEMS)
def test_stored_rows_open_without_the_program(start, moves):
    states = [state for layer in naive_layers(start, moves) for state in layer]
    program = prepare(same, states)
    kinds = Heading, Floor, Side, Vector, Box, Store, Towers, Pair, Keys, Rights
    classes = {kind.__name__: kind for kind in kinds}
    form = json.loads(json.dumps(program.shape))
    assert decode_stored(form, program.encode(states), classes) == states


def test_backtracking_takes_lists_and_sets():
    def moves(state):
        placed, free = state
        for column in sorted(free):
            if all(abs(column - other) != len(placed) - row for row, other in enumerate(placed)):
                yield [*placed, column], free - {column}

    stats = Stats()
    start = [], set(range(6))
    assert backtrack.count(start, moves, lambda s: not s[1], compile=True, stats=stats) == 4
    assert stats.compiled
    assert backtrack.first(start, moves, lambda s: not s[1], compile=True) == (
        [1, 3, 5, 0, 2, 4],
        set(),
    )


BORDERS = {"WA": ["NT", "SA"], "NT": ["SA", "Q"], "SA": ["Q", "NSW"], "Q": ["NSW"], "NSW": []}


def colourings(colours):
    for region in BORDERS:
        if region not in colours:
            taken = {colours[other] for other in colours if region in BORDERS[other]}
            yield from ({**colours, region: c} for c in ("red", "green", "blue") if c not in taken)
            return


def test_backtracking_takes_dicts(tmp_path):
    problem, stats = ({}, colourings, lambda colours: len(colours) == 5), Stats()
    found = list(backtrack.solutions(*problem, compile=True, stats=stats))
    assert stats.compiled
    assert repr(found) == repr(list(backtrack.solutions(*problem, compile=False)))
    assert backtrack.count(*problem, compile=True, checkpoint=tmp_path / "saved") == len(found) == 6
    program = prepare(same, found)
    assert decode_stored(json.loads(json.dumps(program.shape)), program.encode(found), {}) == found


class Board(dict):
    def __hash__(self):
        return hash(frozenset(self.items()))


def slides(board):
    for cell in board:
        for other in (cell - 1, cell + 2):
            if 0 <= other < 6 and other not in board:
                moved = type(board)(board)
                moved[other] = moved.pop(cell)
                yield moved


@pytest.mark.parametrize("kind", [dict, Board, collections.Counter])
def test_a_search_takes_dicts_with_a_key(kind):
    start, stats = kind({0: 1, 1: 2, 4: 2}), Stats()
    options = {"key": lambda board: frozenset(board.items()), "stats": stats}
    expected = search.explore(start, slides, compile=False, **options)
    found = search.explore(start, slides, compile=True, **options)
    assert stats.compiled, stats.reason
    for depth in range(len(expected.sizes)):
        pairs = zip(found.layer(depth), expected.layer(depth), strict=True)
        assert all(type(a) is kind and [*a.items()] == [*b.items()] for a, b in pairs)


@dataclasses.dataclass(frozen=True)
class Visit:
    at: int
    steps: int = dataclasses.field(compare=False)


def test_equality_that_words_cannot_follow_needs_a_key():
    def walk(visit):
        return [Visit((visit.at + step) % 9, visit.steps + 1) for step in (2, 3)]

    for start, moves in ((Board({0: 1}), slides), (Visit(0, 0), walk)):
        for key in (None, lambda state: state):
            with pytest.raises(InputError, match=r"holds a dict|ignores its attribute"):
                search.explore(start, moves, key=key, compile=True)
    assert search.explore(Visit(0, 0), walk, key=lambda visit: visit.at, compile=True).total == 9


def test_a_dict_in_a_state_keeps_its_order_past_deletions_and_never_changes():
    def moves(table):
        child = dict(table)
        child[99] = 0
        del child[next(iter(child))]
        yield child
        if len(child) == 1:
            child[99] = 1

    large = dict.fromkeys(range(30, 0, -1), 5)
    assert repr(successors(moves, [large, {1: 2}])) == repr([list(moves(large)), DEOPT])


def test_a_list_that_changes_after_it_is_yielded_is_left_to_python():
    def moves(state):
        child = list(state)
        yield child
        if state[0]:
            child[0] += 1

    assert successors(moves, [[0], [1]]) == [[[0]], DEOPT]


def test_an_unhashable_value_never_joins_hashable_states():
    assert successors(lambda x: [[x] if x else x], [0, 1]) == [[0], DEOPT]


def test_places_gain_types_as_they_are_met():
    check(lambda x: [(None, "a", "abc", (1, 2), frozenset([3]), 4)[x]], [5, 0, 1, 2, 3, 4])


@pytest.mark.parametrize(
    ("start", "met", "is_used"),
    [
        ("a", ["bc", "def"], True),
        ("ab", ["cd"], False),
        ((None,) * 6, [(1, None, None, None, None, None)], False),
        (0, [0.5, object()], False),
    ],
)
def test_states_that_were_met_lengthen_a_layout_but_add_no_types(start, met, is_used):
    hinted, plain = prepare(same, [start], met=met), prepare(same, [start])
    assert hinted.shape == (prepare(same, [start, *met]) if is_used else plain).shape
    assert is_used == (hinted.shape != plain.shape)


@pytest.mark.parametrize("size", [5, 40, 700])
def test_a_shuffled_set_has_the_row_of_a_sorted_one(size):
    def scatters(state):
        numbers, pairs = state
        yield frozenset(n * 7919 % 1009 for n in numbers), frozenset((-b, a) for a, b in pairs)

    state = frozenset(range(size)), frozenset((n % 3, n) for n in range(size))
    assert successors(scatters, [state]) == [list(scatters(state))]
