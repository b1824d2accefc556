"""What may cancel the kernel that a thread is running, besides Ctrl-C."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _Checks(threading.local):
    active: tuple[Callable[[], object], ...] = ()


_checks = _Checks()


@contextmanager
def checking(raise_to_stop: Callable[[], object]) -> Iterator[None]:
    """Have this thread's kernels call a function whenever they poll, as for a time limit.

    It is also called while the thread waits for a kernel to compile.
    """
    outer = _checks.active
    _checks.active = (*outer, raise_to_stop)
    try:
        yield
    finally:
        _checks.active = outer


def check() -> None:
    """Raise if this thread should stop. Calling it also lets Python run its signal handlers."""
    for raise_to_stop in _checks.active:
        raise_to_stop()
