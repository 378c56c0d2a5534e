"""Gives both sides the same inputs and random bytes, and compares what they answer.

The base goes first. The head then repeats each call with the base's inputs, so a difference belongs
to that operation, and is not handed down from an earlier one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from Crypto.Hash import SHAKE256

from kembench.build.variants import Build
from kembench.checks.answers.conformance import may_have_own_randomness
from kembench.gate.verdicts import OutputChange
from kembench.measure.faults import VariantFault
from kembench.runs.model import Failure, Stage
from kembench.worker.process import WorkerFault
from kembench.worker.session import Draw, Opened, Refusal, Rejection, Worker

ROUNDS = 32
SLOW_ROUNDS = 4
"""On another architecture, or where key generation is slow."""
ROUNDS_PER_TRANSCRIPT = 8
MESSAGE_LENGTHS = (0, 1, 15, 16, 17, 63, 64, 65, 135, 136, 137, 1088)
"""Around the block sizes of the MACs and hashes."""

Outputs = dict[str, bytes]


@dataclass(frozen=True)
class _Call:
    operation: str
    title: str
    inputs: Mapping[str, bytes]
    seed: str

    def on(self, opened: Opened) -> Outputs:
        """An explicit rejection has no outputs."""
        try:
            answer = opened.call(self.operation, _stream(self.seed), **self.inputs)
        except Rejection:
            return {}
        return {name: b"".join(items) for name, items in answer.data.items()}


@dataclass
class _Recording:
    """The calls made to the base, with its answers."""

    opened: Opened
    parameters: Mapping[str, int]
    seed: int
    calls: list[tuple[_Call, Outputs]] = field(default_factory=list)
    made: int = 0

    def call(self, operation: str, known: Mapping[str, bytes], title: str = "") -> Outputs:
        inputs = {name: known[name] for name in self.opened.variant.kind.calls[operation]}
        call = _Call(operation, title or operation, inputs, f"{self.seed} call {self.made}")
        outputs = call.on(self.opened)
        self.made += 1
        # What it draws from a source of its own, the head cannot repeat.
        if not may_have_own_randomness(self.opened.variant) or call.on(self.opened) == outputs:
            self.calls.append((call, outputs))
        return outputs

    def draw(self, purpose: str, length: int) -> bytes:
        return _stream(f"{self.seed} {purpose} {self.made}")(length)

    def keys(self, rounds: int) -> Iterator[Outputs]:
        """For each round a key pair, which stays the same if it is slow to make."""
        for turn in range(rounds):
            if turn == 0 or not self.opened.variant.slow_keygen:
                keys = self.call("keygen", {})
            yield keys

    def altered(self, data: bytes) -> Iterator[bytes]:
        """With the first bit flipped, with the last, and with a random one."""
        bits = 8 * len(data)
        for bit in (0, bits - 1, int.from_bytes(self.draw("bit", 8)) % bits):
            changed = bytearray(data)
            changed[bit // 8] ^= 1 << bit % 8
            yield bytes(changed)


def compare_outputs(
    base: Build, head: Build, name: str, parameters: Mapping[str, int], seed: int
) -> list[OutputChange]:
    """Raises VariantFault if a side cannot answer. The base counts as the twin."""
    variant = head.variants[name].variant
    if variant.slow_keygen:
        if _code_of(base, name) == _code_of(head, name):
            return []
        parameters = variant.at_smallest(parameters)
    rounds = ROUNDS if head.target.is_native and not variant.slow_keygen else SLOW_ROUNDS
    with _opened(base, name, parameters, is_base=True) as opened:
        recording = _Recording(opened, parameters, seed)
        script = next(one for key, one in SCRIPTS.items() if key in opened.variant.kind.calls)
        script(recording, rounds)
    with _opened(head, name, parameters, is_base=False) as opened:
        found = _interface_changes(recording.opened, opened) or _replay(recording.calls, opened)
    return [OutputChange(name, head.target.name, *one) for one in found]


def _code_of(build: Build, name: str) -> tuple[list[str], Mapping[str, str]]:
    built = build.variants[name]
    return [one.digest for one in (build.worker, *built.binaries)], built.variant.settings


@contextmanager
def _opened(
    build: Build, name: str, parameters: Mapping[str, int], *, is_base: bool
) -> Iterator[Opened]:
    try:
        with Worker(build, counts=False) as worker:
            yield worker.open(build.variants[name], parameters)
    except (Refusal, WorkerFault) as error:
        stage = Stage.CHECK if isinstance(error, Refusal) and not is_base else Stage.WORKER
        message = f"while the outputs were compared, {error}"
        raise VariantFault(Failure.of(name, build.target.name, stage, message), is_base) from error


def _interface_changes(base: Opened, head: Opened) -> list[tuple[str, str]]:
    """After one of these, the head cannot take the base's inputs."""
    before, after = base.variant.kind, head.variant.kind
    if before.calls != after.calls:
        return [("interface", f"it was a {before.name}, and is a {after.name}")]
    return [
        ("sizes", f"{name} had {size:,} bytes, and has {head.sizes[name]:,}")
        for name, size in base.sizes.items()
        if head.sizes.get(name, size) != size
    ]


def _replay(calls: Sequence[tuple[_Call, Outputs]], head: Opened) -> list[tuple[str, str]]:
    """Each operation with each way in which it differs, once."""
    found: dict[tuple[str, str], None] = {}
    for call, expected in calls:
        try:
            outputs = call.on(head)
        except (Refusal, WorkerFault) as error:
            if not found:
                raise
            # The head need not be able to read keys in a format that it has left behind.
            return [*found, (call.title, f"the head cannot take the base's input: {error}")]
        found |= {(call.title, one): None for one in _differences(expected, outputs)}
    return list(found)


def _differences(base: Outputs, head: Outputs) -> list[str]:
    if bool(base) != bool(head):
        return [f"only the {'head' if base else 'base'} rejects it explicitly"]
    return [f"{name} differs" for name in base | head if base.get(name) != head.get(name)]


def _stream(seed: str) -> Draw:
    """The same bytes, however the draws divide them."""
    return SHAKE256.new(seed.encode()).read


def _drive_kem(base: _Recording, rounds: int) -> None:
    for keys in base.keys(rounds):
        sent = base.call("encaps", keys)
        base.call("decaps", keys | sent)
        for ct in base.altered(sent["ct"]):
            base.call("decaps", keys | {"ct": ct}, "decaps of a bad ciphertext")


def _drive_signature(base: _Recording, rounds: int) -> None:
    for turn, keys in enumerate(base.keys(rounds)):
        known = keys | {
            "message": base.draw("message", MESSAGE_LENGTHS[-turn % len(MESSAGE_LENGTHS)])
        }
        known |= base.call("sign", known)
        base.call("verify", known)
        for signature in base.altered(known["signature"]):
            base.call("verify", known | {"signature": signature}, "verify of a bad signature")


def _drive_mac(base: _Recording, _rounds: int) -> None:
    for length in (*MESSAGE_LENGTHS, base.parameters.get("bytes", 0)):
        base.call("tag", {"key": base.draw("key", 32), "message": base.draw("message", length)})


def _drive_protocol(base: _Recording, rounds: int) -> None:
    for _ in range(max(1, rounds // ROUNDS_PER_TRANSCRIPT)):
        base.call("run", {})


SCRIPTS: dict[str, Callable[[_Recording, int], None]] = {
    "encaps": _drive_kem,
    "sign": _drive_signature,
    "tag": _drive_mac,
    "run": _drive_protocol,
}
"""By the call that marks a kind of variant."""
