"""What EnvPool's interfaces share: its calls and its results, from a VectorEnv."""

import abc
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastale import ops
from fastale._core import SCREEN_WIDTH
from fastale._envs.vector.env import VectorEnv, core_of, resumable_of
from fastale._envs.vector.host_calls import Arrays, integers, new_handle
from fastale._envs.vector.narrow import NarrowResults
from fastale._envs.vector.resuming import Resumable, Resumes, space_generators
from fastale._envs.window import Window
from fastale._episode.episode import Episode, Field
from fastale.integrations.envpool._spec import EnvSpec

XlaCalls = tuple[Any, Callable[..., Any], Callable[..., Any], Callable[..., Any]]
_FIELDS = (
    *("raw_reward", "lives", "steps", "episode_steps"),
    *("over", "from_reset", "lives_changed", "ram"),
)


def info_of(state: dict[str, Any]) -> dict[str, Any]:
    """What all of EnvPool's interfaces give beside the observation, under its names."""
    return {
        "env_id": state["env_id"],
        "players": {"env_id": state["env_id"].copy()},
        "lives": state["lives"],
        "reward": state["raw_reward"],
        "terminated": state["over"],
        "ram": state["ram"],
    }


def _split(action: Any, env_id: Any) -> tuple[Any, Any]:
    if not isinstance(action, dict):
        return action, env_id
    if "action" not in action:
        raise ValueError(f"a dict of actions needs the key 'action', and has {list(action)}")
    return action["action"], action.get("env_id") if env_id is None else env_id


