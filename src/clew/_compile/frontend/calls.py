"""Calls: finding what a callee stands for, and binding arguments to a new frame's slots."""

import functools
import inspect
import sys
from collections import OrderedDict
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType, GenericAlias, MethodType
from typing import Any

from clew._compile.decorator.wrapper import is_wrapper
from clew._compile.frontend.context import Context
from clew._compile.frontend.control_flow import Routine, routine_of
from clew._compile.frontend.environment import CACHED, Read
from clew._compile.lowering import (  # noqa: F401  # some only fill the library
    builtin,
    generators,
    memoisation,
    objects,
    reflection,
    sequences,
    subroutines,
    tuple_edits,
)
from clew._compile.lowering.attributes import REPLACE
from clew._compile.lowering.library import EMITTED, PRELUDE
from clew._compile.prelude import (  # noqa: F401  # some only fill the library
    combinatorics,
    complex_numbers,
    deques,
    heaps,
    instances,
    iterators,
    maths,
    operations,
    protocols,
    queues,
)
from clew._compile.status import CALL_FIX, PURITY_FIX, Raises, Unsupported
from clew._compile.types import classes, tables
from clew._compile.types.values import (
    NONE,
    Call,
    Closure,
    Keywords,
    Object,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    check_known,
    integer,
    is_built_in,
    named,
)

_MOST_UNPACKED = 8  # arguments of an unknown number, for a class or a built-in
_IMPURE = ("print", "input", "open", "random", "getrandbits", "time", "perf_counter", "write")
_FIXES = {
    "numpy": "write it with plain numbers and loops, or compute a table of it before the search",
    "re": "use string methods such as `find`, `split` and `replace`",
}


def resolve(code: Context, call: Call) -> Outcome:
    """Take one step towards the result of a call."""
    callee = call.function if isinstance(call.function, Value) else Static(call.function)
    match callee:
        case Closure():
            defaults = _own_defaults(callee)
            slots = _bind(callee.routine.code, call, len(callee.defaults.items), defaults)
            return _enter(code, callee.routine, callee.scope, slots, callee.cells.items)
        case Struct() if callee.family is MethodType:
            return _prefixed(call, *callee.items)
        case Struct(items=(origin,)) if callee.family is GenericAlias:
            return call._replace(function=origin)
        case Object() if method := objects.special(code, callee, "__call__"):
            return _prefixed(call, method, callee)
        case Static(source=int()) if is_wrapper(callee.value):
            return _call_wrapped(code, callee, call)
        case Static() if callee.family is FunctionType and not _is_in_library(callee.value):
            return _enter_function(code, callee, call)
        case Static(source=None):
            return _call_constant(code, callee.value, call)
        case Static() if callee.family is functools.partial:
            return _call_partial(code, callee, call)
        case Static() if callee.family is CACHED:
            return _call_wrapped(code, callee, call)
        case Static() if callee.family is GenericAlias:
            return call._replace(function=code.plain(Read(callee.source, "part", "__origin__")))
        case Static() if getter := instances.GETTERS.get(callee.family):
            return Call(getter, [code.plain(Read(callee.source, "recipe", None)), *call.arguments])
        case Static() if classes.overrides(callee.family, "__call__"):
            return call._replace(function=code.plain(Read(callee.source, "attribute", "__call__")))
        case Static():
            raise not_compiled(callee.value)
    if is_built_in(callee):
        raise Raises
    raise Unsupported(f"it calls {named(callee)}")


def _is_in_library(function: Any) -> bool:
    return function in EMITTED or function in PRELUDE


def _prefixed(call: Call, function: Any, *first: Value) -> Call:
    return call._replace(function=function, arguments=[*first, *call.arguments])


def not_compiled(function: Any, manner: str = "") -> Unsupported:
    name = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__objclass__", function)
    module = (getattr(owner, "__module__", None) or type(function).__module__).partition(".")[0]
    title = _public_name(function, module) or getattr(function, "__qualname__", name)
    if name in _IMPURE or module in ("random", "_random"):
        return Unsupported(
            f"it calls `{title}`, a side effect", f"remove the call; or {PURITY_FIX}"
        )
    return Unsupported(f"it calls `{title}`{manner}", _FIXES.get(module, CALL_FIX))


def _public_name(function: Any, module: str) -> str | None:
    """Such as `hashlib.md5`, for what calls itself `openssl_md5` of `_hashlib`."""
    module = module.lstrip("_")
    members = (
        {} if module in ("builtins", "io") else getattr(sys.modules.get(module), "__dict__", {})
    )
    names = [name for name, each in list(members.items()) if each is function]
    own = getattr(function, "__name__", None)
    return f"{module}.{own if own in names else names[0]}" if names else None


