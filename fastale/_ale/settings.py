"""ALE's settings, all of which it reads when it loads a ROM."""

import functools
import os
import time
from typing import Any

import ale_py

from fastale._ale import Interface
from fastale._emulator.emulator import Emulator, rom_of
from fastale._emulator.rom import Game

Settings = dict[str, Any]

# Our emulator needs these at their defaults.
_ONLY_ALES = {
    "Bool": "display_screen sound sound_obs",
    "String": "cpu palette record_screen_dir record_sound_filename",
}
_OTHERS = {
    "Bool": "clipvol color_averaging restricted_action_set run_length_encoding send_rgb "
    "truncate_on_loss_of_life",
    "Int": "fragsize frame_skip freq max_num_frames max_num_frames_per_episode paddle_max "
    "paddle_min random_seed reward_max reward_min system_random_seed tiafreq volume",
    "Float": "repeat_action_probability",
    "String": "rom_file",
}
_KINDS = {
    name: kind
    for group in (_ONLY_ALES, _OTHERS)
    for kind, names in group.items()
    for name in names.split()
}


def as_int(value: Any) -> int:
    """Takes what any ale-py does: NumPy's and other libraries' numbers, but no Python float."""
    if isinstance(value, (float, str, bytes)):
        raise TypeError(f"expected an integer, not {value!r}")
    return int(value)


def as_text(value: Any) -> Any:
    """Before 0.12, ale-py takes bytes wherever it takes a string."""
    return os.fsdecode(value) if isinstance(value, bytes) else value


def as_kind(kind: str, value: Any) -> Any:
    """The value in a form that every ale-py's setter takes. Text stays text, for it to refuse."""
    if kind == "String" or isinstance(value, (str, bytes)):
        return as_text(value)
    return {"Bool": bool, "Int": as_int, "Float": float}[kind](value)


def settings_of(ale: ale_py.ALEInterface) -> Settings:
    return {name: getattr(ale, f"get{kind}")(name) for name, kind in _KINDS.items()}


def apply(settings: Settings, ale: ale_py.ALEInterface) -> None:
    for name, value in settings.items():
        # An old ALE has no sound_obs: it gives False for it, and refuses to set it.
        if getattr(ale, f"get{_KINDS[name]}")(name) != value:
            getattr(ale, f"set{_KINDS[name]}")(name, value)


def original_ale(**settings: Any) -> ale_py.ALEInterface:
    Interface.setLoggerMode(ale_py.LoggerMode.Error)  # or it prints a banner
    apply(settings, ale := Interface())
    return ale


def loaded_ale(game: Game, stickiness: float = 0.0) -> ale_py.ALEInterface:
    game.read()  # ALE would exit or hang if the file were gone or changed
    ale = original_ale(repeat_action_probability=stickiness, random_seed=0)
    ale.loadROM(game.path)
    return ale


@functools.cache
def defaults() -> Settings:
    return settings_of(original_ale())


def why_only_ale(settings: Settings) -> str | None:
    """What these settings need that our emulator lacks, or None."""
    for name in " ".join(_ONLY_ALES.values()).split():
        if settings[name] != defaults()[name]:
            return f"the engine lacks the setting {name}"
    return None


def loaded_emulator(game: Game, settings: Settings) -> Emulator:
    """Ours, as ALE would be after loading the game under these settings."""
    emulator, seed = Emulator(rom_of(game)), settings["random_seed"]
    emulator.load_rom(
        (int(time.time()) if seed == -1 else seed) % 2**32,
        settings["repeat_action_probability"],
        settings["frame_skip"] or 1,
        settings["max_num_frames_per_episode"],
        (settings["reward_min"], settings["reward_max"]),
        (settings["paddle_min"], settings["paddle_max"]),
        settings["system_random_seed"] % 2**32,
        settings["truncate_on_loss_of_life"],
    )
    return emulator
