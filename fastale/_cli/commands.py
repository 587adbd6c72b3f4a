"""The `fastale` command."""

import argparse
import dataclasses
import sys
import textwrap
import time
from collections.abc import Iterator, Sequence
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from fastale import _patch
from fastale._ale import builds, catalog, lockstep
from fastale._ale.about import __version__, build_info
from fastale._ale.catalog import HOW_TO_GET_ROMS
from fastale._base.checks import integer
from fastale._base.storage import files
from fastale._cli import values
from fastale._emulator.engines import why_on_ale
from fastale._envs import media
from fastale._envs.demos.demo import Demo
from fastale._envs.env import Env, guarded_episode, render_fps
from fastale._episode import games
from fastale._options.config import Config
from fastale._options.describe import describe
from fastale._options.presets import PRESETS, configure
from fastale.exploration import Settings, explore, folder
from fastale.exploration.settings import OPTIONS as EXPLORE_OPTIONS


def _run(args: argparse.Namespace) -> None:
    _patch.run(args.arguments)


def _rollout(args: argparse.Namespace) -> None:
    if args.video:
        media.check_output(args.video, ".gif")
    env = Env(args.game, args.preset, **dict([*args.set, ("episode_in_info", True)]))
    observation, info = env.reset(seed=args.seed)
    rng, every = np.random.default_rng(args.seed), media.steps_per_frame(args.steps)
    actions = len(env.get_action_meanings())
    env.action_space.seed(args.seed)
    scores: list[float] = []
    seconds = 0.0

    def play() -> Iterator[media.Picture]:
        nonlocal observation, info, seconds
        for step in tqdm(range(args.steps), unit=" steps"):
            if args.video and step % every == 0:
                yield media.panels(env, observation)
            continuous = env.config.continuous
            action = env.action_space.sample() if continuous else int(rng.random() * actions)
            began = time.perf_counter()
            observation, _, terminated, truncated, info = env.step(action)
            if "episode" in info:
                scores.append(info["score"])
            if terminated or truncated:
                observation, info = env.reset()
                if info["game_over"]:  # during the reset after a lost life
                    scores.append(info["score"])
                    info["score"] = 0
            seconds += time.perf_counter() - began

    if args.video:
        media.write_video(args.video, play(), render_fps(guarded_episode(env).episode) / every)
    else:
        list(play())
    build = build_info()
    print(
        f"{env.game}: {args.steps:,} steps at {args.steps / seconds:,.0f} steps/s, resets included "
        f"({build['engine']} engine, {build['kernels']} kernels)"
    )
    if scores:
        print(
            f"scores of {len(scores)} finished game(s): mean {np.mean(scores):.1f}, "
            f"lowest {min(scores):g}, highest {max(scores):g}"
        )
    print(f"score of the unfinished game: {info['score']:g}")


def _verify(args: argparse.Namespace) -> None:
    chosen = [games.find(game) for game in args.games or catalog.names_at_hand()]
    if not chosen:
        raise ValueError(f"there is nothing to verify: no ROM was found; {HOW_TO_GET_ROMS}")
    seed = integer("--seed", args.seed, 0, 2**31 - 1)
    if fault := why_on_ale():
        raise ValueError(f"there is nothing to verify: the engine is off, because {fault}")
    reasons = {game: reason for game in chosen if (reason := builds.why_different(game))}
    playable = [game for game in chosen if game not in reasons]
    if not playable:
        raise ValueError(f"there is nothing to verify here, because {reasons[chosen[0]]}")
    tallies = []
    with tqdm(total=len(playable) * args.frames, unit=" frames", unit_scale=True) as bar:
        for game in playable:
            bar.set_description_str(game.name)
            pair = lockstep.lockstep_of(game, seed)
            tallies.append(lockstep.play(pair, args.frames, seed, bar.update))
            bar.write(f"{game.name}: {tallies[-1]}")
            if found := " and ".join(builds.differences(game)):
                bar.write(f"  ALE itself {found} here; Env stays as on x86-64 Linux")
    for game, reason in reasons.items():
        print(f"{game.name}: left out, because {reason}")
    print(f"no difference in RAM, screen, reward or state: {lockstep.total(tallies)}")


def _presets(args: argparse.Namespace) -> None:
    for name in args.names or PRESETS:
        words = describe(configure(name, dict(args.set)))
        print(
            name,
            textwrap.fill(words, 88, initial_indent="  ", subsequent_indent="  "),
            "",
            sep="\n",
        )


def _options(_: argparse.Namespace) -> None:
    for field in dataclasses.fields(Config):
        print(f"{field.name} = {field.default!r}\n    {field.metadata['help']}")


def _demo(args: argparse.Namespace) -> None:
    if args.action == "convert":
        args.out = args.out or Path(args.file).with_suffix(".fastale.demo")
        files.check_writable(args.out)
    elif args.action == "video":
        args.out = args.out or Path(args.file).with_suffix(".gif")
        media.check_output(args.out, ".gif")  # before an import's long replay
    demo = Demo.load(args.file, args.game, truncate=args.truncate)
    summary = f"{len(demo)} steps, score {demo.score:g}"
    if args.action == "info":
        protocol = dataclasses.asdict(demo.protocol)
        protocol["opening"] = f"{len(demo.protocol.opening)} frames"
        for name, value in {"steps": len(demo), "score": f"{demo.score:g}", **protocol}.items():
            print(f"{name}: {value}")
    elif args.action == "verify":
        demo.verify()
        print(f"{args.file} replays exactly: {summary}")
    else:
        if args.action == "convert":
            demo.save(args.out)
        else:
            demo.verify()
            media.write_demo_video(args.out, demo)
        print(f"wrote {args.out}: {summary}")


