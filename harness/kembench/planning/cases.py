"""Which measurements the worker takes together."""

from kembench.catalog.model import Variant
from kembench.runs.model import Measurement


def instance_key(measurement: Measurement) -> object:
    """Equal for measurements that one opened variant serves."""
    return measurement.variant, measurement.twin, *sorted(measurement.parameters.items())


def case_key(variant: Variant, measurement: Measurement) -> object:
    """Equal for measurements that one timed case yields."""
    operation = measurement.operation
    return instance_key(measurement), None if variant.phases_of(operation) else operation
