"""Running someone's program once: no shell, bounded time and output, and nothing left behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import psutil

from clew._core.errors import InputError

_MAX_ERRORS = 64 << 20  # generous, since debugging prints go there
_ERRORS_KEPT = 2000
_PR_SET_CHILD_SUBREAPER = 36
_WINDOWS_FAULTS = 0xC0000000  # exit statuses from here up are crashes, and are known by their hex


class Outcome(NamedTuple):
    output: str
    errors: str
    """The end of what went to standard error."""
    kind: str | None = None
    """How the program failed, if it did."""
    detail: str = ""


def run_program(command: Sequence[str], text: str, timeout: float, most_output: int) -> Outcome:
    """Give `text` to `command` as standard input, and collect up to `most_output` bytes."""
    # Files, unlike pipes, cannot block either side, even if a stray child keeps them open.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(text.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=output, stderr=errors, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        try:
            kind, detail = _watch(process, timeout, {output: most_output, errors: _MAX_ERRORS})
        finally:
            _stop(process)
        last_errors = _text(errors, max(0, _size(errors) - _ERRORS_KEPT), _ERRORS_KEPT)
        return Outcome(_text(output, 0, most_output), last_errors, kind, detail)


def _watch(
    process: "subprocess.Popen[bytes]", timeout: float, caps: dict[IO[bytes], int]
) -> tuple[str | None, str]:
    """Wait until the program ends or oversteps a limit, and say how it failed."""
    began = time.perf_counter()
    while True:
        status, elapsed = process.poll(), time.perf_counter() - began
        for file, cap in caps.items():
            if _size(file) > cap:
                return "too much output", f"over {cap:,} bytes"
        if status is not None:
            return ("crash", _describe(status)) if status else (None, "")
        if elapsed > timeout:
            return "time-out", f"still running after {timeout:g} s"
        time.sleep(min(0.0002 + elapsed / 10, 0.005))


def _describe(status: int) -> str:
    if status >= _WINDOWS_FAULTS:
        return f"exception 0x{status:X}"
    if status > 0:
        return f"exit status {status}"
    return f"killed by signal {-status} ({signal.strsignal(-status)})"


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            _kill(psutil.Process(process.pid).children(recursive=True))
        process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def killing_orphans() -> Iterator[None]:
    """On the way out, end every process that was started inside.

    Linux can hand this process even the descendants that detach themselves and outlive their
    parents. That changes the whole process, so `run` does not do it for you.

    >>> with killing_orphans():
    ...     sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    >>> sleeper.poll() is None
    False
    """
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    this = psutil.Process()
    earlier = set(this.children(recursive=True))
    try:
        yield
    finally:
        orphans = set(this.children(recursive=True)) - earlier
        _kill(orphans)
        psutil.wait_procs(list(orphans), timeout=1)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes], start: int, length: int) -> str:
    file.seek(start)
    return file.read(length).decode(errors="replace")
