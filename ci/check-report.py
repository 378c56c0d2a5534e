"""Fails unless the run in FOLDER has rows on every target and a judged claim of every paper."""

import csv
import platform
import sys
from pathlib import Path

PAPERS = ("classic-mceliece", "etm-mceliece", "etm-mlkem", "ets", "gake")


def expected_targets() -> list[str]:
    targets = ["ref", "aarch64", "cortex-m4"]
    return targets if platform.machine() == "aarch64" else [*targets, "avx2"]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def find_gaps(run: Path) -> list[str]:
    files = ("index.html", "summary.csv", "claims.csv")
    if absent := [f"no {name}" for name in files if not (run / name).is_file()]:
        return absent
    measured = {row["target"] for row in read_rows(run / "summary.csv") if row["estimate"]}
    judged = {
        row["paper"]
        for row in read_rows(run / "claims.csv")
        if row["judged"] == "yes" and row["verdict"] != "not measured"
    }
    gaps = [f"no rows on {target}" for target in expected_targets() if target not in measured]
    return gaps + [f"no verdict for {paper}" for paper in PAPERS if paper not in judged]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    if gaps := find_gaps(Path(sys.argv[1])):
        sys.exit(f"{sys.argv[1]} has {', '.join(gaps)}")
    print(f"{sys.argv[1]} has rows on every target, and a verdict for every paper")
