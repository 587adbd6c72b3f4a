"""Exact restores on ale-py itself, through its public methods alone.

A primer is a state whose RAM holds a few 6502 instructions. Restoring one and playing a frame
reaches what ALE's states leave out. docs/internals.md has the table.
"""

import struct

import ale_py
import numpy as np
from numpy.typing import NDArray

from fastale._ale.versions import serialized

Pixels = NDArray[np.uint8]

# A primer cannot write ALE's two frame buffers, so it fills each with a marker, and screen() shows
# the saved pixels wherever the game has not drawn over it. NTSC never draws an odd colour, and
# these two belong to a hue that PAL games have no use for.
_MARKERS = (0xF3, 0xF5)  # the buffer on show, and the one behind it

_LDA, _LDA_ZERO_PAGE, _LDA_ABSOLUTE, _STA, _JMP = 0xA9, 0xA5, 0xAD, 0x85, 0x4C
_LDX, _LDY = 0xA2, 0xA0
_VSYNC, _WSYNC, _NUSIZ0, _NUSIZ1, _CTRLPF, _ORIGIN = 0x00, 0x02, 0x04, 0x05, 0x0A, 0x80
_NO, _LINE_CLOCKS = 0xBAD1BAD2, 228

# Fields of a state: the name of a block, and a number within it.
Field = tuple[str, int]
_CYCLES, _PC, _STATUS, _RAM = ("System", 0), ("M6502Low", 5), ("M6502Low", 13), ("M6532", 1)
_CLOCKS = _FRAME_START, _WINDOW_START, _WINDOW_END, _DRAWN = [("TIA", n) for n in range(4)]
_LEFT_IN_LINE, _LAST_LINES, _VSYNC_ENDS, _OBJECTS, _VBLANK = [("TIA", n) for n in (4, 5, 7, 8, 10)]
_BACKGROUND, _POSITIONS, _HMOVE_BLANK, _STARFIELD = [("TIA", n) for n in (16, 41, 49, 50)]
_SIZES = {_NUSIZ0: ("TIA", 11), _NUSIZ1: ("TIA", 12), _CTRLPF: ("TIA", 17)}
_SLICES = ("CartridgeE0", 1)


def _offset(state: bytes | bytearray, field: Field) -> int:
    label = struct.pack("<I", len(field[0])) + field[0].encode()
    return state.index(label) + len(label) + 4 * field[1]


def _read(state: bytes, field: Field, count: int = 1) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}i", state, _offset(state, field))


def _is_open(state: bytes) -> bool:
    return _read(state, _STATUS) != (1,)


