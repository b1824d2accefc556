"""Ctrl-C held back until a search is in a state that can be saved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clew._core.signals import handling_interrupts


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

    try:
        with handling_interrupts(note):
            yield check
    except DeferredInterrupt:
        raise KeyboardInterrupt from None
    if pressed:
        raise KeyboardInterrupt
