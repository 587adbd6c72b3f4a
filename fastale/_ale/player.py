"""ALE's methods for a loaded game, on our emulator."""

import operator
import os
import struct
import zlib
from typing import Any

import ale_py
import numpy as np
from numpy.typing import NDArray

from fastale import _core
from fastale._ale import builds
from fastale._ale.versions import IS_BEFORE_0_12, serialized
from fastale._base.storage import files
from fastale._emulator.emulator import ACTION_CODES, Emulator
from fastale._emulator.palettes import averages_of

Pixels = NDArray[np.uint8]
ACTIONS = tuple(map(ale_py.Action, range(ACTION_CODES)))
_AUDIO_BYTES = 512
_NEW: Any = object()


def _delivered(result: Pixels, buffer: Any) -> Pixels | None:
    """ALE's getters give a new array, or fill the one that they are given."""
    if buffer is _NEW:
        return result if result.flags.writeable else result.copy()
    target = np.asarray(buffer)
    if target.dtype != np.uint8 or not target.flags.writeable:
        raise TypeError(f"the buffer must be a writable array of uint8, not {buffer!r:.60}")
    if target.shape != result.shape:
        error = RuntimeError if result.ndim > 1 else TypeError  # ALE quirk
        raise error(f"the buffer must have shape {result.shape}, not {target.shape}")
    if target.flags.c_contiguous or not IS_BEFORE_0_12:  # ALE quirk: old ones fill only a copy
        target[...] = result
    return None


def _png(image: Pixels) -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        named = kind + content
        return struct.pack(">I", len(content)) + named + struct.pack(">I", zlib.crc32(named))

    height, width, _ = image.shape
    head = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)  # eight bits each of RGB
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


class Player:
    """Its errors are ALE's. The caller checks `act`'s code."""

    def __init__(self, emulator: Emulator, averages_colours: bool = False) -> None:
        self.emulator, self.rom, self.palette = emulator, emulator.rom, emulator.rom.palette
        self.averages_colours, self._grays = averages_colours, self.palette.gray
        self._stale_ram: tuple[int, bytearray] | None = None  # with its _frames_run()
        # A step calls these many times, so no Python stands in between.
        self.act, self.reset_game = emulator.step, emulator.reset_game
        self.lives, self.game_truncated = emulator.lives_left, emulator.is_truncated
        self.getFrameNumber = emulator.frames_played
        self.getEpisodeFrameNumber = emulator.episode_frames_played

    def follow_installed_ale(self) -> None:
        """Where it differs from ALE on x86-64 Linux."""
        game = self.rom.game
        self.emulator.set_paddle_precision(single=builds.has_single_precision_paddles(game))
        self._grays = self._grays.copy()
        self._grays[builds.LAST_INDEX] = builds.last_gray(game)

    def game_over(self, with_truncation: bool = True) -> bool:
        return self.emulator.is_over() or (bool(with_truncation) and self.game_truncated())

    def getLegalActionSet(self) -> list[ale_py.Action]:
        return [ACTIONS[code] for code in self.rom.legal_actions]

    def getMinimalActionSet(self) -> list[ale_py.Action]:
        return [ACTIONS[code] for code in self.rom.minimal_actions]

    def getAvailableModes(self) -> list[int]:
        return list(self.rom.modes)

    def getAvailableDifficulties(self) -> list[int]:
        return list(self.rom.difficulties)

    def setMode(self, mode: int, /) -> None:
        if operator.index(mode) not in self.rom.modes:
            raise RuntimeError("Invalid game mode requested")
        self.emulator.set_mode(mode)

    def setDifficulty(self, difficulty: int, /) -> None:
        if operator.index(difficulty) not in self.rom.difficulties:
            raise RuntimeError("Invalid difficulty requested")
        self.emulator.set_difficulty(difficulty)

    def _indices(self) -> Pixels:
        shown = self.emulator.pixels()
        if not self.averages_colours:
            return shown
        pairs = shown.astype(np.uint16) << 8 | self.emulator.pixels(behind=True)
        return averages_of(self.rom.tv).take(pairs)

    def getScreenDims(self) -> tuple[int, int]:
        return self.rom.height, _core.SCREEN_WIDTH

    def getScreen(self, buffer: Any = _NEW) -> Pixels | None:
        return _delivered(self._indices(), buffer)

    def getScreenGrayscale(self, buffer: Any = _NEW) -> Pixels | None:
        return _delivered(_core.grayscale(self._indices(), palette=self._grays), buffer)

    def getScreenRGB(self, buffer: Any = _NEW) -> Pixels | None:
        return _delivered(self.palette.in_colour(self._indices()), buffer)

    def saveScreenPNG(self, path: files.PathName, /) -> None:
        """ALE quirk: the picture is twice as wide as the screen."""
        files.write(os.fsdecode(path), _png(self.palette.in_colour(self._indices()).repeat(2, 1)))

    def getAudioSize(self) -> int:
        return _AUDIO_BYTES

    def getAudio(self, buffer: Any = _NEW) -> Pixels | None:
        """Silence, as in ALE without `sound_obs`."""
        return _delivered(np.zeros(_AUDIO_BYTES, np.uint8), buffer)

    def _frames_run(self) -> int:
        return self.emulator.frames["fast"] + self.emulator.frames["general"]

    def _ram(self) -> Pixels:
        """ALE quirk before 0.12: after restoreState, the RAM is the old one for a frame."""
        if self._stale_ram and self._stale_ram[0] != self._frames_run():
            self._stale_ram = None
        return np.array(self._stale_ram[1]) if self._stale_ram else self.emulator.memory()

    def getRAM(self, buffer: Any = _NEW) -> Pixels | None:
        return _delivered(self._ram(), buffer)

    def setRAM(self, address: int, value: int, /) -> None:
        if operator.index(address) < 0 or not 0 <= operator.index(value) <= 255:
            raise TypeError(f"setRAM takes an address and a byte, not {address} and {value}")
        if address >= len(self.emulator.memory()):
            raise RuntimeError("setRAM index out of bounds.")
        self.emulator.poke(address, value)
        if self._stale_ram:
            self._stale_ram[1][address] = value

    def cloneState(self, include_rng: bool = False) -> ale_py.ALEState:
        return ale_py.ALEState(self.emulator.serialize(include_rng, builds.DIALECT))

    def restoreState(self, state: ale_py.ALEState, /) -> None:
        before = bytearray(self._ram().data) if IS_BEFORE_0_12 else None
        self.emulator.restore(serialized(state), exactly=False)
        self._stale_ram = None if before is None else (self._frames_run(), before)

    def cloneSystemState(self) -> ale_py.ALEState:
        return self.cloneState(include_rng=True)

    def restoreSystemState(self, state: ale_py.ALEState, /) -> None:
        self.restoreState(state)
