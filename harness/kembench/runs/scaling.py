"""How the cost of a group protocol depends on the size of the group."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

Parameters = Mapping[str, int]


class Scaling(BaseModel):
    """A kind of the catalog declares this, and a run stores it with each variant of that kind."""

    model_config = ConfigDict(frozen=True)

    size: str
    """The parameter that counts the parties."""
    sample: str
    """The parameter that has only some parties timed. It says how a figure was taken."""
    method: str
    """The parameter that turns on another method than the published one, unless it is 0."""
    pairwise: list[str]
    """The operations in which each party checks every other."""
    estimated: dict[str, str]
    """The operations that a sample makes an estimate, each with the words for what was timed."""
    keygen_phases: list[str] = []
    """The phases in which a party makes keys. Its work in them is the same in any group."""

    def parties(self, parameters: Parameters) -> int:
        return parameters[self.size]

    def timed_parties(self, parameters: Parameters) -> int:
        parties = self.parties(parameters)
        return min(parameters.get(self.sample) or parties, parties)

    def is_estimate(self, operation: str, parameters: Parameters) -> bool:
        sampled = self.timed_parties(parameters) < self.parties(parameters)
        return sampled and operation in self.estimated

    def uses_method(self, parameters: Parameters) -> bool:
        return bool(parameters.get(self.method))

    def without_sample(self, parameters: Parameters) -> dict[str, int]:
        return {name: value for name, value in parameters.items() if name != self.sample}
