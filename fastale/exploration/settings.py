"""What decides an exploration's result. Threads and clusters do not."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from fastale._ale import catalog
from fastale._base import checks
from fastale._base.threads.building import build_all
from fastale._emulator.emulator import RAM_BYTES, rom_of
from fastale._episode.episode import Episode, RamCell, ScreenCell
from fastale._options.config import CELL_SIZE, Config
from fastale._options.presets import PRESETS
from fastale.exploration.explorer import Explorer

_MOST_STEPS_IN_A_BATCH = 10**8


def _ram_cell(value: Any) -> tuple[tuple[int, int], ...]:
    """(address, divisor) pairs, from a dict or from a list of pairs and bare addresses."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if not checks.is_sequence(value):
        raise TypeError(f"ram_cell must be a dict of address: divisor, not {value!r}")
    pairs = [item if checks.is_sequence(item) else (item, 1) for item in value]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"ram_cell needs (address, divisor) pairs, not {value!r}")
    return tuple(
        (
            checks.integer("a ram_cell address", address, 0, RAM_BYTES - 1),
            checks.integer("a ram_cell divisor", divisor, 1, 255),
        )
        for address, divisor in pairs
    )


@dataclasses.dataclass(frozen=True)
class Settings:
    game: str
    seed: int = 0
    batch_size: int = 32
    rollout_steps: int = 100
    keep_action_probability: float = 0.95
    stop_on_life_loss: bool = True
    cell_size: tuple[int, int] = CELL_SIZE
    cell_depth: int = 8
    ram_cell: tuple[tuple[int, int], ...] = ()
    frame_skip: int = 4
    mode: int | None = None
    difficulty: int | None = None

    def __post_init__(self) -> None:
        config = self.config
        checked = {
            **{name: getattr(config, name) for name in self._game_options()},
            "game": catalog.named(self.game).name,
            "seed": checks.integer("seed", self.seed, 0),
            "batch_size": checks.integer("batch_size", self.batch_size, 1, 10**5),
            "rollout_steps": checks.integer("rollout_steps", self.rollout_steps, 1, 10**5),
            "keep_action_probability": checks.number(
                "keep_action_probability", self.keep_action_probability, 0, 1
            ),
            "stop_on_life_loss": checks.flag("stop_on_life_loss", self.stop_on_life_loss),
            "ram_cell": () if self.ram_cell is None else _ram_cell(self.ram_cell),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.cell_size is None:
            raise ValueError("cell_size must be (height, width); for cells of RAM, pass ram_cell")
        if self.ram_cell and (self.cell_size, self.cell_depth) != (
            Settings.cell_size,
            Settings.cell_depth,
        ):
            raise ValueError(
                "ram_cell replaces the screen's cell; leave out cell_size and cell_depth"
            )
        if self.batch_size * self.rollout_steps > _MOST_STEPS_IN_A_BATCH:
            raise ValueError(f"batch_size times rollout_steps is above {_MOST_STEPS_IN_A_BATCH}")

    def _game_options(self) -> dict[str, Any]:
        names = ("cell_size", "cell_depth", "frame_skip", "mode", "difficulty")
        return {name: getattr(self, name) for name in names}

    @property
    def config(self) -> Config:
        """The Config under which an Env follows the archive's paths."""
        return PRESETS["go_explore"].replace(**self._game_options())

    def rollouts(self, num_threads: int, root_state: bytes = b"") -> Explorer:
        episodes = build_all(lambda _: self._episode(), num_threads, num_threads, Episode.nbytes)
        return Explorer(episodes, root_state)

    def _episode(self) -> Episode:
        """One whose observations are the cells."""
        game = catalog.named(self.game)
        life_loss = "restart" if self.stop_on_life_loss else "ignore"
        cell = (
            RamCell(self.ram_cell)
            if self.ram_cell
            else ScreenCell(rom_of(game), self.cell_size, self.cell_depth)
        )
        config = self.config.replace(cell_size=None, life_loss=life_loss)
        return Episode(game, config, observer=cell)


OPTIONS = tuple(field.name for field in dataclasses.fields(Settings))[1:]
