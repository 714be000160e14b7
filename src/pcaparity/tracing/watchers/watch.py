"""Saves each PCA that a Python script makes, in its own process or in a worker.

No library is imported before the script imports it, since the script may first set that library's environment.
"""

import annotationlib
import atexit
import functools
import inspect
import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from pcaparity.tracing.watchers.callers import being_imported, is_library, is_own_call, module_of, starts_worker
from pcaparity.tracing.watchers.functions import CARRIERS, WATCHED, Watched

STARTUP = str(Path(__file__).with_name("startup"))


class Watcher(MetaPathFinder):
    """Wraps the watched functions of each module as soon as the module has run."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._thread = folder, threading.local()
        self._script, self._script_path = json.loads((folder / "request").read_bytes())
        with suppress(FileExistsError), (folder / "main").open("x") as first_to_start:
            first_to_start.write(str(os.getpid()))
        self._main_process = int((folder / "main").read_text())
        self._is_fresh_worker = os.getpid() != self._main_process

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in WATCHED else None
        if spec is not None and spec.loader is not None:
            run = spec.loader.exec_module

            def run_and_wrap(module: ModuleType) -> None:
                run(module)
                for watched in WATCHED[name]:
                    *owners, attribute = watched.attribute.split(".")
                    owner = functools.reduce(getattr, owners, module)
                    setattr(owner, attribute, self._wrapped(getattr(owner, attribute), watched))

            spec.loader.exec_module = run_and_wrap  # type: ignore[method-assign]
        return spec

    def _wrapped(self, function: Callable[..., Any], watched: Watched) -> Callable[..., Any]:
        def is_by_hand(caller: FrameType, args: Sequence[Any]) -> bool:
            is_vector = args and getattr(args[0], "ndim", 2) != 2
            return not is_vector and is_own_call(caller, function.__name__)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1)
            if getattr(self._thread, "is_busy", False) or (watched.by_hand and not is_by_hand(caller, args)):
                return function(*args, **kwargs)
            self._thread.is_busy = True
            try:
                return self._watch(function, watched, caller, args, kwargs)
            finally:
                self._thread.is_busy = False

        return wrapper

    def _watch(self, function: Callable[..., Any], watched: Watched, caller: FrameType, args: Any, kwargs: Any) -> Any:
        if self._is_repeat(caller):
            return function(*args, **kwargs)
        libraries, file, line = self._origin(caller)
        modules = map(module_of, reversed(libraries))
        if other := next((name for name in modules if not f"{name}.".startswith(CARRIERS)), None):
            self._append("notes", f"{file}:{line}: left alone the {watched.name} that {other.split('.')[0]} calls.")
            return function(*args, **kwargs)
        try:
            arguments = _signature(function).bind(*args, **kwargs).arguments
        except TypeError:
            return function(*args, **kwargs)  # which says what is wrong in its own words
        seen = None
        with self._unnoticed(file, line):
            from pcaparity.tracing.watchers.readers import Seen

            seen = Seen.before(watched, arguments, libraries)
        value = function(*args, **kwargs)
        if seen is not None:
            with self._unnoticed(file, line):
                is_main = os.getpid() == self._main_process and threading.current_thread() is threading.main_thread()
                seen.save(value, self._folder, file, line, in_worker=not is_main)
        return value

    def _is_repeat(self, caller: FrameType) -> bool:
        """A fresh worker imports the script, as __mp_main__, and its modules, and so makes their PCAs again."""
        modules, file = being_imported(caller), self._folder / "imported"
        if self._is_fresh_worker:
            return not modules.isdisjoint(["__mp_main__", *(file.read_text("utf-8").split() if file.exists() else ())])
        for module in modules:
            self._append(file.name, module)
        return False

    def _origin(self, frame: FrameType | None) -> tuple[list[FrameType], str, int]:
        """The libraries' frames between the script's own code and this call, and that code's file and line."""
        libraries = []
        while frame is not None and (is_library(frame.f_code.co_filename) or starts_worker(frame)):
            libraries += [] if starts_worker(frame) else [frame]
            frame = frame.f_back
        if frame is None:  # a thread or a process of a pool
            main = threading.main_thread()
            waiting = None if main is threading.current_thread() else sys._current_frames().get(main.ident or 0)
            return (libraries, *self._origin(waiting)[1:]) if waiting else (libraries, self._script, 0)
        file = frame.f_code.co_filename
        return libraries, self._script if Path(file) == Path(self._script_path) else file, frame.f_lineno

    def report_unwatched_workers(self) -> None:
        """multiprocessing and joblib each load a module of such a name when they first start a fresh process."""
        has_workers = any(re.search(r"\.popen_(spawn|forkserver|loky)", name) for name in list(sys.modules))
        if has_workers and STARTUP not in os.environ.get("PYTHONPATH", ""):
            self._append("unwatched", "it replaces PYTHONPATH instead of adding to it")

    @contextmanager
    def _unnoticed(self, file: str, line: int) -> Iterator[None]:
        """The script sees none of our warnings or errors. The errors are reported once it has ended."""
        try:
            with warnings.catch_warnings(action="ignore"), sys.modules["numpy"].errstate(all="ignore"):
                yield
        except Exception as error:
            self._append("failures", f"{file}:{line}: {error}")

    def _append(self, name: str, line: str) -> None:
        with (self._folder / name).open("a", encoding="utf-8", errors="replace") as file:
            print(line, file=file)


# A library's annotations may name what only a type checker imports, so they are not evaluated.
_signature = functools.cache(functools.partial(inspect.signature, annotation_format=annotationlib.Format.STRING))


def start() -> None:
    watcher = Watcher(Path(os.environ["PCAPARITY_TRACE"]))
    sys.meta_path.insert(0, watcher)
    atexit.register(watcher.report_unwatched_workers)
