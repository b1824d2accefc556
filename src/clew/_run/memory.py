"""How much memory this process could still get."""

from contextlib import suppress
from pathlib import Path

# A container's limit, its use, and the part of that use which is only file cache: cgroups 2 and 1.
_CGROUP_FILES = (
    ("/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    (
        "/sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
)


def free_memory() -> int:
    """The least of what the machine, the container and `ulimit -v` leave, in bytes."""
    import psutil

    free = [psutil.virtual_memory().available]
    for folder, limit, used, reclaimable in _CGROUP_FILES:
        with suppress(OSError, ValueError, KeyError):  # no container, or no limit on it
            room = int(Path(folder, limit).read_text()) - int(Path(folder, used).read_text())
            usage = dict(
                line.split() for line in Path(folder, "memory.stat").read_text().splitlines()
            )
            free.append(room + int(usage[reclaimable]))
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            free.append(address_space - process.memory_info().vms)
    return max(0, int(min(free)))


def resident_memory() -> int:
    """The bytes that this process holds."""
    import psutil

    return psutil.Process().memory_info().rss
