"""The shapes of outside values that compiled code may change.

Each list, and each part of a set, dict, deque or bytearray, gets an allocation site, as if compiled
code had made it. A container that is reached in two ways has one site, so aliases stay aliases.
"""

from collections import deque
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from types import CellType
from typing import Any

from clew._compile.frontend.context import Inference
from clew._compile.status import Unsupported
from clew._compile.types import classes, shapes, tables
from clew._compile.types.shapes import (
    CONTENTS,
    INDEX,
    INT,
    TEXT,
    Constant,
    Record,
    Ref,
    Shape,
    Site,
)

CONTAINERS = (list, set, dict, deque, bytearray)

_DEEPEST = 40  # enough for a trie of words
_LONGEST_RECORD = 4

Field = tuple[type, str]


class Observer:
    """Finds shapes for one translation. `assigned` are the fields known to be assigned to."""

    def __init__(self, inferred: Inference, assigned: Collection[Field]) -> None:
        self._inferred, self._assigned = inferred, assigned
        self._seen: dict[int, Shape] = {}
        #: The fields that were given shapes in which they cannot be assigned to.
        self.fixed_fields: set[Field] = set()

    def shape_of(self, value: Any, base: type | None = None) -> Shape:
        """The shape of a variable's value, or of what that holds as an instance of `base`."""
        kind = base or type(value)
        if kind is str:
            return TEXT
        if kind is not tuple:
            return self._of_kind(kind, [value], ())
        item = self._common(value, (tuple,))
        if len(shapes.options(item)) > 1 and len(value) <= 2 * _LONGEST_RECORD:
            return Record(tuple, tuple(self._common([each], (tuple,)) for each in value))
        return Ref(tuple, item)

    def new_site(self, item: Shape = shapes.NOTHING, family: type = list) -> Site:
        site = Site(self._inferred.current, family)
        self._inferred.sites["outside", len(self._inferred.sites)] = site
        site.boxed, site.item = True, item
        return site

    def _common(self, items: Collection[Any], enclosing: tuple[type, ...]) -> Shape:
        if len(enclosing) > _DEEPEST:
            raise Unsupported(f"is nested more than {_DEEPEST} deep", "flatten it")
        kinds = sorted(set(map(type, items)), key=attrgetter("__name__"))
        if len(kinds) == 1:
            return self._of_kind(kinds[0], items, enclosing)
        return shapes.join_all(
            self._of_kind(kind, [item for item in items if type(item) is kind], enclosing)
            for kind in kinds
        )

    def _of_kind(self, kind: type, items: Collection[Any], enclosing: tuple[type, ...]) -> Shape:
        within = (*enclosing, kind)
        if kind in CONTAINERS:
            return self._of_containers(kind, items, within)
        if kind is frozenset:
            return Record(kind, (Ref(list, self._members(items, within)), INDEX, INDEX))
        if kind is tuple or classes.is_named_tuple(kind):
            lengths = set(map(len, items))
            if kind is tuple and (len(lengths) > 1 or lengths.pop() > _LONGEST_RECORD):
                return Ref(tuple, self._members(items, within))
            parts = (self._common(each, within) for each in tables.columns(kind, items))
            return Record(kind, tuple(parts))
        if classes.is_plain_class(kind):
            return self._of_objects(kind, items, enclosing)
        return tables.common_shape(items)

    def _members(self, groups: Iterable[Iterable[Any]], within: tuple[type, ...]) -> Shape:
        return self._common(list(chain.from_iterable(groups)), within)

    def _of_containers(self, kind: type, items: Collection[Any], within: tuple[type, ...]) -> Shape:
        members, values = self.new_site(), self.new_site()
        index = (self.new_site(INT), self.new_site(INT))
        others: dict[type, tuple[Site, ...]] = {
            set: index,
            dict: (*index, values),
            deque: index[:1],
        }
        shape: Shape = members if kind is list else Record(kind, (members, *others.get(kind, ())))
        unseen = dict(zip(map(id, items), items, strict=True))
        for address in unseen.keys() & self._seen.keys():
            shapes.join(self._seen[address], shape)
            del unseen[address]
        self._seen.update(dict.fromkeys(unseen, shape))
        try:
            members.admit(INT if kind is bytearray else self._members(unseen.values(), within))
            if kind is dict:
                values.admit(self._members((each.values() for each in unseen.values()), within))
        except Unsupported:
            for address in unseen:
                del self._seen[address]
            raise
        return shape

    def _of_objects(self, kind: type, items: Collection[Any], enclosing: tuple[type, ...]) -> Shape:
        # A class may lead back to itself through a container, since that is a pointer.
        last = max((i for i, each in enumerate(enclosing) if each in CONTAINERS), default=0)
        tables.check_objects(kind, enclosing[last:])
        groups: dict[tuple[str, ...], list[Any]] = {}
        for item in items:
            groups.setdefault(classes.field_names(item), []).append(item)
        return shapes.join_all(
            Record(kind, tuple(self._of_field(group, name, enclosing) for name in names), names)
            for names, group in groups.items()
        )

    def _of_field(self, group: list[Any], name: str, enclosing: tuple[type, ...]) -> Shape:
        """A field that has no shape is left out, which matters only to code that reads it."""
        kind = type(group[0])
        if name == CONTENTS:
            return self._of_kind(tables.checked_base(kind), group, enclosing)
        try:
            shape = self._common(classes.column(group, name), (*enclosing, kind))
        except Unsupported as refusal:
            return Constant((f"`{name}` {refusal.reason}", refusal.fix), "refused")
        if (kind, name) not in self._assigned:
            self.fixed_fields.add((kind, name))
            return shape
        variable = self._inferred.sites.setdefault((kind, name), self.new_site(family=CellType))
        variable.boxed = True
        variable.admit(shape)
        return variable
