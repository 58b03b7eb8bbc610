"""Compile all of Orange3-FCA's kernels now, so that no widget or script waits for that later."""

import argparse
import sys
import warnings

from ..core.cache import cache_folder
from .child import AS_CHILD, can_keep_kernels, complete_marker, end_with_parent


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    parser.add_argument(AS_CHILD, action="store_true", help=argparse.SUPPRESS)
    as_child = parser.parse_args().as_child
    if as_child:
        end_with_parent()
    if not can_keep_kernels():
        sys.exit(f"Cannot write to {cache_folder()}. Set NUMBA_CACHE_DIR to a writable folder.")
    from .jobs import JOBS  # slow to import

    warnings.simplefilter("ignore")  # about the made-up tables
    for name, job in JOBS.items():
        if not as_child:  # nobody reads a child's output, and a full pipe would stop it
            print(f"Compiling {name}", flush=True)
        job()
    complete_marker().touch()
    print(f"The kernels are in {cache_folder()}")


if __name__ == "__main__":
    main()
