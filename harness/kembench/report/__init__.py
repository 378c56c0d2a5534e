"""Renders what the analysis selected and judged. See docs/report.md."""
