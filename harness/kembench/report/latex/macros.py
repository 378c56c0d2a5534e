"""numbers.tex: macros for the figures that a paper's text quotes, and for its set-up."""

import re
from collections.abc import Iterator, Sequence

from kembench.analysis.judging.reasons import by_scale, readings_in
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.numbers import Number
from kembench.analysis.papers import Paper
from kembench.analysis.target_results import TargetResults
from kembench.analysis.verdicts import Verdict
from kembench.errors import InputError
from kembench.report.latex.text import escape_latex
from kembench.report.set_up import describe_set_up

DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
LOOK_UPS = ("Cost", "Unit", "Ratio", "Change")

_PLAIN_KEY = re.compile(r"[A-Za-z0-9_/=;.@+()-]+( [A-Za-z0-9_/=;.@+()-]+)*")
_PREAMBLE = r"""% Written by kembench. \input it in the preamble.
% \kbCost, \kbUnit, \kbRatio and \kbChange take {VARIANT OPERATION PARAMETERS TARGET}.
\newcommand{\kbFind}[2]{\ifcsname kb:#1:\detokenize{#2}\endcsname
  \csname kb:#1:\detokenize{#2}\endcsname
  \else\PackageError{kembench}{This run has no \detokenize{#2}}{numbers.tex lists all keys.}\fi}
\newcommand{\kbKeep}[3]{\expandafter\def\csname kb:#1:\detokenize{#2}\endcsname{#3}}
\newcommand{\kbRow}[5]{\kbKeep{Cost}{#1}{#2}\kbKeep{Unit}{#1}{#3}%
  \kbKeep{Ratio}{#1}{#4}\kbKeep{Change}{#1}{#5}}"""


def numbers_tex(
    runs: Sequence[LabelledRun], targets: Sequence[TargetResults], verdicts: Sequence[Verdict]
) -> str:
    """With several runs, a key ends in the run's label, and a macro in `RunOne` and so on."""
    lines = [_PREAMBLE]
    lines += [rf"\newcommand{{\kb{name}}}[1]{{\kbFind{{{name}}}{{#1}}}}" for name in LOOK_UPS]
    for number, run in enumerate(runs, 1):
        ending = f" run {number}" if run.label else ""
        lines.append(_macro(f"set up{ending}", escape_latex(describe_set_up(run.results))))
        for verdict in verdicts:
            if verdict.judged and verdict.run == run.label:
                lines += _claim_macros(verdict, ending)
    return "\n".join([*lines, *(line for results in targets for line in _rows(results)), ""])


def refuse_equal_macros(papers: Sequence[Paper]) -> None:
    """Names such as `level-1` and `level1` differ, but their macros would not."""
    claims: dict[str, str] = {}
    for words in (f"{paper.name} {claim.name}" for paper in papers for claim in paper.claims):
        if (other := claims.setdefault(_macro_name(words), words)) != words:
            raise InputError(
                f"the claims {other!r} and {words!r} would have the same LaTeX macros; rename one"
            )


def _macro_name(words: str) -> str:
    """It has only letters, so digits are spelt out."""
    parts = re.findall(r"[a-z]+|\d", words)
    return "".join(DIGITS[int(part)] if part.isdigit() else part.capitalize() for part in parts)


def _macro(words: str, body: str) -> str:
    return rf"\newcommand{{\kb{_macro_name(words)}}}{{{body}}}"


def _claim_macros(verdict: Verdict, ending: str) -> Iterator[str]:
    groups = by_scale(readings_in(verdict.cases))
    numbers = [one.number for one in next(iter(groups.values()), [])]
    numbers.sort(key=lambda one: one.value)
    bodies = {
        "verdict": verdict.verdict,
        "outcome": verdict.outcome,
        "published": escape_latex(verdict.published),
        "lowest": _value(numbers[0] if numbers else None, in_prose=True),
        "highest": _value(numbers[-1] if numbers else None, in_prose=True),
    }
    for part, body in bodies.items():
        yield _macro(f"{verdict.paper} {verdict.claim} {part}{ending}", body)


def _rows(results: TargetResults) -> Iterator[str]:
    for point in results.planned_costs():
        key = " ".join(filter(None, (str(point.quantity), results.target, results.run)))
        if _PLAIN_KEY.fullmatch(key):
            change = point.ratio.as_change() if point.ratio else None
            bodies = (_value(point.value), point.unit or "", _value(point.ratio), _value(change))
            yield r"\kbRow" + "".join(f"{{{one}}}" for one in (key, *bodies))


def _value(number: Number | None, *, in_prose: bool = False) -> str:
    """Without its interval, which has decided the digits."""
    if number is None:
        return "not measured"
    value = number.in_prose() if in_prose else number.rounded()[0]
    digits = f"{value:,f}".replace(",", "{,}")
    suffix = r"\%" if number.percent else ""
    return rf"\ensuremath{{{digits}}}{suffix}"
