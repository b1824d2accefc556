"""Ctrl-C held back until a search is in a state that can be saved."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clew._core.signals import handling_interrupts

_LONGEST_DELAY = 0.4
_patient_threads: set[int] = set()


class DeferredInterrupt(KeyboardInterrupt):
    """A Ctrl-C raised at a moment of the search's own choosing."""


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Give a function that raises `DeferredInterrupt` if Ctrl-C has been pressed.

    If nobody calls it soon, as when a user's function never returns, Ctrl-C is raised wherever the
    thread is. So is a second Ctrl-C. A program's own handler is left alone.
    """
    pressed, thread = False, threading.get_ident()

    def insist() -> None:
        if thread in _patient_threads:
            return
        if hasattr(signal, "pthread_kill"):  # this also wakes a thread that sleeps
            signal.pthread_kill(thread, signal.SIGINT)
        else:
            _thread.interrupt_main()

    timer = threading.Timer(_LONGEST_DELAY, insist)

    def note(*_: object) -> None:
        nonlocal pressed
        if pressed:
            raise KeyboardInterrupt
        pressed = True
        timer.start()

    def check() -> None:
        if pressed:
            timer.cancel()
            raise DeferredInterrupt

    try:
        with handling_interrupts(note):
            yield check
    except DeferredInterrupt:
        raise KeyboardInterrupt from None
    finally:
        timer.cancel()
    if pressed:
        raise KeyboardInterrupt


@contextmanager
def worth_waiting_for() -> Iterator[None]:
    """Keep a first Ctrl-C waiting for as long as this takes, as for writing a checkpoint."""
    _patient_threads.add(thread := threading.get_ident())
    try:
        yield
    finally:
        _patient_threads.discard(thread)
