"""Selects the figures of runs, and judges claims by them. It renders nothing."""
