"""Where rollouts run: on this machine's threads, or on Ray actors that each have their own."""

import weakref
from collections.abc import Sequence
from typing import Any

from fastale._base.errors import import_extra
from fastale.exploration.archive import Archive
from fastale.exploration.settings import Settings
from fastale.exploration.tasks import Record, Result, Task

_RETRIES = 10  # of one task, so that an actor that always crashes ends the run
SECONDS_FOR_ANOTHER_ACTOR = 10.0


class Worker:
    def __init__(
        self, settings: Settings, num_threads: int, root_state: bytes = b"", stores: bool = True
    ) -> None:
        self.rollouts = settings.rollouts(num_threads, root_state)
        self.rollouts.stores = stores
        self._stop_threads = weakref.finalize(self, self.rollouts.close)
        self._knows_archive = False

    def close(self) -> None:
        self._stop_threads.detach()  # once Python is exiting, calling it would do nothing
        self.rollouts.close()

    def play(self, tasks: Sequence[Task], archive: Archive, changed: list[Record]) -> list[Result]:
        records = changed if self._knows_archive else archive._records()
        return self.learn_and_play(tasks, records, True)[0]

    def learn_and_play(
        self, tasks: Sequence[Task], records: list[Record], complete: bool
    ) -> tuple[list[Result], bool]:
        """Learns the records, which are all of the archive's if `complete`, and plays the tasks.

        Also tells whether it has ever had them all. Until then it keeps more states than it
        needs to, and the archive drops the extra ones, so the result is the same.
        """
        self.rollouts.learn(records)
        self._knows_archive |= complete
        return self.rollouts.play(tasks), self._knows_archive


class RayWorkers:
    """One actor for every `num_threads` free CPUs. Ray places, restarts and retries."""

    def __init__(
        self, settings: Settings, num_threads: int, address: str, root_state: bytes = b""
    ) -> None:
        self._ray = ray = import_extra("ray", "ray")
        self._connected_here = not ray.is_initialized()
        if self._connected_here:
            ray.init(address=address)
        cpus = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        count = min(sum(each // num_threads for each in cpus), settings.batch_size)
        self._actors: list[Any] = []
        if not count:
            self.close()
            raise ValueError(f"no node of the Ray cluster has num_threads={num_threads} CPUs")
        actor = ray.remote(num_cpus=num_threads, max_restarts=-1, max_task_retries=_RETRIES)(Worker)
        self._actors = [actor.remote(settings, num_threads, root_state) for _ in range(count)]
        try:
            self._drop_actors_that_do_not_start()
        except BaseException:
            self.close()
            raise
        self._informed = [False] * len(self._actors)

    def _drop_actors_that_do_not_start(self) -> None:
        """Others may hold some CPUs. Ray's count of the free ones lags, and is not by node."""
        waiting = {actor.learn_and_play.remote([], [], False): actor for actor in self._actors}
        timeout = None
        while waiting and (started := self._ray.wait(list(waiting), timeout=timeout)[0]):
            del waiting[started[0]]
            timeout = SECONDS_FOR_ANOTHER_ACTOR
        for actor in waiting.values():
            self._ray.kill(actor)
            self._actors.remove(actor)

    def play(self, tasks: Sequence[Task], archive: Archive, changed: list[Record]) -> list[Result]:
        count = len(self._actors)
        news = self._ray.put(changed)
        everything = None if all(self._informed) else self._ray.put(archive._records())
        calls = [
            actor.learn_and_play.remote(tasks[i::count], news if knows else everything, not knows)
            for i, (actor, knows) in enumerate(zip(self._actors, self._informed, strict=True))
        ]
        replies = self._ray.get(calls)
        self._informed = [informed for _, informed in replies]
        return [replies[i % count][0][i // count] for i in range(len(tasks))]

    def close(self) -> None:
        for actor in self._actors:
            self._ray.kill(actor)
        if self._connected_here:
            self._ray.shutdown()
