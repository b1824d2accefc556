"""The one test of whether a user's functions may be called out of Python's order.

They may if they change nothing that they read. Their code shows the direct writes, however rare.
Any other write, as through an alias or a method, shows when all that they read is hashed again.
"""

import random
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice, repeat
from types import FunctionType, ModuleType
from typing import Any

from clew._core.errors import InputError
from clew._run.fingerprint import Fingerprint
from clew._run.hashing import Hasher, Variable, numpy_classes
from clew._run.name_usage import usage_of, writes_in_place
from clew._run.packages import module_of

#: A quick look reads a table of more items than this only for its length.
QUICK_ITEMS = 2000
_MOST_UNWOUND, _WIDEST_GAP, _CLOSELY_WATCHED = 1 << 16, 1 << 10, 256
_LIST_ITERATORS = (type(iter([0])), type(iter((0,))), type(iter(range(0))))
_UNCHANGING = frozenset({bool, int, str, type(None), FunctionType, ModuleType, type})
_CONTAINERS = (list, dict, set, deque, bytearray)
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")  # they may have run before the search


class SideEffectError(InputError):
    """The functions change a value that they read, and an option needs them not to."""

    def __init__(self, variable: str, option: str = "this search") -> None:
        super().__init__(variable, option)
        self.variable, self.option = variable, option

    def __str__(self) -> str:
        return (
            f"the search's functions change {self.variable.lstrip('.')}, which they also read, so "
            f"their order matters, and {self.option} would call them out of order; keep what "
            "changes in the state, or for a cache use functools.cache"
        )


class SideEffects:
    """Watches all that some functions read, from now on. `option` is what needs that.

    Counters and logs that are only written or printed may change, and so may caches. With `quick`,
    random numbers are left out, and so are large tables unless the code might write to them.
    """

    def __init__(self, *functions: Any, option: str = "client=", quick: bool = False) -> None:
        self.option = option
        self.reach = reach = Fingerprint(*functions, largest=QUICK_ITEMS if quick else None)
        written = _written_and_read(reach)
        self._written = [name for name in written if not name.startswith(".")]
        #: Whether no call should go unwatched. An attribute's owner may yet be a local object.
        self.is_suspect = bool(written)
        self._quick = _Contents(reach, QUICK_ITEMS, with_randomness=not quick)
        is_enough = quick and not _may_write_unnamed(reach)
        self._thorough = self._quick if is_enough else _Contents(reach, None, not quick)
        self._looks = count()
        name = "a start state or an attribute of an object"
        given = [
            Variable(name, "", repeat(each).__next__) for each in functions if not _is_fixed(each)
        ]
        self._variables = [
            variable
            for variable in [*reach.variables, *(() if quick else _generators(reach)), *given]
            if not reach.is_write_only(variable.name, variable.read())
        ]
        self._before = {each: self._hashes(each) for each in {self._quick, self._thorough}}

    def check(self) -> None:
        """Raise `SideEffectError` if the code plainly writes what it reads, or has done so."""
        self.check_code()
        self.check_values()

    def check_code(self) -> None:
        """Raise `SideEffectError` if the code writes a variable by name, and also reads it."""
        if self._written:
            raise SideEffectError(self._written[0], self.option)

    def check_values(self, quickly: bool = False) -> None:
        """Raise `SideEffectError` unless all is as it was."""
        hasher = self._quick if quickly else self._thorough
        for place in _differences(self._before[hasher], self._hashes(hasher)):
            raise SideEffectError(self._variables[place].name, self.option)

    def watched_closely(self, moves: Iterable[Any]) -> Iterator[Any]:
        """Like `watched`, for moves that are being listed before their time."""
        is_listed = type(moves) in _LIST_ITERATORS
        return iter(moves) if is_listed else self.watched(moves, _CLOSELY_WATCHED)

    def watched(self, moves: Iterable[Any], first: int = 0) -> Iterator[Any]:
        """Pass on a state's moves, and raise if anything has changed by the time of one.

        It looks at each of the `first` moves, and at a sample of the rest.
        """
        sample = chain(repeat(True, first), ever_rarer())
        for is_due, move in zip(sample, moves := iter(moves), strict=False):
            try:
                if is_due or self.is_suspect:
                    self.check_values(quickly=self._next_hasher() is self._quick)
            except SideEffectError:
                unwind(moves)
                raise
            yield move

    def watched_for_undoing(self, moves: Iterable[Any]) -> Iterator[Any]:
        """Pass on a state's moves, and raise if a change that one of them needs is taken back."""
        hasher = self._next_hasher()
        before, changed = self._hashes(hasher), set[int]()
        for is_due, move in zip(ever_rarer(), moves, strict=False):
            if is_due or (self.is_suspect and hasher is self._quick):
                changed |= _differences(before, self._hashes(hasher))
            yield move
        for place in changed and changed - _differences(before, self._hashes(hasher)):
            raise SideEffectError(self._variables[place].name, self.option)

    def _next_hasher(self) -> Hasher:
        """Large tables are read whole at the first look, and then at gaps that double."""
        look = next(self._looks)
        return self._quick if look & (look - 1) else self._thorough

    def _hashes(self, hasher: Hasher) -> list[Any]:
        values = (variable.read() for variable in self._variables)
        return [value if type(value) in _UNCHANGING else hasher.digest(value) for value in values]


