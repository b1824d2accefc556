"""Ctrl-C held back until a search is in a state that can be saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class DeferredInterrupt(KeyboardInterrupt):
    """A Ctrl-C raised at a moment of the search's own choosing."""


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Give a function that raises `DeferredInterrupt` if Ctrl-C has been pressed.

    A second Ctrl-C is not held back. A program's own handler is left alone.
    """
    pressed = False

    def note(*_: object) -> None:
        nonlocal pressed
        if pressed:
            raise KeyboardInterrupt
        pressed = True

    def check() -> None:
        if pressed:
            raise DeferredInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield check
        return
    signal.signal(signal.SIGINT, note)
    try:
        yield check
    except DeferredInterrupt:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
