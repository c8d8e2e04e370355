"""Kernels that people ship, against plain PyTorch references with no hint. It needs a GPU, liger-kernel and fla-core.

    python benchmarks/third_party.py [NAME...] [--all]

It tries ordinary values and gradients, or with --all every check. Exits 1 if a kernel fails.
"""

import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

import optest

Example = tuple[Callable[..., Any], Callable[..., Any], tuple[Any, ...]]  # a kernel, its reference and a call
EXAMPLES: dict[str, Callable[[], Example]] = {}
_COMPILED = "q.shape[2] <= 2 and q.shape[3] == v.shape[3] in (16, 64)"  # fla compiles anew at each other size
OPTIONS: dict[str, Any] = {
    "delta_rule": {"ranges": {"beta": (0, 1)}, "where": _COMPILED, "level": "quick", "timeout": 250}
}


def example(make: Callable[[], Example]) -> Callable[[], Example]:
    return EXAMPLES.setdefault(make.__name__, make)


def normal(*shape: int, grad: bool = True) -> Tensor:
    return torch.randn(shape, dtype=torch.bfloat16, device="cuda", requires_grad=grad)


def labels(count: int, classes: int) -> Tensor:
    return torch.randint(classes, [count], device="cuda").index_fill(0, torch.arange(0, count, 5).cuda(), -100)


def liger(name: str, **options: Any) -> Callable[..., Any]:
    def kernel(*arguments: Any) -> Any:
        from liger_kernel.transformers import functional

        return getattr(functional, f"liger_{name}")(*arguments, **options)

    return kernel


@example
def rms_norm() -> Example:
    def reference(x: Tensor, weight: Tensor, eps: float) -> Tensor:
        return weight * (x.float() * (x.float().square().mean(-1, True) + eps).rsqrt()).to(x.dtype)

    return liger("rms_norm"), reference, (normal(4, 32, 512), normal(512), 1e-6)


@example
def layer_norm() -> Example:
    def reference(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
        return F.layer_norm(x, weight.shape, weight, bias, eps)

    return liger("layer_norm"), reference, (normal(4, 32, 512), normal(512), normal(512), 1e-5)


@example
def swiglu() -> Example:
    return liger("swiglu"), lambda gate, up: F.silu(gate) * up, (normal(64, 512), normal(64, 512))


@example
def geglu() -> Example:
    return liger("geglu"), lambda gate, up: F.gelu(gate, approximate="tanh") * up, (normal(64, 512), normal(64, 512))


@example
def rope() -> Example:
    def reference(q: Tensor, k: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, ...]:
        turned = (torch.cat([-each.chunk(2, -1)[1], each.chunk(2, -1)[0]], -1) for each in (q, k))
        return tuple(each * cos[:, None] + other * sin[:, None] for each, other in zip((q, k), turned, strict=True))

    angles = (torch.arange(48.0)[:, None] * 10000 ** -torch.linspace(0, 1, 32)).repeat(1, 2)[None].cuda()
    heads = (normal(2, 48, count, 64).detach().transpose(1, 2).requires_grad_() for count in (8, 4))
    return liger("rope"), reference, (*heads, angles.cos().bfloat16(), angles.sin().bfloat16())


@example
def cross_entropy() -> Example:
    return liger("cross_entropy"), lambda x, target: F.cross_entropy(x, target), (normal(48, 1000), labels(48, 1000))


@example
def linear_cross_entropy() -> Example:
    def reference(x: Tensor, weight: Tensor, target: Tensor) -> Tensor:
        return F.cross_entropy(F.linear(x, weight).float(), target)

    weight = (normal(1000, 128, grad=False) / 8).requires_grad_()
    return liger("fused_linear_cross_entropy"), reference, (normal(48, 128), weight, labels(48, 1000))


@example
def kl_div() -> Example:
    def reference(log_q: Tensor, p: Tensor) -> Tensor:
        return F.kl_div(log_q, p, reduction="batchmean")

    logs = normal(48, 500, grad=False).log_softmax(-1).requires_grad_()
    return liger("kl_div", reduction="batchmean"), reference, (logs, normal(48, 500, grad=False).softmax(-1))


def _attention(backend: SDPBackend) -> Example:
    def kernel(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(q, k, v, is_causal=True)

    def reference(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        hidden = torch.ones(q.shape[-2], k.shape[-2], dtype=torch.bool, device=q.device).triu(1)
        scores = (q @ k.mT * q.shape[-1] ** -0.5).masked_fill(hidden, -torch.inf)
        return scores.float().softmax(-1).to(q.dtype) @ v

    return kernel, reference, tuple(normal(2, 4, 128, 64) for _ in range(3))


@example
def flash_attention() -> Example:
    return _attention(SDPBackend.FLASH_ATTENTION)


@example
def cudnn_attention() -> Example:
    return _attention(SDPBackend.CUDNN_ATTENTION)


@example
def compiled_block() -> Example:
    block = nn.Sequential(nn.Linear(128, 256), nn.LayerNorm(256), nn.GELU(), nn.Linear(256, 128)).cuda().bfloat16()
    return torch.compile(block, dynamic=True), block, (normal(48, 128),)


def skip_autotuning() -> None:
    """Each Triton kernel takes its first configuration. To try them all, fla compiles for minutes at each size."""
    from triton.runtime.autotuner import Autotuner

    if (prune := Autotuner.prune_configs).__name__ != "<lambda>":
        Autotuner.prune_configs = lambda self, kwargs: prune(self, kwargs)[:1]


@example
def delta_rule() -> Example:
    def kernel(q: Tensor, k: Tensor, v: Tensor, beta: Tensor) -> Tensor:
        from fla.ops.delta_rule import chunk_delta_rule

        skip_autotuning()
        return chunk_delta_rule(q, k, v, beta)[0]

    def reference(q: Tensor, k: Tensor, v: Tensor, beta: Tensor) -> Tensor:
        state, outputs = q.new_zeros(*q.shape[::2], k.shape[-1], v.shape[-1], dtype=torch.float32), []
        for query, key, value, rate in zip(*(each.float().unbind(1) for each in (q, k, v, beta)), strict=True):
            change = rate[..., None] * (value - torch.einsum("bhk,bhkv->bhv", key, state))
            state = state + torch.einsum("bhk,bhv->bhkv", key, change)
            outputs.append(torch.einsum("bhk,bhkv->bhv", query, state))
        return (torch.stack(outputs, 1) * q.shape[-1] ** -0.5).to(q.dtype)

    keys = F.normalize(normal(1, 80, 2, 64, grad=False).float(), dim=-1).bfloat16().requires_grad_()
    rates = torch.rand(1, 80, 2, device="cuda").bfloat16().requires_grad_()
    return kernel, reference, (normal(1, 80, 2, 64), keys, normal(1, 80, 2, 64), rates)


def main() -> int:
    names, failed = [each for each in sys.argv[1:] if each != "--all"], False
    for name in names or EXAMPLES:
        torch.manual_seed(0)
        kernel, reference, inputs = EXAMPLES[name]()
        checks = [] if "--all" in sys.argv else ["forward", "gradient"]
        try:
            optest.check(kernel, reference=reference, inputs=inputs, name=name, checks=checks, **OPTIONS.get(name, {}))
        except (AssertionError, optest.OptestError) as error:
            print(error, flush=True)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
