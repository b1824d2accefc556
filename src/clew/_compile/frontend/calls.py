"""Calls: finding what a callee stands for, and binding arguments to a new frame's slots."""

import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from clew._compile.frontend.context import Context
from clew._compile.frontend.control_flow import Routine, routine_of
from clew._compile.frontend.environment import Read
from clew._compile.lowering import builtin, sequences, tuple_edits  # noqa: F401  # fill the library
from clew._compile.lowering.attributes import REPLACE
from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.prelude import iterators
from clew._compile.status import Raises, Unsupported
from clew._compile.types import tables
from clew._compile.types.values import (
    NONE,
    UNBOUND,
    Call,
    Closure,
    Frame,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    integer,
    named,
)


class Enter(NamedTuple):
    """A call goes on in this frame."""

    frame: Frame


def resolve(code: Context, call: Call) -> Outcome | Enter:
    """Take one step towards the result of a call."""
    callee = call.function if isinstance(call.function, Value) else Static(call.function)
    match callee:
        case Closure():
            slots = _bind(
                callee.routine.code, call, len(callee.defaults.items), _own_defaults(callee)
            )
            return _enter(code, callee.routine, callee.scope, slots, list(callee.cells.items))
        case Struct() if callee.family is MethodType:
            return Call(callee.items[0], [callee.items[1], *call.arguments], call.keywords)
        case Static() if callee.family is FunctionType and callee.value not in EMITTED:
            return _enter_function(code, callee, call)
        case Static(source=None):
            return _call_constant(code, callee.value, call)
        case Static() if callee.family is functools.partial:
            return code.partial_call(callee, call)
        case Static() if tables.overrides(callee.family, "__call__"):
            method = code.plain(Read(callee.source, "attribute", "__call__"))
            return Call(method, call.arguments, call.keywords)
        case Static():
            raise Unsupported(
                f"it calls `{getattr(callee.value, '__name__', callee.family.__name__)}`"
            )
    raise Unsupported(f"it calls {named(callee)}")


def starred(code: Context, callee: Value, arguments: Value, pairs: Any = None) -> Call:
    """A call with `*arguments`."""
    keywords = {}
    for name, value in (pair.items for pair in pairs.items) if pairs else ():
        if (text := code.text_of(name)) is None:
            raise Unsupported("it passes keywords beside `*arguments`")
        keywords[text] = value
    count = sequences.length(code, arguments) if sequences.has_length(arguments) else None
    if isinstance(count, int) and (items := sequences.fixed(code, arguments, count)) is not None:
        return Call(callee, items, keywords)
    if isinstance(callee, Static) and callee.value is zip:
        return Call(iterators.transposed, [arguments], keywords)
    if keywords:
        raise Unsupported("it passes keywords beside `*arguments`")
    count = count if isinstance(count, int) else _fixed_arity(callee)
    return Call(iterators.call_unpacked, [callee, arguments, integer(count)])


def _fixed_arity(callee: Value) -> int:
    if isinstance(callee, Closure) and not callee.defaults.items:
        signature = callee.routine.code
    elif (
        isinstance(callee, Static)
        and callee.family is FunctionType
        and not callee.value.__defaults__
    ):
        signature = callee.value.__code__
    elif (
        isinstance(callee, Static) and callee.family is type and tables.is_named_tuple(callee.value)
    ):
        return len(callee.value._fields)
    else:
        signature = None
    if signature is None or signature.co_flags & inspect.CO_VARARGS:
        raise Unsupported("it passes `*arguments` whose number is not known")
    return int(signature.co_argcount)


