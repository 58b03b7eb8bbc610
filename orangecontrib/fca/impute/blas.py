"""Keep BLAS to one thread while our own threads call it on small matrices.

Older OpenBLAS builds start all their threads for each small inverse. On a busy machine that made
a fit of a second take minutes.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so the last of several overlapping users lifts it.
_lock, _limit, _users = Lock(), ExitStack(), 0


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes longer than filling a few rows. NumPy's and SciPy's are loaded by now."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
