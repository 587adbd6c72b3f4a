"""What passes between the archive and its workers. Tuples are the quickest to send."""

from fastale._emulator.emulator import EmulatorState
from fastale._emulator.stored import StoredEmulatorState

AnyState = EmulatorState | StoredEmulatorState  # the second is packed against the archive's root
Record = tuple[bytes, float, int]  # cell, score, length
Task = tuple[AnyState, float, int, bytes]  # state, score, length, actions
Visit = tuple[bytes, float, int, AnyState | None]  # cell, score, length, state
Result = tuple[float, int, bool, list[Visit]]  # score, length, finished the game, visits
