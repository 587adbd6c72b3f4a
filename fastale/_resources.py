"""The cores and the memory that this process may use, in a container too."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

# psutil knows no control groups. joblib and loky do, but cannot be imported once Python is exiting.
GROUPS, MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_NOT_WORTH_ASKING = 1 << 26


def _numbers(*files: Path) -> list[int]:
    """The numbers in a control group's files, or none if they are missing or set no limit."""
    with contextlib.suppress(OSError, ValueError):  # "max" is no number
        numbers = [int(word) for file in files for word in file.read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []


def _limits(controller: str, version_2: list[str], version_1: list[str]) -> Iterator[list[int]]:
    """Those of this process's control group and of each above it, from the files so named."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else ():
        _, controllers, own = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        top, names = (GROUPS / controller, version_1) if controllers else (GROUPS, version_2)
        group = PurePosixPath(own.lstrip("/"))
        for folder in (group, *group.parents):
            if numbers := _numbers(*(top / folder / name for name in names)):
                yield numbers


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = _limits("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min([cores or 1, *(math.ceil(time / period) for time, period in quotas)])


def free_memory() -> int:
    """How many more bytes this process could have."""
    process = psutil.Process()
    used = process.memory_info()
    limits = _limits("memory", ["memory.max"], ["memory.limit_in_bytes"])
    in_ram = min([psutil.virtual_memory().available, *(limit - used.rss for (limit,) in limits)])
    free = in_ram + psutil.swap_memory().free
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, cap - used.vms)
    return max(free, 0)


def require_memory(needed: int, what: str) -> None:
    """Linux lends memory that it does not have, and kills the process once that is used."""
    if needed > _NOT_WORTH_ASKING and needed > (free := free_memory()):
        raise MemoryError(
            f"{what} would need about {needed / 2**30:.1f} GiB of memory, and "
            f"{free / 2**30:.1f} GiB is free"
        )
