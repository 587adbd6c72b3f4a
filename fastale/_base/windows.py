"""What Python offers on other systems and not on Windows, by that system's own calls."""

import ctypes
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

assert sys.platform == "win32"  # mypy then skips the rest on other systems

import nt  # noqa: E402

HANDLE = ctypes.c_void_p
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = HANDLE
_kernel.OpenProcess.restype = _kernel.OpenThread.restype = HANDLE


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def pin_thread(native_id: int, core: int) -> None:
    may_set_and_query = 0x60
    thread = HANDLE(_checked(_kernel.OpenThread(may_set_and_query, False, native_id)))
    try:
        _checked(_kernel.SetThreadAffinityMask(thread, ctypes.c_size_t(1 << core)))
    finally:
        _kernel.CloseHandle(thread)


def free_swap() -> int:
    status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX, which starts with its size
    _checked(_kernel.GlobalMemoryStatusEx(status))
    ram, ram_and_swap = status[2], status[4]
    return int(max(ram_and_swap - ram, 0))


def environment_at_start() -> dict[str, str]:
    return dict(nt.environ)  # os.environ began as a copy of it


def _end_with_us(pid: int) -> None:
    """Puts the process in a job that ends when we do. Those that it starts stay free."""
    extended_limits, kill_on_close, children_break_away, may_assign = 9, 0x2000, 0x1000, 0x101
    limits = (ctypes.c_uint32 * 36)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    limits[4] = kill_on_close | children_break_away
    job = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
    _checked(_kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits)))
    # This fails if the process has ended already, and then there is nothing to do.
    _kernel.AssignProcessToJobObject(job, HANDLE(_kernel.OpenProcess(may_assign, False, pid)))


def become(command: Sequence[str]) -> NoReturn:
    """As os.execv elsewhere. Windows cannot replace a process, so this one waits for the other."""
    for name in (signal.SIGINT, signal.SIGBREAK):  # the console tells the program itself
        signal.signal(name, lambda *_: None)
    with subprocess.Popen(command, close_fds=False) as program:
        _end_with_us(program.pid)
        status = program.wait()
    sys.exit(ctypes.c_int32(status).value)  # Python takes no larger number
