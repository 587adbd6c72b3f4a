"""Gives a public class or function its public path, so that pickles name no private module."""

from typing import Any

_IMMUTABLE_TYPE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


def publish(namespace: dict[str, Any]) -> None:
    """Takes a public module's globals(), and acts on its `__all__`."""
    module = namespace["__name__"]
    for name in namespace["__all__"]:
        each = namespace[name]
        if isinstance(each, type) and each.__flags__ & _IMMUTABLE_TYPE:  # a compiled class
            members = {"__module__": module, "__doc__": each.__doc__, "__slots__": ()}
            namespace[name] = type(name, (each,), members)
        elif callable(each):
            each.__module__ = module


def is_ours(kind: type) -> bool:
    return kind.__module__.partition(".")[0] == "fastale"
