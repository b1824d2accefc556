"""The results that compiled code finds for a function with `memo=True`.

They lie in a chained hash table that lasts from call to call: the `HEADER`, 32-bit buckets, the
entries in the order found, and what the entries point to. An entry is the number of the next in its
bucket and its hash, in one word, then the arguments and the result. A miss also looks in the dict
of the results that the interpreter has found.
"""

from clew._compile.decorator.context import CallContext
from clew._compile.decorator.copy_in import copy_in
from clew._compile.decorator.copy_out import copy_out
from clew._compile.lowering import comparisons, hashing, memoisation, memory, subroutines
from clew._compile.lowering.arena import TOO_LARGE
from clew._compile.lowering.library import primitive
from clew._compile.lowering.subroutines import enter, give_result, take_parameters
from clew._compile.status import Unsupported
from clew._compile.types.shapes import HIGHEST, Record, Shape, is_in_arena, is_one_word, width
from clew._compile.types.values import (
    NONE,
    Choice,
    Outcome,
    Span,
    Static,
    Tup,
    Value,
    Word,
    integer,
)

HEADER = (
    *("count", "hits", "misses", "mask", "dict"),
    *("buckets", "entries", "most_entries", "spare", "spare_words"),
)
_ABSENT = object()
_SPREAD = 0x1E3779B97F4A7C15  # an odd number with mixed bits
_LOW_HALF = 2**32 - 1


def run_memoised() -> None:
    """The body of the function's subroutine."""
    slots = take_parameters()
    hashed = _hash(slots)
    result = _recall(hashed, slots)
    if result is _ABSENT:
        slots = _kept(slots)
        result = enter(slots)
        _remember(hashed, slots, result)
    give_result(result)


class _Table:
    def __init__(self, code: CallContext, slot: int, key: Record, result: Shape) -> None:
        self.code, self.key, self.result = code, key, result
        self._header = code.field("ptr", "%data", slot)

    def place(self, name: str) -> str:
        return self.code.offset(self._header, HEADER.index(name))

    def get(self, name: str, llvm_type: str = "i64") -> str:
        return self.code.load(llvm_type, self.place(name))

    def increase(self, name: str, amount: Word = 1) -> Word:
        self.code.store("i64", total := self.code.add(self.get(name), amount), self.place(name))
        return total

    def entry(self, index: Word) -> str:
        words = self.code.multiply(index, entry_width(self.key, self.result))
        return self.code.offset(self.get("entries", "ptr"), words)

    def bucket(self, hashed: Word) -> str:
        index = self.code.value(f"and i64 {hashed}, {self.get('mask')}")
        return self.code.value(f"getelementptr i32, ptr {self.get('buckets', 'ptr')}, i64 {index}")

    def first_in(self, bucket: str) -> str:
        """An entry's number counts from 1, and 0 ends a chain."""
        return self.code.value(f"zext i32 {self.code.value(f'load i32, ptr {bucket}')} to i64")

    def link(self, index: Word, hashed: Word) -> None:
        code, bucket = self.code, self.bucket(hashed)
        high = code.value(f"shl i64 {hashed}, 32")
        code.store("i64", code.value(f"or i64 {high}, {self.first_in(bucket)}"), self.entry(index))
        number = code.value(f"trunc i64 {code.add(index, 1)} to i32")
        code.lines.append(f"store i32 {number}, ptr {bucket}")

    def reserve(self, words: Word) -> str:
        code, start = self.code, self.get("spare", "ptr")
        left = self.increase("spare_words", code.subtract(0, words))
        code.require(code.test("sge", left, 0), cause=TOO_LARGE)
        code.store("ptr", code.offset(start, words), self.place("spare"))
        return start

    def move_in(self, shape: Shape, address: str) -> None:
        """What lies in the table already is shared. The `spare` words are its last part."""
        code = self.code

        def is_within(start: str) -> Word:
            is_above = code.value(f"icmp uge ptr {start}, {self.get('entries', 'ptr')}")
            return code.both(
                is_above, code.value(f"icmp ult ptr {start}, {self.get('spare', 'ptr')}")
            )

        memoisation.move_in(code, shape, address, self.reserve, is_within)


def entry_width(key: Record, result: Shape) -> int:
    return 1 + width(key) + width(result)


def _table(code: CallContext) -> _Table:
    _, key, result = memoisation.layout(code)
    assert code.subroutine is not None
    if subroutines.is_mutable(result):
        raise Unsupported(
            f"`{code.subroutine.routine.code.co_name}` has memo=True and returns a list, set or"
            " dict, which all its callers would share",
            "return a tuple or a frozenset",
        )
    return _Table(code, code.inferred.memo_slot(code.subroutine, key, result), key, result)


@primitive
def _hash(code: CallContext, slots: Tup) -> Value:
    parts = (_summed(code, each) for each in memoisation.arguments(code, slots).items)
    return integer(hashing.emit_hash(code, Tup(parts)))


