"""A porting aid: finds the first place where two envs disagree."""

import copy
import dataclasses
import itertools
import platform
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import gymnasium
import numpy as np

from fastale._base import checks
from fastale._base.contrast import contrast
from fastale._base.storage import files
from fastale._envs import media

AnyEnv = gymnasium.Env[Any, Any]
_STEP_FIELDS = ("observation", "reward", "terminated", "truncated")
_OPENCV_ON_ARM = (
    "; no pixel is off by more than 2, which is how OpenCV on arm64 differs from OpenCV on "
    "x86-64, whose bytes fastale gives on every machine"
)


@dataclasses.dataclass(frozen=True, eq=False)
class Difference:
    """`a` and `b` differed in `field` after `step` steps: in that step, or in a reset after it."""

    step: int
    field: str
    a: Any = dataclasses.field(repr=False)
    b: Any = dataclasses.field(repr=False)
    at_reset: bool = False

    def __str__(self) -> str:
        where = f"the reset after step {self.step}" if self.at_reset else f"step {self.step}"
        where = where if self.step else "step 0, before any action"
        return f"{self.field} differs at {where}: {contrast(self.a, self.b)}{self._hint()}"

    def _hint(self) -> str:
        if self.field != "observation" or platform.machine().lower() not in ("aarch64", "arm64"):
            return ""
        a, b = np.asarray(self.a), np.asarray(self.b)
        if not (media.is_image(a) and (a.shape, a.dtype) == (b.shape, b.dtype)):
            return ""
        levels = np.abs(a.astype(np.float64) - b).max() * (255 if a.dtype.kind == "f" else 1)
        return _OPENCV_ON_ARM if levels < 2.5 else ""


def _parts(value: Any) -> dict[Any, Any] | None:
    if isinstance(value, (list, tuple)):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else None


def _differing(field: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    """The parts of two values that differ. Arrays must also agree in dtype; numbers need not."""
    parts_a, parts_b = _parts(a), _parts(b)
    if parts_a is not None and parts_b is not None:
        if parts_a.keys() != parts_b.keys():
            yield field, a, b
            return
        for key, part in parts_a.items():
            yield from _differing(f"{field}[{key!r}]", part, parts_b[key])
        return
    if isinstance(a, (bytes, str)) and isinstance(b, (bytes, str)):  # NumPy drops trailing zeros
        if a != b:
            yield field, a, b
        return
    x, y = np.asarray(a), np.asarray(b)
    numeric = x.dtype.kind == y.dtype.kind == "f"
    if not np.array_equal(x, y, equal_nan=numeric) or (x.ndim and x.dtype != y.dtype):
        yield (field, x, y) if x.ndim and y.ndim else (field, a, b)


def _results(
    env: AnyEnv, actions: Iterable[Any], seed: int
) -> Iterator[tuple[int, bool, tuple[Any, ...]]]:
    yield 0, True, env.reset(seed=seed)
    for step, action in enumerate(actions, 1):
        result = env.step(action)
        yield step, False, result
        if result[2] or result[3]:
            yield step, True, env.reset()


def _random_actions(env: AnyEnv, seed: int) -> Iterator[Any]:
    space = copy.deepcopy(env.action_space)  # the env's own stream stays as it is
    space.seed(seed)
    while True:
        yield space.sample()


def compare(
    env_a: AnyEnv,
    env_b: AnyEnv,
    steps: int | None = None,
    *,
    seed: int = 0,
    actions: Iterable[Any] | None = None,
    info_keys: Sequence[str] | None = None,
    picture: files.PathName | None = None,
) -> Difference | None:
    """Steps two Gymnasium envs side by side, and returns their first Difference, or None.

    They get the same seed and `steps` actions: by default 1,000 random ones, or all of `actions`.
    They are reset when an episode ends. `info_keys` defaults to the keys that both give, less the
    clock-dependent "episode". `picture` names a PNG for the two observations and their difference.
    """
    if getattr(env_a, "unwrapped", env_a) is getattr(env_b, "unwrapped", env_b):
        raise ValueError("compare needs two separate envs")
    if isinstance(info_keys, str):
        raise TypeError(f"info_keys must be a list of keys, not the text {info_keys!r}")
    if hasattr(env_a, "num_envs") or hasattr(env_b, "num_envs"):
        raise TypeError("compare takes single envs; make one of each vector env's members")
    seed = checks.integer("seed", seed, 0)
    if picture is not None:
        media.check_output(picture, ".png")
    if env_a.action_space != env_b.action_space:
        return Difference(0, "action_space", env_a.action_space, env_b.action_space)
    if steps is not None:
        steps = checks.integer("steps", steps, 0, sys.maxsize)
    if actions is None:
        actions, steps = _random_actions(env_a, seed), 1000 if steps is None else steps
    actions, unseen = itertools.islice(actions, steps), set(info_keys or ())
    both = zip(
        *(
            _results(env, each, seed)
            for env, each in zip((env_a, env_b), itertools.tee(actions), strict=True)
        ),
        strict=True,
    )

    for (step, at_reset, (*a, info_a)), (_, _, (*b, info_b)) in both:
        shared = [key for key in info_a if key in info_b and key != "episode"]
        unseen -= {*info_a, *info_b}
        fields = list(zip(_STEP_FIELDS, a, b, strict=False))
        for key in shared if info_keys is None else info_keys:
            fields.append((f"info[{key!r}]", info_a.get(key), info_b.get(key)))
        for field in fields:
            for name, x, y in _differing(*field):
                if picture is not None and media.is_image(a[0]) and media.is_image(b[0]):
                    media.write_difference(picture, a[0], b[0])
                elif picture is not None:
                    warnings.warn("no picture: the observations are not images", stacklevel=2)
                return Difference(step, name, copy.deepcopy(x), copy.deepcopy(y), at_reset)
    if unseen:
        raise ValueError(f"neither env ever gave the info keys {sorted(unseen)}")
    return None
