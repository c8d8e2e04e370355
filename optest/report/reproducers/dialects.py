"""How a script says the same things to each framework."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from optest.backends.calls import Request
from optest.backends.jax.modes import INDEX_TYPES, needs_64_bits
from optest.ops.model import Kernel


class Unscriptable(Exception):
    """Why no script can show a failure."""


@dataclass(frozen=True)
class Dialect:
    """The texts are templates for `str.format`."""

    setup: str
    dtype: str
    tensor: str  # of `data`, in a dtype that NumPy has
    narrow_tensor: str  # in another
    strided: str = ""  # a view of `memory`
    seed: str = ""
    tracked: str = ""  # a statement that makes autograd follow `name`
    writable: str = "{name}"  # a tensor that autograd lets the kernel write into
    refill: str = "refill({name}, {values})"  # a statement that updates a tensor in place, if the framework can
    tensor_type: str = ""
    wait: str = ""  # for the device, whose errors come late
    compiled: str = ""  # `function` as optest runs it, if it does not just call it
    functions: str = ""  # the script takes those that it names


_TORCH = '''
def to_numpy(tensor):
    tensor = tensor.view(torch.uint8) if str(tensor.dtype).endswith("_x2") else tensor
    tensor = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy().copy()


def refill(tensor, values):
    tensor.detach().copy_(values)


def pull_back(outputs, inputs, weights, **options):
    pairs = [pair for pair in zip(outputs, weights) if pair[0] is not None and pair[0].requires_grad]
    assert pairs, "the result does not require grad"
    outputs, weights = zip(*pairs)
    return torch.autograd.grad(outputs, inputs, weights, allow_unused=True, **options)


def shares_memory(first, second):
    return first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr()


def poison_allocations():
    """From here on, what torch allocates holds NaN until it is written."""
    torch.use_deterministic_algorithms(True, warn_only=True)


def guard_allocations(margin=256):
    """From here on, new tensors lie between margins that hold 7. Returns the list that these go into."""
    margins, full = [], torch.full

    def guarded(factory):
        def allocate(*args, **kwargs):
            plain = factory(*args, **kwargs)
            size = plain.untyped_storage().nbytes() // plain.element_size()
            memory = full([size + 2 * margin], 7, dtype=plain.dtype, device=plain.device)
            memory[margin:-margin] = 0
            margins.extend([memory[:margin], memory[-margin:]])
            return plain.set_(memory.untyped_storage(), margin, plain.shape, plain.stride())

        return allocate

    for name in ("empty", "empty_like", "empty_strided", "zeros", "zeros_like"):
        setattr(torch, name, guarded(getattr(torch, name)))
    for name in ("new_empty", "new_empty_strided", "new_zeros"):
        setattr(torch.Tensor, name, guarded(getattr(torch.Tensor, name)))
    return margins
'''

_PADDLE = """
def to_numpy(tensor):
    narrow = "bfloat16" in str(tensor.dtype) or "float8" in str(tensor.dtype)
    return np.array((tensor.astype("float32") if narrow else tensor).numpy())


def refill(tensor, values):
    with paddle.no_grad():
        tensor.copy_(values, True)
    tensor._bump_inplace_version()


def pull_back(outputs, inputs, weights, **options):
    pairs = [pair for pair in zip(outputs, weights) if pair[0] is not None and not pair[0].stop_gradient]
    assert pairs, "the result has stop_gradient set"
    outputs, weights = map(list, zip(*pairs))
    return paddle.grad(outputs, inputs, weights, allow_unused=True, **options)


def shares_memory(first, second):
    return first._is_shared_buffer_with(second)
"""

_JAX = '''
def to_numpy(array):
    return np.array(array, "float64" if jnp.issubdtype(array.dtype, jnp.floating) else None)


def pull_back(function, inputs, weights):
    """The gradients as dL/dRe + i dL/dIm, which is the conjugate of JAX's."""
    gradients = jax.vjp(function, *inputs)[1]([jnp.conj(each) for each in weights])
    return [jnp.conj(each) for each in gradients]
