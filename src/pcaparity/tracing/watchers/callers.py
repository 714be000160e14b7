"""Whether the script itself makes a call, or a library does."""

import ast
import functools
import linecache
import os
import sysconfig
import traceback
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib") + os.sep, str(Path(__file__).parents[2]) + os.sep, "<frozen")


@functools.cache
def is_library(file: str) -> bool:
    return file.startswith(_LIBRARY_FOLDERS) or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def module_of(frame: FrameType) -> str:
    """Its real name, even if it runs as a program, as joblib's worker does."""
    return str(getattr(frame.f_globals.get("__spec__"), "name", frame.f_globals.get("__name__", "")))


def starts_worker(frame: FrameType) -> bool:
    """Whether it is the line that multiprocessing gives to `python -c`."""
    return frame.f_back is None and frame.f_code.co_filename == "<string>"


def being_imported(caller: FrameType) -> set[str]:
    """The modules whose top level leads to this call, without the one that runs as the program."""
    frames = (frame for frame, _ in traceback.walk_stack(caller) if frame.f_code.co_name == "<module>")
    return {frame.f_globals.get("__name__", "__main__") for frame in frames} - {"__main__"}


def is_own_call(caller: FrameType, name: str) -> bool:
    """Compiled code has no frame, so the `svd` within `rng.multivariate_normal` seems to come from the script.

    What the script wrote tells the two apart: a method of another name, or a function of another library.
    """
    if is_library(caller.f_code.co_filename):
        return False
    match _callee(caller.f_code, caller.f_code.co_filename, caller.f_lasti):
        case ast.Attribute(attr=written):
            return written == name
        case ast.Name(id=written):
            return getattr(caller.f_locals.get(written, caller.f_globals.get(written)), "__name__", name) == name
    return True


@functools.cache
def _callee(code: CodeType, file: str, offset: int) -> ast.expr | None:
    """The expression before the brackets of the call that this instruction makes."""
    _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
    return _callees(file).get((line, column))


@functools.cache
def _callees(file: str) -> dict[tuple[int | None, int | None], ast.expr]:
    nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    return {(node.end_lineno, node.end_col_offset): node.func for node in nodes if isinstance(node, ast.Call)}
