"""Seeded random 6502 programs, and a way to run them on ALE and the engine side by side."""

import dataclasses
import hashlib
import re
import struct

import ale_py

import fastale
from fastale._ale import catalog
from fastale._ale.lockstep import Lockstep
from fastale._ale.player import Player
from fastale._ale.settings import original_ale
from fastale._emulator.emulator import Emulator, rom_of

from support import TESTS

TABLE = (TESTS.parent / "fastale/csrc/console/cpu/opcodes.h").read_text()
OPCODES = {
    int(code, 16): (operation, mode)
    for code, operation, mode in re.findall(r"X\(0x(\w\w), (\w+), (\w+), \d\)", TABLE)
}
CODES = {meaning: code for code, meaning in OPCODES.items()} | {("NOP", "IMP"): 0xEA}
JUMPS = ("JMP", "JSR", "RTS", "RTI", "BRK")
STRAIGHT = [code for code, (op, mode) in OPCODES.items() if op not in JUMPS and mode != "REL"]
BRANCHES = [code for code, (_, mode) in OPCODES.items() if mode == "REL"]

VSYNC, VBLANK, WSYNC, NUSIZ0, COLUP0, COLUBK, CTRLPF, PF0 = 0, 1, 2, 4, 6, 9, 10, 13
RESP0, GRP0, ENAM0, HMM0, RESMP0, HMOVE, CXCLR = 16, 27, 29, 34, 40, 42, 44
PORTS = range(CXCLR + 1)
INTIM, TIMINT, TIM1T = 0x284, 0x285, 0x294
RAM = 0x80
YES, NO = 0xFAB1FAB2, 0xBAD1BAD2

# Kind: its size, its switching addresses, and bytes by which ALE recognises it.
CARTRIDGES = {
    "2K": (2048, (), b""),
    "4K": (4096, (), b""),
    "F8": (8192, range(0xFF8, 0xFFA), b""),
    "F6": (16384, range(0xFF6, 0xFFA), b""),
    "F8SC": (8192, range(0xFF8, 0xFFA), b""),
    "F6SC": (16384, range(0xFF6, 0xFFA), b""),
    "E0": (8192, range(0xFE0, 0xFF8), b"\x8d\xe0\x1f"),
    "FE": (8192, (), b"\x20\x00\xd0\xc6\xc5"),
    "DPC": (10240, [0xFF8, 0xFF9, *range(0, 0x80, 3)], b""),
}


def length(code):
    mode = OPCODES[code][1]
    return 1 if mode == "IMP" else 3 if mode in ("ABS", "ABX", "ABY", "IND") or code == 0x20 else 2


def encode(code, operand=0):
    return bytes([code]) + (operand % 65536).to_bytes(2, "little")[: length(code) - 1]


def op(operation, mode="IMP", operand=0):
    return encode(CODES[operation, mode], operand)


def store(port, value):
    return op("LDA", "IMM", value) + op("STA", "ZP", port)


