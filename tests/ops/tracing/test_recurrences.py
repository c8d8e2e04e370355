"""A chunked kernel passes against the plain recurrence, and one that leaks its state does not."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from optest.formats.elements import FORMATS
from optest.ops.tolerances import Rule
from optest.ops.traces import Call
from optest.ops.tracing.references import TorchReference
from optest.oracle.budget import Budget
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.rounding import Precision
from optest.oracle.spread import Spread

BFLOAT16 = FORMATS["bfloat16"]


def by_products(q, k, v, beta):
    state, outputs = torch.zeros(len(q), 16, 16), []
    for query, key, value, rate in zip(*(each.float()[:, :, None].unbind(1) for each in (q, k, v, beta)), strict=True):
        state = state + key.mT @ (rate * (value - key @ state))
        outputs.append(query @ state)
    return torch.cat(outputs, 1).to(q.dtype)


def by_sums(q, k, v, beta):
    state, outputs = torch.zeros(len(q), 16, 16), []
    for query, key, value, rate in zip(*(each.float().unbind(1) for each in (q, k, v, beta)), strict=True):
        state = state.clone()
        state += key[..., None] * (rate * (value - (state.clone() * key[..., None]).sum(1)))[:, None]
        outputs.append((state * query[..., None]).sum(1))
    return torch.stack(outputs, 1).to(q.dtype)


def chunked(q, k, v, beta, kept):
    """The delta rule in the form of Yang et al. (2024). Each product's operands and results are in bfloat16."""
    state, outputs = torch.zeros(len(q), 16, 16), []
    for query, key, value, rate in zip(*(each.split(10, 1) for each in (q, k, v, beta)), strict=True):
        eye = torch.eye(key.shape[1])
        inverse = torch.linalg.inv(eye + (rate.float() * key.float() @ key.float().mT).tril(-1)).bfloat16()
        change = inverse @ (rate * value) - inverse @ (rate * key) @ state.bfloat16()
        outputs.append(query @ state.bfloat16() + (query @ key.mT).tril() @ change)
        state = kept * (state + key.float().mT @ change.float())
    return torch.cat(outputs, 1)


@pytest.mark.parametrize(("reference", "kept"), [(by_products, 1.0), (by_sums, 1.0), (by_products, 0.95)])
def test_a_chunked_delta_rule_with_nearly_parallel_keys(reference, kept):
    q, k, v, upstream = torch.randn(4, 8, 12, 16, generator=(generator := torch.Generator().manual_seed(0))).abs()
    given = {"q": q, "k": F.normalize(k, dim=-1), "v": v, "beta": torch.rand(8, 12, 1, generator=generator)}
    given, upstream = {name: each.bfloat16().requires_grad_() for name, each in given.items()}, upstream.bfloat16()
    arrays = {name: each.detach().double().numpy() for name, each in given.items()}
    trace = TorchReference(lambda tensors, _: {"out": reference(**tensors)}).trace(
        Call(arrays, dict.fromkeys(given, BFLOAT16), {}, wrt=tuple(given))
    )
    trace.differentiate({"out": upstream.double().numpy()}, {})
    out = chunked(**given, kept=kept)
    results = (out.detach(), *torch.autograd.grad(out, [*given.values()], upstream))
    spread = Spread(trace, Precision(BFLOAT16.compute, BFLOAT16, native=True), {})
    budget = Budget(BFLOAT16, BFLOAT16, BFLOAT16.compute, Rule(accuracy="native"))
    verdicts = (
        judge_traced(np.asarray(got.double()), subject, spread, budget, Excuses())
        for subject, got in zip(trace.truth, results, strict=True)
    )
    assert any(each.findings for each in verdicts) == (kept < 1)
