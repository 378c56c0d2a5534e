"""Writes a run in the formats that other tools read. See docs/export.md."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kembench.stats.summary import Results

FORMATS = {
    "csv": "plain:as_csv",
    "json": "plain:as_json",
    "github-action-benchmark": "trackers:as_github_action_benchmark",
    "bencher": "trackers:as_bencher",
    "bencher-v1": "trackers:as_bencher_v1",
    "supercop": "supercop.exported:as_supercop",
}
"""Each is `module:function` in this package, from Results to text.

It is imported when it is used, to keep start-up fast.
"""


def exported(results: "Results", format_name: str) -> str:
    module, function = FORMATS[format_name].split(":")
    text: str = getattr(importlib.import_module(f"{__package__}.{module}"), function)(results)
    return text
