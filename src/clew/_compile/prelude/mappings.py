"""Sets and dicts: a list of keys, the index that `hashing` describes, and a dict's values.

A small one made by compiled code has no index, and is scanned. It keeps its keys in the order of
insertion, which for a set is not Python's; so only what ignores the order may loop over one.
"""

from collections.abc import Iterator
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import hashed, is_own, parts, refuse, splice, struct
from clew._compile.lowering.sequences import ITEMS, KEYS, VALUES
from clew._compile.prelude.iterators import ABSENT

_MOST_SCANNED = 12
_SET_ORDER = "it loops over a set that it made, whose order only Python knows; loop over sorted(it)"
_NOT_A_SET = "it compares or combines a set with something else"


def _find(table: Any, key: Any) -> int:
    """Where a key is, or -1."""
    keys, heads, links = parts(table)[:3]
    code = hashed(key)
    if is_own(keys) and not heads:
        for i, other in enumerate(keys):
            if other == key:
                return i
        return -1
    at: int = heads[code & (len(heads) - 1)]
    while at >= 0 and keys[at] != key:
        at = links[at]
    return at


def _append_key(table: Any, key: Any) -> None:
    keys, heads, links = parts(table)[:3]
    keys.append(key)
    if heads or len(keys) > _MOST_SCANNED:  # a copy of a table has an index at any size
        if len(keys) > len(heads):
            size = 2 << len(keys).bit_length()
            _drop_index(table)
            for _ in range(size):
                heads.append(-1)
        for i in range(len(links), len(keys)):
            bucket = hashed(keys[i]) & (len(heads) - 1)
            links.append(heads[bucket])
            heads[bucket] = i


def _delete_key(table: Any, at: int) -> None:
    splice(parts(table)[0], at, 1, ())
    _drop_index(table)


def _drop_index(table: Any) -> None:
    """It is built again when a key is next added."""
    parts(table)[1].clear()
    parts(table)[2].clear()


def _empty_index() -> Any:
    index = [-1]
    index.pop()  # it keeps the type of its items
    return index


@implements(set.__contains__, frozenset.__contains__, dict.__contains__)
def holds(table: Any, key: Any, /) -> bool:
    return _find(table, key) >= 0


def in_any_order(items: Any) -> Any:
    return parts(items)[0] if isinstance(items, (set, frozenset)) else items


@implements(set.__iter__, frozenset.__iter__)
def members(items: Any, /) -> Any:
    if is_own(parts(items)[0]):
        refuse(_SET_ORDER)
    return iter(parts(items)[0])


def _set_like(model: Any, distinct: Any) -> Any:
    family = set if isinstance(model, set) else frozenset
    return struct(family, distinct, _empty_index(), _empty_index())


@implements(set, set.copy)
def new_set(items: Any = (), /) -> Any:
    if isinstance(items, (set, frozenset)):
        keys, heads, links = parts(items)
        return struct(set, list(keys), list(heads), list(links))
    made = struct(set, [], _empty_index(), _empty_index())
    update(made, items)
    return made


@implements(frozenset)
def new_frozenset(items: Any = (), /) -> Any:
    return struct(frozenset, *parts(new_set(items)))


@implements(set.add)
def add(items: Any, key: Any, /) -> None:
    if _find(items, key) < 0:
        _append_key(items, key)


@implements(set.update)
def update(items: Any, more: Any, /) -> None:
    for key in in_any_order(more):
        add(items, key)


@implements(set.discard)
def discard(items: Any, key: Any, /) -> None:
    if (at := _find(items, key)) >= 0:
        _delete_key(items, at)


@implements(set.remove)
def remove(items: Any, key: Any, /) -> None:
    if (at := _find(items, key)) < 0:
        raise KeyError
    _delete_key(items, at)


def _as_set(items: Any) -> Any:
    return items if isinstance(items, (set, frozenset)) else new_set(items)


@implements(set.union, frozenset.union)
def union(items: Any, more: Any, /) -> Any:
    made = new_set(items)
    update(made, more)
    return made if isinstance(items, set) else struct(frozenset, *parts(made))


@implements(set.intersection, frozenset.intersection)
def intersection(items: Any, others: Any, /) -> Any:
    wanted = _as_set(others)
    # Equal keys may differ in type, so they are taken from the side that Python takes them from.
    is_smaller = isinstance(others, (set, frozenset)) and len(items) < len(wanted)
    few, many = (items, wanted) if is_smaller else (wanted, items)
    return _set_like(items, [key for key in in_any_order(few) if key in many])