def _call_partial(code: Context, callee: Static, call: Call) -> Call:
    partial: functools.partial[Any] = callee.value
    arguments = [code.plain(Read(callee.source, "argument", i)) for i in range(len(partial.args))]
    keywords = {
        name: code.plain(Read(callee.source, "argument", name)) for name in partial.keywords
    }
    inner = code.plain(Read(callee.source, "part", "func"))
    return _prefixed(call._replace(keywords=keywords | (call.keywords or {})), inner, *arguments)


def _call_wrapped(code: Context, callee: Static, call: Call) -> Outcome:
    """Call a function that is under `functools.cache` or `clew.compiled`."""
    inner = code.plain(Read(callee.source, "part", "__wrapped__"))
    has_memo = hasattr(callee.value, "clew_memo")
    if isinstance(inner, Static) and is_wrapper(inner.value):
        if has_memo or hasattr(inner.value, "clew_memo"):
            raise Unsupported("it has two decorators that cache or compile", "remove one of them")
        inner = code.plain(Read(inner.source, "part", "__wrapped__"))
    if not (has_memo or callee.family is CACHED) or not (
        isinstance(inner, Static) and inner.family is FunctionType and inner.source is not None
    ):
        return call._replace(function=inner)
    routine = routine_of(inner.value.__code__)
    slots = [*_bind_function(code, inner, call), *_cells(inner, routine)]
    body = code.inferred.memo_body(callee.source or 0, inner.source) if has_memo else None
    return memoisation.call_cached(code, routine, inner.source, slots, body)


def starred(code: Context, callee: Value, arguments: Value, given: Value | None = None) -> Call:
    """A call with `*arguments`, and perhaps `**` arguments."""
    keywords = reflection.keywords_of(given) if given else {}
    count = sequences.length(code, arguments) if sequences.has_length(arguments) else None
    if isinstance(count, int) and (items := sequences.fixed(code, arguments, count)) is not None:
        return Call(callee, items, keywords)
    if isinstance(callee, Static) and callee.value is zip:
        return Call(iterators.transposed, [arguments], keywords)
    least, most = (count, count) if isinstance(count, int) else _arity(code, callee)
    if keywords and most is not None:
        least = min(least, most if isinstance(count, int) else 0)
    if most is None:
        return Call(iterators.call_with_rest, [callee, arguments, integer(least)], keywords)
    return Call(
        iterators.call_unpacked, [callee, arguments, *map(integer, (least, most))], keywords
    )


def _arity(code: Context, callee: Value) -> tuple[int, int | None]:
    """The least and the most positional arguments that a callee may be given.

    For one with `*arguments`, they are the number that it names, and None.
    """
    if isinstance(callee, Struct) and callee.family is MethodType:
        least, most = _arity(code, callee.items[0])
        return max(0, least - 1), most and most - 1
    if isinstance(callee, Closure):
        return _arity_of(callee.routine.code, len(callee.defaults.items))
    check_known(callee)
    if isinstance(callee, Static):
        function = (
            PRELUDE.get(callee.value, callee.value) if callee.source is None else callee.value
        )
        if type(function) is FunctionType:
            return _arity_of(function.__code__, len(function.__defaults__ or ()))
        if callee.source is None and function in EMITTED:
            counts = _arities(EMITTED[function])
            return counts.start, min(counts.stop - 1, _MOST_UNPACKED)
        if isinstance(function, type) and (counts_of_class := _arity_of_class(code, function)):
            return counts_of_class
    return 0, _MOST_UNPACKED


def _arity_of_class(code: Context, kind: type) -> tuple[int, int] | None:
    """The arity of a class's own `__new__` or `__init__`, unless that takes `*arguments`."""
    if classes.is_plain_class(kind):
        for constructor in objects.constructors(code, kind):
            if isinstance(constructor, Static) and constructor.source is not None:
                least, most = _arity(code, constructor)
                return (max(0, least - 1), most - 1) if most else None
    return None


def _arity_of(signature: CodeType, default_count: int) -> tuple[int, int | None]:
    count = signature.co_argcount
    return (
        (count, None) if signature.co_flags & inspect.CO_VARARGS else (count - default_count, count)
    )


def is_plain_exception(kind: Any) -> bool:
    """Whether making an exception of this class runs none of the user's code."""
    is_exception = isinstance(kind, type) and issubclass(kind, BaseException)
    return is_exception and not any(
        classes.overrides(kind, name) for name in ("__new__", "__init__")
    )


