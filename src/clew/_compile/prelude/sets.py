"""Sets, and the keys of dicts: a list of keys, and the index that `hash_index` describes.

A small one has no index, and is scanned. A set that compiled code makes keeps an order of its own.
"""

from typing import Any

from clew._compile.lowering.comparisons import keys_match, position_by_vectors
from clew._compile.lowering.coordinates import are_coordinates, position_in_box
from clew._compile.lowering.library import implements
from clew._compile.lowering.primitives import (
    check_hashable,
    dicts_have_gaps,
    frozen,
    hashed,
    is_exactly,
    is_held_apart,
    is_own,
    is_slow_to_compare,
    lacks_index,
    new_index,
    new_version,
    no_index,
    note,
    parts,
    shorten,
    struct,
    throw,
    underlying,
    version,
    view,
)
from clew._compile.lowering.sequences import ITEMS, KEYS
from clew._compile.lowering.subroutines import call_apart

_MOST_SCANNED = 12
_MOST_UNINDEXED = 48  # of a set that is made all at once, and may never be searched


def find(table: Any, key: Any) -> int:
    """Where a key is, or -1."""
    keys, heads, links = parts(table)[:3]
    if are_coordinates(keys, key) and links and len(links) > len(keys):
        return position_in_box(keys, links, key)  # type: ignore[no-any-return]
    if is_own(keys) and is_slow_to_compare(key):  # so a call costs little, and saves much code
        return call_apart(_scan_or_look_up, view(keys), view(heads), view(links), key)  # type: ignore[no-any-return]
    if not heads:
        return _scan(keys, key)
    if is_own(keys):  # which is most often small
        return call_apart(_look_up, view(keys), view(heads), view(links), key)  # type: ignore[no-any-return]
    return _look_up(keys, heads, links, key)


def _scan_or_look_up(keys: Any, heads: Any, links: Any, key: Any) -> int:
    return _look_up(keys, heads, links, key) if heads else _scan(keys, key)


def _scan(keys: Any, key: Any) -> int:
    if (at := position_by_vectors(keys, key)) is not None:
        return at  # type: ignore[no-any-return]
    check_hashable(key)
    at = 0
    for other in keys:
        if keys_match(other, key):
            return at
        at += 1  # noqa: SIM113  # which is less code than `enumerate`
    return -1


def _bucket(key: Any, heads: Any) -> int:
    return max(hashed(key) & (len(heads) - 1), 1)


def _look_up(keys: Any, heads: Any, links: Any, key: Any) -> int:
    at: int = heads[_bucket(key, heads)]
    while at >= 0 and not keys_match(keys[at], key):
        at = links[at]
    return at


def append_key(table: Any, key: Any) -> None:
    keys, heads = parts(table)[:2]
    keys.append(key)
    if (len(heads) > 0) | (len(keys) > _MOST_SCANNED):  # a copy may have an index at any size
        extend_index(table)


def extend_index(table: Any) -> None:
    keys, heads, links = parts(table)[:3]
    call_apart(_link_new_keys, view(keys), heads, links)


def _link_new_keys(keys: Any, heads: Any, links: Any) -> None:
    if len(keys) > len(heads):
        heads[:] = (-1,) * (2 << len(keys).bit_length())
        links.clear()
    for i in range(len(links), len(keys)):
        bucket = _bucket(keys[i], heads)
        links.append(heads[bucket])
        heads[bucket] = i


def index_all(table: Any) -> bool:
    """Index the keys that have been copied in from outside."""
    if len(parts(table)[0]) > _MOST_SCANNED:
        extend_index(table)
    return True


def redirect(keys: Any, heads: Any, links: Any, old: int, new: int) -> None:
    """Make whatever leads to one position in the index lead to another."""
    bucket = _bucket(keys[old], heads)
    at = heads[bucket]
    if at == old:
        heads[bucket] = new
    else:
        while links[at] != old:
            at = links[at]
        links[at] = new


def _unlink(keys: Any, heads: Any, links: Any, at: int) -> None:
    last = len(keys) - 1
    redirect(keys, heads, links, at, links[at])
    if at != last:
        redirect(keys, heads, links, last, at)
        links[at] = links[last]
    shorten(links, 0, 1)


