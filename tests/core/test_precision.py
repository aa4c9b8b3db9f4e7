"""Rank and perfect-fit detection for input that was rounded before it reached `solve`."""

import numpy as np
import pytest

from mlr_teach.core.batch import solve_many
from mlr_teach.core.least_squares import solve
from mlr_teach.core.precision import InputPrecision
from mlr_teach.errors import RoundedRankError
from tests.core.problems import build_design, draw_normal_columns

x1, x2, x3, y = draw_normal_columns(24)


@pytest.mark.parametrize(
    ("column", "precision", "cause", "involved_columns"),
    [
        ((x1 / 3).astype(np.float32), InputPrecision(float32_columns=(3,)), "float32", []),
        (1e6 + x1 + 1e-6 * x3, InputPrecision(computed_columns=(3,)), "computed", []),
        (np.round(x1 / 3, 8), InputPrecision(), "decimal", [1]),
    ],
)
def test_solve_rejects_rounded_dependence(column, precision, cause, involved_columns):
    X = build_design(x1, x2, column)
    with pytest.raises(RoundedRankError, match="Column 3 .* rank deficient") as exc_info:
        solve(X, y, precision=precision)
    error = exc_info.value
    assert (error.column, error.cause, list(error.involved_columns)) == (3, cause, involved_columns)
    assert np.isfinite(solve(X, y).se).all()


def test_solve_accepts_coarsely_rounded_dependence():
    X = build_design(x1, np.round(1.8 * x1 + 32, 1))
    assert np.array_equal(solve(X, y, precision=InputPrecision()).coef, solve(X, y).coef)


def test_solve_treats_computed_integers_as_exact():
    integers, precision = 1e13 + np.arange(24), InputPrecision(computed_columns=(1,))
    assert solve(build_design(integers), y, precision=precision).df_error == 22
    with pytest.raises(RoundedRankError, match="computed"):
        solve(build_design(integers + 0.5), y, precision=precision)


@pytest.mark.parametrize("response", [np.round(x1 / 3, 7), (x1 / 3).astype(np.float32)])
def test_rounded_response_is_perfect_fit_only_with_precision(response):
    fit = solve(build_design(x1), response, precision=InputPrecision())
    assert fit.is_perfect_fit
    assert fit.sse == 0 and not fit.residuals.any()
    assert not solve(build_design(x1), response).is_perfect_fit


def test_coarsely_rounded_response_is_not_perfect_fit():
    fit = solve(build_design(x1), np.round(x1 / 3, 2), precision=InputPrecision())
    assert not fit.is_perfect_fit


def test_solve_and_solve_many_agree_on_perfect_fit():
    X = build_design(x1, x2)
    responses = [x1 / 3 + scale * y for scale in (0, 1e-16, 1e-13, 1)]
    expected = [True, True, False, False]
    assert [solve(X, response).is_perfect_fit for response in responses] == expected
    assert (solve_many(X, responses).sse == 0).tolist() == expected
