"""Run GIL-free kernels on all cores, with progress and cancelling."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from threading import Event
from typing import Any, TypeVar

import numba

from .progress import Callback, stage

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8  # each thread holds its own buffers, and the tasks are few


def thread_count() -> int:
    """The number of cores, or the environment's NUMBA_NUM_THREADS."""
    return min(numba.config.NUMBA_NUM_THREADS, MAX_THREADS)


def map_in_threads(
    work: Callable[[Item, Callable[[], None]], Result],
    items: Sequence[Item],
    callback: Callback | None = None,
    *,
    threads: int | None = None,
) -> list[Result]:
    """Return `[work(item, checkpoint) for item in items]`, computed on several threads.

    Long work calls `checkpoint()` between kernel calls: it raises once the job is cancelled or
    another item has failed. The calling thread works too, and it alone calls `callback`.
    """
    report = stage(callback)
    results: dict[int, Any] = {}
    waiting = enumerate(items)  # next() on it is atomic
    stopped = Event()

    def checkpoint(reports: bool) -> None:
        if stopped.is_set():
            raise CancelledError
        if reports:
            report(len(results) / max(len(items), 1))

    def drain(reports: bool) -> None:
        check = partial(checkpoint, reports)
        try:
            for index, item in waiting:
                check()
                results[index] = work(item, check)
        except BaseException as error:
            if not (isinstance(error, CancelledError) and stopped.is_set()):
                stopped.set()
                raise

    n_helpers = min(threads or thread_count(), len(items)) - 1
    with ThreadPoolExecutor(max(n_helpers, 1), "fca") as pool:
        helpers = [pool.submit(drain, False) for _ in range(n_helpers)]
        try:
            drain(True)
            while wait(helpers, timeout=0.05).not_done:
                report(len(results) / len(items))
        finally:
            stopped.set()
    for helper in helpers:
        helper.result()
    return [results[index] for index in range(len(items))]
