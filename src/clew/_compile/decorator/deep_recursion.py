"""Recursion that is limited by memory alone.

Some way down, Python's recursion limit is raised until the outermost call ends. Further down, calls
go on in another thread that has a large stack, and so on, while the threads above them wait.
"""

import contextvars
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from clew._core.errors import LimitReached

# Python 3.12 and 3.13 also limit each thread's nested calls through C, whatever its stack.
# Early releases of 3.12 allow 1,500, and a level may make several.
_LEVELS_PER_THREAD = {(3, 12): 250, (3, 13): 1000}.get(sys.version_info[:2], 50_000)
_LEVELS_UNGUARDED, _LEVELS_OF_FIRST_THREAD = 24, min(500, _LEVELS_PER_THREAD)
_FRAMES_PER_LEVEL, _BYTES_PER_LEVEL = 16, 5000
_FRAMES_UNCOUNTED = 200
_MOST_BYTES = 4 << 30
_LARGEST_STACK = 255 << 20 if sys.platform == "win32" else _MOST_BYTES  # that Python allows
_RESERVED_BYTES = 1 << 18  # for the Python that compiled code calls
_SECONDS_BETWEEN_CHECKS = 0.05

_lock = threading.Lock()
_raised_limits: list[int] = []  # the program's own limit, then one for each thread that needs more


class Stack:
    """How deep one thread is in decorated functions, and where it must next take care."""

    __slots__ = ("_below", "_end", "_first", "_last", "_limit", "_resident", "boundary", "depth")

    def __init__(self, depth: int = 0, levels: int = _LEVELS_OF_FIRST_THREAD) -> None:
        self.depth = self._first = depth
        self.boundary, self._last = depth + _LEVELS_UNGUARDED, depth + levels
        self._limit, self._end = 0, -1
        self._below: LargeThread | None = None
        self._resident = 0  # bytes, when the recursion first left its own thread

    @property
    def is_extended(self) -> bool:
        return self.boundary == self._last

    @property
    def end(self) -> int:
        """The lowest address of this thread's stack that compiled code may use, or 0 if unknown."""
        if self._end < 0:
            self._end = (lowest := _lowest_stack_address()) and lowest + _RESERVED_BYTES
        return self._end

    def descend(self, call: Callable[[], Any]) -> Any:
        """Make a call that comes at the boundary."""
        if not self.is_extended:
            self._limit = _raise_limit((self._last - self._first) * _FRAMES_PER_LEVEL)
            self.boundary = self._last
            return call()
        try:
            if self._below is None:
                below = Stack(self.depth, _LEVELS_PER_THREAD)
                self._below = LargeThread(_LEVELS_PER_THREAD * _BYTES_PER_LEVEL, below)
                # Not in this thread, where each exception walks through all its generators
                below._resident = self._below.run(self._checked_memory)
            return self._below.run(call)
        except LimitReached as limit:
            raise limit.with_traceback(None) from None  # which would hold millions of frames

    def release(self) -> None:
        """Undo what `descend` has set up, now that the outermost call has ended."""
        if self._below is not None:
            self._below.close()
        if self._limit:
            _lower_limit(self._limit)
        self._below, self._limit, self.boundary = None, 0, self._first + _LEVELS_UNGUARDED

    def _checked_memory(self) -> int:
        from clew._core.memory import free_memory, resident_memory

        start = self._resident or resident_memory()
        if resident_memory() - start > min(_MOST_BYTES, free_memory()):
            raise out_of_memory(f"{self.depth:,} calls deep")
        return start


class _Stacks(threading.local):
    def __init__(self) -> None:
        self.own = Stack()


stacks = _Stacks()


def is_deep() -> bool:
    """Whether levels are being counted, or else a good part of Python's limit has been used."""
    try:
        return bool(stacks.own.depth or sys._getframe(_FRAMES_UNCOUNTED))
    except ValueError:
        return False


