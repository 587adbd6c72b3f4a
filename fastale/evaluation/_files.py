"""An evaluation's fields as JSON and back, and as CSV. See docs/formats.md."""

import csv
import dataclasses
import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastale._base import checks
from fastale._base.storage import files
from fastale._options.config import stored_config
from fastale.evaluation._reference import REFERENCE_SCORES, human_normalized

FORMAT, VERSION = "fastale evaluation", 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _titles(fields: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """All that is known of each title, as JSON's values."""
    titles: dict[str, dict[str, Any]] = {title: {} for title in fields["scores"]}
    for name in ("scores", "lengths", "distinct"):
        for title, value in (fields[name] or {}).items():
            titles[title][name] = np.asarray(value).tolist()
    for title, config in (fields["protocol"] or {}).items():
        titles[title]["protocol"] = dataclasses.asdict(config)
    return titles


def as_json(fields: Mapping[str, Any], summaries: Mapping[str, float]) -> str:
    head = {name: fields[name] for name in ("preset", "seed", "versions")}
    whole = {"format": FORMAT, "version": VERSION, **head, "summaries": summaries}
    return json.dumps(whole | {"games": _titles(fields)}, indent=1) + "\n"


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def as_csv(fields: Mapping[str, Any]) -> str:
    text, seed, versions = io.StringIO(), fields["seed"], fields["versions"] or {}
    table = csv.writer(text)
    head = ("game", "episode", "seed", "score", "normalized", "length", "preset", *versions)
    table.writerow(map(_as_text, (*head, "protocol")))
    for title, known in _titles(fields).items():
        scores, protocol = known["scores"], known.get("protocol")
        shared = (fields["preset"], *versions.values(), protocol and json.dumps(protocol))
        for number, score in enumerate(scores):
            own = (
                None if seed is None else seed * len(scores) + number,
                score,
                float(human_normalized(title, score)) if title in REFERENCE_SCORES else None,
                known["lengths"][number] if "lengths" in known else None,
            )
            table.writerow(map(_as_text, (title, number, *own, *shared)))
    return text.getvalue()


def _numbers(name: str, values: Any, dtype: type) -> Any:
    array = np.array(values)
    fits = np.can_cast(array.dtype, dtype, "same_kind") and np.isfinite(array).all()
    if array.ndim != 1 or not array.size or not fits:
        raise ValueError(f"a title's {name} must be a list of numbers")
    return array.astype(dtype)


def _checked(saved: Any) -> dict[str, Any]:
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f'it is not a {FORMAT}, which has "format": "{FORMAT}"')
    if checks.integer("its version", saved["version"], 1) > VERSION:
        raise ValueError(f"it has format version {saved['version']}, from a later release")
    readers: dict[str, Any] = {
        "scores": lambda values: _numbers("scores", values, np.float64),
        "lengths": lambda values: _numbers("lengths", values, np.int64),
        "distinct": lambda count: checks.integer("distinct", count, 1),
        "protocol": stored_config,
    }
    titles = saved["games"]
    fields = {
        name: {title: read(known[name]) for title, known in titles.items()}
        for name, read in readers.items()
        if name == "scores" or any(name in known for known in titles.values())
    }
    scores = fields["scores"]
    if not scores or any(
        len(scores[t]) != len(each) for t, each in fields.get("lengths", {}).items()
    ):
        raise ValueError("it needs at least one title, and a length for each score")
    versions = saved["versions"] and dict(saved["versions"])
    seed = checks.seed_or_none(saved["seed"])
    return fields | {"preset": saved["preset"], "seed": seed, "versions": versions}


def read(path: files.PathName) -> dict[str, Any]:
    with files.open_to_read(path) as file:
        data = file.read(files.size_of(file))
    try:
        try:
            saved = json.loads(data)
        except ValueError as error:
            raise ValueError(
                f"it is not JSON, the only form that can be loaded ({error})"
            ) from None
        return _checked(saved)
    except KeyError as key:
        raise ValueError(f"{path} cannot be loaded: it lacks {key}") from None
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be loaded: {error}") from None
