"""Fitted values, leverage, SSE, R² and F are invariant under reparametrization."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlr_teach.core.inference import run_overall_f_test
from mlr_teach.core.least_squares import solve
from tests.core.problems import build_design, build_indicators

limit_examples = settings(max_examples=30)
seeds = st.integers(0, 2**32)
row_counts = st.sampled_from([15, 60, 4000])


def generate_dyadic_columns(seed, n):
    """Return x1, x2 and y as multiples of 1/1024, so that adding a large offset is exact."""
    rng = np.random.default_rng(seed)
    x1, x2 = np.round(rng.normal(size=(2, n)) * 1024) / 1024
    return x1, x2, x1 + x2 + np.round(rng.normal(size=n) * 1024) / 1024


def assert_equivalent_fits(reference, fit, rows=slice(None), tolerance=1e-11):
    assert fit.has_intercept
    assert fit.fitted == pytest.approx(reference.fitted[rows], abs=tolerance)
    assert fit.leverage == pytest.approx(reference.leverage[rows], rel=tolerance)
    actual, expected = (
        [solution.sse, solution.r2, run_overall_f_test(solution).statistic]
        for solution in (fit, reference)
    )
    assert actual == pytest.approx(expected, rel=tolerance)


@limit_examples
@given(seeds, row_counts)
def test_fit_is_invariant_to_row_order(seed, n):
    x1, x2, y = generate_dyadic_columns(seed, n)
    X, rows = build_design(x1, x2), np.argsort(x1)
    assert_equivalent_fits(solve(X, y), solve(X[rows], y[rows]), rows)


@limit_examples
@given(seeds, row_counts, st.permutations(range(3)), st.tuples(*[st.floats(-120, 120)] * 3))
def test_fit_is_invariant_to_column_order_and_scale(seed, n, order, exponents):
    x1, x2, y = generate_dyadic_columns(seed, n)
    X = build_design(x1, x2)
    assert_equivalent_fits(solve(X, y), solve((X * 10 ** np.array(exponents))[:, order], y))


@limit_examples
@given(seeds, row_counts, st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_fit_is_invariant_to_predictor_offsets(seed, n, x1_offset, x2_offset):
    x1, x2, y = generate_dyadic_columns(seed, n)
    assert_equivalent_fits(
        solve(build_design(x1, x2), y), solve(build_design(x1 + x1_offset, x2 + x2_offset), y)
    )


@limit_examples
@given(seeds, row_counts, st.integers(-2000, 2000), st.integers(-2000, 2000))
def test_quadratic_fit_is_invariant_to_predictor_offsets(seed, n, x1_offset, x2_offset):
    x1, x2, y = generate_dyadic_columns(seed, n)
    fits = [
        solve(build_design(u, v, u * v, u**2), y)
        for u, v in [(x1, x2), (x1 + x1_offset, x2 + x2_offset)]
    ]
    assert_equivalent_fits(*fits, tolerance=1e-9)


@limit_examples
@given(seeds, row_counts, st.integers(-(10**12), 10**12))
def test_response_offset_changes_only_intercept(seed, n, offset):
    x1, x2, y = generate_dyadic_columns(seed, n)
    fit, offset_fit = solve(build_design(x1, x2), y), solve(build_design(x1, x2), y + offset)
    assert offset_fit.coef[1:] == pytest.approx(fit.coef[1:], rel=1e-12)
    assert [offset_fit.sse, offset_fit.r2] == pytest.approx([fit.sse, fit.r2], rel=1e-12)


CODINGS = {
    "last as reference": [[1, 1, 0], [1, 0, 1], [1, 0, 0]],
    "sum": [[1, 1, 0], [1, 0, 1], [1, -1, -1]],
    "helmert": [[1, -1, -1], [1, 1, -1], [1, 0, 2]],
    "cell means": np.eye(3),
    "scaled cell means": np.diag([0.1, 7, 1e6]),
    "no constant column": [[1, 2, 0], [0.3, 0, 1], [5, 1, 1]],
}


@pytest.mark.parametrize("n", [15, 4000])
@pytest.mark.parametrize("coding", CODINGS)
def test_fit_is_invariant_to_contrast_coding(coding, n):
    x1, _, y = generate_dyadic_columns(0, n)
    groups = build_indicators(n)
    recoded = np.column_stack([x1 + 1.7e9, groups @ CODINGS[coding]])
    assert_equivalent_fits(solve(build_design(x1, groups[:, 1:]), y), solve(recoded, y))


@limit_examples
@given(seeds, st.floats(-100, 100))
def test_scaled_integer_weights_match_repeated_rows(seed, exponent):
    x1, x2, y = generate_dyadic_columns(seed, 15)
    X, repeat_counts = build_design(x1, x2), np.arange(15) % 4 + 1
    weighted_fit = solve(X, y, repeat_counts * 10**exponent)
    repeated_fit = solve(X.repeat(repeat_counts, axis=0), y.repeat(repeat_counts))
    assert weighted_fit.coef == pytest.approx(repeated_fit.coef, rel=1e-11)
    assert weighted_fit.r2 == pytest.approx(repeated_fit.r2, rel=1e-12)
