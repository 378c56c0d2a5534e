"""A user's own KEM or PKE. See docs/own-code.md."""
