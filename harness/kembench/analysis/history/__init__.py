"""Follows each measurement through many runs, and finds where it changed."""
