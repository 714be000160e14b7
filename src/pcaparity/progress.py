"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

_PATIENCE_SECONDS = 0.5


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that adds to the work done. Quick work, or a redirected stream, shows nothing."""
    due = time.monotonic() + _PATIENCE_SECONDS
    done = 0.0
    draw: Callable[..., None] | None = None

    def advance(amount: float) -> None:
        nonlocal done, draw
        done += amount
        if draw is None and time.monotonic() > due and sys.stderr.isatty():
            draw = stack.enter_context(_bar(description, total))
        if draw is not None:
            draw(completed=done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[..., None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield partial(bar.update, bar.add_task(escape(description), total=total))
