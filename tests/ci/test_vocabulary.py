"""One word names one thing."""

import re
from collections import Counter

from support.paths import ROOT


def test_no_two_public_classes_share_a_name():
    sources = (path.read_text() for path in (ROOT / "harness").rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert names["Catalog"] == 1
    assert [name for name, count in names.items() if count > 1] == []
