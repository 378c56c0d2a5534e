"""Builds what a folder takes from a SUPERCOP tree, following the conventions of its do-part."""