class ExactAle:
    """An ALEInterface that has just loaded a ROM."""

    def __init__(self, ale: ale_py.ALEInterface) -> None:
        self.ale = ale
        self._model = serialized(ale.cloneState())  # ALE plays no frame of a game that is over
        self._screen: Pixels = np.zeros(ale.getScreenDims(), np.uint8)
        self._underlay: Pixels | None = None
        self._marked_anywhere = False

    def reset(self) -> None:
        self.ale.reset_game()
        self._underlay = None  # ALE has cleared both buffers

    def screen(self) -> Pixels:
        """The same array each time."""
        self.ale.getScreen(self._screen)
        for marker, saved in zip(
            _MARKERS, () if self._underlay is None else self._underlay, strict=False
        ):
            # Games draw from the top, so only a restore in mid-frame leaves markers before the end.
            if self._marked_anywhere or self._screen[-1, -1] == marker:
                np.copyto(self._screen, saved, where=self._screen == marker)
        return self._screen

    def buffers(self, state: bytes) -> Pixels:
        """The frame buffer on show and the one behind it. `state` is the present one."""
        shown = self.screen().copy()
        for _ in range(1 + _is_open(state)):
            self._end_frame(state)
        both = np.stack([shown, self.screen()])
        if _is_open(state):
            self.restore(state, both)
        else:
            self._end_frame(state)
            self.ale.restoreState(ale_py.ALEState(state))
        return both

    def restore(self, state: bytes, buffers: Pixels) -> None:
        is_open = _is_open(state)
        self._end_frame(state)
        # Each new frame swaps the buffers, so the one to show is painted last or opened again.
        self._paint(state, _MARKERS[not is_open])
        self._paint(state, _MARKERS[is_open])
        if is_open:
            self._prime(state, [], [])  # starts a frame and never ends it
            self._draw_as_far_as(state)
        self.ale.restoreState(ale_py.ALEState(state))
        self._underlay, self._marked_anywhere = buffers, is_open

    def fill_screen(self, index: int) -> None:
        self._paint(self._model, index)

    def leaves_high_bytes_on_the_bus(self) -> bool:
        """Reads the TIA at $0113 in five addressing modes. Its low six bits float."""
        pointer, results = 0xF0, range(0xF2, 0xF7)
        reads = [[opcode, 0x13, 1] for opcode in (_LDA_ABSOLUTE, 0xBD, 0xB9)]  # ,X and ,Y
        reads += [[opcode, pointer] for opcode in (0xA1, 0xB1)]  # (,X) and (),Y
        code = [_LDA, 0x13, _STA, pointer, _LDA, 1, _STA, pointer + 1, _LDX, 0, _LDY, 0]
        for read, result in zip(reads, results, strict=True):
            code += [*read, _STA, result]
        self._prime(self._model, code, [_STA, _WSYNC])
        return all(self.ale.getRAM()[result - _ORIGIN] & 0x3F == 1 for result in results)

    def _end_frame(self, target: bytes) -> None:
        """Plays a VSYNC, which ends an open frame, or if none is open, swaps the frame buffers."""
        self._prime(target, [], [_LDA, 0, _STA, _VSYNC])

    def _paint(self, target: bytes, colour: int) -> None:
        """Fills the next frame buffer, and sets the target's sprite shapes and cartridge slices."""
        code = []
        for port, field in _SIZES.items():
            code += [_LDA, *_read(target, field), _STA, port]
        for slot, chosen in enumerate(
            _read(target, _SLICES, 3) if b"CartridgeE0" in target else ()
        ):
            code += [_LDA_ABSOLUTE, 0xE0 + 8 * slot + chosen, 0x1F]
        # ALE ends the frame once it is too long.
        self._prime(target, code, [_STA, _WSYNC], {_BACKGROUND: colour * 0x01010101})

    def _draw_as_far_as(self, target: bytes) -> None:
        """Reading the TIA draws without ending the frame."""
        clocks = _read(target, _DRAWN)[0] - _read(target, _WINDOW_START)[0]
        changes = {_BACKGROUND: _MARKERS[0] * 0x01010101, _WINDOW_END: clocks, _CYCLES: 100_000}
        self._prime(target, [_LDA_ZERO_PAGE, 0], [], changes)

    def _prime(
        self,
        target: bytes,
        code: list[int],
        loop: list[int],
        changes: dict[Field, int] | None = None,
    ) -> None:
        """Plays a frame of `code`, and then of `loop` over and over."""
        program = [*code, *loop, _JMP, _ORIGIN + len(code), 0]
        fields = {
            **dict.fromkeys([_CYCLES, *_CLOCKS, _VSYNC_ENDS, _OBJECTS, _VBLANK], 0),
            **dict.fromkeys([_HMOVE_BLANK, _STARFIELD], _NO),
            _PC: _ORIGIN,
            _LEFT_IN_LINE: _LINE_CLOCKS,
            _LAST_LINES: 1,  # after an odd count, PAL keeps its colours odd
            **(changes or {}),
        }
        runs: dict[Field, list[int]] = {field: [value % 2**32] for field, value in fields.items()}
        runs[_POSITIONS] = list(_read(target, _POSITIONS, 5))
        # From the target's RAM, ALE recounts the lives that some games do not save.
        runs[_RAM] = [*program, *_read(target, _RAM, 128)[len(program) :]]
        primer = bytearray(self._model)
        for field, values in runs.items():
            struct.pack_into(f"<{len(values)}I", primer, _offset(self._model, field), *values)
        self.ale.restoreState(ale_py.ALEState(bytes(primer)))
        self.ale.act(0)
