import pytest

import fastale

from support import assert_same

pytestmark = pytest.mark.slow


@pytest.fixture
def torchrl():
    return pytest.importorskip("torchrl.envs")


def test_gym_env_keeps_the_step(torchrl):
    env = torchrl.GymEnv("fastale/Breakout-v5", categorical_action_encoding=True)
    env.set_seed(0)
    run = env.rollout(20)
    plain = fastale.Env("breakout")
    plain.reset(seed=0)
    plain.reset()  # as TorchRL's rollout does after set_seed
    expected = plain.rollout(run["action"].numpy()).observations
    assert_same(run["next", "observation"].numpy(), expected)


def test_another_step_is_refused_with_what_to_use(torchrl):
    with pytest.raises(TypeError, match=r"GymWrapper\(fastale.Env\(game, frame_skip=3\)\)"):
        torchrl.GymEnv("fastale/Breakout-v5", frame_skip=3)
    env = torchrl.GymWrapper(fastale.Env("breakout", frame_skip=3, noop_max=0))
    env.rollout(5)
    assert env.unwrapped.ale.getEpisodeFrameNumber() == 15
