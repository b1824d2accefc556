"""LLVM's text, written a line at a time, with constants folded on the way.

Plain text keeps translation free of LLVM's libraries, and is its own cache key.
"""

import operator
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from clew._compile.status import DEOPT, INTERRUPTED, OVERFLOW, Cause, Raises
from clew._compile.types.values import Choice, Value, Word

#: LLVM's names for Python's operators on integers: those that cannot overflow, and those that can.
BITWISE = {"&": "and", "|": "or", "^": "xor"}
CHECKED = {"+": "sadd", "-": "ssub", "*": "smul"}

TURNS_PER_POLL = 2**20  # turns of loops, a few milliseconds, between looks at Ctrl-C and limits

# Rare calls that leave the registers alone do not force a hot loop's values onto the stack.
_IS_COMMON = platform.machine().lower() in ("x86_64", "amd64", "arm64", "aarch64")
COLD_CONVENTION = "preserve_mostcc" if _IS_COMMON else "ccc"

# It is false if the check raised, and the exception then stays set until the kernel returns.
_POLL = f"""
@clew_check_cancelled = external global i8
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare ptr @PyObject_CallNoArgs(ptr)
declare void @Py_DecRef(ptr)
define internal {COLD_CONVENTION} i1 @poll() noinline cold nounwind inaccessiblememonly {{
  %state = call i32 @PyGILState_Ensure()
  %outcome = call ptr @PyObject_CallNoArgs(ptr @clew_check_cancelled)
  call void @Py_DecRef(ptr %outcome)
  call void @PyGILState_Release(i32 %state)
  %goes_on = icmp ne ptr %outcome, null
  ret i1 %goes_on
}}"""

ITEMS, HEADERS = "!8", "!9"  # of lists; see METADATA

_TESTS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "ult": lambda left, right: left % 2**64 < right % 2**64,
    "ule": lambda left, right: left % 2**64 <= right % 2**64,
}


class Join:
    """A block that several paths lead to, each with its own words for the block's registers."""

    def __init__(self, label: str, types: list[str]) -> None:
        self.label, self.types = label, types
        self.arrivals: list[tuple[str, Sequence[Word]]] = []

    def __str__(self) -> str:
        lines = [f"{self.label}:"]
        for i, llvm_type in enumerate(self.types):
            sources = ", ".join([f"[{words[i]}, %{block}]" for block, words in self.arrivals])
            lines.append(f"%{self.label}.{i + 1} = phi {llvm_type} {sources}")
        return "\n".join(lines)


