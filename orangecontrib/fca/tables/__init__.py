"""What all subjects share about Orange's tables. It loads no numba."""
