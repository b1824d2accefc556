import math

import pytest

from clew._core import cgroups
from clew._core.memory import free_memory
from clew._run.threads import thread_count

VERSION_2 = {
    "self": "0::/slurm/job/step\n",
    "slurm/job/step/memory.max": "max\n",
    "slurm/job/step/cpu.max": "max 100000\n",
    "slurm/job/memory.max": "1000\n",
    "slurm/job/memory.current": "700\n",
    "slurm/job/memory.stat": "anon 500\ninactive_file 200\n",
    "slurm/cpu.max": "50000 100000\n",
}
VERSION_1 = {
    "self": "4:memory:/job\n2:cpu,cpuacct:/outside/the/container\n1:pids:/\n0::/\n",
    "memory/job/memory.limit_in_bytes": "1000\n",
    "memory/job/memory.usage_in_bytes": "700\n",
    "memory/job/memory.stat": "total_inactive_file 200\n",
    "cpu/cpu.cfs_quota_us": "50000\n",
    "cpu/cpu.cfs_period_us": "100000\n",
}


@pytest.fixture
def mount(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "_MOUNT", tmp_path)
    monkeypatch.setattr(cgroups, "_MEMBERSHIPS", tmp_path / "self")
    cgroups.cpu_quota.cache_clear()
    yield tmp_path
    cgroups.cpu_quota.cache_clear()


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_the_limits_of_the_process_s_own_groups_are_heeded(mount, files):
    for name, text in files.items():
        (mount / name).parent.mkdir(parents=True, exist_ok=True)
        (mount / name).write_text(text)
    assert (free_memory(), thread_count(None), thread_count(3)) == (500, 1, 3)


def test_without_control_groups_there_is_no_limit(mount):
    assert cgroups.free_memory() == cgroups.cpu_quota() == math.inf
