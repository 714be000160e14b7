"""Running parts of a pass on several threads, each with single-threaded BLAS.

BLAS splits a thin product badly, and leaves all but one core idle while NumPy shifts the next block.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, reduce
from itertools import pairwise
from typing import Any

from threadpoolctl import ThreadpoolController

BROAD = 600  # From this many columns on, BLAS shares a product out well by itself.

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  SciPy brings a second BLAS, which must be loaded to be found.

    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """The limit is global to the process, and only the thread that set it can lift it. So one caller owns it."""

    def __init__(self) -> None:
        self._owned = threading.Lock()
        self._threads = 1

    @contextmanager
    def __call__(self) -> Iterator[int]:
        """Yield the number of threads that the user allows BLAS."""
        if not self._owned.acquire(blocking=False):
            yield self._threads
            return
        try:
            self._threads = min((lib.num_threads for lib in _blas().lib_controllers), default=1)
            with _blas().limit(limits=1):
                yield self._threads
        finally:
            self._owned.release()


serial_blas = _SerialBlas()


def threads_for(columns: int) -> AbstractContextManager[object]:
    """Use either our threads or BLAS's throughout. Idle BLAS threads busy-wait for a while, which slows ours."""
    return serial_blas() if columns < BROAD else nullcontext()


@contextmanager
def kept_threads(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that each `fold` within uses in turn. Starting threads anew would slow an iteration's short passes."""
    if (pool := _pool.get()) is not None:
        yield pool
        return
    token = _pool.set(pool := ThreadPoolExecutor(threads))
    try:
        yield pool
    finally:
        _pool.reset(token)
        pool.shutdown(cancel_futures=True)


def shares(length: int, parts: int) -> list[range]:
    """So many positions, in runs of equal length."""
    return [range(*ends) for ends in pairwise(length * i // parts for i in range(parts + 1))]


def fold[T, R](
    work: Callable[[T], R],
    split: Callable[[int], Sequence[T]],
    merge: Callable[[R, R], R],
    *,
    most_threads: int,
    columns: int,
) -> R:
    """Work on the parts that `split(threads)` gives, and merge the results in order, so that runs repeat exactly."""
    if most_threads > 1:
        with serial_blas() as allowed:
            threads = min(allowed, most_threads)
            if threads > 1 and (threads == allowed or columns < BROAD):
                with kept_threads(threads) as pool:
                    return reduce(merge, pool.map(work, split(threads)))
    return reduce(merge, map(work, split(1)))
