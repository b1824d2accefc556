"""The signatures that clew calls its kernels with, so that all can be compiled ahead of time.

`catalogue.jsonl` has a line for each: a kernel's name, and its arguments' types as `signature`
writes them. `make catalogue` rewrites it from what the tests call. A signature that is not listed
is compiled when it is first used.
"""

import json
import multiprocessing
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from clew._core import cache, jit
from clew._core.files import write_whole
from clew._core.kernels.loading import parts_of
from clew._core.kernels.signature import Signature

FILE = Path(__file__).with_suffix(".jsonl")


class Specialisation(NamedTuple):
    """One kernel for one signature."""

    kernel: str
    signature: Signature

    @property
    def module(self) -> str:
        return self.kernel.partition(":")[0]


def read() -> list[Specialisation]:
    lines = FILE.read_text(encoding="utf-8").splitlines()
    return [Specialisation(*_as_tuples(json.loads(line))) for line in lines]


def write(specialisations: Iterable[Specialisation]) -> None:
    lines = sorted({json.dumps(each) + "\n" for each in specialisations})
    with write_whole(FILE) as file:
        file.write("".join(lines).encode())


def in_cache() -> Iterator[Specialisation]:
    """Those that the user's cache holds for the source as it is now."""
    for path in cache.folder().iterdir():
        if (entry := cache.read_entry(path)) and entry.startswith(b'["clew.'):
            name, signature, _ = parts_of(entry)[0]
            found = Specialisation(name, _as_tuples(signature))
            if cache.entry_name(_cache_key(found) or "") == path.name:
                yield found


def compile_missing(wanted: Iterable[Specialisation], processes: int) -> Iterator[float]:
    """Put all of `wanted` in the cache, and yield the share that is done as the work goes on."""
    # A module's kernels share their helpers, which a process compiles only once.
    modules = defaultdict(list)
    for each in wanted:
        if (key := _cache_key(each)) and not (cache.holds(key) and cache.load(key)):
            modules[each.module].append(each)
    batches = sorted(modules.values(), key=len, reverse=True)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))
    try:
        done, total = 0, sum(map(len, batches))
        for finished in as_completed([pool.submit(_compile, batch) for batch in batches]):
            done += finished.result()
            yield done / total
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _compile(batch: list[Specialisation]) -> int:
    for each in batch:
        import_module(each.module)
        jit.kernels[each.kernel].machine_code(each.signature)
    return len(batch)


def _cache_key(specialisation: Specialisation) -> str | None:
    """None if this installation lacks the kernel, as it does without an extra."""
    try:
        import_module(specialisation.module)
        return jit.kernels[specialisation.kernel].cache_key(specialisation.signature)
    except (ImportError, KeyError, AttributeError):
        return None


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
