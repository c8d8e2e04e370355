"""The trial `steps`: a sequence is fed in several calls, each with the state that the kernel returned itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from optest.backends.calls import Outcome, Request, Tensor
from optest.backends.isolation.session import Session
from optest.cases.jobs import Job, admits
from optest.cases.model import Case
from optest.cases.steps import Schedule, joined, schedules
from optest.checks.execution import judge_trial
from optest.checks.outputs import read_outputs
from optest.checks.severity import REFUSALS, under_contract
from optest.formats.elements import FORMATS, Array
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict
from optest.run.results import naming
from optest.run.trials import request_for, verdict_on

_AGREEMENT = 1e-9  # of the largest result, between the reference's own steps and its one call


@dataclass(frozen=True)
class Stepping:
    job: Job
    session: Session
    version: str
    first: Verdict  # on the plain call

    def verdicts(self, case: Case) -> Iterator[Verdict]:
        for schedule in schedules(self.job.op, case, self._takes):
            yield self._fed(schedule)

    def _takes(self, case: Case) -> bool:
        """What a known issue spoils in one call would be blamed on the next."""
        return admits(self.job, case, None) and not any(naming(self.job, case, self.version))

    def _fed(self, schedule: Schedule) -> Verdict:
        """Up to the first call that goes wrong."""
        whole, state, is_lossless = Expectation(self.job, schedule.whole), dict[str, Array](), True
        results = list[dict[str, Array]]()
        for at, (case, inputs) in enumerate(schedule.windows(whole.inputs)):
            step = Expectation(self.job, case, inputs | state)
            if isinstance(request := request_for(step), Verdict):
                return Verdict()
            outcome = self.session.run(request, self.job.timeout_of(case))
            is_new = schedule.lengths[at] not in schedule.lengths[:at]
            if outcome.abort and outcome.abort.kind in REFUSALS and is_new:  # other checks judge which shapes it takes
                return Verdict()
            verdict = self._judged(schedule, step, request, outcome, f"in call {at + 1}")
            values = {} if outcome.abort else read_outputs(step, outcome).values
            if verdict.findings or values.keys() != step.sample.outputs.keys():
                return verdict
            results.append(values)
            carried = schedule.carried(step.scalars, step.inputs | values)
            state = {name: step.input_format(name).round(each) for name, each in carried.items()}
            is_lossless &= _is_lossless(schedule, step)
        # If the plain call has wrong values, so have these, and their errors add up.
        is_sound = not under_contract(self.first, self.job).findings
        return self._as_one_call(schedule, whole, results) if is_lossless and is_sound else Verdict()

    def _as_one_call(self, schedule: Schedule, whole: Expectation, results: Sequence[Mapping[str, Array]]) -> Verdict:
        if isinstance(request := request_for(whole), Verdict):
            return Verdict()
        outputs = {
            leaf: Tensor(whole.formats[leaf].name, whole.formats[leaf].encode(each), self.job.device)
            for leaf, each in _joined(results, whole).items()
        }
        verdict = self._judged(schedule, whole, request, Outcome(outputs), "over all the calls")
        if verdict.findings:
            _require_consistent_reference(schedule, whole)
        return verdict

    def _judged(self, schedule: Schedule, due: Expectation, request: Request, outcome: Outcome, call: str) -> Verdict:
        prefill, *rest = schedule.lengths
        fed = f"a prefill of {prefill} and {len(rest)} steps" if prefill > 1 else f"{len(rest) + 1} single steps"
        judged = partial(verdict_on, due, request)
        verdict = judge_trial("steps", outcome, Outcome(), self.first, judged, call=call, fed=fed)
        verdict = under_contract(verdict, self.job)
        # Their elements are not those of the case, which a report draws and a known issue masks.
        return replace(verdict, findings=tuple(replace(each, elements=None) for each in verdict.findings))


def _is_lossless(schedule: Schedule, step: Expectation) -> bool:
    """Whether the state is held in at least the compute type, or else needs no rounding, as one that only moves."""
    outputs, compute = step.sample.outputs, FORMATS[step.job.dtype].real.compute
    for name, due in schedule.carried(step.scalars, {**step.inputs, **outputs}).items():
        sources = (step.formats[leaf] for leaf in schedule.steps.carry[name].names & outputs.keys())
        for fmt in (step.input_format(name), *sources):
            is_narrow = fmt.inexact and fmt.real.precision < max(compute.precision, fmt.real.compute.precision)
            if is_narrow and not np.array_equal(fmt.round(due), due, equal_nan=True):
                return False
    return True


def _joined(results: Sequence[Mapping[str, Array]], whole: Expectation) -> dict[str, Array]:
    return {leaf: joined([each[leaf] for each in results], due) for leaf, due in whole.sample.outputs.items()}


@np.errstate(all="ignore")
def _require_consistent_reference(schedule: Schedule, whole: Expectation) -> None:
    """The kernel is not to blame if the reference's own steps do not add up to one call."""
    state, results = dict[str, Array](), []
    for case, inputs in schedule.windows(whole.inputs):
        step = Expectation(whole.job, case, inputs | state)
        results.append(step.sample.outputs)
        state = schedule.carried(step.scalars, {**step.inputs, **step.sample.outputs})
    for leaf, found in _joined(results, whole).items():
        due, ignored = whole.sample.outputs[leaf], whole.ignored(leaf)
        size = np.max(np.abs(due * 1.0), initial=0.0, where=np.isfinite(due))
        agree = np.isclose(found, due, 0, _AGREEMENT * size, equal_nan=True) if found.shape == due.shape else False
        if not np.all(agree if ignored is None else agree | ignored):
            cause = f"the reference itself gives another {leaf} in steps than in one call"
            raise schedule.steps.place.error(f"{cause}; see that `carry` has all that a step needs from the last")