def _call_constant(code: Context, callee: Any, call: Call) -> Outcome:
    if callee is None:
        raise Raises
    if callee is REPLACE.value:
        return _replaced(call)
    if isinstance(callee, type) and tables.is_named_tuple(callee):
        owner = code.source(code.inferred.environment.constant(callee))
        source = code.source(Read(owner, "part", "__new__"))
        with_class = Call(callee, [NONE, *call.arguments], call.keywords)
        return Tup(
            _bind_function(code, Static(code.inferred.objects[source], source), with_class)[1:],
            callee,
        )
    emitter = EMITTED.get(callee)
    fits = emitter and not call.keywords and len(call.arguments) in _arities(emitter)
    if emitter and fits and (result := emitter(code, *call.arguments)) is not None:
        return result
    if callee in PRELUDE:
        return Call(PRELUDE[callee], call.arguments, call.keywords)
    manner = " in a way that is not compiled" if emitter else ""
    raise Unsupported(f"it calls `{getattr(callee, '__qualname__', callee)}`{manner}")


@functools.cache
def _arities(emitter: Callable[..., Any]) -> range:
    """How many arguments an emitting function takes after the context."""
    parameters = list(inspect.signature(emitter).parameters.values())[1:]
    is_open = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    needed = sum(each.default is each.empty for each in parameters) - is_open
    return range(needed, 256 if is_open else len(parameters) + 1)


def _replaced(call: Call) -> Value:
    record, changes = call.arguments[0], call.keywords or {}
    fields = tables.field_names(record.family)
    if len(call.arguments) > 1 or not isinstance(record, Tup) or changes.keys() - fields:
        raise Raises
    return Tup(map(changes.get, fields, record.items), record.family)


def _own_defaults(closure: Closure) -> Callable[[int | str], Value]:
    def default(which: int | str) -> Value:
        if isinstance(which, str):
            raise Raises
        return closure.defaults.items[which]

    return default


def _enter_function(code: Context, callee: Static, call: Call) -> Value | Enter:
    routine = routine_of(callee.value.__code__)
    values = _bind_function(code, callee, call)
    if routine.code in EMITTED and isinstance(
        result := EMITTED[routine.code](code, *values), Value
    ):
        return result
    cells: list[Value] = [
        Static(Read(callee.source, "cell", name)) for name in routine.code.co_freevars
    ]
    return _enter(code, routine, callee.source, values, cells)


def _bind_function(code: Context, callee: Static, call: Call) -> list[Value]:
    function = callee.value

    def default(which: int | str) -> Value:
        if callee.source is None:
            defaults = function.__kwdefaults__ if isinstance(which, str) else function.__defaults__
            return code.own_global(defaults[which])
        how = "keyword default" if isinstance(which, str) else "default"
        return code.plain(Read(callee.source, how, which))

    try:
        return _bind(function.__code__, call, len(function.__defaults__ or ()), default)
    except Raises:
        if callee.source is not None:
            raise
        name = next(
            (key.__name__ for key, each in PRELUDE.items() if each is function), "a built-in"
        )
        raise Unsupported(f"it calls `{name}` in a way that is not compiled") from None


def _bind(
    signature: CodeType, call: Call, default_count: int, default: Callable[[int | str], Value]
) -> list[Value]:
    """The parameters' values, in the order of their slots."""
    if signature.co_flags & inspect.CO_VARKEYWORDS:
        raise Unsupported(f"`{signature.co_name}` takes `**` arguments")
    count, keywords = signature.co_argcount, dict(call.keywords or {})
    values = list(call.arguments[:count])
    for slot in range(len(values), count + signature.co_kwonlyargcount):
        name = signature.co_varnames[slot]
        if name in keywords and slot >= signature.co_posonlyargcount:
            values.append(keywords.pop(name))
        elif slot < count - default_count:
            raise Raises
        else:
            values.append(default(name if slot >= count else slot - count + default_count))
    if signature.co_flags & inspect.CO_VARARGS:
        values.append(Tup(call.arguments[count:]))
    elif len(call.arguments) > count:
        raise Raises
    if keywords:
        raise Raises
    return values


def _enter(
    code: Context, routine: Routine, scope: int | None, values: list[Value], cells: list[Value]
) -> Value | Enter:
    slots = [
        value.generalised() if i in routine.reassigned else value for i, value in enumerate(values)
    ]
    slots += [UNBOUND] * (routine.first_free - len(slots)) + cells
    frame = Frame(routine, scope, slots, code.place_of_call(routine))
    frame.forks_before = code.forks
    return frame if routine.is_generator else Enter(frame)