def _call_constant(code: Context, callee: Any, call: Call) -> Outcome:
    if callee is None:
        raise Raises
    if callee is REPLACE.value:
        return _replaced(call)
    is_method = getattr(callee, "__objclass__", None) in (*classes.BASES, int, OrderedDict)
    if is_method and call.arguments and callee is not dict.__getitem__:
        first, *others = call.arguments
        call = call._replace(arguments=[objects.underlying(code, first), *others])
    emitter = EMITTED.get(callee)
    fits = emitter and not (call.keywords or call.rest) and len(call.arguments) in _arities(emitter)
    if emitter and fits and (result := emitter(code, *call.arguments)) is not None:
        return result
    if callee in PRELUDE:
        return call._replace(function=PRELUDE[callee])
    if isinstance(callee, type) and (made := _instantiate(code, callee, call)) is not None:
        return made
    check_known(*call.arguments)
    raise not_compiled(callee, " with arguments for which it is not compiled" if emitter else "")


def _instantiate(code: Context, kind: type, call: Call) -> Outcome | None:
    if issubclass(kind, BaseException):
        if not is_plain_exception(kind):
            raise Raises
        return Struct((), kind)
    if classes.is_named_tuple(kind):
        new = code.plain(Read(code.source_of_constant(kind), "part", "__new__"))
        assert isinstance(new, Static)
        return Tup(_bind_function(code, new, _prefixed(call, kind, NONE))[1:], kind)
    if classes.is_enum(kind):
        return _prefixed(call, instances.member_with_value, Static(kind))
    if classes.is_plain_class(kind):
        return _prefixed(
            call, protocols.instantiate, Static(kind), *objects.constructors(code, kind)
        )
    return None


@functools.cache
def _arities(emitter: Callable[..., Any]) -> range:
    """How many arguments an emitting function takes after the context."""
    parameters = list(inspect.signature(emitter).parameters.values())[1:]
    is_open = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    needed = sum(each.default is each.empty for each in parameters) - is_open
    return range(needed, 256 if is_open else len(parameters) + 1)


def _replaced(call: Call) -> Value:
    record, changes = call.arguments[0], call.keywords or {}
    fields = tables.part_names(record.family)
    if len(call.arguments) > 1 or not isinstance(record, Tup) or changes.keys() - fields:
        raise Raises
    return Tup(map(changes.get, fields, record.items), record.family)


def _own_defaults(closure: Closure) -> Callable[[int | str], Value]:
    def default(which: int | str) -> Value:
        if isinstance(which, str):
            raise Raises
        return closure.defaults.items[which]

    return default


def _enter_function(code: Context, callee: Static, call: Call) -> Outcome:
    routine = routine_of(callee.value.__code__)
    values = _bind_function(code, callee, call)
    emitter = EMITTED.get(routine.code)
    if emitter and isinstance(result := emitter(code, *values), Value):
        return result
    return _enter(code, routine, callee.source, values, _cells(callee, routine))


def _cells(function: Static, routine: Routine) -> list[Value]:
    return [Static(Read(function.source, "cell", name)) for name in routine.code.co_freevars]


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
        original = next((key for key, each in PRELUDE.items() if each is function), None)
        if original is None or original in (object.__init__, object.__new__):
            raise
        raise not_compiled(original, " with arguments for which it is not compiled") from None


def _bind(
    signature: CodeType, call: Call, default_count: int, default: Callable[[int | str], Value]
) -> list[Value]:
    """The parameters' values, in the order of their slots."""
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
        assert call.rest is None or len(call.arguments) == count
        values.append(call.rest or Tup(call.arguments[count:]))
    elif len(call.arguments) > count:
        raise Raises
    if signature.co_flags & inspect.CO_VARKEYWORDS:
        if keywords.keys() & signature.co_varnames[signature.co_posonlyargcount : count]:
            raise Raises
        values.append(Object(Keywords, keywords, is_stored=True))
    elif keywords:
        raise Raises
    return values


def _enter(
    code: Context, routine: Routine, scope: int | None, values: list[Value], cells: Sequence[Value]
) -> Outcome:
    if routine in code.inferred.recursive and routine.is_generator:
        return generators.call_generator(routine, scope, [*values, *cells])
    if routine in code.inferred.recursive:
        return subroutines.call_function(code, routine, scope, [*values, *cells])
    return code.enter_routine(routine, scope, values, cells)
