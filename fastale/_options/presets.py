"""The presets: the options of each published wrapper."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from fastale._base import checks
from fastale._options.config import CELL_SIZE, Config

_BARE = Config(repeat_action_probability=0.0, noop_max=0, count_last_life=False, final_frame="last")
_BASELINES = _BARE.replace(
    noop_max=30,
    fire_reset="steps",
    life_loss="continue",
    clip_reward=True,
    gray_method="opencv",
    episode_in_info=True,
)
_DOPAMINE = Config(
    noop_max=0, max_num_frames_per_episode=None, max_steps=27_000, final_frame="dopamine"
)

PRESETS: Mapping[str, Config] = MappingProxyType(
    {
        "gymnasium": Config(),
        "sb3": _BASELINES.replace(order="pool, gray, resize", padding="zero", channels_last=True),
        "cleanrl": _BASELINES.replace(order="pool, resize, gray"),
        "dreamer": _BARE.replace(
            repeat_action_probability=0.25,
            full_action_space=True,
            noop_min=0,
            count_reset_frames=False,
            order="pool, resize, gray",
            gray_method="dreamer",
            interpolation="pillow",
            stack_size=None,
            channels_last=True,
        ),
        "rainbow": _BARE.replace(
            noop_min=0,
            noop_max=29,
            life_loss="continue",
            resume="frame",
            max_num_frames_per_episode=None,
            clip_reward=True,
            order="gray, resize, pool",
            interpolation="linear",
            padding="zero",
            scale=True,
        ),
        "machado": _BARE.replace(
            frame_skip=5,
            repeat_action_probability=0.25,
            full_action_space=True,
            max_num_frames_per_episode=None,
            clip_reward=True,
            channels_last=True,
        ),
        "pi_iw": _BARE.replace(
            frame_skip=15,
            max_num_frames_per_episode=None,
            interpolation="linear",
            pool_size=1,
            cell_size=(11, 8),
            cell_depth=7,
        ),
        "go_explore": _BARE.replace(
            max_num_frames_per_episode=400_000, size=(105, 80), pool_size=1, cell_size=CELL_SIZE
        ),
        "envpool": _BARE.replace(
            noop_max=30,
            fire_reset="noops, FIRE",
            presses_replace_noops=True,
            resume="start",
            max_num_frames_per_episode=None,
            max_steps=27_000,
            max_screen_height=210,
            final_frame="envpool",
        ),
        "ale": _BARE.replace(
            noop_min=0,
            noop_max=29,
            fire_reset="FIRE, noops",
            presses_replace_noops=True,
            count_reset_frames=False,
            clip_reward=True,
            padding="zero",
            final_frame="gymnasium",
        ),
        "dopamine": _DOPAMINE.replace(stack_size=None, channels_last=True),
        "atari100k": _DOPAMINE.replace(
            repeat_action_probability=0.0,
            noop_min=0,
            noop_max=29,
            noop_unit="steps",
            life_loss="flag",
            padding="zero",
        ),
        "ram": Config(noop_max=0, cut_steps=False, obs_type="ram", stack_size=None),
    }
)


def configure(preset: str | Config, *layers: Mapping[str, Any]) -> Config:
    """The preset under layers of options, of which the later win."""
    if not isinstance(preset, Config):
        preset = PRESETS[checks.choice("preset", preset, PRESETS)]
    return preset.replace(**{name: value for layer in layers for name, value in layer.items()})
