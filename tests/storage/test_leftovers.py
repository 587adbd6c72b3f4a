"""The hidden files of saves that were killed."""

import concurrent.futures
import os
import subprocess
import sys

import pytest

from fastale._base.storage import files, partials

from support import started

KILLED_SAVE = """
import os, sys
from fastale._base.storage import files
with files.atomic_write(sys.argv[1]) as file:
    os._exit(0)
"""


@pytest.mark.parametrize("name", ["a[1].checkpoint", "x" * 200])
def test_a_later_save_removes_them(tmp_path, name):
    subprocess.run([sys.executable, "-c", KILLED_SAVE, tmp_path / name], check=True)
    (leftover,) = os.listdir(tmp_path)
    others = [".other.0123abcd.partial", leftover.replace(".partial", ".mine.partial")]
    for other in others:
        (tmp_path / other).touch()
    started("pong").clone_state().save(tmp_path / name)
    assert sorted(os.listdir(tmp_path)) == sorted([name, *others])


def test_a_save_under_way_is_left_alone(tmp_path):
    path = tmp_path / "file"
    with files.atomic_write(path) as file:
        file.write(b"outer")
        files.write(path, b"inner")
    assert path.read_bytes() == b"outer"
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: files.write(path, bytes([n]) * 999), range(200)))
    assert len(set(path.read_bytes())) == 1 and os.listdir(tmp_path) == ["file"]


def test_a_large_folder_is_not_listed_for_every_save(tmp_path, monkeypatch):
    for number in range(1001):
        (tmp_path / str(number)).touch()
    listings, listdir = [], os.listdir
    monkeypatch.setattr(partials, "_MOST_TIME_LISTING", 1e-9)
    monkeypatch.setattr(os, "listdir", lambda folder: listings.append(folder) or listdir(folder))
    for number in range(3):
        files.write(tmp_path / str(number), b"")
    assert listings == [tmp_path]
