"""Whole runs that a config, or an earlier run, describes."""
