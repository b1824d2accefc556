"""What operations see of a translation: the code so far, its environment, and what is inferred."""

from abc import ABCMeta
from collections.abc import Callable, Sequence
from math import inf
from types import CodeType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from clew._compile.frontend.control_flow import Routine
from clew._compile.frontend.environment import Environment, Read, Reading
from clew._compile.lowering import arena, int128, memory
from clew._compile.lowering.emitter import TURNS_PER_POLL, Emitter, Join
from clew._compile.lowering.unrolling import unroll
from clew._compile.status import DEOPT, INTERRUPTED, PURITY_FIX, Cause, Raises, Thrown, Unsupported
from clew._compile.types import classes
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import (
    CHAR,
    CONTENTS,
    INT,
    NOTHING,
    Constant,
    Pass,
    Shape,
    Site,
    with_plain_strings,
    within,
)
from clew._compile.types.values import (
    UNBOUND,
    Call,
    Choice,
    Enter,
    Frame,
    FrameCopy,
    Label,
    Mutable,
    Num,
    Object,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    number,
)

if TYPE_CHECKING:
    from clew._compile.lowering.subroutines import Scratch, Subroutine

_TURNS_OF_A_SLOW_STEP = 1024
_LONGEST_LITERAL = 32  # longer constant tuples are tables

Line = tuple[str | None, int]
Runner = Callable[["Context", Call, str, bool], None]


class Inference:
    """What one pass of a translation hands on to the next.

    `run` translates a call in a context, up to a label. Its last argument is false for a trial.
    """

    #: How subroutines share memory, if not as within a step.
    scratch: "Scratch | None" = None
    #: Of one function. The translation is put off if it needs more.
    most_lines = inf

    def __init__(
        self, steps: Sequence[Any], fields: list[Shape], longs: frozenset[int], run: Runner
    ) -> None:
        self.steps, self.longs, self.run = steps, longs, run
        self.fields = fields  # the layout of the state, then of each extra
        self.environment, self.reading = Environment(), Reading(steps)
        self.objects = self.reading.objects
        self.current = Pass()
        self.step_sources: set[int] = set()
        self.places: dict[tuple[Any, ...], int] = {}
        self.sites: dict[tuple[Any, ...], Site] = {}
        self.recursive: set[Routine] = set()
        self.subroutines: dict[tuple[Any, ...], int] = {}
        self.ignored_fields: dict[tuple[type, tuple[str, ...]], list[str] | None] = {}
        self.defaultdict_uses: set[str] = set()
        self.has_labels = self.builds_text = self.is_too_large = False
        self._has_numpy_strings = self._relies_on_plain_strings = False
        self.makes_sets = self.loops_over_sets = self.uses_cache = self.dicts_have_gaps = False
        self.has_float_costs = self.deep_copies_states = False
        self.begin_pass()

    def begin_pass(self) -> None:
        self.current.is_stale = False
        self.has_written = False  # this pass has emitted code that writes a record
        #: For each WIDER status, the path to a place in a record and the shape that it should hold.
        self.requests: list[tuple[tuple[int, ...], Shape]] = []
        self.exits: dict[tuple[Line, Cause], int] = {}  # numbers the ways to deoptimise
        for site in self.sites.values():
            site.relied_on = False

    def memo_body(self, _wrapper: int, _function: int) -> Callable[[], None] | None:
        """The body for calls of a function with `memo=True`, given its source and its wrapper's.

        With None they are treated as under `functools.cache`.
        """
        return None

    def forget(self, family: type) -> None:
        """Infer afresh all that holds values of a family whose form has changed."""
        for site in self.sites.values():
            if any(getattr(part, "family", None) is family for part in within(site.item)):
                site.item = NOTHING
        self.current.is_stale = True

    def build_text(self) -> bool:
        """Build formatted strings from now on. Returns whether that changes anything."""
        if self.builds_text or not self.has_labels:
            return False
        self.builds_text = True
        self.forget(Label)
        return True

    def note_numpy_strings(self) -> None:
        """Note that an outside value holds NumPy's strings, which are compiled as plain ones."""
        self.current.is_stale |= self._relies_on_plain_strings and not self._has_numpy_strings
        self._has_numpy_strings = True

    def require_plain_string(self, action: str) -> None:
        """Refuse what would tell NumPy's strings from Python's, if the code has both."""
        self._relies_on_plain_strings = True
        if self._has_numpy_strings:
            raise Unsupported(
                f"it {action} a string that may be one of NumPy's",
                "convert its tables to plain strings first, as `.tolist()` does",
            )

    def note_defaultdict(self, use: str) -> None:
        """Note that an outside defaultdict is "inspected", or that a missing key is "defaulted".

        Compiled code leaves the dict alone, which it may do only if nothing would see the new key.
        """
        if use not in self.defaultdict_uses:
            self.current.is_stale |= bool(self.defaultdict_uses)
            self.defaultdict_uses.add(use)