class Emitter:
    """The body of one function. Operations return the word that holds their result."""

    def __init__(self, definitions: dict[str, str], longs: frozenset[int]) -> None:
        self.longs = longs  # the statuses that have asked for integers of 128 bits
        self.definitions = definitions  # of the module's constants and callees, by name
        self.prologue = ["%spent = alloca i64", "store i64 0, ptr %spent"]  # turns since a poll
        self.lines: list[str | Join] = []
        self.statuses: set[int] = set()
        self.block = "entry"
        self._count = 0
        self._region, self._has_regions = "", False

    # Instructions

    def value(self, instruction: str) -> str:
        self._count += 1
        self.lines.append(f"%v{self._count} = {instruction}")
        return f"%v{self._count}"

    def call(self, returns: str, name: str, *arguments: tuple[str, Word]) -> str:
        types = ", ".join(llvm_type for llvm_type, _ in arguments)
        self.definitions.setdefault(name, f"declare {returns} @{name}({types})")
        passed = ", ".join(f"{llvm_type} {word}" for llvm_type, word in arguments)
        instruction = f"call {returns} @{name}({passed}) nobuiltin"
        if name.startswith("llvm."):
            instruction = instruction.removesuffix(" nobuiltin")
        if returns != "void":
            return self.value(instruction)
        self.lines.append(instruction)
        return ""

    def load(self, llvm_type: str, address: str) -> str:
        return self.value(f"load {llvm_type}, ptr {address}, align 8{self._region}")

    def store(self, llvm_type: str, word: Word, address: str) -> None:
        self.lines.append(f"store {llvm_type} {word}, ptr {address}, align 8{self._region}")

    @contextmanager
    def region(self, tag: str) -> Iterator[None]:
        """Tell LLVM that these loads and stores are of ITEMS or of HEADERS, which never overlap."""
        outer, self._region, self._has_regions = self._region, f", !tbaa {tag}", True
        try:
            yield
        finally:
            self._region = outer

    def end_regions(self) -> None:
        """Keep all accesses before this point, after which a header's words may become items."""
        if self._has_regions:
            self.lines.append('fence syncscope("singlethread") seq_cst')

    def offset(self, address: str, words: Word) -> str:
        return self.value(f"getelementptr i64, ptr {address}, i64 {words}") if words else address

    def variable(self, llvm_type: str, initial: Word) -> str:
        """A place for a result that several branches set. LLVM keeps it in a register."""
        address = f"%{self.label()}"
        self.prologue.append(f"{address} = alloca {llvm_type}")
        self.store(llvm_type, initial, address)
        return address

    def constants(self, words: Sequence[Word]) -> str:
        """The address of some constant words."""
        content = f"[{len(words)} x i64] [{', '.join(f'i64 {word}' for word in words)}]"
        name = f"@constant{len(self.definitions)}"
        definition = self.definitions.setdefault(content, f"{name} = private constant {content}")
        return definition.partition(" ")[0]

    # Arithmetic on lengths and positions, which cannot overflow

    def add(self, left: Word, right: Word) -> Word:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        return self.value(f"add i64 {left}, {right}") if left and right else left or right

    def subtract(self, left: Word, right: Word) -> Word:
        if isinstance(left, int) and isinstance(right, int):
            return left - right
        return self.value(f"sub i64 {left}, {right}") if right else left

    def multiply(self, left: Word, right: Word) -> Word:
        if isinstance(left, int) and isinstance(right, int):
            return left * right
        return left if right == 1 else self.value(f"mul i64 {left}, {right}")

    def least(self, left: Word, right: Word) -> Word:
        return self.select(self.test("slt", right, left), "i64", right, left)

    def most(self, left: Word, right: Word) -> Word:
        return self.select(self.test("sgt", right, left), "i64", right, left)

    # Flags

    def test(self, predicate: str, left: Word, right: Word) -> Word:
        if isinstance(left, int) and isinstance(right, int):
            return int(_TESTS[predicate](left, right))
        return self.value(f"icmp {predicate} i64 {left}, {right}")

    def both(self, left: Word, right: Word) -> Word:
        return self.select(left, "i1", right, 0) if right != 1 else left

    def either(self, left: Word, right: Word) -> Word:
        return self.select(left, "i1", 1, right) if right != 0 else left

    def negate(self, flag: Word) -> Word:
        return 1 - flag if isinstance(flag, int) else self.value(f"xor i1 {flag}, 1")

    def widen(self, flag: Word) -> Word:
        return flag if isinstance(flag, int) else self.value(f"zext i1 {flag} to i64")

    def select(self, flag: Word, llvm_type: str, chosen: Word, other: Word) -> Word:
        if isinstance(flag, int) or chosen == other:
            return chosen if flag else other
        return self.value(f"select i1 {flag}, {llvm_type} {chosen}, {llvm_type} {other}")

    # Control

    def label(self) -> str:
        self._count += 1
        return f"b{self._count}"

    def enter(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.block = label

    def enter_join(self, join: Join) -> None:
        self.lines.append(join)
        self.block = join.label

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def arrive(self, join: Join, words: Sequence[Word]) -> None:
        join.arrivals.append((self.block, words))
        self.jump(join.label)

    def fork(self, flag: Word) -> str:
        """Go on where `flag` is true, and return the label of the block for where it is false."""
        onward, other = self.label(), self.label()
        self.lines.append(f"br i1 {flag}, label %{onward}, label %{other}")
        self.enter(onward)
        return other

    def exit_label(self, failure: Raises) -> str:
        """The block in which a path that cannot go on ends."""
        self.statuses.add(failure.status)
        return f"status{-failure.status}"

    def give_up(self, failure: Raises) -> None:
        self.jump(self.exit_label(failure))

    def require(self, flag: Word, status: int = DEOPT, cause: Cause = None) -> None:
        """Return `status` from the step unless `flag` is true."""
        if flag == 0:
            raise Raises(cause, status)
        if flag != 1:
            onward, other = self.label(), self.exit_label(Raises(cause, status))
            self.lines.append(f"br i1 {flag}, label %{onward}, label %{other}, !prof !0")
            self.enter(onward)

    def checked(self, name: str, kind: str, left: Word, right: Word, status: int = DEOPT) -> str:
        """The result of an operation such as "sadd". If it overflows, return `status`."""
        both = f"{{{kind}, i1}}"
        pair = self.call(both, f"llvm.{name}.with.overflow.{kind}", (kind, left), (kind, right))
        self.require(self.negate(self.value(f"extractvalue {both} {pair}, 1")), status, OVERFLOW)
        return self.value(f"extractvalue {both} {pair}, 0")

    def count(self, turns: Word) -> Word:
        """Count the turns of a loop that the size of something in memory keeps short."""
        spent = self.add(self.load("i64", "%spent"), turns)
        self.store("i64", spent, "%spent")
        return spent

    def spend(self, turns: Word) -> None:
        """Count some turns of a loop, and poll as kernels do if there have been enough."""
        with self.when(self.test("sgt", self.count(turns), TURNS_PER_POLL), rarely=True):
            self.store("i64", 0, "%spent")
            self.require(self.poll(), INTERRUPTED)

    def declare_poll(self, *, reads_memory: bool = False) -> None:
        text = _POLL.replace(" inaccessiblememonly", "") if reads_memory else _POLL
        self.definitions.setdefault("poll", text)

    def poll(self) -> str:
        self.declare_poll()
        return self.value(f"call {COLD_CONVENTION} i1 @poll()")

    @contextmanager
    def ending_at(self, label: str) -> Iterator[None]:
        """Close the block that the body leaves open, by a jump to `label` unless it raises."""
        try:
            yield
        except Raises as failure:
            self.give_up(failure)
        else:
            self.jump(label)

    @contextmanager
    def when(self, flag: Word, *, rarely: bool = False) -> Iterator[None]:
        after = self.fork(flag)
        if rarely:
            self.lines[-2] = f"{self.lines[-2]}, !prof !1"
        with self.ending_at(after):
            yield
        self.enter(after)

    @contextmanager
    def loop(
        self, count: Word, *, step: int = 1, is_long: bool = False
    ) -> Iterator[tuple[str, str]]:
        """Repeat the body for each index below `count`. Gives the index and the exit's label."""
        head, latch = Join(self.label(), ["i64"]), self.label()
        index = f"%{head.label}.1"
        self.arrive(head, [0])
        self.enter_join(head)
        after = self.fork(self.test("slt", index, count))
        with self.ending_at(latch):
            yield index, after
        self.enter(latch)
        self.arrive(head, [self.value(f"add nuw nsw i64 {index}, {step}")])
        if not (isinstance(count, int) or is_long):  # vector set-up would cost more than it saves
            self.lines[-1] = f"{self.lines[-1]}, !llvm.loop !2"
        self.enter(after)

    def leave_if(self, flag: Word, label: str) -> None:
        onward = self.label()
        self.lines.append(f"br i1 {flag}, label %{label}, label %{onward}")
        self.enter(onward)

    def cases(self, choice: Choice) -> Iterator[Value]:
        """Give each value that `choice` may have, in an open block of its own."""
        labels = [self.label() for _ in choice.options]
        if not labels:
            raise Raises
        table = " ".join(f"i64 {i}, label %{label}" for i, label in enumerate(labels[:-1]))
        self.lines.append(f"switch i64 {choice.selector}, label %{labels[-1]} [{table}]")
        for label, option in zip(labels, choice.options, strict=True):
            self.enter(label)
            try:
                value = option()
                yield from self.cases(value) if isinstance(value, Choice) else (value,)
            except Raises as failure:
                self.give_up(failure)

    def each(self, outcome: Value | Choice, action: Callable[[Value], object]) -> None:
        """Emit `action` for whichever value `outcome` has, then go on as one path."""
        if not isinstance(outcome, Choice):
            action(outcome)
            return
        after = self.label()
        for value in self.cases(outcome):
            with self.ending_at(after):
                action(value)
        self.enter(after)


METADATA = """
!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = distinct !{!2, !3, !4}
!3 = !{!"llvm.loop.vectorize.enable", i1 false}
!4 = !{!"llvm.loop.unroll.runtime.disable"}
!5 = !{!"memory"}
!6 = !{!"items", !5, i64 0}
!7 = !{!"headers", !5, i64 0}
!8 = !{!6, !6, i64 0}
!9 = !{!7, !7, i64 0}
"""