'''

_C = """
def to_numpy(array):
    return np.array(array)


def to_bfloat16(values):
    return np.array(np.array(values, "float32").view("uint32") >> 16, "uint16")


def from_bfloat16(bits):
    return np.array(bits.astype("uint32") << 16).view("float32")


def as_strided(memory, shape, strides, offset):
    return np.ndarray(shape, memory.dtype, memory, offset * memory.itemsize, [n * memory.itemsize for n in strides])


def refill(array, values):
    array[...] = values


def pointer(array):
    return ctypes.c_void_p(array.ctypes.data)


def build(compiler, *arguments, cwd):
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/kernel.so"
        subprocess.run([compiler, "-shared", "-fPIC", *arguments, "-lm", "-o", path], cwd=cwd, check=True)
        return ctypes.CDLL(path)
"""


def _jax_setup(wide: bool, on_gpu: bool) -> str:
    lines = ['jax.config.update("jax_enable_x64", True)'] * wide
    return "\n".join(lines + ['jax.config.update("jax_platforms", "cpu")'] * (not on_gpu))


def dialect_of(kernel: Kernel, device: str, request: Request) -> Dialect:
    backend, on_gpu = kernel.backend, device == "cuda"
    always_wide = os.environ.get("JAX_ENABLE_X64", "").lower() in ("1", "true", "t", "yes", "y", "on")
    wide = always_wide or needs_64_bits(request, kernel.names | (kernel.backward or kernel.forward).names)
    narrowed = not wide and any(dtype in INDEX_TYPES for dtype, _ in request.expected.values())
    # Paddle's `to_tensor` and `as_strided` do not take these.
    unsigned = any(each.dtype in ("uint16", "uint32", "uint64") for each in request.buffers().values())
    torch_tensor = "torch.tensor({data}, dtype=torch.{dtype}" + ', device="cuda"' * on_gpu + ")"
    jax_tensor = "jnp.asarray(np.array({data}, jnp.{dtype}))"
    dialects: Mapping[str, Dialect] = {
        "torch": Dialect(
            setup="",
            dtype="torch.{dtype}",
            tensor=torch_tensor,
            narrow_tensor=torch_tensor,
            strided="{memory}.as_strided({shape}, {strides}, {offset})",
            seed="torch.manual_seed({seed})",
            tracked="{name}.requires_grad_()",
            writable="{name}.clone()",
            tensor_type="torch.Tensor",
            wait="torch.cuda.synchronize()" * on_gpu,
            functions=_TORCH,
        ),
        "paddle": Dialect(
            setup=f'paddle.set_device("{"gpu" if on_gpu else "cpu"}")',
            dtype="paddle.{dtype}",
            tensor=("paddle.from_dlpack" if unsigned else "paddle.to_tensor") + '(np.array({data}, "{dtype}"))',
            narrow_tensor='paddle.to_tensor(np.array({data}, "float32")).astype("{dtype}")',
            strided="" if unsigned else "{memory}.as_strided({shape}, {strides}, {offset_bytes})",
            seed="paddle.seed({seed})",
            tracked="{name}.stop_gradient = False",
            writable="{name}.clone()",
            tensor_type="paddle.Tensor",
            wait="paddle.device.synchronize()" * on_gpu,
            functions=_PADDLE,
        ),
        "jax": Dialect(
            setup=_jax_setup(wide, on_gpu),
            dtype='jax.dtypes.canonicalize_dtype("{dtype}")' if narrowed else 'jnp.dtype("{dtype}")',
            tensor=jax_tensor,
            narrow_tensor=jax_tensor,
            refill="{name} = {values}",
            tensor_type="jax.Array",
            wait="jax.block_until_ready(jax.live_arrays())",
            compiled="jax.jit({function})",
            functions=_JAX,
        ),
        "c": Dialect(
            setup="",
            dtype='"{dtype}"',
            tensor='np.array({data}, "{dtype}")',
            narrow_tensor="to_{dtype}({data})",
            strided="as_strided({memory}, {shape}, {strides}, {offset})",
            functions=_C,
        ),
    }
    if backend not in dialects:
        raise Unscriptable(f"optest writes scripts for {', '.join(dialects)}, and not for {backend}")
    if backend == "c" and on_gpu:
        raise Unscriptable("a C kernel on a GPU needs a host program that allocates and copies its tensors")
    return dialects[backend]