def _is_fixed(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed, value))
    return type(value) in _UNCHANGING


def _differences(before: list[Any], now: list[Any]) -> set[int]:
    return {place for place, value in enumerate(now) if value != before[place]}


def ever_rarer() -> Iterator[bool]:
    """True for the first few of a series, and then at widening gaps."""
    for gap in count():
        yield True
        yield from repeat(False, min(gap * gap // 16, _WIDEST_GAP))


def unwind(moves: Iterator[Any]) -> None:
    """Run a generator to its end, so that it takes back its marks before a search is refused."""
    deque(islice(moves, _MOST_UNWOUND), maxlen=0)


class _Contents(Hasher):
    """Hashes what a value holds, for comparison within one process."""

    def __init__(self, reach: Fingerprint, largest: int | None, with_randomness: bool) -> None:
        super().__init__(largest)
        self._reach, self._with_randomness = reach, with_randomness

    def plain(self, thing: Any) -> bytes | None:
        if type(thing) is set:
            return b"set %d;" % hash(frozenset(thing))
        return b"frozenset %d;" % hash(thing) if type(thing) is frozenset else super().plain(thing)

    def attributes(self, thing: Any) -> dict[str, Any]:
        is_clews = module_of(type(thing)).startswith("clew.")  # which keep scratch arrays
        return {
            name: value
            for name, value in super().attributes(thing).items()
            if not self._reach.is_write_only(f".{name}", value)
            and not (is_clews and name.startswith("_"))
        }

    def parts(self, thing: Any) -> Iterable[Any]:
        module = module_of(type(thing))
        if not self._with_randomness and module.startswith(("random", "numpy.random")):
            return []
        if module.startswith("clew.") and hasattr(thing, "__dict__"):
            return [self.attributes(thing)]
        if isinstance(thing, defaultdict) and _is_constant(thing.default_factory):
            default = thing.default_factory()  # type: ignore[misc]
            kind = type(default)
            # Reading a missing key adds it.
            return [{k: v for k, v in thing.items() if type(v) is not kind or v != default}]
        return super().parts(thing)


def _is_constant(factory: Callable[[], Any] | None) -> bool:
    """Whether a `defaultdict`'s factory is one like `list` or `lambda: "#"`."""
    if isinstance(factory, FunctionType):
        usage = usage_of(factory.__code__)
        return not (usage.assigned or usage.mutated) and usage.reads <= {
            "float",
            "inf",
            "math",
            ".inf",
        }
    return factory in (bool, int, float, str, tuple, list, set, frozenset, dict, deque)


def _written_and_read(reach: Fingerprint) -> list[str]:
    """The variables and the attributes of outside objects that the code both writes and reads."""
    attributes = reach.attribute_names | {v.name for v in reach.variables if v.name[0] == "."}
    containers = *_CONTAINERS, *numpy_classes("ndarray")
    mutable = attributes | {v.name for v in reach.variables if isinstance(v.read(), containers)}
    usages = [usage_of(f.__code__) for f in reach.functions if f.__name__ not in _CONSTRUCTORS]
    written = {name for usage in usages for name in usage.assigned | (usage.mutated & mutable)}
    return sorted(
        name for name in written & reach.usage.reads if name[0] != "." or name in attributes
    )


def _may_write_unnamed(reach: Fingerprint) -> bool:
    """Whether the code has a write that could reach an outside table through an alias."""
    return any(
        writes_in_place(function.__code__)
        for function in reach.functions
        if function.__name__ not in _CONSTRUCTORS
    )


def _generators(reach: Fingerprint) -> list[Variable]:
    """The hidden state behind `random.random()` and its like."""
    name = "the state of a random number generator"
    found = [Variable(name, "random", random.getstate)] if random in reach.modules else []
    np: Any = sys.modules.get("numpy")
    is_named = np in reach.modules and "random" in reach.own_words
    if is_named or sys.modules.get("numpy.random") in reach.modules:
        found.append(Variable(name, "numpy", np.random.get_state))
    return found
