"""What passes between the archive and its workers. Plain tuples are the quickest to send."""

from fastale._emulator.emulator import Snapshot
from fastale._emulator.snapshots import StoredSnapshot

State = Snapshot | StoredSnapshot  # the second is packed against the archive's root
Record = tuple[bytes, float, int]  # cell, score, length
Task = tuple[State, float, int, bytes]  # state, score, length, actions
Visit = tuple[bytes, float, int, State | None]  # cell, score, length, state
Result = tuple[float, int, bool, list[Visit]]  # score, length, finished the game, visits
