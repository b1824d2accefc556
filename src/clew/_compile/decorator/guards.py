"""Guards: whether a translation's reads still find what it was made for.

Every call makes each read again, so they are written out as one Python function with no loop. For a
global function and a global list that it reads, that is:

    def guarded(steps):
        r0 = steps[0]
        if type(r0) is not FunctionType or r0.__code__ is not d0[1] or ...: return None
        r1 = r0.__globals__.get(n1, MISSING)
        ...
        return r0, r1
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from types import FunctionType
from typing import Any

from clew._compile.decorator.outside import CallEnvironment, CallReading, variable_of
from clew._compile.frontend.environment import Description, Environment, Read
from clew._compile.types.classes import MISSING

#: Given the function and its arguments, it returns what each read finds, or None.
Guards = Callable[[Sequence[Any]], tuple[Any, ...] | None]

_HAVE_IDENTITY = ("function", "instance", "object")
_FUNCTION_DIFFERS = (
    "type(r{i}) is not FunctionType or r{i}.__code__ is not d{i}[1]"
    " or len(r{i}.__defaults__ or ()) != d{i}[2]"
)
_DIFFERS = "CallReading(steps).add(r{i}) != descriptions[{i}]"
#: By the kind of description. Data is not here, as compiled code checks it while it copies it.
_QUICK_TESTS = {
    "function": _FUNCTION_DIFFERS,
    "instance": "type(r{i}) is not d{i}",
    "constant": "r{i} is not d{i}[1] and " + _DIFFERS,
    "same": "r{i} is not r{detail}",
}


def guards_of(environment: CallEnvironment) -> Guards:
    reads, descriptions = list(environment.reads), environment.descriptions

    def fetch(number: int, steps: Sequence[Any], parent: Any) -> Any:
        reading, read = CallReading(steps), reads[number]
        reading.objects.append(parent)
        read = read if read.parent is None else read._replace(parent=0)
        return Environment.fetch(environment, read, reading)

    names: dict[str, Any] = {"MISSING": MISSING, "FunctionType": FunctionType, "fetch": fetch}
    names |= {"CallReading": CallReading, "variable_of": variable_of}
    names |= {"descriptions": descriptions, "reads": reads}
    lines = ["def guarded(steps):"]
    for i, (read, (kind, detail)) in enumerate(zip(reads, descriptions, strict=True)):
        names |= {f"n{i}": read.name, f"d{i}": detail}
        lines += _reading(i, read, descriptions)
        if kind not in ("copied", "variable"):
            test = _QUICK_TESTS.get(kind, _DIFFERS).format(i=i, detail=detail)
            lines.append(f"if {test}: return None")
    lines += _aliasing(environment)
    lines.append(f"return ({''.join(f'r{i}, ' for i in range(len(reads)))})")
    exec("\n    ".join(lines), names)
    guards: Guards = names.pop("guarded")
    return guards


def _reading(i: int, read: Read, descriptions: Sequence[Description]) -> Iterator[str]:
    """The usual reads are spelt out, and `Environment.fetch` makes the rest."""
    parent = "None" if read.parent is None else f"r{read.parent}"
    match read.how:
        case "step":
            yield f"r{i} = steps[n{i}]"
        case "global":
            yield f"r{i} = {parent}.__globals__.get(n{i}, MISSING)"
            yield f"if r{i} is MISSING: r{i} = {parent}.__builtins__.get(n{i}, MISSING)"
        case "cell":
            yield f"try: r{i} = {_cell(read, descriptions)}.cell_contents"
            yield f"except ValueError: r{i} = MISSING"
        case "part":
            yield f"r{i} = getattr({parent}, n{i})"
        case "contents":
            yield f"r{i} = {parent}"
        case _:
            yield f"r{i} = fetch({i}, steps, {parent})"


def _cell(read: Read, descriptions: Sequence[Description]) -> str:
    code = descriptions[read.parent or 0].detail[1]
    return f"r{read.parent}.__closure__[{code.co_freevars.index(read.name)}]"


def _aliasing(environment: CallEnvironment) -> Iterator[str]:
    """Objects that were distinct must still be. So must variables, if one is assigned to."""
    reads, descriptions = list(environment.reads), environment.descriptions
    objects = [i for i, each in enumerate(descriptions) if each.kind in _HAVE_IDENTITY]
    for i, j in combinations(objects, 2):
        if descriptions[i] == descriptions[j]:
            yield f"if r{i} is r{j}: return None"

    def owner(i: int) -> str:
        if reads[i].how == "cell":
            return _cell(reads[i], descriptions)
        if reads[i].how == "global":
            return f"r{reads[i].parent}.__globals__"
        return f"variable_of(reads[{i}], r{reads[i].parent}).owner"

    first = [each.detail if each.kind == "same" else i for i, each in enumerate(descriptions)]
    is_assigned = [descriptions[i].kind == "variable" for i in first]
    for (i, name), (j, other) in combinations(environment.variable_names.items(), 2):
        if name == other and (is_assigned[i] or is_assigned[j]):
            yield f"if {owner(i)} is {'not ' * (first[i] == first[j])}{owner(j)}: return None"
