"""An exhaustive run in words, which name an input where others name a position."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.cases.exhaustive import Chunk, carried, hexadecimal
from optest.formats.elements import FORMATS, Format
from optest.oracle.verdict import Finding
from optest.report.findings import compact, counted
from optest.report.markup import columns
from optest.report.records import Record, record
from optest.run.exhaustive import Swept
from optest.run.results import Result


def chunk_record(swept: Result) -> Record:
    assert isinstance(swept, Swept)
    job, chunk, worst = swept.job, swept.case, swept.worst
    assert isinstance(chunk, Chunk)
    fmt, (name,), inputs = FORMATS[job.dtype], job.op.inputs, sum(map(len, chunk.codes))
    found = record(replace(swept, findings=tuple(_unplaced(each, inputs) for each in swept.findings)))
    for each in swept.findings:
        if isinstance(index := each.facts.get("index"), tuple):
            found["message"] = found["message"].replace(f" at {list(index)}:", f" at {name} = {_input(index[0], fmt)}:")
    if codes := swept.stopped:
        found["message"] += f"\nin the call with {name} from {_input(codes[0], fmt)} to {_input(codes[-1], fmt)}"
    found["inputs"] = 0 if swept.stopped else inputs
    if worst:
        found["worst"] = {
            "ulp": worst.ulp if math.isfinite(worst.ulp) else None,
            "input": _value(worst.code, fmt),
            "bits": hexadecimal(worst.code, fmt),
            "output": worst.output,
            "got": repr(worst.got),
            "expected": repr(worst.expected),
        }
    return found


def _unplaced(finding: Finding, inputs: int) -> Finding:
    """As if of one long vector, in which it has no telling place."""
    place = {"shape": (inputs,), "whole": False}
    return replace(finding, facts={**finding.facts, **place}) if "index" in finding.facts else finding


def _value(code: int, fmt: Format) -> str:
    value = fmt.decode(carried(np.array([code]), fmt)).item()
    return f"{value:.{fmt.decimal_digits}}" if fmt.inexact else str(value)


def _input(code: int, fmt: Format) -> str:
    return f"{_value(code, fmt)} ({hexadecimal(code, fmt)})"


def worst_inputs(records: Sequence[Record]) -> Iterator[str]:
    """A row for each kernel, dtype and setting of the attrs."""
    inputs, worst = Counter[str](), dict[str, Record]()
    for each in records:
        kernel = "" if each["kernel"] == "torch" else f" ({each['kernel']})"
        name = f"{each['op']}{kernel} {each['dtype']} {each['case'].partition('-')[2]}".strip()
        inputs[name] += each["inputs"]
        if "worst" in each:
            worst[name] = max(worst.setdefault(name, each["worst"]), each["worst"], key=_size)
    rows = [
        [name, f"{count:,}", *(_cells(worst[name]) if name in worst else [""] * 4)] for name, count in inputs.items()
    ]
    yield from ("", *columns([["", "inputs", "worst ulp", "at", "got", "expected"], *rows]))


def _size(worst: Record) -> float:
    return math.inf if worst["ulp"] is None else worst["ulp"]


def _cells(worst: Record) -> list[str]:
    if not (ulp := _size(worst)):
        return ["0", "", "", ""]
    figure = f"{ulp:.4f}" if ulp < 10 else compact(ulp)
    return [figure, f"{worst['input']} ({worst['bits']})", worst["got"], worst["expected"]]


def left_out(untried: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for reason, listed in untried.items():
        ops = list(dict.fromkeys(listed))
        yield f"{reason} ({', '.join(ops) if len(ops) <= 8 else counted(len(ops), 'op')})"
