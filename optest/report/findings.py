"""A finding in words. The first line says what is wrong; any others say where, or what to do."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS
from optest.oracle.verdict import Finding

Facts = Mapping[str, Any]

_STAGES = {"forward": "the kernel", "backward": "the backward", "double_backward": "the double backward"}
_ABSENT = {
    "backward": "if the kernel has no backward, say `backward: none` in its spec, or run with --where 'not grad'",
    "double_backward": "if it has none, say `double_backward: none` in its spec, or run with --where 'grad < 2'",
}
_HINTS = {
    "native": (
        "`accuracy: native` would pass this case: look for a rounded intermediate, or a constant that is slightly off\n"
        "if the kernel is meant to round there, mark it as `stored` in the reference, which keeps the budget tighter"
    ),
    "floor": (
        "the error is tiny beside 1: look for terms that cancel, or an epsilon that was added\n"
        "only if the op cannot avoid that, give its spec `floor: 1`, which leaves the smallest results unjudged"
    ),
}
_TRIALS = {
    "stream": (
        "on another stream, where the inputs arrive late",
        "launch on the current stream, and make that wait for any other that the kernel uses",
    ),
    "threads": ("when its threads start late", "wait for each thread before the call returns"),
    "autotune": ("in {configuration}", "the autotuner may pick this configuration on another GPU"),
    "graph": ("in the replay of a CUDA graph", "look for a launch on another stream, or for a value read on the host"),
    "repeats": ("in a repeat of the same call", "look for a race, or for state that outlives a call"),
    "batch": ("with its rows in a batch of {rows}", "look at how the launch or the blocks depend on the batch"),
    "steps": ("{call} of {fed}", "look at the path for one step, and at the state that a call hands to the next"),
}
_PROPERTIES = {
    "deterministic": "the same call gave other bits",
    "batch_invariant": "a row gave other bits in a batch of another size",
    "capturable": "the call cannot be captured in a CUDA graph",
}
_SIDES = {"before": "before the start of", "between": "in the gaps of", "after": "past the end of"}
_LINES = {
    "random": "along a random direction",
    "sign": "along the gradient's own signs",
    "uniform": "summed over all elements",
}
_DRAWS = {
    "fit": "do not follow the distribution",
    "places": "do not follow the distribution in every part of the tensor",
    "gaps": "leave out or crowd a narrow range of values, such as a tail",
    "repeats": "are not independent from one call to the next",
    "neighbours": "depend on their neighbours",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(words: Iterable[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")


def describe(finding: Finding) -> str:
    if trial := finding.facts.get("trial"):
        when, advice = _TRIALS[str(trial)]
        head, _, rest = _described(finding).partition("\n")
        return "\n".join(filter(None, (f"{when.format(**finding.facts)}: {head}", rest, advice)))
    if "tf32" not in finding.facts:
        return _described(finding)
    switch = finding.facts["tf32"]
    cause = f"it is turned on by {switch}" if switch else "tl.dot, cuDNN's convolutions and JAX use it by default"
    advice = "turn it off, or declare `compute: tf32` for the kernel"
    return f"{_described(finding)}\nTF32 would explain this error, and {cause}: {advice}"


def _described(finding: Finding) -> str:
    facts: Facts = finding.facts
    subject = finding.subject
    match finding.kind:
        case "inaccurate" if facts.get("test") == "rms":
            found = f"{facts['rms']:.2g} times the predicted one, and the limit is {facts['limit']:.2g}"
            return f"{subject} is less accurate than the reference's operations explain\nits RMS error is {found}"
        case "inaccurate" | "non_finite" | "unwritten" | "zero_sign":
            text = _sampled(finding, facts) if "line" in facts else _elements(finding, facts)
            absent = subject.startswith("grad2_") and facts["got"] == 0
            return text + f"\nthe backward may not be differentiable; {_ABSENT['double_backward']}" * absent
        case "bias" | "scale":
            return _drift(subject, facts)
        case "distribution" if facts["test"] == "support":
            return f"{subject} holds {facts['got']} at {list(facts['index'])}, which the distribution cannot give"
        case "distribution" if facts["test"] == "same_seed":
            return f"the same seed gave other draws in {subject}"
        case "distribution" if facts["test"] == "next_seed":
            return f"the draws in {subject} are not independent of those from the next seed"
        case "distribution":
            return f"the {facts['count']:,} draws in {subject} {_DRAWS[facts['test']]} (p = {facts['chance']:.1g})"
        case "shape":
            return f"{subject} has shape {list(facts['got'])}, expected {list(facts['expected'])}"
        case "dtype":
            return f"{subject} has dtype {facts['got']}, expected {facts['expected']}"
        case "device":
            return f"{subject} came from the {facts['got']} device, expected {facts['expected']}"
        case "modified":
            return f"the kernel changed its input {subject}: {facts['count']:,} of {counted(facts['size'], 'element')}"
        case "not_in_place":
            return f"{subject} was not written into {facts['input']}"
        case "clobbered":
            return _clobbered(facts)
        case "out_of_bounds":
            dtype, shape = facts.get("allocation", ("", ()))
            target = subject or f"a {dtype} tensor of shape {list(shape)} that the kernel allocated"
            return f"out-of-bounds write: {counted(facts['count'], 'element')} {_SIDES[facts['side']]} {target}"
        case "aliased":
            return f"{subject} shares memory with the input {facts['input']}\nif so meant, give the output `may_alias`"
        case "no_gradient":
            return f"the backward gave no {subject}"
        case "sanitizer":
            return _sanitizer(facts["tool"], facts["reports"])
        case "registration":
            return f"the {facts['part']} registration of the op {facts['op']} is wrong\n{facts['text']}"
        case "unjoined":
            return "the kernel leaves work on another stream, which the caller's stream does not wait for"
        case "property":
            return f"it does not keep `{facts['name']}`: {_PROPERTIES[facts['name']]}"
        case "not_raised":
            return "the call is invalid, but the kernel raised no error"
    text = "\n".join(filter(None, (facts["text"], facts.get("origin"))))
    return _abort(finding.kind, text, facts.get("stage", "forward"))


def _clobbered(facts: Facts) -> str:
    box = ", ".join(f"{first}:{last + 1}" for first, last in facts["box"])
    head = f"the kernel changed {facts['count']:,} of the {counted(facts['size'], 'element')} of {facts['input']}"
    was, now = (
        f"{value} (0x{code})" for value, code in zip((facts["expected"], facts["got"]), facts["codes"], strict=True)
    )
    return (
        f"{head} that the op leaves alone{f', all within [{box}]' * (facts['count'] > 1)}\n"
        f"first at {list(facts['index'])}: it was {was}, and is now {now}\n"
        "look for a write to a padding slot or a neighbour, or for elements that are read, converted and written back"
    )


def _sanitizer(tool: str, reports: Sequence[str]) -> str:
    lines = [line[:300] for line in f"compute-sanitizer {tool}: {reports[0]}".splitlines()[:8]]
    return "\n".join([*lines, *[f"and {counted(len(reports) - 1, 'more report')}"] * (len(reports) > 1)])


def _abort(kind: str, text: str, stage: str) -> str:
    who = _STAGES[stage]
    match kind:
        case "no_backward":
            return f"{who} is missing: {text}\n{_ABSENT[stage]}"
        case "raised":
            return f"{who} raised {text}" + (f"\n{_ABSENT[stage]}" if stage == "double_backward" else "")
        case "unsupported":
            return f"{who} refused the dtype: {text}"
        case "crashed":
            return f"the kernel's process crashed: {text}"
        case "timeout":
            return f"the kernel hung: {text}"
    return f"{who} {text}"


def _elements(finding: Finding, facts: Facts) -> str:
    problem = {
        "inaccurate": "differ from the exact result" if facts.get("exact") else "over budget",
        "non_finite": "wrong, with NaN or infinity on one side",
        "unwritten": "never written",
        "zero_sign": "are zeros of the wrong sign",
    }[finding.kind]
    size = int(np.prod(facts["shape"]))
    of = "" if finding.subject == "out" else f" of {finding.subject}"
    of = f" of the invariant of {finding.subject}" if facts.get("invariant") else of
    of = f" of {finding.subject}, in its padding," if facts.get("padding") else of
    least = "at least " * facts.get("at_least", False)
    lines = [f"{least}{facts['count']:,} of {counted(size, 'element')}{of} {problem}{_pattern(facts, size)}"]
    if finding.kind == "unwritten":
        lines.append(f"first at {list(facts['index'])}: it still holds the poison that was put there")
    else:
        lines.append(f"{'worst' if finding.kind == 'inaccurate' else 'first'} {_comparison(finding, facts)}")
    if facts.get("sound_until"):
        lines.append(f"the first {facts['sound_until']:,} elements{of} are right")
    if facts.get("hint"):
        lines.append(_HINTS[facts["hint"]])
    return "\n".join(lines)


def _pattern(facts: Facts, size: int) -> str:
    if (
        (box := facts.get("box"))
        and 4 * math.prod(last - first + 1 for first, last in box) < size
        and facts["count"] > 1
    ):
        return f", all within [{', '.join(f'{first}:{last + 1}' for first, last in box)}]"
    # The places in a tile or a chunk say nothing of the whole.
    if facts["count"] in (1, size) or not facts.get("whole", True):
        return ""
    shape, first, last = facts["shape"], facts["first"], facts["last"]
    if len(shape) > 1 and size > shape[-1] and all(at == n - 1 for at, n in zip(first[:-1], shape, strict=False)):
        return ", all in the last row"
    if facts["from_end"] <= size // 2 and facts["from_end"] <= 2 * facts["count"]:
        return f", all among the last {facts['from_end']:,}"
    if first[-1] >= shape[-1] / 2 and last[-1] == shape[-1] - 1 and facts["count"] > 3:
        return f", all in the last {counted(shape[-1] - first[-1], 'column').removeprefix('1 ')}"
    return ""


def _comparison(finding: Finding, facts: Facts) -> str:
    fmt, got, expected = FORMATS[facts["dtype"]], facts["got"], facts["expected"]
    place = f"at {list(facts['index'])}"
    if not fmt.inexact:
        return f"{place}: got {got}, expected {expected}"
    digits = fmt.decimal_digits
    bits = f" (0x{fmt.encode(np.array([got])).tobytes()[::-1].hex()})" if fmt.kind == "float" else ""
    text = f"{place}: got {got:.{digits}}{bits}, expected {expected:.{digits}}"
    if finding.kind != "inaccurate":
        return text
    ulps = abs(got - expected) / float(fmt.ulp(np.array(expected)))
    return f"{text}, {compact(ulps)} ulp" + ("" if facts.get("exact") else f", {compact(finding.excess)}x the budget")


def _sampled(finding: Finding, facts: Facts) -> str:
    problem = {"inaccurate": "is over budget", "non_finite": "is not finite", "unwritten": "was not all written"}
    head = f"{finding.subject} {problem[finding.kind]}"
    if facts["line"] == "column":
        return f"{head}\n{_comparison(finding, facts)}"
    found = f"got {facts['got']:.6g}, expected {facts['expected']:.6g}, {compact(finding.excess)}x the budget"
    return f"{head}\n{_LINES[facts['line']]}: {found}"


def _drift(subject: str, facts: Facts) -> str:
    mean, over = facts["mean"], f"over {facts['count']:,} values"
    if facts["test"] == "scale":
        way = "large" if mean > 0 else "small"
        return f"{subject} is {abs(mean):.2%} too {way} on average, {over}; the limit is {facts['limit']:.2%}"
    if facts["test"] == "truncation":
        return (
            f"{subject} is truncated, not rounded to nearest: {mean:.0%} of {facts['count']:,} values went toward zero"
        )
    ways = ("toward zero", "away from zero") if facts["test"] == "magnitude" else ("downward", "upward")
    found = f"{subject} is biased {ways[mean > 0]} by {abs(mean):.2f} ulp, {over}; the limit is {facts['limit']}"
    # Truncation costs half an ulp on average, but a mean alone cannot tell it from other causes.
    if facts["test"] == "magnitude" and -0.65 < mean < -0.35:
        return f"{found}\nlook for a conversion that truncates, or a constant or approximation that falls short"
    return found


def compact(number: float) -> str:
    if number >= 1e5:
        return f"{number:.0e}".replace("e+0", "e").replace("e+", "e")
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}" if number >= 0.01 or not number else "<0.01"
