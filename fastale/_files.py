"""The container that checkpoints, demos and archives are stored in. See docs/formats.md."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import shutil
import stat
import struct
import uuid
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

PathName = str | os.PathLike[str]

MAGIC = b"fastale\0"
# The layout of the emulator states inside. ALE's states carry no version of their own.
ALE_LAYOUT = "ale-0.12"
_HEAD = struct.Struct("<8s12sIQQ")  # magic, kind, version, stored size, inflated size
_DIGEST_SIZE = 32


def _most_inflated(stored_size: int) -> int:
    """Bounds the memory that a small file can claim."""
    return max(1 << 27, 32 * stored_size)


def _target(path: PathName) -> Path:
    """The file to replace, past any links. A folder, a pipe or a device is never replaced."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise IsADirectoryError(f"{path} is a folder")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a regular file")
    return target


@contextlib.contextmanager
def atomic_write(path: PathName) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk."""
    target = _target(path)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with open(partial, "xb") as file:
            with contextlib.suppress(OSError):  # the target may be new, or its disk have no modes
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def check_writable(path: PathName) -> None:
    """Fails now rather than after the work that `path` is to hold."""
    target = _target(path)
    trial = target.with_name(f".{target.name}.trial.partial")
    try:
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise OSError(error.errno, f"cannot write there: {error.strerror}", str(path)) from None


def peek(path: PathName, count: int) -> tuple[bytes, int]:
    """A file's first bytes and its size. Pipes and devices, which may never end, are refused."""
    status = os.stat(os.fspath(path))
    if not stat.S_ISREG(status.st_mode):
        hint = "; name a file in that folder" if stat.S_ISDIR(status.st_mode) else ""
        raise ValueError(f"{path} is not a regular file{hint}")
    with open(path, "rb") as file:
        return file.read(count), status.st_size


def check_layout(kind: str, layout: Any) -> None:
    if layout != ALE_LAYOUT:
        raise ValueError(
            f"this {kind} holds emulator states in layout {layout!r}, and this installation "
            f"reads {ALE_LAYOUT!r}"
        )


@dataclasses.dataclass(frozen=True)
class Format:
    kind: str
    version: int

    def pack(self, fields: Mapping[str, Any], parts: Mapping[str, bytes], level: int = 6) -> bytes:
        sizes = {name: len(part) for name, part in parts.items()}
        index = json.dumps({"fields": fields, "parts": sizes}).encode()
        body = b"".join([struct.pack("<I", len(index)), index, *parts.values()])
        stored = zlib.compress(body, level)
        if len(body) > _most_inflated(len(stored)):
            stored = zlib.compress(body, 0)
        data = _HEAD.pack(MAGIC, self.kind.encode(), self.version, len(stored), len(body)) + stored
        return data + hashlib.sha256(data).digest()

    def _check_head(self, head: bytes, size: int) -> int:
        """The inflated size, if a file of this size can begin like this."""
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
        return int(inflated)

    def read(self, path: PathName) -> bytes:
        self._check_head(*peek(path, _HEAD.size))
        return Path(path).read_bytes()

    @contextlib.contextmanager
    def unpack(self, data: bytes) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
        """The fields and the parts. Whatever goes wrong in using them becomes a ValueError."""
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise TypeError(f"a {self.kind} is read from bytes, not from {type(data).__name__}")
        data = bytes(data)
        inflated = self._check_head(data[: _HEAD.size], len(data))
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
            yield index["fields"], parts
        except (
            *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
            *(struct.error, zlib.error),
        ) as error:
            raise ValueError(f"this {self.kind} cannot be used: {error!s}") from error


def write(path: PathName, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)
