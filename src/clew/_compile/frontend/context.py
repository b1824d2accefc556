"""What operations see of a translation: the code so far, the outside world, and what is learned."""

import functools
from collections.abc import Callable, Sequence
from types import CodeType, MethodType
from typing import Any

from clew._compile.frontend.control_flow import Routine
from clew._compile.frontend.environment import MISSING, Environment, Read
from clew._compile.lowering import arena, memory
from clew._compile.lowering import int128 as longs
from clew._compile.lowering.emitter import Emitter, Join
from clew._compile.status import Raises, Unsupported
from clew._compile.types.shapes import CHAR, Shape, Site
from clew._compile.types.values import (
    Call,
    Choice,
    Frame,
    FrameCopy,
    Mutable,
    Num,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    number,
)

_LONGEST_LITERAL = 32  # longer constant tuples are tables


class Inference:
    """What one attempt at a translation hands on to the next."""

    def __init__(self, steps: Sequence[Any], fields: list[Shape], longs: frozenset[int]) -> None:
        self.steps, self.longs = steps, longs
        self.fields = fields  # the shape of the state, then of each extra
        self.environment = Environment()
        self.objects: list[Any] = []
        self.places: dict[tuple[Any, ...], int] = {}
        self.sites: dict[tuple[int, int], Site] = {}
        self.checked: list[tuple[int, ...]] = []  # the path to the tuple of each WIDER status
        self.has_written = False  # this attempt has emitted code that writes a record

    def step_sources(self) -> list[int | None]:
        return [self.environment.reads.get(Read(None, "step", i)) for i in range(len(self.steps))]

    def forget_code(self) -> None:
        self.has_written = False
        for site in self.sites.values():
            site.relied_on = False


class Context(Emitter):
    """An emitter, and the frames of the path that it is following."""

    def __init__(self, inferred: Inference, definitions: dict[str, str]) -> None:
        super().__init__(definitions, inferred.longs)
        self.inferred = inferred
        self.frames: list[Frame] = []
        self.forks = 0  # how often paths have parted or met
        #: Gives the address for records, and how many fit there.
        self.output: Callable[[], tuple[str, str]] = lambda: ("%out", "%room")
        self._texts: dict[str, str] = {}

    def function(self, head: str, end: Join) -> str:
        """Close the code: every status arrives at `end`, whose value is returned."""
        for status in sorted(self.statuses):
            self.enter(f"status{-status}")
            self.arrive(end, [status])
        self.enter_join(end)
        arena.release(self)
        body = [*self.prologue, *map(str, self.lines), f"ret i64 %{end.label}.1"]
        return "\n".join([f"{head} nounwind {{", "entry:", *body, "}"])

    def place_of_call(self, routine: Routine) -> int:
        """A number for the chain of calls that ends in this one, the same in every attempt."""
        caller = (self.frames[-1].place, self.frames[-1].at) if self.frames else ()
        return self.inferred.places.setdefault((*caller, routine), len(self.inferred.places))

    def site(self) -> Site:
        """The site of the lists that the current instruction makes."""
        frame = self.frames[-1]
        return self.inferred.sites.setdefault((frame.place, frame.at), Site())

    def is_reachable(self, value: Mutable) -> bool:
        """Whether anything but the current instruction can still see `value`."""
        return id(value) in FrameCopy(self.frames).copies

    def literal(self, value: Any) -> Value:
        """The value of a constant in the code."""
        if isinstance(value, int | float):
            if value != value:
                raise Raises  # compiled code never holds a NaN
            return longs.lengthened(self, number(value))
        if isinstance(value, str):
            if len(value) == 1:
                return Num("char", ord(value))
            start = self.constants([*map(ord, value), 0])
            self._texts[start] = value
            return Span(str, CHAR, start, len(value))
        if isinstance(value, slice):
            return Struct(map(self.literal, (value.start, value.stop, value.step)), slice)
        if isinstance(value, tuple) and len(value) <= _LONGEST_LITERAL:
            return Tup(map(self.literal, value))
        if isinstance(value, tuple | frozenset | bytes):
            return self.plain(self.inferred.environment.constant(value))
        if value in (None, ...) or isinstance(value, CodeType) or callable(value):
            return Static(value)
        raise Unsupported(f"it uses the constant {value!r}")

    def text_of(self, run: Value) -> str | None:
        """The string that a value stands for, if it is a constant in the code."""
        if isinstance(run, Num) and run.kind == "char" and isinstance(run.word, int):
            return chr(run.word)
        if not isinstance(run, Span):
            return None
        text = self._texts.get(run.start)
        return (
            text if text and (run.family, run.length, run.stride) == (str, len(text), 1) else None
        )

    def own_global(self, value: Any) -> Value:
        """A global or default of the prelude. These never change."""
        return self.literal(value) if isinstance(value, int | float | tuple) else Static(value)

    def source(self, read: Read) -> int:
        inferred = self.inferred
        return inferred.environment.number(read, inferred.steps, inferred.objects)

    def plain(self, read: Read) -> Value:
        """The result of a read that must be of one type."""
        if not isinstance(found := self.read(read), Value):
            raise Raises
        return found

    def read(self, read: Read) -> Value | Choice | Call:
        source = self.source(read)
        value, environment = self.inferred.objects[source], self.inferred.environment
        kind, detail = environment.descriptions[source]

        def part(how: str, name: Any) -> Value:
            return self.plain(Read(source, how, name))

        match kind:
            case "data":
                return memory.load(self, detail, self.offset("%data", environment.offsets[source]))
            case "constant" if value is MISSING:
                raise Raises
            case "constant":
                return self.literal(value) if isinstance(value, int) else Static(value)
            case "method":
                return Struct([part("part", "__func__"), part("part", "__self__")], MethodType)
            case "built-in method":
                return Struct([Static(detail), part("part", "__self__")], MethodType)
            case "Getter":
                owner = self.inferred.objects[read.parent or 0]
                return Call(part("part", "fget"), [Static(owner, read.parent)])
            case "items":
                return Tup([part("item", i) for i in range(len(value))], type(value))
            case "refused":
                name = f"`{read.name}`" if isinstance(read.name, str) else "a value that it uses"
                raise Unsupported(f"{name} {detail}")
        return Static(value, source)

    def partial_call(self, function: Static, call: Call) -> Call:
        """A call of a `functools.partial`, as a call of the function within it."""
        value: functools.partial[Any] = function.value
        given = {
            name: self.plain(Read(function.source, "argument", name))
            for name in (*range(len(value.args)), *value.keywords)
        }
        arguments = [given.pop(i) for i in range(len(value.args))]
        keywords = {str(name): value for name, value in given.items()} | (call.keywords or {})
        inner = self.plain(Read(function.source, "part", "func"))
        return Call(inner, [*arguments, *call.arguments], keywords)
