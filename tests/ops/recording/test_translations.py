"""A recorded call means what its spec means: torch's result is the reference's, on the operands as they were mapped."""

import math
import os
import warnings

import numpy as np
import pytest

from optest.ops.leaves import nested
from optest.ops.specs.suites import library
from optest.run.replay.cases import stage
from optest.run.replay.model import Call, Unmapped
from optest.run.replay.recorded import read_recorded

torch = pytest.importorskip("torch")

from optest.ops.recording.describing import Scribe  # noqa: E402
from optest.ops.recording.watching import Recorder  # noqa: E402

# Every tensor starts at the start of one of these, so its shape and strides give its values.
RNG = np.random.default_rng(0)
FLOATS = RNG.uniform(0.1, 0.9, 10_000)
STORAGE = {
    "float64": FLOATS,
    "float32": FLOATS.astype(np.float32),
    "int64": RNG.integers(0, 3, 10_000),
    "bool": RNG.random(10_000) < 0.6,
}

MAPPED = """
add: x + y | x + 2 | 2.5 + x | x.add(y, alpha=1) | torch.add(input=x, other=y) | x.add_(y) | x.T + t(4, 3)
add_scaled: x.add(y, alpha=2)
subtract: x - y | 1 - x | torch.sub(x, y, alpha=3) | torch.subtract(x, 2)
multiply: x * y | x.mul_(0.5) | torch.multiply(x, y) | torch.mul(x, y, out=torch.empty_like(x)) | i(3) * 2
divide: x / y | 2 / x | torch.true_divide(x, 3) | torch.div(x, y, rounding_mode=None)
floor_divide: x // 0.25 | torch.div(x, 0.25, rounding_mode='floor')
remainder: x % 0.25
pow: x ** 2 | 2 ** x | x.pow(y) | torch.pow(2, x)
neg: -x
abs: abs(x)
equal: x == y | x.eq(1)
greater: x > 0.5
less: x < y
bitwise_and: b(3) & b(2, 3)
acos: x.arccos()
sigmoid: torch.special.expit(x) | F.sigmoid(x)
round: x.round() | torch.round(x, decimals=1)
clip_by_tensors: x.clamp(y, y)
clip: x.clamp(0.3, 0.6) | x.clamp(max=0.5) | x.clamp_min(0.5) | x.clamp_max(0.5)
where: torch.where(b(3, 4), x, y) | x.where(b(3, 4), y) | torch.where(b(3, 4), x, 0.0)
lerp: x.lerp(y, 0.25)
masked_fill: x.masked_fill(b(4), -math.inf)
maximum: torch.max(x, y)
cast: i(3).to(torch.float64) | x.float() | x.to('cpu', torch.float32) | i(3).to(x) | i(3).type_as(x) | b(3).long()
relu: F.relu(x, inplace=True) | x.relu() | nn.ReLU()(x) | torch.ops.aten.relu.default(x) | torch.ops.aten.relu(x)
gelu: F.gelu(x) | nn.GELU('tanh')(x)
silu: nn.SiLU(inplace=True)(x)
leaky_relu: F.leaky_relu(x, 0.2)
hardtanh: nn.ReLU6()(x)
log_sigmoid: F.logsigmoid(x)
softplus: F.softplus(x, beta=2)
glu: F.glu(x)
softmax: x.softmax(0) | F.softmax(x, dim=-1) | F.softmax(t(2, 3, 4)) | F.softmax(x) | torch.softmax(x, axis=1)
log_softmax: nn.LogSoftmax(0)(x) | x.float().log_softmax(0, dtype=torch.float64)
sum: x.sum() | x.sum(0) | x.sum((0, 1), keepdim=True) | x.sum(dim=[]) | x.sum(axis=1, keepdims=True) | i(5).sum()
mean: x.mean() | x.mean(-1, True) | t(2, 3, 4).mean((1, 2))
prod: x.prod() | x.prod(1)
max: x.max() | x.amax(1) | x.amax()
min: torch.min(x)
argmax: x.argmax() | x.argmax(dim=1, keepdim=True)
var: x.var() | x.var(False) | x.var(1) | x.var(0, unbiased=False) | x.var(1, correction=0) | x.var(1, False, True)
std: x.std(0, keepdim=True)
logsumexp: x.logsumexp(0)
vector_norm: x.norm() | x.norm(1, dim=0) | torch.linalg.vector_norm(x, math.inf, dim=1) | torch.norm(x, dim=(0, 1))
all: b(3, 4).all() | b(3, 4).all(1)
cumsum: x.cumsum(0)
sort: x.sort() | x.sort(dim=0, descending=True, stable=True)
argsort: x.argsort(0)
topk: x.topk(2) | x.topk(2, 0, False)
matmul: x @ t(4, 5) | t(2, 3, 4) @ t(4) | x.mm(x.T) | torch.mv(x, t(4))
bmm: torch.bmm(t(2, 3, 4), t(2, 5, 4).mT)
addmm: torch.addmm(t(5), x, t(4, 5), beta=0.5)
dot: t(3).dot(t(3))
outer: torch.outer(t(3), t(4))
einsum: torch.einsum('bhd, bkd -> bhk', t(2, 3, 4), t(2, 5, 4)) | torch.einsum('ij->j', [x])
einsum: torch.einsum('zj,ja', x, t(4, 5))
linear: F.linear(x, t(5, 4), t(5)) | F.linear(t(2, 3, 4), t(4, 4)) | F.linear(x, t(4, 5).T)
fused_linear_activation: torch._addmm_activation(t(5), x, t(4, 5))
layer_norm: F.layer_norm(x, (4,), t(4), t(4), 0.1) | torch.layer_norm(x, [4])
rms_norm: F.rms_norm(x, [4]) | F.rms_norm(x, [4], t(4), 0.5)
batch_norm: F.batch_norm(image, t(4), t(4), t(4), t(4)) | F.batch_norm(x, t(4), t(4), training=True, momentum=0.0)
group_norm: F.group_norm(image, 2, t(4), t(4))
instance_norm: nn.InstanceNorm2d(4)(image)
normalize: F.normalize(x)
embedding_max_norm: F.embedding(i(2), x, max_norm=9.0)
embedding: F.embedding(i(2, 5), x)
dropout_nd: F.dropout(x, 0.3, training=False) | torch.dropout(x, 0.3, False)
attention: sdpa(q, q, q) | sdpa(q, q, q, is_causal=True, scale=0.5) | sdpa(q, k, k, enable_gqa=True)
conv1d: F.conv1d(t(2, 4, 9), t(3, 4, 2), None, (2,), (1,))
conv2d: F.conv2d(image, t(6, 2, 3, 3), t(6), (2, 1), (1, 1), (1, 1), 2) | F.conv2d(image, t(2, 4, 3, 3), padding='same')
conv2d_transpose: F.conv_transpose2d(image, t(4, 2, 3, 3), None, (2, 2), (1, 1), (1, 1))
max_pool2d_with_index: nn.MaxPool2d(2)(image) | F.max_pool2d(image, 3, 2, 1, return_indices=True)
max_pool2d_with_index: torch.max_pool2d(image, 2) | F.max_pool2d(image, (2, 3), ceil_mode=True)
avg_pool2d: F.avg_pool2d(image, 2) | nn.AvgPool2d(3, 2, 1, count_include_pad=False)(image)
pool3d: F.avg_pool3d(t(1, 2, 4, 4, 4), 2, 1, 1, count_include_pad=False)
adaptive_avg_pool2d: nn.AdaptiveAvgPool2d(1)(image) | F.adaptive_avg_pool2d(image, (2, 3))
upsample: nn.Upsample(scale_factor=2)(image) | F.interpolate(image, 9, mode='bilinear', align_corners=True)
linear_interp: F.interpolate(t(2, 3, 4), 7, mode='linear')
pad: F.pad(x, (1, 2)) | F.pad(image, (1, 1, 2, 0), 'reflect') | F.pad(x, (0, 1, 1, 0), value=3.0)
soft_cross_entropy: F.cross_entropy(x, x)
cross_entropy: F.cross_entropy(x, i(3)) | nn.CrossEntropyLoss(ignore_index=1, label_smoothing=0.1)(t(2, 3, 4), i(2, 4))
nll_loss: F.nll_loss(x, i(3), reduction='sum')
mse_loss: nn.MSELoss()(x, t(4, 3).T)
smooth_l1_loss: F.smooth_l1_loss(x, t(4, 3).T, beta=0.2)
binary_cross_entropy_with_logits: nn.BCEWithLogitsLoss()(x, t(4, 3).T)
reshape: x.view(-1) | x.view(2, 6) | x.reshape((6, 2)) | x.T.reshape(12) | image.flatten(1) | x.unsqueeze(-1)
reshape: x.unflatten(-1, (2, -1)) | x.view_as(t(12)) | torch.flatten(image, 1, 2)
squeeze: t(1, 3, 1).squeeze() | t(1, 3, 1).squeeze(-1) | x.squeeze(0)
transpose: x.t() | image.transpose(1, -1) | image.permute(0, 2, 3, 1) | image.permute(0, -1, 1, 2)
assign: x.T.contiguous() | x.clone()
expand_as: t(3, 1).expand(2, -1, 4) | y.expand_as(x)
tile: x.repeat(2, 1, 2)
flip: x.flip(0) | torch.flip(x, (0, 1))
roll: x.roll(1) | x.roll((1, 2), (0, 1)) | x.roll(1, 0)
tril: x.tril(-1)
concat: torch.cat([x, t(2, 4)]) | torch.concat((x, x, x), dim=-1) | torch.cat([image, image], 1)
stack: torch.stack([x, x], 1)
split: x.split(3, 1) | torch.split(x, [1, 2]) | x.chunk(2) | x.split([1, 3], dim=-1) | torch.split(x, 2)
split_with_num: x.chunk(2, -1)
unbind: x.unbind(1)
slice: x[1:] | image[..., :2] | image[:, 1:-1, :, 2:] | x[:]
gather: x[1] | x[:, -1] | x.select(1, 2)
index_select: x[i(5)] | x[:, i(2)] | x.index_select(1, i(2))
masked_select: x[b(3, 4)]
take_along_axis: x.gather(1, i(3, 2))
full: torch.zeros(2, 3) | torch.ones((2,), dtype=torch.int64) | torch.full((2,), 1.5) | torch.ones_like(x)
full: x.new_zeros(2) | torch.zeros_like(x, dtype=torch.bool)
fill: x.fill_(2) | x.zero_()
det: torch.linalg.det(t(3, 3)) | t(3, 3).det()
equal_all: torch.equal(x, x)
"""

