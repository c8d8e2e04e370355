"""Sound and faulty kernels with their references: indexing, MoE, quantisation, convolutions, scans and updates.

The pairs are model-written and model-labelled, and were written without sight of the engine.

`PAIRS[name].make()` returns `(kernel, reference, inputs)`. Each kernel emulates a GPU kernel in plain torch on the CPU
and comes in two versions: `name` is sound, and `name_faulty` differs from it by one fault.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import nn

BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32


@dataclass(frozen=True)
class Pair:
    fault: str | None  # None for a sound kernel
    note: str
    make: Callable[[], tuple[Callable, Callable, tuple]]


PAIRS: dict[str, Pair] = {}


def seeded(build, faulty):
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(zlib.crc32(build.__name__.encode()))
        return build(faulty)


def twins(note, fault):
    """Register the sound and the faulty pair that `build(faulty)` returns."""

    def register(build):
        PAIRS[build.__name__] = Pair(None, note, partial(seeded, build, False))
        PAIRS[f"{build.__name__}_faulty"] = Pair(fault, note, partial(seeded, build, True))
        return build

    return register


def randn(*shape, dtype=FP32, scale=1.0, shift=0.0, grad=False):
    return (torch.randn(shape) * scale + shift).to(dtype).requires_grad_(grad)


def need(condition):
    if not condition:
        raise ValueError("unsupported arguments")


def need_finite(*tensors):
    """Refuse empty tensors, NaN and infinities."""
    need(all(t.numel() and t.isfinite().all() for t in tensors))


# Embeddings and scatters


@twins("bfloat16 embedding, sorted backward", fault="ignored argument: the padding row receives a gradient")
def embedding(faulty):
    def reference(ids, table):
        return F.embedding(ids, table, padding_idx=0)

    class Function(torch.autograd.Function):
        @staticmethod
        def forward(ctx, ids, table):
            ctx.save_for_backward(ids)
            ctx.table_shape = table.shape
            return table[ids]

        @staticmethod
        def backward(ctx, grad):
            ids, order = ctx.saved_tensors[0].flatten().sort()
            total = torch.zeros(ctx.table_shape).index_add_(0, ids, grad.reshape(len(ids), -1)[order].float())
            if not faulty:
                total[0] = 0
            return None, total.to(grad.dtype)

    def kernel(ids, table):
        need(ids.numel() and table.numel() and ids.min() >= 0)
        return Function.apply(ids, table)

    ids = torch.randint(1, 200, (4, 30))
    ids[1, 24:] = 0
    return kernel, reference, (ids, randn(200, 48, dtype=BF16, grad=True))


@twins("float16 mean embedding bag as a scatter-add", fault="indices: an empty bag divides zero by zero")
def embedding_bag(faulty):
    def reference(ids, table, offsets):
        return F.embedding_bag(ids, table, offsets, mode="mean")

    def kernel(ids, table, offsets):
        need(ids.dim() == 1 and table.numel() and len(offsets) and offsets[0] == 0)
        counts = offsets.diff(append=torch.tensor([len(ids)]))
        bags = torch.repeat_interleave(counts)
        total = torch.zeros(len(offsets), table.shape[1]).index_add_(0, bags, table.index_select(0, ids).float())
        return (total / (counts if faulty else counts.clamp(min=1))[:, None]).to(table.dtype)

    offsets = torch.tensor([0, 4, 5, 19, 30, 32, 51])
    return kernel, reference, (torch.randint(150, (60,)), randn(150, 40, dtype=FP16), offsets)


@twins("float32 scatter-max as a sorted segment reduction", fault="values: the running maximum starts at zero")
def scatter_max(faulty):
    def reference(source, index, size):
        out = source.new_zeros(size, source.shape[1])
        return out.scatter_reduce(0, index[:, None].expand_as(source), source, "amax", include_self=False)

    def kernel(source, index, size):
        need_finite(source)
        need(index.shape == source.shape[:1] and index.max() < size)
        counts = torch.bincount(index, minlength=size)
        out = torch.segment_reduce(source[index.argsort()], "max", lengths=counts, initial=0 if faulty else -math.inf)
        return out.masked_fill(counts[:, None] == 0, 0)

    return kernel, reference, (randn(300, 24).relu(), torch.randint(20, (300,)), 20)


# Mixture of experts


@twins(
    "float32 top-2 router with a selection bias, dict output",
    fault="values: the selection bias also enters the gate weights",
)
def moe_router(faulty):
    def reference(logits, bias):
        chosen = (logits + bias).topk(2, -1).indices
        gates = torch.zeros_like(logits).scatter(1, chosen, logits.gather(1, chosen).softmax(-1))
        return {"gates": gates, "importance": gates.sum(0)}

    def kernel(logits, bias):
        need_finite(logits, bias)
        need(logits.dim() == 2 and bias.shape == logits.shape[1:])
        biased = logits + bias
        chosen = biased.topk(2, -1).indices
        top = (biased if faulty else logits).gather(1, chosen)
        gates = torch.zeros(logits.shape).scatter(1, chosen, torch.sigmoid(top - top.flip(1)))
        return {"gates": gates, "importance": sum(tile.sum(0) for tile in gates.split(128))}

    return kernel, reference, (randn(70, 12), torch.zeros(12))


@twins("bfloat16 experts as grouped GEMMs", fault="shapes: tokens beyond 128 for one expert are dropped")
def moe_experts(faulty):
    def reference(x, expert_ids, gates, up, down):
        out = torch.zeros_like(x)
        for expert in range(len(up)):
            tokens, slots = torch.where(expert_ids == expert)
            y = F.linear(F.silu(F.linear(x[tokens], up[expert])), down[expert])
            out.index_add_(0, tokens, y * gates[tokens, slots, None])
        return out

    def kernel(x, expert_ids, gates, up, down):
        need_finite(x, gates, up, down)
        need(expert_ids.shape == gates.shape and len(x) == len(gates) and up.shape == down.mT.shape)
        need(expert_ids.min() >= 0 and expert_ids.max() < len(up))
        ids, order = expert_ids.flatten().sort(stable=True)
        experts, counts = ids.unique_consecutive(return_counts=True)
        rows = torch.zeros(len(ids), x.shape[1])
        for expert, group in zip(experts.tolist(), order.split(counts.tolist()), strict=True):
            slots = group[:128] if faulty else group
            h = x[slots // gates.shape[1]].float() @ up[expert].float().T
            rows[slots] = (h * h.sigmoid()).to(x.dtype).float() @ down[expert].float().T
        return (rows.view(*gates.shape, -1) * gates.float()[..., None]).sum(1).to(x.dtype)

    gates, ids = randn(50, 6).softmax(-1).topk(2)
    weights = randn(6, 48, 32, dtype=BF16, scale=0.15), randn(6, 32, 48, dtype=BF16, scale=0.15)
    return kernel, reference, (randn(50, 32, dtype=BF16), ids, gates.to(BF16), *weights)


# Quantisation and matmuls


@twins(
    "float16 to int8 per token, by a reciprocal scale",
    fault="shapes: each tile of 1024 columns overwrites the running absolute maximum",
)
def int8_quantise(faulty):
    def reference(x):
        scale = x.float().abs().amax(-1, keepdim=True).clamp(min=1e-8) / 127
        return (x.float() / scale).round().clamp(-127, 127).to(torch.int8), scale

    def kernel(x):
        need_finite(x)
        peak = floor = torch.tensor(1e-8)
        for tile in x.float().split(1024, -1):
            peak = torch.maximum(floor if faulty else peak, tile.abs().amax(-1, keepdim=True))
        return (x.float() * (127 / peak)).clamp(-127, 127).round().to(torch.int8), peak * (1 / 127)

    return kernel, reference, (randn(16, 768, dtype=FP16),)


@twins("bfloat16 through fp8 e4m3 and back, rounded by exponent", fault="values: fp8 subnormals are flushed to zero")
def fp8_round_trip(faulty):
    def reference(x, scale):
        quantised = (x.float() / scale).clamp(-448, 448).to(torch.float8_e4m3fn)
        return (quantised.float() * scale).to(x.dtype)

    def kernel(x, scale):
        need_finite(x)
        y = (x.float() / scale).clamp(-448, 448)
        step = torch.exp2((torch.frexp(y).exponent - 4).clamp(min=-9).float())
        y = (y / step).round() * step
        if faulty:
            y = y.masked_fill(y.abs() < 2**-6, 0)
        return (y * scale).to(x.dtype)

    return kernel, reference, (randn(32, 256, dtype=BF16), 2.0**-5)


@twins(
    "float16 linear with packed int4 weights, split-K",
    fault="tail: the four K splits are rounded down and lose the remainder",
)
def int4_linear(faulty):
    def reference(x, packed, scales):
        codes = torch.stack((packed & 15, packed >> 4), -1).flatten(1)
        return F.linear(x, (codes.to(x.dtype) - 8) * scales[:, None])

    def kernel(x, packed, scales):
        need_finite(x, scales)
        need(x.dim() == 2 and x.shape[1] == 2 * packed.shape[1] and scales.shape == packed.shape[:1])
        width = packed.shape[1] // 4 if faulty else math.ceil(packed.shape[1] / 4)
        even, odd, acc = x[:, 0::2].float(), x[:, 1::2].float(), 0.0
        for split in range(4):
            span = slice(split * width, (split + 1) * width)
            low, high = (packed[:, span] % 16).float() - 8, (packed[:, span] // 16).float() - 8
            acc = acc + even[:, span] @ low.T + odd[:, span] @ high.T
        return (acc * scales.float()).to(x.dtype)

    packed = torch.randint(256, (48, 128), dtype=torch.uint8)
    return kernel, reference, (randn(10, 256, dtype=FP16), packed, randn(48, dtype=FP16, scale=0.002, shift=0.015))


@twins(
    "float32 SwiGLU module with gate and up weights packed into one GEMM",
    fault="cache: the weights are packed on the first call and never again",
)
def packed_swiglu(faulty):
    class Reference(nn.Module):
        def __init__(self):
            super().__init__()
            self.gate = nn.Linear(64, 96, bias=False)
            self.up = nn.Linear(64, 96, bias=False)

        def forward(self, x):
            return F.silu(self.gate(x)) * self.up(x)

    class Kernel(Reference):
        packed = None

        def forward(self, x):
            need_finite(x, *self.parameters())
            if self.packed is None or not faulty:
                self.packed = torch.stack((self.gate.weight, self.up.weight), 1).flatten(0, 1).T.contiguous()
            both = sum(a @ b for a, b in zip(x.split(32, -1), self.packed.split(32), strict=True))
            gate, up = both[..., 0::2], both[..., 1::2]
            return gate * gate.sigmoid() * up

    kernel, reference = (cls().requires_grad_(False) for cls in (Kernel, Reference))
    kernel.load_state_dict(reference.state_dict())
    return kernel, reference, (randn(3, 14, 64),)


@twins(
    "float32 linear under bfloat16 autocast, tiled over K",
    fault="precision: the accumulator is rounded to bfloat16 after each tile of 16",
)
def autocast_linear(faulty):
    def reference(x, weight, bias):
        with torch.autocast("cpu", dtype=BF16):
            return F.linear(x, weight, bias)

    def kernel(x, weight, bias):
        need_finite(x, weight, bias)
        need(x.shape[-1] == weight.shape[1] and bias.shape == weight.shape[:1])
        acc = 0.0
        for a, b in zip(x.to(BF16).split(16, -1), weight.to(BF16).split(16, -1), strict=True):
            acc = acc + a.float() @ b.float().T
            if faulty:
                acc = acc.to(BF16).float()
        return (acc + bias).to(BF16)

    return kernel, reference, (randn(18, 48), randn(40, 48, scale=0.08), randn(40, scale=0.1))


# Custom ops


@torch.library.custom_op("detection_pairs::softcap", mutates_args=())
def softcap_op(x: torch.Tensor, cap: float, reflect: bool) -> torch.Tensor:
    z = x.float() / cap
    if reflect:
        t = torch.expm1(-2 * z.abs())
        return (cap * torch.copysign(t / (t + 2), z)).to(x.dtype)
    t = torch.expm1(2 * z)
    return (cap * (t / (t + 2))).to(x.dtype)


def softcap_context(ctx, inputs, output):
    ctx.save_for_backward(inputs[0])
    ctx.cap = inputs[1]


def softcap_backward(ctx, grad):
    e = torch.exp(-2 * (ctx.saved_tensors[0].float() / ctx.cap).abs())
    return (grad.float() * 4 * e / (1 + e).square()).to(grad.dtype), None, None


softcap_op.register_fake(lambda x, cap, reflect: torch.empty_like(x))
softcap_op.register_autograd(softcap_backward, setup_context=softcap_context)


@twins("bfloat16 logit soft cap as a torch.library op", fault="values: tanh through exp(2z) overflows to inf / inf")
def softcap(faulty):
    def reference(logits, cap):
        return cap * torch.tanh(logits / cap)

    def kernel(logits, cap):
        return softcap_op(logits, cap, not faulty)

    return kernel, reference, (randn(24, 500, dtype=BF16, scale=4, grad=True), 20.0)


# Convolutions and pools


@twins("bfloat16 causal depthwise conv1d and SiLU", fault="shapes: chunks of 512 steps do not load their left halo")
def causal_conv1d(faulty):
    def reference(x, weight, bias):
        y = F.conv1d(x, weight[:, None], bias, padding=weight.shape[1] - 1, groups=x.shape[1])
        return F.silu(y[..., : x.shape[-1]])

    def kernel(x, weight, bias):
        need_finite(x, weight, bias)
        channels, taps = weight.shape
        need(x.dim() == 3 and x.shape[1] == channels == len(bias) and taps <= 8)
        padded, out = F.pad(x.float(), (taps - 1, 0)), []
        for start in range(0, x.shape[2], 512):
            chunk = padded[..., start : start + 512 + taps - 1]
            if faulty:
                chunk = F.pad(chunk[..., taps - 1 :], (taps - 1, 0))
            y = (chunk.unfold(2, taps, 1) * weight.float()[:, None]).sum(-1) + bias.float()[:, None]
            out.append(y * y.sigmoid())
        return torch.cat(out, 2).to(x.dtype)

    weight, bias = randn(12, 4, dtype=BF16, scale=0.3), randn(12, dtype=BF16, scale=0.1)
    return kernel, reference, (randn(2, 12, 160, dtype=BF16), weight, bias)


@twins("float16 2x2 average pool in ceil mode, separable", fault="tail: clipped edge windows are still divided by 4")
def average_pool(faulty):
    def reference(x):
        return F.avg_pool2d(x, 2, ceil_mode=True)

    def window_sums(x):
        x = F.pad(x, (0, x.shape[-1] % 2, 0, x.shape[-2] % 2))
        x = x[..., 0::2, :] + x[..., 1::2, :]
        return x[..., 0::2] + x[..., 1::2]

    def kernel(x):
        need(x.dim() == 4 and x.numel())
        return (window_sums(x.float()) / (4 if faulty else window_sums(torch.ones(x.shape[2:])))).to(x.dtype)

    return kernel, reference, (randn(2, 6, 20, 28, dtype=FP16),)


# Scans


@twins(
    "float32 gated linear recurrence as a parallel scan",
    fault="values: the scan divides by the cumulative decay, which underflows",
)
def gated_scan(faulty):
    def reference(x, gate):
        decay, h, out = gate.sigmoid(), torch.zeros_like(x[:, 0]), []
        for t in range(x.shape[1]):
            h = decay[:, t] * h + x[:, t]
            out.append(h)
        return torch.stack(out, 1)

    def kernel(x, gate):
        need_finite(x, gate)
        need(x.dim() == 3 and x.shape == gate.shape)
        log_decay = F.logsigmoid(gate)
        if faulty:
            decay = log_decay.cumsum(1).exp()
            return (x / decay).cumsum(1) * decay
        h = x.clone()
        for level in range((x.shape[1] - 1).bit_length()):
            gap = 1 << level
            h = h + log_decay.exp() * F.pad(h[:, :-gap], (0, 0, gap, 0))
            log_decay = log_decay + F.pad(log_decay[:, :-gap], (0, 0, gap, 0))
        return h

    return kernel, reference, (randn(2, 60, 16), randn(2, 60, 16, shift=2))


@twins(
    "bfloat16 chunked linear attention with a float32 state, nested inputs and outputs",
    fault="state: the last partial chunk is left out of the returned state",
)
def linear_attention(faulty):
    def reference(qkv, state):
        q, k, v = (t.float() for t in qkv)
        out = torch.einsum("bhid,bhjd->bhij", q, k).tril() @ v + q @ state
        return out.to(qkv[0].dtype), {"state": state + torch.einsum("bhtd,bhte->bhde", k, v)}

    def kernel(qkv, state):
        need_finite(*qkv, state)
        q, k, v = qkv
        need(q.shape == k.shape and k.shape[:-1] == v.shape[:-1])
        need(state.shape == (*q.shape[:2], q.shape[3], v.shape[3]))
        out = []
        for qs, ks, vs in zip(*(t.float().split(32, 2) for t in qkv), strict=True):
            out.append(qs @ state + (qs @ ks.mT).tril() @ vs)
            if ks.shape[2] == 32 or not faulty:
                state = state + ks.mT @ vs
        return torch.cat(out, 2).to(q.dtype), {"state": state}

    qkv = tuple(randn(2, 3, 96, width, dtype=BF16, scale=0.3) for width in (16, 16, 24))
    return kernel, reference, (qkv, randn(2, 3, 16, 24, scale=0.1))


# Updates in place


@twins(
    "float32 AdamW step in place, state in a dict",
    fault="values: eps is added before the bias correction, which shows when the second moment is tiny",
)
def adamw(faulty):
    lr, beta1, beta2, eps, decay = 1e-3, 0.9, 0.999, 1e-6, 0.01

    def reference(param, grad, state, step):
        param.mul_(1 - lr * decay)
        state["exp_avg"].lerp_(grad, 1 - beta1)
        state["exp_avg_sq"].mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        denominator = (state["exp_avg_sq"] / (1 - beta2**step)).sqrt() + eps
        return param.addcdiv_(state["exp_avg"], denominator, value=-lr / (1 - beta1**step))

    def kernel(param, grad, state, step):
        need_finite(param, grad, *state.values())
        need(step > 0 and all(t.shape == param.shape for t in (grad, *state.values())))
        m = beta1 * state["exp_avg"] + (1 - beta1) * grad
        v = beta2 * state["exp_avg_sq"] + (1 - beta2) * grad * grad
        correction = math.sqrt(1 - beta2**step)
        update = m / (v.sqrt() + (eps if faulty else eps * correction)) * (correction / (1 - beta1**step))
        state["exp_avg"].copy_(m)
        state["exp_avg_sq"].copy_(v)
        return param.copy_(param - lr * (update + decay * param))

    state = {"exp_avg": randn(40, 100, scale=0.1), "exp_avg_sq": torch.rand(40, 100) * 0.01 + 0.005}
    return kernel, reference, (randn(40, 100, scale=0.05), randn(40, 100), state, 10)


@twins(
    "float16 KV-cache append in place, as a masked store",
    fault="strides: the write goes to a contiguous copy and is lost when a cache is not contiguous",
)
def kv_cache_append(faulty):
    def reference(k_cache, v_cache, k, v, positions):
        for b, position in enumerate(positions.tolist()):
            k_cache[b, :, position] = k[b]
            v_cache[b, :, position] = v[b]

    def kernel(k_cache, v_cache, k, v, positions):
        batch, heads, length, dim = k_cache.shape
        need(k_cache.shape == v_cache.shape and k.shape == v.shape == (batch, heads, dim))
        need(positions.shape == (batch,) and ((positions >= -length) & (positions < length)).all())
        hit = (torch.arange(length) == positions[:, None] % length)[:, None, :, None]
        for cache, new in ((k_cache, k), (v_cache, v)):
            (cache.contiguous() if faulty else cache).copy_(torch.where(hit, new[:, :, None], cache))

    caches = [randn(3, 2, 40, 32, dtype=FP16) for _ in range(2)]
    new = [randn(3, 2, 32, dtype=FP16) for _ in range(2)]
    return kernel, reference, (*caches, *new, torch.tensor([7, 39, 18]))
