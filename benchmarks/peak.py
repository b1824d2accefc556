"""How much memory a call takes at its peak, whatever language allocates it."""

import ctypes
import gc
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any


def peak_note(ours: Callable[[], Any], theirs: Callable[[], Any]) -> str:
    """Compare two calls, for a row's note. Only Linux with glibc can tell."""
    try:
        return f"peak {peak_bytes(ours) / 1e6:.1f} MB against {peak_bytes(theirs) / 1e6:.1f} MB"
    except OSError:
        return ""


def peak_bytes(call: Callable[[], Any]) -> int:
    """Measure how far the resident memory rises during a call."""
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)  # or the call could reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = _high_water()
    _answer = call()
    return _high_water() - before


def _high_water() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
