import numpy as np
import pytest

from mlr_teach import ModelError
from mlr_teach.core.orthonormal_bases import compute_model_and_residual_bases


@pytest.mark.parametrize(("n", "p"), [(2, 0), (4, 3), (21, 3)])
def test_bases_are_orthonormal_and_give_h_and_m(n, p):
    X = np.c_[np.ones(n), np.random.default_rng(n).normal(50, 5, (n, p))]
    model_basis, residual_basis = compute_model_and_residual_bases(X)
    full_basis, H = np.c_[model_basis, residual_basis], X @ np.linalg.pinv(X)
    assert residual_basis.shape == (n, n - p - 1)
    assert np.all(np.diag(model_basis.T @ X) > 0)
    assert full_basis.T @ full_basis == pytest.approx(np.eye(n), abs=1e-10)
    assert model_basis @ model_basis.T == pytest.approx(H, abs=1e-10)
    assert residual_basis @ residual_basis.T == pytest.approx(np.eye(n) - H, abs=1e-10)


def test_bases_enforce_row_limit():
    with pytest.raises(ModelError, match="limit"):
        compute_model_and_residual_bases(np.ones((10_001, 1)))
