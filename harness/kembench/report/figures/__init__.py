"""Draws charts with seaborn, which is slow to import; `pool` loads it only when it draws."""
