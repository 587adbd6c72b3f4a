"""Patches a new process of a patched program. PYTHONPATH leads here, and any Python may follow it.

It loads three small modules by their paths. Importing fastale would import NumPy before the program
has set its variables, and would slow down processes that never play.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]

if sys.version_info >= (3, 10):  # noqa: UP036
    import importlib.util

    _found = importlib.util.find_spec("fastale")  # this Python may have another, or none
    _package = os.path.dirname(_found.origin) if _found and _found.origin else None
    if _package and os.path.isdir(os.path.join(_package, "_patch")):
        for _name in ("_base.notices", "_patch.optional_imports", "_patch.watcher"):
            _path = os.path.join(_package, *_name.split(".")) + ".py"
            _spec = importlib.util.spec_from_file_location("fastale." + _name, _path)
            assert _spec and _spec.loader
            sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
            _spec.loader.exec_module(sys.modules[_spec.name])
        sys.modules["fastale._base.notices"].finish_at_exit(say_if_idle=True)
        sys.modules["fastale._patch.watcher"].install()

# The one that this has hidden runs next. If there is none, Python ignores the ImportError.
_ours = sys.modules.pop("sitecustomize")  # Python 2 would clear it, were it not held
__import__("sitecustomize")
