"""Records demos from live play."""

from typing import Any

import gymnasium

from fastale._base import checks
from fastale._base.errors import ResetNeeded
from fastale._envs.demos.demo import Demo, Recording, check_recordable
from fastale._envs.env import Env, Observation, guarded_episode
from fastale._envs.rollout import Info
from fastale._options.config import noops_in


class DemoRecorder(
    gymnasium.Wrapper[Observation, Any, Observation, Any], gymnasium.utils.RecordConstructorArgs
):
    """Notes the actions that the emulator really gets, sticky ones included.

    In many ROMs a reset depends on earlier play, so every new game here is a seeded one. If the
    caller gives no seed, it is drawn from the env's generator.
    """

    def __init__(self, env: gymnasium.Env[Observation, Any]) -> None:
        base = getattr(env, "unwrapped", None)
        if not isinstance(base, Env):
            raise TypeError(f"DemoRecorder needs a fastale.Env, not {type(base or env).__name__}")
        check_recordable(base.config)
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)
        self._base = base
        self._recording: Recording | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        seed = checks.seed_or_none(seed)
        noops_in(options, self._base.config)
        episode, ending = guarded_episode(self._base).episode, {}
        if seed is None and self._recording and episode.resumes:
            observation, info = self.env.reset(options=options)
            if not episode.new_game:  # the last life can end during the reset
                return observation, info
            ending = {key: info[key] for key in ("game_over", "score", "episode") if key in info}
        if seed is None:
            seed = int(self.np_random.integers(1 << 32))
        log, recording = episode.log, Recording(guarded_episode(self._base), seed)
        try:
            observation, info = self.env.reset(seed=seed, options=options)
        except BaseException:  # a wrapper in between has refused
            if log is not None:
                episode.start_log(log)
            raise
        recording.end_opening()
        self._recording = recording
        return observation, info | ending

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recording": self._recording and self._recording.so_far()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._recording = state["_recording"] and Recording(
            guarded_episode(self._base), *state["_recording"]
        )

    def demo(self) -> Demo:
        """The current game so far. With stickiness, it has one action for each frame."""
        if self._recording is None:
            raise ResetNeeded("call reset() on the DemoRecorder first")
        return self._recording.demo()
