"""The engine written in numpy and numba."""
