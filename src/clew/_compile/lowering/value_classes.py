"""Which classes' `==` means that all fields are equal, so that instances can be rows of words.

A hand-written `__eq__` is translated for two instances with `Opaque` fields, which allow nothing
but being compared with their counterparts. It must be true when all are equal, and false when any
one differs.
"""

import dataclasses
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import objects
from clew._compile.lowering.library import primitive
from clew._compile.status import DEOPT, Uncompilable, Unsupported
from clew._compile.types import classes
from clew._compile.types.shapes import CONTENTS, ORDINAL
from clew._compile.types.values import NONE, Call, Num, Object, Opaque, Static, Struct, Value, Word


def is_fieldwise(code: Context, kind: type, names: tuple[str, ...]) -> bool:
    return _ignored(code, kind, names) == []


def require_fieldwise(code: Context, kind: type, names: tuple[str, ...]) -> None:
    if (ignored := _ignored(code, kind, names)) is None:
        raise Unsupported(
            f"`{kind.__name__}.__eq__` does more than compare attributes with `==`",
            "compare each attribute with `==`, and keep them in a canonical form",
        )
    if ignored:
        raise Unsupported(
            f"`==` of a {kind.__name__} ignores its attribute `{ignored[0]}`",
            "drop the attribute or make it a property: a search keeps parents and costs itself",
        )


def _ignored(code: Context, kind: type, names: tuple[str, ...]) -> list[str] | None:
    """The fields that `==` does not look at, or None if it cannot be understood."""
    found = code.inferred.ignored_fields
    if found.get((kind, names)) is None:  # a later pass may understand more
        found[kind, names] = _examine(code, kind, names)
    return found[kind, names]


def _examine(code: Context, kind: type, names: tuple[str, ...]) -> list[str] | None:
    if objects.special(code, Object(kind, {}), "__eq__") is None:
        return [name for name in names if name not in (CONTENTS, ORDINAL)]
    if classes.has_generated_equality(kind) and "__eq__" in vars(kind):
        compared = [field.name for field in dataclasses.fields(kind) if field.compare]
        if set(compared) <= set(names):
            return [name for name in names if name not in compared]
    answers = [_answer(code, kind, names, differing) for differing in (None, *names)]
    if None in answers or not answers[0]:
        return None
    return [name for name, answer in zip(names, answers[1:], strict=True) if answer]


def _answer(code: Context, kind: type, names: tuple[str, ...], differing: str | None) -> int | None:
    def instance(side: str) -> Object:
        tags = {name: (name, side if name == differing else "") for name in names}
        return Object(kind, {name: Struct([Static(tags[name])], Opaque) for name in names})

    trial, first = Context(code.inferred, {}), instance("first")
    method = objects.special(code, first, "__eq__") or NONE
    inferred, run = code.inferred, code.inferred.run
    inferred.run = lambda inner, call, label, _: run(inner, call, label, False)
    try:
        inferred.run(trial, Call(_compare, [method, first, instance("second")]), "done", False)
    except Uncompilable:
        return None
    finally:
        inferred.run = run
    return trial.answers[0] if len(trial.answers) == 1 and DEOPT not in trial.statuses else None


def _compare(method: Any, first: Any, second: Any) -> None:
    _conclude(method(first, second))


@primitive
def _conclude(code: Context, answer: Value) -> Value:
    is_known = isinstance(answer, Num) and isinstance(answer.word, int)
    code.answers.append(int(answer.word) if isinstance(answer, Num) and is_known else None)
    return NONE


def opaque_equal(left: Value, right: Value) -> Word:
    if isinstance(left, Struct) and isinstance(right, Struct) and left.family is right.family:
        first, second = (vars(each.items[0])["value"] for each in (left, right))
        if first[0] == second[0]:
            return int(first == second)
    raise Unsupported("it compares an attribute with something else")
