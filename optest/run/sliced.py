"""Putting a model-sized example to a kernel, and evaluating its reference in slices on the example's device."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
from rich.console import Console
from rich.progress import track

from optest.backends.calls import Abort, Outcome, Request, Tensor
from optest.backends.isolation.session import Session
from optest.cases.arrays import hashed, input_format, input_strides
from optest.cases.jobs import Job
from optest.cases.layouts import holding, poisoned, strides_of
from optest.cases.model import Case, Factors
from optest.cases.slicing import Slice, Slicing, slicing_of, window, within
from optest.cases.space import space_of
from optest.cases.splitting import Split, resized, shares, splits_of, taken
from optest.checks.evidence import Evidence
from optest.checks.slices import SliceJudge, Subject, runs_for_a_sum
from optest.checks.whole import judge_whole, results_of, shapes_of
from optest.errors import OptestError
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.model import Op, OwnResults
from optest.ops.traces import Call, TooLarge, Trace, Tracer
from optest.oracle import constants
from optest.oracle.expectations import Expectation
from optest.oracle.rounding import forget_noise
from optest.oracle.screening import Estimate, Term, added, rounded_again
from optest.oracle.verdict import Finding, Verdict, combined, distinct
from optest.run.capacity import available_memory, shortage
from optest.run.execution import Execution
from optest.run.results import Result, conclude
from optest.run.trials import naming_case, request_of

_FOOTPRINTS = 5, 10  # what a slice needs in all, without and with gradients: a trace, a noisy run, and their sizes
_ROOM = {"cpu": 2**30, "cuda": 24 * 2**30}  # larger slices are no faster
_FEW_ROWS = 64
_SPLITS = WeakKeyDictionary[Op, dict[tuple[object, ...], list[Split]]]()
_SPOILED = Outcome(abort=Abort("crashed", "it wrote into optest's own copy of an input"))
_SCALES = {"normal": 1.0, "positive": 1.0, "x8": 8.0, "x300": 300.0, "small": 1e-3}


def run_sliced(job: Job, case: Case, session: Session, version: str) -> Result:
    try:
        with naming_case(job, case), np.errstate(all="ignore"):
            call = _Sliced(job, case)
            before, outcome = _checksums(call.request), session.run(call.request, 10 * job.timeout)
            verdict = call.verdict(_SPOILED if _checksums(call.request) != before else outcome)
            if case.check == "execution" and verdict.judged and not outcome.abort:
                judge = partial(call.verdict_beside, outcome)
                verdict = Execution(job, case, call.request, outcome, verdict, session, judge, call.decoys).verdict()
                verdict = call.verdict(_SPOILED) if _checksums(call.request) != before else verdict
            return conclude(job, case, verdict, version, call.small)
    finally:
        forget_noise()
        assert job.op.traced
        job.op.traced.free_bytes()  # which hands what is cached back to the device


def buffer_of(tracer: Tracer, carried: Array, fmt: Format, strides: tuple[int, ...] | None = None) -> Buffer:
    is_dense = strides in (None, strides_of(carried.shape, "contiguous"))
    on_device = tracer.buffer(carried.shape, fmt, carried) if is_dense else None
    return on_device or holding(np.asarray(carried), fmt, "contiguous", strides)


def destination(tracer: Tracer, dtype: str, shape: Shape) -> Buffer:
    return tracer.buffer(shape, FORMATS[dtype], None) or poisoned(FORMATS[dtype], shape)


def _splits(op: Op, dtype: str, case: Case, small: Case) -> list[Split]:
    """They do not depend on the values, so the cases of one example share them."""
    known, key = _SPLITS.setdefault(op, {}), (dtype, case.factors.order, *case.dims.items())
    if key not in known:
        known[key] = splits_of(op, small, dtype, dict(case.dims.items()))
    return known[key]


def _checksums(request: Request) -> list[int]:
    """Of the buffers on the device, which the kernel's process can reach while it copies them."""
    return [each.resident.checksum() for each in request.buffers().values() if each.resident]


