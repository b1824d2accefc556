"""Dicts: the keys and index of a set, and a list of values, all in the order of insertion.

Deleting from a dict that has an index leaves a gap, whose link is GAP. The first of the heads is
-1 less the number of gaps. The last key is never a gap.
"""

import collections
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import (
    dicts_have_gaps,
    is_own,
    keyword_pairs,
    leave_to_python,
    may_skip_insertion,
    new_index,
    new_version,
    parts,
    read_only,
    shorten,
    special_method,
    splice,
    struct,
    throw,
    underlying,
    view,
)
from clew._compile.lowering.sequences import ITEMS, KEYS, VALUES
from clew._compile.lowering.subroutines import call_apart
from clew._compile.prelude.iterators import ABSENT
from clew._compile.prelude.sets import (
    append_key,
    drop_index,
    extend_index,
    find,
    positions,
    redirect,
)

GAP = -2


def of_distinct(keys: Any, values: Any) -> Any:
    return struct(dict, list(keys), new_index(()), new_index(()), list(values))


@implements(dict)
def new_dict(pairs: Any = (), /, **keywords: Any) -> Any:
    if isinstance(pairs, dict) and not keywords:
        return copy(underlying(pairs))
    made = struct(dict, [], new_index(()), new_index(()), [])
    update(made, pairs, **keywords)
    return made


@implements(dict.copy)
def copy(table: Any, /) -> Any:
    keys, heads, links, values = parts(table)
    return struct(
        dict, list(keys), new_index(heads), new_index(view(links)[: len(keys)]), list(values)
    )


@implements(dict.update, dict.__init__, OrderedDict.update, OrderedDict.__init__)
def update(table: Any, pairs: Any = (), /, **keywords: Any) -> None:
    for key, value in pairs.items() if isinstance(pairs, Mapping) else pairs:
        assign(table, key, value)
    for key, value in keyword_pairs(keywords):
        assign(table, key, value)


def merged(left: Any, right: Any, in_place: bool) -> Any:
    made = left if in_place else copy(left)
    update(made, right)
    return made


@implements(dict.fromkeys)
def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420


@implements(dict.__getitem__)
def value_of(table: Any, key: Any, /) -> Any:
    if (at := find(table, key)) >= 0:
        return parts(table)[3][at]
    if (missing := special_method(table, "__missing__")) is None:
        throw(KeyError)
    return missing(table, key)


@implements(defaultdict.__init__)
def initialise_default(
    table: Any, factory: Any = None, pairs: Any = (), /, **keywords: Any
) -> None:
    if not (factory is None or callable(factory)):
        raise TypeError
    table.default_factory = factory
    update(underlying(table), pairs, **keywords)


@implements(defaultdict.copy, defaultdict.__copy__)
def copy_default(table: Any, /) -> Any:
    return type(table)(table.default_factory, table)


@implements(defaultdict.__missing__)
def default_for(table: Any, key: Any, /) -> Any:
    if table.default_factory is None:
        throw(KeyError)
    if is_own(parts(table)[0]):
        value = table[key] = table.default_factory()
        return value
    if not may_skip_insertion():
        leave_to_python("a missing key is added to a defaultdict whose keys are also looked at")
    return read_only(table.default_factory())


@implements(vars(collections)["_count_elements"])
def count_elements(table: Any, items: Any, /) -> None:
    for item in items:
        table[item] = table.get(item, 0) + 1


