"""Demos: a game's actions, with all that it takes to play them again."""

from __future__ import annotations

import dataclasses
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._base.storage import files
from fastale._base.storage.container import Format
from fastale._base.threads.fork_safe import cached_property
from fastale._emulator.emulator import rollover_of
from fastale._envs.demos import importing
from fastale._envs.demos.protocol import DemoProtocol, frame_codes, play
from fastale._envs.demos.seek_cache import SeekCache
from fastale._episode import games
from fastale._episode.episode import Episode, GuardedEpisode, is_game_over, ram_hash
from fastale._options.config import Config, checked_noops

FORMAT = Format("demo", 1)
MAX_FRAMES = 1 << 26  # 13 days of play


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _matching_steps(recorded: NDArray[Any], replayed: NDArray[Any]) -> int:
    """For how many steps a replay, which may have ended early, keeps to the record."""
    differing = np.flatnonzero(recorded[: len(replayed)] != replayed)
    return int(differing[0]) if len(differing) else len(replayed)


def _describe_difference(step: int, recorded: NDArray[Any], replayed: NDArray[Any]) -> str:
    """Says what differs at a step, given the recorded and the replayed rewards."""
    if step >= len(replayed):
        what = "the game is already over"
    elif recorded[step] != replayed[step]:
        what = f"the reward is {replayed[step]:g} instead of {recorded[step]:g}"
    else:
        what = "the RAM is not the recorded one"
    score = recorded[:step].sum()
    return f"the demo does not replay: at step {step}, with {score:g} points, {what}"


