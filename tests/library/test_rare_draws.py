"""Draws on which torch is right, and the oracle has to work hard to see it."""

import numpy as np
import pytest

from optest.backends.sessions import Sessions
from optest.formats.elements import FORMATS
from optest.ops.specs.suites import library
from optest.oracle.expectations import Expectation
from optest.oracle.rounding import Noisy, Precision
from optest.run.runner import run_job
from optest.run.selection import Selection, select

DRAWS = {
    "a far position's rounding moves a gradient": ("roi_align", "float32", "2x3x1731x8_6x4-normal-grad", 105),
    "all results lie in a tail that the usual formula loses": ("geglu", "float32", "1x5-dense.x", 3),
    "a third of a long sum's terms are equal": ("softmax", "float32", "2051x1-zeros-axis=0-grad", 3002),
    "a sum's equal terms lie beside a column of ignored ones": (
        "nll_loss",
        "float32",
        "4099x2x2_4099x2_2-nearly_consecutive-ignore_index=0-IGNORED=0-grad",
        209,
    ),
    "the first of many sums of equal terms adds zeros": (
        "send_u_recv",
        "float32",
        "1x1x2x129_128_128-zeros-reduce_op=mean-out_size=0",
        116,
    ),
    "a backward adds one share thousands of times": (
        "send_u_recv",
        "float32",
        "1x1x4_65539_65539-positive-reduce_op=max-out_size=3-grad",
        20,
    ),
    "equal terms are added to a large bias": (
        "addmm",
        "float32",
        "1x67_1x129_129x67-normal-beta=1.7-alpha=-0.3-expanded",
        30119,
    ),
    "each of a reflection's sums drifts": ("svd", "complex64", "2x2x128-constant-full_matrices=True", 32064),
    "the reference is noisier than its formula": ("gammaincc", "float64", "scalar_1x4096-x300-grad", 12),
    "a decomposition's rounding moves zeros too": ("eigvals", "float32", "2x4x4-zeros-grad2", 9),
    "the reference's residual is as large": ("svd", "float64", "2x2x128-constant-full_matrices=True", 102),
    "rounding crosses a kink": ("grid_sample", "float32", "2x8x3x4x4_2x2x2x32x3-normal-grad", 12),
    "the shortest step is lost at the domain's edge": ("pow", "float64", "33x18-dense.y-grad2", 6),
    "a minimum hides several poles": (
        "send_ue_recv",
        "float64",
        "1_6x3x33_6_6-ties-message_op=div-reduce_op=min-out_size=0-grad2",
        106,
    ),
    "noise makes a negative base's exponent a fraction": ("pow", "float32", "578x5_scalar-normal-y=number", 470230648),
    "jumps lie closer than the shortest step": ("remainder", "float64", "3x1_3x577-extreme.x-grad", 548430704),
    "rounding lifts a sum past an opaque reference's relu": (
        "sparse_indexer_topk",
        "bfloat16",
        "9x1x1x16_9x1x1_9_9x2_19x16x16_19x16-scattered.query-k=1",
        115,
    ),
    "a tiny input lies on a jump": ("fmod", "bfloat16", "67x37-wide_range.y-grad", 6),
    "jumps of a second derivative cancel in a sum": (
        "smooth_l1_loss",
        "float16",
        "4x2x4-ties-reduction=sum-delta=0.5-grad2",
        5,
    ),
}


@pytest.mark.parametrize(("op", "dtype", "case", "seed"), DRAWS.values(), ids=DRAWS)
def test_a_sound_kernel_passes(op, dtype, case, seed):
    chosen = Selection(device="cpu", kernel="torch", dtypes=(dtype,), case=case, seed=seed, known=False)
    with Sessions(in_process=True) as sessions:
        (job,), _ = select([library().load(op)], chosen, sessions)
        (result,) = run_job(job, sessions)
    assert result.verdict.judged
    excused = "out" if op in ("gammaincc", "remainder") else None  # their own values are known issues
    assert [each for each in result.findings if each.subject != excused] == []


def test_huge_logits_less_their_maximum_keep_a_budget():
    case = "1x2x33x577-offset-is_causal=True-scale=0.3-MASK=4-grad"
    chosen = Selection(device="cpu", kernel="torch", dtypes=("float32",), case=case)
    with Sessions(in_process=True) as sessions:
        (job,), _ = select([library().load("attention")], chosen, sessions)
    expectation = Expectation(job, job.cases[0])
    with np.errstate(all="ignore"):
        precision = Precision(FORMATS["float32"], None, native=False, correlated=True)
        assert np.isfinite(expectation.trace.run(Noisy(expectation.trace, precision, seed=0))["out"]).all()
