"""Which outside variables and attributes a function reads and writes, found from its bytecode.

A use that is not recognised counts as a read. Source positions tell which instructions belong to
an expression, so little here depends on the version of Python.
"""

import dis
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, takewhile
from types import CodeType

Instructions = Sequence[dis.Instruction]

#: Methods that put something into a container or a stream, and tell nothing of what it holds.
_RECORDERS = frozenset({"add", "append", "appendleft", "extend", "update", "write"})
_MUTATORS = _RECORDERS | {"clear", "discard", "insert", "pop", "popleft", "remove", "setdefault"}
_REARRANGERS = frozenset({"__setitem__", "fill", "put", "reverse", "rotate", "sort"})
REPORTERS = ("print", "debug", "info", "warning", "set_description", "set_postfix")
#: Calls that can delay or end a search, but cannot change its answer.
_STOPPERS = ("_exit", "exit", "interrupt_main", "kill", "raise_signal", "sleep")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_ITEM_STORES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
_COMPUTING = ("LOAD", "BINARY", "BUILD", "CALL", "COPY", "SWAP")
_NOISE = ("EXTENDED_ARG", "NOP", "NOT_TAKEN", "PUSH_NULL", "PRECALL")


@dataclass
class Usage:
    """What some code does with names. An attribute is written with a dot before it."""

    #: The global variables that it mentions.
    globals: set[str] = field(default_factory=set)
    #: Every name that it mentions, and its strings, since those may serve as names.
    words: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    #: Names whose values may affect its result, which printing them does not.
    reads: set[str] = field(default_factory=set)
    #: Variables that it assigns to, and attributes that it updates, as by `+=`.
    assigned: set[str] = field(default_factory=set)
    #: Names whose values it changes in place.
    mutated: set[str] = field(default_factory=set)
    #: Dicts in which it only remembers its own results, by all of its arguments.
    caches: set[str] = field(default_factory=set)

    def add(self, other: "Usage") -> None:
        for name, names in vars(self).items():
            names |= getattr(other, name)

    def is_write_only(self, name: str) -> bool:
        """Whether it is a counter or a log, or else a cache: its value decides nothing."""
        return name not in self.reads and (name in self.assigned or name in self.mutated)


@lru_cache(maxsize=4096)
def usage_of(code: CodeType, cells: frozenset[str] | None = None) -> Usage:
    """Read some code and the functions within it. `cells` are the closure's variables."""
    cells = frozenset(code.co_freevars) if cells is None else cells & set(code.co_freevars)
    steps = [step for step in dis.get_instructions(code) if step.opname not in _NOISE]
    usage = Usage(words={*code.co_names, *_strings(code.co_consts)})
    names = {at: name for at, step in enumerate(steps) if (name := _name(step, cells))}
    reports = _reports(steps)
    reports |= _conditions_of(steps, reports | _records(steps, names))
    targets = {_start(step) for step in steps if step.opname in _ITEM_STORES and _start(step)[1]}
    for at, name in names.items():
        step, after = steps[at], steps[at + 1]
        if step.opname.endswith(("_GLOBAL", "_NAME")):
            usage.globals.add(name)
        if not step.opname.startswith("LOAD") or _stored_next(steps, at, cells) == name:
            usage.assigned.add(name)
        elif after.opname in _ATTRIBUTE_LOADS and after.argval in _MUTATORS:
            usage.mutated.add(name)
            usage.reads |= set() if after.argval in _RECORDERS else {name}
        elif _start(step) in targets and after.opname not in _ATTRIBUTE_LOADS:
            usage.mutated.add(name)
        elif at not in reports:
            usage.reads.add(name)
    for name in usage.mutated - usage.assigned:
        if _is_cache(code, steps, [at for at in names if names[at] == name]):
            usage.caches.add(name)
            usage.reads.discard(name)
    if any(step.opname == "BUILD_SET" for step in steps):
        usage.words.add("set")
    usage.imports = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            usage.add(usage_of(constant, cells))
    return usage


