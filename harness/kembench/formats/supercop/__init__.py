"""Exchanges measurements and code with SUPERCOP. See docs/supercop.md."""