def delete_key(table: Any, at: int) -> None:
    """Remove a key, and move the last into its place."""
    keys, heads, links = parts(table)[:3]
    new_version(keys)
    if heads:
        call_apart(_unlink, view(keys), heads, links, at)
    keys[at] = keys[len(keys) - 1]
    shorten(keys, 0, 1)


def drop_index(table: Any) -> None:
    """It is built again when a key is next added."""
    parts(table)[1].clear()
    parts(table)[2].clear()


@implements(set.__contains__, frozenset.__contains__, dict.__contains__)
def holds(table: Any, key: Any, /) -> bool:
    return find(table, key) >= 0


def is_in_set_of(items: Any, key: Any) -> bool:
    return holds(new_set(items), key)


def in_any_order(items: Any) -> Any:
    """For a loop whose result does not depend on the order."""
    return parts(items)[0] if isinstance(items, (set, frozenset)) else items


def positions(keys: Any) -> Any:
    """Count through a list of keys. If it changes meanwhile, Python decides what happens."""
    size, before = len(keys), version(keys)

    def counted() -> Any:
        for i in range(size):
            if len(keys) != size or version(keys) != before:
                raise RuntimeError
            yield i
        if len(keys) != size or version(keys) != before:
            raise RuntimeError

    return counted()


@implements(set.__iter__, frozenset.__iter__)
def members(items: Any, /) -> Any:
    note("loops_over_sets")
    keys = parts(items)[0]
    return (keys[i] for i in positions(keys)) if isinstance(items, set) else iter(keys)


def _as_frozen(items: Any) -> Any:
    """A set that nothing else refers to."""
    keys, heads, links = parts(items)
    return struct(frozenset, frozen(keys, list), view(heads), view(links))


def _like(model: Any, distinct: Any) -> Any:
    note("makes_sets")
    if isinstance(model, frozenset) and lacks_index(model):  # it is most likely for the next state
        return struct(frozenset, frozen(distinct, list), no_index(), no_index())
    made = struct(set, distinct, new_index(()), new_index(()))
    if len(distinct) > _MOST_UNINDEXED:
        extend_index(made)
    return _as_frozen(made) if isinstance(model, frozenset) else made


@implements(set, set.copy)
def new_set(items: Any = (), /) -> Any:
    note("makes_sets")
    if isinstance(items, (set, frozenset)) or (
        is_exactly(items, dict) and not dicts_have_gaps(False)
    ):
        keys, heads, links = parts(items)[:3]
        return struct(set, list(keys), new_index(heads), new_index(view(links)[: len(keys)]))
    if is_held_apart(items) and len(items) == 1:
        check_hashable(items[0])
        return struct(set, [items[0]], new_index(()), new_index(()))
    made = struct(set, [], new_index(()), new_index(()))
    for key in items:
        add(made, key)
    return made


@implements(frozenset, frozenset.copy)
def new_frozenset(items: Any = (), /) -> Any:
    return underlying(items) if isinstance(items, frozenset) else _as_frozen(new_set(items))


@implements(set.add)
def add(items: Any, key: Any, /) -> None:
    if find(items, key) < 0:
        append_key(items, key)


@implements(set.update)
def update(items: Any, /, *others: Any) -> None:
    for more in others:
        for key in in_any_order(more):
            add(items, key)


@implements(set.discard)
def discard(items: Any, key: Any, /) -> None:
    if (at := find(items, key)) >= 0:
        delete_key(items, at)


@implements(set.remove)
def remove(items: Any, key: Any, /) -> None:
    if (at := find(items, key)) < 0:
        throw(KeyError)
    delete_key(items, at)


@implements(set.pop)
def pop(items: Any, /) -> Any:
    note("loops_over_sets")
    if not items:
        throw(KeyError)
    key = parts(items)[0][-1]
    delete_key(items, len(items) - 1)
    return key


@implements(set.clear)
def clear(items: Any, /) -> None:
    _refill(items, ())


