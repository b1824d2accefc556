"""Running a script that uses `clew.compiled` in this process, again and again."""

import io
import sys
import time
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import CodeType
from unittest import mock

from benchmarks.harness import Timed
from clew._compile.decorator import calling
from clew._compile.decorator.wrapper import ABSENT

TEXTBOOK = Path(__file__).parents[1] / "examples" / "textbook"


@cache
def _code_of(name: str) -> CodeType:
    file = TEXTBOOK / f"{name.replace('-', '_')}.py"
    return compile(file.read_text(encoding="utf-8"), str(file), "exec")


def run_textbook(name: str, text: str) -> Timed:
    """What a judge problem's program prints, and the seconds within its decorated functions.

    They include all copying. Every call must run compiled.
    """
    seconds, call = 0.0, calling.call

    def timed_call(*arguments):
        nonlocal seconds
        began = time.perf_counter()
        outcome = call(*arguments)
        seconds += time.perf_counter() - began
        assert outcome.result is not ABSENT, f"{name} ran interpreted"
        return outcome._replace(gain=1.0)

    with (
        mock.patch.object(calling, "call", timed_call),
        mock.patch.object(sys, "stdin", io.StringIO(text)),
        redirect_stdout(io.StringIO()) as printed,
    ):
        exec(_code_of(name), {"__name__": "__main__"})
    return Timed(printed.getvalue(), seconds)
