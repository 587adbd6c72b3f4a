"""Values as people type them on a command line. Every flag and `--set` reads them alike."""

import ast
import contextlib
import dataclasses
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any

from fastale._options.config import Config

_WORDS = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **dict.fromkeys(("none", "null"), None),
}
_TYPES = {field.name: str(field.type) for field in dataclasses.fields(Config)}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,\s]\d{3})+")
_SIZE = re.compile(r"[(\[]?\s*(\d+)\s*[x\N{MULTIPLICATION SIGN}*,\s]\s*(\d+)\s*[)\]]?")


def word(text: str) -> str:
    return text.strip().lower().replace("-", "_")


def number(text: str) -> int | float:
    """An int if it is whole, also when written as 1e6 or 1,000,000."""
    digits = re.sub(r"[,\s]", "", text) if _THOUSANDS.fullmatch(text.strip()) else text
    with contextlib.suppress(ValueError):
        return int(digits)
    with contextlib.suppress(ValueError):
        value = float(digits)
        return int(value) if value.is_integer() and abs(value) <= 2**53 else value
    raise ArgumentTypeError(f"expected a number such as 5, 0.25 or 1e6, not {text!r}")


def whole(text: str) -> int:
    if isinstance(value := number(text), int):
        return value
    raise ArgumentTypeError(f"expected a whole number, up to 9e15, not {text!r}")


def count(text: str) -> int:
    if 1 <= (value := whole(text)) <= 2**53:
        return value
    raise ArgumentTypeError(f"expected a whole number above 0, up to 9e15, not {text!r}")


def size(text: str) -> tuple[int, int]:
    if not (parts := _SIZE.fullmatch(text.strip().lower())):
        raise ArgumentTypeError(f"expected HEIGHTxWIDTH, such as 8x11, not {text!r}")
    return int(parts[1]), int(parts[2])


def ram_cell(text: str) -> list[tuple[int, int]]:
    """Addresses may be in hexadecimal, as maps of a game's RAM often have them."""
    items = [re.split("[/:]", item, maxsplit=1) for item in text.strip(", ").split(",")]
    try:
        return [
            (int(address, 16 if "x" in address.lower() else 10), whole(*divisor or ["1"]))
            for address, *divisor in items
        ]
    except (ArgumentTypeError, ValueError):
        raise ArgumentTypeError(f"expected a list such as 3,42/8,43/8,65, not {text!r}") from None


def or_none(read: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: None if _WORDS.get(word(text), text) is None else read(text)


def assignment(text: str) -> tuple[str, Any]:
    """An option of Config and its value, which Config itself then checks."""
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return word(name), _value(value.strip().lower(), _TYPES.get(word(name), ""))


def _value(text: str, annotation: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if "tuple[int, int]" in annotation and _SIZE.fullmatch(text):  # 210,160 is no number here
        return size(text)
    with contextlib.suppress(ArgumentTypeError):
        value = number(text)
        return bool(value) if "bool" in annotation and value in (0, 1) else value
    with contextlib.suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        literal = ast.literal_eval(text)
        return text if annotation.startswith(("float", "int")) and "," in text else literal
    return text
