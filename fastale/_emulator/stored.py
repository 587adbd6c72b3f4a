"""What can be told of a saved emulator without restoring it."""

from typing import Any

# ALE's state, and the two frame buffers, packed.
StoredEmulatorState = tuple[bytes, bytes]

# ALE's states carry no version of their own, so files that hold them name their layout.
LAYOUT = "ale-0.12"
_ROM_HASH = slice(32, 64)


def check_layout(kind: str, layout: Any) -> None:
    if layout != LAYOUT:
        raise ValueError(
            f"this {kind} holds emulator states in layout {layout!r}, and this installation "
            f"reads {LAYOUT!r}"
        )


def rom_md5(state: bytes) -> str:
    return state[_ROM_HASH].decode()


def stored_ram(state: bytes) -> bytes:
    """In ALE's state each byte of RAM takes four, after the RIOT's name and the byte count."""
    ram = state.partition(b"\5\0\0\0M6532")[2][4::4][:128]
    if len(ram) != 128:
        raise ValueError("the emulator state is cut short")
    return ram
