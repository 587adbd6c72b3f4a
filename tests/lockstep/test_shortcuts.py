"""Work that the engine puts off or remembers, against ALE, which does it all every time."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from ale_py import roms

from fastale._ale import catalog, lockstep

import programs
from programs import (
    CXCLR,
    ENAM0,
    GRP0,
    HMM0,
    HMOVE,
    NUSIZ0,
    PF0,
    RAM,
    VBLANK,
    VSYNC,
    WSYNC,
    Rig,
    forever,
    op,
    store,
)
from support import PLAIN, assert_same, bare_ale, emulator_of, random_actions, started

NOOP, FIRE, UP, RIGHT, LEFT = range(5)
SWCHA, INPT4 = 0x280, 12
HABIT = 20  # frames after which the engine ignores the latches that a game does not read


def unless_pushed(bit, code):
    skip = op("LDA", "ABS", SWCHA) + op("AND", "IMM", bit) + op("BNE", "REL", len(code))
    return skip + code


def drifting_objects(register):
    """Six objects collide in ever new ways, and each frame clears the latches.

    FIRE leaves them uncleared, UP reads `register` first, and RIGHT leaves the fast path.
    """
    shown = {VBLANK: 0, PF0: 0x30, NUSIZ0: 0x33, NUSIZ0 + 1: 0x26, GRP0: 0xC5, GRP0 + 1: 0x99}
    setup = b"".join(store(port, value) for port, value in shown.items())
    setup += op("LDA", "IMM", 2) + b"".join(op("STA", "ZP", ENAM0 + i) for i in range(3))
    setup += b"".join(store(HMM0 - 2 + i, motion << 4) for i, motion in enumerate((1, 3, 6, 9, 14)))
    frame = store(VSYNC, 2) + op("STA", "ZP", WSYNC) * 2 + op("STA", "ZP", HMOVE) + store(VSYNC, 0)
    frame += unless_pushed(0x10, op("LDA", "ZP", register) + op("STA", "ZP", 0xFF))
    frame += unless_pushed(0x80, bytes([0xA7, 0xFF]))  # LAX
    frame += op("BIT", "ZP", INPT4) + op("BPL", "REL", 2) + op("STA", "ZP", CXCLR)
    frame += op("LDX", "IMM", 250) + op("STA", "ZP", WSYNC) + op("DEX") + op("BNE", "REL", -5)
    return setup + forever(frame, RAM + len(setup))


def surprises(rng):
    for surprise in rng.sample([[FIRE], [FIRE, FIRE], [RIGHT], [UP], [FIRE, UP]], 5):
        yield from [NOOP] * (HABIT + rng.randrange(8)) + surprise


@pytest.mark.usefixtures("cpu")
def test_unread_collisions_are_right_whenever_they_are_needed():
    rig, rng = Rig(roms.get_rom_path("kung_fu_master")), random.Random(0)
    for register in range(8):
        rig.start(rng, drifting_objects(register), decimal=False)
        before = rig.engine.frames["general"]
        for action in surprises(rng):
            rig.call("act", action)
        assert rig.engine.frames["general"] - before == 1


@pytest.mark.parametrize("stored", [False, True])
def test_unread_collisions_travel_with_a_checkpoint(stored):
    """The env that takes over has its own habits, and the state is compared only afterwards."""
    rng, ale = random.Random(1), bare_ale("kung_fu_master")
    options = {"preset": "ram", "frame_skip": 1, "full_action_space": True, **PLAIN}
    unfinished = ale.cloneState().serialize()
    for register in range(8):
        first, second = (started("kung_fu_master", **options) for _ in "ab")
        program = drifting_objects(register)
        state = programs.started_state(ale, unfinished, rng, program, decimal=False)
        ale.restoreState(state), first.ale.restoreState(state)
        for last in (UP, FIRE, RIGHT):
            for _ in range(HABIT + register):
                ale.act(NOOP), first.step(NOOP)
            saved = first.clone_state()
            second.restore_state(type(saved).from_bytes(saved.to_bytes()) if stored else saved)
            ale.act(last), first.step(last), second.step(last)
            for env in (first, second):
                assert_same(env.ram(), ale.getRAM())
                assert tia_of(env.ale) == tia_of(ale)


def tia_of(ale):
    state = ale.cloneState().serialize()
    return state[state.index(b"\3\0\0\0TIA") : state.index(b"TIASound")]


# Two whose states keep a drifting time, one with paddles, and one with a general frame.
@pytest.mark.parametrize("game", ["pitfall", "zaxxon", "breakout", "alien"])
def test_resets_and_their_no_ops_come_from_the_memo(game):
    pair, rng = lockstep.lockstep_of(catalog.named(game), stickiness=0), random.Random(game)
    for _ in range(6):
        before = emulator_of(pair.ours).frames
        pair.call("reset_game")
        for _ in range(10):
            pair.call("act", NOOP)
        after = emulator_of(pair.ours).frames
        for _ in range(rng.randrange(5, 30)):
            pair.call("act", rng.choice([FIRE, RIGHT, LEFT]))
        assert emulator_of(pair.ours).frames["recalled"] == after["recalled"]
    fast, recalled = (after[name] - before[name] for name in ("fast", "recalled"))
    assert fast > 70 and recalled >= fast - 3


def test_the_memo_follows_a_poke_during_the_no_ops():
    pair = lockstep.lockstep_of(catalog.named("seaquest"))
    for address in range(0, 128, 9):
        pair.call("reset_game")
        pair.call("setRAM", address, 0x55)
        for _ in range(3):
            pair.call("act", NOOP)


def test_threads_share_the_memo():
    def resets(seed):
        env = started("boxing", seed=seed)
        return [(env.reset()[0], env.step(1)[0], env.ram()) for _ in range(40)]

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(resets, range(4)))
    assert_same(together, list(map(resets, range(4))))


def test_a_frame_can_be_drawn_after_other_envs_have_run_and_on_any_thread():
    games = ["seaquest", "seaquest", "enduro"]
    ours = [started(game, preset="ram", frame_skip=1, **PLAIN) for game in games]
    theirs = [bare_ale(game) for game in games]
    for ale in theirs:
        ale.reset_game()
    with ThreadPoolExecutor(1) as other:
        for turn, actions in enumerate(random_actions(9, (60, len(games)))):
            for env, ale, action in zip(ours, theirs, actions, strict=True):
                other.submit(env.step, action).result() if turn % 3 else env.step(action)
                ale.act(ale.getMinimalActionSet()[action])
            for env, ale in zip(ours, theirs, strict=True):
                look = env.ale.getScreen
                assert_same(other.submit(look).result() if turn % 2 else look(), ale.getScreen())
