"""Draws charts with seaborn. Only `pool` and `palette` are quick to import."""