def wait(cycles):
    """Any number of cycles but 1."""
    odd = cycles % 2
    return op("NOP", "ZP", RAM) * odd + op("NOP") * (cycles // 2 - odd)


def at_cycle(cycle, port):
    """Writes A to a port at that cycle of a line."""
    idle = (cycle - 3) % 76
    return op("STA", "ZP", WSYNC) + wait(77 if idle == 1 else idle) + op("STA", "ZP", port)


def forever(body, origin=RAM):
    return body + op("JMP", "ABS", origin)


def port_value(rng, port):
    """Mostly what leaves a picture to compare, with few enough objects for ALE's special cases."""
    if port in (VSYNC, VBLANK, RESMP0, RESMP0 + 1) and rng.random() < 0.8:
        return rng.randrange(256) & ~2
    is_graphics = port in (PF0, PF0 + 1, PF0 + 2, GRP0, GRP0 + 1)
    return 0 if is_graphics and rng.random() < 0.4 else rng.randrange(256)


def scene(rng):
    """Two programs that between them give every video register a random value."""
    ports = rng.sample(range(VBLANK, HMOVE), HMOVE - VBLANK)
    for half in (ports[::2], ports[1::2]):
        writes = (store(port, port_value(rng, port)) + wait(rng.choice([0, 2])) for port in half)
        yield b"".join(writes) + store(VSYNC, 0)


def video_step(rng):
    """A few instructions that work the video chip."""
    port = rng.choice(PORTS[1:])
    return rng.choice(
        [
            store(port, port_value(rng, port)),
            store(port, port_value(rng, port)),
            op(rng.choice(["STX", "STY"]), "ZP", port) + op(rng.choice(["INX", "DEY"])),
            op("STA", "ZP", rng.choice([WSYNC, HMOVE, CXCLR, *range(RESP0, RESP0 + 5)])),
            op("STA", "ZP", WSYNC) + op("STA", "ZP", HMOVE),
            op("LDA", "ZP", rng.randrange(16)) + op("ADC", "ZP", 0xFF) + op("STA", "ZP", 0xFF),
            wait(rng.randrange(2, 12)),
        ]
    )


def operand_for(rng, code, switches=()):
    if length(code) == 2:
        return rng.choice([rng.randrange(256), rng.randrange(1, 64), 0xFF, 0x7F])
    mirror = rng.randrange(8) << 13
    anywhere = rng.randrange(65536)
    chips = rng.choice([rng.randrange(1, 0x300), 0x280 + rng.randrange(32)])
    # ALE would take an address just below $FF4 as the sign of another kind of cartridge.
    cartridge = 0x1000 + rng.choice([rng.randrange(0x100), rng.randrange(0xFF4, 0x1000), *switches])
    return rng.choice([anywhere, mirror | chips, mirror | chips, mirror | cartridge])


def waiting_loop(rng):
    """One of the loops that the engine skips, or a near miss."""
    branch = rng.choice(["BNE", "BNE", "BPL", "BPL", "BEQ", "BMI"])
    if rng.random() < 0.5:
        register, start = rng.choice("XY"), rng.choice([0, 1, 2, 7, 127, 128, 129, 130, 255])
        return op("LD" + register, "IMM", start) + op("DE" + register) + op(branch, "REL", -3)
    interval = rng.randrange(4)
    start = op("LDA", "IMM", rng.randrange([256, 256, 20, 3][interval]))
    start += op("STA", "ABS", TIM1T + interval)
    read = op(rng.choice(["LDA", "LDX", "LDY", "BIT"]), "ABS", rng.choice([INTIM, INTIM, TIMINT]))
    branch = "BPL" if read[1] == TIMINT % 256 or not interval else branch  # or it may never end
    return start + read + op(branch, "REL", -5)


CELL, FIRST_CELL = 16, 0x107  # off the grid, so that instructions straddle pages and slices
CELLS = range(FIRST_CELL, 0xFC0, CELL)


def cell_address(rng):
    return rng.randrange(8) << 13 | 0x1000 | rng.choice(CELLS)


def random_cell(rng, switches):
    """Sixteen bytes that lead to the start of another such cell, in whichever bank."""
    body = b""
    for _ in range(4):
        code = rng.choice(STRAIGHT)
        piece = rng.choice(
            [video_step(rng)] * 8
            + [encode(code, operand_for(rng, code))] * 8
            + [waiting_loop(rng), store(VSYNC, rng.choice([0, 0, 2]))]
        )
        if len(body + piece) <= CELL - 3:
            body += piece
    endings = [
        op("NOP"),
        encode(rng.choice(BRANCHES), CELL * rng.randrange(-2, 8)),
        op("JMP", "ABS", cell_address(rng)),
        op("JSR", "IMM", cell_address(rng)),
        *(op(rng.choice(["LDA", "STA", "INC"]), "ABS", 0x1000 + at) for at in switches[:1]),
    ]
    ending = rng.choice(endings)
    return body.ljust(CELL - len(ending), op("NOP")) + ending


def cartridge(kind, rng, cell=random_cell):
    """An image whose every slice has its cells in the same places."""
    size, switches, signature = CARTRIDGES[kind]
    cells = (cell(rng, rng.sample(switches, len(switches))) for _ in range(size // CELL))
    image = bytearray(op("NOP") * (FIRST_CELL % CELL) + b"".join(cells))[:size]
    for end in range(min(size, 4096), size + 1, 4096):
        image[end - 57 : end] = op("JMP", "ABS", cell_address(rng)) + rng.randbytes(54)
        image[end - 54 : end - 54 + len(signature)] = signature
        image[end - 4 : end] = struct.pack("<HH", cell_address(rng), cell_address(rng))
        if kind.endswith("SC"):
            image[end - 4096 : end - 4096 + 256] = op("NOP") * 256
    return bytes(image)


class Rig(Lockstep):
    """A Lockstep that is started from made-up states."""

    def __init__(self, path):
        """Ours runs any image, on the kind of cartridge and TV that ALE takes it for."""
        theirs, ours = (
            original_ale(repeat_action_probability=0, random_seed=0),
            fastale.ALEInterface(),
        )
        theirs.loadROM(path)
        self.unfinished, image = theirs.cloneState().serialize(), path.read_bytes()
        game = dataclasses.replace(catalog.named(path.stem), md5=hashlib.md5(image).hexdigest())
        height, _ = theirs.getScreenDims()
        changes = {"cartridge": cartridge_kind(self.unfinished), "height": height, "image": image}
        rom = rom_of(catalog.named(path.stem))
        tv = "PAL" if height == 250 else "NTSC"
        self.engine = Emulator(dataclasses.replace(rom, game=game, tv=tv, **changes))
        ours._game_player = Player(self.engine)
        super().__init__(path.name, theirs, ours)
        self.call("getFrameNumber")

    @classmethod
    def of_image(cls, image, folder):
        """ALE runs any image under a known name. This game's rules have no menu to hang in."""
        (folder / "kung_fu_master.bin").write_bytes(image)
        return cls(folder / "kung_fu_master.bin")

    def start(self, rng, ram=b"", pc=RAM, **registers):
        """Keeps the chips, but takes random registers and RAM, and a game that is not over."""
        state = started_state(self.theirs, self.unfinished, rng, ram, pc, **registers)
        for ale in (self.theirs, self.ours):
            ale.restoreState(state)

    def run(self, rng, frames=1):
        """Plays frames, and gives how many the fast path ran."""
        before = self.engine.frames["fast"]
        for _ in range(frames):
            self.call("act", rng.randrange(18))
        return self.engine.frames["fast"] - before


def set_scene(rig, rng):
    for program in scene(rng):
        rig.start(rng, program)
        rig.run(rng)


def random_program(rng):
    program = b""
    for _ in range(rng.randrange(1, 30)):
        if len(program + (step := video_step(rng))) < 120:
            program += step
    return forever(program + op("STA", "ZP", rng.choice(PORTS[1:])))


def status(ale):
    state = ale.cloneState().serialize()
    return state[block(state, b"M6502Low") + 4 * 13]


def block(state, name):
    return state.index(name) + len(name)


def started_state(ale, unfinished, rng, ram=b"", pc=RAM, **registers):
    state = bytearray(ale.cloneState().serialize())
    a, x, y, sp = (registers.get(name, rng.randrange(256)) for name in ("a", "x", "y", "sp"))
    flags = [rng.choice([YES, NO]) for _ in range(7)]
    flags[2] = YES  # the break flag
    for at, name in ((3, "decimal"), (6, "carry")):
        flags[at] = {None: flags[at], True: YES, False: NO}[registers.get(name)]
    struct.pack_into("<14I", state, block(state, b"M6502Low"), a, x, y, sp, 0, pc, *flags, 1)
    struct.pack_into(
        "<128I", state, block(state, b"M6532") + 4, *ram, *rng.randbytes(128 - len(ram))
    )
    struct.pack_into("<i", state, block(state, b"\3\0\0\0TIA") + 4 * 7, 0)  # VSYNC may end at once
    rules = len(unfinished) - unfinished.rindex(b"Cartridge") - 9
    rules -= cartridge_bytes(unfinished)
    state[-rules:] = unfinished[-rules:]
    return ale_py.ALEState(bytes(state))


def cartridge_kind(state):
    at = state.rindex(b"Cartridge")
    return state[at + 9 : at + state[at - 4]].decode()


def cartridge_bytes(state):
    """The rest of the cartridge's name, and its block."""
    words = {"F8": 1, "F6": 1, "F8SC": 130, "F6SC": 130, "E0": 5, "DPC": 44}
    return len(kind := cartridge_kind(state)) + 4 * words.get(kind, 0)
