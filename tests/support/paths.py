"""Where things lie in the checkout."""

from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parent
EXAMPLES = ROOT / "examples"
IMPLS = ROOT / "impls"
PUBLISHED = ROOT / "results" / "paper"
