"""Python's view of the memory that a compiled call runs in, and of a memo's table."""

import ctypes
import mmap
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from clew._compile.decorator import deep_recursion, memo_table
from clew._compile.decorator.context import SHARED, TUPLE_ITEMS
from clew._compile.decorator.conversions import Copies
from clew._compile.decorator.translation import CallTranslation
from clew._compile.decorator.wrapper import Memo
from clew._compile.lowering import arena
from clew._compile.runtime import native

#: Of an arena or a memo's table, at first. The system gives memory only to the pages that are used.
FIRST_WORDS = 1 << 25

_FIRST_MASK = 255
_HUGE_PAGE = 2 << 20
_FUNCTION = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.py_object)
_SHARED_WORDS = struct.Struct(f"{len(SHARED)}q")
_LAST_BLOCK = (ctypes.c_int64 * 2)(0, arena.MOST_WORDS)  # so full that no block may follow it

_spare: "list[CallMemory]" = []


class Version:
    """A translation, its machine code, and what its calls have turned out to need."""

    def __init__(self, translation: CallTranslation) -> None:
        self.translation = translation
        self.words, self.is_deep = FIRST_WORDS, False
        self._functions: dict[str, Any] = {}

    def function(self, name: str) -> Callable[[int, int, Any], int]:
        if name not in self._functions:
            text, digest = self.translation.text, self.translation.digest
            self._functions[name] = _FUNCTION(native.address_of(text, digest, name))
        return self._functions[name]  # type: ignore[no-any-return]

    def last_cause(self) -> Any:
        """Why the code last left a call to Python."""
        index = self.function("read_last_exit")(0, 0, None)
        return self.translation.exits[index][1] if index >= 0 else None


class _Block:
    """Zeroed words, in parts that each fill up from their start."""

    def __init__(self, *parts: int) -> None:
        flags = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
        try:
            self.bytes = mmap.mmap(-1, 8 * sum(parts), **flags)
        except OSError:
            raise MemoryError from None
        self.words = memoryview(self.bytes).cast("q")
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.bytes))
        self.starts = [self.address + 8 * sum(parts[:i]) for i in range(len(parts))]
        for start, words in zip(self.starts, parts, strict=True):
            # Huge pages make a large search faster, but zeroing one would slow a small call.
            first = (start - self.address + _HUGE_PAGE) // mmap.PAGESIZE * mmap.PAGESIZE
            with suppress(AttributeError, OSError, ValueError):
                self.bytes.madvise(mmap.MADV_HUGEPAGE, first, 8 * words - 2 * _HUGE_PAGE)


class CallMemory(_Block):
    """The words that `context` describes, set up for one call of a version."""

    @classmethod
    def of(cls, version: Version, objects: tuple[Any, ...], copies: Copies) -> "CallMemory":
        try:
            memory = _spare.pop() if version.words == FIRST_WORDS else cls(version.words)
        except IndexError:
            memory = cls(version.words)
        slots = version.translation.words
        first = len(SHARED) + slots
        scratch = memory.address + 8 * first, version.words - first, ctypes.addressof(_LAST_BLOCK)
        lists = id(copies.seen), id(copies.kept), id(copies.changed)
        python = copies.is_watched, id(objects) + 8 * TUPLE_ITEMS, id(copies), *lists
        stack_end = deep_recursion.stacks.own.end
        _SHARED_WORDS.pack_into(memory.bytes, 0, 0, *scratch, stack_end, 0, 0, *python)
        memory.bytes[8 * len(SHARED) : 8 * first] = bytes(8 * slots)
        return memory

    def keep_for_later(self) -> None:
        if len(self.words) == FIRST_WORDS:
            _spare[:] = [self]

    def call(self, function: Callable[[int, int, Any], int], argument: Any = None) -> int:
        return function(self.address + 8 * len(SHARED), self.address, argument)

    @property
    def turns(self) -> int:
        """Of loops, since the code last polled."""
        return self.words[0]

    def set_slot(self, slot: int, word: int) -> None:
        self.words[len(SHARED) + slot] = word

    def text_at(self, slot: int, first: int) -> str:
        """The characters, from the `first` on, of the list that a slot points to."""
        header = (self.words[len(SHARED) + slot] - self.address) // 8
        start, length = (self.words[header] - self.address) // 8, self.words[header + 1]
        points = np.asarray(self.words[start + first : start + max(first, length)])
        return points.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


class MemoTable(_Block):
    """The table that `memo_table` describes. Its length counts only the entries of whole calls."""

    def __init__(self, version: Version, number: int, objects: tuple[Any, ...]) -> None:
        self.version, self._number, self.objects, self._kept = version, number, objects, 0
        _, self.slot, entry_words = version.translation.memos[number]
        spare_words = version.words // 2
        most = min(spare_words // entry_words, 1 << 30)
        super().__init__(len(memo_table.HEADER), most + 1, most * entry_words, spare_words)
        _, buckets, entries, spare = self.starts
        self._set(mask=_FIRST_MASK, buckets=buckets, entries=entries, most_entries=most)
        self._set(spare=spare, spare_words=spare_words)

    def __len__(self) -> int:
        return self._kept

    def begin(self, memo: Memo) -> None:
        self._set(hits=0, misses=0, dict=id(memo.entries) if memo.entries else 0)

    def commit(self, memo: Memo) -> None:
        self._kept, hits, misses = self.words[:3]
        memo.hits, memo.misses = memo.hits + hits, memo.misses + misses

    def move_to(self, memo: Memo) -> None:
        """Add the entries to the memo's dict, and leave the memo without a table."""
        if self._kept:
            header = np.array(self.words[: len(memo_table.HEADER)])  # a call may be using the table
            header[list(map(memo_table.HEADER.index, ("count", "dict")))] = (
                self._kept,
                id(memo.entries),
            )
            memory = CallMemory.of(self.version, self.objects, copies := Copies())
            memory.set_slot(self.slot, header.ctypes.data)
            memory.call(self.version.function(f"copy_out_memo{self._number}"), copies)
            memory.keep_for_later()
        memo.table = None

    def _set(self, **fields: int) -> None:
        for name, word in fields.items():
            self.words[memo_table.HEADER.index(name)] = word
