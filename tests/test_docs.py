"""The README's and the docs' snippets, and the examples, run as they stand."""

import dataclasses
import re
import shlex
import subprocess
import sys

import pytest

import fastale
from fastale import cli

from support import TESTS

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPET = re.compile(r"^```(python|sh)\n(.*?)^```", re.S | re.M)


def text(page):
    return page.read_text("utf-8")


def run_command(line):
    """Runs a `fastale` command for fewer steps. One for a cluster is only parsed."""
    arguments = shlex.split(re.sub(r"--steps \S+", "--steps 50", line))[1:]
    assert cli._parser().parse_args(arguments)
    assert "--ray" in arguments or cli.main(arguments) == 0, line


@pytest.mark.parametrize(
    "page", [p for p in PAGES if SNIPPET.search(text(p))], ids=lambda page: page.name
)
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in SNIPPET.findall(text(page)):
        if "stable_baselines3" in code:
            pytest.importorskip("stable_baselines3")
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
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_option_and_public_name_is_documented():
    for field in dataclasses.fields(fastale.Config):
        assert re.search(
            rf"`{field.name}` \|.*{re.escape(field.metadata['help'])}",
            text(ROOT / "docs" / "env.md"),
        )
    manual = " ".join(map(text, PAGES))
    assert [name for name in fastale.__all__ if name not in manual] == ["__version__"]


def example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_curriculum_example_moves_back_to_the_start():
    output = example("backward_curriculum.py")
    fronts = [int(step) for step in re.findall(r"front is at step (\d+)", output)]
    assert fronts[0] > 60 and fronts[-1] < 16 and "beginning of the game" in output


def test_the_ppo_example():
    pytest.importorskip("torch")
    assert (
        example("ppo.py", "--total-steps=256", "--num-envs=4", "--horizon=32").count("steps/s") == 2
    )
