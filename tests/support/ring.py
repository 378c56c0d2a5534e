"""The C state machines of a group, one by one, on a network that a test controls."""

import ctypes
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p, create_string_buffer

from model.hashes import shake256_stream

OUT_OF_TURN, ABORTED = 1, 2
KEY_BYTES = 32
REVEAL_BYTES = 76
FILL = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)


def stream(session, index, step):
    """Each step has its own randomness, so that what a party draws does not depend on an attack."""
    return shake256_stream(f"{session} {index} {step}".encode())


class Pieces:
    """A build's group exchange, with c/ring.c in place of its driver."""

    def __init__(self, shared_object, build):
        (binaries,) = (one.binaries for one in build.variants.values() if one.variant.kind.phases)
        impls = build.catalog.root / "impls"
        sources = [impls / "protocols" / "group.c", impls / "support" / "bind.c"]
        flags = [f"-I{impls}/include", f"-I{impls}/shims", "-Wl,-Bsymbolic"]
        self.c = ctypes.CDLL(shared_object("ring", *flags, *sources))
        self.c.compose.restype = c_char_p
        self.c.join.restype = self.c.kb_random_use.restype = c_void_p
        core, *pieces = (ctypes.CDLL(binary.path) for binary in binaries[:-1])
        entries = [ctypes.cast(piece.kb_piece, c_void_p) for piece in pieces]
        array = (c_void_p * len(entries))(*entries)
        assert self.c.compose(core.kb_core, array, c_size_t(len(entries))) is None
        sizes = (c_size_t * 5)()
        self.c.get_sizes(sizes)
        self.party_bytes, self.state_bytes, *self.round_bytes = sizes

    @contextmanager
    def drawing(self, draw):
        source = FILL(lambda _, output, length: ctypes.memmove(output, draw(length), length))
        previous = self.c.kb_random_use(byref(source))
        try:
            yield
        finally:
            self.c.kb_random_use(c_void_p(previous))


class Member:
    """One party. `statuses` holds what its steps returned, by the round that they took in."""

    def __init__(self, pieces, session, index, view):
        self.pieces, self.session, self.index, self.view = pieces, session, index, view
        self.statuses = {1: [], 2: [], 3: [], 4: []}
        self.refused_broadcasts = 0
        self.sent = {}
        self.key, self.session_id = create_string_buffer(KEY_BYTES), create_string_buffer(KEY_BYTES)
        self._own = create_string_buffer(pieces.party_bytes)
        self._state = create_string_buffer(pieces.state_bytes)
        self._kept = []
        names = c_char_p * len(view)
        self._boards = {round_: POINTER(c_char_p)(names()) for round_ in (3, 4)}
        ids, keys = names(*(one.identity for one in view)), names(*(one.ek for one in view))
        self._group = c_void_p(
            pieces.c.join(self._own, index, view[index].dk, len(view), ids, keys)
        )

    def prepare(self, table):
        return self._step("prepare", table)

    def start(self):
        return self._send(1, "start", self._state)

    def answer(self, message1):
        return self._took(1, self._send(2, "answer", message1))

    def accept(self, message2):
        return self._took(2, self._step("accept", message2))

    def commit(self):
        return self._send(3, "commit")

    def reveal(self):
        return self._took(3, self._send(4, "reveal", byref(self._boards[3])))

    def check(self, count):
        return self._step("check", byref(self._boards[4]), count)

    def conclude(self):
        status = self._step("conclude", self.key, self.session_id, byref(self._boards[4]))
        return self._took(4, status)

    def hear(self, round_, sender, message):
        self._kept.append(message)
        board = byref(self._boards[round_])
        status = self.pieces.c.kb_board_post(board, self._group, sender, message)
        self.refused_broadcasts += status == OUT_OF_TURN

    def neighbour_keys(self):
        left, right = create_string_buffer(KEY_BYTES), create_string_buffer(KEY_BYTES)
        self.pieces.c.get_neighbour_keys(left, right, self._own)
        return left.raw, right.raw

    def outcome(self):
        """`abortN` or `waitN` if it did not get past round N; else its key and session id."""
        for round_, statuses in self.statuses.items():
            if 0 not in statuses:
                assert self.key.raw == self.session_id.raw == bytes(KEY_BYTES)
                return f"{'abort' if ABORTED in statuses else 'wait'}{round_}"
        return self.key.raw, self.session_id.raw

    def _step(self, name, *arguments):
        with self.pieces.drawing(stream(self.session, self.index, name)):
            return getattr(self.pieces.c, f"kb_member_{name}")(self._own, *arguments)

    def _send(self, round_, name, *arguments):
        output = create_string_buffer([*self.pieces.round_bytes, REVEAL_BYTES][round_ - 1])
        self._kept.append(output)
        status = self._step(name, output, *arguments)
        if status == 0:
            self.sent[round_] = output.raw
        elif status == OUT_OF_TURN:
            assert not any(output.raw), f"a refused {name} wrote a message"
        return status

    def _took(self, round_, status):
        self.statuses[round_].append(status)
        return status


class Ring:
    """`views[i]` is the group as party i knows it, with its own secret key."""

    def __init__(self, pieces, views, session="now"):
        self.members = [Member(pieces, session, i, view) for i, view in enumerate(views)]
        for member in self.members:
            member.start()

    def mail(self, round_):
        """What was sent in a round, as {(sender, receiver): [message]}."""
        n = len(self.members)
        offsets = {1: [1], 2: [-1]}.get(round_, range(1, n))
        return {
            (i, (i + offset) % n): [member.sent[round_]]
            for i, member in enumerate(self.members)
            for offset in offsets
            if round_ in member.sent
        }

    def deliver(self, round_, mail):
        """Hands over the messages. Then everyone tries the step that follows the round."""
        for (sender, receiver), messages in mail.items():
            member = self.members[receiver]
            for message in messages:
                if round_ <= 2:
                    (member.answer if round_ == 1 else member.accept)(message)
                else:
                    member.hear(round_, sender, message)
        if step := {2: Member.commit, 3: Member.reveal, 4: Member.conclude}.get(round_):
            for member in self.members:
                step(member)

    def run(self, attacked=None, attack=None, rounds=(1, 2, 3, 4)):
        """`attack` changes the mail of the round `attacked`."""
        for round_ in rounds:
            mail = self.mail(round_)
            if round_ == attacked:
                attack(mail)
            self.deliver(round_, mail)
        return self

    def outcomes(self):
        """Also insists that equal session ids mean equal keys and members."""
        outcomes, sessions = [member.outcome() for member in self.members], {}
        for member, outcome in zip(self.members, outcomes, strict=True):
            if isinstance(outcome, tuple):
                key, session_id = outcome
                held = key, [one.identity for one in member.view]
                assert sessions.setdefault(session_id, held) == held
        return outcomes
