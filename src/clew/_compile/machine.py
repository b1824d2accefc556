"""Runs a function's instructions on values that stand for run-time ones, emitting code as it goes.

Calls and generators are inlined by pushing their frames. At a branch that cannot be decided, a
copy of all the frames waits while one side is followed, until it ends or joins earlier code.
"""

import builtins
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from clew._compile import bytecode, calls, comparing, iteration, operators
from clew._compile.bytecode import Op
from clew._compile.context import Context
from clew._compile.joins import Joins
from clew._compile.outside import Read
from clew._compile.routine import routine_of
from clew._compile.status import Raises, Uncompilable, Unsupported
from clew._compile.values import (
    NONE,
    NULL,
    UNBOUND,
    Call,
    Cell,
    Choice,
    Closure,
    Cursor,
    Frame,
    Known,
    Num,
    Outcome,
    Tup,
    Value,
    Walk,
)

_MOST_LINES = 150_000
_DEEPEST = 80
_MOST_REENTRIES = 3  # a function may be passed to itself, but it cannot be inlined for ever
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_SITE = "site-packages"
_LIBRARIES = (
    *(os.path.join(_PACKAGE, name, "") for name in ("_compile", "_core", "search", "backtrack")),
    os.path.join(os.path.dirname(os.__file__), ""),
)

Place = tuple[str | None, int]


class _Path(NamedTuple):
    label: str
    frames: list[Frame]
    origin: Place


class _Ended(Exception):
    """The current path has left its last block."""


