"""What `optest judge` prints."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from optest.gate.bench.rates import rate
from optest.gate.judge.model import KINDS, Judgement
from optest.report.findings import counted
from optest.report.markup import columns, one_line
from optest.report.ranking import by_cause
from optest.report.records import Record

_VERDICTS = {"passed": "passed", "failed": "FAILED", "none": "no verdict"}
_OPINIONS = {True: "accepts", False: "rejects", None: "-"}
_MOST_CAUSES = 3
_LONGEST_CAUSE = 100


def details(judgement: Judgement, records: Sequence[Record]) -> Iterator[str]:
    yield f"{judgement.problem} ({judgement.solution}): {_VERDICTS[judgement.verdict]}"
    lines = judgement.cause.splitlines() * (judgement.verdict == "none")
    causes = by_cause(records)
    for first, *others in causes[:_MOST_CAUSES]:
        lines += [first["case"] + f", and {counted(len(others), 'more case')} like it" * bool(others)]
        lines += [f"  {line}" for line in first["message"].splitlines()]
    lines += [f"rerun: {first.get('rerun', '')}" for first, *_ in causes[:1]]
    lines += [f"{KINDS.get(kind, kind)}: {_counts(counts)}" for kind, counts in judgement.beyond.items()]
    lines += [*map(_timing, judgement.timings), *(f"note: {one_line(each)}" for each in judgement.notes)]
    yield from (*(f"  {line}" for line in lines), "")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {standing}" for standing, count in sorted(counts.items())) or "not tried"


def _timing(timing: Mapping[str, Any]) -> str:
    median = timing["seconds"]["median"]
    rates = {"GB/s": rate(timing["bytes"], median, 1e9), "TFLOP/s": rate(timing["flops"], median, 1e12)}
    parts = [f"{median * 1e6:,.1f} us", *(f"{each} {unit}" for unit, each in rates.items() if each)]
    for name in ("eager", "compiled"):
        if speedup := timing[name].get("speedup"):
            parts.append("{median:.2f}x ({low:.2f} to {high:.2f})".format(**speedup) + f" as fast as {name}")
        else:
            parts.append(f"no time for {name} ({one_line(timing[name].get('fault', ''))})")
    return f"time: {', '.join(parts)}"


def table(judgements: Sequence[Judgement]) -> Iterator[str]:
    rows = [["problem", "solution", "verdict", "benchmark's rule", "by torch", "cause"]]
    for each in judgements:
        share = "-" if each.torch_share is None else f"{each.torch_share:.0%}"
        cause = one_line(each.cause) or "but the problem's output is constant" * each.constant_output
        cause = cause if len(cause) <= _LONGEST_CAUSE else f"{cause[:_LONGEST_CAUSE]}..."
        rows.append(
            [each.problem, each.solution, _VERDICTS[each.verdict], _OPINIONS[each.benchmark_accepts], share, cause]
        )
    return columns(rows, left=len(rows[0]))


def totals(judgements: Sequence[Judgement], planned: int, device: str, seed: int) -> str:
    counts = Counter(each.verdict for each in judgements)
    words = {"passed": "passed", "failed": "failed", "none": "with no verdict"}
    parts = [f"{counts[verdict]:,} {word}" for verdict, word in words.items() if counts[verdict]]  # type: ignore[index]
    parts += [f"{planned - len(judgements):,} not judged"] * (planned > len(judgements))
    missed = sum(each.verdict == "failed" and bool(each.benchmark_accepts) for each in judgements)
    text = f"{counted(planned, 'solution')} on {device}, with seed {seed}: {', '.join(parts) or 'none to judge'}"
    return text + f". The benchmark's rule accepts {missed:,} of those that failed" * bool(missed)
