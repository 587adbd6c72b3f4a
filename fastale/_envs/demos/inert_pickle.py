"""A restricted unpickler for demo files, which never imports or calls anything.

pickle.Unpickler with a `find_class` would still let a file exhaust the memory or the C stack,
and would hand it NumPy's own constructors. This one only builds lists, dicts and records.
"""

import dataclasses
import pickletools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_KNOWN_NAMES = re.compile(
    r"numpy (ndarray|dtype)|numpy\._?core\.(multiarray (_reconstruct|scalar)|numeric _frombuffer)"
    r"|ale_py\._ale_py ALEState|_codecs encode|(__builtin__|builtins) bytes"
)
_LITERALS = re.compile(r"(SHORT_)?BIN(INT[12]?|FLOAT|BYTES8?|UNICODE8?)|LONG1|BYTEARRAY8")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_TUPLE_SIZES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


@dataclasses.dataclass(eq=False, repr=False)
class Call:
    """Stands for an object that the pickle would have built."""

    name: str
    arguments: Any = None
    state: Any = None


def _named(module: Any, name: Any) -> Call:
    if not (isinstance(module, str) and isinstance(name, str)):
        raise TypeError("a global's name is not text")
    if not _KNOWN_NAMES.fullmatch(f"{module} {name}"):
        raise ValueError(f"it refers to {module}.{name}, which is not allowed in a demo")
    return Call(name)


def _set_items(target: Any, items: list[Any]) -> None:
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not (isinstance(target, dict) and isinstance(key, str)):
            raise TypeError("only dicts with text keys are allowed")
        target[key] = value


def loads(data: bytes) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def pop(count: int | None = None) -> list[Any]:
        start = marks.pop() if count is None else len(stack) - count
        items, stack[start:] = stack[start:], []
        return items

    argument: Any
    for opcode, argument, _ in pickletools.genops(data):
        name = opcode.name
        if name in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif _LITERALS.fullmatch(name):
            stack.append(argument)
        elif name in _CONSTANTS:
            stack.append(_CONSTANTS[name])
        elif name in ("EMPTY_LIST", "EMPTY_DICT"):
            stack.append([] if name == "EMPTY_LIST" else {})
        elif name == "MARK":
            marks.append(len(stack))
        elif name == "TUPLE" or name in _TUPLE_SIZES:
            stack.append(tuple(pop(_TUPLE_SIZES.get(name))))
        elif name in ("APPEND", "APPENDS"):
            items = pop(1 if name == "APPEND" else None)
            list.extend(stack[-1], items)
        elif name in ("SETITEM", "SETITEMS"):
            items = pop(2 if name == "SETITEM" else None)
            _set_items(stack[-1], items)
        elif name in ("GLOBAL", "STACK_GLOBAL"):
            stack.append(_named(*(argument.split(" ", 1) if argument else pop(2))))
        elif name in ("REDUCE", "NEWOBJ"):
            function, arguments = pop(2)
            stack.append(Call(function.name, arguments))
        elif name == "BUILD":
            state = stack.pop()
            stack[-1].state = state
        elif name not in ("PROTO", "FRAME", "STOP"):
            raise ValueError(
                f"it uses the pickle instruction {name}, which is not allowed in a demo"
            )
    return stack.pop()


def _from_buffer(data: Any, dtype: Call) -> NDArray[Any]:
    if isinstance(data, Call):  # protocol 2 spells bytes as encoded text
        data = data.arguments[0].encode("latin-1") if data.arguments else b""
    code, order = dtype.arguments[0], dtype.state[1]
    if not (re.fullmatch("[iuf][1248]", code) and re.fullmatch("[<>|=]", order)):
        raise TypeError("an array holds something other than numbers")
    return np.frombuffer(data, order + code)


def _flat(data: Any, dtype: Call, shape: Any) -> NDArray[Any]:
    if len(shape) != 1:
        raise TypeError(f"expected an array with one axis, not {len(shape)}")
    return _from_buffer(data, dtype)


def number(value: Any) -> int | float:
    if isinstance(value, Call) and value.name == "scalar":
        value = _from_buffer(value.arguments[1], value.arguments[0]).item()
    if not isinstance(value, (int, float)):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    return value


def numbers(value: Any) -> NDArray[Any]:
    """A flat array from a pickled list or array."""
    if isinstance(value, Call) and value.name == "_reconstruct":
        return _flat(value.state[4], value.state[2], value.state[1])
    if isinstance(value, Call) and value.name == "_frombuffer":
        return _flat(*value.arguments[:3])
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"expected a list or an array, not {type(value).__name__}")
    return np.array([number(item) for item in value])
