"""What passes between the archive and its workers. Plain tuples are the quickest to send."""

from fastale._ale.snapshots import Snapshot

Record = tuple[bytes, float, int]  # cell, score, length
Task = tuple[Snapshot, float, int, bytes]  # state, score, length, actions
Visit = tuple[bytes, float, int, Snapshot | None]  # cell, score, length, state
Result = tuple[float, int, bool, list[Visit]]  # score, length, finished the game, visits
