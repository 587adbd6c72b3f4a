"""Makes ALE print and read its generators as libc++ does, as on macOS. Import it before fastale.

libstdc++ prints 624 words and how many of them are used. libc++ prints the last 624 words that
were used, and reads no more than that.
"""

import os
import re
import struct

import ale_py

GENERATOR = re.compile(rb"(?s)(..\0\0)(?=(?:\d+ ){623})")
PAYLOAD_SIZE = 24


def last_used(words, used):
    def twist_that_made(index):
        mixed = words[index] ^ words[index - 227]
        return ((mixed ^ 0x9908B0DF) << 1 | 1 if mixed >> 31 else mixed << 1) & 0xFFFFFFFF

    for _ in range(624 - used):
        earlier = twist_that_made(623) & 1 << 31 | twist_that_made(622) & 0x7FFFFFFF
        words = [earlier, *words[:-1]]
    return words


def reprinted(state, change):
    data = state.serialize()
    for found in reversed(list(GENERATOR.finditer(data))):
        start, (length,) = found.end(), struct.unpack("<I", found[1])
        numbers = change([int(word) for word in data[start : start + length].split()])
        text = " ".join(map(str, numbers)).encode()
        data = data[: start - 4] + struct.pack("<I", len(text)) + text + data[start + length :]
    size = struct.pack("<I", len(data) - PAYLOAD_SIZE - 12)
    return ale_py.ALEState(data[:PAYLOAD_SIZE] + size + data[PAYLOAD_SIZE + 4 :])


class Interface(ale_py.ALEInterface):
    def cloneState(self, **options):
        return reprinted(super().cloneState(**options), lambda n: last_used(n[:624], n[624]))

    def restoreState(self, state):
        super().restoreState(reprinted(state, lambda numbers: [*numbers[:624], 624]))


ale_py.ALEInterface = Interface
os.environ["FASTALE_ENGINE"] = "ale"