class Demo:
    """A recorded game. Make one with `record`, `load` or a `DemoRecorder`.

    `actions[i]`, held for `frame_skip` frames without stickiness, earns `rewards[i]`, and
    `returns[i]` is the score after it.
    """

    def __init__(
        self, protocol: DemoProtocol, actions: ArrayLike, rewards: ArrayLike, ram_hashes: ArrayLike
    ) -> None:
        self.protocol = protocol
        self.actions = _frozen(checks.indices("actions", actions, len(protocol.action_codes)))
        self.rewards = _frozen(np.array(rewards, np.float64))
        self.ram_hashes = _frozen(np.array(ram_hashes, np.uint32))
        if not self.actions.shape == self.rewards.shape == self.ram_hashes.shape == (len(self),):
            raise ValueError(
                f"the demo has {len(self)} actions, {self.rewards.size} rewards and "
                f"{self.ram_hashes.size} RAM hashes"
            )
        if len(self) * protocol.frame_skip > MAX_FRAMES or not (abs(self.rewards) < 2**53).all():
            raise ValueError(f"a demo has at most {MAX_FRAMES} frames, and finite rewards")
        self._cache = SeekCache()

    @property
    def game(self) -> str:
        return self.protocol.game

    @property
    def frame_skip(self) -> int:
        return self.protocol.frame_skip

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        """The score before each step and at the end. It is the rewards' sum until a rollover."""
        points = self.rewards.copy()
        if np.cumsum(points).max(initial=0) >= rollover_of(self.game) / 2:
            steps, _, replayed = self._replay()
            points[:steps] = replayed[:steps]
        return _frozen(np.concatenate([[0.0], np.cumsum(points)]))

    @property
    def returns(self) -> NDArray[np.float64]:
        return self._scores[1:]

    @property
    def score(self) -> float:
        return float(self._scores[-1])

    @cached_property
    def _codes(self) -> NDArray[np.uint8]:
        return frame_codes(self.protocol, self.actions)

    @property
    def env_options(self) -> dict[str, Any]:
        """The options under which an Env takes this demo's actions."""
        names = ("frame_skip", "full_action_space", "mode", "difficulty")
        return {name: getattr(self.protocol, name) for name in names}

    def __len__(self) -> int:
        return self.actions.size

    def __repr__(self) -> str:
        return f"<Demo of {self.game}, {len(self)} steps, score {self.score:g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    @classmethod
    def record(
        cls,
        game: games.GameName,
        actions: ArrayLike,
        *,
        seed: int = 0,
        noops: int | None = None,
        preset: str | Config = "go_explore",
        **options: Any,
    ) -> Demo:
        """Plays the actions as an Env with these options would, until its episode ends."""
        guarded = GuardedEpisode(Episode(*games.resolve(game, preset, options)))
        recording = Recording(guarded, checks.integer("seed", seed, 0))
        guarded.reset(seed, checked_noops(guarded.episode.config, noops))
        recording.end_opening()
        guarded.rollout(actions, False)
        return recording.demo()

    def verify(self) -> None:
        """Replays the demo, and raises a ValueError that names the first step that differs."""
        step, rewards, _ = self._replay()
        if step < len(self):
            raise ValueError(_describe_difference(step, self.rewards, rewards))

    def _replay(self) -> tuple[int, NDArray[Any], NDArray[Any]]:
        """How many steps replay as they were recorded, and the replay's rewards and points."""
        rewards, points, hashes = play(self.protocol, self.actions)
        steps = _matching_steps(self.rewards, rewards), _matching_steps(self.ram_hashes, hashes)
        return min(steps), rewards, points

    def _cut(self, steps: int) -> Demo:
        kept = slice(steps)
        return Demo(self.protocol, self.actions[kept], self.rewards[kept], self.ram_hashes[kept])

    def to_bytes(self) -> bytes:
        parts = {
            "actions": self.actions.astype("u1").tobytes(),
            "rewards": self.rewards.astype("<f8").tobytes(),
            "ram_hashes": self.ram_hashes.astype("<u4").tobytes(),
        }
        return FORMAT.pack(dataclasses.asdict(self.protocol), parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Demo:
        with FORMAT.unpack(data) as (fields, parts):
            return cls(
                DemoProtocol(**fields),
                np.frombuffer(parts["actions"], "u1"),
                np.frombuffer(parts["rewards"], "<f8"),
                np.frombuffer(parts["ram_hashes"], "<u4"),
            )

    def save(self, path: files.PathName) -> None:
        files.write(path, self.to_bytes())

    @classmethod
    def load(
        cls, path: files.PathName, game: games.GameName | None = None, *, truncate: bool = False
    ) -> Demo:
        """Reads a fastale demo, or imports a pickled one from rlcode or atari-reset.

        `game` is for files that do not name theirs. An import is replayed, and raises if it
        goes astray. `truncate=True` replays any demo, and keeps the part before that.
        """
        truncate = checks.flag("truncate", truncate)
        if (pickled := importing.read(path)) is not None:
            return _imported(pickled, Path(path), game, truncate)
        demo = cls.from_bytes(FORMAT.read(path))
        if game is not None and games.find(game).md5 != demo.protocol.rom_md5:
            raise ValueError(f"{path} is a demo of {demo.game}, not of {game}")
        return demo._cut(demo._replay()[0]) if truncate else demo


def script_of(demo: Demo) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """Each frame's action code, and the score before each step. Its envs share the arrays."""
    return demo._codes, demo._scores


def as_demo(demo: object) -> Demo:
    if not isinstance(demo, Demo):
        raise TypeError(f"expected a Demo, not {type(demo).__name__}; Demo.load reads a file")
    return demo


def playable(demo: Demo) -> Demo:
    if not len(as_demo(demo)):
        raise ValueError("the demo has no steps to start from")
    if not demo.rewards.any():
        warnings.warn("the demo never scores, so any policy will keep up with it", stacklevel=3)
    return demo


def _imported(
    pickled: importing.Pickled, path: Path, game: games.GameName | None, truncate: bool
) -> Demo:
    """Replays a pickled demo, and holds it to its recorded rewards."""
    actions, rewards = pickled.actions, pickled.rewards
    if len(actions) != len(rewards) and not truncate:
        raise ValueError(
            f"{path} is inconsistent: it has {len(actions)} actions but {len(rewards)} rewards"
        )
    actions, rewards = actions[: len(rewards)], rewards[: len(actions)]
    name = importing.game_of(path, pickled.game, game)
    try:
        demo = Demo.record(
            name,
            actions,
            seed=pickled.seed,
            frame_skip=pickled.frame_skip,
            repeat_action_probability=pickled.stickiness,
            max_num_frames_per_episode=MAX_FRAMES,
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be played as {name}: {error}") from error

    per_step = int(pickled.frame_skip) // demo.frame_skip  # sticky play is recorded by the frame
    replayed = np.bincount(np.arange(len(demo)) // per_step, demo.rewards)
    step = _matching_steps(rewards, replayed)
    if step == len(rewards):
        return demo
    if not truncate:
        raise ValueError(
            f"{path}: {_describe_difference(step, rewards, replayed)}; "
            "truncate=True (--truncate) keeps the part before it"
        )
    return demo._cut(step * per_step)


def check_recordable(config: Config) -> None:
    if config.continuous:
        raise ValueError(
            "a demo cannot hold continuous actions, as it has no paddle strengths; record with "
            "continuous=False, or keep checkpoints"
        )


class Recording:
    """Turns an episode's game into a Demo. Its next reset must be one with `seed`.

    For a copied env, pass what so_far() gave instead, and the recording goes on.
    """

    def __init__(
        self, player: GuardedEpisode, seed: int, opening: int = 0, log: bytes | None = b""
    ) -> None:
        check_recordable(player.episode.config)
        self._guarded, self._seed, self._opening = player, seed, opening
        if log is not None:
            with player as episode:
                episode.start_log(log)

    def so_far(self) -> tuple[int, int, bytes | None]:
        return self._seed, self._opening, self._guarded.episode.log

    def _log(self) -> NDArray[np.uint8]:
        log = self._guarded.episode.log
        if log is None:
            raise RuntimeError(
                "the env was restored to another moment, or reset by env.ale; reset to record again"
            )
        return np.frombuffer(log, np.uint8)

    def end_opening(self) -> None:
        self._opening = len(self._log())

    def demo(self) -> Demo:
        with self._guarded.playing() as episode:
            log, over = self._log(), is_game_over(episode)
            last_hash = ram_hash(episode)
        config, rom, codes = episode.config, episode.rom, log[self._opening :]

        # The game's last step may be short. Any other uneven step needs an action for each frame.
        skip = config.frame_skip
        steps = codes[::skip]
        even = (over or len(codes) % skip == 0) and (
            np.repeat(steps, skip)[: len(codes)] == codes
        ).all()
        if config.repeat_action_probability or not even:
            skip, steps = 1, codes
        full = config.full_action_space or not set(steps.tolist()) <= set(rom.minimal_actions)

        mode, difficulty = episode.settings
        protocol = DemoProtocol(
            game=rom.game.name,
            rom_md5=rom.game.md5,
            mode=mode,
            difficulty=difficulty,
            frame_skip=skip,
            full_action_space=full,
            action_codes=rom.actions(full),
            seed=self._seed,
            reset_stickiness=config.repeat_action_probability,
            opening=tuple(log[: self._opening].tolist()),
        )
        actions = np.searchsorted(protocol.action_codes, steps).astype(np.int64)
        rewards, _, hashes = play(protocol, actions)
        if len(hashes) != len(actions) or (len(hashes) and hashes[-1] != last_hash):
            raise RuntimeError("the recording does not replay; was env.ale used directly?")
        return Demo(protocol, actions, rewards, hashes)
