import os
import platform

import cv2
import pytest

from fastale import _core

from support import CPUS, slow_after

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="play each ROM for longer, and soak at full length"
    )


@pytest.fixture(autouse=True)
def opencv_is_a_reference_only_on_x86(monkeypatch):
    """It rounds otherwise on arm64, where episode/test_digests.py stands in for it."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        for name in ("resize", "cvtColor"):
            monkeypatch.setattr(cv2, name, lambda *_, **__: pytest.skip("needs x86-64's OpenCV"))


@pytest.fixture
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(params=_core.backends())
def backend(request):
    before = _core.backend()
    _core.use_backend(request.param)
    yield request.param
    _core.use_backend(before)


@pytest.fixture(params=slow_after(1, [CPUS[0], "ale"]))
def either_engine(request, monkeypatch):
    """Our own emulator, and ale-py's."""
    monkeypatch.setenv("FASTALE_ENGINE", request.param)
    return request.param


@pytest.fixture(scope="module", params=slow_after(1, CPUS))
def cpu(request):
    """What runs the engine's instructions. Only for a whole module, as it lasts that long."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FASTALE_ENGINE", request.param)
        yield request.param
