"""The wording of caveats, alone and merged."""

from kembench.stats.caveats import Caveat, CaveatKind, merged


def sampled(timed, parties):
    return Caveat(CaveatKind.SAMPLED_PARTIES, "round 4 timed", timed, frozenset([parties]))


def test_only_the_sizes_of_groups_are_merged():
    imported = Caveat(CaveatKind.IMPORTED, "a tool of 3 parties")
    caveats = [sampled(2, 2048), imported, sampled(2, 64), sampled(4, 64), sampled(2, 128)]
    assert list(map(str, merged(caveats))) == [
        "estimate: round 4 timed on 2 of the parties, in groups of 64 to 2048",
        "measured by a tool of 3 parties",
        "estimate: round 4 timed on 4 of 64 parties",
    ]
