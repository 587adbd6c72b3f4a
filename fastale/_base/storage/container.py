"""The container that checkpoints, demos and archives are stored in. See docs/formats.md."""

import contextlib
import dataclasses
import hashlib
import io
import itertools
import json
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, BinaryIO

from fastale._base.storage import files
from fastale._base.storage.pieces import Cutter, Pieces, size_of

Content = tuple[dict[str, Any], dict[str, Pieces]]  # the fields, and the parts

MAGIC = b"fastale\0"
_HEAD = struct.Struct("<8s12sIQQ")  # magic, kind, version, stored size, inflated size
_DIGEST_SIZE = 32
_BLOCK = 1 << 16


def _most_inflated(stored_size: int) -> int:
    """Bounds the memory that a small file can claim."""
    return max(1 << 27, 32 * stored_size)


def _blocks(file: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    file.seek(start)
    for at in range(start, stop, _BLOCK):
        yield file.read(min(_BLOCK, stop - at))


def _digest(file: BinaryIO, size: int) -> bytes:
    """The checksum of the file's first bytes. The file's position ends just after them."""
    hasher = hashlib.sha256()
    for block in _blocks(file, 0, size):
        hasher.update(block)
    return hasher.digest()


def _deflate(body: Pieces, file: BinaryIO, level: int) -> int:
    """Writes the body after the head's place, and gives its stored size."""
    file.seek(_HEAD.size)
    deflater = zlib.compressobj(level)
    file.writelines(map(deflater.compress, body))
    file.write(deflater.flush())
    return file.truncate() - _HEAD.size


def _inflate(blocks: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for block in blocks:
        while block and not inflater.eof:
            yield inflater.decompress(block, _BLOCK)
            block = inflater.unconsumed_tail
    yield inflater.flush()


def _content(body: Cutter, size: int) -> Content:
    (index_size,) = struct.unpack("<I", b"".join(body.take(4)))
    if index_size <= size:
        index = json.loads(b"".join(body.take(index_size)))
        sizes = index["parts"].values()
        if min(sizes, default=0) >= 0 and 4 + index_size + sum(sizes) == size:
            parts = {name: body.take(each) for name, each in index["parts"].items()}
            if body.is_empty():
                return index["fields"], parts
    raise ValueError("its parts do not add up to its size")


@dataclasses.dataclass(frozen=True)
class Format:
    """`upgrades[0]` turns the content of version 1 into that of version 2, and so on."""

    kind: str
    version: int
    upgrades: tuple[Callable[[dict[str, Any], dict[str, Pieces]], Content], ...] = ()

    def write(
        self, file: BinaryIO, fields: Mapping[str, Any], parts: Mapping[str, Pieces], level: int
    ) -> None:
        """The file must be new, and readable too."""
        sizes = {name: size_of(part) for name, part in parts.items()}
        index = json.dumps({"fields": fields, "parts": sizes}).encode()
        body = [struct.pack("<I", len(index)), index, *itertools.chain(*parts.values())]
        stored, inflated = _deflate(body, file, level), size_of(body)
        if inflated > _most_inflated(stored):
            stored = _deflate(body, file, 0)
        file.seek(0)
        file.write(_HEAD.pack(MAGIC, self.kind.encode(), self.version, stored, inflated))
        file.write(_digest(file, _HEAD.size + stored))

    def pack(self, fields: Mapping[str, Any], parts: Mapping[str, bytes], level: int = 6) -> bytes:
        file = io.BytesIO()
        self.write(file, fields, {name: [part] for name, part in parts.items()}, level)
        return file.getvalue()

    def _check_head(self, head: bytes, size: int) -> tuple[int, int]:
        """The version and the inflated size, if a file of this size can begin like this."""
        if not MAGIC.startswith(head[: len(MAGIC)]):
            raise ValueError(f"this is not a fastale {self.kind}")
        if len(head) < _HEAD.size:
            raise ValueError(f"this {self.kind} is cut short: it has only {size} bytes")
        _, kind, version, stored, inflated = _HEAD.unpack(head)
        kind = kind.rstrip(b"\0").decode("latin-1")
        if kind != self.kind:
            raise ValueError(f"this is a fastale {kind!r} file, not a {self.kind}")
        if not 1 <= version <= self.version:
            raise ValueError(
                f"this {self.kind} has format version {version}, and this fastale reads up to "
                f"{self.version}; it is from a later release, or corrupt"
            )
        expected = _HEAD.size + stored + _DIGEST_SIZE
        if size != expected:
            problem = "cut short" if size < expected else "oversized"
            raise ValueError(f"this {self.kind} is {problem}: {size} bytes instead of {expected}")
        if inflated > _most_inflated(stored):
            raise ValueError(f"this {self.kind} is oversized: it would inflate to {inflated} bytes")
        return version, inflated

    @contextlib.contextmanager
    def open(self, path: files.PathName) -> Iterator[BinaryIO]:
        with files.open_to_read(path) as file:
            self._check_head(file.read(_HEAD.size), files.size_of(file))
            file.seek(0)
            yield file

    def read(self, path: files.PathName) -> bytes:
        with self.open(path) as file:
            return file.read()

    def as_file(self, data: bytes) -> BinaryIO:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"a {self.kind} is read from bytes, not from {type(data).__name__}")
        return io.BytesIO(bytes(data))

    @contextlib.contextmanager
    def unpack(self, data: bytes) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
        """As load(), but with each part in one piece."""
        with self.load(self.as_file(data)) as (fields, parts):
            yield fields, {name: b"".join(part) for name, part in parts.items()}

    @contextlib.contextmanager
    def load(self, file: BinaryIO) -> Iterator[Content]:
        """The content, in the newest version. Whatever goes wrong in using it is a ValueError."""
        head, size = file.read(_HEAD.size), file.seek(0, io.SEEK_END)
        version, inflated = self._check_head(head, size)
        end = size - _DIGEST_SIZE
        if _digest(file, end) != file.read():
            raise ValueError(f"this {self.kind} is corrupt: its checksum does not match")
        try:
            fields, parts = _content(Cutter(_inflate(_blocks(file, _HEAD.size, end))), inflated)
            for upgrade in self.upgrades[version - 1 :]:
                fields, parts = upgrade(fields, parts)
            yield fields, parts
        except (
            *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
            *(struct.error, zlib.error),
        ) as error:
            raise ValueError(f"this {self.kind} cannot be used: {error!s}") from error
