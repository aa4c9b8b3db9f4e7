"""Numerical rank: detect a column that is a linear combination of the preceding columns.

Column j of R⁻¹ holds the coefficients that combine columns 0 to j of Z into a unit vector. If the
same combination of the columns' rounding errors can reach norm 1, that vector is indistinguishable
from rounding error and column j is linearly dependent. The test is invariant to column scaling.
"""

from typing import NamedTuple

import numpy as np

from mlr_teach.core.arrays import EPS, FloatOrArray, Matrix, Vector, sum_squares
from mlr_teach.core.linalg.centering import Centering
from mlr_teach.core.linalg.qr import invert_triangular

# Relative to a value's magnitude: the precision of a file that stores 15 significant digits.
STORAGE_RTOL = 16 * EPS
# Relative to the norm of a centered column.
COMPUTATION_RTOL = 1e-12


class LinearDependence(NamedTuple):
    """Z[:, column] = Z[:, :column] @ coef, to within rounding error.

    With an intercept, `coef[0]` is the constant term of the relation among the uncentered columns.
    Coefficients that are indistinguishable from rounding error are 0.
    """

    column: int
    coef: Vector


def compute_column_norms(R: Matrix, centering: Centering) -> tuple[Vector, Vector]:
    """Return the norms of the columns of Z, and of the same columns before centering."""
    uncentered = R + R[:, :1] * centering.centers
    return np.sqrt(sum_squares(R.T)), np.sqrt(sum_squares(uncentered.T))


def is_safe_to_square(norms: FloatOrArray) -> FloatOrArray:
    """Return True where products of vectors with these `norms` cannot overflow or underflow."""
    return (norms > 1e-140) & (norms < 1e140)


def find_linear_dependence(R: Matrix, centering: Centering) -> LinearDependence | None:
    """Return the first column of Z that depends on the preceding ones, or None at full rank."""
    centered_norms, uncentered_norms = compute_column_norms(R, centering)
    column_errors = COMPUTATION_RTOL * centered_norms + STORAGE_RTOL * uncentered_norms
    is_zero_pivot = np.abs(R.diagonal()) <= column_errors
    pivot_count = int(is_zero_pivot.argmax()) if is_zero_pivot.any() else len(R)
    if not pivot_count:
        return LinearDependence(0, np.empty(0))
    R_inverse = invert_triangular(R[:pivot_count, :pivot_count])
    is_dependent = ~(column_errors[:pivot_count] @ np.abs(R_inverse) < 1)
    j = int(is_dependent.argmax()) if is_dependent.any() else pivot_count
    if j == len(R):
        return None
    coef = R_inverse[:j, :j] @ R[:j, j]
    tolerance = column_errors[j] + np.abs(coef) @ column_errors[:j]
    # A column is involved if omitting it would increase the residual by more than `tolerance`.
    is_involved = np.abs(coef) > tolerance * np.sqrt(sum_squares(R_inverse[:j, :j]))
    is_involved[0] |= centering.has_intercept
    involved_columns = np.flatnonzero(is_involved)
    coef = np.zeros(j)
    if len(involved_columns):
        scaled = R[:j, involved_columns] / centered_norms[involved_columns]
        coef[involved_columns] = (
            np.linalg.lstsq(scaled, R[:j, j])[0] / centered_norms[involved_columns]
        )
        if centering.has_intercept:
            coef[0] += centering.centers[j] - coef @ centering.centers[:j]
            origin = (
                np.append(1.0, -centering.centers[involved_columns[1:]])
                / centered_norms[involved_columns]
            )
            if abs(coef[0]) <= tolerance * np.linalg.norm(origin @ np.linalg.pinv(scaled)):
                coef[0] = 0
    return LinearDependence(j, coef)
