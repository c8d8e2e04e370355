"""What a known issue's `data` selects in a case's arrays."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from optest.formats.elements import Array
from optest.ops.known_issues import KnownIssue
from optest.ops.leaves import nested
from optest.ops.model import MEASURED_FINDINGS
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict


def _magnitudes(expectation: Expectation) -> Iterator[Array]:
    """Of each floating-point input, without NaN and infinities."""
    return (np.abs(each[np.isfinite(each)]) for each in expectation.inputs.values() if each.dtype.kind in "fc")


_FACTS: Mapping[str, Callable[[Expectation], Any]] = {
    "has_nan": lambda case: any(np.isnan(each).any() for each in case.inputs.values()),
    "has_inf": lambda case: any(np.isinf(each).any() for each in case.inputs.values()),
    "has_zero": lambda case: any(not each.all() for each in _magnitudes(case)),
    "has_ties": lambda case: any(np.unique(each).size < each.size for each in _magnitudes(case)),
    "largest": lambda case: max((each.max(initial=0.0) for each in _magnitudes(case)), default=0.0),
    "smallest": lambda case: min(
        (each.min(initial=np.inf, where=each > 0) for each in _magnitudes(case)), default=np.inf
    ),
    "terms": lambda case: 0.0 if case.case.raises else case.longest_sum,
}


def selected(issue: KnownIssue, expectation: Expectation) -> Array:
    """A truth value for the whole case, or a mask of elements."""
    if issue.data is None:
        return np.array(True)
    job, case, names = expectation.job, expectation.case, issue.data.names
    wants_outputs = bool(names & job.op.outputs.keys())
    if wants_outputs and case.raises:
        return np.array(False)
    arrays = {**expectation.inputs, **(expectation.sample.outputs if wants_outputs else {})}
    facts = {name: fact(expectation) for name, fact in _FACTS.items() if name in names}
    value = issue.data.evaluate({**facts, **case.facts(job.dtype, job.device), **expectation.scalars, **nested(arrays)})
    if (mask := np.asarray(value)).dtype != bool:
        raise issue.data.place.error(f"{issue.data.text} gave {mask.dtype}, where true, false or a mask was expected")
    return mask


def excusing(finding: Finding, masks: Mapping[KnownIssue, Array], verdict: Verdict) -> list[KnownIssue]:
    """The one issue that excuses all of a finding, or else several that excuse its wrong elements between them."""
    for issue, mask in masks.items():
        if is_within(finding, mask) and measured_for(issue, finding, verdict).excess <= issue.ceiling:
            return [issue]
    if not finding.elements:
        return []
    wrong, found = finding.elements.wrong, []
    for issue, mask in masks.items():
        own = measured_for(issue, finding, verdict)
        excess = own.elements.excess if own.elements and own.elements.excess.shape == wrong.shape else own.excess
        excused = wrong & _over(wrong, mask) & (excess <= issue.ceiling)
        if excused.any():
            found.append(issue)
            wrong = wrong & ~excused
    return [] if wrong.any() else found


def measured_for(issue: KnownIssue, finding: Finding, verdict: Verdict) -> Finding:
    """With the excess that is held against the issue's ceiling."""
    kind, subject = finding.kind, finding.subject
    if kind not in MEASURED_FINDINGS:
        return Finding(kind, subject)
    if not issue.accuracy:
        return finding
    alike = (each for each in verdict.native_findings if (each.kind, each.subject) == (kind, subject))
    return max(alike, key=lambda each: each.excess, default=Finding(kind, subject))


def is_within(finding: Finding, mask: Array) -> bool:
    # A stretched case has its arrays, and so its mask, only for three tiles.
    wrong = np.asarray(finding.elements.wrong if finding.elements else finding.facts.get("wrong_in_tiles", True))
    return not (wrong & ~_over(wrong, mask)).any()


def _over(wrong: Array, mask: Array) -> Array:
    """A mask that fits the tensor holds element by element. Any other need only hold somewhere."""
    pairs = zip(mask.shape[::-1], wrong.shape[::-1], strict=False)
    return mask if mask.ndim <= wrong.ndim and all(own in (1, due) for own, due in pairs) else np.asarray(mask.any())
