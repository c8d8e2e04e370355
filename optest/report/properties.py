"""What the `execution` check measured, such as whether a kernel is deterministic, over many cases."""

from collections.abc import Iterable, Mapping

from optest.report.records import Record

VERDICTS = ("broken", "rarely broken", "kept")  # the worst first


def add_properties(so_far: dict[str, str], measured: Mapping[str, str]) -> None:
    """A property is kept only if every case that measured it kept it."""
    for name, verdict in measured.items():
        so_far[name] = min(verdict, so_far.get(name, verdict), key=VERDICTS.index)


def properties_of(records: Iterable[Record]) -> dict[str, str]:
    """For the records of one op, kernel, device and dtype."""
    found: dict[str, str] = {}
    for each in records:
        add_properties(found, each.get("properties", {}))
    return found
