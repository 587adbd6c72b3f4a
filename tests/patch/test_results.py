"""Programs print the same with and without `fastale run`, on whichever versions are installed."""

import importlib.metadata
import importlib.util
import sys

import ale_py
import pytest

from fastale._ale import builds, catalog, versions
from fastale._episode import games

from running import RUN, SCRIPTS, notices, run, unchanged
from support import slow_after

INTERFACE = f"took over ale_py.ALEInterface of ale-py {ale_py.__version__}"
HAS_ENVPOOL = bool(importlib.util.find_spec("envpool"))
ENVPOOL = importlib.metadata.version("envpool") if HAS_ENVPOOL else None
ENVPOOL_TAKEN = f"took over the Atari envs of EnvPool {ENVPOOL}"
needs_envpool = pytest.mark.skipif(not HAS_ENVPOOL, reason="needs EnvPool")


def test_the_interface(thorough):
    names = catalog.names() if thorough else ["breakout", "seaquest", "air_raid"]
    roms = [games.find(name).path for name in names]
    assert unchanged(SCRIPTS / "interface.py", 1500, *roms) == [INTERFACE]


@pytest.mark.parametrize(
    "arguments",
    slow_after(1, [["gymnasium"], ["gym"], ["gymnasium", "spawn"], ["gymnasium", "fork"]]),
    ids=" ".join,
)
def test_wrapped_envs(arguments):
    pytest.importorskip(arguments[0], "0.26")  # ale-py 0.8's env does not fit an older Gym
    assert unchanged(SCRIPTS / "wrapped.py", *arguments) == [INTERFACE]


@pytest.mark.skipif(not hasattr(ale_py, "AtariVectorEnv"), reason="needs ALE's vector env")
@pytest.mark.parametrize("keywords", slow_after(1, [{"episodic_life": True}, {"stack_num": 257}]))
def test_ales_vector_env(keywords):
    said, *_ = unchanged(SCRIPTS / "ale_vector.py", keywords)
    if ale_py.__version__ not in versions.TESTED_VECTOR_ENVS:
        assert said.startswith("left ale_py.AtariVectorEnv") and ale_py.__version__ in said
    elif "stack_num" in keywords:
        assert said.startswith("left an AtariVectorEnv") and "stack_num" in said
    else:
        assert said == "took over ale_py.AtariVectorEnv"


LIVES = {"episodic_life": True, "reward_clip": True}
POOLS = [
    ("step", "Pong-v5", "gym", 60, {}),
    ("mixed", "Breakout-v5", "gym", 600, LIVES | {"max_episode_steps": 90, "num_envs": 3}),
    ("mixed", "Qbert-v5", "dm", 400, LIVES | {"repeat_action_probability": 0.25, "seed": 7}),
    ("mixed", "Breakout-v5", "dm", 200, {"zero_discount_on_life_loss": True, "frame_skip": 2}),
    ("step", "AirRaid-v5", "gym", 60, {"gray_scale": False, "img_height": 64, "stack_num": 2}),
    ("step", "Boxing-v5", "gym", 60, {"use_inter_area_resize": False, "img_width": 96}),
    # With this seed, the old versions' way of drawing gives another count of no-ops.
    ("step", "Seaquest-v5", "gym", 1, {"noop_max": 10_000, "seed": 153, "num_envs": 1}),
    # With this one, the game ends on the frame of the reset's FIRE.
    ("step", "Pong-v5", "gym", 3, {"noop_max": 4000, "seed": 580, "num_envs": 1}),
    # Games end during the no-ops after a lost life.
    ("step", "Seaquest-v5", "gym", 200, LIVES | {"noop_max": 4000, "max_episode_steps": 150}),
]


@pytest.mark.slow
@needs_envpool
def test_envpool():
    assert unchanged(SCRIPTS / "pool.py", *POOLS) == [ENVPOOL_TAKEN]


@pytest.mark.slow
@needs_envpool
def test_envpools_own_roms_are_enough(tmp_path):
    """As beside ale-py 0.8.1, which ships none."""
    code = f"""
import pathlib, fastale
fastale._ale.folders.SHIPPED = pathlib.Path({str(tmp_path)!r})
fastale.patch()
import envpool
envpool.make_dm("Pong-v5", num_envs=1).reset()
"""
    assert notices(run([sys.executable, "-c", code])) == [ENVPOOL_TAKEN]


@pytest.mark.slow
@needs_envpool
def test_envpool_on_every_game(thorough):
    names = catalog.names() if thorough else catalog.names()[::21]
    if builds.PLATFORM != builds.REFERENCE:
        names = [name for name in names if not builds.shows_last_index(catalog.named(name))]
    ids = run([*RUN, "-c", "import envpool; print(*envpool.list_all_envs())"]).stdout.split()
    tasks = [task for task in ids if task.lower() in {n.replace("_", "") + "-v5" for n in names}]
    pools = [("step", task, "gym", 300, LIVES | {"num_envs": 1}) for task in tasks]
    assert unchanged(SCRIPTS / "pool.py", *pools) == [ENVPOOL_TAKEN]


