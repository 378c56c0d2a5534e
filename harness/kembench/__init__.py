"""Build, check, time and compare post-quantum KEM constructions."""

from os import PathLike

TYPE_CHECKING = False  # Importing `typing` would delay the handling of Ctrl-C.
if TYPE_CHECKING:
    from pandas import DataFrame

__version__ = "0.1.0"
__all__ = ["__version__", "load"]


def load(run: str | PathLike[str]) -> "DataFrame":
    """The rows of a run's summary.csv, with `emulated` and a column for each parameter.

    What was not measured is missing, never zero. A damaged folder raises `errors.InputError`.
    """
    from kembench.formats.frame import as_frame  # The command line must not wait for pandas.

    return as_frame(run)
