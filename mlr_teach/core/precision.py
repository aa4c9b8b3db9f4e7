"""Rank and perfect-fit tests that allow for the precision at which the data were stored.

An exact relation among the columns is no longer exact once they have been rounded to float32,
written to a file with few digits, or computed by a formula.
"""

from dataclasses import dataclass

import numpy as np

from mlr_teach.core.arrays import EPS, FloatArray, FloatOrArray, Vector, sum_squares
from mlr_teach.core.linalg.factorization import Factorization, factorize
from mlr_teach.core.linalg.rank import STORAGE_RTOL, compute_column_norms
from mlr_teach.errors import RoundedRankError

FLOAT32_EPS = float(np.finfo(np.float32).eps)
# Below this fraction of a column's norm, float64 rounding leaves fewer than five correct digits.
MIN_COMPUTED_FRACTION = 1e-11
# A relation is attributed to rounding only if it holds to better than 1 part in this many.
MIN_ROUNDING_CONDITION = 1e5


@dataclass(frozen=True)
class InputPrecision:
    """The indices of the columns of X that were given as float32, or computed by a formula."""

    float32_columns: tuple[int, ...] = ()
    computed_columns: tuple[int, ...] = ()


def check_rank_at_precision(factorization: Factorization, precision: InputPrecision) -> None:
    """Raise RoundedRankError if a column differs from a combination of others only by rounding."""
    for j in precision.float32_columns:
        if _compute_unexplained_fraction(factorization, j) < FLOAT32_EPS:
            raise RoundedRankError(j, "float32")
    for j in precision.computed_columns:
        is_dependent = _compute_unexplained_fraction(factorization, j) < MIN_COMPUTED_FRACTION
        if is_dependent and not _is_integer_valued(factorization.X[:, j]):
            raise RoundedRankError(j, "computed")
    if factorization.condition_number >= MIN_ROUNDING_CONDITION:
        for j in reversed(range(factorization.column_count)):
            if j != factorization.intercept_column and j not in precision.computed_columns:
                _check_decimal_rounding(factorization, j)


def is_perfect_in_float64(
    factorization: Factorization,
    sse: float | Vector,
    y_norm: float | Vector,
    centered_coef: FloatArray,
) -> FloatOrArray:
    """Return True for each fit whose `sse` could result from storing an exact y = Xb in float64.

    The arguments describe one fit, or one fit per row. A fit with df_error = 0 is always perfect.
    """
    centered_norms, uncentered_norms = compute_column_norms(
        factorization.R, factorization.centering
    )
    column_errors = STORAGE_RTOL * centered_norms + EPS * uncentered_norms
    tolerance = STORAGE_RTOL * y_norm + np.abs(centered_coef) @ column_errors
    return (sse <= tolerance**2) | (factorization.df_error == 0)


def detect_perfect_fit(
    factorization: Factorization,
    y: Vector,
    y_norm: float,
    centered_coef: Vector,
    residuals: Vector,
    precision: InputPrecision | None,
) -> bool:
    """Return True if `residuals` are no larger than the rounding error in X and `y`.

    That is float64 rounding and, if `precision` is given, the rounding of y's last stored digit.
    """
    sse = sum_squares(factorization.apply_weights(residuals))
    if is_perfect_in_float64(factorization, sse, y_norm, centered_coef):
        return True
    if precision is None:
        return False
    first_slope = int(factorization.centering.has_intercept)
    ssr = sum_squares((factorization.R @ centered_coef)[first_slope:])
    is_negligible = sse * MIN_ROUNDING_CONDITION**2 <= sse + ssr
    return bool(is_negligible and np.abs(residuals).max() <= _estimate_resolution(y))


def _check_decimal_rounding(factorization: Factorization, j: int) -> None:
    """Raise if the other columns reproduce column j to within its last decimal digit."""
    column = factorization.X[:, j]
    total_weight = factorization.n if factorization.weights is None else factorization.weights.sum()
    residual_rms = 1 / (factorization.unscaled_se[j] * np.sqrt(total_weight))
    if residual_rms * MIN_ROUNDING_CONDITION > column.std():
        return
    if residual_rms > _estimate_resolution(column):
        return
    reduced = factorize(np.delete(factorization.X, j, axis=1), factorization.weights)
    # The powers in a polynomial remain ill-conditioned without any one of them.
    if reduced.condition_number**2 >= factorization.condition_number:
        return
    # Regressing column j on the others gives coefficients -G[j] / G[j, j] and SSE = 1 / G[j, j],
    # where G is the inverse of X'WX.
    A = factorization.compute_covariance_factor()
    inverse_gram_row = A @ A[j]
    coef = np.delete(inverse_gram_row, j) / inverse_gram_row[j]
    se = reduced.unscaled_se / np.sqrt(inverse_gram_row[j] * reduced.df_error)
    involved_columns = np.delete(np.arange(factorization.column_count), j)[np.abs(coef) > 10 * se]
    raise RoundedRankError(j, "decimal", involved_columns.tolist())


def _estimate_resolution(column: Vector) -> float:
    """Return the unit of the last stored digit of `column`, or 0 if it appears unrounded."""
    values = column[:: len(column) // 256 + 1].tolist()
    max_magnitude = max(map(abs, values))
    if _is_integer_valued(column) or not max_magnitude:
        return 0.0
    for digit_count in range(1, 15):
        if all(float(f"{value:.{digit_count}g}") == value for value in values):
            return 10 ** (np.floor(np.log10(max_magnitude)) - digit_count + 1)
    with np.errstate(over="ignore"):
        return FLOAT32_EPS * max_magnitude if (column.astype(np.float32) == column).all() else 0.0


def _compute_unexplained_fraction(factorization: Factorization, j: int) -> float:
    """Return the norm of column j's residual on the other columns, relative to its own norm."""
    if j == factorization.intercept_column:
        return 1.0
    return float(
        1
        / (
            factorization.unscaled_se[j]
            * np.linalg.norm(factorization.apply_weights(factorization.X[:, j]))
        )
    )


def _is_integer_valued(column: Vector) -> bool:
    return bool(np.abs(column).max() < 2**53 and (column == np.rint(column)).all())