@pytest.mark.slow
@needs_envpool
def test_envpools_xla():
    """Against its loop in Python, because an old EnvPool's own xla() fails on our oldest JAX."""
    pytest.importorskip("jax")
    pool = ("Breakout-v5", "gym", 60, LIVES)
    ours = run([*RUN, SCRIPTS / "pool.py", ("xla", *pool)])
    assert ours.stdout == run([sys.executable, SCRIPTS / "pool.py", ("step", *pool)]).stdout
    assert notices(ours) == [ENVPOOL_TAKEN]


@pytest.mark.slow
@needs_envpool
def test_what_envpool_keeps():
    other = ("step", "CartPole-v1", "gym", 20, {})
    assert unchanged(SCRIPTS / "pool.py", other)[-1].startswith("took over nothing")
    said = unchanged(SCRIPTS / "pool.py", ("step", "Pong-v5", "gym", 20, {"frame_skip": 1}))
    if [int(part) for part in ENVPOOL.split(".")] < [1, 1]:
        assert "frame_skip=1" in said[0] and said[1:] == ["took over nothing"]
    else:
        pictures = {"render_mode": "rgb_array", "render_width": 80}
        said += unchanged(SCRIPTS / "pool.py", ("step", "Pong-v5", "gymnasium", 9, pictures))
        assert said == [ENVPOOL_TAKEN] * 2


WITHOUT_ENVPOOL = """
import sys
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "envpool" else find(name, *rest)
"""
STOOD_IN = "took over `import envpool`, for Atari; EnvPool itself is not installed"


def test_without_envpool_the_form_is_the_one_that_it_would_have():
    code = """
import envpool, numpy as np
envs = envpool.make("Breakout-v5", env_type="gym", num_envs=2, max_episode_steps=9)
print(type(envs.reset()).__name__, type(envs.action_space).__module__, envs.observation_space.shape)
*results, info = [envs.step(np.ones(2, int)) for _ in range(9)][-1]
print(results[0].sum(), results[1:], info["lives"], info.get("TimeLimit.truncated"))
"""
    ours = run([*RUN, "-c", WITHOUT_ENVPOOL + code])
    old = importlib.util.find_spec("gym") and importlib.metadata.version("gym") < "0.26"
    assert ours.stdout.startswith("ndarray gym.spaces" if old else "tuple gymnasium.spaces")
    assert notices(ours) == [STOOD_IN]
    if HAS_ENVPOOL and (old or not importlib.util.find_spec("gym")):  # else it depends on which
        assert ours.stdout == run([sys.executable, "-c", code]).stdout


@pytest.mark.parametrize(
    "asking",
    [
        "try:\n    import envpool\nexcept ImportError:\n    print('missing')",
        "try:\n    import helper\nexcept ImportError:\n    print('missing')",
        "import importlib\ntry: importlib.import_module('envpool')\nexcept: print('missing')",
        "def fast():\n    import envpool\ntry: fast()\nexcept ImportError: print('missing')",
        "import contextlib\nwith contextlib.suppress(ImportError): import envpool\nprint(1)",
        "import importlib.util\nprint(importlib.util.find_spec('envpool') or 'missing')",
    ],
)
def test_a_program_that_can_do_without_envpool_goes_its_usual_way(tmp_path, asking):
    (tmp_path / "helper.py").write_text("from envpool import make")
    (tmp_path / "main.py").write_text(WITHOUT_ENVPOOL + asking)
    for program in (["main.py"], ["-c", WITHOUT_ENVPOOL + asking]):
        said = unchanged(*program, cwd=tmp_path)
        assert said[0].startswith("left envpool") and said[1:] == ["took over nothing"]


def test_an_import_whose_failure_is_only_reported_gets_the_stand_in():
    code = """
try:
    with open(sys.executable, "rb"):
        import envpool
except KeyError:
    pass
except Exception:
    raise
envpool.make_gym("Pong-v5")
"""
    assert notices(run([*RUN, "-c", WITHOUT_ENVPOOL + code])) == [STOOD_IN]


@pytest.mark.parametrize("part", slow_after(1, ["interface", "vector_env", "pool"]))
def test_programs_that_reach_into_the_classes(part):
    if part == "vector_env" and ale_py.__version__ not in versions.TESTED_VECTOR_ENVS:
        pytest.skip("needs ALE's vector env")
    if part == "pool":
        pytest.importorskip("envpool")
    said = unchanged(SCRIPTS / "reaching_in.py", part, games.find("pong").path)
    assert said[0].startswith("took over") and "nothing" not in said[0]


@pytest.mark.slow
@needs_envpool
def test_recv_does_not_wait_for_a_batch_that_nobody_can_send():
    code = """
import envpool
envs = envpool.make("Pong-v5", env_type="dm", num_envs=3, batch_size=2)
envs.async_reset()
print([len(envs.recv().reward) for _ in range(2)])
"""
    assert run([*RUN, "-c", code]).stdout == "[2, 1]\n"