@implements(set.difference, frozenset.difference)
def difference(items: Any, others: Any, /) -> Any:
    unwanted = _as_set(others)
    return _set_like(items, [key for key in in_any_order(items) if key not in unwanted])


@implements(set.symmetric_difference, frozenset.symmetric_difference)
def symmetric_difference(items: Any, others: Any, /) -> Any:
    other_set = _as_set(others)
    return union(difference(items, other_set), difference(other_set, items))


@implements(set.issuperset, frozenset.issuperset)
def is_superset(items: Any, others: Any, /) -> bool:
    return all(key in items for key in in_any_order(others))


@implements(set.issubset, frozenset.issubset)
def is_subset(items: Any, others: Any, /) -> bool:
    return is_superset(_as_set(others), items)


@implements(set.isdisjoint, frozenset.isdisjoint)
def is_disjoint(items: Any, others: Any, /) -> bool:
    if isinstance(others, (set, frozenset)):
        few, many = (items, others) if is_own(parts(items)[0]) else (others, items)
        return not any(key in many for key in in_any_order(few))
    return not any(key in items for key in others)


def combined(operation: Any, left: Any, right: Any, in_place: bool) -> Any:
    """A set operator, which unlike the methods takes only sets."""
    if not isinstance(right, (set, frozenset)):
        refuse(_NOT_A_SET)
    if not (in_place and isinstance(left, set)):
        return operation(left, right)
    if operation is union:
        update(left, right)
    else:
        parts(left)[0][:] = parts(operation(left, right))[0]
        _drop_index(left)
    return left


def sets_compare(left: Any, right: Any, allows_equal: bool, allows_smaller: bool) -> bool:
    """Whether `left` is a subset of `right`, of the sizes allowed."""
    if not (isinstance(left, (set, frozenset)) and isinstance(right, (set, frozenset))):
        refuse(_NOT_A_SET)
    fits = allows_equal if len(left) == len(right) else allows_smaller and len(left) < len(right)
    return fits and is_superset(right, left)


def sets_differ(left: Any, right: Any) -> bool:
    return not sets_compare(left, right, True, False)


@implements(dict)
def new_dict(pairs: Any = (), /) -> Any:
    made = struct(dict, [], _empty_index(), _empty_index(), [])
    for key, value in pairs.items() if isinstance(pairs, dict) else pairs:
        made[key] = value
    return made


@implements(dict.__getitem__)
def value_of(table: Any, key: Any, /) -> Any:
    if (at := _find(table, key)) < 0:
        raise KeyError
    return parts(table)[3][at]


@implements(dict.get)
def get(table: Any, key: Any, default: Any = None, /) -> Any:
    at = _find(table, key)
    return default if at < 0 else parts(table)[3][at]


@implements(dict.__setitem__)
def assign(table: Any, key: Any, value: Any, /) -> None:
    if (at := _find(table, key)) < 0:
        _append_key(table, key)
        parts(table)[3].append(value)
    else:
        parts(table)[3][at] = value


@implements(dict.setdefault)
def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


@implements(dict.keys)
def keys_view(table: Any, /) -> Any:
    return struct(KEYS, table)


@implements(dict.values)
def values_view(table: Any, /) -> Any:
    return struct(VALUES, table)


@implements(dict.items)
def items_view(table: Any, /) -> Any:
    return struct(ITEMS, table)


def _walk(table: Any, first: Any, second: Any = ABSENT) -> Iterator[Any]:
    """Loop over one or two of a dict's lists. Keys are never deleted, so any change shows."""
    size = len(table)
    positions = range(size)

    def items() -> Iterator[Any]:
        for i in positions:
            if len(table) != size:
                raise RuntimeError
            yield first[i] if second is ABSENT else (first[i], second[i])
        if len(table) != size:
            raise RuntimeError

    return items()


@implements(dict.__iter__)
def each_key(table: Any, /) -> Iterator[Any]:
    return _walk(table, parts(table)[0])


@implements(KEYS.__iter__)
def each_viewed_key(view: Any, /) -> Iterator[Any]:
    return each_key(parts(view)[0])


@implements(VALUES.__iter__)
def each_value(view: Any, /) -> Iterator[Any]:
    (table,) = parts(view)
    return _walk(table, parts(table)[3])


@implements(ITEMS.__iter__)
def each_pair(view: Any, /) -> Iterator[Any]:
    (table,) = parts(view)
    return _walk(table, parts(table)[0], parts(table)[3])
