"""What the fast path gives up on, against ALE: other opcodes, jams, open frames, stray pixels."""

import random

import pytest
from ale_py import roms

import programs
from programs import (
    COLUBK,
    GRP0,
    HMOVE,
    OPCODES,
    PF0,
    RAM,
    VBLANK,
    VSYNC,
    WSYNC,
    Rig,
    at_cycle,
    forever,
    op,
    random_program,
    set_scene,
    store,
    wait,
)
from support import assert_same

JAMS = [code for code in range(256) if code not in OPCODES and code % 16 == 2]
OTHERS = [code for code in range(256) if code not in OPCODES and code not in JAMS]
LEAVE_THE_FAST_PATH = bytes([0xA7, 0xFF])  # LAX


@pytest.fixture
def rig():
    return Rig(roms.get_rom_path("kung_fu_master"))


def run(rig, rng, program, frames=1, **registers):
    """Gives how many of the frames were on the general path."""
    before = rig.engine.frames["general"]
    rig.start(rng, program, **registers)
    rig.run(rng, frames)
    return rig.engine.frames["general"] - before


def test_the_undocumented_opcodes(rig, thorough):
    assert (len(OTHERS), len(JAMS)) == (66, 12)
    rng = random.Random(0)
    for code in OTHERS * (400 if thorough else 40):
        mode = code >> 2 & 7
        address = rng.choice([rng.randrange(0x90, 0x100), rng.randrange(65536)])
        operand = address.to_bytes(2, "little")[: 2 if mode in (3, 6, 7) else 1]
        finish = op("STA", "ABS", programs.TIM1T) + forever(op("STA", "ZP", WSYNC), RAM + 6)
        program = (bytes([code]) + operand).ljust(3, op("NOP")) + finish
        assert run(rig, rng, program) == 1


def test_every_documented_opcode(rig):
    rng = random.Random(0)
    for code in list(OPCODES) * 8:
        case = programs.encode(code, programs.operand_for(rng, code))
        rig.call("reset_game") if rng.random() < 0.01 else None
        assert run(rig, rng, LEAVE_THE_FAST_PATH + case + store(VSYNC, 0)) == 1


@pytest.mark.parametrize("game", ["kung_fu_master", "air_raid"])
def test_a_jam_grays_the_rest_of_the_screen_and_lasts_until_a_reset(game):
    rig, rng = Rig(roms.get_rom_path(game)), random.Random(0)
    for code in JAMS:
        rig.call("reset_game")
        lines = op("LDX", "IMM", rng.randrange(200)) + op("STX", "ZP", WSYNC)
        lines += op("STX", "ZP", COLUBK) + op("DEX") + op("BNE", "REL", -7)
        assert run(rig, rng, store(VBLANK, 0) + lines + bytes([code]), 3) == 3
        for getter in ("getScreenRGB", "getScreenGrayscale"):
            assert_same(getattr(rig.ours, getter)(), getattr(rig.theirs, getter)())
        rig.call("restoreState", rig.theirs.cloneState())
        rig.run(rng)


@pytest.mark.parametrize("game", ["kung_fu_master", "breakout", "air_raid", "ms_pacman"])
def test_random_programs(game, backend, thorough):
    rig, rng = Rig(roms.get_rom_path(game)), random.Random(game)
    for _ in range(5000 if thorough else 150):
        set_scene(rig, rng)
        assert run(rig, rng, LEAVE_THE_FAST_PATH + random_program(rng), 2, decimal=False) > 0


def test_stray_pixels_with_every_set_of_objects(rig, thorough):
    rng, general = random.Random(0), 0
    for objects in list(range(64)) * (200 if thorough else 16):
        set_scene(rig, rng)
        ports = (GRP0, GRP0 + 1, GRP0 + 2, GRP0 + 3, GRP0 + 4, PF0 + 1)
        show = b"".join(store(port, 0xA6 * (objects >> n & 1)) for n, port in enumerate(ports))
        show += b"".join(store(port, 0) for port in (PF0, PF0 + 2, *range(37, 42), VBLANK))
        lines = op("LDX", "IMM", 40) + op("STA", "ZP", WSYNC) + op("DEX") + op("BNE", "REL", -5)
        blank = op("STA", "ZP", HMOVE) * (rng.random() < 0.2)
        ending = op("LDA", "IMM", 0) + at_cycle(rng.randrange(76), VSYNC)[2 * bool(blank) :]
        general += run(rig, rng, show + lines + blank + ending)
    assert general > 64 * 8


def test_open_frames_through_restores_and_resets(rig):
    rng, states = random.Random(0), []
    for _ in range(150):
        set_scene(rig, rng)
        lines = op("LDX", "IMM", rng.randrange(1, 256)) + op("STX", "ZP", WSYNC)
        lines += op("STX", "ZP", COLUBK) + op("DEX") + op("BNE", "REL", -7)
        # It thinks for over 25,000 instructions, and then reads or writes the video chip.
        think = op("LDY", "IMM", rng.randrange(40, 120)) + op("INX") + op("BNE", "REL", -3)
        think += op("DEY") + op("BNE", "REL", -6) + op(rng.choice(["LDA", "STA"]), "ZP", 3)
        run(rig, rng, forever(lines + wait(rng.randrange(2, 9)) + think), rng.randint(1, 3))
        states.append(rig.theirs.cloneState())
        if rng.random() < 0.3:
            rig.call("reset_game")
            rig.call("restoreState", rng.choice(states))  # open, into a finished console
            rig.run(rng)
    assert rig.engine.frames["general"] > 200


def test_code_in_the_video_chip(rig):
    rng, general = random.Random(0), 0
    for _ in range(300):
        set_scene(rig, rng)
        general += run(rig, rng, b"", 2, pc=rng.randrange(0x80))
        rig.call("setRAM", rng.randrange(128), rng.randrange(256))
        rig.run(rng)
        if programs.status(rig.theirs) != 1:
            rig.call("reset_game")
    assert general > 300
