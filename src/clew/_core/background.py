"""Waiting for work that cannot hear Ctrl-C itself, as LLVM cannot."""

import threading
from collections.abc import Callable
from typing import TypeVar

from clew._core import cancellation

Result = TypeVar("Result")

_SECONDS_BETWEEN_CHECKS = 0.02


def interruptibly(work: Callable[[threading.Event], Result], name: str) -> Result:
    """Do `work` on a new thread, while this one hears Ctrl-C and makes its `cancellation` checks.

    `work` gets an event that is set on Ctrl-C, and should then end when it can. After a time limit
    it is left to finish, or else calls with short limits would never see the end of a compilation.
    """
    results: list[Result] = []
    errors: list[BaseException] = []
    abandoned, ended = threading.Event(), threading.Event()

    def run() -> None:
        try:
            results.append(work(abandoned))
        except BaseException as error:
            errors.append(error)
        ended.set()

    try:
        # Not a daemon, since LLVM may crash if the process ends under it.
        threading.Thread(target=run, name=name, daemon=False).start()
        while not ended.wait(_SECONDS_BETWEEN_CHECKS):
            cancellation.check()
    except KeyboardInterrupt:
        abandoned.set()
        raise
    if errors:
        raise errors.pop()
    return results[0]
