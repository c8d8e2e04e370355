"""Every input of a unary op, by its bits, as cases of up to 2**24 inputs."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from optest.cases.jobs import Job, admits, is_ordinary
from optest.cases.model import Case
from optest.cases.traits import is_elementwise
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array, Format
from optest.ops.expressions import Expression
from optest.ops.model import Op

_CHUNK = 2**24
_BEST_CALL = 2**16  # elements; in a larger call the oracle's arrays fall out of the cache
_MOST_CALLS = 2**22  # for one dtype


@dataclass(frozen=True)
class Chunk(Case):
    """Its inputs go to the kernel in as many calls of its shape as they fill."""

    codes: tuple[range, ...] = ()


@dataclass
class Sweep:
    jobs: list[Job] = field(default_factory=list)  # of one chunk each
    untried: dict[str, list[str]] = field(default_factory=dict)  # ops, by reason

    def leave_out(self, op: str, reason: str) -> None:
        self.untried.setdefault(reason, []).append(op)


def objection(op: Op) -> str:
    """Why not every input of this op can be tried, if so."""
    if len(op.inputs) != 1 or any(each.counts for each in op.inputs.values()):
        return "it does not take exactly one tensor"
    if any(not each.forms or each.index_into or each.dtypes for each in op.inputs.values()):
        return "its input has no `shape`, is an index, or has a dtype of its own"
    if not all(each.is_unique for each in op.outputs.values()):
        return "its result is random or not unique"
    return "" if is_elementwise(op) else "it is not elementwise"


def require_unary(op: Op) -> None:
    if cause := objection(op):
        raise OptestError(f"--exhaustive is for unary elementwise ops, and {op.name} is none: {cause}")


def exhaustive_jobs(forward: Sequence[Job], where: Expression | None) -> Sweep:
    """From the forward jobs of unary ops, whose cases show which shapes and attrs each kernel takes."""
    sweep = Sweep()
    for job in forward:
        fmt, patterns = FORMATS[job.dtype], _patterns(job, where)
        if fmt.itemsize > 4:
            sweep.leave_out(job.op.name, f"{fmt.name} has too many inputs to try them all")
            continue
        if not patterns:
            sweep.leave_out(job.op.name, f"{fmt.name} has no plain forward case to take a shape from")
        (operand,) = job.op.inputs.values()
        codes = admitted_codes(fmt, operand.range)
        for pattern in patterns:
            if sum(map(len, codes)) > _MOST_CALLS * pattern.largest:
                reason = f"all of {fmt.name} takes too many calls of {pattern.largest:,} elements, the most allowed"
                sweep.leave_out(job.op.name, reason)
            else:
                sweep.jobs += (replace(job, cases=(each,), pooled=()) for each in _chunks(pattern, fmt, codes))
    return sweep


def _patterns(job: Job, where: Expression | None) -> list[Case]:
    """A case for each setting of the attrs that is planned, in the best of the planned shapes that it can have."""
    drawn = (replace(case, factors=replace(case.factors, values="normal")) for case in job.cases)
    plain = [case for case in drawn if is_ordinary(case) and case.largest and admits(job, case, where)]
    plain.sort(key=_unfitness)
    settings = {_label(case): case for case in reversed(plain)}

    def reshaped(own: Case) -> Case:
        tried = (replace(each, attrs=own.attrs, changed=own.changed) for each in plain)
        return next((each for each in tried if admits(job, each, where)), own)

    by_shape = any(attr.kind == "values" for attr in job.op.attrs.values())
    return [own if by_shape else reshaped(own) for _, own in sorted(settings.items())]


def _unfitness(case: Case) -> tuple[int, int]:
    """Of those of about the best size, the one with the longest rows, which reach a kernel's vector loop."""
    (shape,) = case.shapes.values()
    return round(abs(math.log(case.largest / _BEST_CALL))), -math.prod(shape[-1:])


def _label(case: Case) -> str:
    return "".join(f"-{name}={case.attrs[name]}".replace(" ", "") for name in case.changed)


def _chunks(pattern: Case, fmt: Format, codes: Sequence[range]) -> Iterator[Chunk]:
    factors, end = replace(pattern.factors, values="exhaustive"), 256**fmt.itemsize
    for start in range(0, end, _CHUNK):
        stop = min(start + _CHUNK, end)
        if own := tuple(filter(None, (range(max(each.start, start), min(each.stop, stop)) for each in codes))):
            name = f"{hexadecimal(start, fmt)}..{hexadecimal(stop - 1, fmt)}{_label(pattern)}"
            yield Chunk(**vars(replace(pattern, name=name, factors=factors)), codes=own)


def admitted_codes(fmt: Format, bounds: tuple[float, float] | None) -> list[range]:
    """The bits of the values within `bounds`. With none, those of every NaN too."""
    end = 2 if fmt.kind == "bool" else 256**fmt.itemsize
    if bounds is None:
        return [range(end)]
    return [
        _within(range(end // 2), fmt, bounds, 1),
        _within(range(end // 2, end), fmt, bounds, -1 if fmt.inexact else 1),
    ]


def _within(codes: range, fmt: Format, bounds: tuple[float, float], sign: int) -> range:
    """The values of `codes`, times `sign`, ascend, and any NaNs come last."""
    low, high = sorted(sign * each for each in bounds)

    def value(code: int) -> float:
        return sign * fmt.decode(carried(np.array([code]), fmt)).item()

    start = bisect_left(codes, True, key=lambda code: not value(code) < low)
    return codes[start : bisect_left(codes, True, key=lambda code: not value(code) <= high)]


def carried(codes: Array, fmt: Format) -> Array:
    return codes.astype(f"u{fmt.itemsize}", copy=False).view(fmt.carrier)


def hexadecimal(code: int, fmt: Format) -> str:
    return f"0x{code:0{2 * fmt.itemsize}x}"
