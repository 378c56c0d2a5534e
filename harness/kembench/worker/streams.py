"""A fixed string of bytes as an operation's randomness."""

import os


class ByteStream:
    """Hands out the bytes in order.

    When they run out it goes on with the system's, so that an operation that retries still ends;
    the caller then finds `shortfall` above zero and discards the answer.
    """

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.drawn = 0

    @property
    def shortfall(self) -> int:
        return max(0, self.drawn - len(self._content))

    @property
    def surplus(self) -> int:
        return max(0, len(self._content) - self.drawn)

    def draw(self, length: int) -> bytes:
        taken = self._content[self.drawn : self.drawn + length]
        self.drawn += length
        return taken + os.urandom(length - len(taken))