def _explore(args: argparse.Namespace) -> None:
    given = {name: value for name in EXPLORE_OPTIONS if (value := getattr(args, name)) is not None}
    try:
        archive = explore(
            args.game,
            args.steps,
            num_threads=args.threads,
            out=args.out,
            resume=args.resume,
            overwrite=args.overwrite,
            ray=args.ray,
            progress=True,
            **given,
        )
    except KeyboardInterrupt:
        if Path(args.out, folder.ARCHIVE).exists():
            print("add --resume to go on from the saved archive", file=sys.stderr)
        raise
    demo = Demo.load(Path(args.out, folder.DEMO))
    print(
        f"{len(archive):,} cells after {archive.steps:,} steps; the best demo scores "
        f"{demo.score:g} in {len(demo):,} steps; the run is in {args.out}"
    )


def _add_explore(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game")
    add("--steps", type=values.count, default=1_000_000, help="in all, resumed ones included (1e6)")
    add("--out", type=expanduser, default="run", help="the run's folder (run)")
    add("--resume", action="store_true", help="go on with the folder's run and its settings")
    add("--overwrite", action="store_true", help="replace the folder's run")
    add(
        "--threads",
        type=values.or_none(values.whole),
        help="all cores, or with --ray, 1 for each actor",
    )
    add("--ray", metavar="ADDRESS", help="run the rollouts on this Ray cluster")
    settings: dict[str, tuple[Any, str]] = {
        "seed": (values.whole, "decides the result"),
        "batch_size": (values.whole, "rollouts between two merges"),
        "rollout_steps": (values.whole, "the most steps in a rollout"),
        "keep_action_probability": (values.number, "the chance of repeating the previous action"),
        "cell_size": (values.size, "HEIGHTxWIDTH"),
        "cell_depth": (values.whole, "a cell's pixels run from 0 to this"),
        "ram_cell": (values.ram_cell, "cells of RAM instead: ADDRESS[/DIVISOR],..."),
        "frame_skip": (values.whole, "frames in a step"),
        "mode": (values.whole, "the game's mode"),
        "difficulty": (values.whole, "the game's difficulty"),
    }
    for name, (kind, meaning) in settings.items():
        default = getattr(Settings, name)
        optional = default in (None, ())
        add(
            f"--{name.replace('_', '-')}",
            type=values.or_none(kind) if optional else kind,
            help=meaning if optional else f"{meaning} ({default})",
        )
    add(
        "--stop-on-life-loss",
        action=argparse.BooleanOptionalAction,
        help="end a rollout at a lost life (on)",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fastale", description="Fast and exact Atari.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, help: str, among: Any = commands) -> argparse.ArgumentParser:
        added: argparse.ArgumentParser = among.add_parser(name, help=help, description=help)
        added.set_defaults(run=run, action=name)
        return added

    run = command("run", _run, "run a script as Python would, with fastale under its Atari envs")
    run.usage = "fastale run [PYTHON'S OPTIONS] (SCRIPT | -m MODULE | -c CODE) [ARGUMENTS]"
    run.add_argument("arguments", nargs="+", help="whatever would follow `python`")
    rollout = command("rollout", _rollout, "play randomly, and print the speed and the scores")
    rollout.add_argument("game")
    rollout.add_argument("--steps", type=values.count, default=10_000)
    rollout.add_argument("--seed", type=values.whole, default=0)
    rollout.add_argument("--preset", type=values.word, choices=PRESETS, default="gymnasium")
    rollout.add_argument(
        "--video", type=expanduser, metavar="OUT.gif", help="screen, observation and cell"
    )
    presets = command("presets", _presets, "describe each preset in words")
    presets.add_argument("names", type=values.word, nargs="*", metavar="PRESET")
    for each in (rollout, presets):
        each.add_argument(
            "--set",
            type=values.assignment,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="change an option; `fastale options` lists them",
        )
    verify = command("verify", _verify, "play the engine and ALE in lockstep, and compare them")
    verify.add_argument("games", nargs="*", metavar="GAME", help="by default, all that are there")
    verify.add_argument("--frames", type=values.count, default=2000, help="for each game (2000)")
    verify.add_argument("--seed", type=values.whole, default=0)
    command("options", _options, "list the options of Env")
    _add_explore(command("explore", _explore, "find a demo with Go-Explore"))

    actions = command("demo", _demo, "work with demo files").add_subparsers(
        required=True, metavar="ACTION"
    )
    for name, help, writes in (
        ("info", "print a demo's protocol and score", False),
        ("verify", "replay a demo, and name the first step that differs", False),
        ("convert", "write a demo in fastale's format", True),
        ("video", "write a demo as a GIF", True),
    ):
        action = command(name, _demo, help, actions)
        action.add_argument("file", type=expanduser)
        if writes:
            action.add_argument(
                "out", type=expanduser, nargs="?", help="by default, beside the file"
            )
        action.add_argument("--game", help="for files that do not name theirs")
        if name == "verify":
            action.set_defaults(truncate=False)
        else:
            action.add_argument("--truncate", action="store_true", help="keep what replays")
    return parser


def _parsed(argv: list[str]) -> argparse.Namespace:
    if argv[:1] == ["run"] and argv[1:2] not in ([], ["-h"], ["--help"]):
        return argparse.Namespace(run=_run, arguments=argv[1:])  # argparse would take out a "--"
    return _parser().parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parsed(sys.argv[1:] if argv is None else list(argv))
    try:
        args.run(args)
    except (ImportError, OSError, TypeError, ValueError) as error:
        print(f"fastale: error: {error}", file=sys.stderr)
        return 1
    except MemoryError as error:
        print(f"fastale: error: out of memory: {error}".removesuffix(": "), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("fastale: interrupted", file=sys.stderr)
        return 130
    return 0
