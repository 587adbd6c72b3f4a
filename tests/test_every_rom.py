"""Parity and exact restores on each of the ROMs."""

import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import fastale
from fastale._ale import catalog
from fastale._ale.calls import emulator_for

from references import gymnasium_stack
from support import (
    EVERY_FRAME,
    PLAIN,
    assert_agree,
    assert_same,
    bare_ale,
    digest,
    env_on,
    play,
    random_actions,
)

WITHOUT_NOOP = ("backgammon", "video_checkers")  # Gymnasium refuses no-ops there
STEPS_AHEAD = 6
BUSY_SCREENS = ("turmoil", "yars_revenge")

pytestmark = pytest.mark.slow


def play_on_ale():
    os.environ["FASTALE_ENGINE"] = "ale"


@pytest.fixture(scope="module")
def elsewhere():
    """Another process, in which ALE runs the frames. So checkpoints cross that border too."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, play_on_ale) as process:
        yield process


def assert_parity(emulator, thorough):
    game = emulator.rom.game.name
    noops = {"noop_max": 0} if game in WITHOUT_NOOP else {}
    limit = {"max_num_frames_per_episode": 18_002 if thorough else 3002}
    ours, theirs = env_on(emulator, **noops, **limit), gymnasium_stack(game, noops, **limit)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.get_action_meanings() == theirs.unwrapped.get_action_meanings()
    assert_agree(ours, theirs, 6000 if thorough else 850, seed=1)
    if thorough:
        assert_agree(ours, theirs, 100, seed=2)


def frame_by_frame(env, actions):
    return [digest(play(env, [action])) for action in actions]


def futures(emulator, options, actions, checkpoints):
    """For each checkpoint, what its restore shows, and what each of the next steps does."""
    env = env_on(emulator, **options)
    return [
        (digest(env.restore_state(saved)), frame_by_frame(env, actions[step:][:STEPS_AHEAD]))
        for step, saved in checkpoints
    ]


def restore_elsewhere(game, plays):
    """The first checkpoint goes into an emulator that has never played."""
    emulator = emulator_for(catalog.named(game))
    restored = [futures(emulator, *each) for each in plays]
    undisturbed = []
    for options, actions, _ in plays:
        (env := env_on(emulator, **options)).reset(seed=5)
        undisturbed.append(frame_by_frame(env, actions))
    return restored, undisturbed


def play_and_clone(emulator, options, steps, wanted):
    """Gives the actions, each step's digest, and (step, checkpoint, what it shows) for some."""
    env = env_on(emulator, **options)
    actions = np.repeat(random_actions(env, steps, 3), 4)[: steps + STEPS_AHEAD]
    observation, info = env.reset(seed=5)
    del info["seeds"]
    digests, saved, ended = [], [], False
    for step, action in enumerate(actions):
        if step < steps and (wanted(step) or ended):
            saved.append((step, env.clone_state(), digest((observation, info))))
        seen = play(env, [action])
        digests.append(digest(seen))
        ended, observation, info = len(seen) > 1, seen[-1][0][0], seen[-1][0][-1]
    return actions, digests, [saved[i] for i in np.random.default_rng(0).permutation(len(saved))]


def assert_a_relay_equals_ale(game, frames):
    """Nobody looks while a game passes from env to env, so undrawn frames travel with it."""
    ale, rng = bare_ale(game), np.random.default_rng(0)
    options = PLAIN | {"frame_skip": 1, "render_mode": "rgb_array"}
    envs = [fastale.Env(game, "ram", **options) for _ in range(3)]
    env, codes = envs[0], ale.getMinimalActionSet()
    env.reset(seed=0), ale.reset_game()
    for action in np.repeat(random_actions(env, frames // 6), 6):
        assert env.step(action)[1:3] == (ale.act(codes[action]), ale.game_over())
        if ale.game_over():
            return
        if rng.random() < 0.3:
            saved, env = env.clone_state(), envs[rng.integers(3)]
            env.restore_state(pickle.loads(pickle.dumps(saved)) if rng.random() < 0.05 else saved)
        if rng.random() < 0.1:
            assert_same((env.render(), env.ram()), (ale.getScreenRGB(), ale.getRAM()))


@pytest.mark.parametrize("game", catalog.names())
def test_every_rom(game, elsewhere, thorough):
    emulator = emulator_for(catalog.named(game))
    limit, frames, every = (1000, 1200, 7) if thorough else (200, 220, 11)
    cases = [
        ({"max_steps": 20}, 18, lambda step: step == 17),  # its future has a reset
        (
            EVERY_FRAME | {"noop_max": 0, "max_num_frames_per_episode": limit},
            frames,
            lambda step: step % every == 0 or step < (40 if thorough else 3),
        ),
    ]
    played = [play_and_clone(emulator, *case) for case in cases]
    plays = [
        (options, actions, [each[:2] for each in saved])
        for (options, *_), (actions, _, saved) in zip(cases, played, strict=True)
    ]
    answer = elsewhere.submit(restore_elsewhere, game, plays)
    _, usual = plays[0][-1][0]
    assert len(usual.to_bytes()) < (24_000 if game in BUSY_SCREENS else 16_000)
    restored_here = [futures(emulator, *each) for each in plays]
    unplayed = emulator_for(catalog.named(game))
    from_files = [futures(unplayed, *pickle.loads(pickle.dumps(each))) for each in plays]

    restored, undisturbed = answer.result()
    assert undisturbed == [digests for _, digests, _ in played], "cloning changed the game"
    expected = [
        [(shown, digests[step:][:STEPS_AHEAD]) for step, _, shown in saved]
        for _, digests, saved in played
    ]
    assert restored == expected and restored_here == expected and from_files == expected
    assert_a_relay_equals_ale(game, 10_000 if thorough else 400)
    assert_parity(emulator, thorough)  # last, because it is skipped off x86-64