REFUSED = {
    "torch.div(x, y, rounding_mode='trunc')": "trunc",
    "i(3) * 0.5": "Python float",
    "x.max(0)": "no spec",
    "x.view(torch.int64)": "no spec",
    "x.scatter(1, i(3, 2), x)": "no spec",
    "x[::2]": "no spec",
    "x[[0, 1]]": "no spec",
    "torch.where(b(3))": "no spec",
    "torch.add(x, y, out=x.float())": "argument out",
    "F.cross_entropy(x, i(3), size_average=False)": "argument size_average",
    "F.interpolate(image, 3, mode='bilinear', antialias=True)": "argument antialias",
    "F.interpolate(image, 3, mode='nearest-exact')": "no mode",
    "F.instance_norm(image, t(4), t(4), use_input_stats=False)": "argument running_mean",
    "sdpa(q, q, q, dropout_p=0.1)": "argument dropout_p",
    "sdpa(q, q, q, t(5, 5))": "boolean mask",
    "sdpa(q, q, t(2, 4, 5, 2))": "one width",
    "x.to_sparse() * 2": "sparse_coo",
    "x.to(torch.complex32)": "no dtype",
    "F.softsign(x)": "no spec for torch.nn.functional.softsign",
}


class Lines(list):
    add = list.append
    folder = os.devnull  # so a readout in one test does not reach the next

    def lose(self):
        raise AssertionError("the recorder lost a call")


