"""Hands ALE's rules and ours the same made-up RAM, while the console idles in a loop."""

import random
import re
import struct

import ale_py

from fastale._ale import catalog

from support import TESTS, lockstep_or_skip

SOURCES = TESTS.parent / "fastale/csrc/games"
RULES = (SOURCES / "table.h").read_text() + (SOURCES / "own_rules.h").read_text()
USUAL = [0, 0, 0, 1, 2, 7, 8, 10, 0x10, 0x7F, 0x80, 0x99, 0xAA, 0xC0, 0xFE, 0xFF, 0xFF]


def rules_of(game):
    pattern = rf"^BY_FORMULA\({game},.*?FA_|^RULES_OF\({game}\).*?^}}"
    return re.search(pattern, RULES, re.S | re.M)[0]


def comparisons(game):
    """Each address that a game's rules compare with a number, and that number."""
    found = re.findall(r"\bram\[(\d+)\] (?:==|&) (0x\w+|\d+)", rules_of(game))
    return [(int(address), int(value, 0)) for address, value in found]


def hints(game):
    """The numbers in a game's rules, as likely addresses and values. Others come up by chance."""
    numbers = re.findall(r"\b(?:0x\w+|\d+)\b", rules_of(game))
    numbers = sorted({int(number, 0) for number in numbers})
    in_decimal = [byte for number in numbers for byte in bytes.fromhex(f"{number:08}")[1:] if byte]
    return [n for n in numbers if n < 128], [n % 256 for n in numbers] + in_decimal


def backgammon_position(rng):
    points = [0] * 28
    for tray, sign in ((0, -1), (14, 1)):
        points[tray] = sign * (off := rng.choice([0, 3, 15]))
        points[tray + rng.randrange(1, 14)] = sign * (15 - off + (rng.random() < 0.2))
    return bytes(count % 256 for count in points)


def changes(game, rng):
    """For each frame, the bytes to change."""
    (addresses, values), compared = hints(game), comparisons(game)

    def value():
        return rng.choice([*[rng.choice(values)] * 5, *[rng.choice(USUAL)] * 3, rng.randrange(256)])

    yield dict.fromkeys(range(128), 0)  # some rules wait for a sign that the game has begun
    while True:
        way, few = rng.random(), [value() for _ in range(rng.randint(1, 3))]
        if way < 0.02:
            yield dict(enumerate(rng.randbytes(128)))
        elif way < 0.1:
            yield {address: rng.choice(few) for address in range(128)}
        elif way < 0.103:
            yield from [{}] * 55
        elif way < 0.2 and game == "backgammon":
            yield dict(enumerate(backgammon_position(rng)))
        elif way < 0.3:  # chance seldom meets several conditions at once
            yield {address: 0 if rng.random() < 0.7 else value() for address in addresses} | {
                address: number for address, number in compared if rng.random() < 0.7
            }
        elif way < 0.6:
            yield {address: rng.choice(few) for address in addresses}
        else:
            yield {rng.choice([*addresses, rng.randrange(128)]): value() for _ in few}


def idling(state, at, cartridge_ram):
    """The state with its CPU at that place in RAM."""
    state = bytearray(state)
    struct.pack_into("<I", state, state.index(b"M6502Low") + 8 + 4 * 5, 0x80 + at)
    if (found := state.find(b"CartridgeF6SC")) > 0:
        struct.pack_into("<128I", state, found + 13 + 8, *cartridge_ram)
    return bytes(state)


def play(game, frames, seed=0):
    """Compares the two after each frame, in the game's first mode and then its last.

    Gives what happened: the bytes of each restored state, and (RAM, reward, lives, over) for each
    frame. A number stands for a reset in that mode.
    """
    pair, rng, events = (
        lockstep_or_skip(catalog.named(game), stickiness=0),
        random.Random(seed),
        [],
    )
    ale = pair.theirs
    modes, looked_at = ale.getAvailableModes(), set(hints(game)[0])
    places = [at for at in range(124) if looked_at.isdisjoint(range(at, at + 5))]
    for mode in (modes[0], modes[0] if game == "demon_attack" else modes[-1]):
        pair.call("setMode", mode), pair.call("reset_game")
        events.append(mode)
        upcoming = changes(game, rng)
        fresh = last = ale.cloneState().serialize()
        for frame in range(frames // 2):
            if not frame or ale.game_over() or rng.random() < (0.3 if game == "klax" else 0.01):
                at = rng.choice(places)
                loop = dict(enumerate([0x85, 0x02, 0x4C, 0x80 + at, 0], at))
                extra = rng.choices([0, 1, 0x99, rng.randrange(256)], [5, 5, 1, 2], k=128)
                events.append(idling(rng.choice([fresh, last, last]), at, extra))
                pair.call("restoreState", ale_py.ALEState(events[-1]))
            for address, value in (next(upcoming) | loop).items():
                ale.setRAM(address, value), pair.ours.setRAM(address, value)
            reward = pair.call("act", 0)
            events.append((ale.getRAM().tobytes(), reward, ale.lives(), ale.game_over()))
            if not ale.game_over() and rng.random() < 0.2:
                last = ale.cloneState().serialize()
    return events
