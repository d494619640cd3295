"""Reads a running service's metrics."""

from prometheus_client.parser import text_string_to_metric_families

from tests.programs import get


def samples(service, name):
    families = text_string_to_metric_families(get(f"{service.url}/metrics"))
    return [sample for family in families for sample in family.samples if sample.name == f"browserwatch_{name}"]


def figure(service, name):
    """Returns the sum of the metric's series."""
    return sum(sample.value for sample in samples(service, name))
