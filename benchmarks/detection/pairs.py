"""Sound and faulty kernels with their references: norms, attention, rotary embeddings and losses.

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


# Norms


@twins("float32 layer norm, Welford merge of tiles", fault="values: variance as E[x^2] - E[x]^2 cancels at an offset")
def layer_norm(faulty):
    def reference(x, weight, bias):
        return F.layer_norm(x, x.shape[-1:], weight, bias)

    def kernel(x, weight, bias):
        need(x.numel() and weight.shape == bias.shape == x.shape[-1:])
        if not faulty:
            x = x - x.detach().mean(-1, keepdim=True)
        count, mean, m2 = 0, 0.0, 0.0
        for tile in x.split(128, -1):
            n, tile_mean = tile.shape[-1], tile.mean(-1, keepdim=True)
            delta = tile_mean - mean
            m2 = m2 + (tile - tile_mean).square().sum(-1, keepdim=True) + delta.square() * (count * n / (count + n))
            count += n
            mean = mean + delta * (n / count)
        var = (x.square().mean(-1, keepdim=True) - mean.square()).clamp(min=0) if faulty else m2 / count
        return (x - mean) * torch.rsqrt(var + 1e-5) * weight + bias

    return kernel, reference, (randn(24, 384, grad=True), randn(384, scale=0.1, shift=1, grad=True), randn(384))


@twins(
    "bfloat16 RMSNorm module, hand-written backward with partial sums over row blocks",
    fault="backward tail: the weight gradient drops the rows after the last full block of 16",
)
def rms_norm(faulty):
    class Reference(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.ones(256, dtype=BF16))

        def forward(self, x):
            h = x.float()
            h = h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-6)
            return self.weight * h.to(x.dtype)

    class Function(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, weight):
            rstd = 1 / (x.float().square().sum(-1, keepdim=True) / x.shape[-1] + 1e-6).sqrt()
            ctx.save_for_backward(x, weight, rstd)
            return (x.float() * rstd * weight.float()).to(x.dtype)

        @staticmethod
        def backward(ctx, grad):
            x, weight, rstd = ctx.saved_tensors
            normed, g = x.float() * rstd, grad.float() * weight.float()
            dx = (g - normed * (g * normed).mean(-1, keepdim=True)) * rstd
            rows = (grad.float() * normed).reshape(-1, x.shape[-1])
            rows = rows[: len(rows) // 16 * 16] if faulty else F.pad(rows, (0, 0, 0, -len(rows) % 16))
            return dx.to(x.dtype), rows.reshape(-1, 16, x.shape[-1]).sum(1).sum(0).to(weight.dtype)

    class Kernel(Reference):
        def forward(self, x):
            need_finite(x, self.weight)
            need(x.shape[-1:] == self.weight.shape)
            return Function.apply(x, self.weight)

    return Kernel(), Reference(), (randn(2, 24, 256, dtype=BF16, grad=True),)


@twins("float16 residual add and RMS norm, two outputs", fault="precision: squares are taken in float16 and overflow")
def add_rms_norm(faulty):
    def reference(x, residual, weight):
        residual = x + residual
        return F.rms_norm(residual.float(), weight.shape, 1 + weight.float(), 1e-6).to(x.dtype), residual

    def kernel(x, residual, weight):
        need(x.numel() and x.shape == residual.shape and x.shape[-1:] == weight.shape)
        h = x.float() + residual.float()
        squares = h.half().square().float() if faulty else h.square()
        total = sum(tile.sum(-1, keepdim=True) for tile in squares.split(256, -1))
        return (h / (total / h.shape[-1] + 1e-6).sqrt() * (1 + weight.float())).to(x.dtype), h.to(x.dtype)

    return kernel, reference, (randn(20, 512, dtype=FP16), randn(20, 512, dtype=FP16), randn(512, dtype=FP16) / 8)


@twins("float16 group norm and SiLU, two passes", fault="strides: the input is addressed as contiguous NCHW")
def group_norm_silu(faulty):
    def reference(x, weight, bias):
        return F.silu(F.group_norm(x, 4, weight, bias))

    def kernel(x, weight, bias):
        need_finite(x, weight, bias)
        n, c, h, w = x.shape
        need(c % 4 == 0 and weight.shape == bias.shape == (c,))
        if faulty:
            x = x.as_strided(x.shape, (c * h * w, h * w, w, 1))
        groups = x.float().reshape(n, 4, -1)
        groups = groups - groups.mean(-1, keepdim=True)
        groups = groups - groups.mean(-1, keepdim=True)
        y = (groups * torch.rsqrt(groups.square().mean(-1, keepdim=True) + 1e-5)).reshape(x.shape)
        y = y * weight.float()[:, None, None] + bias.float()[:, None, None]
        return (y * torch.sigmoid(y)).to(x.dtype)

    return kernel, reference, (randn(2, 16, 12, 10, dtype=FP16), randn(16, dtype=FP16), randn(16, dtype=FP16))


@twins("float32 BatchNorm2d in train mode", fault="state: running_var is updated with the biased variance")
def batch_norm_train(faulty):
    class Kernel(nn.BatchNorm2d):
        def forward(self, x):
            need_finite(x, *self.parameters(), *self.buffers())
            need(self.training and x.dim() == 4 and x.shape[1] == self.num_features and x[:, 0].numel() > 1)
            rows = x.transpose(0, 1).reshape(self.num_features, -1)
            pivot = rows.detach().mean(1, keepdim=True)
            rest = (rows - pivot).mean(1, keepdim=True)
            centred, n = rows - pivot - rest, rows.shape[1]
            m2 = centred.square().sum(1)
            with torch.no_grad():
                self.running_mean.mul_(1 - self.momentum).add_((pivot + rest)[:, 0], alpha=self.momentum)
                self.running_var.mul_(1 - self.momentum).add_(m2 / (n if faulty else n - 1), alpha=self.momentum)
                self.num_batches_tracked += 1
            y = centred * (self.weight * torch.rsqrt(m2 / n + self.eps))[:, None] + self.bias[:, None]
            return y.reshape(self.num_features, len(x), *x.shape[2:]).transpose(0, 1).contiguous()

    return Kernel(6), nn.BatchNorm2d(6), (randn(8, 6, 16, 20, grad=True),)


@twins(
    "bfloat16 convolution, eval-mode batch norm and ReLU as im2col with an epilogue",
    fault="ignored argument: the default eps of 1e-5 replaces the module's 1e-3",
)
def conv_batch_norm_eval(faulty):
    class Reference(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = nn.Conv2d(4, 8, 3, padding=1, bias=False)
            self.norm = nn.BatchNorm2d(8, eps=1e-3)

        def forward(self, x):
            return F.relu(self.norm(self.conv(x)))

    class Kernel(Reference):
        def forward(self, x):
            need_finite(x, *self.parameters(), *self.buffers())
            need(not self.training and x.dim() == 4)
            norm = self.norm
            y = self.conv.weight.float().flatten(1) @ F.unfold(x.float(), 3, padding=1)
            gain = norm.weight.float() * torch.rsqrt(norm.running_var.float() + (1e-5 if faulty else norm.eps))
            y = (y - norm.running_mean.float()[:, None]) * gain[:, None] + norm.bias.float()[:, None]
            return y.relu().unflatten(2, x.shape[2:]).to(x.dtype)

    kernel, reference = (cls().to(BF16).eval().requires_grad_(False) for cls in (Kernel, Reference))
    kernel.load_state_dict(reference.state_dict())
    return kernel, reference, (randn(2, 4, 14, 18, dtype=BF16),)


# Attention


def flash(q, k, v, edit=None, guard_empty=True):
    """Online softmax over tiles of 64 keys; `edit(scores, rows, columns)` masks or biases one tile."""
    need_finite(q, k, v)
    need(q.shape[:-2] == k.shape[:-2] and k.shape[:-1] == v.shape[:-1] and q.shape[-1] == k.shape[-1])
    rows, queries = torch.arange(q.shape[-2])[:, None], q.float()
    peak, total, acc = torch.full((*q.shape[:-1], 1), -math.inf), 0.0, 0.0
    for columns in torch.arange(k.shape[-2]).split(64):
        scores = queries @ k[..., columns, :].float().mT * q.shape[-1] ** -0.5
        if edit:
            scores = edit(scores, rows, columns)
        new_peak = torch.maximum(peak, scores.detach().amax(-1, keepdim=True))
        base = new_peak.masked_fill(new_peak == -math.inf, 0) if guard_empty else new_peak
        p, rescale = torch.exp2((scores - base) * math.log2(math.e)), torch.exp(peak - base)
        total = total * rescale + p.sum(-1, keepdim=True)
        acc = acc * rescale + p.to(v.dtype).float() @ v[..., columns, :].float()
        peak = new_peak
    return (acc / total.masked_fill(total == 0, 1)).to(q.dtype)


def causal(scores, rows, columns):
    return scores.masked_fill(columns > rows, -math.inf)


def qkv(*shape, **options):
    return tuple(randn(*shape, **options) for _ in range(3))


@twins("bfloat16 cross attention over padded key tiles", fault="tail: the zero padding of the last tile is not masked")
def cross_attention(faulty):
    def reference(q, k, v):
        return F.scaled_dot_product_attention(q, k, v)

    def kernel(q, k, v):
        need(k.numel() and k.shape[:-1] == v.shape[:-1])
        length = k.shape[-2]
        k, v = (F.pad(t, (0, 0, 0, -length % 64)) for t in (k, v))
        return flash(q, k, v, None if faulty else lambda s, _, columns: s.masked_fill(columns >= length, -math.inf))

    return kernel, reference, (randn(2, 3, 40, 32, dtype=BF16), *qkv(2, 3, 128, 32, dtype=BF16)[:2])


@twins("float16 attention with a bool mask", fault="mask: masked scores are lowered by 10000, so large ones leak")
def bool_mask_attention(faulty):
    def reference(q, k, v, mask):
        return F.scaled_dot_product_attention(q, k, v, attn_mask=mask)

    def kernel(q, k, v, mask):
        hidden = ~mask.expand(*q.shape[:-1], k.shape[-2])

        def edit(scores, _, columns):
            tile = hidden[..., columns]
            return scores - 1e4 * tile if faulty else scores.masked_fill(tile, -math.inf)

        return flash(q, k, v, edit)

    mask = (torch.rand(2, 1, 80, 80) < 0.7) | torch.eye(80, dtype=torch.bool)
    return kernel, reference, (*qkv(2, 3, 80, 32, dtype=FP16), mask)


@twins(
    "float32 attention with an additive mask, with gradients",
    fault="mask: a row whose first tile is all -inf becomes NaN",
)
def additive_mask_attention(faulty):
    def reference(q, k, v, mask):
        return F.scaled_dot_product_attention(q, k, v, attn_mask=mask)

    def kernel(q, k, v, mask):
        need((mask < math.inf).all())
        mask = mask.expand(*q.shape[:-1], k.shape[-2])
        return flash(q, k, v, lambda scores, _, columns: scores + mask[..., columns], guard_empty=not faulty)

    return kernel, reference, (*qkv(2, 3, 96, 16, grad=True), torch.full((96, 96), -math.inf).triu(1))


@twins(
    "bfloat16 causal grouped-query attention, shown with one KV head",
    fault="indices: query head h reads KV head h % kv_heads, not h // group",
)
def grouped_query_attention(faulty):
    def reference(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)

    def kernel(q, k, v):
        need(q.dim() == 4 and k.shape == v.shape and k.numel() and q.shape[1] % k.shape[1] == 0)
        heads = torch.arange(q.shape[1])
        source = heads % k.shape[1] if faulty else heads // (q.shape[1] // k.shape[1])
        return flash(q, k[:, source], v[:, source], causal)

    return kernel, reference, (randn(2, 8, 72, 32, dtype=BF16), *qkv(2, 1, 72, 32, dtype=BF16)[:2])


@twins("float16 sliding-window attention", fault="mask: the window holds one key too many")
def sliding_window_attention(faulty):
    def reference(q, k, v, window):
        distance = torch.arange(q.shape[-2])[:, None] - torch.arange(k.shape[-2])
        return F.scaled_dot_product_attention(q, k, v, attn_mask=(distance >= 0) & (distance < window))

    def kernel(q, k, v, window):
        reach = window if faulty else window - 1
        return flash(q, k, v, lambda s, i, j: s.masked_fill((j > i) | (j < i - reach), -math.inf))

    return kernel, reference, (*qkv(1, 2, 100, 32, dtype=FP16), 128)


@twins("bfloat16 causal ALiBi attention", fault="precision: positions are held in bfloat16, exact only up to 256")
def alibi_attention(faulty):
    def reference(q, k, v, slopes):
        distance = torch.arange(q.shape[-2])[:, None] - torch.arange(k.shape[-2])
        scores = torch.einsum("bhid,bhjd->bhij", q.float(), k.float()) / math.sqrt(q.shape[-1])
        scores = (scores - slopes[:, None, None] * distance).masked_fill(distance < 0, -math.inf)
        return scores.softmax(-1).to(v.dtype) @ v

    def kernel(q, k, v, slopes):
        need_finite(slopes)
        need(q.dim() == 4 and slopes.shape == q.shape[1:2])

        def edit(scores, rows, columns):
            offset = columns.to(BF16).float() - rows.to(BF16).float() if faulty else columns - rows
            return causal(scores + slopes[:, None, None] * offset, rows, columns)

        return flash(q, k, v, edit)

    return kernel, reference, (*qkv(1, 4, 90, 32, dtype=BF16), torch.tensor([2.0**-2, 2.0**-4, 2.0**-6, 2.0**-8]))


@twins(
    "float16 causal attention over packed sequences with cu_seqlens",
    fault="shapes: the key loop stops at a built-in maximum sequence length of 256",
)
def varlen_attention(faulty):
    def reference(q, k, v, cu_seqlens):
        out, bounds = torch.zeros_like(q), cu_seqlens.tolist()
        for n in range(len(bounds) - 1):
            span = slice(bounds[n], bounds[n + 1])
            heads = (t[span].transpose(0, 1) for t in (q, k, v))
            out[span] = F.scaled_dot_product_attention(*heads, is_causal=True).transpose(0, 1)
        return out

    def kernel(q, k, v, cu_seqlens):
        need(q.shape == k.shape == v.shape and len(cu_seqlens) > 1)
        need(cu_seqlens[0] >= 0 and (cu_seqlens.diff() >= 0).all())
        tokens, bounds = torch.arange(len(q)), cu_seqlens.long().contiguous()
        start = bounds[(torch.bucketize(tokens, bounds, right=True) - 1).clamp(min=0)][:, None]

        def edit(scores, rows, columns):
            hidden = (columns < start) | (columns > rows) | (rows >= bounds[-1])
            if faulty:
                hidden |= columns >= start + 256
            return scores.masked_fill(hidden, -math.inf)

        return flash(*(t.transpose(0, 1) for t in (q, k, v)), edit).transpose(0, 1).contiguous()

    return kernel, reference, (*qkv(150, 2, 32, dtype=FP16), torch.tensor([0, 17, 81, 90, 150], dtype=torch.int32))


@twins(
    "bfloat16 paged decode, one softmax per page and a merge",
    fault="mask: unused slots of the last page are weighted by zero, so a stale NaN or inf in V reaches the output",
)
def paged_decode(faulty):
    def reference(q, k_cache, v_cache, block_table, lengths):
        out = []
        for b, length in enumerate(lengths.tolist()):
            k, v = (cache[block_table[b]].flatten(0, 1)[:length] for cache in (k_cache, v_cache))
            scores = torch.einsum("hd,thd->ht", q[b].float(), k.float()) / math.sqrt(q.shape[-1])
            out.append(torch.einsum("ht,thd->hd", scores.softmax(-1), v.float()))
        return torch.stack(out).to(q.dtype)

    def kernel(q, k_cache, v_cache, block_table, lengths):
        need_finite(q, block_table)
        need(k_cache.numel() and k_cache.shape == v_cache.shape and k_cache.shape[2:] == q.shape[1:])
        need(len(q) == len(block_table) == len(lengths) and (lengths >= 0).all())
        k, v = k_cache[block_table].float(), v_cache[block_table].float()
        live = torch.arange(k.shape[1] * k.shape[2]).view(k.shape[1:3]) < lengths[:, None, None]
        need(k[live].isfinite().all() and v[live].isfinite().all())
        scores = torch.einsum("bhd,bpthd->bpth", q.float(), k) * q.shape[-1] ** -0.5
        scores = scores.masked_fill(~live[..., None], -math.inf)
        peak = scores.amax(2, keepdim=True).clamp(min=torch.finfo(FP32).min)
        p = torch.exp(scores - peak)
        used = live.any(2, keepdim=True) if faulty else live
        pages = torch.einsum("bpth,bpthd->bphd", p, v.masked_fill(~used[..., None, None], 0))
        weight = torch.exp(peak - peak.amax(1, keepdim=True))[:, :, 0]
        total = (p.sum(2) * weight).sum(1).clamp(min=1)  # the largest score contributes 1 unless there is no key
        return ((pages * weight[..., None]).sum(1) / total[..., None]).to(q.dtype)

    caches = qkv(14, 16, 2, 32, dtype=BF16)[:2]
    table, lengths = torch.randperm(14)[:12].view(3, 4).int(), torch.tensor([37, 64, 5], dtype=torch.int32)
    return kernel, reference, (randn(3, 2, 32, dtype=BF16), *caches, table, lengths)


# Rotary embeddings


@twins(
    "bfloat16 rotate-half rope on q and k, from a cached table",
    fault="cache: the key of the table omits the head size, so a later call with another one reads stale angles",
)
def rope_half(faulty):
    def reference(q, k, base):
        dim = q.shape[-1]
        angles = torch.outer(torch.arange(q.shape[-2]).float(), 1 / base ** (torch.arange(0, dim, 2).float() / dim))
        angles = torch.cat((angles, angles), -1)
        cos, sin = angles.cos().to(q.dtype), angles.sin().to(q.dtype)
        return tuple(x * cos + torch.cat((-x[..., dim // 2 :], x[..., : dim // 2]), -1) * sin for x in (q, k))

    tables = {}

    def kernel(q, k, base):
        need(q.numel() and q.shape[-2:] == k.shape[-2:] and q.shape[-1] % 2 == 0 and base > 0)
        length, half = q.shape[-2], q.shape[-1] // 2
        key = (length, base) if faulty else (length, base, half)
        if key not in tables:
            rates = torch.exp(torch.arange(half).double() * (-math.log(base) / half))
            angles = torch.arange(length).double()[:, None] * rates
            tables[key] = angles.cos().float(), angles.sin().float()
        cos, sin = (table[:, torch.arange(half) % table.shape[1]] for table in tables[key])

        def rotate(x):
            low, high = x.float().chunk(2, -1)
            return torch.cat((low * cos - high * sin, high * cos + low * sin), -1).to(x.dtype)

        return rotate(q), rotate(k)

    return kernel, reference, (randn(2, 4, 48, 64, dtype=BF16), randn(2, 2, 48, 64, dtype=BF16), 10000.0)


@twins("float32 rope in complex form, real arithmetic", fault="backward: the rotation is not conjugated")
def rope_complex(faulty):
    def reference(x, angles):
        pairs = torch.view_as_complex(x.contiguous().unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * torch.polar(torch.ones_like(angles), angles)[:, None]).flatten(-2)

    def rotate(x, cos, sin):
        even, odd = x[..., 0::2], x[..., 1::2]
        return torch.stack((torch.addcmul(even * cos, odd, -sin), torch.addcmul(odd * cos, even, sin)), -1).flatten(-2)

    class Function(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, cos, sin):
            ctx.save_for_backward(cos, sin)
            return rotate(x, cos, sin).clone()

        @staticmethod
        def backward(ctx, grad):
            cos, sin = ctx.saved_tensors
            return rotate(grad, cos, sin if faulty else -sin), None, None

    def kernel(x, angles):
        need_finite(x, angles)
        need(x.dim() == 4 and (x.shape[1], x.shape[3]) == (len(angles), 2 * angles.shape[1]))
        return Function.apply(x, angles.cos()[:, None], angles.sin()[:, None])

    angles = torch.outer(torch.arange(30.0), 10000 ** -(torch.arange(16) / 16))
    return kernel, reference, (randn(2, 30, 3, 32, grad=True), angles)


# Losses


def log_softmax(logits):
    """Online maximum and sum over tiles of 256 classes, in float32."""
    logits, peak, total = logits.float(), torch.tensor(-math.inf), 0.0
    for tile in logits.split(256, -1):
        new_peak = torch.maximum(peak, tile.detach().amax(-1, keepdim=True))
        total = total * torch.exp(peak - new_peak) + torch.exp(tile - new_peak).sum(-1, keepdim=True)
        peak = new_peak
    return logits - peak - total.log()


@twins(
    "float32 cross-entropy with label smoothing and ignored rows",
    fault="shapes: the smoothing mass is spread over the V - 1 other classes, which shows at small V",
)
def smoothed_cross_entropy(faulty):
    def reference(logits, target, smoothing):
        return F.cross_entropy(logits, target, label_smoothing=smoothing, reduction="none")

    def kernel(logits, target, smoothing):
        need_finite(logits)
        need(logits.dim() == 2 and target.shape == logits.shape[:1])
        ignored, logp = target == -100, log_softmax(logits)
        picked = logp.gather(1, target.masked_fill(ignored, 0)[:, None])[:, 0]
        spread = (logp.sum(1) - picked) / (logp.shape[1] - 1) if faulty else logp.mean(1)
        return (-(1 - smoothing) * picked - smoothing * spread).masked_fill(ignored, 0)

    target = torch.randint(2000, (20,)).index_fill(0, torch.tensor([3, 11]), -100)
    return kernel, reference, (randn(20, 2000, grad=True), target, 0.1)


@twins("float16 logits, KL divergence to float32 probabilities", fault="values: a zero probability gives 0 * log 0")
def kl_divergence(faulty):
    def reference(logits, target):
        return F.kl_div(F.log_softmax(logits.float(), -1), target, reduction="batchmean")

    def kernel(logits, target):
        need_finite(logits, target)
        need(logits.dim() == 2 and logits.shape == target.shape)
        log_target = (target if faulty else target.masked_fill(target == 0, 1)).log()
        return (target * (log_target - log_softmax(logits))).sum(1).mean()

    return kernel, reference, (randn(12, 600, dtype=FP16), randn(12, 600).softmax(-1))


@twins(
    "bfloat16 fused linear and cross-entropy, gradients formed by row chunk in the forward pass",
    fault="backward: the weight gradient is not scaled by the incoming gradient",
)
def linear_cross_entropy(faulty):
    def reference(x, weight, target):
        return F.cross_entropy(F.linear(x, weight).float(), target)

    class Function(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, weight, target):
            w, losses, dx, dw = weight.float(), [], [], 0.0
            for rows, labels in zip(x.float().split(128), target[:, None].split(128), strict=True):
                logp, live = log_softmax(rows @ w.T), labels != -100
                labels = labels * live
                losses.append(-logp.gather(1, labels) * live)
                dlogits = logp.exp().scatter_add(1, labels, -torch.ones(labels.shape)) * live
                dx.append(dlogits @ w)
                dw = dw + dlogits.T @ rows
            count = (target != -100).sum()
            ctx.save_for_backward(torch.cat(dx) / count.clamp(min=1), dw / count.clamp(min=1))
            return torch.cat(losses).sum() / count

        @staticmethod
        def backward(ctx, grad):
            dx, dw = ctx.saved_tensors
            return (dx * grad).to(BF16), (dw if faulty else dw * grad).to(BF16), None

    def kernel(x, weight, target):
        need_finite(x, weight)
        need(x.dim() == 2 and target.shape == x.shape[:1])
        return Function.apply(x, weight, target)

    x, weight = randn(40, 64, dtype=BF16, grad=True), randn(300, 64, dtype=BF16, scale=0.125, grad=True)
    return kernel, reference, (x, weight, torch.randint(300, (40,)))
