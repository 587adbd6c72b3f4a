from typing import Any

from typing_extensions import disjoint_base

from fastale._ale import Interface
from fastale._ale.catalog import Game
from fastale._ale.exact import ExactEmulator, Snapshot
from fastale._ale.rom import Rom
from fastale._ale.snapshots import StoredSnapshot
from fastale._episode.moment import Moment
from fastale._episode.outcome import OutcomeSpec
from fastale._episode.randomness import Randomness
from fastale._episode.stored import StoredMoment
from fastale._observe.observer import Observer
from fastale.config import Config

@disjoint_base
class Episode:
    config: Config
    rom: Rom
    observer: Observer
    cell: Observer | None
    randomness: Randomness
    spec: OutcomeSpec
    action_count: int
    continuous_threshold: float | None
    shows: bool
    started: bool
    new_game: bool
    resumes: bool
    settings: tuple[int, int]
    reset_frames: int
    episode_frame_number: int
    ale: Interface
    log: bytes | None
    def __init__(
        self,
        game: Game,
        config: Config,
        emulator: ExactEmulator | None = None,
        observer: Observer | None = None,
    ) -> None: ...
    def limit_episodes(self, steps: int) -> None: ...
    def keep_showing(self) -> None: ...
    def forget_lost_life(self) -> None: ...
    def reseed(self, seed: int) -> None: ...
    def prepare_reset(self, seed: int | None, noops: int | None) -> None: ...
    def start_log(self, so_far: bytes = b"") -> None: ...
    def save(self) -> Moment: ...
    def load_generator(self, state: dict[str, Any] | None, seed: int | None) -> None: ...
    def check(self, moment: Moment) -> None: ...
    def take_in(self, stored: StoredMoment) -> Moment: ...
    def load(self, moment: Moment, with_twister: bool) -> None: ...
    def save_randomness(self) -> dict[str, Any]: ...
    def load_randomness(self, saved: dict[str, Any]) -> None: ...
    def nbytes(self) -> int: ...
    def snapshot(self) -> Snapshot: ...
    def check_snapshot(self, pair: StoredSnapshot) -> None: ...
