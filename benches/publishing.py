"""Puts a run's rows into docs/performance.md, and draws the charts."""

import re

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
_TABLE = re.compile(r"^\| Work \|.*(\n\|.*)*", re.M)


def table(lines, *more_columns):
    head = [["Work", "Against", "fastale", "Theirs", "Result", *more_columns]]
    head.append(["---", "---", "--:", "--:", "--:", *["---"] * len(more_columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in [*head, *lines])


def cells(row):
    return [row.work, row.against, row.ours, row.theirs, row.result]


def _lines(found):
    """A table's lines of cells, by their work and their rival."""
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in found[0].splitlines()[2:]]
    return {tuple(line[:2]): line for line in lines}


def publish(rows, docs):
    """Rows that this run did not measure stay as they are."""
    text = (docs / "performance.md").read_text("utf-8")
    for row in rows:
        old = _TABLE.search(text, text.index(f"## {row.heading}"))
        lines = _lines(old) | {(row.work, row.against): cells(row)}
        text = text[: old.start()] + table(lines.values()) + text[old.end() :]
    (docs / "performance.md").write_text(text, "utf-8")
    draw_chart(text, docs / "speed.png")


def draw_chart(page, path):
    from matplotlib.figure import Figure

    results = {key: line[4] for each in _TABLE.finditer(page) for key, line in _lines(each).items()}
    ratios = {key: float(result[:-1]) for key, result in results.items() if result.endswith("x")}
    kernels = {work: ratio for (work, _), ratio in ratios.items() if work in KERNEL_BARS}
    whole = {label: ratios[key] for key, label in END_TO_END_BARS.items()}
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


def draw_games(by_game, path):
    from matplotlib.figure import Figure

    names = sorted(by_game)
    compiled, interpreted = zip(*(by_game[name] for name in names), strict=True)
    figure = Figure((8, 12), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(names, compiled, label="JIT"), fmt=" %.1fx")
    axes.barh(names, interpreted, 0.35, color="C1", label="interpreter")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title("Env.step against ALE's emulator alone", loc="left")
    axes.set(xlabel="times as fast", ylim=(len(names), -1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", frameon=False)
    figure.savefig(path, dpi=100)