@implements(collections.Counter.most_common)
def most_common(counter: Any, /, n: int | None = None) -> Any:
    ranked = sorted(counter.items(), key=lambda pair: pair[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


@implements(dict.get)
def get(table: Any, key: Any, default: Any = None, /) -> Any:
    at = find(table, key)
    return default if at < 0 else parts(table)[3][at]


@implements(dict.__setitem__, OrderedDict.__setitem__)
def assign(table: Any, key: Any, value: Any, /) -> None:
    if (at := find(table, key)) < 0:
        _append(table, key, value)
    else:
        parts(table)[3][at] = value


@implements(dict.setdefault, OrderedDict.setdefault)
def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if (at := find(table, key)) >= 0:
        return parts(table)[3][at]
    if not is_own(parts(table)[0]):
        leave_to_python("`setdefault` adds a key to a dict from outside, a side effect")
    _append(table, key, default)
    return default


@implements(dict.pop, dict.__delitem__, OrderedDict.__delitem__)
def pop(table: Any, key: Any, default: Any = ABSENT, /) -> Any:
    if (at := find(table, key)) >= 0:
        return _take(table, at)
    if default is ABSENT:
        throw(KeyError)
    return default


@implements(dict.popitem)
def pop_item(table: Any, /) -> Any:
    if not table:
        throw(KeyError)
    return parts(table)[0][-1], _take(table, len(parts(table)[0]) - 1)


def _take(table: Any, at: int) -> Any:
    keys, heads, links, values = parts(table)
    value = values[at]
    new_version(keys)
    dicts_have_gaps(True)
    if heads:
        call_apart(_make_gap, view(keys), heads, links, at)
        shorten(keys, 0, len(keys) - len(links))
        shorten(values, 0, len(values) - len(links))
        if len(keys) > 2 * len(table):
            _close_gaps(table)
    else:
        splice(keys, at, 1, ())
        splice(values, at, 1, ())
    return value


def _make_gap(keys: Any, heads: Any, links: Any, at: int) -> None:
    redirect(keys, heads, links, at, links[at])
    links[at] = GAP
    heads[0] -= 1
    while links and links[len(links) - 1] == GAP:
        shorten(links, 0, 1)
        heads[0] += 1


def _close_gaps(table: Any) -> None:
    keys, _, links, values = parts(table)
    kept = 0
    for i in range(len(links)):
        if links[i] != GAP:
            keys[kept], values[kept] = keys[i], values[i]
            kept += 1
    shorten(values, 0, len(keys) - kept)
    shorten(keys, 0, len(keys) - kept)
    drop_index(table)
    extend_index(table)


def _append(table: Any, key: Any, value: Any) -> None:
    keys, heads, _, values = parts(table)
    if dicts_have_gaps(False) and len(keys) >= len(heads) and len(keys) > len(table):
        _close_gaps(table)  # the index is about to be built anew
    append_key(table, key)
    values.append(value)


@implements(dict.clear, OrderedDict.clear)
def clear(table: Any, /) -> None:
    parts(table)[0].clear()
    parts(table)[3].clear()
    new_version(parts(table)[0])
    drop_index(table)


def compare(left: Any, right: Any, wanted: bool) -> bool:
    """Whether being equal is `wanted`."""
    is_same = len(left) == len(right) and all(
        key in right and right[key] == value for key, value in left.items()
    )
    return is_same == wanted


@implements(dict.keys, OrderedDict.keys)
def keys_view(table: Any, /) -> Any:
    return struct(KEYS, table)


@implements(dict.values, OrderedDict.values)
def values_view(table: Any, /) -> Any:
    return struct(VALUES, table)


@implements(dict.items, OrderedDict.items)
def items_view(table: Any, /) -> Any:
    return struct(ITEMS, table)


def _positions(table: Any) -> Iterator[int]:
    keys, heads, links, _ = parts(table)
    if dicts_have_gaps(False):
        return (i for i in positions(keys) if not heads or links[i] != GAP)
    return positions(keys) if is_own(keys) else iter(range(len(keys)))


@implements(dict.__iter__, OrderedDict.__iter__)
def each_key(table: Any, /) -> Iterator[Any]:
    keys = parts(table)[0]
    return (keys[i] for i in _positions(table))


@implements(KEYS.__iter__)
def each_viewed_key(view: Any, /) -> Iterator[Any]:
    return each_key(parts(view)[0])


@implements(VALUES.__iter__)
def each_value(view: Any, /) -> Iterator[Any]:
    values = parts(parts(view)[0])[3]
    return (values[i] for i in _positions(parts(view)[0]))


@implements(ITEMS.__iter__)
def each_pair(view: Any, /) -> Iterator[Any]:
    keys, _, _, values = parts(parts(view)[0])
    return ((keys[i], values[i]) for i in _positions(parts(view)[0]))
