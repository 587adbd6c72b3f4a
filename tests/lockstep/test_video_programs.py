"""The video chip against ALE's, on seeded random programs in RAM."""

import random

import pytest
from ale_py import roms

import programs
from programs import (
    COLUBK,
    ENAM0,
    GRP0,
    HMM0,
    HMOVE,
    NUSIZ0,
    PORTS,
    RAM,
    RESP0,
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
from support import PLAIN, assert_same, bare_ale, emulator_of, started

pytestmark = pytest.mark.usefixtures("cpu")

# A new value in A, and in time any.
SHUFFLE = op("TXA") + op("ASL") + op("ASL") + op("SEC") + op("ADC", "ZP", 0xFE)
SHUFFLE += op("STA", "ZP", 0xFE) + op("TAX")


def run(rig, rng, program, frames=1):
    rig.start(rng, program, decimal=False)
    return rig.run(rng, frames)


@pytest.fixture(scope="module")
def rig(cpu):
    rig = Rig(roms.get_rom_path("kung_fu_master"))
    assert rig.engine.engine == cpu
    return rig


@pytest.mark.parametrize("port", PORTS)
def test_every_register_at_every_cycle(rig, port, thorough):
    rng = random.Random(port)
    for cycle in list(range(76)) * (10 if thorough else 1):
        if cycle % 2 == 0:
            set_scene(rig, rng)
        # Drawing goes on to the window's end, and so leaves no stray pixels, unless VSYNC stops it.
        hold = op("ORA", "IMM", 2) if port == VSYNC else b""
        assert run(rig, rng, forever(SHUFFLE + hold + at_cycle(cycle, port))) == 1


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("copies", range(8))
def test_a_player_reset_anywhere_near_its_old_copies(rig, player, copies):
    rng = random.Random(copies)
    for cycle in range(76):
        show = store(VBLANK, 0) + store(NUSIZ0 + player, copies) + store(GRP0 + player, 0xB7)
        show += store(GRP0 + 1 - player, 0) + store(programs.COLUP0 + player, 0x1E)
        # Between two resets the player moves one pixel more each time.
        drift = op("INY") + op("TYA") + op("AND", "IMM", 15) + op("TAX")
        drift += op("STA", "ZP", WSYNC) + op("DEX") + op("BPL", "REL", -3)
        drift += op("STA", "ZP", RESP0 + player) + op("STY", "ZP", HMM0 - 2 + player)
        drift += op("STA", "ZP", WSYNC) + op("STA", "ZP", HMOVE)
        loop = forever(drift + at_cycle(cycle, RESP0 + player), RAM + len(show))
        assert run(rig, rng, show + loop) == 1


@pytest.mark.parametrize("port", range(RESP0 + 2, RESP0 + 5))
def test_resets_soon_after_an_hmove(rig, port):
    rng = random.Random(port)
    for cycle in range(8):
        for later in range(3, 23):
            pause = wait(later - 3) if later != 4 else b""
            write = op("STA", "ABS" if later == 4 else "ZP", port)
            assert run(rig, rng, forever(at_cycle(cycle, HMOVE) + pause + write)) == 1


def test_the_starfield(rig):
    rng, starfields = random.Random(0), 0
    for cycle in range(76):
        set_scene(rig, rng)
        start = store(ENAM0, 2) + store(programs.RESMP0, 0) + store(HMM0, 0x70)
        start += op("STX", "ZP", WSYNC) * rng.randrange(2)
        start += at_cycle(cycle, HMOVE) + wait(rng.choice([16, 16, 16, 15])) + store(HMM0, 0x60)
        loop = b"".join(programs.video_step(rng) for _ in range(3)) + op("STA", "ZP", WSYNC)
        assert run(rig, rng, start + forever(loop, RAM + len(start)), 2)
        state = rig.theirs.cloneState().serialize()
        starfields += state[programs.block(state, b"\3\0\0\0TIA") + 4 * 50] == programs.YES % 256
    assert starfields > 20


# With joysticks, with paddles, on a PAL console, and without HMOVE's black edge.
@pytest.mark.parametrize("game", ["kung_fu_master", "breakout", "air_raid", "ms_pacman"])
def test_random_programs(game, backend, thorough):
    rig, rng, ran, count = Rig(roms.get_rom_path(game)), random.Random(game), 0, 300
    assert rig.engine.backend == backend
    for _ in range(count := count * (30 if thorough else 1)):
        set_scene(rig, rng)
        ran += run(rig, rng, random_program(rng), 2)
    assert ran >= count


def test_frames_that_end_at_any_cycle_of_any_line(rig):
    rng, ran = random.Random(0), 0
    for cycle in list(range(76)) * 6:
        set_scene(rig, rng)
        lines = op("LDX", "IMM", rng.choice([rng.randrange(256), 33, 34, 35, 243, 244, 245]))
        lines += op("STA", "ZP", WSYNC) + op("DEX") + op("BNE", "REL", -5)
        blank = op("STA", "ZP", HMOVE) * rng.randrange(2)
        ending = op("LDA", "IMM", 0) + at_cycle(cycle, VSYNC)[2 * bool(blank) :]
        ran += run(rig, rng, lines + blank + ending)
    assert 150 < ran < 76 * 6


def test_the_stack_aimed_at_the_video_chip(rig):
    rng, ran = random.Random(0), 0
    for port in list(PORTS) * 6:
        set_scene(rig, rng)
        aim = op("LDX", "IMM", port) + op("TXS") + wait(rng.randrange(2, 30))
        pushes = rng.choice([op("PHP") * 2, op("PLA") + op("PHA"), b""])
        call = op("JSR", "IMM", RAM)  # its two writes are in the same cycle
        ran += run(rig, rng, aim + pushes + call)
    assert ran > 200


@pytest.mark.parametrize("frame_skip", [2, 3, 7])
def test_unseen_frames_show_below_shorter_ones(frame_skip):
    env = started("kung_fu_master", frame_skip=frame_skip, pool_size=1, **PLAIN)
    ale = bare_ale("kung_fu_master")
    ale.reset_game()
    frame = SHUFFLE + op("STA", "ZP", COLUBK) + store(VBLANK, 0) + store(VSYNC, 2)
    frame += op("STA", "ZP", WSYNC) * 2 + op("TXA") + op("TAY")
    frame += op("STA", "ZP", WSYNC) + op("DEY") + op("BNE", "REL", -5) + store(VSYNC, 0)
    unfinished = ale.cloneState().serialize()
    state = programs.started_state(ale, unfinished, random.Random(0), forever(frame), decimal=False)
    ale.restoreState(state)
    env.ale.restoreState(state)
    before = emulator_of(env).frames["fast"]
    for _ in range(100):
        env.step(0)
        for _ in range(frame_skip):
            ale.act(0)
        assert_same(env.ale.getScreen(), ale.getScreen())
    assert emulator_of(env).frames["fast"] - before == 100 * frame_skip

    # They travel with a checkpoint too, through envs that never look at the screen.
    relay = [started("kung_fu_master", preset="ram", frame_skip=frame_skip, **PLAIN) for _ in "ab"]
    relay[0].ale.restoreState(env.ale.cloneState())
    for step in range(100):
        relay[0].step(0)
        for _ in range(frame_skip):
            ale.act(0)
        relay[1].restore_state(relay[0].clone_state())
        relay.reverse()
        if step % 5 == 0:
            assert_same(relay[0]._guarded.render(), ale.getScreenRGB())
