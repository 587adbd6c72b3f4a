"""New pickles name only public paths, so that modules can move without a migration."""

import copy
import pickle
import pickletools

import gymnasium
import numpy as np
import pytest

import fastale
from fastale import _migrations
from fastale.integrations import envpool
from fastale.integrations.dreamer import DreamerEnv

from support import TESTS, freeway_demo, run_python, started

PUBLIC = (fastale, fastale.ops, fastale.evaluation, fastale.exploration, envpool)


def paths_in(thing):
    arguments = [argument for _, argument, _ in pickletools.genops(pickle.dumps(thing))]
    texts = [each.partition(":")[0] for each in arguments if isinstance(each, str)]
    return {text for text in texts if text.partition(".")[0] == "fastale"}


@pytest.mark.parametrize("module", PUBLIC, ids=lambda module: module.__name__)
def test_classes_and_functions(module):
    named = list(filter(callable, (getattr(module, name) for name in module.__all__)))
    assert paths_in(named) <= {each.__name__ for each in PUBLIC}
    assert pickle.loads(pickle.dumps(named)) == named


def test_objects():
    env, demo = started("pong"), freeway_demo()
    archive = fastale.explore("pong", 100, batch_size=2)
    recorder = fastale.DemoRecorder(gymnasium.make("fastale/Pong-v5"))
    recorder.reset()
    with fastale.VectorEnv("pong", 1) as envs:
        expansion = envs.expand(env.clone_state())
    things = [
        *(env, env.config, env.clone_state(), env.rollout([0]), recorder),
        *(demo, demo.protocol, fastale.BackwardCurriculum(demo), expansion, DreamerEnv("pong")),
        *(archive, archive.settings, archive.history, list(archive.values())),
        *(fastale.FrameBuffer(2, 3), fastale.Difference(0, "reward", 0, 1), fastale.ResetNeeded()),
        fastale.evaluation.Evaluation({"pong": np.zeros(1)}),
        fastale.evaluation.REFERENCE_SCORES["pong"],
        fastale.ObservationArray((2, 2), env.observation_space).view(0),
        envpool.make_spec("Pong-v5"),
        fastale.accelerate(gymnasium.make("ALE/Pong-v5")),
    ]
    public = {each.__name__ for each in PUBLIC} | {DreamerEnv.__module__}
    assert paths_in([*things, env.ale.cloneState()]) <= public
    assert list(map(type, pickle.loads(pickle.dumps(things)))) == list(map(type, things))


def test_a_shallow_copy_of_an_accelerated_env_is_accelerated():
    game = fastale.accelerate(gymnasium.make("ALE/Pong-v5")).unwrapped
    assert isinstance(copy.copy(game).ale, fastale.ALEInterface)


@pytest.mark.parametrize(
    ("module", "name"), [("demo.protocol", "Protocol"), ("_observe.pipeline", "Pipeline")]
)
def test_an_old_pickle_can_be_a_programs_first_use_of_fastale(module, name):
    code = rf"import pickle; print(pickle.loads(b'cfastale.{module}\n{name}\n.').__module__)"
    assert run_python(code) == "fastale\n"


def test_a_stored_gymnasium_spec_still_makes_envs():
    spec = copy.copy(gymnasium.spec("fastale/Pong-v5"))
    spec.entry_point, spec.vector_entry_point = "fastale.env:Env", "fastale.vector:VectorEnv"
    assert type(gymnasium.make(spec).unwrapped) is fastale.Env
    assert type(gymnasium.make_vec(spec, 1)) is fastale.VectorEnv


def test_no_old_name_hides_a_module_of_today():
    for old in _migrations._PICKLED_NAMES:
        path = TESTS.parent.joinpath("fastale", *old.split("."))
        assert not list(path.parent.glob(f"{path.name}.p*")) and not (path / "__init__.py").exists()
