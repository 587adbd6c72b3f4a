"""`fastale run` is Python, and `patch` reaches all of a program, whenever it is called."""

import os
import signal
import subprocess
import sys

import pytest

from fastale._episode import games

from running import RUN, notices, run, unchanged

IDLE = "took over nothing, because it saw no Atari env being made"
PLAY = f"""
def play(kind):
    ale = kind()
    ale.loadROM({str(games.find("pong").path)!r})
    ale.act(0)
    return type(getattr(ale, "_game_player", ale)).__module__.partition(".")[0]
"""


def python(code, **options):
    return run([sys.executable, "-c", PLAY + code], **options)


@pytest.mark.parametrize("program", [["sub/show.py"], ["-u", "-m", "sub.show"]], ids=" ".join)
def test_a_program_sees_what_it_would_under_python(tmp_path, program):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "show.py").write_text(
        "import os, sys\n"
        "print(sorted((os.environ | {'PYTHONPATH': '', 'FASTALE_NOTICES': ''}).items()))\n"
        "print(sys.argv, sys.path, __name__, __file__, input(), 'numpy' in sys.modules)\n"
        "sys.exit(7)"
    )
    arguments = [*program, "--help", "--", "-m", "two words", ""]
    assert unchanged(*arguments, cwd=tmp_path, input="typed", status=7) == [IDLE]


def test_errors_are_pythons():
    assert "can't open file" in run([*RUN, "missing.py"], 2).stderr
    assert "leave out `python3`" in run([*RUN, "python3", "train.py"], 1).stderr
    assert "ZeroDivisionError" in run([*RUN, "-c", "1 / 0"], 1).stderr
    assert "usage: fastale run" in run(RUN, 2).stderr
    assert "usage: fastale run" in run([*RUN, "--help"]).stdout
    assert (
        "would keep fastale out" in run([*RUN, "-W", "ignore", "-BI", "-c", "print(1)"], 1).stderr
    )
    bad = os.environ | {"FASTALE_ENGINE": "fast"}
    assert "FASTALE_ENGINE" in run([*RUN, "-c", "print(1)"], 1, env=bad).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_signals_reach_the_program_and_nothing_stays_behind(tmp_path):
    code = (
        "import signal, sys, time\n"
        "signal.signal(signal.SIGUSR1, lambda *_: sys.exit(3))\n"
        "print(flush=True); time.sleep(60)"
    )
    env = os.environ | {"TMPDIR": str(tmp_path)}
    for sent, status in ((signal.SIGTERM, -signal.SIGTERM), (signal.SIGUSR1, 3)):
        with subprocess.Popen([*RUN, "-c", code], stdout=subprocess.PIPE, env=env) as process:
            process.stdout.readline()
            process.send_signal(sent)
            assert process.wait() == status
    assert list(tmp_path.iterdir()) == []


def test_the_users_own_sitecustomize_still_runs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine')")
    env = os.environ.copy()
    env["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *filter(None, [env.get("PYTHONPATH")])])
    done = run([*RUN, "-uc", "import sitecustomize; print(sitecustomize.__file__)"], env=env)
    assert done.stdout.splitlines()[-2:] == ["mine", str(tmp_path / "sitecustomize.py")]


@pytest.mark.parametrize(
    "start",
    [
        "import fastale; fastale.patch(); from ale_py import ALEInterface",
        "from ale_py import ALEInterface; import fastale; fastale.patch(); fastale.patch()",
        "from ale_py import ALEInterface; play(ALEInterface); import fastale; fastale.patch()",
        "import fastale; fastale.Env('pong').reset(); fastale.patch()\nfrom ale_py import *",
    ],
)
def test_patch_before_or_after(start):
    done = python(f"{start}\nprint(play(ALEInterface), play(ALEInterface))")
    assert done.stdout == "fastale fastale\n"
    assert [line[:9] for line in notices(done)] == ["took over"]


def test_an_env_from_before_follows_at_its_next_seeded_reset():
    code = """
import ale_py, gymnasium, fastale
envs = [gymnasium.make("ALE/Pong-v5") for _ in range(2)]
held = envs[1].unwrapped.ale
for env in envs:
    env.reset(seed=0), env.step(2)
fastale.patch()
for call in (lambda env: env.step(3), lambda env: env.reset(seed=1), lambda env: env.step(3)):
    first, second = (call(env)[0] for env in envs)
    assert (first == second).all()
    print(*(bool(fastale._ale.interface.emulator_under(env.unwrapped.ale)) for env in envs))
"""
    done = python(code)
    assert done.stdout == "False False\nTrue False\nTrue False\n"
    waits, stays, taken = sorted(notices(done), key=lambda line: (line[0], "held" in line))
    assert "next reset with a seed" in waits and "held" in stays and taken.startswith("took over")


def test_the_class_can_be_replaced_by_hand():
    code = "import ale_py, fastale; ale_py.ALEInterface = fastale.ALEInterface\n"
    code += "fastale.Env('pong').reset(); print(play(ale_py.ALEInterface))"
    done = python(code)
    assert (done.stdout, notices(done)) == ("fastale\n", [])


@pytest.mark.parametrize("first", ["fastale.integrations.ale", "gymnasium", "ale_py.roms"])
def test_any_import_may_come_first(first):
    code = f"import {first}, ale_py; print(play(ale_py.ALEInterface))"
    assert run([*RUN, "-c", PLAY + code]).stdout == "fastale\n"


@pytest.mark.parametrize("patching", ["run", "patch"])
def test_children_are_reached_and_it_is_said_once(tmp_path, patching):
    (tmp_path / "main.py").write_text(f"""{PLAY}
import multiprocessing, subprocess, sys
def child():
    import ale_py
    print(play(ale_py.ALEInterface), flush=True)
if __name__ == "__main__":
    if sys.argv[1] == "patch":
        import fastale; fastale.patch()
    for method in multiprocessing.get_all_start_methods():
        process = multiprocessing.get_context(method).Process(target=child)
        process.start(); process.join()
    subprocess.run([sys.executable, "-c", "import main; main.child()"])
""")
    command = RUN if patching == "run" else [sys.executable]
    done = run([*command, "main.py", patching], cwd=tmp_path)
    assert set(done.stdout.split()) == {"fastale"} and len(done.stdout.split()) >= 2
    assert [line[:9] for line in notices(done)] == ["took over"]


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ("ale_py.__version__ = '0.13.0'", "ale-py 0.13.0 is not one that fastale was tested"),
        ("v = fastale._ale.versions; v.serialized = lambda _: b'new'", "saves other states"),
        ("fastale._ale.builds.DIALECT = 'other'", "another C++ library"),
        ("import os; os.environ['FASTALE_ENGINE'] = 'ale'", "FASTALE_ENGINE=ale is set"),
        ("class Mine(ale_py.ALEInterface): pass", "Mine was derived from it"),
    ],
)
def test_what_may_play_otherwise_is_left_to_ale(before, reason):
    code = f"import ale_py, fastale\n{before}\nfastale.patch()\n"
    done = python(code + "print(play(ale_py.ALEInterface), play(ale_py.ALEInterface))")
    assert done.stdout == "ale_py ale_py\n"
    (said,) = notices(done)
    assert said.startswith("left ") and reason in said


def test_a_failure_of_fastales_does_not_stop_the_program():
    code = "import sys; sys.modules['tqdm'] = None\nimport ale_py; print(play(ale_py.ALEInterface))"
    failed, idle = unchanged("-c", PLAY + code)
    assert "fastale failed" in failed and "tqdm" in failed and idle == "took over nothing"
