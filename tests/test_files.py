"""Stored checkpoints, demos and archives: old ones open, and damaged ones are refused."""

import dataclasses
import hashlib
import os
import struct
import sys
import zlib

import pytest

import fastale
from fastale import Archive, Checkpoint, Demo, _files, checkpoint

from support import FIXTURES, assert_same, breakout_demo, play, run_python, started

KINDS = {"checkpoint": Checkpoint, "demo": Demo, "archive": Archive}
each_kind = pytest.mark.parametrize("kind", KINDS)


def stored(kind):
    return (FIXTURES / f"{kind}-v1.fastale").read_bytes()


def test_a_version_1_checkpoint():
    env = fastale.Env("breakout")
    twin = started("breakout", seed=1, steps=60)
    assert (
        env.restore_state(Checkpoint.load(FIXTURES / "checkpoint-v1.fastale"))[1]["lives"]
        == twin.ale.lives()
    )
    assert_same(play(env, [1, 2, 3] * 70), play(twin, [1, 2, 3] * 70))


def test_a_version_1_demo():
    demo = Demo.load(FIXTURES / "demo-v1.fastale")
    demo.verify()
    assert (demo.game, len(demo), demo.score) == ("freeway", 100, 1)


def test_a_version_1_archive(tmp_path):
    (tmp_path / "archive.fastale").write_bytes(stored("archive"))
    assert Archive.from_bytes(stored("archive")).steps == 131
    resumed = fastale.explore("montezuma_revenge", 400, out=tmp_path, resume=True)
    assert resumed == fastale.explore("montezuma_revenge", 400, batch_size=2, rollout_steps=20)


def with_head(data, **changes):
    """The file with other header fields, and a checksum that fits."""
    names = ("magic", "kind", "version", "stored", "inflated")
    head = dict(zip(names, _files._HEAD.unpack_from(data), strict=True)) | changes
    content = _files._HEAD.pack(*head.values()) + data[_files._HEAD.size : -32]
    return content + hashlib.sha256(content).digest()


@each_kind
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "cut short"),
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + bytes(1000), "oversized"),
        (lambda data: with_head(data, inflated=1 << 40), "oversized"),
        (lambda data: with_head(data, inflated=5), "cannot be used"),
        (lambda data: data[:100] + bytes([data[100] ^ 1]) + data[101:], "corrupt"),
        (lambda data: with_head(data, version=2), "version 2.*later release"),
        (lambda data: with_head(data, kind=b"recipe"), "'recipe' file"),
        (lambda data: b"GIF89a" + data, "not a fastale"),
    ],
)
def test_damage_is_named(tmp_path, kind, damage, message):
    (tmp_path / "file").write_bytes(damage(stored(kind)))
    for read in (
        lambda: KINDS[kind].load(tmp_path / "file"),
        lambda: KINDS[kind].from_bytes(damage(stored(kind))),
    ):
        with pytest.raises(ValueError, match=message):
            read()


@each_kind
def test_no_changed_byte_goes_unnoticed(kind):
    data = stored(kind)
    for at in [*range(64), *range(64, len(data), 13)]:
        with pytest.raises(ValueError):
            KINDS[kind].from_bytes(data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :])


@pytest.mark.parametrize("kind", ["checkpoint", "archive"])
def test_states_in_another_layout(kind, monkeypatch):
    monkeypatch.setattr(_files, "ALE_LAYOUT", "ale-9")
    with pytest.raises(ValueError, match=r"layout 'ale-0\.12'"):
        KINDS[kind].from_bytes(stored(kind))


@each_kind
def test_what_is_not_a_file(kind, tmp_path):
    for path in (tmp_path, os.devnull):
        with pytest.raises(ValueError, match="not a regular file"):
            KINDS[kind].load(path)
    with pytest.raises(TypeError, match="bytes"):
        KINDS[kind].from_bytes("text")
    with pytest.raises(TypeError):
        KINDS[kind].load(0)


@each_kind
def test_a_failed_save_leaves_the_old_file(kind, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        KINDS[kind].from_bytes(stored(kind)).save(tmp_path / "file")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_file_that_compresses_too_well_still_opens():
    data = checkpoint.FORMAT.pack({}, {"zeros": bytes(1 << 27)}, level=1)
    assert len(data) > len(zlib.compress(bytes(1 << 20))) * 1000
    with checkpoint.FORMAT.unpack(data) as (_, parts):
        assert len(parts["zeros"]) == 1 << 27


@pytest.mark.parametrize(
    ("block", "field", "value", "message"),
    [
        (b"System", 1, 302_000_000, "length field"),
        (b"M6502Low", 6, 7, "flag"),
        (b"M6532", 0, 9999, "RAM size"),
        (b"TIA", 41, 30_000, "sprite position"),
        (b"TIA", 2, 10**6, "clock"),
        (b"CartridgeE0", 2, 99, "bank"),
        (b"CartridgeE0", 0, 99, "cartridge size"),
    ],
)
def test_a_forged_state_that_would_crash_ale(block, field, value, message):
    env, untouched = started("montezuma_revenge"), started("montezuma_revenge")
    genuine = env.clone_state()
    state = bytearray(genuine._moment.state)
    struct.pack_into("<i", state, state.index(block) + len(block) + 4 * field, value)
    forged = dataclasses.replace(genuine, _moment=genuine._moment._replace(state=bytes(state)))
    with pytest.raises(ValueError, match=message):
        env.restore_state(Checkpoint.from_bytes(forged.to_bytes()))
    assert_same(play(env, [3] * 5), play(untouched, [3] * 5))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("reader", ["checkpoint", "demo", "archive", "pickle"])
def test_fuzzing(reader, thorough):
    cases = 30_000 if thorough else 1500
    refused, accepted = map(
        int, run_python("import fuzz; fuzz.main()", reader, cases, timeout=900).split()
    )
    assert refused + accepted == cases and refused > cases / 4 and accepted > 0


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_saving_respects_what_is_at_the_path(tmp_path):
    demo, real, link, pipe = breakout_demo(), *(tmp_path / n for n in ("real", "link", "pipe"))
    real.touch(0o600), link.symlink_to(real), os.mkfifo(pipe)
    demo.save(link)
    assert link.is_symlink() and real.read_bytes() == demo.to_bytes()
    assert real.stat().st_mode & 0o777 == 0o600
    with pytest.raises(ValueError, match="not a regular file"):
        demo.save(pipe)
    with pytest.raises(IsADirectoryError):
        demo.save(f"{tmp_path}/new/")
