"""The low-priority process that compiles while the user builds a workflow."""

import atexit
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

from ..core.cache import cache_folder

SWITCH = "ORANGE_FCA_PRECOMPILE"
AS_CHILD = "--as-child"
_HEARTBEAT_SECONDS = 0.5
_LOWEST_PRIORITY = 19


def complete_marker() -> Path:
    """The file that says that all kernels are in the cache."""
    return cache_folder() / "complete"


def can_keep_kernels() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        (cache_folder() / "writable").write_bytes(b"")
    except OSError:
        return False
    return True


@cache
def start_compiling() -> subprocess.Popen[bytes] | None:
    """Start the child, once in a process, unless it is switched off or would gain nothing."""
    if os.environ.get(SWITCH) == "0" or not can_keep_kernels() or complete_marker().exists():
        return None
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    try:
        child = subprocess.Popen(
            [sys.executable, "-m", __package__, AS_CHILD],
            cwd=Path(__file__).parents[3],  # so that it imports this copy of the package
            env=os.environ | {"NUMBA_CACHE_DIR": _chosen_folder(), "NUMBA_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=flags,
        )
    except OSError:  # each widget then compiles what it needs
        return None
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, _LOWEST_PRIORITY)
    atexit.register(child.kill)
    return child


def _chosen_folder() -> str:
    """NUMBA_CACHE_DIR as the child must read it, from its other working folder."""
    chosen = os.environ.get("NUMBA_CACHE_DIR", "")
    return chosen and os.path.abspath(chosen)


def end_with_parent() -> None:
    """Make this process end when the one that holds its output has gone, even by a crash.

    It writes, since a thread that waits on standard input blocks imports on Windows.
    """

    def beat() -> None:
        with suppress(OSError):
            while os.write(1, b"."):
                time.sleep(_HEARTBEAT_SECONDS)
        os._exit(0)

    Thread(target=beat, daemon=True).start()