@lru_cache(maxsize=4096)
def writes_in_place(code: CodeType) -> bool:
    """Whether some code could change an item of a table and leave the table's length as it is."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _NOISE]
    for before, step in pairwise(steps):
        if step.opname in (*_ITEM_STORES, "STORE_ATTR"):
            return True
        method = step.argval if step.opname in _ATTRIBUTE_LOADS else None
        if method in _REARRANGERS or (method in _MUTATORS and "LOAD" not in before.opname):
            return True
    return any(writes_in_place(each) for each in code.co_consts if isinstance(each, CodeType))


def _strings(constants: object) -> Iterator[str]:
    if isinstance(constants, str):
        yield constants
    elif isinstance(constants, tuple | frozenset):
        for constant in constants:
            yield from _strings(constant)


def _name(step: dis.Instruction, cells: frozenset[str], is_store: bool = False) -> str | None:
    """The outside variable or the attribute that an instruction uses."""
    if step.opname in _ATTRIBUTE_LOADS or (is_store and step.opname == "STORE_ATTR"):
        return f".{step.argval}"
    is_cell = step.opname.endswith("DEREF") and step.argval in cells
    is_global = step.opname.endswith("_GLOBAL") or step.opname == "LOAD_NAME"
    return str(step.argval) if is_cell or is_global else None


def _stored_next(steps: Instructions, at: int, cells: frozenset[str]) -> str | None:
    """The one name that receives what is computed from the value that is loaded `at` a place."""
    for step, after in pairwise(steps[at:]):
        if step.opname.startswith("STORE") and not after.opname.startswith("STORE"):
            name = _name(step, cells, is_store=True)
            # Only an augmented assignment is sure to store to the attribute of the same object.
            return (
                name if step.opname != "STORE_ATTR" or _start(step) == _start(steps[at]) else None
            )
        if not step.opname.startswith(("LOAD", "BINARY", "CALL", "SWAP")):
            break
    return None


def _start(step: dis.Instruction) -> tuple[int, int]:
    place = step.positions or dis.Positions()
    return place.lineno or 0, place.col_offset or 0


def _reports(steps: Instructions) -> set[int]:
    """The places of statements that print, log or stop."""
    places: set[int] = set()
    for end, last in enumerate(steps):
        is_call = last.opname.startswith("CALL") and steps[end + 1].opname == "POP_TOP"
        if (is_call or last.opname == "RAISE_VARARGS") and _start(last)[1]:
            first = end
            while first and _start(steps[first - 1]) >= _start(last):
                first -= 1
            path = takewhile(lambda step: step.opname in _ATTRIBUTE_LOADS, steps[first + 1 :])
            if not is_call or [steps[first], *path][-1].argval in REPORTERS + _STOPPERS:
                places.update(range(first, end + 1 + is_call))
    return places


def _records(steps: Instructions, names: dict[int, str]) -> set[int]:
    """The places of lines that do nothing but put a value into an outside variable.

    If that variable is read, the search is refused for its sake, whatever decided the value.
    """
    places: set[int] = set()
    jumps = [0, *accumulate("JUMP" in step.opname for step in steps)]  # as in `if a: b = c`
    for _, group in groupby(range(len(steps)), key=lambda at: (_start(steps[at])[0], jumps[at])):
        line = list(group)
        kinds = [steps[at].opname for at in line]
        if kinds[-1] == "POP_TOP" and len(line) > 2:
            is_record = line[0] in names and steps[line[1]].argval in tuple(_RECORDERS)
        elif kinds[-1] == "STORE_SUBSCR":
            is_record = any(
                at in names and _start(steps[at]) == _start(steps[line[-1]]) for at in line
            )
        else:
            is_record = line[-1] in names and kinds[-1].startswith("STORE")
        if is_record and all(kind.startswith(_COMPUTING) for kind in kinds[:-1]):
            places.update(line)
    return places


def _conditions_of(steps: Instructions, guarded: set[int]) -> set[int]:
    """The places of the conditions of `if` statements whose bodies lie wholly in `guarded`."""
    places: set[int] = set()
    for at, jump in enumerate(steps):
        if jump.opname.startswith("POP_JUMP") and at + 1 in guarded:
            body = [each for each in range(at + 1, len(steps)) if steps[each].offset < jump.argval]
            if body and guarded.issuperset(body):
                line = _start(steps[at - 1])[0]
                places.update(each for each in range(at) if _start(steps[each])[0] == line)
    return places


def _is_cache(code: CodeType, steps: Instructions, uses: list[int]) -> bool:
    """Whether a function stores its result in a dict by its arguments, and else only returns it."""
    count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)
    arguments = set(code.co_varnames[:count]) - {"self"}
    keys = [arguments]
    for at, step in enumerate(steps):
        if step.opname == "STORE_FAST" and _variables(steps[at - 1 :: -1])[0] == arguments:
            keys.append({step.argval})
    stores, results, returned = [], set(), set()
    for at in uses:
        is_get = steps[at + 1].opname in _ATTRIBUTE_LOADS and steps[at + 1].argval == "get"
        key, length = _variables(steps[at + 1 + is_get :])
        use = steps[place := at + 1 + is_get + length]
        if use.opname == "CONTAINS_OP" and not key:
            continue
        if key not in keys:
            return False
        if use.opname == "STORE_SUBSCR":
            stores.append(at)
        elif is_get and use.opname == "CALL" and (local := _assigned(steps[place + 1 :])):
            results.add(local)
        elif use.opname == "BINARY_SUBSCR" or use.argrepr == "[]":
            returned.add(place + 1)
        else:
            return False
    if len(stores) != 1 or code.co_flags & (inspect.CO_GENERATOR | inspect.CO_VARKEYWORDS):
        return False
    # The value that is stored is that of a variable, or is assigned to one just before or after.
    [store] = stores
    after = store + 2 + _variables(steps[store + 1 :])[1]
    value = {*_strings((steps[store - 1].argval, _assigned(steps[after:])))}
    returns = [at for at, step in enumerate(steps) if step.opname.startswith("RETURN_")]
    last = next((at for at in returns if at > store), 0)
    while steps[last - 1].opname in ("SWAP", "POP_EXCEPT"):  # on the way out of a handler
        last -= 1
    returns_it = last in returned or bool(_variables(steps[last - 1 : last])[0] & value)
    return (
        returns_it
        and returned <= {*returns}
        and all(_is_only_tested(steps, name) for name in results)
    )


def _assigned(steps: Instructions) -> str | None:
    """The local variable that `steps` begin by assigning to."""
    step = steps[steps[0].opname == "COPY"]
    return next(_strings(step.argval)) if step.opname.startswith("STORE_FAST") else None


def _is_only_tested(steps: Instructions, name: str) -> bool:
    """Whether a local variable is only compared with None, stored or returned."""
    return all(
        "NONE" in after.opname or after.opname.startswith(("RETURN_", "LOAD_GLOBAL", "LOAD_DEREF"))
        for step, after in pairwise(steps)
        if "LOAD_FAST" in step.opname and [*_strings(step.argval)][-1] == name
    )


def _variables(steps: Instructions) -> tuple[set[str], int]:
    """The local variables in the tuple that `steps` begin with, and how many steps that takes."""
    kinds = ("LOAD_FAST", "LOAD_DEREF", "BUILD_TUPLE")
    run = [*takewhile(lambda step: step.opname.startswith(kinds), steps)]
    return {*_strings(tuple(step.argval for step in run))}, len(run)
