"""`clew.explain`: a translation that notes each obstacle, and goes on past it.

The result of an operation that does not compile is `Unknown`. Whatever then fails because of an
unknown operand is not reported again.
"""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from clew._compile.decorator.wrapper import is_wrapper
from clew._compile.frontend.abstract_interpreter import AbstractInterpreter
from clew._compile.frontend.bytecode import ITERATOR_SLOTS, Op
from clew._compile.frontend.context import Context, Inference, Runner
from clew._compile.frontend.environment import Read
from clew._compile.frontend.translation import run, until_settled
from clew._compile.lowering import records
from clew._compile.lowering.library import primitive
from clew._compile.lowering.primitives import is_iterator
from clew._compile.lowering.records import read_state
from clew._compile.status import TooComplex, Uncompilable, Unsupported
from clew._compile.types.shapes import NOTHING, Growing, Record, Scalar, Shape, options
from clew._compile.types.state_layout import (
    LayoutError,
    category,
    category_of,
    shape_of_states,
)
from clew._compile.types.values import (
    NONE,
    AlreadyReported,
    Call,
    Frame,
    SequenceIterator,
    Span,
    Struct,
    Tup,
    Unknown,
    Value,
    boolean,
)
from clew._core.errors import InputError

UNKNOWN = Struct((), Unknown)


class Obstacle(NamedTuple):
    """One reason why a function would not compile, where it lies, and what to do about it."""

    file: str
    line: int
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}. To fix it, {self.fix}."


def explain(function: Callable[..., Any], *arguments: Any) -> list[Obstacle]:
    """List every reason why `function` would not compile for arguments like these.

    The function is not run. Unless it is under `clew.compiled`, a single argument is taken for a
    state: what is wrong with it is listed too, and so is what the function yields, or returns in a
    list or set, that could not be a state like it. Costs and labels beside a state are recognised.

    Each obstacle has a `file`, a `line`, a `cause` and a `fix`.

    >>> import clew
    >>> def moves(board):
    ...     print(board)
    ...     yield board[1:] + board[0]
    >>> [obstacle.cause for obstacle in clew.explain(moves, "abc")]
    ['it calls `print`, a side effect']
    >>> clew.explain(lambda board: [board[::-1]], "abc")
    []
    """
    if not callable(function):
        raise InputError(f"explain takes a function and its arguments, not {function!r}")
    is_decorated = is_wrapper(getattr(function, "__func__", function))
    found = (_of_decorated if is_decorated else _of_moves)(function, arguments)
    home = _definition(function)
    obstacles = (
        Obstacle(*((each.filename, each.line) if each.filename else home), each.reason, each.fix)
        for each in found
    )
    return sorted(set(obstacles))


def _of_moves(function: Any, arguments: tuple[Any, ...]) -> list[Uncompilable]:
    errors: list[LayoutError] = []
    layout = shape_of_states(arguments, errors) if len(arguments) == 1 else NOTHING
    found: list[Uncompilable] = [Uncompilable(error.reason, error.fix) for error in errors]
    inferred = Inference([function, *arguments], [NOTHING if errors else layout], frozenset(), run)
    try:
        found += until_settled(inferred, _one_pass)
    except Uncompilable as refusal:
        found.append(refusal)
    return found


def _of_decorated(function: Any, arguments: tuple[Any, ...]) -> list[Uncompilable]:
    from clew._compile.decorator.translation import translate

    found: list[Uncompilable] = []

    def run_tolerantly(code: Context, call: Call, exit_label: str, is_for_real: bool) -> None:
        is_outermost = is_for_real and code.subroutine is None
        if is_outermost:
            found.clear()
        _tolerant_runner(found)(code, call, exit_label, is_for_real)
        if is_outermost and found:
            raise found[0]

    refusal = translate([function, *arguments], (), frozenset(), run_tolerantly).refusal
    return [*found, refusal] if refusal else []


def _tolerant_runner(found: list[Uncompilable]) -> Runner:
    def run_tolerantly(code: Context, call: Call, exit_label: str, is_for_real: bool) -> None:
        interpreter = _Explainer(code, found) if is_for_real else AbstractInterpreter(code)
        interpreter.run(call, exit_label)

    return run_tolerantly


def _definition(function: Any) -> tuple[str, int]:
    function = inspect.unwrap(getattr(function, "func", function))
    for each in (function, type(function).__call__):
        if hasattr(each, "__code__"):
            return each.__code__.co_filename, each.__code__.co_firstlineno
    return "<unknown>", 0


