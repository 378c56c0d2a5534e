"""The worker survives any line that names no variant to run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.worker.session import Refusal, Worker

WORDS = st.text("abcs019=,-\t\x7f", max_size=8) | st.sampled_from(["as=0", "case=0", "variant=7"])


@pytest.fixture(scope="module")
def gmac(build):
    return build("ref", "mac/gmac")


@pytest.mark.parametrize("slot", [2**20, 2**40, 2**64 - 1])
def test_a_slot_beyond_the_limit_is_refused(gmac, slot):
    with Worker(gmac) as worker:
        opened = worker.open(gmac.variants["mac/gmac"], {"bytes": 8})
        with pytest.raises(Refusal, match="too high a number"):
            worker.ask("case", {"as": slot, "variant": opened.slot, "op": "tag"})


def test_each_bad_line_gets_one_error(gmac):
    with Worker(gmac) as worker:

        @given(st.sampled_from(["", "open", "call", "case", "batch", "stack"]), st.lists(WORDS))
        def check(command, words):
            worker.send_line(" ".join([command, *words]))
            with pytest.raises(Refusal):
                worker.answer()

        check()
        assert worker.open(gmac.variants["mac/gmac"], {"bytes": 8}).sizes["tag"] == 16
