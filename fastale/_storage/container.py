"""The container that checkpoints, demos and archives are stored in. See docs/formats.md."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
import json
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fastale._storage.files import PathName, peek

Content = tuple[dict[str, Any], dict[str, bytes]]  # the fields, and the parts

MAGIC = b"fastale\0"
_HEAD = struct.Struct("<8s12sIQQ")  # magic, kind, version, stored size, inflated size
_DIGEST_SIZE = 32


def _most_inflated(stored_size: int) -> int:
    """Bounds the memory that a small file can claim."""
    return max(1 << 27, 32 * stored_size)


def split(data: bytes, sizes: list[int]) -> list[bytes]:
    """The pieces, of those sizes, that a part is made of."""
    if sum(sizes) != len(data):
        raise ValueError("its sizes do not add up")
    return [data[a:b] for a, b in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


@dataclasses.dataclass(frozen=True)
class Format:
    """`upgrades[0]` turns the content of version 1 into that of version 2, and so on."""

    kind: str
    version: int
    upgrades: tuple[Callable[[dict[str, Any], dict[str, bytes]], Content], ...] = ()

    def pack(self, fields: Mapping[str, Any], parts: Mapping[str, bytes], level: int = 6) -> bytes:
        sizes = {name: len(part) for name, part in parts.items()}
        index = json.dumps({"fields": fields, "parts": sizes}).encode()
        body = b"".join([struct.pack("<I", len(index)), index, *parts.values()])
        stored = zlib.compress(body, level)
        if len(body) > _most_inflated(len(stored)):
            stored = zlib.compress(body, 0)
        data = _HEAD.pack(MAGIC, self.kind.encode(), self.version, len(stored), len(body)) + stored
        return data + hashlib.sha256(data).digest()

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

    def read(self, path: PathName) -> bytes:
        self._check_head(*peek(path, _HEAD.size))
        return Path(path).read_bytes()

    @contextlib.contextmanager
    def unpack(self, data: bytes) -> Iterator[Content]:
        """The content, in the newest version. Whatever goes wrong in using it is a ValueError."""
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"a {self.kind} is read from bytes, not from {type(data).__name__}")
        data = bytes(data)
        version, inflated = self._check_head(data[: _HEAD.size], len(data))
        content = memoryview(data)[:-_DIGEST_SIZE]
        if hashlib.sha256(content).digest() != data[-_DIGEST_SIZE:]:
            raise ValueError(f"this {self.kind} is corrupt: its checksum does not match")
        try:
            body = zlib.decompressobj().decompress(content[_HEAD.size :], inflated + 1)
            end = 4 + struct.unpack_from("<I", body)[0]
            index, parts = json.loads(body[4:end]), {}
            for name, size in index["parts"].items():
                parts[name], end = body[end : end + size], end + size
            if not end == len(body) == inflated:
                raise ValueError("its parts do not add up to its size")
            fields = index["fields"]
            for upgrade in self.upgrades[version - 1 :]:
                fields, parts = upgrade(fields, parts)
            yield fields, parts
        except (
            *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
            *(struct.error, zlib.error),
        ) as error:
            raise ValueError(f"this {self.kind} cannot be used: {error!s}") from error