class Machine:
    def __init__(self, code: Context) -> None:
        self.code = code
        self._joins = Joins(code)
        self._waiting: list[_Path] = []
        self._has_returned = False  # the paths out of a call meet here
        self._origin: Place = (None, 0)  # the user's line that last handed a state to the engine

    def run(self, call: Call, exit_label: str) -> None:
        """Translate a call, which ends by jumping to `exit_label`."""
        code, self._exit_label = self.code, exit_label
        entered = calls.resolve(code, call)
        assert isinstance(entered, calls.Enter)
        code.frames = [entered.frame]
        self._park()
        while self._waiting:
            label, code.frames, self._origin = self._waiting.pop()
            code.enter(label)
            code.forks += 1
            self._has_returned = False
            try:
                self._follow()
            except _Ended:
                pass
            except Raises as failure:
                code.give_up(failure.status)
            except Unsupported as refusal:
                raise Uncompilable(str(refusal), *self._blame()) from None

    def _follow(self) -> None:
        code = self.code
        while True:
            frame = code.frames[-1]
            if self._has_returned or frame.at in frame.routine.joins:
                frame = self._join(frame)
            op = frame.routine.ops[frame.at]
            getattr(self, op.name)(frame, op)

    def _join(self, frame: Frame) -> Frame:
        code = self.code
        at_loop_head = frame.at in frame.routine.loop_heads
        has_result = self._has_returned or frame.has_branched
        frame.has_branched &= self._has_returned
        self._has_returned = False
        if at_loop_head or frame.forks_before != code.forks:  # else no other path can come here
            if len(code.lines) > _MOST_LINES:
                raise Unsupported("it is too large once its calls are inlined")
            if not self._joins.arrive(at_loop_head=at_loop_head, has_result=has_result):
                raise _Ended
            code.forks += 1
            if at_loop_head and frame.routine.ops[frame.at].name != "advance":
                code.spend(1)
        return code.frames[-1]

    def _park(self, label: str | None = None) -> None:
        """Leave a copy of the frames to be followed later: from `label`, or from here."""
        if label is None:
            self.code.jump(label := self.code.label())
        self._waiting.append(_Path(label, Walk(self.code.frames).frames, self._origin))
        self.code.forks += 1

    def _blame(self) -> Place:
        return next(filter(None, map(self._users_line, reversed(self.code.frames))), self._origin)

    def _users_line(self, frame: Frame) -> Place | None:
        """Where a frame stands, unless it is in a step function or in a library."""
        if frame.scope in (None, *self.code.known.step_sources()):
            return None
        filename = frame.routine.code.co_filename
        is_library = filename.startswith(_LIBRARIES) and _SITE not in filename.removeprefix(
            _PACKAGE
        )
        return None if is_library else (filename, frame.routine.ops[frame.at].line)

    def _finish(self, frame: Frame, outcome: Outcome | calls.Enter) -> None:
        """Complete an instruction with its result."""
        while isinstance(outcome, Call):
            outcome = calls.resolve(self.code, outcome)
        if isinstance(outcome, calls.Enter):
            self._push_frame(outcome.frame)
            return
        frame.at += 1
        if not isinstance(outcome, Choice):
            frame.stack.append(outcome)
            return
        for value in self.code.cases(outcome):
            frame.stack.append(value)
            self._park()
            frame.stack.pop()
        raise _Ended

    def _push_frame(self, frame: Frame) -> None:
        frames = self.code.frames
        reentries = frame.scope is not None and sum(
            each.routine is frame.routine for each in frames
        )
        if reentries >= _MOST_REENTRIES:
            raise Unsupported(f"`{frame.routine.code.co_name}` is recursive; write it as a loop")
        if len(frames) > _DEEPEST:
            raise Unsupported("its calls nest too deep, or a size in it is not a constant")
        frames.append(frame)

    def _pop_frame(self, handed: Value, *, is_yield: bool) -> Frame:
        frames = self.code.frames
        line = self._users_line(frames.pop())
        is_outermost = not any(map(self._users_line, frames))
        if line and is_outermost and (is_yield or not isinstance(handed, Num | Known)):
            self._origin = line
        return frames[-1]

    # Instructions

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
        frame.slots[op.argument] = Cell(frame.slots[op.argument])
        frame.at += 1

    def load_cell(self, frame: Frame, op: Op) -> None:
        cell = _bound(frame.slots[op.argument])
        if isinstance(cell, Known):
            self._finish(frame, self.code.read(cell.thing))
        else:
            assert isinstance(cell, Cell)
            self._finish(frame, _bound(cell.content))

    def store_cell(self, frame: Frame, op: Op) -> None:
        cell, value = frame.slots[op.argument], _assigned(frame, op.argument)
        if isinstance(cell, Cell):
            cell.content = value
        elif cell is UNBOUND:  # nothing could see the old cell, so a walk dropped it
            frame.slots[op.argument] = Cell(value)
        else:
            assert isinstance(cell, Known)
            frame.at -= 1
            raise Unsupported(f"it assigns to `{cell.thing.name}` outside itself, a side effect")

    def load_global(self, frame: Frame, op: Op) -> None:
        if frame.scope is not None:
            self._finish(frame, self.code.read(Read(frame.scope, "global", op.argument)))
        else:
            names = _own_globals(frame.routine.code.co_filename)
            thing = names[op.argument] if op.argument in names else getattr(builtins, op.argument)
            self._finish(frame, self.code.own_global(thing))

    def function(self, frame: Frame, _op: Op) -> None:
        body = frame.stack.pop()
        assert isinstance(body, Known)
        self._finish(frame, Closure(routine_of(body.thing), frame.scope, Tup(()), Tup(())))

    def equip(self, frame: Frame, op: Op) -> None:
        part, old = _popped(frame, 2)
        assert isinstance(old, Closure)
        cells, defaults = old.cells, old.defaults
        if op.argument == bytecode.CLOSURE and isinstance(part, Tup):
            cells = part
        elif op.argument == bytecode.DEFAULTS and isinstance(part, Tup):
            defaults = part
        elif op.argument in (bytecode.DEFAULTS, bytecode.KEYWORD_DEFAULTS):
            raise Unsupported("a function nested in it has keyword-only defaults")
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
        self._finish(frame, Call(Known(method), [frame.stack[-depth], *arguments]))

    def jump(self, frame: Frame, op: Any) -> None:
        frame.at = op.target

    def branch(self, frame: Frame, op: Any) -> None:
        flag = comparing.truth(self.code, frame.stack.pop())
        if isinstance(flag, int):
            frame.at = op.target if flag == op.argument else frame.at + 1
            return
        onward, frame.at, frame.has_branched = frame.at + 1, op.target, True
        self._park(self.code.fork(self.code.negate(flag) if op.argument else flag))
        frame.at = onward

    def advance(self, frame: Frame, op: Op) -> None:
        iterator = frame.stack[-1]
        if isinstance(iterator, Frame):
            self._resume(frame, iterator, is_delegated=op.argument)
            return
        if not isinstance(iterator, Cursor):  # a generator expression may be handed the iterable
            frame.at -= 1
            self._finish(frame, iteration.iterator(self.code, frame.stack.pop()))
            return
        flag = iteration.has_next(self.code, iterator)
        if flag == 0:
            self._exhaust(frame, NONE)
            return
        if flag != 1:
            before = frame.at, list(frame.stack), iterator.source, iterator.position
            iterator.source, iterator.position = Tup(()), 0  # even if a list grows again
            self._exhaust(frame, NONE)
            self._park(self.code.fork(flag))
            frame.at, frame.stack, iterator.source, iterator.position = before
        self._finish(frame, iteration.take_next(self.code, iterator))

    def _resume(self, frame: Frame, generator: Frame, *, is_delegated: bool) -> None:
        if generator in self.code.frames:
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
        frame.stack[-1:] = [result] if op.argument else []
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
            raise _Ended
        caller = self._pop_frame(value, is_yield=False)
        if frame.routine.is_generator:
            frame.finished, frame.at, frame.slots, frame.stack = True, 0, [], []
            self._exhaust(caller, value)
        else:
            self._finish(caller, value)
        self._has_returned = frame.forks_before != self.code.forks

    def fail(self, _frame: Frame, _op: Op) -> None:
        raise Raises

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
    return value.loosened() if slot in frame.routine.reassigned else value


@cache
def _own_globals(filename: str) -> dict[str, Any]:
    """The globals of the module of the prelude that is in this file."""
    modules = [sys.modules[name] for name in list(sys.modules) if name.startswith(__package__)]
    return next(vars(module) for module in modules if module.__file__ == filename)
