"""What other tools call our options, and what to pass in their place."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from fastale._base.checks import is_sequence, suggestions

Advice = Callable[[Any], str]


def _renamed(ours: str) -> Advice:
    return lambda value: f"pass {ours}={value!r}"


def _switch(if_true: str, if_false: str) -> Advice:
    return lambda value: f"pass {if_false if str(value) in ('False', '0', 'None') else if_true}"


def _screen_size(value: Any) -> str:
    return f"pass size={tuple(value)[::-1] if is_sequence(value) else value!r}"


def _frameskip(value: Any) -> str:
    if is_sequence(value):
        return "pass frame_skip=n, as a random skip is not offered"
    if isinstance(value, int) and value == 1:
        # TorchRL passes this unasked, and tries again without it when it reads Python's own words.
        return "pass frame_skip=1 in place of the unexpected keyword argument 'frameskip'"
    return (
        f"pass frame_skip={value!r} (TorchRL's GymEnv turns that name into this one, so there use "
        f"GymWrapper(fastale.Env(game, frame_skip={value!r})))"
    )


NOT_STICKY = (
    "repeat_action_probability=0 for no sticky actions, or repeat_action_probability=0.25 to play "
    "as DreamerV3 does, where sticky=False comes after the ROM is loaded and so changes nothing"
)
_NO_LIVES = "life_loss='ignore'"
_ADVICE: dict[str, Advice] = {
    **dict.fromkeys(("frame_stack", "framestack", "n_stack", "stack_num"), _renamed("stack_size")),
    **dict.fromkeys(("clip_rewards", "reward_clip", "reward_clipping"), _renamed("clip_reward")),
    **dict.fromkeys(("gray", "gray_scale", "grayscale_obs"), _renamed("grayscale")),
    **dict.fromkeys(("max_episode_steps", "steps"), _renamed("max_steps")),
    "sticky": _switch("repeat_action_probability=0.25", NOT_STICKY),
    "sticky_actions": _switch("repeat_action_probability=0.25", "repeat_action_probability=0"),
    **dict.fromkeys(("action_repeat", "repeat"), _renamed("frame_skip")),
    "action_repeat_probability": _renamed("repeat_action_probability"),
    "episode_life": _switch("life_loss='continue'", _NO_LIVES),
    "episodic_life": _switch(
        "life_loss='continue' for EnvPool's meaning, or life_loss='restart' for ALE's, under the "
        "preset 'envpool' or 'ale'",
        _NO_LIVES,
    ),
    "frameskip": _frameskip,
    "grayscale_newaxis": _switch("stack_size=1, channels_last=True", "channels_last=False"),
    "life_loss_info": _switch("life_loss='flag', cut_steps=False", _NO_LIVES),
    "maxpool": _switch("pool_size=2", "pool_size=1"),
    "n_envs": _renamed("num_envs"),
    "padding_type": _renamed("padding"),
    "scale_obs": _renamed("scale"),
    "screen_size": _screen_size,
    "seed": lambda value: f"call reset(seed={value!r})",
    "terminal_on_life_loss": _switch(
        "life_loss='restart' for Gymnasium's meaning, life_loss='continue' for "
        "Stable-Baselines3's, or life_loss='flag' for Dopamine's",
        _NO_LIVES,
    ),
    "thread_affinity_offset": lambda _: "only VectorEnv has threads to pin",
    "use_fire_reset": _switch(
        "fire_reset='noops, FIRE' for EnvPool's meaning, or fire_reset='FIRE, noops' for ALE's, "
        "as their presets do",
        "fire_reset=False",
    ),
    "use_inter_area_resize": _switch("interpolation='area'", "interpolation='linear'"),
    "zero_discount_on_life_loss": lambda _: "use fastale.integrations.envpool.make_dm",
}


def _hint(name: str, options: Mapping[str, Any], known: Collection[str]) -> str:
    if name in ("img_height", "img_width"):
        return f"; pass size={options.get('img_height', 84), options.get('img_width', 84)}"
    return f"; {_ADVICE[name](options[name])}" if name in _ADVICE else suggestions(str(name), known)


def known_options(options: Mapping[str, Any], known: Collection[str]) -> None:
    """Names every unknown option at once, so that one edit mends the call."""
    if unknown := [name for name in options if name not in known]:
        raise TypeError(
            "\n".join(f"unknown option {name!r}{_hint(name, options, known)}" for name in unknown)
        )
