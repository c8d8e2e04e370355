"""The APIs that no spec's kernel calls plainly, and the numbers to put in a tensor that stands for an attr."""

_F, _FUSED = "paddle.nn.functional", "paddle.incubate.nn.functional"
_OPERATORS = {
    "add": ["add"],
    "subtract": ["sub"],
    "multiply": ["mul"],
    "divide": ["truediv", "div"],
    "floor_divide": ["floordiv"],
    "remainder": ["mod"],
    "pow": ["pow"],
    "matmul": ["matmul"],
    "bitwise_and": ["and"],
    "bitwise_or": ["or"],
    "bitwise_xor": ["xor"],
}
_RESIZE = "(x, size, scale_factor, mode, align_corners, align_mode, data_format)"

# An op, and a call over its spec's names. These replace what a spec's kernel says of the same API.
CALLS = [
    *((op, f"x.__{name}__(y)") for op, names in _OPERATORS.items() for name in names),
    *((op, f"y.__r{name}__(x)") for op, names in _OPERATORS.items() for name in names),
    *((op, f"{_F}.{api}{_RESIZE}") for api in ("interpolate", "upsample") for op in ("upsample", "linear_interp")),
    *(("full", f"paddle.{api}(shape, dtype)") for api in ("zeros", "ones", "zeros_like", "ones_like")),
    *(("gaussian", f"paddle.{api}(size, dtype)") for api in ("randn", "standard_normal")),
    ("abs", "x.__abs__()"),
    ("neg", "x.__neg__()"),
    ("equal", "x.__eq__(y)"),
    ("greater", "x.__gt__(y)"),
    ("less", "x.__lt__(y)"),
    ("set_value", "x.__setitem__(key, value)"),
    (
        "adaptive_log_softmax_with_loss",
        f"{_F}.adaptive_log_softmax_with_loss(x, label, head_weight, tail_weights, cutoffs, head_bias)",
    ),
    ("assign", "paddle.clone(x)"),
    ("attention", f"{_F}.scaled_dot_product_attention(query, key, value, is_causal=is_causal, scale=scale)"),
    (
        "batch_norm",
        f"{_F}.batch_norm(x, running_mean, running_var, weight, bias, training, momentum, eps, data_format)",
    ),
    ("cast", "x.astype(to)"),
    (
        "cross_entropy",
        f"{_F}.cross_entropy(x, target, weight, ignore_index, reduction, False, axis, True, label_smoothing)",
    ),
    (
        "soft_cross_entropy",
        f"{_F}.cross_entropy(x, target, None, -100, reduction, True, axis, True, label_smoothing)",
    ),
    ("cumprod", "paddle.cumprod(x, axis)"),
    ("expand_as", "paddle.broadcast_to(x)"),
    ("expand_as", "paddle.expand(x)"),
    ("fill", "x.zero_()"),
    ("flip", "paddle.flip(x, axis)"),
    ("full", "paddle.full_like(shape, fill_value, dtype)"),
    ("gaussian", "paddle.normal(mean, std, size)"),
    ("histogram", "paddle.histogram(x, bins, min, max, weight, density)"),
    ("index_put", "paddle.index_put(x, indices, value, accumulate)"),
    ("isclose", "paddle.isclose(x, y, rtol, atol, equal_nan)"),
    ("layer_norm", f"{_F}.layer_norm(x, weight=weight, bias=bias, epsilon=eps)"),
    ("logsumexp", "paddle.logsumexp(x, axis, keepdim)"),
    ("matmul", "paddle.mm(x, y)"),
    ("matmul", "paddle.mv(x, y)"),
    ("max", "paddle.amax(x, axis, keepdim)"),
    ("max_pool2d_with_index", f"{_F}.max_pool2d(x, kernel_size, stride, padding, ceil_mode=ceil_mode)"),
    ("max_pool3d_with_index", f"{_F}.max_pool3d(x, kernel_size, stride, padding, ceil_mode=ceil_mode)"),
    ("median", "paddle.median(x, axis, keepdim, mode)"),
    ("min", "paddle.amin(x, axis, keepdim)"),
    ("nanmedian", "paddle.nanmedian(x, axis, keepdim, mode)"),
    ("reshape", "paddle.flatten(x)"),
    ("reshape", "paddle.unsqueeze(x)"),
    ("searchsorted", "paddle.bucketize(x, sequence, right=right)"),
    ("searchsorted", "paddle.searchsorted(sequence, x, right=right)"),
    ("set_storage", "x.set_(source, shape, stride, offset)"),
    (
        "softmax_with_cross_entropy",
        f"{_F}.softmax_with_cross_entropy(logits, label, soft_label, ignore_index, axis=axis)",
    ),
    ("sort", "paddle.sort(x, axis, descending, stable)"),
    ("split_with_num", "paddle.chunk(x, num, axis)"),
    ("swiglu", f"{_FUSED}.swiglu(x, y)"),
    ("transpose", "paddle.t(x)"),
    ("unbind", "paddle.unstack(x, axis)"),
    ("unique", "paddle.unique(x, axis=axis)"),
    ("unique_with_index", "paddle.unique(x, axis=axis)"),
]

# By the attr's name. A list is for an attr that is a sequence, and its last number repeats.
# Any other attr gets one of the numbers that its spec lists, or 1.
TENSOR_ATTRS = {
    "shape": [2, 3, 2],
    "size": [5, 4, 3],
    "repeat_times": [2, 1, 2],
    "pad": [1],
    "starts": [0],
    "ends": [2],
    "strides": [1],
    "offsets": [0],
    "num_rows": 3,
    "num_columns": 4,
    "out_size": 5,
    "output_size": 2,
}
