"""The limits that Linux's control groups put on this process, as under Slurm or Kubernetes.

A limit may be set on the process's own group or on any above it, in version 1 or 2 of the
interface. Dask and joblib read only the topmost, and psutil none.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_MEMBERSHIPS, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each version: the limit, the use, and the part of that use which is only file cache.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)
_CPU_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def free_memory() -> float:
    """The bytes that the process may still take, or `inf`."""
    free = [math.inf]
    for group in _groups("memory"):
        for limit, used, reclaimable in _MEMORY_FILES:
            with suppress(OSError, ValueError, KeyError):  # the other version, or no limit
                room = int((group / limit).read_text()) - int((group / used).read_text())
                lines = (group / "memory.stat").read_text().splitlines()
                free.append(room + int(dict(line.split() for line in lines)[reclaimable]))
    return min(free)


@cache
def cpu_quota() -> float:
    """How many cores' worth of time the process may use, or `inf`."""
    cores = [math.inf]
    for group in _groups("cpu"):
        for files in _CPU_FILES:
            with suppress(OSError, ValueError):
                words = " ".join((group / name).read_text() for name in files).split()
                quota, period = map(int, words)
                cores.append(quota / period if quota > 0 else math.inf)
    return min(cores)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it. A container hides some."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text(errors="surrogateescape").splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                root, own = _MOUNT / (controllers and controller), Path(group.lstrip("/"))
                yield from (root / each for each in (own, *own.parents))
