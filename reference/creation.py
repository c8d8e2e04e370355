import numpy as np

from .arrays import Array, Mark, unmarked


def holds(dtype: str, *scalars: float | None) -> bool:
    """Whether to try these scalars in `dtype`. Integer types take their own numbers, and floats float16's range."""
    given = [each for each in scalars if each is not None]
    if "int" not in dtype and dtype != "bool":
        return not any(65504 < abs(each) < np.inf for each in given)
    least, most = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return all(isinstance(each, int) and least <= each <= most for each in given)


def full(shape: tuple[int, ...], fill_value: float, dtype: str) -> Array:
    kinds = {"bool": bool, "int": np.int64, "complex": complex}
    return np.full(shape, fill_value, next((kind for name, kind in kinds.items() if name in dtype), float))


def eye(rows: int, columns: int | None, dtype: str) -> Array:
    out = full((rows, rows if columns is None else columns), 0, dtype)
    np.fill_diagonal(out, 1)
    return out


def full_batch_size_like(
    x: Array, shape: tuple[int, ...], value: float, input_dim_idx: int, output_dim_idx: int, dtype: str
) -> Array:
    """One length of `shape` gives way to one of `x`."""
    return full((*shape[:output_dim_idx], x.shape[input_dim_idx], *shape[output_dim_idx + 1 :]), value, dtype)


def from_parts(real: Array, imag: Array) -> Array:
    """A NaN or an infinity stays in its own part."""
    out = np.empty(np.broadcast_shapes(real.shape, imag.shape), complex)
    out.real, out.imag = real, imag
    return out


def logspace(start: float, stop: float, num: int, base: float, inexact: Mark = unmarked) -> Array:
    """Both ends are included, and a single number is the first."""
    first, offsets = np.full(num, float(start)), np.linspace(0.0, stop - start, num)
    return base ** (inexact(first) + inexact(offsets))


def one_hot(x: Array, num_classes: int) -> Array:
    """With -1, the classes end at the largest label."""
    return x[..., None] == np.arange(int(x.max()) + 1 if num_classes == -1 else num_classes)


def vander(x: Array, n: int | None, increasing: bool) -> Array:
    """The power 0 is 1 even of NaN. Integers wrap."""
    powers = np.arange(len(x) if n is None else n)
    return x[:, None] ** (powers if increasing else powers[::-1])
