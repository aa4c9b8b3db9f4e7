"""Double-double arithmetic against exact rational arithmetic."""

from fractions import Fraction

import numpy as np

from mlr_teach.core.linalg.double_double import (
    DoubleDouble,
    SlicedMatrix,
    add_exactly,
    multiply_exactly,
)
from tests.core.exact_arithmetic import to_fractions


def test_add_and_multiply_are_error_free():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200)) * 10 ** rng.uniform(-20, 20, (2, 200))
    assert np.all(sum(map(to_fractions, add_exactly(a, b))) == to_fractions(a) + to_fractions(b))
    assert np.all(
        sum(map(to_fractions, multiply_exactly(a, b))) == to_fractions(a) * to_fractions(b)
    )


def test_sliced_product_has_26_correct_digits():
    rng = np.random.default_rng(0)
    A = add_exactly(rng.normal(size=(30, 5)) * 10.0 ** np.arange(-20, 30, 10), 1e-18)
    g = add_exactly(rng.normal(size=5) / 10.0 ** np.arange(-20, 30, 10), 1e-30)
    v = add_exactly(rng.normal(size=30), 1e-18)
    exact_A, exact_g, exact_v = (sum(map(to_fractions, operand)) for operand in (A, g, v))
    for actual, left, right in [
        (SlicedMatrix(A).multiply(g), exact_A, exact_g),
        (SlicedMatrix(A).multiply_transposed(v), exact_A.T, exact_v),
    ]:
        assert np.all(
            abs(sum(map(to_fractions, actual)) - left @ right) < 1e-26 * abs(left) @ abs(right)
        )


def test_sliced_product_is_exact_at_max_row_count():
    n, value = 2**15, 1 - 2.0**-19
    column = SlicedMatrix(DoubleDouble(np.full((n, 1), value)))
    high, low = column.multiply_transposed(DoubleDouble(np.full(n, value)))
    assert Fraction(high[0]) + Fraction(low[0]) == n * Fraction(value) ** 2
