import numpy as np
import pytest
import statsmodels.api as sm

from mlr_teach.core.deletion import compute_deleted_coefficients, compute_joint_cooks_distance
from mlr_teach.core.least_squares import solve

rng = np.random.default_rng(14)
X = np.c_[rng.normal(50, 3, size=(12, 2)), np.ones(12)]
y = rng.normal(size=12)


@pytest.mark.parametrize("weights", [None, rng.uniform(0.5, 3, size=12)])
def test_deletion_diagnostics_match_refit(weights):
    w = np.ones(12) if weights is None else weights
    reference, fit = sm.WLS(y, X, w).fit(), solve(X, y, weights)

    def refit_coef(rows):
        return sm.WLS(*(np.delete(array, rows, axis=0) for array in (y, X, w))).fit().params

    assert compute_deleted_coefficients(fit) == pytest.approx(
        np.array([refit_coef(i) for i in range(12)])
    )
    fitted_change = X @ (reference.params - refit_coef([2, 7]))
    assert compute_joint_cooks_distance(fit, [2, 7]) == pytest.approx(
        w @ fitted_change**2 / (3 * reference.scale)
    )


def test_deleted_coefficients_are_nan_at_leverage_one():
    deleted_coef = compute_deleted_coefficients(solve(np.c_[X, np.eye(12)[0]], y))
    assert np.isnan(deleted_coef[0]).all() and np.isfinite(deleted_coef[1:]).all()


def test_joint_cooks_distance_is_nan_for_perfect_fit():
    assert np.isnan(compute_joint_cooks_distance(solve(X, X @ [1, 2, 3]), [0]))
