"""The paths through a function, followed one at a time.

Calls and generators are inlined by pushing their frames. At a branch that cannot be decided, a
copy of all the frames waits while one side is followed, until it ends or joins earlier code.
"""

import os
from typing import NamedTuple

import clew
from clew._compile.frontend import calls
from clew._compile.frontend.context import Context
from clew._compile.frontend.joins import Joins
from clew._compile.status import Raises, Uncompilable, Unsupported
from clew._compile.types.values import (
    Call,
    Choice,
    Frame,
    FrameCopy,
    Num,
    Outcome,
    Static,
    Value,
)

_MOST_LINES = 150_000
_DEEPEST = 80
_MOST_REENTRIES = 3  # a function may be passed to itself, but it cannot be inlined for ever
_PACKAGE = os.path.dirname(clew.__file__)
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


class Ended(Exception):
    """The current path has left its last block."""


class Paths:
    """Follows every path through a call. A subclass has a method for each instruction."""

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
            except Ended:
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
                raise Ended
            code.forks += 1
            if at_loop_head and frame.routine.ops[frame.at].name != "advance":
                code.spend(1)
        return code.frames[-1]

    def _park(self, label: str | None = None) -> None:
        """Leave a copy of the frames to be followed later: from `label`, or from here."""
        if label is None:
            self.code.jump(label := self.code.label())
        self._waiting.append(_Path(label, FrameCopy(self.code.frames).frames, self._origin))
        self.code.forks += 1

    def _blame(self) -> Place:
        return next(filter(None, map(self._users_line, reversed(self.code.frames))), self._origin)

    def _users_line(self, frame: Frame) -> Place | None:
        """Where a frame stands, unless it is in a step function or in a library."""
        if frame.scope in (None, *self.code.inferred.step_sources()):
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
        raise Ended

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
        if line and is_outermost and (is_yield or not isinstance(handed, Num | Static)):
            self._origin = line
        return frames[-1]
