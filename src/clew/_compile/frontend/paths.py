"""The paths through a function, followed one at a time.

Calls and generators are inlined by pushing their frames. At a branch that cannot be decided, a
copy of all the frames waits while one side is followed, until it ends or joins earlier code.
"""

import sys
from itertools import takewhile

from clew._compile.frontend import calls
from clew._compile.frontend.bytecode import Op
from clew._compile.frontend.context import Context
from clew._compile.frontend.joins import Joins
from clew._compile.status import Raises, Restart, TooComplex, Uncompilable, Unsupported
from clew._compile.types.values import (
    NONE,
    Call,
    Choice,
    Enter,
    Frame,
    Num,
    Outcome,
    Static,
    Struct,
    Value,
)
from clew._core import cancellation
from clew._run.tiering import TooLong

_UNCOMPILED_MODULES = sys.stdlib_module_names - {"collections", "functools"} | {"numpy"}
_MOST_LINES = 200_000
_DEEPEST = 120
_MOST_REENTRIES = 3  # a function may be passed to itself, but it cannot be inlined for ever


class Ended(Exception):
    """The current path has left its last block."""


class Paths:
    """Follows every path through a call. A subclass has a method for each instruction."""

    def __init__(self, code: Context) -> None:
        self.code = code
        self._joins = Joins(code)
        self._has_returned = False  # the paths out of a call meet here

    def run(self, call: Call, exit_label: str) -> None:
        """Translate a call, which ends by jumping to `exit_label`."""
        code, self._exit_label = self.code, exit_label
        entered = calls.resolve(code, call)
        assert isinstance(entered, Enter)
        code.frames = [entered.frame]
        self._park()
        while code.waiting:
            cancellation.check()
            label, code.frames, code.origin, exception = code.waiting.pop()
            code.enter(label)
            code.forks += 1
            self._has_returned = False
            try:
                if exception:
                    self._unwind(exception)
                self._follow()
            except Ended:
                pass
            except Raises as failure:
                code.give_up(failure)
            except Unsupported as refusal:
                self._refuse(refusal)

    def _refuse(self, refusal: Unsupported) -> None:
        raise self._located(refusal) from None

    def _located(self, refusal: Unsupported) -> Uncompilable:
        """Blame the user's line. If it called a library of Python's, name that call alone."""
        code = self.code
        inner = list(takewhile(lambda frame: not code.users_line(frame), reversed(code.frames)))
        scopes = [frame.scope for frame in inner if frame.scope is not None]
        if scopes and len(inner) < len(code.frames):
            function = code.inferred.objects[scopes[-1]]
            if str(function.__module__).partition(".")[0] in _UNCOMPILED_MODULES:
                refusal = calls.not_compiled(function)
        return Uncompilable(refusal.reason, refusal.fix, *code.blame())

    def _follow(self) -> None:
        code = self.code
        while True:
            frame = code.frames[-1]
            if self._has_returned or frame.at in frame.routine.joins:
                frame = self._join(frame)
            if frame.at in frame.routine.doomed:
                if frame.scope is None:
                    raise Raises
                if not code.has_handler():
                    raise Raises("it reached a `raise`, or an `assert` that fails")
            self._execute(frame, frame.routine.ops[frame.at])

    def _execute(self, frame: Frame, op: Op) -> None:
        getattr(self, op.name)(frame, op)

    def _unwind(self, exception: type) -> None:
        """Go to the handler. A `try` in the prelude marks work that Python would have to undo."""
        frames = self.code.frames
        while not (handler := frames[-1].op.handler):
            frame = frames.pop()
            if frame.routine.is_generator:
                if exception is StopIteration:
                    raise Raises
                frame.has_raised, frame.at, frame.slots, frame.stack = True, 0, [], []
        if (frame := frames[-1]).scope is None:
            raise Raises
        frame.stack[handler.depth :] = [*[NONE] * handler.padding, Struct((), exception)]
        frame.at = handler.target

    def _join(self, frame: Frame) -> Frame:
        code = self.code
        at_loop_head = frame.at in frame.routine.loop_heads
        has_result = self._has_returned or frame.has_branched
        frame.has_branched &= self._has_returned
        self._has_returned = False
        if at_loop_head or frame.forks_before != code.forks:  # else no other path can come here
            if len(code.lines) > code.inferred.most_lines:
                raise TooLong
            if len(code.lines) > _MOST_LINES:
                code.inferred.is_too_large = True
                raise TooComplex(
                    "it is too large once its calls are inlined",
                    "call each large helper from one place, in a loop",
                )
            if not self._joins.arrive(at_loop_head=at_loop_head, has_result=has_result):
                raise Ended
            code.forks += 1
            if at_loop_head and frame.op.name != "advance":
                code.spend(1)
        return code.frames[-1]

    def _park(self) -> None:
        """Leave the current path to be followed later."""
        self.code.jump(label := self.code.label())
        self.code.park(label)

    def _finish(self, frame: Frame, outcome: Outcome) -> None:
        """Complete an instruction with its result."""
        while isinstance(outcome, Call):
            outcome = calls.resolve(self.code, outcome)
        if isinstance(outcome, Enter):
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
        raise Ended

    def _push_frame(self, frame: Frame) -> None:
        frames, recursive = self.code.frames, self.code.inferred.recursive
        reentries = frame.scope is not None and sum(
            each.routine is frame.routine for each in frames
        )
        if reentries >= _MOST_REENTRIES and frame.routine not in recursive:
            recursive.add(frame.routine)
            raise Restart
        if len(frames) > _DEEPEST:
            raise TooComplex("its calls nest too deep")
        frames.append(frame)

    def _pop_frame(self, handed: Value, *, is_yield: bool) -> Frame:
        code = self.code
        line = code.users_line(code.frames.pop())
        may_be_state = is_yield or not isinstance(handed, Num | Static)
        if line and may_be_state and not any(map(code.users_line, code.frames)):
            code.origin = line  # it hands a state to the engine
        return code.frames[-1]
