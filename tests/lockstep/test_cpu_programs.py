"""The CPU, the timer and the cartridges against ALE's, on seeded random programs."""

import random

import pytest
from ale_py import roms

import programs
from programs import CELL, CELLS, OPCODES, RAM, TIM1T, VSYNC, WSYNC, Rig, encode, op, store

pytestmark = pytest.mark.usefixtures("cpu")

# The timer's start notes the cycle, and ALE ends the frame without touching a register.
FINISH = op("STA", "ABS", TIM1T) + op("STA", "ZP", WSYNC) + op("JMP", "ABS", 0xF103)


@pytest.fixture(scope="module")
def rig(cpu):
    rig = Rig(roms.get_rom_path("kung_fu_master"))
    assert rig.engine.engine == cpu
    return rig


@pytest.mark.parametrize("kind", ["4K", "F8SC"])
def test_every_opcode_in_rom_and_in_ram(kind, tmp_path, thorough):
    assert len(OPCODES) == 178
    ran = dict.fromkeys(((code, place) for code in OPCODES for place in ("rom", "ram")), 0)
    for seed in range(40 if thorough else 4):
        rng = random.Random(seed)
        image = bytearray(programs.cartridge(kind, rng))
        cases = {}
        for at, code in zip(CELLS[1:], OPCODES, strict=False):
            operand = programs.operand_for(rng, code, programs.CARTRIDGES[kind][1])
            if OPCODES[code][1] == "REL":
                operand = 3 - CELL * rng.randrange(2)
            elif code in (programs.CODES["JMP", "ABS"], programs.CODES["JSR", "IMM"]):
                operand = 0xF100
            elif OPCODES[code][1] == "IND":
                operand = rng.choice([0xF0, 0xFFFE, 0x1FF])
            cases[at] = encode(code, operand) + op("JMP", "ABS", 0xF100) * 2
        for bank in range(0, len(image), 4096):
            image[bank + 0x100 : bank + 0x100 + len(FINISH)] = FINISH
            image[bank + 0xFFE : bank + 0x1000] = b"\x00\xf1"
            for at, case in cases.items():
                image[bank + at : bank + at + len(case)] = case
        rig = Rig.of_image(bytes(image), tmp_path)
        for at, case in cases.items():
            operation, mode = OPCODES[case[0]]
            for place, pc in (("rom", 0xF000 + at), ("ram", RAM)) * 3:
                ram, registers = case, {}
                if operation in ("RTS", "RTI") or mode == "IND":
                    ram = case.ljust(0x70, b"\0") + (
                        b"\xff\xf0" if operation == "RTS" else b"\0\xf1"
                    )
                    registers = {"sp": 0xEE if operation == "RTI" else 0xEF}
                rig.start(rng, ram, pc, **registers)
                ran[case[0], place] += rig.run(rng)
    assert [case for case, frames in ran.items() if frames < 3] == []


@pytest.mark.parametrize("operation", ["ADC", "SBC"])
def test_all_of_decimal_mode(rig, operation):
    """Each frame sums up the results and flags of one A with all 256 operands."""
    rng = random.Random(0)
    mix = op("EOR", "ZP", 0xF0) + op("ASL") + op("ROL", "ZP", 0xF1) + op("EOR", "ZP", 0xF1)
    mix += op("STA", "ZP", 0xF0)
    for a in range(256):
        for carry in ("CLC", "SEC"):
            loop = op("STX", "ZP", 0xF2) + op("LDA", "IMM", a) + op(carry)
            loop += op(operation, "ZP", 0xF2) + op("PHP") + mix + op("PLA") + mix + op("INX")
            loop += op("BNE", "REL", -len(loop) - 2)
            rig.start(rng, loop + store(WSYNC, 0) + store(VSYNC, 0), x=0, sp=0xFF, decimal=True)
            assert rig.run(rng) == 1


def test_the_timer_read_at_any_time(rig):
    rng = random.Random(0)
    for _ in range(1500):
        program = b""
        if rng.random() < 0.8:
            program += op("LDA", "IMM", rng.choice([0, 1, 2, 3, rng.randrange(256)]))
            program += op("STA", "ABS", TIM1T + rng.choice([0, 1, 2, 3, 8, 9]))
        for result in range(0xF8, 0x100):
            program += rng.choice([b"", programs.wait(rng.randrange(2, 9)), op("STA", "ZP", WSYNC)])
            program += op("LDA", "ABS", 0x280 + rng.choice([4, 4, 5, rng.randrange(32)]))
            program += op("STA", "ZP", result)
        rig.start(rng, program + store(VSYNC, 0))
        assert rig.run(rng) == 1


@pytest.mark.parametrize("kind", programs.CARTRIDGES)
def test_random_cartridges(kind, tmp_path, thorough):
    ran = tried = 0
    for seed in range(30 if thorough else 2):
        rng = random.Random(f"{kind} {seed}")
        rig = Rig.of_image(programs.cartridge(kind, rng), tmp_path)
        assert rig.engine.rom.cartridge == kind
        for _ in range(150):
            rig.start(rng, pc=programs.cell_address(rng))
            ran, tried = ran + rig.run(rng, 2), tried + 2
    assert ran > tried / 3


def test_the_loops_that_are_skipped(tmp_path, thorough):
    def cell(rng, _):
        return (programs.waiting_loop(rng) + op("JMP", "ABS", 0xF100)).rjust(CELL, op("NOP"))

    for seed in range(20 if thorough else 2):
        rng = random.Random(seed)
        image = bytearray(programs.cartridge("4K", rng, cell))
        image[0x100 : 0x100 + len(FINISH)] = FINISH
        rig, ran = Rig.of_image(bytes(image), tmp_path), 0
        for at in CELLS[1:-1]:
            rig.start(rng, pc=0xF000 + at)
            ran += rig.run(rng)
        assert ran > 0.8 * len(CELLS)
