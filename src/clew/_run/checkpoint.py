"""The file in which a search keeps its progress. docs/cluster.md specifies the format."""

import hashlib
import json
import os
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.files import write_whole
from clew._run.plain_data import PlainCodec

VERSION = 1
_MAGIC = b"clew checkpoint "
_DIGEST_SIZE = hashlib.sha256().digest_size
_BLOCK = 1 << 22
_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 1.0, 60.0
_SHARE_OF_TIME_SAVING = 0.01


class Checkpoint:
    """One search's checkpoint file.

    `identity` is plain data, without sets, that tells the problem from every other. `examples`
    are values, such as start states, whose named tuples may occur in what is saved.
    """

    def __init__(
        self, path: str | os.PathLike[str], identity: object, examples: Iterable[Any] = ()
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"checkpoint must be a path, not {path!r}")
        self.path = os.fspath(path)
        examples = list(examples)
        self._codec = PlainCodec(examples)
        self._codec.encode(examples, [])  # refuses, before any work, what could not be saved
        arrays: list[NDArray[Any]] = []
        digest = hashlib.sha256(json.dumps(self._codec.encode(identity, arrays)).encode())
        for array in arrays:
            digest.update(repr((array.dtype.str, array.shape)).encode() + array.tobytes())
        self._problem = digest.hexdigest()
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
                return self._read(file)
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}") from None

    def save(self, content: Any) -> None:
        """Replace the file with one that holds `content`. A failure leaves the old one whole."""
        began = time.perf_counter()
        arrays: list[NDArray[Any]] = []
        header = {"problem": self._problem, "content": self._codec.encode(content, arrays)}
        header["arrays"] = [[array.dtype.str, array.shape] for array in arrays]
        text = b"%s%d\n%s\n" % (_MAGIC, VERSION, json.dumps(header).encode())
        parts: list[bytes | memoryview] = [text, *map(_bytes_of, arrays)]
        digest = hashlib.sha256()
        try:
            with write_whole(self.path) as file:
                for part in parts:
                    digest.update(part)
                    file.write(part)
                file.write(digest.digest())
        finally:
            now = time.perf_counter()
            interval = min(max((now - self._began) / 10, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)
            self._due = now + max(interval, (now - began) / _SHARE_OF_TIME_SAVING)

    def start(self, content: Any) -> None:
        """Save for the first time, so that a bad path is found before any work is done."""
        try:
            self.save(content)
        except OSError as error:
            raise InputError(f"checkpoint {self.path}: {error.strerror or error}") from None

    def save_or_warn(self, content: Any) -> None:
        """Save, unless the disk refuses: that is no reason to throw away a running search."""
        try:
            self.save(content)
        except OSError as error:
            warnings.warn(f"the checkpoint was not saved: {error}", RuntimeWarning, stacklevel=2)

    def save_if_due(self, content: Callable[[], Any]) -> None:
        """Save now and then: often at first, and never for over 1% of the time."""
        if time.perf_counter() >= self._due:
            self.save_or_warn(content())

    def _read(self, file: BinaryIO) -> Any:
        first_line = file.readline(len(_MAGIC) + 8)
        if not first_line.startswith(_MAGIC):
            raise self._refusal("is not a clew checkpoint")
        if not _is_intact(file):
            raise self._refusal("is damaged")
        if first_line != b"%s%d\n" % (_MAGIC, VERSION):
            raise self._refusal("was written by a later release of clew")
        file.seek(len(first_line))
        try:
            header = json.loads(file.readline())
            if header["problem"] == self._problem:
                arrays = [_read_array(file, dtype, shape) for dtype, shape in header["arrays"]]
                return self._codec.decode(header["content"], arrays)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._refusal("is damaged") from None
        raise self._refusal("belongs to another problem")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} {cause}; it was left untouched")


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