def maker(dtype):
    return lambda *shape: torch.tensor(STORAGE[dtype][: math.prod(shape)].reshape(shape))


def last_call(expression):
    """What the expression gives, and its last recorded call as the library reads it."""
    t, lines = maker("float64"), Lines()
    scope = {"t": t, "i": maker("int64"), "b": maker("bool"), "x": t(3, 4), "y": t(4), "image": t(2, 4, 6, 7)}
    scope |= {"q": t(2, 4, 5, 3), "k": t(2, 2, 6, 3), "sdpa": torch.nn.functional.scaled_dot_product_attention}
    scope |= {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "math": math}
    scribe = Scribe(lines)
    with warnings.catch_warnings(action="ignore"), Recorder(scribe):
        result = eval(expression, scope)
    return result, read_recorded(1, lines[-1], library())


def values(operand):
    if operand.values is not None:
        return np.broadcast_to(np.asarray(operand.values, operand.dtype), operand.shape)
    storage = STORAGE[operand.dtype]
    if operand.strides is None:
        return storage[: math.prod(operand.shape)].reshape(operand.shape).copy()
    return np.lib.stride_tricks.as_strided(
        storage, operand.shape, [each * storage.itemsize for each in operand.strides]
    )


def members(result):
    return [each for part in result for each in members(part)] if isinstance(result, list | tuple) else [result]