def _summed(code: CallContext, argument: Value) -> Value:
    """For a string or a tuple of numbers, a number that vectors can compute. Others stay as is."""
    if not (isinstance(argument, Span) and is_one_word(argument.item)):
        return argument
    total = code.variable("i64", argument.length)
    code.count(argument.length)
    with code.loop(argument.length, is_long=True) as (index, _):
        word = code.load("i64", memory.item_address(code, argument, index))
        term = code.multiply(code.add(word, code.multiply(index, _SPREAD)), _SPREAD)
        term = code.value(f"xor i64 {term}, {code.value(f'lshr i64 {term}, 29')}")
        code.store("i64", code.add(code.load("i64", total), term), total)
    return integer(code.load("i64", total))


@primitive
def _kept(code: CallContext, slots: Tup) -> Outcome:
    """The parameters, with their strings and tuples moved into the table.

    Most calls pass on slices of their own arguments, which then need no copies.
    """
    assert code.subroutine is not None
    table, shape = _table(code), code.subroutine.parameters.item
    if subroutines.is_mutable(shape) or not is_in_arena(table.key):
        return slots
    memory.store(code, shape, words := code.stack_words(width(shape)), slots)
    table.move_in(table.key, words)
    return memory.load(code, shape, words)


@primitive
def _recall(code: CallContext, hashed: Value, slots: Tup) -> Outcome:
    table, arguments = _table(code), memoisation.arguments(code, slots)
    word = getattr(hashed, "word", 0)
    number = code.variable("i64", table.first_in(table.bucket(word)))
    found = code.variable("ptr", "null")
    with code.loop(str(HIGHEST)) as (_, done):
        code.leave_if(code.test("eq", code.load("i64", number), 0), done)
        entry = table.entry(code.subtract(code.load("i64", number), 1))
        links = code.load("i64", entry)

        def compare(key: Value) -> None:
            with code.when(comparisons.same_key(code, key, arguments)):
                code.store("ptr", code.offset(entry, 1 + width(table.key)), found)

        with code.when(code.test("eq", code.value(f"lshr i64 {links}, 32"), word)):
            code.each(memory.load(code, table.key, code.offset(entry, 1)), compare)
            code.leave_if(code.negate(code.is_same(code.load("ptr", found), "null")), done)
        code.store("i64", code.value(f"and i64 {links}, {_LOW_HALF}"), number)
    has_dict = code.negate(code.is_same(table.get("dict", "ptr"), "null"))
    with code.when(code.both(has_dict, code.is_same(code.load("ptr", found), "null")), rarely=True):
        _recall_from_dict(table, arguments, found)
    address = code.load("ptr", found)
    is_absent = code.widen(code.is_same(address, "null"))
    table.increase("misses", is_absent)
    table.increase("hits", code.subtract(1, is_absent))
    return Choice(
        is_absent, [lambda: memory.load(code, table.result, address), lambda: Static(_ABSENT)]
    )


def _recall_from_dict(table: _Table, arguments: Tup, found: str) -> None:
    code, words = table.code, table.code.stack_words(width(table.key))
    memory.store(code, table.key, words, arguments)
    key = copy_out(code, table.key, words)
    result = code.call("ptr", "PyDict_GetItem", ("ptr", table.get("dict", "ptr")), ("ptr", key))
    code.release(key)
    with code.when(code.negate(code.is_same(result, "null"))):
        copy_in(code, table.result, result, address := code.stack_words(width(table.result)))
        code.store("ptr", address, found)


@primitive
def _remember(code: CallContext, hashed: Value, slots: Tup, result: Value) -> Value:
    assert code.subroutine is not None
    code.subroutine.result.admit(memory.shape_of(result))
    table = _table(code)
    index, shape = table.get("count"), Record(tuple, (table.key, table.result))
    code.require(code.test("slt", index, table.get("most_entries")), cause=TOO_LARGE)
    pair = code.offset(table.entry(index), 1)
    memory.store(code, shape, pair, Tup([memoisation.arguments(code, slots), result]))
    table.move_in(shape, pair)
    table.link(index, getattr(hashed, "word", 0))
    with code.when(
        code.test("sgt", count := table.increase("count"), table.get("mask")), rarely=True
    ):
        size = code.add(table.increase("mask", code.add(table.get("mask"), 1)), 1)
        arguments = (
            ("ptr", table.get("buckets", "ptr")),
            ("i8", 0),
            ("i64", code.multiply(size, 4)),
            ("i1", 0),
        )
        code.call("void", "llvm.memset.p0.i64", *arguments)
        with code.loop(count) as (each, _):
            table.link(each, code.value(f"lshr i64 {code.load('i64', table.entry(each))}, 32"))
    return NONE


def copy_entries_out(code: CallContext, slot: int, key: Record, result: Shape) -> None:
    """Add the table's entries to its dict."""
    table = _Table(code, slot, key, result)
    with code.loop(table.get("count")) as (index, _):
        entry = table.entry(index)
        parts = [
            copy_out(code, key, code.offset(entry, 1)),
            copy_out(code, result, code.offset(entry, 1 + width(key))),
        ]
        code.perform("PyDict_SetItem", table.get("dict", "ptr"), *parts)
        for part in parts:
            code.release(part)
        code.spend(16)
