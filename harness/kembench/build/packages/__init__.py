"""Variants as source packages for other tools."""
