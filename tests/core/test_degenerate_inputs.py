"""Detection of perfect fits, degenerate data and invalid arguments."""

import numpy as np
import pytest

from mlr_teach.core import inference
from mlr_teach.core.batch import solve_many
from mlr_teach.core.least_squares import solve
from mlr_teach.errors import ModelError, NonFiniteError, ScaleError
from tests.core.problems import (
    build_design,
    draw_normal_columns,
    generate_problem,
    parametrize_row_count,
    round_to_15_digits,
)


@parametrize_row_count
@pytest.mark.parametrize("offset", [0, 1e3, 1.7e9])
def test_perfect_fit_has_zero_errors_and_rejects_tests(offset, n):
    x1, x2, _, noise = draw_normal_columns(n)
    X, y = build_design(x1 + offset, x2), round_to_15_digits(0.1 + 0.3 * x1 - 0.7 * x2)
    fit = solve(X, y)
    assert fit.is_perfect_fit
    assert fit.coef[1:] == pytest.approx([0.3, -0.7])
    assert (fit.sse, fit.r2, fit.se.max(), np.abs(fit.residuals).max()) == (0, 1, 0, 0)
    with pytest.raises(ModelError, match="perfect"):
        inference.run_overall_f_test(fit)
    perturbed_y = y + 1e-12 * (1 + offset / 100) * noise
    assert not solve(X, perturbed_y).is_perfect_fit
    assert (solve_many(X, [y, perturbed_y]).sse > 0).tolist() == [False, True]


@parametrize_row_count
def test_integer_coefficients_are_exact(n):
    x1, x2 = np.random.default_rng(0).integers(-9, 9, (2, n))
    coef = solve(build_design(x1, x2, x1 * x2), 3 * x1 - 2 * x1 * x2).coef
    assert coef.tolist() == [0, 3, 0, -2]
    assert not np.signbit(coef[[0, 2]]).any()


@pytest.mark.parametrize("value", [0.0, 0.1])
def test_constant_response_has_nan_r_squared(value):
    X, y, weights = generate_problem()
    fit = solve(X, 0 * y + value, weights)
    assert fit.coef.tolist() == [value, 0, 0, 0]
    assert np.isnan([fit.r2, fit.adj_r2, *solve_many(X, [fit.y], weights).r2]).all()


def test_saturated_fit_has_nan_standard_errors():
    X, y, _ = generate_problem(n=4)
    fit = solve(X, y)
    assert fit.coef == pytest.approx(np.linalg.solve(X, y))
    assert np.isnan(fit.se).all()
    assert fit.leverage.tolist() == [1] * 4


@parametrize_row_count
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("first_column", [0, 1])
def test_non_finite_error_reports_row_and_column(first_column, value, n):
    X, y, _ = generate_problem(n)
    X[n - 2, 2] = value
    with pytest.raises(NonFiniteError, match=f"row {n - 2}, column {2 - first_column}"):
        solve(X[:, first_column:], y)


@parametrize_row_count
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_solve_rejects_values_unsafe_to_square(scale, n):
    X, y, _ = generate_problem(n)
    for column in (0, 2):
        with pytest.raises(ScaleError, match=f"Column {column}"):
            solve(X * np.where(np.arange(4) == column, scale, 1), y)
    with pytest.raises(ScaleError, match="^y"):
        solve(X, y * scale)
    with pytest.raises(ScaleError, match="^y"):
        solve_many(X, [y, y * scale])


def test_solve_rejects_invalid_arguments():
    X, y, weights = generate_problem()
    for arguments, message in [
        ((y, y), "2-D array with at least one column"),
        ((X[:3], y[:3]), "only 3 rows"),
        ((X, y[1:]), "each of the 40 rows"),
        ((X, y * np.nan), "y contains nan in row 0"),
        ((X + 1j, y), "real numbers"),
        ((X.astype(str), y), "real numbers"),
        ((X, y, 0 * weights), "must be positive"),
        ((X, y, weights * np.inf), "weights contains inf"),
        ((X, np.ma.masked_greater(y, np.median(y))), "y contains nan"),
    ]:
        with pytest.raises(ModelError, match=message):
            solve(*arguments)


def test_solution_stores_read_only_copies():
    X, y, weights = generate_problem()
    fit, reference_fit = solve(X, y, weights), solve(*generate_problem())
    X[:], y[:], weights[:] = 0, 0, 0
    for name in ("X", "y", "weights", "coef", "se", "cov", "fitted", "residuals", "leverage"):
        assert np.array_equal(getattr(fit, name), getattr(reference_fit, name))
        assert not getattr(fit, name).flags.writeable
