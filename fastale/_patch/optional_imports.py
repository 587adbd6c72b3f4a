"""Whether a program would go on if the import that is under way failed.

It is loaded while Python starts, so it imports nothing else of fastale's.
"""

import ast
import linecache
import sys
import traceback
from collections.abc import Iterator
from types import FrameType

_CATCHERS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def _catches(node: ast.expr | None) -> bool:
    """Whether it names a class of ImportError's. None is a bare `except`."""
    return not node or any(getattr(each, "id", "") in _CATCHERS for each in ast.walk(node))


def _forgives(block: ast.AST) -> bool:
    if isinstance(block, ast.With):  # contextlib.suppress
        return any(_catches(item.context_expr) for item in block.items)
    return isinstance(block, ast.Try) and any(
        _catches(handler.type) and not isinstance(handler.body[-1], ast.Raise)
        for handler in block.handlers
    )


def _forgiven_here(frame: FrameType) -> Iterator[ast.AST]:
    """The parts of the frame's present line that may raise ImportError without harm."""
    file = frame.f_code.co_filename
    is_command = file == "<string>" and sys.argv[:1] == ["-c"]
    try:
        source = sys.orig_argv[-len(sys.argv)] if is_command else "".join(linecache.getlines(file))
        tree = ast.parse(source)
    except (IndexError, SyntaxError):  # sys.argv was changed; a notebook's magic
        return
    for block in filter(_forgives, ast.walk(tree)):
        for statement in block.body:  # type: ignore[attr-defined]
            yield from (n for n in ast.walk(statement) if getattr(n, "lineno", 0) == frame.f_lineno)


def is_optional(asker: FrameType) -> bool:
    """`asker` is the frame in importlib that has called a finder."""
    frames = [frame for frame, _ in traceback.walk_stack(asker)]
    names = [str(frame.f_globals.get("__name__")) for frame in frames]
    if names[1:2] == ["importlib.util"]:  # find_spec
        return True
    outside = [
        (frame, name.partition(".")[0])
        for frame, name in zip(frames, names, strict=True)
        if name.partition(".")[0] not in sys.stdlib_module_names
    ]
    for frame, package in outside:
        # Runners such as pytest, Hydra and IPython catch all errors, only to report them.
        is_runner = package != outside[0][1] and "site-packages" in frame.f_code.co_filename
        for node in _forgiven_here(frame):
            if not is_runner or isinstance(node, (ast.Import, ast.ImportFrom)):
                return True
    return False
