"""Prints the table of ratios, and publishes it on request."""

from pathlib import Path

import pytest

from fastale.evaluation import ATARI_57

from harness import BY_GAME, ROWS
from publishing import cells, draw_games, publish, table

DOCS = Path(__file__).parent.parent / "docs"
VERDICTS = {None: "", True: ", met", False: ", **missed**"}


def pytest_addoption(parser):
    parser.addoption(
        "--publish", action="store_true", help="update docs/performance.md and the charts"
    )


@pytest.fixture(autouse=True)
def file_rows_under_the_modules_heading(request):
    first = len(ROWS)
    yield
    for row in ROWS[first:]:
        row.heading = request.module.HEADING


def pytest_terminal_summary(terminalreporter, config):
    if not ROWS:
        return
    terminalreporter.section("ratios")
    lines = [[*cells(row), row.target + VERDICTS[row.met]] for row in ROWS]
    terminalreporter.write_line(table(lines, "Target"))
    if config.getoption("--publish"):
        publish(ROWS, DOCS)
        if len(BY_GAME) == len(ATARI_57):
            draw_games(BY_GAME, DOCS / "games.png")
