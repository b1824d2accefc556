"""A progress line for the work that reports none itself, such as one long compiled call."""

import os
import stat
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace
from typing import IO, cast

_BEGAN = time.perf_counter()
_SECONDS_BETWEEN_LOOKS = 0.12


class Work:
    """What the line says. Change `text`, and `fraction` if it is known, as the work goes on."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fraction: float | None = None
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    @property
    def is_shown(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Take the line away, so that the terminal is free to print on."""
        self._is_over.set()
        if self.is_shown:
            self._thread.join()

    def output(self) -> IO[bytes]:
        """Standard output, for work that prints as it goes: the first write stops the line."""

        def write(data: bytes) -> int:
            self.stop()
            return sys.stdout.buffer.write(data)

        if self.is_shown and not _prints_to_a_file():
            return cast(IO[bytes], SimpleNamespace(write=write))
        return sys.stdout.buffer

    def _show(self) -> None:
        if self._is_over.wait(_SECONDS_BETWEEN_LOOKS):
            return
        from clew._run.progress import ProgressLine

        line = ProgressLine()
        try:
            while not self._is_over.wait(_SECONDS_BETWEEN_LOOKS):
                line.update(time.perf_counter() - _BEGAN, lambda: self.text, self.fraction)
        finally:
            line.close()


@contextmanager
def working(text: str, *, shown: bool = True) -> Iterator[Work]:
    """Show `text` on a terminal, once the command has lasted a second. Print nothing inside."""
    work = Work(text)
    if shown and sys.stderr.isatty():
        work.start()
    try:
        yield work
    finally:
        work.stop()


def reading(file: str) -> AbstractContextManager[Work]:
    """`working`, unless the input is being typed at the terminal."""
    return working("reading", shown=not (file == "-" and os.isatty(0)))


def say_read(file: str, description: str) -> None:
    """On a terminal, say in one line how a file was understood."""
    if sys.stderr.isatty():
        name = "standard input" if file == "-" else os.path.basename(file)
        line = f"{name}: {description}"
        print("".join(it if it.isprintable() else "?" for it in line), file=sys.stderr)


def printing() -> AbstractContextManager[Work]:
    """`working`, for printing: it shows only if the output goes to a file."""
    return working("writing", shown=_prints_to_a_file())


def _prints_to_a_file() -> bool:
    """What goes into a pipe may still reach the terminal, and collide with the line."""
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:  # a stream in memory
        return False
