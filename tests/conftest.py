import os

import pytest

from fastale import _core

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="play each ROM for longer, and soak at full length"
    )


@pytest.fixture
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(params=_core.backends())
def backend(request):
    before = _core.backend()
    _core.use_backend(request.param)
    yield request.param
    _core.use_backend(before)


@pytest.fixture(params=["native", "portable"])
def calls(request, monkeypatch):
    monkeypatch.setenv("FASTALE_NATIVE", "1" if request.param == "native" else "0")
    return request.param
