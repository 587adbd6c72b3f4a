"""Explores on a local Ray while its actors are killed. It must run in a network namespace."""

import fcntl
import os
import signal
import socket
import struct
import sys
import threading
from pathlib import Path

import fastale
from fastale._cli import commands as cli
from fastale.exploration import workers
from fastale.exploration.workers import RayWorkers


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this must run without a network"
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH14x", b"lo", up))


def main(out):
    bring_up_loopback()
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    address = ray.init(num_cpus=2, include_dashboard=False, object_store_memory=10**8).address_info[
        "gcs_address"
    ]
    play, process_ids = RayWorkers.play, set()

    def play_and_kill(self, tasks, archive, changed):
        ids = ray.get([actor.__ray_call__.remote(lambda _: os.getpid()) for actor in self._actors])
        process_ids.update(ids)
        if len(archive.history) == 1:
            os.kill(ids[0], signal.SIGKILL)
        elif len(archive.history) == 3:  # in the middle of its rollouts
            threading.Timer(0.02, os.kill, (ids[1], signal.SIGKILL)).start()
        return play(self, tasks, archive, changed)

    RayWorkers.play = play_and_kill
    fastale.explore(
        "space_invaders", 1500, out=out / "killed", ray=address, batch_size=6, rollout_steps=40
    )
    RayWorkers.play = play
    if len(process_ids) == 4:
        print("actors were killed and came back")

    options = [
        "--steps=1500",
        "--batch-size=6",
        "--rollout-steps=40",
        "--threads=2",
        f"--ray={address}",
    ]
    status = cli.main(["explore", "space_invaders", f"--out={out / 'command'}", *options])

    another_job = ray.remote(num_cpus=1)(type("Job", (), {"start": lambda _: None})).remote()
    ray.get(another_job.start.remote())
    workers.SECONDS_FOR_ANOTHER_ACTOR = 1
    fastale.explore(
        "space_invaders", 1500, out=out / "busy", ray=address, batch_size=6, rollout_steps=40
    )
    ray.shutdown()
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
