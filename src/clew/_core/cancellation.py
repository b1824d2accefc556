"""What may cancel the kernel that a thread is running, besides Ctrl-C."""

import functools
import threading
from collections.abc import Callable
from typing import Any


class _Checks(threading.local):
    active: tuple[Callable[[], object], ...] = ()


_checks = _Checks()


class checking:
    """Have this thread's kernels call a function whenever they poll, as for a time limit.

    It is also called while the thread waits for a kernel to compile.
    """

    __slots__ = ("_outer", "_raise_to_stop")

    def __init__(self, raise_to_stop: Callable[[], object]) -> None:
        self._raise_to_stop = raise_to_stop

    def __enter__(self) -> None:
        self._outer = outer = _checks.active
        _checks.active = (*outer, self._raise_to_stop)

    def __exit__(self, *_exception: object) -> None:
        _checks.active = self._outer

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """As a decorator."""

        @functools.wraps(function)
        def checked(*arguments: Any) -> Any:
            with checking(self._raise_to_stop):
                return function(*arguments)

        return checked


def check() -> None:
    """Raise if this thread should stop. Calling it also lets Python run its signal handlers."""
    for raise_to_stop in _checks.active:
        raise_to_stop()
