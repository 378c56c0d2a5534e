"""The constant-time check. See docs/constant-time.md."""
