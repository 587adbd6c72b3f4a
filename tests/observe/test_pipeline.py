import shutil

import ale_py
import numpy as np
import pytest

import fastale
from fastale._episode import games

from support import PLAIN, assert_same, bare_ale, random_actions, started


@pytest.mark.parametrize("preset", ["gymnasium", "rainbow"])
def test_ones_own_loop_gives_envs_bytes(preset, either_engine):
    env, ale = fastale.Env("seaquest", preset, **PLAIN), bare_ale("seaquest")
    pipeline = fastale.Pipeline(ale, preset)
    out = np.zeros(pipeline.shape, pipeline.dtype)
    ale.reset_game()
    assert_same(pipeline.reset(), env.reset()[0])
    for action in random_actions(env, 60):
        for frame in range(4):
            ale.act(int(action))
            if frame >= 2:
                pipeline.capture()
        assert pipeline.observe(out=out) is out
        assert_same(out, env.step(action)[0])


def test_it_survives_a_reload(either_engine):
    ale = bare_ale("pong")
    pipeline = fastale.Pipeline(ale)
    ale.loadROM(games.find("breakout").path)
    ale.reset_game()
    assert_same(pipeline.reset(), started("breakout", **PLAIN).reset(seed=0)[0])
    ale.loadROM(games.find("air_raid").path)
    with pytest.raises(RuntimeError):
        pipeline.capture()


def test_bad_arguments():
    with pytest.raises(ValueError, match="loadROM"):
        fastale.Pipeline(ale_py.ALEInterface())
    with pytest.raises(TypeError, match="ALEInterface"):
        fastale.Pipeline("pong")
    with pytest.raises(TypeError, match="noop_max"):
        fastale.Pipeline(bare_ale("pong"), noop_max=0)
    pipeline = fastale.Pipeline(bare_ale("pong"))
    with pytest.raises(RuntimeError, match="reset"):
        pipeline.observe()
    good = pipeline.reset()
    for out in (good[1:], good.astype(int), good[..., ::-1], good.tolist(), [*good]):
        with pytest.raises((TypeError, ValueError), match="out must"):
            pipeline.observe(out=out)


def test_the_roms_file_may_be_gone(tmp_path):
    ale = ale_py.ALEInterface()
    ale.loadROM(shutil.copy(ale_py.roms.get_rom_path("pong"), tmp_path))
    (tmp_path / "pong.bin").unlink()
    assert_same(fastale.Pipeline(ale, size=None).reset()[0], ale.getScreenGrayscale())


@pytest.mark.parametrize("averaging", [False, True])
@pytest.mark.parametrize("game", ["seaquest", "qbert"])
def test_on_the_engine_it_misses_no_change(game, averaging):
    """Two pipelines share each emulator, and look at odd times, across restores and reloads."""

    def observations(kind):
        ale, rng, seen = kind(), np.random.default_rng(0), []
        ale.setBool("color_averaging", averaging)
        ale.setFloat("repeat_action_probability", 0)
        ale.loadROM(games.find(game).path)
        pipelines = [fastale.Pipeline(ale, size=None, pool_size=size) for size in (1, 2)]
        seen += [pipeline.reset() for pipeline in pipelines]
        state = ale.cloneState()
        for turn in range(300):
            for _ in range(rng.choice([0, 1, 2, 2, 4])):
                ale.act(int(rng.integers(18)))
            pipeline = pipelines[turn // 20 % 2]
            pipeline.capture()
            seen.append(pipeline.observe()[-1])
            if turn % 70 == 69:
                ale.reset_game() if turn % 140 == 69 else ale.restoreState(state)
            if turn == 170:
                ale.loadROM(games.find(game).path)
        return seen

    assert_same(observations(fastale.ALEInterface), observations(ale_py.ALEInterface))
