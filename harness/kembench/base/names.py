"""The names of variants. No other module takes one apart."""

from dataclasses import dataclass, replace

SEPARATOR = "/"
IMPORTED_PRIMITIVE = "supercop"
OUTSIDE_KEM_PRIMITIVE = "ext"
OUTSIDE_PKE_PREFIX = "pke-"
MASKED_SUFFIX = "-masked"
TRANSFORMS = ("etm-unchecked", "etm", "plus", "ets")
"""Those that a MAC or a signature follows in a name. The longest comes first."""


@dataclass(frozen=True)
class VariantName:
    """PRIMITIVE/CONSTRUCTION, or PRIMITIVE/CONSTRUCTION/PROTOCOL, as in `ml-kem-768/etm-gmac/ake`.

    What stands alone has its group in the primitive's place: `mac/gmac`, `sig/falcon512`,
    `liboqs/ml-kem-768`, a user's `ext/mine` and an imported `supercop/kyber768`.
    """

    primitive: str
    construction: str = ""
    protocol: str = ""

    @classmethod
    def parse(cls, text: str) -> "VariantName":
        return cls(*text.split(SEPARATOR, 2))

    def __str__(self) -> str:
        return _joined(self.primitive, self.construction, self.protocol)

    @property
    def without_primitive(self) -> str:
        return _joined(self.construction, self.protocol)

    @property
    def without_protocol(self) -> "VariantName":
        return replace(self, protocol="")

    @property
    def is_imported(self) -> bool:
        return self.primitive == IMPORTED_PRIMITIVE

    @property
    def is_outside_kem(self) -> bool:
        return self.primitive == OUTSIDE_KEM_PRIMITIVE

    @property
    def is_outside_pke(self) -> bool:
        return self.primitive.startswith(OUTSIDE_PKE_PREFIX)

    @property
    def is_masked(self) -> bool:
        return self.construction.endswith(MASKED_SUFFIX)

    @property
    def unmasked(self) -> "VariantName":
        return replace(self, construction=self.construction.removesuffix(MASKED_SUFFIX))

    @property
    def transform(self) -> str:
        """`fo` of `fo-masked`, and `etm` of `etm-gmac`."""
        construction = self.unmasked.construction
        return next((one for one in TRANSFORMS if construction.startswith(f"{one}-")), construction)

    @property
    def authenticator(self) -> str:
        """The MAC or the signature that the transform uses, if any."""
        return self.unmasked.construction.removeprefix(self.transform).removeprefix("-")

    def beside(self, other: "VariantName") -> str:
        """Without the primitive, if `other` has the same."""
        return self.without_primitive if self.primitive == other.primitive else str(self)


def _joined(*parts: str) -> str:
    return SEPARATOR.join(filter(None, parts))
