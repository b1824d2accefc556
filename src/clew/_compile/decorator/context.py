"""The context in which a whole call is translated, and the memory that its code shares with Python.

That memory is one array: the `SHARED` words, then the slots of the outside variables, then the
arena. Since the arena is contiguous, an address tells an allocation's age. A subroutine hands back
all that it allocated, unless it returns a part of that, or has stored a pointer in something older.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from clew._compile.decorator.object_layout import LIST_ITEMS, TUPLE_ITEMS
from clew._compile.frontend.context import Context, Inference, Line
from clew._compile.frontend.environment import Read
from clew._compile.lowering import arena, subroutines
from clew._compile.lowering.emitter import Emitter, Join
from clew._compile.status import INTERRUPTED
from clew._compile.types.shapes import HIGHEST, Either, Record, Ref, Site, is_in_arena, width
from clew._compile.types.values import Call, Choice, FrameCopy, Value, Word

if TYPE_CHECKING:
    from clew._compile.decorator.translation import CallInference

#: The first five are laid out as `subroutines` expects.
SHARED = (
    *("spent", "top", "left", "blocks", "stack_end"),
    *("oldest_changed", "copies_end", "is_watched", "arena_end"),
    *("objects", "found", "copies", "seen", "kept", "changed"),
)
#: The status for a value that does not have the shape which the code was made for.
MISMATCH = -1

_ENTRY_POINT = "define ptr @{}(ptr %bound, ptr %arguments, i64 %count)"
_BODY = "define internal i64 @body_of_{}(ptr %data, ptr noalias %shared, ptr %argument)"

# Within these parts of the prelude a container may be half changed, so nothing polls there.
_EDITING = tuple(f"{name}.py" for name in ("deques", "dicts", "editing", "heaps", "sets"))


class Source(NamedTuple):
    """Stands, among the objects that code refers to, for what a read finds at each call."""

    number: int


class SharedScratch(subroutines.Scratch):
    """The arena's variables stay in the shared words."""

    def before_call(self, code: Any) -> None:
        code.inferred.may_catch |= code.has_handler()

    def after_call(self, code: Any, callee: subroutines.Subroutine) -> None:
        code.has_allocated |= callee.leaves_memory

    def begin(self, code: Any, callee: subroutines.Subroutine) -> Callable[[], None]:
        start = len(code.lines)
        top, left, oldest = (code.load("i64", f"%{n}") for n in ("top", "left", "oldest_changed"))
        code.store("i64", HIGHEST, "%oldest_changed")
        own_lines = slice(start, len(code.lines))

        def end() -> None:
            if not code.has_allocated:
                del code.lines[own_lines]
                return
            changed = code.load("i64", "%oldest_changed")
            code.store("i64", code.least(oldest, changed), "%oldest_changed")
            is_needed = code.either(code.test("slt", changed, top), _returns_new(code, callee, top))
            with code.when(code.negate(is_needed)):
                code.store("i64", top, "%top")
                code.store("i64", left, "%left")

        return end


def _returns_new(code: Context, callee: subroutines.Subroutine, top: str) -> Word:
    """Whether a word of the result may point to what has been allocated from `top` on."""
    shape = callee.result.item
    if not is_in_arena(shape) or callee.routine.is_generator:
        return int(is_in_arena(shape))
    size, found = code.subtract(code.load("i64", "%top"), top), code.variable("i64", 0)
    with code.loop(width(shape)) as (index, _):
        word = code.value(f"freeze i64 {code.load('i64', code.offset('%result', index))}")
        with code.when(code.test("ule", code.subtract(word, top), size)):
            code.store("i64", 1, found)
    return code.test("ne", code.load("i64", found), 0)


