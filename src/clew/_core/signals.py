"""Taking over Ctrl-C for a while, so that it is raised where it can be heard."""

import _thread
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_RETRY_SECONDS = 0.005


@contextmanager
def handling_interrupts(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Give Ctrl-C to `handler`, unless this is another thread or the program has its own."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def raise_outside_llvm(_number: int, frame: FrameType | None) -> None:
    """A handler that waits until LLVM has returned, since its callbacks drop exceptions."""
    modules = (caller.f_globals.get("__name__") for caller, _ in traceback.walk_stack(frame))
    if not any(str(module).startswith("llvmlite.binding") for module in modules):
        raise KeyboardInterrupt
    threading.Timer(_RETRY_SECONDS, _thread.interrupt_main).start()