class Path(NamedTuple):
    """A path that waits to be followed, perhaps with an exception that it is raising."""

    label: str
    frames: list[Frame]
    origin: Line
    exception: type | None = None


class Context(Emitter):
    """An emitter, and the frames of the path that it is following."""

    def __init__(
        self,
        inferred: Inference,
        definitions: dict[str, str],
        subroutine: "Subroutine | None" = None,
        origin: Line = (None, 0),
    ) -> None:
        super().__init__(definitions, inferred.longs)
        self.inferred, self.subroutine = inferred, subroutine
        self.origin = origin  # the user's line to blame when none of the frames is theirs
        self.frames: list[Frame] = []
        self.waiting: list[Path] = []
        self.forks = 0  # how often paths have parted or met
        #: Gives the address for records, and how many fit there.
        self.output: Callable[[], tuple[str, str]] = lambda: ("%out", "%room")
        #: The address and width of the row that the state is read from, in a step.
        self.state: tuple[str, int] | None = None
        self.is_comparing_keys = False
        self.answers: list[int | None] = []  # what a trial has found
        #: In a generator that is not inlined: each label to resume at, and the words that it saves.
        self.suspensions: list[tuple[str, int]] = []
        self._texts: dict[str, str] = {}
        self._exits: set[int] = set()
        self._failed = Join("failed", ["i64"])

    # The function as a whole

    def stack_words(self, count: int) -> str:
        self.prologue.append(f"%{(label := self.label())} = alloca [{count} x i64]")
        return f"%{label}"

    def pass_on_failure(self, status: str) -> None:
        """Return a callee's status, if it is negative."""
        onward = self.label()
        self._failed.arrivals.append((self.block, [status]))
        is_fine = self.test("sge", status, 0)
        self.lines.append(f"br i1 {is_fine}, label %{onward}, label %failed, !prof !0")
        self.enter(onward)

    def close(self, end: Join) -> None:
        """Lead every status to `end`, and enter it."""
        for i in sorted(self._exits):
            self.enter(f"exit{i}")
            self.lines.append(f"store atomic i64 {i}, ptr @last_exit monotonic, align 8")
            self.jump(f"status{-DEOPT}")
        for status in sorted(self.statuses):
            self.enter(f"status{-status}")
            self.arrive(end, [status])
        if self._failed.arrivals:
            self.enter_join(self._failed)
            self.arrive(end, ["%failed.1"])
        self.enter_join(end)
        self.end_regions()

    def text(self, head: str, result: str = "%end.1") -> str:
        unroll(self)
        body = [*self.prologue, *map(str, self.lines), f"ret i64 {result}"]
        return "\n".join([f"{head} nounwind {{", "entry:", *body, "}"])

    def step(self, head: str, end: Join) -> str:
        """The text of a step, which returns the value that arrives at `end`.

        Steps that are slow, but too short to poll, add up their turns with those of all threads.
        """
        self.close(end)
        arena.release(self)
        result, spent = self.variable("i64", "%end.1"), self.load("i64", "%spent")
        with self.when(self.test("sgt", spent, _TURNS_OF_A_SLOW_STEP), rarely=True):
            before = self.value(f"atomicrmw add ptr @spent, i64 {spent} monotonic")
            rounds = (
                self.value(f"udiv i64 {each}, {TURNS_PER_POLL}")
                for each in (before, self.add(before, spent))
            )
            with self.when(self.test("ne", *rounds)):
                self.store("i64", self.select(self.poll(), "i64", "%end.1", INTERRUPTED), result)
        return self.text(head, self.load("i64", result))

    # Paths that end

    def exit_label(self, failure: Raises) -> str:
        cause = failure.cause
        if failure.status != DEOPT:
            return super().exit_label(failure)
        is_sure = isinstance(failure, Thrown) or (self.frames and self.frames[-1].scope is not None)
        if isinstance(cause, type) and is_sure and self.has_handler():
            self.park(label := self.label(), cause)
            return label
        exits = self.inferred.exits
        index = exits.setdefault(
            (self.blame(), cause if is_sure or isinstance(cause, str) else None), len(exits)
        )
        self._exits.add(index)
        self.statuses.add(DEOPT)
        return f"exit{index}"

    def has_handler(self) -> bool:
        """Whether the user's code may catch an exception that is raised here."""
        return any(frame.scope is not None and frame.op.handler for frame in self.frames)

    def park(self, label: str, exception: type | None = None) -> None:
        """Leave a copy of the frames to be followed later, from `label`."""
        self.waiting.append(Path(label, FrameCopy(self.frames).frames, self.origin, exception))
        self.forks += 1

    def blame(self) -> Line:
        return next(filter(None, map(self.users_line, reversed(self.frames))), self.origin)

    def users_line(self, frame: Frame) -> Line | None:
        """Where a frame stands, unless it is in a step function, a library or generated code."""
        filename = frame.routine.code.co_filename
        if frame.scope is None or frame.routine.is_library:
            return None
        is_generated = filename == "<string>" and frame.routine.code.co_name.startswith("__")
        return (
            None
            if is_generated or frame.scope in self.inferred.step_sources
            else (filename, frame.op.line)
        )

    # Frames and allocation sites

    def enter_routine(
        self, routine: Routine, scope: int | None, values: Sequence[Value], cells: Sequence[Value]
    ) -> Frame | Enter:
        """Begin an inlined call, given the values of its parameters."""
        slots = [
            value.generalised() if i in routine.reassigned else value
            for i, value in enumerate(values)
        ]
        slots += [*[UNBOUND] * (routine.first_free - len(slots)), *cells]
        caller = (
            (self.frames[-1].place, self.frames[-1].at)
            if self.frames
            else (self.subroutine and self.subroutine.number,)
        )
        places = self.inferred.places  # which number chains of calls, alike in every pass
        frame = Frame(routine, scope, slots, places.setdefault((*caller, routine), len(places)))
        frame.forks_before = self.forks
        return frame if routine.is_generator else Enter(frame)

    def site(self) -> Site:
        """The site of the lists that the current instruction makes."""
        return self.site_of((self.frames[-1].place, self.frames[-1].at))

    def site_of(self, key: tuple[Any, ...], family: type = list) -> Site:
        sites = self.inferred.sites
        if key not in sites:
            sites[key] = Site(self.inferred.current, family)
        return sites[key]

    def is_reachable(self, value: Mutable) -> bool:
        """Whether anything but the current instruction can still see `value`."""
        return id(value) in FrameCopy(self.frames).copies

    # Constants

    def literal(self, value: Any) -> Value:
        """The value of a constant in the code."""
        if isinstance(value, int | float):
            if value != value:
                raise Raises("it met a NaN")
            return int128.lengthened(self, number(value))
        if isinstance(value, str):
            if len(value) == 1:
                return Num("char", ord(value))
            start = self.constants([*map(ord, value), 0])
            self._texts[start] = value
            return Span(str, CHAR, start, len(value))
        if isinstance(value, bytes):
            return Span(bytes, INT, self.constants([*value, 0]), len(value))
        if isinstance(value, complex):
            return Struct(map(self.literal, (value.real, value.imag)), complex)
        if isinstance(value, slice):
            return Struct(map(self.literal, (value.start, value.stop, value.step)), slice)
        if isinstance(value, tuple) and len(value) <= _LONGEST_LITERAL:
            return Tup(map(self.literal, value))
        if isinstance(value, tuple | frozenset):
            return self.plain(self.inferred.environment.constant(value))
        assert value in (None, ...) or isinstance(value, CodeType) or callable(value)
        return Static(value)

    def text_of(self, value: Value) -> str | None:
        """The string that a value stands for, if it is a constant in the code."""
        if isinstance(value, Num) and value.kind == "char" and isinstance(value.word, int):
            return chr(value.word)
        if not isinstance(value, Span) or (text := self._texts.get(value.start)) is None:
            return None
        return text if (value.family, value.length, value.stride) == (str, len(text), 1) else None

    def own_global(self, value: Any) -> Value:
        """A global or default of the prelude. These never change."""
        return (
            self.literal(value) if isinstance(value, int | float | tuple | str) else Static(value)
        )

    # The environment

    def source(self, read: Read) -> int:
        return self.inferred.environment.source(read, self.inferred.reading)

    def step_function(self, number: int) -> Value:
        source = self.source(Read(None, "step", number))
        self.inferred.step_sources.add(source)
        return self.value_of(source)

    def source_of_constant(self, value: Any) -> int:
        return self.source(self.inferred.environment.constant(value))

    def is_subclass(self, kind: type, other: type) -> bool:
        """What `issubclass` says. Of an abstract base class that is a read, since it can change."""
        if not isinstance(other, ABCMeta):
            return issubclass(kind, other)
        source = self.source(Read(self.source_of_constant(kind), "subclass", other))
        return bool(self.inferred.objects[source])

    def constant_of(self, shape: Constant) -> Value:
        """The outside function or object that a shape stands for."""
        is_read = shape.origin == "read"
        return self.value_of(shape.value if is_read else self.source_of_constant(shape.value))

    def plain(self, read: Read) -> Value:
        """The result of a read that must be of one type."""
        return self.value_of(self.source(read))

    def value_of(self, source: int) -> Value:
        if not isinstance(found := self.outcome_of(source), Value):
            raise Raises
        return found

    def read(self, read: Read) -> Value | Choice | Call:
        return self.outcome_of(self.source(read))

    def outcome_of(self, source: int) -> Value | Choice | Call:
        value, environment = self.inferred.objects[source], self.inferred.environment
        kind, detail = environment.descriptions[source]

        def part(how: str, name: Any) -> Value:
            return self.plain(Read(source, how, name))

        match kind:
            case "data":
                if (shape := with_plain_strings(detail)) != detail:
                    self.inferred.note_numpy_strings()
                return memory.load(self, shape, self.offset("%data", environment.offsets[source]))
            case "constant" if value is MISSING:
                raise Raises(AttributeError if self._read_of(source).how == "attribute" else None)
            case "constant":
                return self.literal(value) if isinstance(value, int) else Static(value)
            case "method":
                return Struct([part("part", "__func__"), part("part", "__self__")], MethodType)
            case "built-in method":
                return Struct([Static(detail), part("part", "__self__")], MethodType)
            case "Getter":
                return Call(
                    part("part", "fget"), [self.value_of(self._read_of(source).parent or 0)]
                )
            case "items":
                return Tup([part("item", i) for i in range(len(value))], type(value))
            case "instance":
                fields = {CONTENTS: part("contents", None)} if classes.base_of(detail) else {}
                return Object(detail, fields, is_stored=True, source=source)
            case "refused":
                raise Unsupported(f"{self.name_of(source)} {detail[0]}", detail[1])
        return Static(value, source)

    # Changes to the outside, which only a function under `clew.compiled` may make

    def assign(self, _read: Read, _value: Value, refusal: str) -> None:
        """Assign to the variable that a read looks at."""
        raise Unsupported(refusal, PURITY_FIX)

    def note_array_change(self) -> None:
        raise Unsupported("it changes an array that it did not make, a side effect", PURITY_FIX)

    def note_escape(self, _container: str) -> None:
        """Note that a list or variable in memory may now point to something newer than itself."""

    def note_suspension(self, _live: FrameCopy) -> None:
        """Note the values that a generator holds while its consumer runs."""

    def _read_of(self, source: int) -> Read:
        return list(self.inferred.environment.reads)[source]

    def name_of(self, source: int) -> str:
        parent, how, name = self._read_of(source)
        if how == "member":
            name = name[0]
        if isinstance(name, str):
            return f"`{name}`"
        return (
            self.name_of(parent)
            if parent and how in ("contents", "item")
            else "a value that it uses"
        )
