"""What a run of the benchmarks does to the docs."""

import shutil
import subprocess
import sys

import pytest

from support import TESTS

ONE_ROW = """
from harness import ROWS, Row
HEADING = "One env"
def test_one_row():
    ROWS.append(Row("Env.step", "Gymnasium's wrappers", "1 s", "9 s", "9.00x"))
"""


@pytest.mark.parametrize("flags", [[], ["--publish"]])
def test_a_part_changes_its_own_rows_and_only_when_published(tmp_path, flags):
    docs = shutil.copytree(TESTS.parent / "docs", tmp_path / "docs")
    benches = shutil.copytree(TESTS.parent / "benches", tmp_path / "benches")
    (benches / "test_part.py").write_text(ONE_ROW)

    def published():
        return (docs / "performance.md").read_text("utf-8"), (docs / "speed.png").read_bytes()

    page, chart = published()
    command = [sys.executable, "-m", "pytest", "benches/test_part.py", *flags]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    new_page, new_chart = published()
    lines = zip(page.splitlines(), new_page.splitlines(), strict=True)
    expected = ["| Env.step | Gymnasium's wrappers | 1 s | 9 s | 9.00x |"] if flags else []
    assert [new for old, new in lines if old != new] == expected
    assert (new_chart != chart) == bool(flags)
