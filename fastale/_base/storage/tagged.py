"""JSON for the few kinds of value that it lacks: bytes, tuples, arrays and NumPy's generators."""

from typing import Any

import numpy as np

_TAG = "$"
_BIT_GENERATORS = {"PCG64": np.random.PCG64, "MT19937": np.random.MT19937}
_TWISTER_WORDS = 624


def tagged(value: Any) -> Any:
    """A value that JSON holds, and from which untagged() makes an equal one of the same types."""
    if isinstance(value, dict):
        return {key: tagged(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(tagged, value))
    if isinstance(value, tuple):
        return {_TAG: "tuple", "value": list(map(tagged, value))}
    if isinstance(value, bytes):
        return {_TAG: "bytes", "value": value.hex()}
    if isinstance(value, (np.ndarray, np.generic)):
        return {_TAG: "numbers", "value": value.tolist(), "dtype": value.dtype.name}
    if isinstance(value, np.random.Generator):
        state = value.bit_generator.state
        if (name := state["bit_generator"]) not in _BIT_GENERATORS:
            raise TypeError(f"to be saved, np_random must be a PCG64 or an MT19937, not {name}")
        return {_TAG: "generator", "value": tagged(state)}
    return value


def _generator(state: dict[str, Any]) -> np.random.Generator:
    if not 0 <= state["state"].get("pos", 0) <= _TWISTER_WORDS:  # NumPy would read past its words
        raise ValueError("a saved generator is damaged")
    bits = _BIT_GENERATORS[state["bit_generator"]](0)
    bits.state = state
    return np.random.Generator(bits)


def untagged(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(untagged, value))
    if not isinstance(value, dict):
        return value
    if _TAG not in value:
        return {key: untagged(each) for key, each in value.items()}
    inner = untagged(value["value"])
    if value[_TAG] == "numbers":
        if (dtype := np.dtype(value["dtype"])).kind not in "biuf":
            raise ValueError(f"{dtype} is not a type of number")
        return np.array(inner, dtype)[()]
    makers: dict[str, Any] = {"tuple": tuple, "bytes": bytes.fromhex, "generator": _generator}
    return makers[value[_TAG]](inner)
