"""Programs written against a release keep importing what they did."""

import importlib
import pickle

import pytest

from support import FIXTURES, run_python

# A module on each line, followed by the names without an underscore that it defined.
RELEASED = [line.split() for line in (FIXTURES / "released-names.txt").read_text().splitlines()]


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line[0])
def test_a_released_module_has_all_its_names(line):
    if line[0].endswith("sb3"):
        pytest.importorskip("stable_baselines3")
    module = importlib.import_module(line[0])
    assert [name for name in line[1:] if not hasattr(module, name)] == []


def test_an_old_name_can_be_a_programs_first_import():
    code = """
import fastale.curriculum
from fastale.protocol import Protocol
from fastale import seeking
print(fastale.curriculum.BackwardCurriculum is fastale.BackwardCurriculum)
"""
    assert run_python(code) == "True\n"


def test_what_pickles_of_an_accelerated_env_name():
    assert callable(pickle.loads(b"cfastale.acceleration\n_blank\n."))