def _one_pass(inferred: Inference) -> list[Uncompilable]:
    found: list[Uncompilable] = []
    run_tolerantly = _tolerant_runner(found)
    inferred.run, code = run_tolerantly, Context(inferred, {})
    try:
        records.check_equality(code, inferred.fields[0])
    except Unsupported as refusal:
        found.append(Uncompilable(*refusal.args))
    function, *arguments = (_argument(code, i, found) for i in range(len(inferred.steps)))
    driver = _call if found or inferred.fields[0] == NOTHING else _expand
    run_tolerantly(code, Call(driver, [function, Tup(arguments)]), "done", True)
    if found:
        inferred.build_text()
    return found


def _argument(code: Context, number: int, found: list[Uncompilable]) -> Value:
    try:
        return code.plain(Read(None, "step", number))
    except Unsupported as refusal:
        if len(code.inferred.steps) != 2:  # a state's obstacles are listed already
            found.append(Uncompilable(*refusal.args))
        return UNKNOWN


def _call(function: Any, arguments: Any) -> None:
    result = function(*arguments)
    if is_iterator(result):
        for _ in result:
            pass


def _expand(function: Any, _arguments: Any) -> None:
    result = function(read_state())
    if is_iterator(result) or isinstance(result, (list, set)):
        for move in result:
            _check_move(move)


@primitive
def _check_move(code: Context, move: Value) -> Value:
    layout = code.inferred.fields[0]
    parts = move.items if isinstance(move, Tup) and len(move.items) in (2, 3) else ()
    likely = parts[1:2] if len(parts) == 3 else parts
    state = next((each for each in (move, *likely) if _resembles(layout, each)), move)
    records.learn_fields(code, Tup([state]))
    return NONE


def _resembles(layout: Shape, value: Value) -> bool:
    """Whether a value has the outline of a state, whatever the types of its numbers."""
    if value.family is Unknown or category(value.family) not in map(category_of, options(layout)):
        return value.family in (Unknown, type(None))
    if (
        isinstance(layout, Record)
        and isinstance(value, Tup)
        and len(layout.items) == len(value.items)
    ):
        return all(map(_resembles, layout.items, value.items))
    is_pair = isinstance(value, Tup) and any(
        isinstance(item, Tup | Span) and item.family is not str for item in value.items
    )
    return not is_pair or (isinstance(layout, Growing) and not isinstance(layout.item, Scalar))


class _Explainer(AbstractInterpreter):
    def __init__(self, code: Context, found: list[Uncompilable]) -> None:
        super().__init__(code)
        self._found = found

    def _execute(self, frame: Frame, op: Op) -> None:
        frame.resumption = frame.at, len(frame.stack) - _operand_count(op)
        super()._execute(frame, op)

    def _refuse(self, refusal: Unsupported) -> None:
        """Note it, and complete the user's current instruction with an unknown result."""
        code = self.code
        if not isinstance(refusal, AlreadyReported):
            self._found.append(self._located(refusal))
        while len(code.frames) > 1 and not code.users_line(code.frames[-1]):
            code.frames.pop().has_raised = True
        frame = code.frames[-1]
        if isinstance(refusal, TooComplex):
            return
        frame.at, height = frame.resumption
        name = frame.op.name
        if name == "advance":
            frame.stack[height - ITERATOR_SLOTS] = UNKNOWN
        elif name in _WITH_RESULT or name == "store_cell":
            frame.stack[height:] = [UNKNOWN] * (name != "store_cell")
            frame.at += 1
        else:
            return
        self._park()

    def spread(self, frame: Frame, op: Op) -> None:
        if frame.stack[-1].family is Unknown:
            frame.stack[-1] = Tup([UNKNOWN] * op.argument)
        super().spread(frame, op)

    def branch(self, frame: Frame, op: Op) -> None:
        if frame.stack[-1].family is Unknown:
            frame.stack[-1] = boolean("undef")
        super().branch(frame, op)

    def advance(self, frame: Frame, op: Op) -> None:
        if frame.stack[-ITERATOR_SLOTS].family is Unknown:
            unknowns = Span(tuple, Record(Unknown, ()), "undef", "undef")
            frame.stack[-ITERATOR_SLOTS] = SequenceIterator(unknowns, 0, False)
        super().advance(frame, op)


_WITH_RESULT = ("apply", "call", "call_starred", "insert", "load_global", "load_cell", "equip")


def _operand_count(op: Op) -> int:
    match op.name:
        case "apply" | "insert":
            return int(op.argument[1])
        case "call":
            return int(op.argument[0]) + 2
    return {"call_starred": 4, "equip": 2, "store_cell": 1}.get(op.name, 0)
