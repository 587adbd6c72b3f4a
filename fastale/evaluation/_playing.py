"""evaluate(): its arguments and its protocol."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fastale._ale.about import build_info
from fastale._base import checks
from fastale._base.storage import files
from fastale._base.threads.fork_safe import ProgressBar
from fastale._envs import media
from fastale._envs.env import Env, guarded_episode, render_fps
from fastale._envs.vector.env import VectorEnv, core_of
from fastale._episode.games import GameName, find
from fastale._options.config import MAX_ENVS, Config
from fastale._options.presets import configure
from fastale.evaluation._result import Evaluation
from fastale.evaluation._tournament import Game, Policy, Tournament

MAX_EPISODES = 1_000_000
_FRAME_LIMIT = 108_000  # the reference scores'
_VERSIONS = ("fastale", "engine", "ale_py", "gymnasium", "numpy", "python")


def _for_whole_games(preset: str | Config, options: dict[str, Any]) -> dict[str, Any]:
    config, options = configure(preset, options), dict(options)
    if config.life_loss == "restart":
        options["life_loss"] = "ignore"
    if config.full_action_space and options.get("full_action_space") != "legal":
        options["full_action_space"] = "all"
    if not (config.max_num_frames_per_episode or config.max_steps):
        options.setdefault("max_num_frames_per_episode", _FRAME_LIMIT)  # a policy can stall
    return options


def _write_video(path: Path, env: Env, game: Game) -> None:
    """Plays the game again. Only now is its length known, and so which steps to show."""
    every = media.steps_per_frame(game.steps)

    def pictures() -> Iterator[media.Picture]:
        env.reset(seed=game.seed)
        yield media.steady_screen(env)
        for step, action in enumerate(game.actions or (), 1):
            terminated = env.step(action)[2]
            if step % every == 0 or step == game.steps:
                yield media.steady_screen(env)
            if terminated:
                env.reset()

    fps = render_fps(guarded_episode(env).episode)
    media.write_video(path, pictures(), fps / min(every, 4))


def evaluate(
    policy: Policy,
    games: GameName | Iterable[GameName],
    episodes: int = 10,
    preset: str | Config = "gymnasium",
    *,
    seed: int | None = 0,
    num_envs: int = 64,
    num_threads: int | None = None,
    progress: bool = True,
    video_dir: files.PathName | None = None,
    videos: int = 1,
    **options: Any,
) -> Evaluation:
    """Plays `episodes` whole games of each title, under Env's presets and options.

    `policy(observations, games)` gives an action for each row of a batch that never changes its
    size or its titles. If it has a parameter `first`, that flags the rows where a game starts.
    Game k of each title is reset with the seed `seed * episodes + k`.
    """
    if not callable(policy):
        raise TypeError(f"policy must be a function of observations and games, not {policy!r}")
    if isinstance(games, str) and (suite := re.fullmatch(r"(?i)atari[-_ ]?(57|26|5)", games)):
        raise ValueError(f"{games!r} is no game; pass fastale.evaluation.ATARI_{suite[1]}")
    titles = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    names = [find(title).name for title in titles]
    if not titles or len(set(names)) < len(titles):
        raise ValueError(f"games must name at least one title, and each once, not {titles}")
    episodes = checks.integer("episodes", episodes, 1, MAX_EPISODES)
    seed = secrets.randbits(32) if seed is None else checks.integer("seed", seed, 0)
    each = min(episodes, max(1, checks.integer("num_envs", num_envs, 1, MAX_ENVS) // len(titles)))
    hidden, options = not checks.flag("progress", progress), _for_whole_games(preset, options)
    videos, steps = min(checks.integer("videos", videos, 0), episodes), 0
    if video_dir is None and videos > 1:
        raise ValueError(f"videos={videos} needs a video_dir")

    def show(more_steps: int) -> None:
        nonlocal steps
        steps += more_steps
        bar.set_postfix_str(f"{steps:,} steps", refresh=False)
        bar.update(tournament.finished - bar.n)

    with VectorEnv(
        titles,
        each * len(titles),
        preset,
        num_threads=num_threads,
        autoreset_mode="Disabled",
        **options,
    ) as envs:
        paths = {}
        if video_dir is not None:
            paths = {
                (name, k): Path(video_dir, f"{name}-{k}.gif")
                for name in names
                for k in range(videos)
            }
            Path(video_dir).mkdir(parents=True, exist_ok=True)
        for path in paths.values():
            media.check_output(path, ".gif")
        protocol = {one.rom.game.name: one.config for one in core_of(envs).episodes}
        seeds = range(seed * episodes, (seed + 1) * episodes)
        tournament = Tournament(envs, seeds, videos if paths else 0)
        with ProgressBar(
            total=episodes * len(titles), unit=" games", miniters=0, smoothing=0, disable=hidden
        ) as bar:
            tournament.play(policy, show)

    played, build = tournament.games, build_info()
    for (name, k), path in ProgressBar(paths.items(), unit=" videos", disable=hidden or not paths):
        _write_video(path, Env(titles[names.index(name)], preset, **options), played[name][k])
    return Evaluation(
        scores={name: np.array([game.score for game in played[name]]) for name in names},
        lengths={name: np.array([game.steps for game in played[name]], np.int64) for name in names},
        distinct={
            name: len({(g.steps, g.score, g.checksum) for g in played[name]}) for name in names
        },
        preset=preset if isinstance(preset, str) else None,
        protocol=protocol,
        seed=seed,
        versions={name: build[name] for name in _VERSIONS},
    )
