"""Counts an operation's instructions by function. See docs/profile.md."""
