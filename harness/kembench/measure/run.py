"""Carries out a plan: build, check, sample, and keep everything in a run folder."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from kembench.base.progress import notice, progress_bar
from kembench.base.quantities import counted
from kembench.build.named import parts_of
from kembench.build.variants import Build
from kembench.catalog.load import Catalog
from kembench.checks.experiments.attempts import count_attempts
from kembench.errors import CheckError, InputError, MachineError
from kembench.measure.constant_time import check_measured
from kembench.measure.faults import VariantFault
from kembench.measure.peers import Loopback, Peer
from kembench.measure.process import Sampler
from kembench.measure.provenance import describe_sources, first_difference, joined
from kembench.measure.readiness import ReadyTarget, make_ready
from kembench.measure.stopping import CountingRule, StoppingRule
from kembench.runs.failures import Failures
from kembench.runs.folder import RunFolder
from kembench.runs.listing import compact
from kembench.runs.model import Environment, Fact, Failure, Run, Stage, VariantRecord
from kembench.runs.plan import Measurement, Plan
from kembench.stats.pool import SamplePool
from kembench.stats.summary import Results
from kembench.worker.process import WorkerFault
from kembench.worker.session import Refusal


def measure(
    catalog: Catalog,
    plan: Plan,
    folder: RunFolder,
    peer: Peer | None = None,
    views: dict[str, Any] | None = None,
    papers: Sequence[Any] = (),
) -> Results:
    """Resumes the run that the folder holds, if it has the same plan and binaries."""
    peer = peer or Loopback()
    with folder.claimed():
        stored = folder.read_run() if folder.record.exists() else None
        if stored and not _is_same_plan(stored.plan, plan):
            raise InputError(f"{folder.path} holds a run of another plan; choose another --out")
        if stored and stored.server != peer.environment:
            raise InputError(f"{folder.path} holds a run with another server; choose another --out")
        if stored and stored.sample_digests is None:
            notice(f"{folder.path} has no digests, so a swapped sample file may go unnoticed")
        ready, failures = _make_all_ready(catalog, plan)
        run = _describe_run(catalog, plan, ready, peer)
        given = {"views": views or {}, "papers": list(papers)}
        run = run.model_copy(update={**given, "failures": [*run.failures, *failures]})
        recorder = _Recorder(folder, run, stored)
        try:
            for target in ready:
                recorder.sample(target, peer)
                recorder.survey(target.build)
                if plan.leaks or plan.leaks_by_piece:
                    recorder.check_leaks(target)
        except BaseException:
            with suppress(MachineError):
                recorder.summarize()
            raise
        recorder.update(complete=True)
        return recorder.summarize()


def _is_same_plan(stored: Plan, plan: Plan) -> bool:
    """As they are stored, which is without the paths in builds."""
    return stored.model_dump() == plan.model_dump()


def _make_all_ready(catalog: Catalog, plan: Plan) -> tuple[list[ReadyTarget], list[Failure]]:
    """A target that fails as a whole fails each of its variants, and the others go on."""
    ready: list[ReadyTarget] = []
    errors: dict[str, MachineError] = {}
    for target in dict.fromkeys(one.target for one in plan.measurements):
        try:
            ready.append(make_ready(catalog, plan, target, ready))
        except MachineError as error:
            errors[target] = error
    if not ready:
        raise next(iter(errors.values()))
    failures = (
        Failure.of(one.variant, one.target, Stage.BUILD, str(errors[one.target]))
        for one in plan.measurements
        if one.target in errors
    )
    return ready, list(dict.fromkeys(failures))


def _describe_run(catalog: Catalog, plan: Plan, ready: list[ReadyTarget], peer: Peer) -> Run:
    names = dict.fromkeys(measurement.variant for measurement in plan.measurements)
    return Run(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        plan=plan,
        provenance=describe_sources(catalog),
        variants={name: _record(catalog, name) for name in names},
        catalog=compact(
            (one.name, target) for one in catalog.variants.values() for target in one.targets
        ),
        environments=[target.environment for target in ready],
        checks=[check for target in ready for check in target.verification.checks],
        failures=[failure for target in ready for failure in target.verification.failures],
        server=peer.environment,
        facts=[fact for target in ready for fact in target.facts],
        findings=[finding for target in ready for finding in target.verification.findings],
        remembering=[one for target in ready for one in target.remembering],
    )


def _record(catalog: Catalog, name: str) -> VariantRecord:
    variant = catalog.variants[name]
    return variant.record().model_copy(update={"own": catalog.is_users(variant)})


def _still_wrong(stored: Run, run: Run) -> list[Failure]:
    """The known answers cannot clear a binary that went wrong only while it was timed."""

    def digest(of: Run, failure: Failure) -> str | None:
        place = of.environment(failure.target)
        return place.of_build(failure.build).variant_digests.get(failure.variant) if place else None

    return [
        one
        for one in stored.failures
        if one.stage is Stage.CHECK
        and one.operation is not None
        and digest(stored, one) == digest(run, one)
    ]


def _latest(*findings: Fact) -> list[Fact]:
    return list({one.key: one for one in findings}.values())


class _Recorder:
    """Writes each process's samples as it ends, so that an interruption loses one at most."""

    def __init__(self, folder: RunFolder, run: Run, stored: Run | None) -> None:
        self._folder = folder
        stored, processes = folder.read_whole() if stored else (None, [])
        digests = stored.sample_digests if stored else {}
        self._run = run.model_copy(update={"sample_digests": digests})
        self._pool = SamplePool(processes, run.retrying())
        in_order = sorted(processes, key=lambda samples: samples.process)
        self._last_process = {samples.target: samples.process for samples in in_order}
        failures = [*run.failures, *(_still_wrong(stored, run) if stored else ())]
        if stored and processes:
            notice(f"resuming {folder.path}")
            environments = [self._continued(stored, one) for one in run.environments]
            # A target that does not work today may have samples from before.
            environments += [one for one in stored.environments if not run.environment(one.target)]
            self.update(
                created=stored.created,
                provenance=stored.provenance,
                environments=environments,
                failures=failures,
                findings=_latest(*stored.findings, *run.findings),
                leaks=stored.leaks,
                leak_covers=stored.leak_covers,
            )
        else:
            self.update(failures=failures)

    def _continued(self, stored: Run, current: Environment) -> Environment:
        earlier = stored.environment(current.target) or current
        if difference := first_difference(earlier, current):
            raise InputError(
                f"cannot resume {self._folder.path}: on {current.target}, the {difference} differs "
                "from that of its samples, which are kept; choose another --out"
            )
        return joined(earlier, current)

    def update(self, **changes: object) -> None:
        self._run = self._run.model_copy(update=changes)
        self._folder.write_run(self._run)

    def sample(self, ready: ReadyTarget, peer: Peer) -> None:
        target, sampling = ready.build.target.name, self._run.plan.sampling
        sampler = Sampler(
            ready.build, ready.counter, sampling.seed, peer, max_samples=sampling.max_samples
        )
        variants = ready.build.catalog.variants
        slow = {
            one.id for one in ready.measurements if variants[one.variant].is_slow(one.operation)
        }
        rule = (
            CountingRule(sampling, self._pool, variants)
            if ready.counter.is_exact
            else StoppingRule(sampling, self._pool, slow)
        )
        number = self._last_process.get(target, -1) + 1
        title = f"sampling {counted(len(ready.measurements), 'measurement')} on {target}"
        asked = (sampling.effort_of(one).max_processes for one in ready.measurements)
        most = max(one or rule.max_processes for one in asked)
        with progress_bar(title, max(0, most - number)) as step:
            while wanted := rule.next_process(self._without_failed(ready.measurements)):
                start = time.monotonic()
                try:
                    samples = sampler.run_process(number, wanted, rule.allowance)
                except VariantFault as fault:
                    self.update(failures=[*self._run.failures, fault.failure])
                    continue
                self._run = self._folder.add_samples(self._run, samples)
                self._pool.add(samples)
                sampled = sum(series.seconds for series in samples.series.values())
                rule.charge(max(0, time.monotonic() - start - sampled))
                number += 1
                step()

    def survey(self, whole: Build) -> None:
        """In the first build alone, as attempts do not depend on the compiler."""
        name, build = next(iter(parts_of(whole).items()))
        failures = Failures(self._run.failures)
        for survey in self._run.plan.surveys:
            if survey.target != build.target.name or failures.find(
                survey.variant, survey.target, name
            ):
                continue
            try:
                finding = count_attempts(build, survey, self._run.plan.sampling.seed)
                finding = finding.model_copy(update={"build": name})
                self.update(findings=_latest(*self._run.findings, finding))
            except (CheckError, Refusal, WorkerFault) as error:
                message = f"while counting attempts, {error}"
                failure = Failure.of(survey.variant, survey.target, Stage.WORKER, message)
                failure = failure.model_copy(update={"build": name})
                self.update(failures=[*self._run.failures, failure])

    def check_leaks(self, ready: ReadyTarget) -> None:
        catalog, target, run = ready.build.catalog, ready.build.target, self._run
        passed = self._without_failed(ready.measurements)
        leaks = [one for one in run.leaks if one.target != target.name]
        covers = [one for one in run.leak_covers if one.target != target.name]
        for build in parts_of(ready.build):
            names = dict.fromkeys(one.variant for one in passed if one.build == build)
            checked, covered = check_measured(catalog, run.plan, target, build, list(names))
            leaks += checked
            covers += covered
        self.update(leaks=leaks, leak_covers=covers)

    def _without_failed(self, measurements: list[Measurement]) -> list[Measurement]:
        failures = Failures(self._run.failures)
        return [one for one in measurements if not failures.of(one)]

    def summarize(self) -> Results:
        results = Results(self._run, self._pool)
        results.write_summary(self._folder)
        return results
