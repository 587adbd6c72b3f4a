"""Bytes as a list of pieces, so that a large file's content is never in memory twice."""

from collections.abc import Iterator

Pieces = list[bytes]


class Cutter:
    """Cuts a stream of pieces at other places."""

    def __init__(self, stream: Iterator[bytes]) -> None:
        self._stream, self._piece, self._at = filter(None, stream), b"", 0

    def take(self, size: int) -> Pieces:
        taken = []
        while size > 0:
            if self.is_empty():
                raise ValueError("its sizes do not add up")
            taken.append(self._piece[self._at : self._at + size])
            self._at, size = self._at + len(taken[-1]), size - len(taken[-1])
        return taken

    def is_empty(self) -> bool:
        if self._at == len(self._piece):
            self._piece, self._at = next(self._stream, b""), 0
        return not self._piece


def size_of(pieces: Pieces) -> int:
    return sum(map(len, pieces))


def split(pieces: Pieces, sizes: list[int]) -> Pieces:
    """The same bytes in pieces of those sizes. The old list is emptied on the way."""
    if sum(sizes) != size_of(pieces):
        raise ValueError("its sizes do not add up")
    pieces.reverse()
    cutter = Cutter(pieces.pop() for _ in range(len(pieces)))
    return [b"".join(cutter.take(size)) for size in sizes]
