"""Prints the table of ratios and draws the README's chart."""

import re
from pathlib import Path

import pytest

from harness import ROWS

DOCS = Path(__file__).parent.parent / "docs"
KERNEL_BARS = [
    "area resize to 84x84",
    "area resize to 84x84, RGB",
    "linear resize to 84x84",
    "Pillow-style resize to 84x84, RGB",
    "RGB to gray",
    "8x11 cell",
    "two screens to a stacked observation",
]
END_TO_END_BARS = {
    ("Env.step", "Gymnasium's wrappers"): "Env.step against Gymnasium's wrappers",
    ("Env.step", "its bare ale.act calls"): "Env.step against ALE's emulator alone",
    ("VectorEnv.step", "ALE's AtariVectorEnv"): "VectorEnv against ALE's",
    ("VectorEnv.step", "EnvPool"): "VectorEnv against EnvPool",
    ("VectorEnv.step", "AsyncVectorEnv"): "VectorEnv against AsyncVectorEnv",
    ('accelerate(gym.make("ALE/..."))', "the same env without it"): "accelerate(env) against env",
}


def pytest_addoption(parser):
    parser.addoption(
        "--publish", action="store_true", help="write the tables into docs/performance.md"
    )


@pytest.fixture(autouse=True)
def file_rows_under_the_modules_heading(request):
    first = len(ROWS)
    yield
    for row in ROWS[first:]:
        row.heading = request.module.HEADING


def table(rows, with_targets):
    lines = [["Work", "Against", "fastale", "Theirs", "Result", "Target"]]
    lines.append(["---", "---", "--:", "--:", "--:", "---"])
    for row in rows:
        target = row.target + {None: "", True: ", met", False: ", **missed**"}[row.met]
        lines.append([row.work, row.against, row.ours, row.theirs, row.result, target])
    return "\n".join(f"| {' | '.join(line if with_targets else line[:-1])} |" for line in lines)


def draw_chart(path):
    """Draws it if every bar was measured in this run."""
    from matplotlib.figure import Figure

    ratios = {(row.work, row.against): row.ratio for row in ROWS}
    kernels = {work: ratio for (work, _), ratio in ratios.items() if work in KERNEL_BARS}
    whole = {label: ratios[key] for key, label in END_TO_END_BARS.items() if key in ratios}
    if len(kernels) < len(KERNEL_BARS) or not whole:
        return False
    figure = Figure((8, 5), layout="constrained")
    titles = [
        "Whole steps, emulator included",
        "Pixel work alone, against OpenCV, NumPy and Pillow",
    ]
    panels = figure.subplots(2, height_ratios=[len(whole), len(kernels)])
    for axes, bars, title, colour in zip(
        panels, (whole, kernels), titles, ("C0", "C7"), strict=True
    ):
        axes.bar_label(axes.barh(list(bars), list(bars.values()), color=colour), fmt=" %.1fx")
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_title(title, loc="left")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("times as fast")
    figure.savefig(path, dpi=100)
    return True


def publish(page):
    """Replaces the table under each heading that has rows."""
    text = page.read_text("utf-8")
    for heading in {row.heading for row in ROWS}:
        old = re.compile(r"^\| Work \|.*(\n\|.*)*", re.M).search(text, text.index(f"## {heading}"))
        rows = [row for row in ROWS if row.heading == heading]
        text = text[: old.start()] + table(rows, False) + text[old.end() :]
    page.write_text(text, "utf-8")


def pytest_terminal_summary(terminalreporter, config):
    if not ROWS:
        return
    terminalreporter.section("ratios")
    terminalreporter.write_line(table(ROWS, True))
    if draw_chart(DOCS / "speed.png"):
        terminalreporter.write_line(f"drew {DOCS / 'speed.png'}")
    if config.getoption("--publish"):
        publish(DOCS / "performance.md")