class CallContext(Context):
    inferred: "CallInference"

    def __init__(
        self,
        inferred: Inference,
        definitions: dict[str, str],
        subroutine: subroutines.Subroutine | None = None,
        origin: Line = (None, 0),
    ) -> None:
        super().__init__(inferred, definitions, subroutine, origin)
        self.prologue = [
            f"%{name} = getelementptr i64, ptr %shared, i64 {i}" for i, name in enumerate(SHARED)
        ]
        self.may_poll = subroutine is None or subroutine.scope is not None
        self.has_allocated = False

    def store(self, llvm_type: str, word: Word, address: str) -> None:
        self.has_allocated |= address == "%top"
        super().store(llvm_type, word, address)

    # The outside

    def outcome_of(self, source: int) -> Value | Choice | Call:
        found = self.inferred.outside_value(self, source)
        return super().outcome_of(source) if found is None else found

    def assign(self, read: Read, value: Value, _refusal: str) -> None:
        self.inferred.assign(self, read, value)

    def note_array_change(self) -> None:
        self.inferred.changes_arrays = True

    def spend(self, turns: Word) -> None:
        frame = self.frames[-1] if self.frames else None
        is_editing = (
            frame and frame.scope is None and frame.routine.code.co_filename.endswith(_EDITING)
        )
        if self.may_poll and not is_editing:
            self.inferred.may_catch |= self.has_handler()
            super().spend(turns)

    def note_escape(self, container: str) -> None:
        age = self.value(f"ptrtoint ptr {container} to i64")
        self.store("i64", self.least(self.load("i64", "%oldest_changed"), age), "%oldest_changed")

    def note_suspension(self, live: FrameCopy) -> None:
        self.inferred.held += [
            each for each in live.key if isinstance(each, Site | Record | Ref | Either)
        ]
        self.inferred.yields_within_try |= self.has_handler()

    # Functions of the module

    def define(self, head: str, body: Callable[["CallContext"], None]) -> str:
        """The text of a function that returns a status. Its parameters include the shared ones."""
        code = CallContext(self.inferred, self.definitions, None, self.origin)
        code.may_poll = False
        with code.ending_at("done"):
            body(code)
        return code.finished(head)

    def entry_point(self, name: str, body: Callable[["CallContext"], None] | None = None) -> str:
        """The text of a function for Python, from `body` or else from the code so far.

        Python passes it the address of the shared words and one argument, and gets a status. It is
        bound to the tuple of the objects that the code refers to.
        """
        text = self.define(_BODY.format(name), body) if body else self.finished(_BODY.format(name))
        code = Emitter(self.definitions, self.longs)
        shared = code.call("ptr", "PyLong_AsVoidPtr", ("ptr", code.load("ptr", "%arguments")))
        code.store("ptr", "%bound", code.offset(shared, SHARED.index("objects")))
        passed = (
            code.offset(shared, len(SHARED)),
            shared,
            code.load("ptr", code.offset("%arguments", 1)),
        )
        status = code.value(f"call i64 @body_of_{name}(ptr {', ptr '.join(passed)})")
        has_raised = code.fork(
            code.value(f"icmp eq ptr {code.call('ptr', 'PyErr_Occurred')}, null")
        )
        code.lines.append(f"ret ptr {code.call('ptr', 'PyLong_FromLongLong', ('i64', status))}")
        code.enter(has_raised)
        lines = [
            f"{_ENTRY_POINT.format(name)} nounwind {{",
            *map(str, code.lines),
            "ret ptr null }",
        ]
        return "\n".join([text, *lines])

    def begin_call(self) -> None:
        """Set up the shared words and an empty arena. The argument is what the reads found."""
        first, end = (
            self.offset("%data", self.late(lambda: self.inferred.words)),
            self.load("i64", "%arena_end"),
        )
        self.store("ptr", first, "%top")
        size = self.subtract(end, self.value(f"ptrtoint ptr {first} to i64"))
        self.store("i64", self.value(f"ashr i64 {size}, 3"), "%left")
        # A block that is so full that no other may follow it
        self.store("ptr", self.constants([0, arena.MOST_WORDS]), "%blocks")
        for name in ("spent", "oldest_changed", "copies_end"):
            self.store("i64", 0, f"%{name}")
        self.store("ptr", "%argument", "%found")
        self.mark_stack()

    def late(self, word: Callable[[], int]) -> str:
        """A constant that is known only when the whole module has been written."""
        self.inferred.late_words.append(word)
        return self.load("i64", f"@late{len(self.inferred.late_words) - 1}")

    def finished(self, head: str) -> str:
        end = Join("end", ["i64"])
        self.enter("done")
        self.arrive(end, [0])
        self.close(end)
        return self.text(head)

    def call_shared(
        self, key: Hashable, body: Callable[["CallContext"], None], first: str, second: str
    ) -> None:
        """Call a function of the pointers `%first` and `%second`, defined once for `key`."""
        numbers = self.inferred.functions
        name = f"convert{numbers.setdefault(key, len(numbers))}"
        if name not in self.definitions:
            self.definitions[name] = ""

            def checked_body(code: CallContext) -> None:
                subroutines.check_stack(code)
                body(code)

            parameters = "ptr %data, ptr %shared, ptr %first, ptr %second"
            head = f"define internal i64 @{name}({parameters})"
            self.definitions[name] = self.define(head, checked_body)
        passed = f"ptr %data, ptr %shared, ptr {first}, ptr {second}"
        self.pass_on_failure(self.value(f"call i64 @{name}({passed})"))

    @contextmanager
    def each_copy(self, head: str) -> Iterator[tuple[str, str]]:
        """Repeat the body along a chain of copies. Gives the original, and the copy's address."""
        loop = Join(self.label(), ["ptr"])
        self.arrive(loop, [self.load("ptr", head)])
        self.enter_join(loop)
        link = f"%{loop.label}.1"
        done = self.fork(self.negate(self.is_same(link, "null")))
        yield self.field("ptr", link, 1), self.offset(link, 2)
        self.arrive(loop, [self.load("ptr", link)])
        self.enter(done)

    def mark_stack(self) -> None:
        """If Python does not know where the stack ends, assume that a little is left."""
        with self.when(self.test("eq", self.load("i64", "%stack_end"), 0)):
            here, size = self.call("ptr", "llvm.stacksave.p0"), subroutines.STACK_BYTES
            self.store(
                "ptr", self.value(f"getelementptr i8, ptr {here}, i64 {-size}"), "%stack_end"
            )

    # Python's objects. The code holds the GIL.

    def known(self, thing: Any) -> str:
        """The address of an object that the code refers to."""
        if type(thing) is Source:
            self.inferred.sources.add(thing.number)
            return self.found(thing.number)
        number = self.inferred.number_of(thing)
        return self.field("ptr", self.load("ptr", "%objects"), TUPLE_ITEMS + number)

    def found(self, source: int) -> str:
        """The address of the object that a read has found."""
        return self.field("ptr", self.load("ptr", "%found"), TUPLE_ITEMS + source)

    def is_same(self, first: str, second: str) -> str:
        return self.value(f"icmp eq ptr {first}, {second}")

    def field(self, llvm_type: str, thing: str, place: Word) -> str:
        return self.load(llvm_type, self.offset(thing, place))

    def new(self, function: str, *arguments: tuple[str, Word]) -> str:
        """Call a function of the C API that gives a new reference, or raises."""
        return self.checked_new(self.call("ptr", function, *arguments))

    def checked_new(self, made: str) -> str:
        self.require(self.negate(self.is_same(made, "null")), INTERRUPTED)
        return made

    def perform(self, function: str, *pointers: str) -> None:
        """Call a function of the C API that gives 0, or raises."""
        status = self.call("i32", function, *(("ptr", each) for each in pointers))
        self.require(self.value(f"icmp eq i32 {status}, 0"), INTERRUPTED)

    def retain(self, thing: str) -> str:
        self.call("void", "Py_IncRef", ("ptr", thing))
        return thing

    def release(self, thing: str) -> None:
        self.lines.append(f"call void @Py_DecRef(ptr {thing})")  # `poll` declares it

    def keep(self, thing: str) -> None:
        """Keep an object alive until the call ends."""
        self.perform("PyList_Append", self.load("ptr", "%kept"), thing)

    def new_tuple(self, items: Sequence[str]) -> str:
        """A tuple that takes over the references to its items."""
        made = self.new("PyTuple_New", ("i64", len(items)))
        for i, item in enumerate(items):
            self.set_item("PyTuple", made, i, item)
        return made

    def set_item(self, kind: str, sequence: str, index: Word, item: str) -> None:
        """Fill an empty place of a new "PyList" or "PyTuple"."""
        is_list = kind == "PyList"
        items = (
            self.field("ptr", sequence, LIST_ITEMS)
            if is_list
            else self.offset(sequence, TUPLE_ITEMS)
        )
        self.store("ptr", item, self.offset(items, index))

    def call_python(self, function: Any, argument: str) -> str:
        """Call `function(copies, argument)`, and give a new reference."""
        arguments = self.stack_words(2)
        self.store("ptr", self.load("ptr", "%copies"), arguments)
        self.store("ptr", argument, self.offset(arguments, 1))
        passed = ("ptr", self.known(function)), ("ptr", arguments), ("i64", 2), ("ptr", "null")
        return self.new("PyObject_Vectorcall", *passed)
