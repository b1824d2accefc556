"""Runs instructions on values that stand for run-time ones, emitting code as it goes."""

import builtins
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from clew._compile.frontend import bytecode, calls
from clew._compile.frontend.bytecode import Op
from clew._compile.frontend.control_flow import routine_of
from clew._compile.frontend.environment import Read
from clew._compile.frontend.paths import Ended, Paths
from clew._compile.lowering import boxes, comparisons, iteration, operators
from clew._compile.status import Raises, Thrown, Unsupported
from clew._compile.types.values import (
    NONE,
    NULL,
    UNBOUND,
    Box,
    Call,
    Cell,
    Closure,
    Frame,
    Outcome,
    SequenceIterator,
    Static,
    Tup,
    Value,
)


class AbstractInterpreter(Paths):
    def apply(self, frame: Frame, op: Op) -> None:
        name, count, constants = op.argument
        operator: Callable[..., Outcome] = getattr(operators, name)
        self._finish(frame, operator(self.code, *_popped(frame, count), *constants))

    def constant(self, frame: Frame, op: Op) -> None:
        self._finish(frame, self.code.literal(op.argument))

    def null(self, frame: Frame, _op: Op) -> None:
        self._finish(frame, NULL)

    def pop(self, frame: Frame, _op: Op) -> None:
        frame.stack.pop()
        frame.at += 1

    def copy(self, frame: Frame, op: Op) -> None:
        self._finish(frame, frame.stack[-op.argument])

    def swap(self, frame: Frame, op: Op) -> None:
        stack, other = frame.stack, -op.argument
        stack[-1], stack[other] = stack[other], stack[-1]
        frame.at += 1

    def spread(self, frame: Frame, _op: Op) -> None:
        items = frame.stack.pop()
        assert isinstance(items, Tup)
        frame.stack += reversed(items.items)
        frame.at += 1

    def load(self, frame: Frame, op: Op) -> None:
        self._finish(frame, _bound(frame.slots[op.argument]))

    def take(self, frame: Frame, op: Op) -> None:
        value, frame.slots[op.argument] = frame.slots[op.argument], UNBOUND
        self._finish(frame, value)

    def store(self, frame: Frame, op: Op) -> None:
        frame.slots[op.argument] = _assigned(frame, op.argument)

    def delete(self, frame: Frame, op: Op) -> None:
        _bound(frame.slots[op.argument])
        frame.slots[op.argument] = UNBOUND
        frame.at += 1

    def make_cell(self, frame: Frame, op: Op) -> None:
        frame.slots[op.argument] = self._variable(frame, op.argument, frame.slots[op.argument])
        frame.at += 1

    def load_cell(self, frame: Frame, op: Op) -> None:
        cell = _bound(frame.slots[op.argument])
        if isinstance(cell, Static):
            self._finish(frame, self.code.read(cell.value))
        elif isinstance(cell, Box):
            self._finish(frame, boxes.content(self.code, cell))
        else:
            assert isinstance(cell, Cell)
            self._finish(frame, _bound(cell.content))

    def store_cell(self, frame: Frame, op: Op) -> None:
        cell, value = frame.slots[op.argument], _assigned(frame, op.argument)
        if isinstance(cell, Cell):
            cell.content = value
        elif isinstance(cell, Box):
            boxes.assign(self.code, cell, value)
        elif cell is UNBOUND:  # nothing could see the old cell, so a copy of the frame dropped it
            frame.slots[op.argument] = self._variable(frame, op.argument, value)
        else:
            assert isinstance(cell, Static)
            frame.at -= 1
            reason = f"it assigns to `{cell.value.name}` outside itself, a side effect"
            self.code.assign(cell.value, value, reason)
            frame.at += 1

    def _variable(self, frame: Frame, slot: int, content: Value) -> Value:
        return boxes.new_variable(self.code, (frame.place, "cell", slot), content)

    def load_global(self, frame: Frame, op: Op) -> None:
        if frame.scope is not None:
            self._finish(frame, self.code.read(Read(frame.scope, "global", op.argument)))
        else:
            names = _own_globals(frame.routine.code.co_filename)
            value = names[op.argument] if op.argument in names else getattr(builtins, op.argument)
            self._finish(frame, self.code.own_global(value))

    def function(self, frame: Frame, _op: Op) -> None:
        body = frame.stack.pop()
        assert isinstance(body, Static)
        self._finish(frame, Closure(routine_of(body.value), frame.scope, Tup(()), Tup(())))

    def equip(self, frame: Frame, op: Op) -> None:
        part, old = _popped(frame, 2)
        assert isinstance(old, Closure)
        cells, defaults = old.cells, old.defaults
        if op.argument == bytecode.CLOSURE and isinstance(part, Tup):
            cells = part
        elif op.argument == bytecode.DEFAULTS and isinstance(part, Tup):
            defaults = part
        elif op.argument in (bytecode.DEFAULTS, bytecode.KEYWORD_DEFAULTS):
            raise Unsupported(
                "a function nested in it has keyword-only defaults", "define it at the top level"
            )
        self._finish(frame, Closure(old.routine, old.scope, cells, defaults))

    def call(self, frame: Frame, op: Op) -> None:
        count, names = op.argument
        callee, *arguments = (value for value in _popped(frame, count + 2) if value is not NULL)
        positional = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[positional:], strict=True))
        self._finish(frame, Call(callee, arguments[:positional], keywords))

    def call_starred(self, frame: Frame, _op: Op) -> None:
        callee, arguments, *keywords = (value for value in _popped(frame, 4) if value is not NULL)
        self._finish(frame, calls.starred(self.code, callee, arguments, *keywords))

    def insert(self, frame: Frame, op: Op) -> None:
        method, count, depth = op.argument
        arguments = _popped(frame, count)
        self._finish(frame, Call(Static(method), [frame.stack[-depth], *arguments]))

    def jump(self, frame: Frame, op: Any) -> None:
        frame.at = op.target

    def branch(self, frame: Frame, op: Any) -> None:
        flag = comparisons.truth(self.code, frame.stack.pop())
        if isinstance(flag, int):
            frame.at = op.target if flag == op.argument else frame.at + 1
            return
        onward, frame.at, frame.has_branched = frame.at + 1, op.target, True
        self.code.park(self.code.fork(self.code.negate(flag) if op.argument else flag))
        frame.at = onward

    def advance(self, frame: Frame, op: Op) -> None:
        iterator = frame.stack[-bytecode.ITERATOR_SLOTS]
        if isinstance(iterator, Frame):
            self._resume(frame, iterator, is_delegated=op.argument)
            return
        assert isinstance(iterator, SequenceIterator)
        flag = iteration.has_next(self.code, iterator)
        if flag == 0:
            self._exhaust(frame, NONE)
            return
        if flag != 1:
            before = frame.at, list(frame.stack), iterator.source, iterator.position
            iterator.source, iterator.position = Tup(()), 0  # even if a list grows again
            self._exhaust(frame, NONE)
            self.code.park(self.code.fork(flag))
            frame.at, frame.stack, iterator.source, iterator.position = before
        self._finish(frame, iteration.take_next(self.code, iterator))

    def _resume(self, frame: Frame, generator: Frame, *, is_delegated: bool) -> None:
        if generator in self.code.frames or generator.has_raised:
            raise Raises
        if generator.finished:
            self._exhaust(frame, NONE)
            return
        if generator.delegator not in (None, frame.place):  # dropping that one would close it
            raise Unsupported("it resumes a generator that another has begun to `yield from`")
        generator.delegator = frame.place if is_delegated else None
        self._push_frame(generator)

    def _exhaust(self, frame: Frame, result: Value) -> None:
        """End the loop at which `frame` stands. Only `yield from` has a use for the result."""
        op: Any = frame.routine.ops[frame.at]
        frame.stack[-bytecode.ITERATOR_SLOTS :] = [result] if op.argument else []
        frame.at = op.target

    def suspend(self, frame: Frame, _op: Op) -> None:
        value, frame.stack[-1] = frame.stack[-1], NONE
        consumer = self._pop_frame(value, is_yield=True)
        frame.at += 1
        self._finish(consumer, value)

    def leave(self, frame: Frame, _op: Op) -> None:
        value = frame.stack.pop()
        if len(self.code.frames) == 1:
            self.code.jump(self._exit_label)
            raise Ended
        caller = self._pop_frame(value, is_yield=False)
        if frame.routine.is_generator:
            frame.finished, frame.at, frame.slots, frame.stack = True, 0, [], []
            self._exhaust(caller, value)
        else:
            self._finish(caller, value)
        self._has_returned = frame.forks_before != self.code.forks

    def fail(self, _frame: Frame, _op: Op) -> None:
        raise Raises

    def throw(self, frame: Frame, _op: Op) -> None:
        raised = frame.stack.pop()
        kind = raised.value if isinstance(raised, Static) else raised.family
        raise Thrown(kind if calls.is_plain_exception(kind) else None)

    def refuse(self, _frame: Frame, op: Op) -> None:
        raise Unsupported(op.argument)


def _popped(frame: Frame, count: int) -> list[Value]:
    first = len(frame.stack) - count
    values = frame.stack[first:]
    del frame.stack[first:]
    return values


def _bound(value: Value) -> Value:
    if value is UNBOUND:
        raise Raises
    return value


def _assigned(frame: Frame, slot: int) -> Value:
    """Pop the value for a slot, and complete the instruction."""
    value = frame.stack.pop()
    frame.at += 1
    return value.generalised() if slot in frame.routine.reassigned else value


@cache
def _own_globals(filename: str) -> dict[str, Any]:
    """The globals of the module of the prelude that is in this file."""
    modules = [sys.modules[name] for name in list(sys.modules) if name.startswith("clew.")]
    return next(vars(module) for module in modules if module.__file__ == filename)
