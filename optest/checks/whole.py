"""What can be judged of a model-sized call without its values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome, Request, Tensor
from optest.checks.aliasing import judge_aliasing
from optest.checks.completion import judge_completion
from optest.checks.evidence import Evidence
from optest.checks.memory import judge_memory
from optest.formats.elements import Array, Shape
from optest.oracle.verdict import Finding, Verdict, combined, failure


def results_of(request: Request, outcome: Outcome) -> dict[str, tuple[str, Tensor | None]]:
    """By subject, with the leaf whose shape each has."""
    gradients = {f"grad_{leaf}": (leaf, outcome.gradients.get(leaf)) for leaf in request.wrt if outcome.gradients}
    return {**{leaf: (leaf, each) for leaf, each in outcome.outputs.items()}, **gradients}


def shapes_of(request: Request) -> dict[str, Shape]:
    given = {leaf: each.shape for leaf, each in request.inputs.items() if each}
    return given | {leaf: shape for leaf, (_, shape) in request.expected.items()}


def judge_whole(evidence: Evidence) -> tuple[Verdict, bool]:
    """And whether the results are the due tensors, so that their values can be judged."""
    request, outcome = evidence.request, evidence.outcome
    verdict = combined([judge_completion(evidence), judge_memory(evidence)])
    if outcome.abort and not outcome.outputs:
        return verdict, False
    if outcome.outputs.keys() != request.expected.keys() or not all(each.device for each in outcome.outputs.values()):
        text = f"did not give just the tensors {', '.join(request.expected)}"
        return combined([verdict, failure("malformed", text=text)]), False
    due = shapes_of(request)
    misshapen = [
        failure("shape", subject, got=each.data.shape, expected=due[leaf])
        for subject, (leaf, each) in results_of(request, outcome).items()
        if each and each.data.shape != due[leaf]
    ]
    return combined([verdict, judge_aliasing(evidence), *misshapen]), not misshapen


def in_the_whole(finding: Finding, shapes: Mapping[str, Shape], places: Mapping[str, Array]) -> Finding:
    """A finding about some of a tensor's elements, which lie at these `places` in the flat whole."""
    facts = {name: each for name, each in finding.facts.items() if name != "unit"}
    if finding.elements is None or finding.subject not in places or "index" not in facts:
        return replace(finding, facts=facts, elements=None)
    own, shape = places[finding.subject], shapes[finding.subject]
    facts["index"] = tuple(map(int, np.unravel_index(own[facts["index"]], shape)))  # type: ignore[call-overload]
    if finding.elements.wrong.shape == own.shape:
        wrong = np.unravel_index(own[finding.elements.wrong], shape) if shape else ()
        facts["box"] = [(int(each.min()), int(each.max())) for each in wrong]
    facts |= {"shape": shape, "whole": False, "at_least": True, "wrong_in_tiles": finding.elements.wrong}
    return replace(finding, facts=facts, elements=None)
