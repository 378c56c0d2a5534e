"""The words on the axis of values, which a figure and its CSV share."""

from kembench.analysis.views import FigureView


def axis_label(view: FigureView, unit: str) -> str:
    if view.show == "value" or not unit:
        return unit
    return f"change in {unit} (%)" if view.compare == "change" else f"ratio of {unit}"
