"""Double-double arithmetic: sums and products to about 27 digits, using only float64.

A number is stored as high + low, where low is the rounding error of high. `longdouble` is not
used, because it is the same as float64 on some platforms.
"""

from typing import NamedTuple

import numpy as np

from mlr_teach.core.arrays import FloatArray, FloatOrArray

# The product of two slices has 38 bits, so a sum of 2¹⁵ products is exact in any order.
SLICE_BITS = 19


class DoubleDouble(NamedTuple):
    """The unevaluated sum `high + low`, for scalars or arrays."""

    high: FloatOrArray
    low: FloatOrArray = 0.0

    def add(self, other: DoubleDouble) -> DoubleDouble:
        high, low = add_exactly(self.high, other.high)
        return add_exactly(high, low + (self.low + other.low))

    def subtract(self, other: DoubleDouble) -> DoubleDouble:
        return self.add(DoubleDouble(-other.high, -other.low))

    def multiply(self, factor: FloatOrArray) -> DoubleDouble:
        high, low = multiply_exactly(self.high, factor)
        return DoubleDouble(high, low + self.low * factor)


def add_exactly(a: FloatOrArray, b: FloatOrArray) -> DoubleDouble:
    """Return the rounded sum a + b and its rounding error (Knuth's TwoSum)."""
    total = a + b
    b_virtual = total - a
    return DoubleDouble(total, (a - (total - b_virtual)) + (b - b_virtual))


def multiply_exactly(a: FloatOrArray, b: FloatOrArray) -> DoubleDouble:
    """Return the rounded product a · b and its rounding error (Dekker's TwoProduct)."""
    (a1, a2), (b1, b2), product = _split_significand(a), _split_significand(b), a * b
    return DoubleDouble(product, (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2)


class SlicedMatrix:
    """A matrix split into bit slices, so that `@` multiplies the leading slices exactly.

    The matrix may have up to 2¹⁵ rows and columns.
    """

    def __init__(self, A: DoubleDouble) -> None:
        self.column_scales = _compute_column_scales(A.high)
        self.slices = _split_into_slices(A, 1 / self.column_scales)

    def multiply(self, B: DoubleDouble) -> DoubleDouble:
        """Return AB, for a vector or a matrix `B`."""
        scales = self.column_scales if B.high.ndim == 1 else self.column_scales[:, None]
        return _multiply_slices(self.slices, DoubleDouble(B.high * scales, B.low * scales), 1.0)

    def multiply_transposed(self, v: DoubleDouble) -> DoubleDouble:
        """Return A'v."""
        return _multiply_slices([bit_slice.T for bit_slice in self.slices], v, self.column_scales)


def _multiply_slices(
    slices: list[FloatArray], B: DoubleDouble, result_scale: float | FloatArray
) -> DoubleDouble:
    """Return `(sum(slices) @ B) * result_scale`."""
    scale = _compute_column_scales(B.high)
    (a1, a2, a3), (b1, b2, b3) = slices, _split_into_slices(B, 1 / scale)
    high, low = add_exactly(a1 @ b1, a1 @ b2 + a2 @ b1)
    high, low = add_exactly(high, low + (a1 @ b3 + a2 @ (b2 + b3) + a3 @ (B.high / scale)))
    scale = scale * result_scale
    return DoubleDouble(high * scale, low * scale)


def _split_into_slices(A: DoubleDouble, scale: FloatOrArray) -> list[FloatArray]:
    """Split `A * scale`, in [-1, 1], into 19 fractional bits, the next 19 and the remainder."""
    remainder, slices = A.high * scale, []
    for bit_count in (SLICE_BITS, 2 * SLICE_BITS):
        # Adding and subtracting this constant rounds to `bit_count` fractional bits.
        rounding_constant = 1.5 * 2.0 ** (52 - bit_count)
        bit_slice = remainder + rounding_constant
        bit_slice -= rounding_constant
        remainder -= bit_slice
        slices.append(bit_slice)
    remainder += A.low * scale
    return [*slices, remainder]


def _compute_column_scales(A: FloatArray) -> FloatOrArray:
    """Return a power of two above each column's largest magnitude. Division by it is exact."""
    return np.ldexp(1.0, np.frexp(np.abs(A).max(axis=0) + 1e-300)[1])


def _split_significand(a: FloatOrArray) -> tuple[FloatOrArray, FloatOrArray]:
    """Split `a` into two terms of 26 bits each, whose pairwise products are exact."""
    significand, exponent = np.frexp(a)
    high = np.ldexp(np.rint(significand * 2**26), exponent - 26)
    return high, a - high
