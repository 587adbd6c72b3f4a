"""The cores and the memory that this process may use, in a container too."""

import contextlib
import math
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

if sys.platform == "linux":
    import resource
elif sys.platform == "win32":
    from fastale._base import windows

# psutil knows no control groups. joblib and loky do, but cannot be imported once Python is exiting.
GROUPS, MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
CAN_PIN_THREADS = sys.platform in ("linux", "win32")
_NOT_WORTH_ASKING = 1 << 26
# CPython, NumPy and the C library abort or hang if some of their small allocations fail. So under
# a limit on address space, we stop this far short of it.
_HEADROOM = 16 << 20
# For a new thread, glibc maps 128 MiB to make a heap, and a stack that is usually 8 MiB.
_THREAD_HEAP, _LARGE_STACK = 128 << 20, 64 << 20


def _words(file: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return file.read_text().split()
    return []


def _number(file: Path, default: float) -> float:
    """The first number in a cgroup's file. "max" and -1 mean that there is no limit."""
    return next((int(word) for word in _words(file)[:1] if word.isdecimal()), default)


def _groups(controller: str) -> Iterator[tuple[Path, bool]]:
    """This process's control group and each above it: its folder, and whether it is version 1."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else ():
        _, controllers, own = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            top = GROUPS / controller if controllers else GROUPS
            group = PurePosixPath(own.lstrip("/"))
            yield from ((top / folder, bool(controllers)) for folder in (group, *group.parents))


def _allowed_cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    if sys.platform == "win32":
        return psutil.Process().cpu_affinity()  # within its group of at most 64
    return list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    counts = [len(_allowed_cores())]
    for group, is_version_1 in _groups("cpu"):
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if is_version_1 else ("cpu.max",)
        words = [word for name in names for word in _words(group / name)]
        if len(words) == 2 and words[0].isdecimal():
            counts.append(math.ceil(int(words[0]) / int(words[1])))
    return min(counts)


def pin_thread(thread: threading.Thread, position: int) -> None:
    """Pins the thread to the process's n-th allowed core, wrapping around."""
    cores = _allowed_cores()
    native_id, core = thread.native_id or 0, cores[position % len(cores)]
    if sys.platform == "linux":
        os.sched_setaffinity(native_id, [core])
    elif sys.platform == "win32":
        windows.pin_thread(native_id, core)


def _left(group: Path, limit: str, use: str) -> float:
    return _number(group / f"memory.{limit}", math.inf) - _number(group / f"memory.{use}", 0)


def _cached_files(group: Path, prefix: str) -> int:
    """Bytes of page cache. They count as the cgroup's use, but the kernel can drop them."""
    words = _words(group / "memory.stat")
    counts = dict(zip(words[::2], words[1::2], strict=False))
    return sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))


def _free_swap() -> float:
    # psutil asks Windows's performance counters, which are slow and may be turned off.
    if sys.platform == "win32":
        return windows.free_swap()
    return psutil.swap_memory().free


def free_memory() -> int:
    """How many more bytes this process could have."""
    ram: float = psutil.virtual_memory().available
    swap = _free_swap()
    both = math.inf
    for group, is_version_1 in _groups("memory"):
        if is_version_1:
            cache = _cached_files(group, "total_")
            ram = min(ram, _left(group, "limit_in_bytes", "usage_in_bytes") + cache)
            both = min(both, _left(group, "memsw.limit_in_bytes", "memsw.usage_in_bytes") + cache)
        else:
            ram = min(ram, _left(group, "max", "current") + _cached_files(group, ""))
            swap = min(swap, max(_left(group, "swap.max", "swap.current"), 0))
    return int(max(min(ram + swap, both), 0))


def _free_address_space() -> float:
    if sys.platform == "linux" and (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
        return cap - psutil.Process().memory_info().vms - _HEADROOM
    return math.inf


def has_room_for_a_thread() -> bool:
    return _free_address_space() >= _THREAD_HEAP + _LARGE_STACK


def require_memory(needed: int, what: str) -> None:
    """Linux lends memory that it does not have, and kills the process once that is used."""
    if needed > _NOT_WORTH_ASKING and needed > (free := free_memory()):
        raise MemoryError(
            f"{what} would need about {needed / 2**30:.1f} GiB of memory, and "
            f"{free / 2**30:.1f} GiB is free"
        )
    if needed > _free_address_space():
        raise MemoryError(f"this process's limit on address space leaves too little for {what}")
