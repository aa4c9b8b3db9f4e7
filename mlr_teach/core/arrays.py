"""Type aliases, input validation and array helpers."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlr_teach.errors import ModelError, NonFiniteError

type FloatArray = NDArray[np.float64]
type Vector = NDArray[np.float64]
type Matrix = NDArray[np.float64]
type Indices = NDArray[np.intp]
# NumPy's ArrayLike includes strings, which its arithmetic functions reject.
type RealArrayLike = float | Sequence[float] | SupportsArray
# For internal formulas whose result is a scalar or an array, depending on how inputs broadcast.
type FloatOrArray = Any

EPS = float(np.finfo(float).eps)
BLOCK_ELEMENT_COUNT = 65_536
MAX_SMALL_MATRIX_SIZE = 10_000


class SupportsArray(Protocol):
    """An object that converts to a NumPy array, such as an ndarray or a pandas Series."""

    def __array__(self) -> np.ndarray: ...


def to_float_array(values: ArrayLike | None, name: str) -> FloatArray:
    """Convert `values` to float64, copying only if necessary. Masked entries become NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            floats = array.astype(float, copy=False)
            # np.asarray discards the mask of a masked array.
            mask = getattr(values, "mask", None)
            return np.where(mask, np.nan, floats) if isinstance(mask, np.ndarray) else floats
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"{name} must be an array of numbers: {error}") from None
    raise ModelError(f"{name} must contain real numbers, not values of type {array.dtype}.")


def check_finite(values: FloatArray, name: str) -> None:
    """Raise NonFiniteError for the first NaN or infinity in `values`."""
    is_finite = np.isfinite(values)
    if not is_finite.all():
        index = [int(i) for i in np.unravel_index(is_finite.argmin(), is_finite.shape)] or [0]
        column = index[1] if len(index) > 1 else None
        raise NonFiniteError(name, index[0], column, float(values.flat[is_finite.argmin()]))


def validate_vector(values: ArrayLike | None, name: str, n: int) -> Vector:
    """Return a read-only copy of `values`, which must be `n` finite numbers."""
    vector = to_float_array(values, name)
    if vector.shape not in ((n,), (n, 1)):
        raise ModelError(
            f"{name} needs one value for each of the {n} rows of X, but its shape is "
            f"{vector.shape}."
        )
    vector = vector.flatten()
    check_finite(vector, name)
    return make_read_only(vector)


def make_read_only[ArrayT: np.ndarray](array: ArrayT) -> ArrayT:
    """Clear the writeable flag of `array` and return the same array."""
    array.setflags(write=False)
    return array


def is_small_matrix(X: Matrix) -> bool:
    """Return True if `X` is so small that the most accurate algorithm has negligible cost."""
    return X.size <= MAX_SMALL_MATRIX_SIZE


def iter_row_slices(row_count: int, column_count: int, min_rows: int = 512) -> Iterator[slice]:
    """Yield slices that partition the rows into blocks that fit in the CPU cache."""
    block_rows = max(BLOCK_ELEMENT_COUNT // max(column_count, 2), min_rows)
    return (slice(start, start + block_rows) for start in range(0, row_count, block_rows))


def sum_squares(A: FloatArray) -> FloatOrArray:
    """Return the sum of squares of `A` along its last axis."""
    return A @ A if A.ndim == 1 else np.einsum("...i,...i->...", A, A)
