"""Compile all kernels ahead of their first use: `python -m orangecontrib.fca.precompile`."""
