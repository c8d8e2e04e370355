"""The Markdown table that `optest bench` prints."""

from collections.abc import Iterator, Sequence

from optest.gate.bench.rates import rate
from optest.gate.bench.rules import Comparison, interval
from optest.gate.bench.timings import Timing

HEADER = (
    *("Op", "Case", "Kernel", "Dtype", "Time in us (99% interval)", "GB/s", "TFLOP/s"),
    *("Against", "Ratio (99% interval)", "Verdict"),
)
_VERDICTS = {"faster": "faster", "slower": "SLOWER", None: "no verdict"}


def rows(
    op: str, case: str, timings: Sequence[Timing], found: Sequence[Comparison], flops: float
) -> Iterator[tuple[str, ...]]:
    """`flops` is 0 where it is not known."""
    for timing in timings:
        own = (op, case, timing.kernel.name, timing.dtype)
        if timing.fault:
            cause = timing.fault.partition("\n")[0][:120]
            yield *own, "", "", "", "", "", "unsupported" if timing.refused else f"FAILED: {cause}"
        else:
            time = interval([each * 1e6 for each in timing.seconds])
            own_time = f"{time.median:,.1f} ({time.low:,.1f} to {time.high:,.1f})"
            rates = rate(timing.bytes, time.median / 1e6, 1e9), rate(flops, time.median / 1e6, 1e12)
            compared = [_compared(each) for each in found if each.timing is timing]
            yield from ((*own, own_time, *rates, *cells) for cells in compared or [("", "", "")])


def _compared(comparison: Comparison) -> tuple[str, str, str]:
    baseline, ratio = comparison.baseline, comparison.ratio
    name = baseline.dtype if baseline.kernel is comparison.timing.kernel else baseline.kernel.name
    return name, f"{ratio.median:.2f} ({ratio.low:.2f} to {ratio.high:.2f})", _VERDICTS[comparison.verdict]
