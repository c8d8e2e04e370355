"""Kernel and reference pairs for measuring detection: 24 sound and 16 faulty, each a different operation.

The pairs are model-written and model-labelled, and were written without sight of the engine. Kernels are plain-torch
emulations of GPU kernels. A faulty one has exactly one fault and agrees with its reference on the example call.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F

BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32
LOG2E, LN2, INF = math.log2(math.e), math.log(2), math.inf


@dataclass(frozen=True)
class Pair:
    fault: str | None  # None for a sound kernel
    note: str
    make: Callable[[], tuple[Callable, Callable, tuple]]


PAIRS: dict[str, Pair] = {}


def pair(dtype, note, fault=None, grad=True):
    """Register a builder, which receives `r(*shape)`: normal draws in `dtype` from the private generator `r.rng`."""

    def register(build):
        def make():
            def r(*shape, std=1.0, mean=0.0, grad=grad, dtype=dtype):
                return (torch.randn(shape, generator=r.rng) * std + mean).to(dtype).requires_grad_(grad)

            r.rng = torch.Generator().manual_seed(sum(build.__name__.encode()))
            return build(r)

        PAIRS[build.__name__] = Pair(fault, note, make)
        return build

    return register


def fused(forward, backward=None, store=None):
    """A kernel that loads its arguments as float32 and stores its result as `store`, or like its first argument.

    `forward` returns the result, or the result and tensors to save. `backward` takes the incoming gradient, the
    arguments and the saved tensors. Autograd rounds each gradient to the dtype of its argument.
    """

    def load(tensors):
        return [t.float() if t.is_floating_point() else t for t in tensors]

    class Kernel(torch.autograd.Function):
        @staticmethod
        def forward(ctx, *args):
            result = forward(*load(args))
            out, *saved = result if isinstance(result, tuple) else (result,)
            ctx.save_for_backward(*args, *saved)
            return out.to(store or args[0].dtype, copy=True)

        @staticmethod
        def backward(ctx, g):
            return backward(g.float(), *load(ctx.saved_tensors))

    return lambda *args: Kernel.apply(*args)


class Layer(torch.nn.Module):
    """Calls `fn(*inputs, *state)`. State that requires grad becomes parameters, the rest buffers."""

    def __init__(self, fn, **state):
        super().__init__()
        self.fn, self.names = fn, tuple(state)
        for name, value in state.items():
            if value.requires_grad:
                self.register_parameter(name, torch.nn.Parameter(value.detach().clone()))
            else:
                self.register_buffer(name, value.clone())

    def forward(self, x):
        return self.fn(x, *(getattr(self, name) for name in self.names))


def layers(kernel, reference, x, **state):
    return Layer(kernel, **state), Layer(reference, **state), (x,)


def bf16(x):
    return x.to(BF16).float()


def exp(x):
    return torch.exp2(x * LOG2E)


def sigmoid(x):
    return (1 + exp(-x)).reciprocal()


def silu_slope(x):
    return sigmoid(x) * (1 + x * sigmoid(-x))


def tiles(x, size, fill=0.0):
    """Cut the last dimension into tiles, with masked lanes reading `fill`."""
    count = max(1, -(-x.shape[-1] // size))
    return F.pad(x, (0, count * size - x.shape[-1]), value=fill).unflatten(-1, (count, size))


def row_sum(x):
    return tiles(x, 64).sum(-2).sum(-1, keepdim=True)


def row_mean(x):
    return row_sum(x) * (1 / max(x.shape[-1], 1))


def row_max(x):
    return tiles(x, 64, -INF).amax((-2, -1))[..., None]


def column_sum(x):
    return tiles(x.flatten(0, -2).T, 32).sum(-1).sum(-1)


def log_probs(x):
    shifted = x - row_max(x)
    return shifted - row_sum(exp(shifted)).log2() * LN2


# Sound kernels


@pair(BF16, "RMSNorm with saved rstd and partial sums for the weight gradient")
def rms_norm(r):
    def reference(x, w):
        return w * (x.float() * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)

    def forward(x, w):
        rstd = (row_mean(x * x) + 1e-6).sqrt().reciprocal()
        return x * rstd * w, rstd

    def backward(g, x, w, rstd):
        unit = x * rstd
        return rstd * (g * w - unit * row_mean(g * w * unit)), column_sum(g * unit)

    return layers(fused(forward, backward), reference, r(4, 24, 192), weight=r(192, std=0.1, mean=1))


@pair(FP16, "LayerNorm with a corrected two-pass mean and saved statistics")
def layer_norm(r):
    def forward(x, w, b):
        mean = row_mean(x)
        mean = mean + row_mean(x - mean)
        rstd = (row_mean((x - mean).square()) + 1e-5).rsqrt()
        return (x - mean) * rstd * w + b, mean, rstd

    def backward(g, x, w, b, mean, rstd):
        unit, gw = (x - mean) * rstd, g * w
        return (gw - (unit * row_mean(unit * gw) + row_mean(gw))) * rstd, column_sum(g * unit), column_sum(g)

    return fused(forward, backward), lambda x, w, b: F.layer_norm(x, x.shape[-1:], w, b), (r(48, 160), r(160), r(160))


@pair(FP16, "Per-token cross entropy with ignore_index, recomputing the probabilities")
def cross_entropy(r):
    def forward(x, target):
        return torch.where(target == -100, 0, -log_probs(x).gather(1, target.clamp(min=0)[:, None])[:, 0])

    def backward(g, x, target):
        hit = torch.arange(x.shape[1]) == target[:, None]
        return (exp(log_probs(x)) - hit.float()) * torch.where(target == -100, 0, g)[:, None], None

    target = torch.randint(500, (40,), generator=r.rng).index_fill(0, torch.tensor([3, 17]), -100)
    return fused(forward, backward), lambda x, t: F.cross_entropy(x, t, reduction="none"), (r(40, 500), target)


@pair(BF16, "Flash attention: online softmax, 16-bit probabilities, delta from the saved 16-bit output")
def flash_attention(r):
    def forward(q, k, v):
        assert q.shape[:2] == k.shape[:2] == v.shape[:2] and k.shape[2] == v.shape[2]
        top, acc = torch.full((*q.shape[:3], 1), -INF), q.new_zeros(*q.shape[:3], v.shape[3])
        total, size = torch.zeros_like(top), max(32, k.shape[2] // 16)
        for kt, vt in zip(k.split(size, 2), v.split(size, 2), strict=True):
            s = q @ kt.mT * (0.125 * LOG2E)
            new = torch.maximum(top, row_max(s))
            shift = torch.where(new == -INF, 0, new)
            p, decay = torch.exp2(s - shift), torch.exp2(top - shift)
            top, total, acc = new, total * decay + p.sum(-1, keepdim=True), acc * decay + bf16(p) @ vt
        out = (acc * total.reciprocal() if k.shape[2] else acc).to(BF16)
        return out, out, top, total

    def backward(g, q, k, v, out, top, total):
        p = torch.exp2(q @ k.mT * (0.125 * LOG2E) - top - total.log2())
        ds = bf16(p * (g @ v.mT - row_sum(g * out)))
        return ds @ k * 0.125, ds.mT @ q * 0.125, bf16(p).mT @ g

    inputs = r(1, 2, 48, 64), r(1, 2, 80, 64), r(1, 2, 80, 64)
    return fused(forward, backward), lambda q, k, v: (q @ k.mT * 0.125).softmax(-1) @ v, inputs


@pair(BF16, "SwiGLU that recomputes the activation in the backward pass")
def swiglu(r):
    kernel = fused(lambda a, b: bf16(a * sigmoid(a)) * b, lambda g, a, b: (g * b * silu_slope(a), g * (a * sigmoid(a))))
    return kernel, lambda a, b: F.silu(a) * b, (r(30, 344), r(30, 344))


@pair(FP16, "Bias and tanh GELU, evaluated as a sigmoid")
def bias_gelu(r):
    def reference(x, b):
        z = x + b
        return 0.5 * z * (1 + torch.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3)))

    def gate(z):
        return sigmoid(1.5957691216057308 * z * (1 + 0.044715 * z * z))

    def backward(g, x, b):
        z = x + b
        dz = g * gate(z) * (1 + z * gate(-z) * 1.5957691216057308 * (1 + 0.134145 * z * z))
        return dz, column_sum(dz)

    return fused(lambda x, b: (x + b) * gate(x + b), backward), reference, (r(36, 256), r(256))


@pair(BF16, "Rotary embedding whose backward pass is the inverse rotation")
def rotary(r):
    def reference(x, angle):
        a, b = x.chunk(2, -1)
        angle = torch.cat([angle, angle], -1)
        return x * angle.cos().to(x.dtype) + torch.cat([-b, a], -1) * angle.sin().to(x.dtype)

    def rotate(x, angle):
        assert x.shape[-1] == 2 * angle.shape[-1]
        (a, b), cos, sin = x.chunk(2, -1), angle.cos(), angle.sin()
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    inputs = r(2, 3, 40, 64), r(40, 32, std=3, grad=False, dtype=FP32)
    return fused(rotate, lambda g, x, angle: (rotate(g, -angle), None)), reference, inputs


@pair(FP16, "Scaled softmax with an additive mask, differentiated from the saved 16-bit output")
def masked_softmax(r):
    def forward(x, mask):
        z = x * 0.25 + mask
        e = exp(z - row_max(z))
        p = (e * row_sum(e).reciprocal()).half()
        return p, p

    kernel = fused(forward, lambda g, x, mask, p: (0.25 * (g * p - p * row_sum(g * p)), None))
    return kernel, lambda x, mask: (x * 0.25 + mask).softmax(-1), (r(4, 30, 100, std=4), r(30, 100, grad=False))


@pair(BF16, "Output projection and cross entropy, in chunks of rows with a float32 weight gradient")
def linear_cross_entropy(r):
    def forward(x, w, target):
        assert len(x) == len(target)
        return -torch.cat([log_probs(bf16(c @ w.T)) for c in x.chunk(4)]).gather(1, target[:, None])[:, 0]

    def backward(g, x, w, target):
        dx, dw = [], torch.zeros_like(w)
        for gc, xc, tc in zip(g.chunk(4), x.chunk(4), target.chunk(4), strict=True):
            d = bf16((exp(log_probs(bf16(xc @ w.T))) - (torch.arange(len(w)) == tc[:, None]).float()) * gc[:, None])
            dx.append(d @ w)
            dw += d.T @ xc
        return torch.cat(dx), dw, None

    kernel = fused(forward, backward, FP32)
    inputs = r(50, 64), r(200, 64, std=0.1), torch.randint(200, (50,), generator=r.rng)
    return kernel, lambda x, w, t: F.cross_entropy((x @ w.T).float(), t, reduction="none"), inputs


@pair(BF16, "Chunked causal linear attention with a float32 state", grad=False)
def linear_attention(r):
    def forward(q, k, v):
        assert q.shape == k.shape and q.shape[:2] == v.shape[:2]
        if not all(t.isfinite().all() for t in (q, k, v)):
            raise ValueError("the chunked form reassociates products, which needs finite values")
        qc, kc, vc = (tiles(t.mT, 32).movedim(1, -1) for t in (q, k, v))
        state = F.pad((kc.mT @ vc).cumsum(1), (0, 0, 0, 0, 1, 0))[:, :-1]
        return (qc @ bf16(state) + bf16((qc @ kc.mT).tril()) @ vc).flatten(1, 2)[:, : q.shape[1]]

    inputs = r(2, 100, 32, std=0.2), r(2, 100, 32, std=0.2), r(2, 100, 24)
    return fused(forward), lambda q, k, v: torch.einsum("btd,bsd->bts", q, k).tril() @ v, inputs


@pair(FP32, "GroupNorm and SiLU, with the statistics taken about a first estimate of the mean", grad=False)
def group_norm_silu(r):
    def forward(x, w, b):
        groups = x.unflatten(1, (4, x.shape[1] // 4)).flatten(2)
        centred = groups - row_mean(groups)
        centred = centred - row_mean(centred)
        z = (centred * (row_mean(centred * centred) + 1e-5).rsqrt()).reshape(x.shape) * w + b
        return z * sigmoid(z)

    return fused(forward), lambda x, w, b: F.silu(F.group_norm(x, 4) * w + b), (r(3, 16, 90), r(16, 1), r(16, 1))


@pair(FP32, "AdamW parameter update with the bias corrections folded into scalars", grad=False)
def adamw(r):
    def reference(p, g, m, v):
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        return p - 1e-2 * (m / (1 - 0.9**7)) / ((v / (1 - 0.99**7)).sqrt() + 1e-8) - 1e-3 * p

    def forward(p, g, m, v):
        denominator = torch.addcmul(v * 0.99, g, g, value=0.01).sqrt() * (1 - 0.99**7) ** -0.5 + 1e-8
        update = torch.add(m * 0.9, g, alpha=0.1) * denominator.reciprocal()
        return (p - update * (1e-2 / (1 - 0.9**7))) - p * 1e-3

    return fused(forward), reference, (r(5000), r(5000), r(5000, std=0.3), r(5000).square())


@pair(FP16, "Split-K linear layer with float32 partial products")
def split_k_linear(r):
    def forward(x, w, b):
        assert x.shape[1] == w.shape[1]
        return sum(xc @ wc.T for xc, wc in zip(x.chunk(4, 1), w.chunk(4, 1), strict=True)) + b

    kernel = fused(forward, lambda g, x, w, b: (g @ w, g.T @ x, column_sum(g)))
    return layers(kernel, F.linear, r(24, 300), weight=r(56, 300, std=0.06), bias=r(56))


@pair(FP32, "Softplus of a biased time step, in the symmetric log1p form")
def softplus_step(r):
    def backward(g, x, b):
        dz = g * torch.sigmoid(x + b)
        return dz, column_sum(dz)

    kernel = fused(lambda x, b: (x + b).clamp(min=0) + (-(x + b).abs()).exp().log1p(), backward)
    return kernel, lambda x, b: F.softplus(x + b), (r(2, 70, 48, std=2), r(48))


@pair(BF16, "L2 normalisation, differentiated from the saved 16-bit output and rstd")
def l2_norm(r):
    def forward(x):
        rstd = 1 / (row_sum(x * x) + 1e-6).sqrt()
        y = (x * rstd).to(BF16)
        return y, y, rstd

    kernel = fused(forward, lambda g, x, y, rstd: g * rstd - row_sum(g * y) * y * rstd)
    return kernel, lambda x: x * torch.rsqrt((x * x).sum(-1, keepdim=True) + 1e-6), (r(60, 4, 64),)


@pair(FP32, "Distillation KL divergence from logits, with the closed-form student gradient")
def distillation(r):
    def reference(s, t):
        return (t.softmax(-1) * (t.log_softmax(-1) - s.log_softmax(-1))).sum(-1)

    def forward(s, t):
        assert s.shape == t.shape
        return row_sum(exp(log_probs(t)) * (log_probs(t) - log_probs(s)))[..., 0]

    kernel = fused(forward, lambda g, s, t: (g[..., None] * (exp(log_probs(s)) - exp(log_probs(t))), None))
    return kernel, reference, (r(20, 400, std=2), r(20, 400, std=2, grad=False))


@pair(BF16, "Scaled embedding whose gradient is summed in float32 over sorted tokens")
def scaled_embedding(r):
    def backward(g, table, ids):
        rows, order = ids.flatten().sort()
        return torch.zeros_like(table).index_add_(0, rows, g.flatten(0, -2)[order]) * 48**0.5, None

    inputs = r(90, 48), torch.randint(90, (3, 70), generator=r.rng)
    return fused(lambda w, ids: w[ids] * 48**0.5, backward), lambda w, ids: F.embedding(ids, w) * 48**0.5, inputs


@pair(FP16, "Merge of two partial attention results by their logsumexps", grad=False)
def merge_attention(r):
    def reference(a, b, lse_a, lse_b):
        w = torch.stack([lse_a, lse_b], -1).softmax(-1)
        return (a * w[..., :1] + b * w[..., 1:]).to(a.dtype)

    def forward(a, b, lse_a, lse_b):
        top = torch.maximum(lse_a, lse_b)
        wa, wb = exp(lse_a - top)[..., None], exp(lse_b - top)[..., None]
        return a * (wa * (wa + wb).reciprocal()) + b * (wb * (wa + wb).reciprocal())

    return fused(forward), reference, (r(30, 4, 64), r(30, 4, 64), r(30, 4, dtype=FP32), r(30, 4, dtype=FP32))


@pair(BF16, "Weighted combination of expert outputs, accumulated in float32")
def expert_combine(r):
    def backward(g, y, w):
        return g[:, None] * w[..., None], row_sum(g[:, None] * y)[..., 0]

    kernel = fused(lambda y, w: row_sum(y.mT * w[:, None])[..., 0], backward)
    return kernel, lambda y, w: (y * w.unsqueeze(-1)).sum(1), (r(33, 6, 96), r(33, 6, std=0.1, mean=0.2))


@pair(BF16, "Causal depthwise convolution and SiLU, recomputing the pre-activation")
def causal_conv(r):
    def reference(x, w):
        return F.silu(F.conv1d(F.pad(x, (w.shape[1] - 1, 0)), w[:, None], groups=x.shape[1]))

    def windows(x, w):
        return F.pad(x, (w.shape[1] - 1, 0)).unfold(2, w.shape[1], 1)

    def forward(x, w):
        assert x.shape[1] == w.shape[0] and 1 <= w.shape[1] <= 8
        z = (windows(x, w) * w[:, None]).sum(-1)
        return z * sigmoid(z)

    def backward(g, x, w):
        dz = g * silu_slope((windows(x, w) * w[:, None]).sum(-1))
        return (windows(dz.flip(2), w) * w[:, None]).sum(-1).flip(2), (dz[..., None] * windows(x, w)).sum(2).sum(0)

    return fused(forward, backward), reference, (r(2, 24, 75), r(24, 4, std=0.5))


@pair(FP32, "Two-stage logsumexp, differentiated from the saved result")
def split_logsumexp(r):
    def reduce(x):
        top = x.amax(-1, keepdim=True)
        top = torch.where(top.isinf(), 0, top)
        return top[..., 0] + exp(x - top).sum(-1).log2() * LN2

    kernel = fused(
        lambda x: (reduce(reduce(tiles(x, 128, -INF))),) * 2, lambda g, x, y: g[:, None] * exp(x - y[:, None])
    )
    return kernel, lambda x: torch.logsumexp(x, -1), (r(18, 700, std=3),)


@pair(FP32, "Blocked prefix sum with carries, and the reversed scan as its gradient")
def blocked_cumsum(r):
    def scan(x):
        local = tiles(x, 64).cumsum(-1)
        carry = F.pad(local[..., -1].cumsum(-1), (1, 0))[..., :-1]
        return (local + carry[..., None]).flatten(-2)[..., : x.shape[-1]]

    return fused(scan, lambda g, x: scan(g.flip(-1)).flip(-1)), lambda x: x.cumsum(-1), (r(12, 333),)


@pair(BF16, "LoRA projection with a frozen base weight and 16-bit low-rank intermediates")
def lora(r):
    def backward(g, x, w, a, b):
        gb = bf16(g @ b)
        return bf16(g @ w) + 2 * (gb @ a), None, 2 * (gb.T @ x), 2 * (g.T @ bf16(x @ a.T))

    kernel = fused(lambda x, w, a, b: bf16(x @ w.T) + 2 * (bf16(x @ a.T) @ b.T), backward)
    state = {"weight": r(72, 96, std=0.1, grad=False), "down": r(8, 96, std=0.1), "up": r(72, 8, std=0.1)}
    return layers(kernel, lambda x, w, a, b: x @ w.T + (x @ a.T @ b.T) * 2, r(40, 96), **state)


@pair(FP16, "Logit soft cap through expm1, with a cancellation-free derivative")
def soft_cap(r):
    def forward(x):
        e = torch.expm1(x.abs() * (-2 / 30))
        return (30 * e / (2 + e)).copysign(x)

    kernel = fused(forward, lambda g, x: g * (4 * sigmoid(x * (2 / 30)) * sigmoid(x * (-2 / 30))))
    return kernel, lambda x: 30 * torch.tanh(x / 30), (r(16, 600, std=12),)


# Faulty kernels


@pair(FP16, "Mean pooling over time", "the running total between 128-step tiles is kept in float16", grad=False)
def mean_pool(r):
    def forward(x):
        total = x.new_zeros(x.shape[0], x.shape[2], dtype=FP16)
        for tile in x.split(128, 1):
            total = (total + tile.sum(1)).half()
        return total.float() / x.shape[1]

    return fused(forward), lambda x: x.mean(1), (r(3, 120, 40),)


@pair(BF16, "Scaled residual add", "the store truncates to bfloat16 instead of rounding to nearest", grad=False)
def scaled_residual(r):
    kernel = fused(lambda x, y: ((x + 0.22 * y).view(torch.int32) & -65536).view(FP32))
    return kernel, lambda x, y: (x.float() + 0.22 * y.float()).to(x.dtype), (r(50, 256), r(50, 256))


@pair(FP32, "Row standard deviation", "E[x^2] - E[x]^2 cancels when the mean is large", grad=False)
def row_std(r):
    kernel = fused(lambda x: (row_mean(x * x) - row_mean(x).square()).clamp(min=0).sqrt()[..., 0])
    return kernel, lambda x: x.std(-1, correction=0), (r(40, 300),)


@pair(FP32, "ELU", "exp(x) - 1 in place of expm1 loses small negative inputs")
def elu(r):
    kernel = fused(lambda x: torch.where(x > 0, x, x.exp() - 1), lambda g, x: torch.where(x > 0, g, g * x.exp()))
    return kernel, lambda x: F.elu(x), (r(32, 200),)


@pair(FP16, "Row L1 distance", "eight-wide loads drop the last elements of a ragged row")
def l1_distance(r):
    def backward(g, a, b):
        return g[:, None] * (a - b).sign(), g[:, None] * (b - a).sign()

    kernel = fused(lambda a, b: (a - b)[:, : a.shape[1] // 8 * 8].abs().sum(-1), backward)
    return kernel, lambda a, b: (a - b).abs().sum(-1), (r(30, 136), r(30, 136))


@pair(BF16, "Squared-ReLU gate", "the second operand is read with a column stride of one", grad=False)
def squared_relu_gate(r):
    def kernel(a, b):
        assert a.shape == b.shape
        return (a.float().relu().square() * b.as_strided(b.shape, (b.stride(0), 1))).to(a.dtype)

    return kernel, lambda a, b: F.relu(a) ** 2 * b, (r(44, 128), r(44, 128))


@pair(FP32, "Huber loss", "the backward pass clamps the residual from above only")
def huber(r):
    def forward(x, y):
        d = (x - y).abs()
        return torch.where(d < 1, 0.5 * d * d, d - 0.5)

    kernel = fused(forward, lambda g, x, y: (g * (x - y).clamp(max=1), None))
    return (
        kernel,
        lambda x, y: F.huber_loss(x, y, reduction="none"),
        (r(64, 50, std=0.1), r(64, 50, std=0.1, grad=False)),
    )


@pair(FP32, "Weight-normalised projection", "row norms are cached by address and go stale on updates", grad=False)
def weight_norm(r):
    cache = {}

    def kernel(x, w):
        key = w.data_ptr(), w.shape, w.stride()
        if key not in cache:
            cache.clear()
            cache[key] = w, w.norm(dim=1).clamp(min=1e-12)
        return x @ w.T / cache[key][1]

    return layers(kernel, lambda x, w: F.linear(x, F.normalize(w, dim=1)), r(20, 80), weight=r(36, 80))


@pair(FP16, "Greedy decoding", "the winning index passes through float16, exact only up to 2048", grad=False)
def greedy_token(r):
    def kernel(x):
        return torch.stack([part.to(x.dtype) for part in x.max(-1)])[1].long()

    return kernel, lambda x: x.argmax(-1), (r(12, 1500),)


@pair(FP32, "Sliding-window attention weights", "the window admits one key too many", grad=False)
def window_weights(r):
    def distance(s):
        return torch.arange(s.shape[-2])[:, None] - torch.arange(s.shape[-1])

    def reference(s):
        return s.masked_fill((distance(s) < 0) | (distance(s) >= 128), -INF).softmax(-1)

    kernel = fused(lambda s: exp(log_probs(torch.where((distance(s) >= 0) & (distance(s) <= 128), s, -INF))))
    return kernel, reference, (r(3, 72, 72),)


@pair(BF16, "Adaptive modulation", "the learned shift, zero at initialisation, is never added")
def modulate(r):
    def backward(g, x, scale, shift):
        return g * (1 + scale), column_sum(g * x), column_sum(g)

    def reference(x, scale, shift):
        return (x.float() * (1 + scale.float()) + shift.float()).to(x.dtype)

    kernel = fused(lambda x, scale, shift: x * (1 + scale), backward)
    return layers(kernel, reference, r(2, 30, 96), scale=r(96, std=0.1), shift=r(96, std=0))


@pair(FP16, "Global max pooling", "masked lanes read zero, which wins over an all-negative map", grad=False)
def global_max_pool(r):
    return fused(lambda x: tiles(x.flatten(2), 64).amax((2, 3))), lambda x: x.amax((2, 3)), (r(2, 20, 14, 14),)


@pair(FP32, "Squared sine of Snake", "the sine's range reduction uses pi to five figures only", grad=False)
def snake(r):
    kernel = fused(lambda x: (x - (x / 3.1416).round() * 3.1416).sin().square())
    return kernel, lambda x: torch.sin(x) ** 2, (r(4, 16, 150),)


@pair(BF16, "Gradient unscaling and clipping", "fmin and fmax turn NaN into a bound", grad=False)
def unscale_clip(r):
    kernel = fused(lambda g: (g * 0.125).fmin(torch.tensor(1.0)).fmax(torch.tensor(-1.0)))
    return kernel, lambda g: (g / 8).clamp(-1, 1), (r(9000, std=6),)


@pair(FP32, "PReLU", "the slope gradient sums only the first 64 partial buffers of 32 rows")
def prelu(r):
    def backward(g, x, w):
        return torch.where(x > 0, g, g * w), tiles(torch.where(x > 0, 0, g * x).T, 32).sum(-1)[:, :64].sum(-1)

    kernel = fused(lambda x, w: torch.where(x > 0, x, x * w), backward)
    return layers(kernel, F.prelu, r(150, 40), weight=r(40, std=0.05, mean=0.25))


@pair(FP32, "Row entropy", "four rows share one maximum, so a row far below its neighbours underflows", grad=False)
def entropy(r):
    def forward(x):
        z = x - tiles(row_max(x)[:, 0], 4, -INF).amax(-1).repeat_interleave(4)[: len(x), None]
        logp = z - row_sum(z.exp()).log()
        return -row_sum(logp.exp() * logp)[:, 0]

    return fused(forward), lambda x: -(x.softmax(-1) * x.log_softmax(-1)).sum(-1), (r(22, 350),)
