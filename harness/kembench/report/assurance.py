"""Sentences that say how far the variants of a run were checked. They count every variant."""

from collections import Counter
from collections.abc import Iterator, Mapping

from kembench.analysis.assurance import AnswerCheck, Assurance, ConstantTime, worst
from kembench.analysis.display_names import target_name
from kembench.base.quantities import counted
from kembench.report.prose import listed
from kembench.runs.model import Run

MAX_NAMED = 5

ANSWERS = {
    AnswerCheck.PASSED: "passed known answers before being measured",
    AnswerCheck.THROUGH_OTHERS: "had no known answers, and rested on those of the underlying KEM "
    "and of the same protocol over another KEM",
    AnswerCheck.NONE: "had no known answers, and passed only checks of self-consistency",
    AnswerCheck.NOT_CHECKED: "went unchecked on at least one target",
    AnswerCheck.FAILED: "failed a check",
}
ITSELF = {
    ConstantTime.CLEAN: "with no finding",
    ConstantTime.KNOWN: "with known findings in upstream code",
    ConstantTime.LEAK: "with a leak",
}
BY_PIECES = {
    ConstantTime.CLEAN_PIECES: "with no finding",
    ConstantTime.KNOWN_PIECES: "with known findings in upstream code",
    ConstantTime.LEAK_PIECES: "with a leak",
}


def describe_answers(assurance: Assurance) -> str:
    """A variant counts as it stands on its worst target."""
    variants = assurance.by_variant(assurance.answers)
    names: dict[AnswerCheck, list[str]] = {standing: [] for standing in AnswerCheck}
    for name, on_targets in variants.items():
        names[worst(on_targets.values())].append(name)
    if not assurance.run.checks and not names[AnswerCheck.FAILED]:
        return "No variant was checked against known answers."
    if len(names[AnswerCheck.PASSED]) == len(variants):
        return "Each variant passed its known answers before it was measured."
    parts = []
    for standing, own in names.items():
        is_named = standing in (AnswerCheck.NONE, AnswerCheck.FAILED) and len(own) <= MAX_NAMED
        if own:
            which = f" ({listed(map(assurance.run.labelled, sorted(own)))})" if is_named else ""
            parts.append(f"{len(own)}{which} {ANSWERS[standing]}")
    return f"Of {counted(len(variants), 'variant')}, {'; '.join(parts)}."


def describe_constant_time(assurance: Assurance) -> str:
    """A variant counts as it stands on the worst of the targets where it was checked."""
    unchecked = ConstantTime.NOT_CHECKED
    variants = assurance.by_variant(assurance.constant_time)
    checked = {
        name: {target: one for target, one in on_targets.items() if one is not unchecked}
        for name, on_targets in variants.items()
    }
    targets = dict.fromkeys(target for on_targets in checked.values() for target in on_targets)
    if not targets:
        return "No variant was checked for constant time."
    counts = Counter(worst(one.values() or [unchecked]) for one in checked.values())
    parts = [
        *_part(counts, ITSELF, "checked directly"),
        *_part(counts, BY_PIECES, "checked only through other variants that run the same code"),
        *([f"{_were(counts[unchecked])} not checked"] if counts[unchecked] else []),
    ]
    sentences = [
        f"On {listed(targets)}, we used Valgrind and disassembly to look for branches, addresses "
        "and divisions that depend on secrets.",
        f"Of {counted(len(variants), 'variant')}, {'; '.join(parts)}.",
    ]
    partly = {
        name
        for name, target in assurance.planned
        if checked[name] and target in targets and target not in checked[name]
    }
    if partly:
        sentences.append(f"{_were(len(partly))} checked on only some of those targets.")
    if others := [target for _, target in assurance.planned if target not in targets]:
        sentences.append(f"No code for {listed(others)} was checked for constant time.")
    return " ".join(sentences)


def constant_time_limits(run: Run) -> str:
    """A few words on what a check that found no new leak leaves open. It may be empty."""
    assurance = Assurance(run)
    counts = assurance.by_target(assurance.constant_time)
    unchecked = {target: own[ConstantTime.NOT_CHECKED] for target, own in counts.items()}
    checked = [target for target, own in counts.items() if own.total() > unchecked[target]]
    if not checked:
        return "not checked"
    limits = [
        f"{counted(unchecked[target], 'variant')} not checked on {target_name(target)}"
        for target in checked
        if unchecked[target]
    ]
    if others := [target_name(target) for target in counts if target not in checked]:
        limits.append(f"not checked on {listed(others)}")
    if any(one.outcome == ConstantTime.KNOWN.value for one in run.leaks):
        limits.append("with known findings in upstream code")
    return "; ".join(limits)


def _part(
    counts: Counter[ConstantTime], outcomes: Mapping[ConstantTime, str], how: str
) -> Iterator[str]:
    if found := {words: counts[one] for one, words in outcomes.items() if counts[one]}:
        details = ", ".join(f"{count} {words}" for words, count in found.items())
        yield f"{_were(sum(found.values()))} {how} ({details})"


def _were(count: int) -> str:
    return "1 was" if count == 1 else f"{count} were"
