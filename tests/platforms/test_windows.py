"""Ctrl-C from a console, ending `fastale run`, open files and threads, as Windows has them."""

import ctypes
import os
import subprocess
import sys
import threading

import psutil
import pytest

import fastale
from fastale._base import resources
from fastale._base.storage import files

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
RUN = [sys.executable, "-m", "fastale", "run", "-c"]

# It runs the command in its own console, and presses Ctrl-C there at each empty line of output.
AT_A_CONSOLE = """
import ctypes, signal, subprocess, sys, time
kernel = ctypes.windll.kernel32
kernel.SetConsoleCtrlHandler(None, False)  # our parent may have turned Ctrl-C off
signal.signal(signal.SIGINT, lambda *_: None)
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as program:
    for line in program.stdout:
        if line.strip():
            print(line, end="")
        else:
            time.sleep(0.3)
            assert kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
print(program.returncode)
"""


def interrupted(command):
    done = subprocess.run(
        [sys.executable, "-c", AT_A_CONSOLE, *command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    assert "Traceback" not in done.stderr and "interrupted" not in done.stderr
    return done.stdout.split()


def test_ctrl_c_stops_long_calls():
    code = """
import numpy, fastale
env = fastale.Env("montezuma_revenge", max_num_frames_per_episode=None)
envs = fastale.VectorEnv("pong", 4, num_threads=2)
for each, shape in ((env, 10**7), (envs, (10**6, 4))):
    each.reset()
    actions = numpy.zeros(shape, int)
    try:
        print(flush=True), each.rollout(actions, observations=False)
    except KeyboardInterrupt:
        print(each.reset()[0].ndim)
try:
    print(flush=True), fastale.explore("pong", 10**9)
except KeyboardInterrupt:
    print("stopped")
"""
    assert interrupted([sys.executable, "-c", code]) == ["3", "4", "stopped", "0"]


def test_a_program_under_run_has_time_to_clean_up():
    code = """
import sys, time
try:
    print(flush=True), time.sleep(60)
except KeyboardInterrupt:
    time.sleep(1.5), print("saved"), sys.exit(5)
"""
    assert interrupted([*RUN, code]) == ["saved", "5"]


def test_run_passes_on_a_crashs_status():
    code = "import ctypes; ctypes.windll.kernel32.ExitProcess(0xC0000005)"
    assert subprocess.run([*RUN, code], capture_output=True).returncode == 0xC0000005


def test_killing_run_ends_the_program():
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"
    with subprocess.Popen([*RUN, code], stdout=subprocess.PIPE) as process:
        program = psutil.Process(int(process.stdout.readline()))
        process.kill()
    program.wait(30)
    assert not program.is_running()


def test_a_save_waits_for_a_reader(tmp_path, monkeypatch):
    files.write(path := tmp_path / "file", b"old")
    with files.open_to_read(path) as reader:
        with monkeypatch.context() as patch, pytest.raises(PermissionError):
            patch.setattr(files, "_SECONDS_TO_WAIT_FOR_READERS", 0.05)
            files.write(path, b"lost")
        assert reader.read() == b"old"
        threading.Timer(0.3, reader.close).start()
        files.write(path, b"new\r\n\n")
    assert path.read_bytes() == b"new\r\n\n" and os.listdir(tmp_path) == ["file"]


def test_a_read_only_file_stays(tmp_path):
    files.write(path := tmp_path / "file", b"old"), path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        files.write(path, b"new")
    assert os.listdir(tmp_path) == ["file"]


def test_free_memory_is_known():
    assert psutil.virtual_memory().available / 2 < resources.free_memory() < 1 << 50


def test_threads_are_pinned_on_request():
    def mask_of(thread):
        kernel = ctypes.WinDLL("kernel32")
        kernel.SetThreadAffinityMask.restype = ctypes.c_size_t
        handle = ctypes.c_void_p(kernel.OpenThread(0x60, False, thread.native_id))
        return kernel.SetThreadAffinityMask(handle, ctypes.c_size_t(1 << cores[0]))

    before, cores = set(threading.enumerate()), psutil.Process().cpu_affinity()
    envs = fastale.VectorEnv("pong", 2, num_threads=2, thread_affinity_offset=1)
    envs.async_reset(), envs.recv()
    workers = [thread for thread in threading.enumerate() if thread not in before]
    assert list(map(mask_of, workers)) == [1 << cores[at % len(cores)] for at in (1, 2)]
