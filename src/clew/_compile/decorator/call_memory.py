"""Python's view of the memory that a compiled call runs in, and of a memo's table."""

import ctypes
import hashlib
import mmap
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from clew._compile.decorator import memo_table
from clew._compile.decorator.context import SHARED
from clew._compile.decorator.conversions import Conversion, Copies
from clew._compile.decorator.deep_recursion import stacks
from clew._compile.decorator.guards import guards_of
from clew._compile.decorator.translation import CallTranslation
from clew._compile.decorator.wrapper import Memo
from clew._compile.runtime import native
from clew._core.kernels.loading import builtin_function

#: Of an arena or a memo's table, at first. The system gives memory only to the pages that are used.
FIRST_WORDS = 1 << 25

_FIRST_MASK = 255
_HUGE_PAGE = 2 << 20
_STACK_END, _IS_WATCHED = map(SHARED.index, ("stack_end", "is_watched"))

_spare: "list[CallMemory]" = []


class Version:
    """A translation, its machine code, and what its calls have turned out to need."""

    def __init__(self, translation: CallTranslation) -> None:
        self.translation, self.guards = translation, guards_of(translation.environment)
        self.words, self.is_deep = FIRST_WORDS, False
        if not translation.refusal:
            self.searching = native.load(*_with_digest(translation.searching))
            self.copying = native.load(*_with_digest(translation.copying), is_hot=False)
            self._known = tuple(
                each.function() if type(each) is Conversion else each for each in translation.known
            )
            self.copy_in, self.run = self.function("copy_in"), self.function("run")
            self.copy_out, self.store = self.function("copy_out"), self.function("store")
            self.printed = self.function("printed") if translation.prints else None

    def function(self, name: str) -> Callable[[int, Any], int]:
        """One of the entry points that `CallContext.entry_point` describes."""
        module = self.searching if name == "run" else self.copying
        return builtin_function(name, module.address_of(name), self._known)


def _with_digest(text: str) -> tuple[str, str]:
    return text, hashlib.sha256(text.encode()).hexdigest()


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
    """The words that `context` describes, and the `copies` of the call that is using them."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.size, self.copies = size, Copies()
        self.words[SHARED.index("arena_end")] = self.address + 8 * size
        self.words[SHARED.index("copies")] = id(self.copies)
        for name in ("seen", "kept", "changed"):
            self.words[SHARED.index(name)] = id(getattr(self.copies, name))

    @classmethod
    def of(cls, version: Version, is_watched: bool = False) -> "CallMemory":
        try:
            memory = _spare.pop() if version.words == FIRST_WORDS else cls(version.words)
        except IndexError:
            memory = cls(version.words)
        memory.words[_IS_WATCHED] = is_watched
        memory.enter_thread()
        return memory

    def enter_thread(self) -> None:
        self.words[_STACK_END] = stacks.own.end

    def keep_for_later(self) -> None:
        self.copies.clear()
        if self.size == FIRST_WORDS and not _spare:
            _spare.append(self)

    def set_slot(self, slot: int, word: int) -> None:
        self.words[len(SHARED) + slot] = word


class MemoTable(_Block):
    """The table that `memo_table` describes. Its length counts only the entries of whole calls."""

    def __init__(self, version: Version, number: int, found: tuple[Any, ...]) -> None:
        self.version, self._number, self._kept = version, number, 0
        sources = version.translation.sources  # the rest, such as arguments, need not stay alive
        self._found = tuple(each if i in sources else None for i, each in enumerate(found))
        _, self.slot, entry_words = version.translation.memos[number]
        spare_words = version.words // 2
        most = min(spare_words // entry_words, 1 << 30)
        super().__init__(len(memo_table.HEADER), most + 1, most * entry_words, spare_words)
        _, buckets, entries, spare = self.starts
        self._set(mask=_FIRST_MASK, buckets=buckets, entries=entries, most_entries=most)
        self._set(spare=spare, spare_words=spare_words)

    def __len__(self) -> int:
        return self._kept

    def suits(self, version: Version, found: tuple[Any, ...]) -> bool:
        sources = version.translation.sources
        return version is self.version and all(found[i] is self._found[i] for i in sources)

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
            memory = CallMemory.of(self.version)
            memory.set_slot(self.slot, header.ctypes.data)
            self.version.function(f"copy_out_memo{self._number}")(memory.address, self._found)
            memory.keep_for_later()
        memo.table = None

    def _set(self, **fields: int) -> None:
        for name, word in fields.items():
            self.words[memo_table.HEADER.index(name)] = word