def _lowest_stack_address() -> int:
    import ctypes

    lowest, size = ctypes.c_size_t(), ctypes.c_size_t()
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetCurrentThreadStackLimits(ctypes.byref(lowest), ctypes.byref(size))
        return lowest.value
    system, thread = ctypes.CDLL(None), ctypes.c_void_p(threading.get_ident())
    if sys.platform == "darwin":
        top, length = system.pthread_get_stackaddr_np, system.pthread_get_stacksize_np
        top.restype = length.restype = ctypes.c_size_t
        return int(top(thread) - length(thread))
    attributes = (ctypes.c_int64 * 32)()
    if not hasattr(system, "pthread_getattr_np") or system.pthread_getattr_np(thread, attributes):
        return 0
    system.pthread_attr_getstack(attributes, ctypes.byref(lowest), ctypes.byref(size))
    system.pthread_attr_destroy(attributes)
    # With no limit on its size, the main thread's stack is said to reach down to the heap.
    return max(lowest.value, lowest.value + size.value - _MOST_BYTES)


def most_stack_bytes() -> int:
    """How large a stack compiled code may have."""
    from clew._core.memory import free_memory

    return min(_MOST_BYTES, _LARGEST_STACK, free_memory() // 2)


def out_of_memory(where: str) -> LimitReached:
    return LimitReached(f"the recursion reached its memory limit, {where}; it may have no end")


def _raise_limit(more: int) -> int:
    with _lock:
        if not _raised_limits:
            _raised_limits.append(sys.getrecursionlimit())
        _raised_limits.append(limit := _raised_limits[0] + more)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), limit))
    return limit


def _lower_limit(limit: int) -> None:
    with _lock:
        is_still_ours = sys.getrecursionlimit() == max(_raised_limits)
        _raised_limits.remove(limit)
        if is_still_ours:
            sys.setrecursionlimit(max(_raised_limits))
        if len(_raised_limits) == 1:
            _raised_limits.clear()


class LargeThread:
    """A thread with a stack of a given size, which makes calls while its owner waits."""

    def __init__(self, size: int, stack: Stack | None = None) -> None:
        self._calls: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        # The outcome is not in a queue, where an interruption just after `get` would lose it.
        self._outcome: tuple[Any, BaseException | None] | None = None
        # A lock, since a queue times out by an exception, which is slow within many generators.
        self._asleep = threading.Lock()
        self._is_calling = self._owes_interruption = False
        self._thread = threading.Thread(
            target=self._serve, args=(stack or Stack(),), name="clew stack", daemon=True
        )
        with _lock:
            usual = threading.stack_size(-(-size >> 20) << 20)
            try:
                self._thread.start()
            except RuntimeError:
                raise out_of_memory("with no room for more stack") from None
            finally:
                threading.stack_size(usual)

    def run(self, call: Callable[[], Any]) -> Any:
        """Return or raise what the call does. An exception that comes meanwhile is passed to it."""
        context = contextvars.copy_context()
        interruption: BaseException | None = None
        self._outcome, self._owes_interruption = None, False
        self._calls.put(lambda: context.run(call))
        while True:
            try:
                result, error = self._wait()
                break
            except BaseException as raised:  # by a signal's handler, or by the thread above
                interruption, self._owes_interruption = raised, True
        self._outcome = None
        if error is None and not self._owes_interruption:
            return result
        if interruption is not None and (error is None or type(error) is KeyboardInterrupt):
            error = interruption
        try:
            raise error or KeyboardInterrupt
        finally:
            del error, interruption  # or this frame and the exception would keep each other

    def close(self) -> None:
        self._calls.put(None)
        self._thread.join()

    def _wait(self) -> tuple[Any, BaseException | None]:
        """A function of its own, as Python may raise at a loop's jump, outside the loop's `try`."""
        while (outcome := self._outcome) is None:
            self._owes_interruption = self._owes_interruption and not self._interrupt()
            self._asleep.acquire(timeout=_SECONDS_BETWEEN_CHECKS)
        return outcome

    def _interrupt(self) -> bool:
        import ctypes

        if is_calling := self._is_calling:
            thread, kind = (
                ctypes.c_ulong(self._thread.ident or 0),
                ctypes.py_object(KeyboardInterrupt),
            )
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, kind)
        return is_calling

    def _serve(self, stack: Stack) -> None:
        stacks.own = stack
        outcome: tuple[Any, BaseException | None] | None = None
        call = None
        while True:
            try:
                if outcome is not None:
                    self._is_calling, self._outcome, outcome = False, outcome, None
                    if self._asleep.locked():
                        self._asleep.release()
                if (call := self._calls.get()) is None:
                    break
                self._is_calling = True
                outcome = call(), None
            except BaseException as error:  # perhaps an interruption that came just too late
                outcome = (None, error) if self._is_calling else None
        stack.release()
