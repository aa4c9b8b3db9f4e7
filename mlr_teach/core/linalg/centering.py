"""Centered coordinates: the same model, with an approximate median subtracted from each predictor.

If the column space of X contains a constant, Z = [1, x_1 - c_1, ..., x_p - c_p] spans the same
space, and an offset such as 1.7e9 seconds is removed before any multiplication. The solver fits
the centered coefficients g of Zg and transforms them to the coefficients b of Xb. Without an
intercept, centering would change the column space, so Z = X.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from mlr_teach.core.arrays import (
    EPS,
    FloatArray,
    FloatOrArray,
    Indices,
    Matrix,
    Vector,
    iter_row_slices,
)
from mlr_teach.core.linalg.double_double import DoubleDouble, add_exactly


def estimate_median(values: FloatArray) -> FloatOrArray:
    """Return the upper median of at most 256 evenly spaced rows, which is an observed value."""
    sample = values[:: len(values) // 256 + 1]
    return np.sort(sample, axis=0)[len(sample) // 2]


@dataclass(frozen=True, eq=False)
class Centering:
    """The transformation from X to the centered matrix Z.

    Column j of Z is `X[:, column_order[j]] - centers[j]`, except that column 0 is all ones if
    there is an intercept. That column of ones equals `X @ intercept_weights / intercept_scale`.
    If X has a constant column, `intercept_weights` is the unit vector that selects it.
    """

    column_order: Indices
    centers: Vector
    intercept_weights: Vector | None = None
    intercept_scale: float = 1.0
    starts_with_ones: bool = False

    @property
    def has_intercept(self) -> bool:
        return self.intercept_weights is not None

    def get_centered_indices(self, columns: Sequence[int]) -> list[int]:
        """Return the indices in Z of `columns` of X, omitting the one the intercept replaces."""
        indices = np.argsort(self.column_order)[list(columns)].tolist()
        return [index for index in indices if index or not self.has_intercept]

    def center_design(self, X: Matrix) -> Matrix:
        """Return Z for `X`, whose rows must come from the fitted design matrix."""
        return self._reorder_columns(X) - self.centers

    def center_design_exactly(self, X: Matrix) -> DoubleDouble:
        """Return Z for `X` together with its rounding error."""
        return add_exactly(self._reorder_columns(X), -self.centers)

    def iter_centered_blocks(self, X: Matrix) -> Iterator[tuple[slice, Matrix]]:
        """Yield (row slice, block of Z). All blocks share one buffer, which stays in the cache."""
        row_slices = list(iter_row_slices(*X.shape))
        shape = len(X[row_slices[0]]), len(self.column_order)
        buffer, centers = np.empty_like(X, shape=shape), np.empty_like(X, shape=shape)
        centers[:] = self.centers  # Operands of equal shape are faster than broadcasting.
        for rows in row_slices:
            Z = buffer[: len(X[rows])]
            yield rows, np.subtract(self._reorder_columns(X[rows], Z), centers[: len(Z)], out=Z)

    def _reorder_columns(self, X: Matrix, out: Matrix | None = None) -> Matrix:
        """Return `X` with its intercept column replaced by a leading column of ones."""
        if self.starts_with_ones or not self.has_intercept:
            return X
        j = self.column_order[0]
        return np.concatenate([np.ones((len(X), 1)), X[:, :j], X[:, j + 1 :]], 1, out=out)

    def center_rows(self, rows: Matrix) -> Matrix:
        """Return the z with z'g = x'b for each row x, a new observation or a contrast."""
        if self.intercept_weights is None:
            return rows
        z0 = rows @ self.intercept_weights / self.intercept_scale
        # Proportions sum to 1 only to within rounding error, which a large center would amplify.
        rounded = np.rint(z0)
        magnitude = np.abs(rows) @ np.abs(self.intercept_weights / self.intercept_scale)
        z0 = np.where(np.abs(z0 - rounded) <= 16 * EPS * magnitude, rounded, z0)
        Z = rows[:, self.column_order] - z0[:, None] * self.centers
        Z[:, 0] = z0
        return Z

    def compute_estimates(
        self, rows: Matrix, centered_coef: FloatArray, y_center: float | Vector
    ) -> FloatArray:
        """Compute x'b for each row x of `rows`."""
        Z = self.center_rows(rows)
        return centered_coef @ Z.T + np.multiply.outer(y_center, Z[:, 0])

    def uncenter_coef(
        self, centered_coef: FloatArray, y_center: float | Vector = 0.0
    ) -> FloatArray:
        """Transform the centered coefficients g to b, along the last axis."""
        intercept = centered_coef[..., 0] + y_center - centered_coef @ self.centers
        return self.assemble_coef(centered_coef, intercept)

    def uncenter_coef_exactly(self, g: DoubleDouble, y_center: float = 0.0) -> Vector:
        """Transform one vector `g` to b without cancellation error in the intercept."""
        products = np.concatenate(g.multiply(-self.centers)).tolist()
        terms = [y_center, g.high[0], g.low[0], *products]
        intercept = fsum(terms)
        intercept_error = fsum([*terms, -intercept])
        return self.assemble_coef(g.high, intercept) + self.assemble_coef(g.low, intercept_error)

    def assemble_coef(self, centered_coef: FloatArray, intercept: float | FloatArray) -> FloatArray:
        """Build b from the slopes in `centered_coef` and `intercept`, the fitted value at x = 0."""
        if self.intercept_weights is None:
            return centered_coef
        coef = np.multiply.outer(intercept / self.intercept_scale, self.intercept_weights)
        coef[..., self.column_order[1:]] += centered_coef[..., 1:]
        return coef

    def build_slope_contrasts(self) -> Matrix:
        """Return the C for which Cβ = 0 means that Xβ is constant, or zero without an intercept."""
        order = self.column_order
        C = np.eye(len(order))[order]
        if self.intercept_weights is None:
            return C
        C[:, order[0]] -= self.intercept_weights[order] / self.intercept_weights[order[0]]
        return C[1:]

    def center_hypothesis(
        self, C: Matrix, d: Vector, y_center: float | Vector, column_norms: Vector
    ) -> tuple[Matrix, FloatArray]:
        """Transform Cβ = d to an equivalent hypothesis about g. `column_norms` are those of Z."""
        C = self.center_rows(C)
        d = (d - np.multiply.outer(y_center, C[:, 0])).T
        if len(C) == 1 or not (self.has_intercept and C[:, 0].any()):
            return C, d.T
        # With large centers, restrictions on the intercept and on a slope are nearly parallel.
        # Gaussian elimination with complete pivoting separates them before precision is lost.
        for i in range(len(C) - 1):
            row, column = divmod(int(np.abs(C[i:] / column_norms).argmax()), C.shape[1])
            C[[i, i + row]], d[[i, i + row]] = C[[i + row, i]], d[[i + row, i]]
            multipliers = C[i + 1 :, column] / C[i, column]
            C[i + 1 :] -= np.outer(multipliers, C[i])
            C[i + 1 :, column] = 0
            d[i + 1 :] -= np.multiply.outer(multipliers, d[i])
        return C, d.T
