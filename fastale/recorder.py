"""Records demos from live play."""

from __future__ import annotations

from typing import Any

import gymnasium

from fastale import _checks as checks
from fastale.demo import Demo, Recording
from fastale.env import Env, Info, Observation
from fastale.errors import ResetNeeded


class DemoRecorder(gymnasium.Wrapper[Observation, Any, Observation, Any]):
    """Notes the actions that the emulator really gets, sticky ones included.

    In many ROMs a reset depends on earlier play, so every new game here is a seeded one. If the
    caller gives no seed, it is drawn from the env's generator.
    """

    def __init__(self, env: gymnasium.Env[Observation, Any]) -> None:
        base = getattr(env, "unwrapped", None)
        if not isinstance(base, Env):
            raise TypeError(f"DemoRecorder needs a fastale.Env, not {type(base or env).__name__}")
        super().__init__(env)
        self._guarded = base._guarded
        self._recording: Recording | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        seed = checks.seed_or_none(seed)
        checks.reset_options(options)
        if seed is None and self._recording and self._guarded.episode.resumes:
            result = self.env.reset(options=options)
            if not self._guarded.episode.new_game:  # the last life can end during the reset
                return result
        if seed is None:
            seed = int(self.np_random.integers(1 << 32))
        self._recording = Recording(self._guarded, seed)
        result = self.env.reset(seed=seed, options=options)
        self._recording.end_opening()
        return result

    def demo(self) -> Demo:
        """The current game so far. With stickiness, it has one action for each frame."""
        if self._recording is None:
            raise ResetNeeded("call reset() on the DemoRecorder first")
        return self._recording.demo()