def _refill(items: Any, distinct: Any) -> None:
    keys = parts(items)[0]
    keys[:] = distinct
    new_version(keys)
    drop_index(items)
    if len(keys) > _MOST_UNINDEXED:
        extend_index(items)


def _as_set(items: Any) -> Any:
    return items if isinstance(items, (set, frozenset)) else new_set(items)


@implements(set.union, frozenset.union)
def union(items: Any, /, *others: Any) -> Any:
    if lacks_index(items) and is_held_apart(others) and len(others) == 1:
        return _like(items, parts(items)[0] + _chosen(_as_set(others[0]), items, False))
    made = new_set(items)
    update(made, *others)
    return _as_frozen(made) if isinstance(items, frozenset) else made


@implements(set.intersection, frozenset.intersection)
def intersection(items: Any, /, *others: Any) -> Any:
    if not is_held_apart(others) or len(others) != 1:
        kept = list(in_any_order(items))
        for other in others:
            wanted = _as_set(other)
            kept = [key for key in kept if key in wanted]
        return _like(items, kept)
    wanted = _as_set(others[0])
    # Equal keys may differ in type, so they are taken from the side that Python takes them from.
    if isinstance(others[0], (set, frozenset)) and len(items) < len(wanted):
        return _like(items, _chosen(items, wanted, True))
    return _like(items, _chosen(wanted, items, True))


def _chosen(items: Any, others: Any, is_among: bool) -> Any:
    return [key for key in in_any_order(items) if (key in others) == is_among]


@implements(set.difference, frozenset.difference)
def difference(items: Any, /, *others: Any) -> Any:
    is_one = is_held_apart(others) and len(others) == 1
    return _like(
        items, _chosen(items, _as_set(others[0]) if is_one else union(new_set(), *others), False)
    )


@implements(set.symmetric_difference, frozenset.symmetric_difference)
def symmetric_difference(items: Any, others: Any, /) -> Any:
    other_set = _as_set(others)
    return _like(items, _chosen(items, other_set, False) + _chosen(other_set, items, False))


@implements(set.intersection_update)
def intersection_update(items: Any, /, *others: Any) -> None:
    _refill(items, parts(intersection(items, *others))[0])


@implements(set.difference_update)
def difference_update(items: Any, /, *others: Any) -> None:
    for more in others:
        for key in tuple(in_any_order(more)):
            discard(items, key)


@implements(set.symmetric_difference_update)
def symmetric_difference_update(items: Any, others: Any, /) -> None:
    _refill(items, parts(symmetric_difference(items, others))[0])


@implements(set.issuperset, frozenset.issuperset)
def is_superset(items: Any, others: Any, /) -> bool:
    return all(key in items for key in in_any_order(others))


@implements(set.issubset, frozenset.issubset)
def is_subset(items: Any, others: Any, /) -> bool:
    return is_superset(_as_set(others), items)


@implements(set.isdisjoint, frozenset.isdisjoint)
def is_disjoint(items: Any, others: Any, /) -> bool:
    if isinstance(others, (set, frozenset)) and len(items) < len(others):
        return not any(key in others for key in in_any_order(items))
    return not any(key in items for key in in_any_order(others))


def combined(operation: Any, left: Any, right: Any, in_place: bool) -> Any:
    """A set operator, which unlike the methods takes only sets, and the views of dicts."""
    if isinstance(left, (KEYS, ITEMS)) or isinstance(right, (KEYS, ITEMS)):
        return operation(new_set(left), right)
    if not isinstance(right, (set, frozenset)):
        raise TypeError
    if not (in_place and isinstance(left, set)):
        return operation(left, right)
    if operation is union:
        update(left, right)
    elif operation is difference:
        difference_update(left, right)
    else:
        _refill(left, parts(operation(left, right))[0])
    return left


def compare(left: Any, right: Any, allows_equal: bool, allows_smaller: bool) -> bool:
    """Whether `left` is a subset of `right`, of the sizes allowed."""
    fits = allows_equal if len(left) == len(right) else allows_smaller and len(left) < len(right)
    return fits and is_superset(right, left)


def differ(left: Any, right: Any) -> bool:
    return not compare(left, right, True, False)
