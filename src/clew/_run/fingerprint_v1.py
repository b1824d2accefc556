"""The fingerprint in checkpoints of format version 1, which must stay exactly as it was.

It overlooks some edits, so it serves only to recognise such a file's problem.
"""

import dis
import functools
import hashlib
import pickle
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_ATOMS = (type(None), bool, float, complex, str, bytes, range, type(...))
_DEEPEST_SETS = 3  # a set may lead back to itself through its members; deeper ones count by size


#: Where release 0.2.0 defined the public names that a search's functions may mention.
_OLD_MODULES = {
    "backtrack.answers": "Best count first maximize minimize",
    "backtrack.lazy": "solutions",
    "backtrack.tracing": "Trace Visit trace",
    "formats.grids": "GridFile read_grid",
    "graph.connectivity": "Components components strong_components",
    "graph.dag": "CycleError generations toposort",
    "graph.model": "Graph",
    "graph.nodes": "Nodes Counting Numbers",
    "graph.orders": "bfs_order dfs_order",
    "graph.paths": "Path distances shortest_path",
    "graph.trees": "Centroid centroid subtree_sizes",
    "grid.fields": "distances",
    "grid.filling": "fill",
    "grid.labelling": "label label_rooms",
    "grid.plateaus": "Extrema extrema",
    "grid.prepared": "Map",
    "grid.regions": "Regions",
    "grid.routes": "Path shortest_path",
    "grid.tracing": "Trace trace",
    "search.exploring": "explore",
    "search.paths": "shortest_path",
    "search.problem": "AnyOf",
    "search.results": "Exploration Path Unfinished",
    "solvers.packing.calls": "Packing equal_parts pack",
    "solvers.permutation.puzzle": "Puzzle",
    "solvers.queens._count": "count",
    "solvers.queens._first": "first",
    "solvers.queens._solutions": "solutions",
    "solvers.sudoku": "count solve solve_lines solve_many",
    "solvers.sudoku._batch": "Solved",
    "solvers.tiles": "Solution solve",
    "solvers.tours.calls": "count first",
}
_OLD_NAMES = {"NodeRange": "Counting", "SortedIds": "Numbers"}
#: The attributes that clew's own objects had.
_OLD_ATTRIBUTES = {
    "Components": ("labels", "count", "_names"),
    "GridFile": ("kind", "values", "passable", "starts", "goals"),
    "Regions": ("_measures", "_threads", "count", "labels"),
}


def fingerprint_v1(*things: Any) -> str:
    """Hash values, and functions by their code, defaults, closures and the globals they name."""
    return _digest(things, frozenset(), _DEEPEST_SETS)


def _digest(root: Any, names: frozenset[str], sets_left: int) -> str:
    """Walk without recursion. `names` are those that the enclosing function's code mentions."""
    digest = hashlib.sha256()
    seen: dict[Any, tuple[int, Any]] = {}  # it keeps things alive, so that their ids stay theirs
    pending = [(root, names)]
    while pending:
        thing, names = pending.pop()
        kind = type(thing)
        identity = (id(thing), names) if kind is ModuleType else id(thing)
        if kind in _ATOMS or kind is int:
            digest.update(f"{hex(thing) if kind is int else repr(thing)};".encode())
        elif isinstance(thing, bytearray):
            digest.update(b"%d:%b" % (len(thing), bytes(thing)))
        elif isinstance(thing, set | frozenset):  # their order varies with the hash seed
            members = (_digest(item, names, sets_left - 1) for item in thing if sets_left)
            digest.update(repr(sorted(members) or len(thing)).encode())
        elif identity in seen:
            digest.update(b"again %d;" % seen[identity][0])
        else:
            if not isinstance(thing, tuple | CodeType):  # equal ones are shared by chance
                seen[identity] = (len(seen), thing)
            if kind is FunctionType:
                names = _names(thing.__code__, None)
            parts = list(_parts(thing, names))
            digest.update(f"{_old_name(kind)}({len(parts)});".encode())
            if set(map(type, parts)) == {int}:  # the same text as above, all at once
                digest.update(f"{';'.join(map(hex, reversed(parts)))};".encode())
            else:
                pending.extend((part, names) for part in parts)
    return digest.hexdigest()


