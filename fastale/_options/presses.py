"""`fire_reset`: the buttons that a reset presses."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastale._base.checks import is_flag, is_sequence
from fastale._emulator.actions import NAMES

MOST_PRESSES = 4
_NOOPS, _STEP = "noops", " step"
_ITEMS = {
    item.lower(): item for item in (_NOOPS, *NAMES[1:], *(name + _STEP for name in NAMES[1:]))
}


class Presses(NamedTuple):
    """Action codes, in the order in which a start plays them."""

    early_frames: tuple[int, ...] = ()  # before the no-ops
    frames: tuple[int, ...] = ()
    steps: tuple[int, ...] = ()


def checked_presses(name: str, value: Any) -> bool | str:
    """The value of `fire_reset` in its one spelling."""
    if is_flag(value):
        return "steps" if value else False
    text = ",".join(map(str, value)) if is_sequence(value) else value
    words = [" ".join(word.lower().split()) for word in re.findall("[^,]+", str(text))]
    if words in (["steps"], ["frames"]):
        return words[0]
    items = [_ITEMS.get(word, "") for word in words]
    presses = [item for item in items if item != _NOOPS]
    if not (all(items) and 1 <= len(presses) <= MOST_PRESSES and items.count(_NOOPS) <= 1):
        raise ValueError(
            f"{name} must be False, 'steps', 'frames', or up to {MOST_PRESSES} of ALE's actions "
            f"around the no-ops, as in 'FIRE, noops' or 'noops, FIRE step'; not {value!r}"
        )
    if items != sorted(items, key=lambda item: item.endswith(_STEP)):
        raise ValueError(f"in {name}={value!r}, the presses that last a step must come last")
    return ", ".join(items if _NOOPS in items else [_NOOPS, *items])


def spelt_presses(fire_reset: str) -> Presses:
    """For a value from checked_presses() that lists actions."""
    early, _, late = (re.findall(r"\w+(?: step)?", part) for part in fire_reset.partition(_NOOPS))
    return Presses(
        tuple(NAMES.index(item) for item in early),
        tuple(NAMES.index(item) for item in late if not item.endswith(_STEP)),
        tuple(NAMES.index(item.removesuffix(_STEP)) for item in late if item.endswith(_STEP)),
    )


def presses_in(fire_reset: bool | str, offered: Sequence[int]) -> Presses:
    """What a start presses in a game that has these action codes."""
    fire, up = NAMES.index("FIRE"), NAMES.index("UP")
    if fire_reset in ("steps", "frames"):
        if fire not in offered or len(offered) < 3:
            return Presses()
        return (
            Presses(steps=tuple(offered[1:3])) if fire_reset == "steps" else Presses((), (fire, up))
        )
    presses = spelt_presses(str(fire_reset)) if fire_reset else Presses()
    return presses if all(code in offered for part in presses for code in part) else Presses()
