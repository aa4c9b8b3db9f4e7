import numpy as np
import pytest
import statsmodels.api as sm

from mlr_teach.core.inference import compute_joint_radius


@pytest.mark.parametrize("q", [1, 2, 3])
def test_joint_region_boundary_has_p_value_alpha(q):
    rng = np.random.default_rng(q)
    fit = sm.OLS(rng.normal(size=12), rng.normal(size=(12, 4))).fit()
    unit_displacement = np.linalg.cholesky(fit.cov_params()[:q, :q])[:, 0]
    boundary_point = fit.params[:q] + compute_joint_radius(q, 8, 0.9) * unit_displacement
    assert fit.f_test((np.eye(4)[:q], boundary_point)).pvalue == pytest.approx(0.1)
