"""Accuracy on ill-conditioned problems, measured against exact rational arithmetic."""

from pathlib import Path

import numpy as np
import pytest

import mlr_teach.core
from mlr_teach.core import inference
from mlr_teach.core.arrays import is_small_matrix
from mlr_teach.core.batch import solve_many
from mlr_teach.core.least_squares import solve
from mlr_teach.core.linalg.qr import MAX_ONE_PASS_CONDITION, MAX_TWO_PASS_CONDITION
from tests.core.exact_arithmetic import compute_exact_fit, count_correct_digits, to_fractions
from tests.core.problems import (
    ILL_CONDITIONED_CASES,
    build_design,
    build_indicators,
    generate_ill_conditioned_problem,
)

REPEAT_COUNT = 500


def draw_weights(n):
    return 10 ** np.random.default_rng(1).uniform(-2, 2, n)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", ILL_CONDITIONED_CASES)
def test_small_fit_has_13_correct_digits(case, seed, is_weighted):
    X, y = generate_ill_conditioned_problem(case, seed)
    weights = draw_weights(len(y)) if is_weighted else None
    fit, expected = solve(X, y, weights), compute_exact_fit(X, y, weights)
    for name in ("coef", "se", "sse", "sst"):
        assert count_correct_digits(getattr(fit, name), getattr(expected, name)) >= 13, name
    assert np.abs(fit.residuals - expected.residuals).max() <= 1e-13 * np.abs(fit.residuals).max()
    assert fit.r2 == pytest.approx(float(expected.r2), abs=1e-14)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("case", ILL_CONDITIONED_CASES)
def test_large_fit_has_9_correct_digits(case, is_weighted):
    """Repeated rows have identical rounding errors, so the errors do not cancel."""
    X, y = generate_ill_conditioned_problem(case)
    weights = draw_weights(len(y)) if is_weighted else None
    expected = compute_exact_fit(X, y, weights, repeat_count=REPEAT_COUNT)
    X_tall = np.tile(X, (REPEAT_COUNT, 1))
    assert not is_small_matrix(X_tall)
    fit = solve(
        X_tall, np.tile(y, REPEAT_COUNT), np.tile(weights, REPEAT_COUNT) if is_weighted else None
    )
    for name in ("coef", "se", "sse", "sst"):
        assert count_correct_digits(getattr(fit, name), getattr(expected, name)) >= 9, name


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("perturbation", "min_condition", "max_condition"),
    [
        (1e-2, 1, MAX_ONE_PASS_CONDITION),
        (1e-5, MAX_ONE_PASS_CONDITION, MAX_TWO_PASS_CONDITION),
        (1e-7, MAX_TWO_PASS_CONDITION, 1e8),
        (1e-10, 1e8, 1e12),
    ],
)
def test_qr_algorithms_have_9_correct_digits(perturbation, min_condition, max_condition, order):
    x1, x2, noise = np.random.default_rng(0).normal(size=(3, 24))
    X, y = build_design(x1 + 50, x1 + perturbation * x2), x1 + noise
    fit = solve(np.tile(X, (REPEAT_COUNT, 1)).copy(order), np.tile(y, REPEAT_COUNT))
    expected = compute_exact_fit(X, y, repeat_count=REPEAT_COUNT)
    assert min_condition < fit.factorization.condition_number < max_condition
    assert count_correct_digits(fit.coef, expected.coef) >= 9
    assert count_correct_digits(fit.se, expected.se) >= 9


@pytest.mark.parametrize("case", ILL_CONDITIONED_CASES)
def test_leverage_and_f_errors_are_bounded_by_condition_number(case):
    X, y = generate_ill_conditioned_problem(case)
    fit, expected = solve(X, y), compute_exact_fit(X, y)
    min_digits = 14 - np.log10(fit.factorization.condition_number)
    assert count_correct_digits(fit.leverage, expected.compute_leverage()) >= min_digits
    if case != "large residuals":
        expected_f = expected.ssr / fit.p / (expected.sse / fit.df_error)
        assert (
            count_correct_digits(inference.run_overall_f_test(fit).statistic, expected_f)
            >= min_digits
        )


def test_joint_f_test_is_accurate_with_large_offsets():
    X, y = generate_ill_conditioned_problem("epoch seconds")
    C, d = np.eye(4)[:3], [0, 0, 0]
    actual = inference.run_f_test(solve(X, y), C, d).statistic
    assert count_correct_digits(actual, compute_exact_fit(X, y).compute_f_statistic(C, d)) >= 12


def test_predictions_and_variances_are_accurate_with_large_offsets():
    X, y = generate_ill_conditioned_problem("epoch seconds")
    fit, expected, X_new = (
        solve(X, y),
        compute_exact_fit(X, y),
        generate_ill_conditioned_problem("epoch seconds", seed=1)[0],
    )
    rows = to_fractions(X_new)
    assert count_correct_digits(fit.compute_estimates(X_new), rows @ expected.coef) >= 12
    assert (
        count_correct_digits(
            fit.compute_variance_factors(X_new), (rows @ expected.inverse_gram * rows).sum(axis=1)
        )
        >= 13
    )


def test_fit_without_intercept_has_13_correct_digits():
    X, y = generate_ill_conditioned_problem("polynomial")
    fit, expected = solve(X[:, 1:], y), compute_exact_fit(X[:, 1:], y, has_intercept=False)
    assert not fit.has_intercept
    for name in ("coef", "se", "sse", "sst", "r2"):
        assert count_correct_digits(getattr(fit, name), getattr(expected, name)) >= 13, name


def test_cell_means_are_accurate_across_magnitudes():
    X = build_indicators()
    y = X @ [1e-6, 1, 1e6] * np.random.default_rng(0).uniform(1, 2, len(X))
    assert count_correct_digits(solve(X, y).coef, compute_exact_fit(X, y).coef) >= 14


@pytest.mark.parametrize("case", ILL_CONDITIONED_CASES)
def test_solve_many_error_is_small_relative_to_standard_error(case):
    X, y = generate_ill_conditioned_problem(case)
    batch, fit = solve_many(X, [y, 2 * y]), solve(X, y)
    tolerance = 1e-3 if case == "small residuals" else 1e-5
    assert np.all(np.abs(batch.coef[1] / 2 - fit.coef) <= tolerance * fit.se)
    assert batch.se[0] == pytest.approx(fit.se, rel=tolerance, abs=0)


def test_core_does_not_use_extended_precision_types():
    for path in Path(mlr_teach.core.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert not any(f"np.{name}" in source for name in ("longdouble", "float96", "float128"))
