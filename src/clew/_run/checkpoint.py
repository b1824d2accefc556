"""The file in which a search keeps its progress. docs/stored-formats.md specifies the format."""

import hashlib
import json
import os
import reprlib
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.files import write_whole
from clew._run.interrupts import worth_waiting_for
from clew._run.job import Unsaveable
from clew._run.limits import Budget
from clew._run.plain_data import PlainCodec
from clew._run.side_effects import SideEffectError
from clew._run.user_code import Sample, UserCode

VERSION = 2
_PYTHON = "{}.{}".format(*sys.version_info)
_MAGIC = b"clew checkpoint "
_DIGEST_SIZE = hashlib.sha256().digest_size
_BLOCK = 1 << 22
_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 1.0, 60.0
_SHARE_OF_TIME_SAVING = 0.01


class Checkpoint:
    """One search's checkpoint file.

    `identity` is plain data, without sets, that tells the problem from every other; one of its
    items may be a `UserCode`. `examples` are values, such as start states, whose classes may occur
    in what is saved. The `budget` is not charged for running the user's code on samples.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        identity: Any,
        examples: Iterable[Any] = (),
        budget: Budget | None = None,
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"checkpoint must be a path, not {path!r}")
        self.path, self._identity, self._budget = os.fspath(path), identity, budget or Budget()
        items = identity if isinstance(identity, tuple | list) else ()
        self._code = code = next((item for item in items if isinstance(item, UserCode)), None)
        examples = list(examples)
        self._codec = PlainCodec(examples, code.effects.reach.classes if code else ())
        #: The classes that saved states may have, by name.
        self.classes = self._codec.named
        self._encoded(examples, [])  # refuses, before any work, what could not be saved
        if code:
            code.effects.check_code()
        self._problem = self._hash(code.effects.reach.hex if code else None)
        self._samples: list[Sample] = []
        self._is_reordered = False
        self._began = time.perf_counter()
        self._due = self._began + _SHORTEST_INTERVAL

    def load(self) -> Any:
        """Return what was saved, or None if there is no file yet.

        Raises:
            InputError: the file is damaged, belongs to another problem, or is no checkpoint.
        """
        if not os.path.exists(self.path):
            return None
        if not os.path.isfile(self.path):
            raise self._refusal("is not a clew checkpoint")
        try:
            with open(self.path, "rb") as file:
                content, samples = self._read(file)
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}") from None
        if self._code:
            with self._budget.not_counting():
                self._samples = self._code.samples() if samples is None else samples
                if sample := self._code.first_difference(samples or ()):
                    raise self._refusal(
                        "belongs to another problem: the functions now give other results for "
                        f"the state {reprlib.repr(sample[0])}"
                    )
        self._is_reordered = True
        return content

    def start(self, content: Any) -> None:
        """Save for the first time, so that a bad path is found before any work is done."""
        if self._code:
            self._code.check_readable()
            with self._budget.not_counting():
                self._samples = self._code.samples()
        try:
            self._write(content)
        except OSError as error:
            raise InputError(f"checkpoint {self.path}: {error.strerror or error}") from None

    def save(self, content: Callable[[], Any]) -> None:
        """Save a search that is under way, or else warn: no failure is worth losing it for."""
        began = time.perf_counter()
        with worth_waiting_for(), _warning_of_failure():
            if self._code:
                try:
                    self._code.effects.check_values()
                except SideEffectError as error:
                    raise Unsaveable(str(error)) from None
            self._is_reordered = True
            self._write(content())
        now = time.perf_counter()
        interval = min(max((now - self._began) / 10, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)
        self._due = now + max(interval, (now - began) / _SHARE_OF_TIME_SAVING)

    def save_if_due(self, content: Callable[[], Any]) -> None:
        """Save now and then: often at first, and never for over 1% of the time."""
        if time.perf_counter() >= self._due:
            self.save(content)

    def finish(self, content: Any) -> None:
        """Save a search that has ended.

        Raises:
            SideEffectError: the functions turned out to change what they read, after saving or
                resuming had called them out of order. The answer cannot be trusted.
        """
        if self._code and self._is_reordered:
            self._code.effects.check_values()
        with worth_waiting_for(), _warning_of_failure():
            self._write(content)

    def _write(self, content: Any) -> None:
        """Replace the file with one that holds `content`. A failure leaves the old one whole."""
        arrays: list[NDArray[Any]] = []
        header = {"problem": self._problem, "content": self._encoded(content, arrays)}
        if self._code:
            header |= {"python": _PYTHON, "samples": self._encoded(self._samples, arrays)}
        header["arrays"] = [[array.dtype.str, array.shape] for array in arrays]
        text = b"%s%d\n%s\n" % (_MAGIC, VERSION, json.dumps(header).encode())
        parts: list[bytes | memoryview] = [text, *map(_bytes_of, arrays)]
        digest = hashlib.sha256()
        with write_whole(self.path) as file:
            for part in parts:
                digest.update(part)
                file.write(part)
            file.write(digest.digest())

    def _read(self, file: BinaryIO) -> tuple[Any, list[Sample] | None]:
        first_line = file.readline(len(_MAGIC) + 8)
        if not first_line.startswith(_MAGIC):
            raise self._refusal("is not a clew checkpoint")
        if not _is_intact(file):
            raise self._refusal("is damaged")
        version = first_line[len(_MAGIC) : -1]
        if version not in (b"1", b"2"):
            raise self._refusal("was written by a later release of clew")
        file.seek(len(first_line))
        try:
            header = json.loads(file.readline())
            if not (cause := self._mismatch(header, int(version))):
                arrays = [_read_array(file, dtype, shape) for dtype, shape in header["arrays"]]
                parts = self._codec.decode([header["content"], header.get("samples")], arrays)
                return parts[0], parts[1]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._refusal("is damaged") from None
        raise self._refusal(cause)

    def _mismatch(self, header: Any, version: int) -> str | None:
        """Why a file is not this problem's, if it is not."""
        if self._code and version == 1:
            from clew._run.fingerprint_v1 import fingerprint_v1

            if header["problem"] == self._hash(
                fingerprint_v1(self._code.starts, *self._code.parts)
            ):
                return None
            if self.classes.get("Map", object).__module__.startswith("clew."):
                # That hash is of private tables that no longer exist, so only the user can tell.
                if os.environ.get("CLEW_ADOPT_CHECKPOINT") == "1":
                    return None
                return (
                    "was written by clew 0.2.0 for functions that read a grid.Map, and cannot be "
                    "checked against them. If they and the map are unchanged, run once with "
                    "CLEW_ADOPT_CHECKPOINT=1 in the environment, which converts the file"
                )
            return "belongs to another problem, or was written under another version of Python"
        if self._code and (python := header.get("python", _PYTHON)) != _PYTHON:
            return (
                f"was written under Python {python}, whose bytecode differs from {_PYTHON}'s, "
                f"so only Python {python} can tell that the functions are the same and resume it"
            )
        return None if header["problem"] == self._problem else "belongs to another problem"

    def _hash(self, fingerprint: str | None) -> str:
        identity = self._identity
        if self._code:
            identity = type(identity)(fingerprint if i is self._code else i for i in identity)
        arrays: list[NDArray[Any]] = []
        digest = hashlib.sha256(json.dumps(self._encoded(identity, arrays)).encode())
        for array in arrays:
            digest.update(repr((array.dtype.str, array.shape)).encode() + array.tobytes())
        return digest.hexdigest()

    def _encoded(self, value: Any, arrays: list[NDArray[Any]]) -> Any:
        try:
            return self._codec.encode(value, arrays)
        except RecursionError:
            raise InputError(
                "a state is nested too deep for a checkpoint, or holds itself"
            ) from None

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} {cause}; it was left untouched")


@contextmanager
def _warning_of_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError, Unsaveable) as error:
        cause = str(error) or "memory ran out"
        warnings.warn(f"the checkpoint was not saved: {cause}", RuntimeWarning, stacklevel=3)


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _is_intact(file: BinaryIO) -> bool:
    """Whether the file ends with the hash of all that comes before."""
    size = file.seek(0, os.SEEK_END) - _DIGEST_SIZE
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, size, _BLOCK):
        digest.update(file.read(min(_BLOCK, size - start)))
    return file.read() == digest.digest()


def _read_array(file: BinaryIO, dtype: str, shape: list[int]) -> NDArray[Any]:
    kind, count = np.dtype(dtype), int(np.prod(shape))
    if kind.kind not in "biuf" or not 0 <= count * kind.itemsize <= os.fstat(file.fileno()).st_size:
        raise ValueError("not an array of numbers within the file")
    array = np.fromfile(file, kind, count).reshape(shape)
    return array.astype(kind.newbyteorder("="), copy=False)
