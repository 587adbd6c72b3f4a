"""The README's and the docs' snippets, and the examples, run as they stand."""

import ast
import dataclasses
import re
import shlex
import subprocess
import sys
import time

import gymnasium
import pytest

import fastale
from fastale._cli import commands as cli

from support import TESTS, assert_same, slow_after

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPET = re.compile(r"^```(python|sh)\n(.*?)^```", re.S | re.M)


def text(page):
    return page.read_text("utf-8")


def run_command(line):
    """Runs a `fastale` command for fewer steps. One for a cluster or a script is only parsed."""
    arguments = shlex.split(re.sub(r"--steps \S+", "--steps 50", line))[1:]
    assert cli._parsed(arguments)
    assert "--ray" in arguments or arguments[0] == "run" or cli.main(arguments) == 0, line


@pytest.mark.parametrize(
    "page", slow_after(1, [p for p in PAGES if SNIPPET.search(text(p))]), ids=lambda page: page.name
)
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in SNIPPET.findall(text(page)):
        for extra in re.findall(r"^(?:from|import) (stable_baselines3|jax|torch)", code, re.M):
            pytest.importorskip(extra)
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in re.findall(r"(?:^|bin/)(fastale .*)", code, re.M) if language == "sh" else ():
            run_command(line)


def test_links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", text(target), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                ]


def test_the_table_of_options():
    table = re.findall(r"^\| `(\w+)` \| `(.*?)` \| (.*) \|$", text(ROOT / "docs" / "env.md"), re.M)
    fields = dataclasses.fields(fastale.Config)
    assert [row[::2] for row in table] == [(f.name, f.metadata["help"]) for f in fields]
    assert fastale.Config(**{row[0]: ast.literal_eval(row[1]) for row in table}) == fastale.Config()


def names_in_code(markdown):
    """Whole names, and only where they are set as code: "no-ops" and "stops" are not `ops`."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", markdown, re.S))))


def test_prose_does_not_pass_for_a_name():
    assert names_in_code("no-ops, `noops`, `fastale.Env`") == {"noops", "fastale", "Env"}


def test_every_public_name_is_documented():
    names = {*fastale.__all__, *fastale.ops.__all__, *fastale.evaluation.__all__}
    for kind in (getattr(fastale, name) for name in fastale.__all__):
        ours = [c for c in getattr(kind, "__mro__", ()) if c.__module__.startswith("fastale")]
        if kind not in (fastale.ALEInterface, fastale.Config):  # ALE's names; a table of its own
            names |= {name for each in ours for name in vars(each) if not name.startswith("_")}
    inherited = {
        *dir(gymnasium.Env),
        *gymnasium.Env.__annotations__,
        *dir(gymnasium.vector.VectorEnv),
    }
    manual = " ".join(text(page) for page in PAGES if page.name != "internals.md")
    assert names - inherited - names_in_code(manual) == set()


def test_internals_names_only_files_that_exist():
    paths = re.findall(
        r"`(\w*/[\w/.]*|\w+\.(?:py|pyx|pxd|pxi|c|h|hpp))`", text(ROOT / "docs" / "internals.md")
    )
    files = [p.as_posix() + "/" for top in ("fastale", "tests") for p in (ROOT / top).rglob("*")]
    files += [p.as_posix() + "/" for p in ROOT.iterdir()]
    assert len(paths) > 30
    assert [p for p in paths if not any(f.endswith(f"/{p.rstrip('/')}/") for f in files)] == []


@pytest.fixture(autouse=True)
def one_thread_for_torch(monkeypatch):
    """Beside other tests, its threads would spend minutes waiting for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.slow
def test_the_curriculum_example_moves_back_to_the_start():
    output = example("backward_curriculum.py")
    fronts = [int(step) for step in re.findall(r"front is at step (\d+)", output)]
    assert fronts[0] > 60 and fronts[-1] < 16 and "beginning of the game" in output


@pytest.mark.slow
def test_the_ppo_example():
    pytest.importorskip("torch")
    assert (
        example("ppo.py", "--total-steps=256", "--num-envs=4", "--horizon=32").count("steps/s") == 2
    )


@pytest.mark.slow
def test_the_dqn_example_resumes_exactly(tmp_path):
    torch = pytest.importorskip("torch")
    sizes = ["--total-steps=2400", "--random-steps=800", "--capacity=1600", "--episodes=2"]
    unbroken, broken = ([*sizes, f"--out={tmp_path / name}"] for name in "ab")
    command = [sys.executable, ROOT / "examples" / "dqn.py", *broken]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first_part:
        assert "random play" in first_part.stdout.readline()
        time.sleep(0.2)
        first_part.terminate()
    assert example("dqn.py", *unbroken).endswith(example("dqn.py", *broken))
    a, b = (torch.load(tmp_path / name / "state.pt", weights_only=False) for name in "ab")
    assert all(map(torch.equal, a["online"].values(), b["online"].values()))
    assert_same(*(each["replay"]["observations"][:] for each in (a, b)))
    assert {"scores.json", "breakout-0.gif"} < {path.name for path in (tmp_path / "b").iterdir()}


@pytest.mark.slow
def test_the_planner_example_scores():
    """Random play makes about 200 points in a whole game."""
    output = example("planner.py", "--frames=1000", "--budget=200")
    assert float(re.match(r"score (\d+)", output)[1]) >= 400
