"""Stored checkpoints, demos and archives: old ones open, and damaged ones are refused."""

import hashlib
import os
import struct
import sys
import zlib

import pytest

import fastale
from fastale import Archive, Checkpoint, Demo
from fastale._base.storage import container, files
from fastale._envs import checkpoint
from fastale.evaluation import Evaluation
from fastale.exploration import Settings, storage

from support import FIXTURES, PLAIN, assert_same, breakout_demo, play, run_python, started

KINDS = {"checkpoint": Checkpoint, "demo": Demo, "archive": Archive}
each_kind = pytest.mark.parametrize("kind", KINDS)


def stored(kind, version=1):
    return (FIXTURES / f"{kind}-v{version}.fastale").read_bytes()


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


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("saved_again", [False, True])
def test_an_archive_of_each_version(tmp_path, version, saved_again):
    data = stored("archive", version)
    archive = Archive.from_bytes(data)
    assert container._HEAD.unpack_from(data)[2] == version and archive.steps == 131
    (tmp_path / "archive.fastale").write_bytes(archive.to_bytes() if saved_again else data)
    resumed = fastale.explore("montezuma_revenge", 400, out=tmp_path, resume=True)
    unbroken = fastale.explore("montezuma_revenge", 400, batch_size=2, rollout_steps=20)
    assert resumed.to_bytes() == unbroken.to_bytes()


def test_an_archive_is_read_against_its_own_root_state(tmp_path, monkeypatch):
    """As if an earlier release, or another machine, had come to another state after the reset."""
    other_root = started("space_invaders", steps=200).clone_state()._stored().state
    rollouts, settings = Settings.rollouts, {"batch_size": 4, "rollout_steps": 50}
    with monkeypatch.context() as patch:
        patch.setattr(Settings, "rollouts", lambda self, n, _: rollouts(self, n, other_root))
        fastale.explore("space_invaders", 400, out=tmp_path, **settings)
    resumed = fastale.explore("space_invaders", 1200, out=tmp_path, resume=True)
    assert storage.unpack(resumed.to_bytes()).root_state == other_root
    assert resumed == fastale.explore("space_invaders", 1200, **settings)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda root: root[:100], "emulator state has a bad"),
        (lambda root: started("pong").clone_state()._stored().state, "ROM hash"),
    ],
)
def test_a_damaged_root_state(tmp_path, damage, message):
    contents = storage.unpack(stored("archive", 2))
    data = storage.pack(contents._replace(root_state=damage(contents.root_state)))
    (tmp_path / "archive.fastale").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        fastale.explore("montezuma_revenge", 400, out=tmp_path, resume=True)
    assert (tmp_path / "archive.fastale").read_bytes() == data


def test_a_checkpoint_that_lacks_a_field_gets_its_default():
    """So does a file from before a field was added."""
    env, twin = (started("pong", **PLAIN) for _ in range(2))
    with checkpoint.FORMAT.unpack(twin.clone_state().to_bytes()) as (fields, parts):
        assert len(fields["counters"]) == 14
        data = checkpoint.FORMAT.pack(fields | {"counters": {}, "config": PLAIN}, parts)
    play(env, [3] * 90)
    env.restore_state(Checkpoint.from_bytes(data))
    assert_same(play(env, [2] * 90), play(twin, [2] * 90))


def test_an_archive_that_lacks_a_column_gets_its_default():
    with storage.FORMAT.unpack(stored("archive", 2)) as (fields, parts):
        del parts["entries.seen"], fields["finished"], fields["settings"]["cell_depth"]
    whole, older = map(
        Archive.from_bytes, (stored("archive", 2), storage.FORMAT.pack(fields, parts))
    )
    assert (list(older), older.settings) == (list(whole), whole.settings)
    assert any(map(whole.times_seen, whole)) and not any(map(older.times_seen, older))


def test_a_checkpoint_is_still_written_as_version_1_was():
    with (
        checkpoint.FORMAT.unpack(stored("checkpoint")) as (then, old_parts),
        checkpoint.FORMAT.unpack(started("breakout", 1, 60).clone_state().to_bytes()) as (
            now,
            parts,
        ),
    ):
        assert then["counters"].items() <= now["counters"].items()
        assert [name for name in old_parts if old_parts[name] != parts[name]] == []


def with_head(data, **changes):
    """The file with other header fields, and a checksum that fits."""
    names = ("magic", "kind", "version", "stored", "inflated")
    head = dict(zip(names, container._HEAD.unpack_from(data), strict=True)) | changes
    content = container._HEAD.pack(*head.values()) + data[container._HEAD.size : -32]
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
        (lambda data: with_head(data, version=9), "version 9.*later release"),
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
    monkeypatch.setattr("fastale._emulator.stored.LAYOUT", "ale-9")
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


@pytest.mark.parametrize("kind", [*KINDS, "evaluation"])
def test_a_load_beside_a_save_gets_one_whole_file(kind, tmp_path, monkeypatch):
    path = tmp_path / "file"
    if kind == "evaluation":
        load, new = Evaluation.load, (FIXTURES / "evaluation-v1.json").read_bytes()
    else:
        load, new = KINDS[kind].load, stored(kind)

    def open_just_after_a_save(*arguments):
        path.write_bytes(new)
        return open(*arguments)

    path.write_bytes(b"an older, shorter file")
    monkeypatch.setattr(files, "open", open_just_after_a_save, raising=False)
    assert isinstance(load(path), load.__self__)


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
def test_a_forged_state_is_refused(block, field, value, message):
    env, untouched = started("montezuma_revenge"), started("montezuma_revenge")
    genuine = env.clone_state()
    state = bytearray(genuine._stored().state)
    struct.pack_into("<i", state, state.index(block) + len(block) + 4 * field, value)
    with checkpoint.FORMAT.unpack(genuine.to_bytes()) as (fields, parts):
        forged = checkpoint.FORMAT.pack(fields, {**parts, "state": bytes(state)})
    with pytest.raises(ValueError, match=message):
        env.restore_state(Checkpoint.from_bytes(forged))
    assert_same(play(env, [3] * 5), play(untouched, [3] * 5))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(
    "reader", ["checkpoint-v1", "demo-v1", "archive-v1", "archive-v2", "vector state-v1", "pickle"]
)
def test_fuzzing(reader, thorough):
    cases = 30_000 if thorough else 1500
    refused, accepted = map(
        int, run_python("from storage import fuzz; fuzz.main()", reader, cases, timeout=900).split()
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


@each_kind
@pytest.mark.parametrize("name", ["n" * 240, "n" * 255, "\N{JOYSTICK}" * 63])
def test_a_name_as_long_as_can_be(kind, name, tmp_path):
    saved = KINDS[kind].from_bytes(stored(kind))
    files.check_writable(tmp_path / name), saved.save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved.to_bytes()]
