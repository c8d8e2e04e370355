"""Verdicts on model-sized examples, beside a float64 reference with `assert_close`. It needs a GPU of 80 GB.

Each kernel is also given one wrong 64x64 tile, and a 16-bit accumulator. Exits 1 over a target, or on a wrong verdict.
"""

import contextlib
import io
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

import optest
from optest.run import runner

TILE = ..., slice(-1216, -1152), slice(64, 128)


def normal(*shape: int) -> Tensor:
    return torch.randn(shape, dtype=torch.bfloat16, device="cuda", requires_grad=True)


def with_wrong_tile(values: Tensor) -> Tensor:
    """5% too large, in the last of any leading axes. The gradient is untouched."""
    extra, at = torch.zeros_like(values), (*[-1] * (values.ndim - 2), *TILE)
    extra[at] = values.detach()[at] * 0.05
    return values + extra


def with_values(values: Tensor, others: Tensor) -> Tensor:
    return others.detach() + (values - values.detach())


def narrow_product(x: Tensor, y: Tensor) -> Tensor:
    total = torch.zeros(len(x), y.shape[1], dtype=x.dtype, device=x.device)
    for left, right in zip(x.detach().split(512, 1), y.detach().split(512), strict=True):
        total += left @ right
    return with_values(x @ y, total)


def cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(x.float(), target)


def fused_cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    wide = x.float()
    return (wide.logsumexp(1) - wide.gather(1, target[:, None])[:, 0]).mean()


def cross_entropy_with_wrong_tile(x: Tensor, target: Tensor) -> Tensor:
    if (view := x.view_as(x)).requires_grad:
        view.register_hook(with_wrong_tile)
    return fused_cross_entropy(view, target)


def narrow_cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    wide = x.float()
    total = sum(each.exp().sum(1).to(x.dtype) for each in wide.split(2048, 1))
    return (torch.as_tensor(total).float().log() - wide.gather(1, target[:, None])[:, 0]).mean()


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    hidden = torch.ones(q.shape[-2], k.shape[-2], dtype=torch.bool, device=q.device).triu(1)
    scores = (q.float() @ k.float().mT * q.shape[-1] ** -0.5).masked_fill(hidden, -torch.inf)
    return (scores.softmax(-1) @ v.float()).to(q.dtype)


def flash(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def narrow_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    with torch.no_grad():
        rows, total, weight = torch.arange(q.shape[-2], device=q.device)[:, None], torch.zeros_like(q), 0.0
        for keys in rows[:, 0].split(64):
            shares = (q.float() @ k[..., keys, :].float().mT * q.shape[-1] ** -0.5).exp() * (keys <= rows)
            total = (total + shares @ v[..., keys, :].float()).to(q.dtype)
            weight = weight + shares.sum(-1, True)
    return with_values(flash(q, k, v), (total / weight).to(q.dtype))


@dataclass(frozen=True)
class Problem:
    case: str
    target: float  # seconds on an H100
    inputs: Callable[[], tuple[Tensor, ...]]
    reference: Callable[..., Tensor]
    kernels: tuple[Callable[..., Tensor], ...]  # a sound one, one with a wrong tile, and one with a 16-bit accumulator
    in_float64: Callable[..., Tensor]
    slices: int = 1  # that the peer needs, along the second axis


PROBLEMS = {
    "product": Problem(
        "8192x8192",
        5,
        lambda: (normal(8192, 8192), normal(8192, 8192)),
        torch.matmul,
        (torch.matmul, lambda x, y: with_wrong_tile(x @ y), narrow_product),
        torch.matmul,
    ),
    "cross-entropy": Problem(
        "4096x128256_4096",
        10,
        lambda: (normal(4096, 128256), torch.randint(128256, [4096], device="cuda")),
        cross_entropy,
        (fused_cross_entropy, cross_entropy_with_wrong_tile, narrow_cross_entropy),
        F.cross_entropy,
    ),
    "attention": Problem(
        "1x32x8192x128",
        30,
        lambda: tuple(normal(1, 32, 8192, 128) for _ in range(3)),
        attention,
        (flash, lambda *qkv: with_wrong_tile(flash(*qkv)), narrow_attention),
        flash,
        slices=32,
    ),
}


def checked(problem: Problem, kernel: Callable[..., Tensor], accuracy: str) -> tuple[bool, float, float]:
    """Whether it passed, the seconds of the case, and those of the whole check with its start-up."""
    plain, times = runner.run_sliced, list[float]()

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        found = plain(*arguments)
        times.append(time.perf_counter() - start)
        return found

    runner.run_sliced, start = timed, time.perf_counter()  # type: ignore[assignment]
    options: Any = {"checks": ["gradient"], "case": f"{problem.case}-listed-grad", "accuracy": accuracy}
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            optest.check(kernel, reference=problem.reference, inputs=problem.inputs(), **options)
    except AssertionError as error:
        print(*str(error).splitlines()[2:5], sep="\n", file=sys.stderr)
        return False, times[0], time.perf_counter() - start
    finally:
        runner.run_sliced = plain
    return True, times[0], time.perf_counter() - start


def peer(problem: Problem) -> float:
    inputs = problem.inputs()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for part in zip(*(each.chunk(problem.slices, 1 % each.ndim) for each in inputs), strict=True):
        wide = [each.detach().double().requires_grad_() if each.requires_grad else each for each in part]
        results = []
        for function, given in ((problem.kernels[0], part), (problem.in_float64, wide)):
            out = function(*given)
            results.append([out, *torch.autograd.grad(out.sum(), [each for each in given if each.requires_grad])])
        with contextlib.suppress(AssertionError):  # its time counts, whatever a tuned tolerance says
            torch.testing.assert_close(*results, rtol=2e-2, atol=2e-2, check_dtype=False)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def main() -> int:
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print("| | verdict | target | with start-up | peer | sound passes | tile caught | accumulator caught |")
    print("|---|---|---|---|---|---|---|---|")
    missed = False
    for name in sys.argv[1:] or PROBLEMS:
        problem = PROBLEMS[name]
        passed, seconds, whole = checked(problem, problem.kernels[0], "native")
        caught = [
            not checked(problem, *each)[0] for each in zip(problem.kernels[1:], ("native", "strict"), strict=True)
        ]
        times = (f"{each:.1f} s" for each in (seconds, problem.target, whole, peer(problem)))
        print(f"| {name} | {' | '.join((*times, *map(str, (passed, *caught))))} |", flush=True)
        missed |= seconds > problem.target or not all((passed, *caught))
    return missed


if __name__ == "__main__":
    sys.exit(main())
