"""A paragraph for a paper's method section, from what the run recorded."""

from collections.abc import Iterator, Sequence

from kembench.analysis.assurance import Assurance
from kembench.base.quantities import counted
from kembench.report.assurance import describe_answers, describe_constant_time
from kembench.report.prose import listed
from kembench.runs.model import Compilation, Environment, Run
from kembench.stats.summary import Results

COUNTERS = {
    "perf": "core cycles from the hardware counter",
    "tsc": "ticks of the time-stamp counter, which runs at a fixed rate and does not count cycles",
    "cntvct": "ticks of the generic timer, which runs at a fixed rate and does not count cycles",
    "monotonic": "nanoseconds of the monotonic clock",
    "modelled": "modelled cycles, which add up the timings in Arm's manual for the instructions "
    "that an emulator ran, with no wait states, and were not measured on a board",
}


def describe_set_up(results: Results) -> str:
    run = results.run
    places = run.environments
    if run.imported:
        cpus = listed(one.machine.cpu for one in places)
        compilers = listed(one.compiler for one in places)
        return f"{run.imported} measured these figures on {cpus}, compiling with {compilers}."
    made = run.provenance
    changes = ", with local changes" if made.modified else ""
    commit = f" (commit {made.commit[:12]}{changes})" if made.commit else ""
    sentences = [
        f"We measured with kembench {made.version}{commit} on {listed(map(_machine, places))}.",
        *dict.fromkeys(_target(run, place) for place in places),
        *dict.fromkeys(sentence for place in places for sentence in _own_settings(run, place)),
    ]
    sentences += [
        f"The machine cannot run {absent}, so {present}, its fastest native target, stands in."
        for absent, present in run.plan.stand_ins.items()
    ]
    libraries = {
        _library(name, version)
        for one in places
        for name, version in one.libraries.items()
        if name not in ("emulator", "libc")
    }
    if libraries:
        sentences.append(f"The code uses {listed(sorted(libraries))}.")
    assurance = Assurance(run)
    sentences += [describe_answers(assurance), *_waivers(run), describe_constant_time(assurance)]
    if not all(one.emulated for one in places):
        sentences.append(
            "Variants were timed interleaved with their baselines, on the same inputs, in fresh "
            "processes. A cost is the stabilized median over processes of each process's "
            "stabilized median, a ratio is paired sample by sample, and intervals have 95% "
            "confidence."
        )
    if busy := results.count_busy():
        sentences.append(
            f"Other work took the core during {counted(busy, 'measurement')}, and we set the "
            "interrupted samples aside."
        )
    if run.retrying():
        sentences.append("The cost of an operation that retries is its mean.")
    if any(one.operation == "handshake" for one in run.plan.measurements):
        path = "to a separate server" if run.server else "over loopback TCP"
        sentences.append(f"Round trips are wall time {path}.")
    return " ".join(sentences)


def _library(name: str, version: str) -> str:
    if name == "keccak":  # It is ours, and its version is the extension that it is tuned for.
        return f"kembench's Keccak for {version.upper()}"
    return f"{name} {version}" if version[:1].isdigit() else f"{name} from {version}"


def _machine(place: Environment) -> str:
    machine = place.machine
    virtual = " in a virtual machine" if machine.virtual else ""
    return f"{machine.cpu}, with {machine.cores} cores under {machine.kernel}{virtual}"


def _target(run: Run, place: Environment) -> str:
    named = (
        f"{_compiler(one, run.plan.builds.get(name, ()))} as the build {name}"
        for name, one in place.builds.items()
    )
    compilers = listed(named) if place.builds else _compiler(place)
    if place.emulated and place.counter not in COUNTERS:
        figures = "instructions counted under emulation, not cycles"
    else:
        figures = COUNTERS.get(place.counter, place.unit)
    if place.core_kind:
        figures += f", on a core of the kind {place.core_kind}"
    return f"For {place.target} we compiled with {compilers}, and give {figures}."


def _compiler(build: Environment | Compilation, given: Sequence[str] = ()) -> str:
    """With the flags that choose the CPU, the last level of optimisation, and those `given`."""
    levels = [flag for flag in build.flags if flag.startswith("-O")]
    shown = {*levels[-1:], *(one for one in given if one not in levels)}
    flags = [flag for flag in build.flags if flag.startswith("-m") or flag in shown]
    return f"{build.compiler} ({' '.join(dict.fromkeys(flags))})"


def _own_settings(run: Run, place: Environment) -> Iterator[str]:
    for build in map(place.of_build, (None, *place.builds)):
        names: dict[str, list[str]] = {}
        for name, code in build.code.items():
            if code.settings:
                names.setdefault(code.settings, []).append(run.labelled(name))
        for settings, variants in names.items():
            yield f"On {place.target}, {listed(variants)} had the build settings {settings}."


def _waivers(run: Run) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for name, record in run.variants.items():
        if record.waived:
            names.setdefault(record.waived, []).append(run.labelled(name))
    for check, variants in names.items():
        yield f"The check {check} was waived for {listed(variants)}."
