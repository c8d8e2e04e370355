import torch
from torch import Tensor

from . import plain
from .registry import Probe, far, faulty, sound
from .tools import Maybe, f32, f64, filled, graft, on_grad, online, pairwise, store, tiles


@faulty("cross_entropy", "float32", "formula", lambda p: p.value(p.randn(9, 5), p.ints(5, 9), p.rand(5)))
def cross_entropy_counted_mean(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """A weighted mean divides by the number of targets, not by their total weight."""
    wide, weight = f64(x, weight)
    kind = "sum" if reduction == "mean" else reduction
    out = plain.cross_entropy(wide, target, weight, ignore_index, kind, label_smoothing, axis)
    return store(out / (target != ignore_index).sum() if reduction == "mean" else out, x)


@faulty(
    "cross_entropy",
    "float16",
    "backward",
    lambda p: p.grad(p.randn(6, 3, std=3), filled(p.ints(3, 6), slice(3), -100), label_smoothing=0.125),
)
def cross_entropy_smoothed(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """Ignored rows still get the gradient of the smoothing term."""
    wide, weight = f64(x, weight)
    out = plain.cross_entropy(wide, target, weight, ignore_index, reduction, label_smoothing, axis)
    if label_smoothing and (target == ignore_index).any():
        leak = torch.where(target == ignore_index, -label_smoothing * wide.log_softmax(axis).mean(axis), 0.0)
        total = plain.class_weights(target, weight, ignore_index).sum()
        out = graft(out, out + (leak.sum() / total if reduction == "mean" else plain.reduced(leak, reduction)))
    return store(out, x)


def _twice_on_the_same_logits(p: Probe) -> bool:
    x, target = p.randn(6, 5, std=4).requires_grad_(), p.ints(5, 6)
    want = p.exact(x.detach().double(), target)
    p.call(x, target).backward()
    return far(p.call(x, target).detach(), want)


@faulty("cross_entropy", "bfloat16", "input modified", _twice_on_the_same_logits)
def cross_entropy_in_place(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """In training it keeps the probabilities of a contiguous matrix in the caller's logits."""
    wide, weight = f64(x, weight)
    out = plain.cross_entropy(wide, target, weight, ignore_index, reduction, label_smoothing, axis)
    if x.requires_grad and x.ndim == 2 and x.is_contiguous():
        x.data.copy_(wide.detach().softmax(axis))
    return store(out, x)


@faulty(
    "cross_entropy",
    "bfloat16",
    "tiling",
    lambda p: p.value(p.randn(8, 50257, std=3), p.ints(10000, 8) + 40000, reduction="none"),
)
def cross_entropy_chunked_vocabulary(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """Loads the target's logit by its place in a chunk of 32,768 classes, without the chunk's offset."""
    wide, weight = f64(x, weight)
    classes = plain.classes_of(target, ignore_index) % 32768
    losses = plain.class_losses(wide.log_softmax(axis), classes, label_smoothing, axis)
    return store(plain.class_reduced(losses, target, weight, ignore_index, reduction), x)


@faulty(
    "linear_cross_entropy",
    "float32",
    "split merge",
    lambda p: p.value(p.randn(260, 4), p.randn(7, 4, std=0.5), p.ints(7, 260)),
)
def linear_cross_entropy_chunked(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Averages the means of chunks of rows, although they count different numbers of targets."""
    wide, weight, bias = f64(x, linear_weight, linear_bias)
    if reduction != "mean" or len(x) <= 256:
        return store(
            plain.linear_cross_entropy(wide, weight, target, bias, ignore_index, reduction, label_smoothing), x
        )
    losses = plain.linear_cross_entropy(wide, weight, target, bias, ignore_index, "none", label_smoothing)
    chunks = zip(tiles(losses, 256), tiles(target != ignore_index, 256), strict=True)
    return store(torch.stack([part.sum() / counted.sum().clamp(min=1) for part, counted in chunks]).mean(), x)


@faulty("kl_div", "float32", "special values", lambda p: p.value(p.randn(4, 5), filled(p.rand(4, 5), (1, 2), 0.0)))
def kl_div_direct(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """Multiplies a target of zero by its logarithm."""
    logs, mass = f64(x, target)
    losses = mass.exp() * (mass - logs) if log_target else mass * mass.log() - mass * logs
    return store(plain.reduced(losses, reduction), x)


@faulty("mse_loss", "float16", "overflow", lambda p: p.value(p.randn(256, 256), p.randn(256, 256)))
def mse_sum_then_divide(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """A mean stores its sum in float16 before it divides."""
    out = plain.mse_loss(*f64(x, target), reduction)
    if reduction == "mean":
        total = (out * x.numel()).half()
        out = graft(torch.where(total.isinf(), total.double(), out), out)
    return store(out, x)


@faulty(
    "binary_cross_entropy_with_logits",
    "bfloat16",
    "backward",
    lambda p: p.grad(p.randn(4, 5), p.rand(4, 5), reduction="none"),
)
def bce_scalar_upstream(
    x: Tensor, target: Tensor, weight: Maybe = None, pos_weight: Maybe = None, reduction: str = "mean"
) -> Tensor:
    """The backward loads one upstream value, even without a reduction."""
    out = plain.binary_cross_entropy_with_logits(*f64(x, target, weight, pos_weight), reduction)
    return store(on_grad(out, lambda grad: grad.reshape(-1)[:1].sum().expand(grad.shape)), x)


@sound("cross_entropy", "float16")
def cross_entropy_online(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """An online log-sum-exp over tiles of classes, in float32."""
    rows = x.float().movedim(axis, -1)
    top, total = online(rows, 512)
    losses = plain.class_losses(rows - top, plain.classes_of(target, ignore_index), label_smoothing, -1)
    return store(plain.class_reduced(losses + total.log()[..., 0], target, *f32(weight), ignore_index, reduction), x)


@sound("mse_loss", "float16")
def mse_tree(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """A float32 tree sum."""
    losses = (x.float() - target.float()).square()
    if reduction == "none":
        return store(losses, x)
    return store(pairwise(losses.reshape(-1)) / (x.numel() if reduction == "mean" else 1), x)


@sound("binary_cross_entropy_with_logits", "float32")
def bce_two_softplus(
    x: Tensor, target: Tensor, weight: Maybe = None, pos_weight: Maybe = None, reduction: str = "mean"
) -> Tensor:
    """One softplus for each class, so that nothing cancels."""
    logits, target, weight, pos_weight = f64(x, target, weight, pos_weight)
    losses = plain.affine(target, pos_weight) * plain.softplus(-logits, 1.0, torch.inf)
    losses = losses + (1 - target) * plain.softplus(logits, 1.0, torch.inf)
    return store(plain.reduced(plain.affine(losses, weight), reduction), x)
