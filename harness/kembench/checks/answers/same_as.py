"""Holds a user's code to a variant that has passed its own known answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from Crypto.Hash import SHAKE256

from kembench.catalog.additions import Waiver
from kembench.checks.answers.under_test import Depth, VariantUnderTest, flip
from kembench.checks.answers.waivers import waivable
from kembench.errors import CheckError
from kembench.worker.session import Opened, Rejection

ROUNDS = {Depth.STANDARD: 10, Depth.FULL: 100}
FEW_ROUNDS = 3
MESSAGE_LENGTHS = (33, 0, 1, 15, 16, 17, 63, 64, 65, 135, 136, 137, 768, 1088, 1568)
"""Around the block sizes of the MACs and hashes, and those of ML-KEM's ciphertexts."""

Fields = dict[str, bytes]


@dataclass
class _Pair:
    """The code under test and its model, which get the same calls."""

    tested: VariantUnderTest
    model: Opened
    own_randomness: set[str] = field(default_factory=set)
    """The operations in which it drew nothing from us, although the model did."""

    def both(self, case: str, operation: str, known: Mapping[str, bytes]) -> list[Fields]:
        """Its outputs and the model's, or only one of them where they must be equal and are."""
        inputs = self.tested.inputs(operation, known)
        (own, own_draws), (theirs, their_draws) = (
            _call(one, operation, inputs, f"{case} {operation}")
            for one in (self.tested.opened, self.model)
        )
        if their_draws and not own_draws:
            self.own_randomness.add(operation)
            return [own, theirs]
        for name in theirs | own:
            if own.get(name) != theirs.get(name):
                drew = f"; it drew {own_draws} random bytes, and that drew {their_draws}"
                first = "; is it built for the same parameter set?" if name == "pk" else ""
                raise CheckError(
                    f"{case}: {operation} gives another {name} than {self.model.variant.name}"
                    f"{drew if own_draws != their_draws else first}"
                )
        return [own]


def check_same_as(tested: VariantUnderTest, name: str) -> str:
    built = tested.build.variants[name]
    model = tested.opened.worker.open(built, built.variant.as_checked(tested.parameters))
    pair, calls = _Pair(tested, model), tested.variant.kind.calls
    rounds = 1 if built.variant.slow_keygen else ROUNDS.get(tested.depth, FEW_ROUNDS)
    if "tag" in calls:
        _compare_tags(pair)
        return f"the same bytes as {name} ({len(MESSAGE_LENGTHS)} lengths)"
    compare = _compare_exchange if "encaps" in calls else _compare_signing
    for turn in range(rounds):
        for keys in pair.both(f"round {turn}", "keygen", {}):
            compare(pair, turn, keys)
    rejections = "encaps" in calls and tested.variant.waived != Waiver.REJECTION_KEYS
    extent = f"{rounds} rounds{', with rejection keys' if rejections else ''}"
    if own := " and ".join(sorted(pair.own_randomness)):
        return f"works with {name} in both directions ({extent}; {own} took no randomness from us)"
    return f"the same bytes as {name} ({extent})"


def _call(opened: Opened, operation: str, inputs: Fields, seed: str) -> tuple[Fields, int]:
    """The outputs, which an explicit rejection has none of, and how many bytes were drawn."""
    stream, draws = SHAKE256.new(seed.encode()), list[int]()

    def draw(length: int) -> bytes:
        draws.append(length)
        return stream.read(length)

    try:
        answer = opened.call(operation, draw, **inputs)
    except Rejection:
        return {}, sum(draws)
    return {name: answer[name] for name in answer.data}, sum(draws)


def _compare_exchange(pair: _Pair, turn: int, keys: Fields) -> None:
    case = f"round {turn}"
    for sent in pair.both(case, "encaps", keys):
        (received,) = pair.both(case, "decaps", keys | sent)
        if received.get("ss") != sent["ss"]:
            raise CheckError(f"{case}: decapsulation gives another ss than encapsulation did")
        for place in _places(pair, len(sent["ct"]), Waiver.REJECTION_KEYS):
            changed = keys | {"ct": flip(sent["ct"], place)}
            try:
                pair.both(f"{case}, byte {place} of ct changed", "decaps", changed)
            except CheckError as error:
                raise waivable(pair.tested, Waiver.REJECTION_KEYS, str(error)) from error


def _compare_signing(pair: _Pair, turn: int, keys: Fields) -> None:
    case = f"round {turn}"
    known = keys | {"message": _message(MESSAGE_LENGTHS[turn % len(MESSAGE_LENGTHS)])}
    for signed in pair.both(case, "sign", known):
        if pair.both(case, "verify", known | signed) != [{"valid": b"\1"}]:
            raise CheckError(f"{case}: its signature is not accepted")
        for place in _places(pair, len(signed["signature"]), Waiver.CHANGED_SIGNATURES):
            changed = known | {"signature": flip(signed["signature"], place)}
            pair.both(f"{case}, byte {place} of the signature changed", "verify", changed)


def _compare_tags(pair: _Pair) -> None:
    for length in MESSAGE_LENGTHS:
        given = _message(32 + length)
        pair.both(f"{length} bytes", "tag", {"key": given[:32], "message": given[32:]})


def _places(pair: _Pair, length: int, waiver: Waiver) -> Iterator[int]:
    if pair.tested.variant.waived != waiver:
        yield from (0, length // 2, length - 1)


def _message(length: int) -> bytes:
    return SHAKE256.new(f"message {length}".encode()).read(length)
