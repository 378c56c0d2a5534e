"""Every row of the summary, with its gaps, as CSV or JSON."""

import json
from dataclasses import asdict, astuple, fields

from kembench.stats.csv_text import csv_text
from kembench.stats.origins import Origins
from kembench.stats.summary import Results, Row


def as_csv(results: Results) -> str:
    origins = Origins(results.run)
    return csv_text(
        [*(field.name for field in fields(Row)), "emulated"],
        ((*astuple(row), "yes" if origins.is_emulated(row) else "no") for row in results.rows),
    )


def as_json(results: Results) -> str:
    run, origins = results.run, Origins(results.run)
    about = {"format", "created", "complete", "provenance", "environments", "server", "failures"}
    rows = [asdict(row) | {"emulated": origins.is_emulated(row)} for row in results.rows]
    return json_text(run.model_dump(mode="json", include=about) | {"rows": rows})


def json_text(document: object) -> str:
    return json.dumps(document, indent=1, allow_nan=False) + "\n"