class EnvPool(Resumes, abc.ABC):
    """An env that has ended, or was never reset, is reset by its next step."""

    def __init__(
        self, spec: EnvSpec, *, divides_draws: bool = False, resets_go_on: bool = False
    ) -> None:
        """The flags imitate old versions: how they draw no-ops, and that reset keeps a game."""
        self.spec: Any = spec
        self._resets_go_on = resets_go_on
        self.config, c = spec.config._asdict(), spec.config
        self._envs = envs = VectorEnv(
            spec.rom_file,
            c.num_envs,
            spec.preset,
            num_threads=c.num_threads,
            thread_affinity_offset=c.thread_affinity_offset,
            batch_size=c.batch_size,
        )
        self._core = core = core_of(envs)
        fields = {name: Field(core.spec.dtype, name) for name in _FIELDS}
        self._results = NarrowResults(core, fields, {"over": np.int32})
        core.pool.starts_itself = True
        for index, episode in enumerate(core.episodes):
            episode.imitate("envpool")
            episode.seed_as_peers(
                c.env_seed[index] if c.env_seed else c.seed + index, divides_draws
            )
        self.all_env_ids = np.arange(c.num_envs, dtype=np.int32)
        self.is_async = c.batch_size != c.num_envs
        self._window = (
            Window(c.task, envs.metadata["render_fps"]) if c.render_mode == "human" else None
        )

    def _resumable(self) -> Resumable:
        ends_returns = self.spec.config.zero_discount_on_life_loss
        return resumable_of(self._envs).under(
            "EnvPool", space_generators(self.spec), zero_discount_on_life_loss=ends_returns
        )

    def load_state_dict(self, state: Mapping[str, Any]) -> Any:
        return self._observations({"obs": super().load_state_dict(state)})

    @abc.abstractmethod
    def _present(self, state: dict[str, Any], reset: bool) -> Any:
        """The interface's form of a state, whose arrays are NumPy's or JAX's."""

    def _observations(self, state: dict[str, Any]) -> Any:
        obs, shape = state["obs"], self.spec.observation_space.shape
        if self.spec.config.gray_scale:
            return obs
        return obs.transpose(0, 1, 4, 2, 3).reshape(len(obs), *shape)  # a plane for each colour

    def _step_type_and_discount(self, state: dict[str, Any], done: Any) -> tuple[Any, Any]:
        """As dm_env has them. The step types 0, 1 and 2 are first, mid and last."""
        ends_return = done | (state["lives_changed"] & self.spec.config.zero_discount_on_life_loss)
        return (~state["from_reset"] * (1 + done)).astype(np.int32), (~ends_return).astype(
            np.float32
        )

    def _send_resets(self, env_ids: ArrayLike | None) -> None:
        def prepare(episodes: dict[int, Episode]) -> None:
            for episode in episodes.values():
                episode.choose_reset(self._resets_go_on)

        self._core.send_resets(self._core.ids(env_ids), prepare)

    def _step(self, arrays: Arrays | None, action: Any, env_id: Any) -> Arrays:
        if self.is_async or self._core.pool.pending:
            self.send(action, env_id)
            return self._results.recv(arrays)
        return self._results.step(arrays, action, env_id)

    def send(self, action: Any, env_id: ArrayLike | None = None) -> None:
        action, env_id = _split(action, env_id)
        self._envs.send(action, self.all_env_ids if env_id is None else env_id)

    def recv(self, reset: bool = False, return_info: bool = True) -> Any:
        return self._present(self._results.recv(None), reset)

    def step(self, action: Any, env_id: ArrayLike | None = None) -> Any:
        return self._present(self._step(None, *_split(action, env_id)), False)

    def async_reset(self) -> None:
        self._send_resets(None)

    def reset(self, env_id: ArrayLike | None = None) -> Any:
        """Starts new games, also straight after a lost life."""
        self._send_resets(env_id)
        return self.recv(reset=True)

    def xla(self) -> XlaCalls:
        """`handle, recv, send, step` for JAX. Each call takes and gives `batch_size` envs."""
        return self._xla(lambda state: self._present(state, False))

    def _xla(self, present: Callable[[dict[str, Any]], Any]) -> XlaCalls:
        count = self.spec.config.batch_size
        layout = self._results.layout(count)
        host_step = self._core.jax_function(self._step, layout)
        host_recv = self._core.jax_function(self._results.recv, layout)
        host_send = self._core.jax_function(lambda _, *sent: self.send(*sent), {})

        def arguments(action: Any, env_id: Any) -> tuple[Any, Any]:
            action, env_id = _split(action, env_id)
            action = integers("action", action)
            env_id = integers("env_id", self.all_env_ids if env_id is None else env_id)
            if not action.shape == env_id.shape == (count,):
                raise ValueError(
                    f"action and env_id must have shape ({count},), not {action.shape} and "
                    f"{env_id.shape}"
                )
            return action, env_id

        def recv(handle: Any) -> tuple[Any, Any]:
            handle, state = host_recv(handle)
            return handle, present(state)

        def send(handle: Any, action: Any, env_id: Any = None) -> Any:
            return host_send(handle, *arguments(action, env_id))[0]

        def step(handle: Any, action: Any, env_id: Any = None) -> tuple[Any, Any]:
            handle, state = host_step(handle, *arguments(action, env_id))
            return handle, present(state)

        return new_handle(), recv, send, step

    def _screens(self, env_ids: ArrayLike, height: int, width: int) -> list[Any]:
        """A size of 0 is the screen's own."""
        preset = self.spec.preset
        screens = [each[: preset.max_screen_height] for each in self._core.render(env_ids)]
        if not (height or width):
            return screens
        size = (height or len(screens[0]), width or screens[0].shape[1])
        return [ops.resize(screen, size, preset.interpolation) for screen in screens]

    def render(self, env_ids: ArrayLike | None = None, camera_id: int | None = None) -> Any:
        c = self.spec.config
        if c.render_mode is None:
            raise RuntimeError("to render, make the envs with render_mode='rgb_array' or 'human'")
        env_ids = c.render_env_id if env_ids is None else env_ids
        screens = self._screens(env_ids, c.render_height, c.render_width)
        if self._window is None:
            size = (
                c.render_height or self.spec.preset.max_screen_height,
                c.render_width or SCREEN_WIDTH,
            )
            return np.array(screens, np.uint8).reshape(len(screens), *size, 3)
        if len(screens) != 1:
            raise ValueError("render_mode='human' shows one env at a time")
        return self._window.show(screens[0])

    def seed(self, seed: Any = None) -> None:
        warnings.warn("as in EnvPool, this seed is ignored; pass it to make()", stacklevel=2)

    def close(self, **_: Any) -> None:
        self._envs.close()
        self.closed = True
        if self._window:
            self._window.close()

    def __len__(self) -> int:
        return len(self.all_env_ids)

    def __repr__(self) -> str:
        return repr(self.spec).replace("EnvSpec", type(self).__name__, 1)