@dataclass
class _Sum:
    """A result that adds up over some of the slices."""

    parts: list[Slice] = field(default_factory=list)
    estimate: Estimate | None = None


class _Sliced:
    def __init__(self, job: Job, case: Case) -> None:
        op = job.op
        assert op.traced and op.example and op.example.whole
        self.job, self.case, self.whole = job, case, op.example.whole
        self.tracer: Tracer = op.traced.unhurried()
        given = Factors(dims=op.example.given.dims, order=case.factors.order, values=case.factors.values)
        small = space_of(op, job.kernel, job.dtype).case(given)
        assert small
        self.small = Expectation(job, small)  # which has the dtypes and the budgets
        self.small_request = request_of(self.small)
        self.inputs = {leaf: self._input(leaf, job.seed) for leaf in case.shapes}
        vars(self).pop("_redrawn", None)
        self._own: OwnResults | None = None

    @cached_property
    def lengths(self) -> dict[Split, int]:
        case = self.case
        return {
            split: length
            for split in _splits(self.job.op, self.job.dtype, case, self.small.case)
            if (length := case.dims[str(split.axis)])
            if all(case.shapes[leaf][at] % length == 0 for leaf, at in split.positions.items() if leaf in case.shapes)
        }

    @cached_property
    def slices(self) -> list[Slice]:
        return self._slicing().slices()

    def _input(self, leaf: str, seed: int) -> Array:
        """An input with a structure keeps the example's values, unless there are other such examples."""
        job, case, input_ = self.job, self.case, self.job.op.inputs[leaf]
        fmt, kind = input_format(case, leaf, job.dtype), case.factors.values
        is_free = fmt.kind == "float" and fmt.itemsize > 1 and not (input_.make or input_.range or input_.packed)
        if not (case.factors.listed or is_free or input_.is_state) and leaf in self._redrawn:
            return self._redrawn[leaf]
        if case.factors.listed or not is_free:
            return self.whole.values(leaf, fmt)
        scale, seed = input_.scale * (1.0 if input_.is_state else _SCALES[kind]), hashed(seed, case.name, leaf)
        return self.tracer.normal(case.shapes[leaf], fmt, seed, scale, kind == "positive")

    @cached_property
    def _redrawn(self) -> Mapping[str, Array]:
        return self.whole.redraw(hashed(self.job.seed, self.case.name) % 2**32) if self.whole.redraw else {}

    def _slicing(self) -> Slicing:
        factor, on_gpu = _FOOTPRINTS[bool(self.case.factors.order)], self.tracer.free_bytes()
        size, free = sum(each.nbytes for each in self.inputs.values()), on_gpu or available_memory()

        def measure(part: Slice) -> float:
            try:
                return factor * self.tracer.survey(self._call(part), 2 ** len(part) * free / factor)[1]
            except TooLarge as error:  # of a slice with up to two rows along each axis
                raise _refusal(
                    shortage(size, factor * error.bytes / math.prod(map(len, part.values())), on_gpu)
                ) from None

        slicing = slicing_of(self.lengths, measure, min(free / 2, _ROOM[self.job.device]))
        if cause := shortage(size, slicing.footprint, on_gpu):
            raise _refusal(cause)
        return slicing

    def _window(self, part: Slice, leaf: str, shape: Shape) -> tuple[slice, ...]:
        return window(part, self.lengths, leaf, shape)

    def _part(self, array: Array, part: Slice, leaf: str) -> Array:
        return within(array, self._window(part, leaf, array.shape))

    def _call(self, part: Slice, inputs: Mapping[str, Array] | None = None, with_gradients: bool = False) -> Call:
        job, case = self.job, self.case
        inputs = inputs or {at: self._part(each, part, at) for at, each in self.inputs.items()}
        formats = {leaf: input_format(case, leaf, job.dtype) for leaf in inputs}
        dims = {**case.dims, **{str(split.axis): len(rows) for split, rows in part.items()}}
        sized = resized(job.op, self.small.case, dict(dims.items())) if part else None
        lengths = {name: sized.attrs[name] for name, attr in job.op.attrs.items() if sized and attr.values}
        return Call(
            {leaf: self.tracer.wide(each, formats[leaf]) for leaf, each in inputs.items()},
            formats,
            {"dtype": job.dtype, **dims, **case.attrs, **lengths},
            wrt=self.small_request.wrt * with_gradients,
            resident=True,
        )

    def _expected(self) -> dict[str, tuple[str, Shape]]:
        first, expected = self.slices[0], {}
        for leaf, shape in self.tracer.survey(self._call(first), math.inf)[0].items():
            ratios = {split.positions.get(leaf): (self.lengths[split], len(rows)) for split, rows in first.items()}
            whole = tuple(n * ratios[at][0] // ratios[at][1] if at in ratios else n for at, n in enumerate(shape))
            expected[leaf] = self.small_request.expected[leaf][0], whole
        return expected

    def _buffer(self, leaf: str, array: Array) -> Buffer:
        strides = input_strides(self.job.op, self.case, leaf, array.shape)
        return buffer_of(self.tracer, array, input_format(self.case, leaf, self.job.dtype), strides)

    def decoys(self) -> dict[str, Buffer]:
        """Other values for the tensors of the call."""
        leaves = (leaf for leaf in self.inputs if not self.job.op.inputs[leaf].is_state)
        return {leaf: self._buffer(leaf, self._input(leaf, self.job.seed + 1)) for leaf in leaves}

    @cached_property
    def request(self) -> Request:
        job, case, inputs, upstream = self.job, self.case, {}, {}
        for leaf, array in self.inputs.items():
            inputs[leaf] = self._buffer(leaf, array)
            self.inputs[leaf] = array = inputs[leaf].view()
        scalars = {**case.dims, **case.attrs}
        if self.whole.as_written:
            vars(self.small).pop("trace", None)  # which has every weight in float64
            self.tracer.free_bytes()
            self._own = self.whole.as_written(self.inputs, scalars)
        expected = self._own.expected if self._own else self._expected()
        for leaf in self.small_request.upstream:
            fmt, seed = FORMATS[expected[leaf][0]], hashed(job.seed, case.name, f"grad_{leaf}")
            drawn = self.tracer.normal(expected[leaf][1], fmt, seed, 1.0, case.factors.values == "positive")
            upstream[leaf] = buffer_of(self.tracer, drawn, fmt)
        self.tracer.free_bytes()
        handed = {at: destination(self.tracer, *expected[at]) for at in self.small_request.destinations}
        request = replace(self.small_request, destinations=handed, resident=True)
        return replace(request, inputs=inputs, scalars=scalars, expected=expected, upstream=upstream)

    @cached_property
    def _shares(self) -> dict[str, list[float]]:
        """Of each slice, in each output that is a mean."""
        means = [(split, leaf) for split in self.slices[0] for leaf in split.averaged]
        return {
            leaf: list(
                shares(
                    partial(self._outputs, split),
                    leaf,
                    [np.array(each[split]) for each in self.slices],
                    self.lengths[split],
                )
            )
            for split, leaf in means
        }

    def _outputs(self, split: Split, rows: Array) -> dict[str, Array]:
        inputs = {
            leaf: taken(each, split.positions.get(leaf), rows, self.lengths[split])
            for leaf, each in self.inputs.items()
        }
        trace = self.tracer.trace(self._call({split: range(len(rows))}, inputs))
        return {leaf: trace.array(trace.truth[leaf]) for leaf in split.averaged}

    def _term(self, part: Slice, with_gradients: bool) -> Term:
        weights = {leaf: each[self.slices.index(part)] for leaf, each in self._shares.items()}
        trace = self.tracer.trace(self._call(part, with_gradients=with_gradients))
        upstream = {
            leaf: self.tracer.wide(self._part(each.view(), part, leaf), FORMATS[each.dtype]) * weights.get(leaf, 1.0)
            for leaf, each in self.request.upstream.items()
        }
        if with_gradients:
            trace.differentiate(upstream, {})
        return trace, {name: weights.get(name, 1.0) for name in trace.truth}

    def verdict(self, outcome: Outcome) -> Verdict:
        whole, is_readable = judge_whole(Evidence(self.small, self.request, outcome))
        if not is_readable or any(
            each and each.dtype not in FORMATS for _, each in results_of(self.request, outcome).values()
        ):
            return whole if whole.findings or whole.skipped else Verdict(skipped="its results cannot be read")
        if count := self._matched(outcome):
            return replace(whole, judged=count, coverage="by the reference's own bits, which `native` allows")
        if not all(np.isfinite(each).all() and min(each) > -1e-6 for each in self._shares.values()):
            return replace(whole, skipped="the weights of the slices in a mean could not be found")
        is_native = self.small.rounds_intermediates
        spared = self._spare_matching_rows(outcome)
        found = combined([whole, self._values(outcome, is_native)])
        found = replace(found, judged=found.judged + spared, left_out=found.left_out - spared)
        cut = f"in {len(self.slices):,} slices" if len(self.slices) > 1 else "at once"
        return replace(
            found,
            findings=distinct(found.findings),
            judged=0 if found.skipped else found.judged,
            natively=None if is_native else partial(self._values, outcome, True),
            coverage=f"in float64 on {self.job.device}, {cut}",
        )

    def verdict_beside(self, plain: Outcome, outcome: Outcome) -> Verdict:
        """Values that the `plain` call gave too need no slices."""
        is_same = not outcome.abort and outcome.digest() == plain.digest()
        return judge_whole(Evidence(self.small, self.request, outcome))[0] if is_same else self.verdict(outcome)

    def _matched(self, outcome: Outcome) -> int:
        """A result that is the reference's own throughout would clear every screen, so it needs no slices."""
        return self._own.matched(self._results(outcome)) if self._own else 0

    def _results(self, outcome: Outcome) -> dict[str, tuple[Array, Format]]:
        outputs = outcome.outputs.items()
        return {leaf: (each.data, FORMATS[each.dtype]) for leaf, each in outputs if each.device == self.job.device}

    def _spare_matching_rows(self, outcome: Outcome) -> int:
        """Atomic sums give a few rows other bits each time. Only those need slices. Returns the size of the rest."""
        own, self._own, got = self._own, None, self._results(outcome)
        split = next((each for each in self.lengths if got.keys() <= each.positions.keys()), None)
        if not (own and split and own.expected == {at: (fmt.name, each.shape) for at, (each, fmt) in got.items()}):
            return 0
        length = self.lengths[split]
        places = (own.differing(leaf, each, split.positions[leaf]).reshape(length, -1) for leaf, each in got.items())
        if not 0 < len(rows := np.flatnonzero(np.hstack([*places]).any(1)).tolist()) <= min(_FEW_ROWS, length // 2):
            return 0
        parts = ((part, row) for part in self.slices for row in rows if row in part.get(split, range(length)))
        self.slices = [{**part, split: range(row, row + 1)} for part, row in parts]
        return sum(each.size for each, _ in got.values()) // length * (length - len(rows))

    def _values(self, outcome: Outcome, is_native: bool) -> Verdict:
        """Until a slice is wrong."""
        results, shapes = results_of(self.request, outcome), shapes_of(self.request)
        counts = {name: self._slices_in(leaf) for name, (leaf, _) in results.items()}
        subjects = {name: self._subject(name, leaf, each, shapes[leaf]) for name, (leaf, each) in results.items()}
        small = replace(self.small, parts=max(counts.values()))
        precision = small.precision(is_native, next(iter(subjects.values())).budget)
        precision = replace(precision, correlated=precision.correlated or bool(self.case.factors.listed))
        judge, sums = SliceJudge(self.tracer, precision, self.job.device), dict[tuple[object, ...], _Sum]()
        verdicts, console = list[Verdict](), Console(stderr=True)
        hidden = len(self.slices) < 2 or not console.is_terminal
        for part in track(
            self.slices, self.case.name, console=console, transient=True, auto_refresh=False, disable=hidden
        ):
            own = [
                replace(each, window=self._window(part, results[name][0], each.tensor.data.shape))
                for name, each in subjects.items()
                if each.tensor.data.size
            ]
            verdicts += self._judge_slice(judge, part, own, counts, sums, bool(outcome.gradients))
            if any(each.kind not in ("dtype", "device") for verdict in verdicts for each in verdict.findings):
                break
        found, missing = combined(verdicts), [name for name, (_, each) in results.items() if each is None]
        findings = (
            Finding("no_gradient", each.subject) if each.subject in missing else each for each in found.findings
        )
        size = sum(each.tensor.data.size for each in subjects.values())
        return replace(found, findings=tuple(findings), left_out=size - found.judged)

    def _slices_in(self, leaf: str) -> int:
        """Those that add up to one element of this tensor."""
        lacking = [split for split in self.slices[0] if leaf not in split.positions]
        return len({tuple(part[split] for split in lacking) for part in self.slices})

    def _subject(self, name: str, leaf: str, tensor: Tensor | None, shape: Shape) -> Subject:
        """No gradient stands for zeros."""
        if name == leaf:
            budget = self.small.output_budget(leaf, self.small.formats[leaf], ())
        else:
            budget = self.small.gradient_budget(self.small.input_format(leaf))
        zeros = np.broadcast_to(np.zeros((), budget.format.carrier), shape)
        return Subject(name, tensor or Tensor(budget.format.name, zeros, self.job.device), (), budget)

    def _judge_slice(
        self,
        judge: SliceJudge,
        part: Slice,
        subjects: Sequence[Subject],
        counts: Mapping[str, int],
        sums: dict[tuple[object, ...], _Sum],
        with_gradients: bool,
    ) -> Iterator[Verdict]:
        trace, weights = term = self._term(part, with_gradients)
        estimates = {
            each.name: Estimate(
                truth := trace.truth[each.name], trace.xp.zeros_like(abs(truth), dtype=trace.xp.float64)
            )
            for each in subjects
        }
        rows, summed = ([each for each in subjects if (counts[each.name] > 1) == at] for at in (False, True))
        screens = judge.screens(trace, rows, estimates, is_sum=False)
        least = max((runs_for_a_sum(counts[each.name]) for each in summed), default=0)
        judge.sample(trace, estimates, screens, least, seed=constants.RUNS[-1] * (1 + self.slices.index(part)))
        if rows:
            yield judge.judge(lambda: iter([term]), trace, rows, estimates, screens, is_sum=False)
        for each in summed:
            total = sums.setdefault(key := (each.name, *(at.start for at in each.window)), _Sum())
            total.parts.append(part)
            total.estimate = added(total.estimate, estimates[each.name], weights[each.name])
            if len(total.parts) == counts[each.name]:
                yield self._judge_sum(judge, trace, each, sums.pop(key), with_gradients)

    def _judge_sum(
        self, judge: SliceJudge, last: Trace, subject: Subject, total: _Sum, with_gradients: bool
    ) -> Verdict:
        assert total.estimate
        estimates = {subject.name: rounded_again(total.estimate, judge.precision, subject.budget.format)}
        screens = judge.screens(last, [subject], estimates, is_sum=True)

        def terms() -> Iterator[Term]:
            return (self._term(part, with_gradients) for part in total.parts)

        return judge.judge(terms, last, [subject], estimates, screens, is_sum=True)


def _refusal(cause: str) -> OptestError:
    return OptestError(f"even the thinnest slice of the example is too large for its reference ({cause})")