def _parts(thing: Any, names: frozenset[str]) -> Iterator[Any]:
    """The values that make up `thing`."""
    if isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames)
        yield from (thing.co_argcount, thing.co_kwonlyargcount, thing.co_exceptiontable)
    elif isinstance(thing, FunctionType | type) and _is_installed(thing.__module__):
        yield from (_old_module(thing), _old_name(thing))
        yield from _captured(thing) if isinstance(thing, FunctionType) else ()
    elif isinstance(thing, FunctionType):
        yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__, *_captured(thing))
        yield from _named(thing.__globals__, _names(thing.__code__, "LOAD_GLOBAL"))
    elif isinstance(thing, type):
        yield from (thing.__qualname__, thing.__bases__)
        for name, member in vars(thing).items():
            if not name.startswith("_") or isinstance(member, FunctionType):
                yield name, member
    elif isinstance(thing, ModuleType):
        yield thing.__name__
        yield from () if _is_installed(thing.__name__) else _named(vars(thing), names)
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, property):
        yield thing.fget
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif callable(thing) and hasattr(thing, "__wrapped__"):
        yield thing.__wrapped__
    elif isinstance(thing, np.ndarray | np.generic):
        yield from (thing.dtype.str, thing.shape)
        yield thing.tolist() if thing.dtype.hasobject else bytearray(thing.tobytes())
    elif isinstance(thing, tuple | list):
        yield from thing
    elif isinstance(thing, dict):
        yield from thing.items()
    else:
        yield from _reduced(thing)


def _reduced(thing: Any) -> Iterator[Any]:
    """An object's state as pickle sees it. One that has none, such as a file, counts by type."""
    yield type(thing)
    try:
        recipe = thing.__reduce_ex__(2)
    except (TypeError, ValueError, RuntimeError, pickle.PicklingError):
        return
    kind = type(thing)
    if kind.__module__.startswith("clew.") and (names := _OLD_ATTRIBUTES.get(kind.__name__)):
        state = {name: getattr(thing, name, None) for name in names}
        yield from ((kind,), (None, state) if kind.__name__ == "Regions" else state, None, None)
    elif isinstance(recipe, str):
        yield recipe
    else:
        yield from (list(part) if isinstance(part, Iterator) else part for part in recipe[1:])


def _captured(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # not assigned yet
            yield None


def _named(namespace: dict[str, Any], names: frozenset[str]) -> Iterator[tuple[str, Any]]:
    return ((name, namespace[name]) for name in sorted(names) if name in namespace)


@functools.lru_cache(maxsize=256)
def _names(code: CodeType, opname: str | None) -> frozenset[str]:
    """The names in some code and the functions within it: all, or those of one instruction."""
    steps = (step.argval for step in dis.get_instructions(code) if step.opname == opname)
    inner = (_names(each, opname) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(code.co_names if opname is None else steps).union(*inner)


def _old_name(thing: FunctionType | type) -> str:
    is_clews = str(thing.__module__).startswith("clew.")
    return _OLD_NAMES.get(thing.__qualname__ if is_clews else "", thing.__qualname__)


def _old_module(thing: FunctionType | type) -> str:
    name = _old_name(thing).partition(".")[0]
    for module, names in _OLD_MODULES.items():
        package = ".".join(["clew", *module.split(".")[: 1 + module.startswith("solvers")]])
        is_here = name == "AnyOf" or thing.__module__.startswith(package)
        if thing.__module__.startswith("clew.") and is_here and name in names.split():
            return f"clew.{module}"
    return thing.__module__


def _is_installed(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    return package in sys.stdlib_module_names or package in ("clew", "numpy", "numba", "scipy")