@pytest.mark.parametrize(
    ("op", "expression"),
    [
        (op, expression)
        for op, _, expressions in (line.partition(": ") for line in MAPPED.strip().splitlines())
        for expression in expressions.split(" | ")
    ],
)
def test_the_reference_gives_what_torch_gave(op, expression):
    result, call = last_call(expression)
    assert isinstance(call, Call), call
    staged = stage(call)
    assert (call.op.name, staged.caveats, staged.invalid) == (op, (), "")
    inputs = dict.fromkeys(call.op.inputs) | nested({leaf: values(each) for leaf, each in call.operands.items()})
    scope = {**staged.case.dims, **staged.case.attrs, **inputs, "dtype": staged.dtype, "rng": RNG}
    for got, expected in zip(members(result), members(call.op.reference.evaluate(scope)), strict=False):
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(np.asarray(got, float), np.asarray(expected, float), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(("expression", "reason"), REFUSED.items())
def test_what_the_spec_cannot_say_is_refused(expression, reason):
    _, call = last_call(expression)
    assert isinstance(call, Unmapped), call
    assert reason in call.reason


def test_only_tensors_that_gradients_reach_are_differentiated():
    assert last_call("F.linear(x, t(5, 4).requires_grad_(), t(5))")[1].wrt == ("weight",)
    assert last_call("torch.no_grad()(F.linear)(x, t(5, 4).requires_grad_())")[1].wrt == ()


def test_autocast_gives_the_dtype_that_the_kernel_got():
    _, call = last_call("torch.autocast('cpu', torch.bfloat16)(F.linear)(x.float(), t(5, 4).float())")
    assert {each.dtype for each in call.operands.values()} == {"bfloat16"}


def test_several_normalised_axes_become_one():
    _, call = last_call("F.layer_norm(t(2, 3, 4), (3, 4), x)")
    assert {leaf: each.shape for leaf, each in call.operands.items()} == {"x": (2, 12), "weight": (12,)}


def test_narrow_integers_are_widened_before_a_sum():
    assert last_call("i(3).to(torch.int8).sum()")[1].operands["x"].dtype == "int64"


def test_strides_are_kept():
    _, call = last_call("image.contiguous(memory_format=torch.channels_last).relu()")
    assert call.operands["x"].strides == (168, 1, 28, 4)


def test_a_boolean_mask_hides_some_keys_and_no_row():
    _, call = last_call("sdpa(q, q, q, b(2, 1, 5, 5))")
    mask = values(call.operands["attn_mask"])
    assert mask.shape == (2, 1, 5, 5) and mask.any(-1).all() and not mask.all()
