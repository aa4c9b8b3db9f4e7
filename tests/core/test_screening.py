import numpy as np
import pytest
import statsmodels.api as sm

from mlr_teach.core.batch import solve_many
from mlr_teach.core.screening import compute_slope_p_values, refitted_f_p_values
from mlr_teach.errors import ModelError

rng = np.random.default_rng(15)
X = np.c_[np.ones(20), rng.normal(size=(20, 4)) * [1, 1e3, 1e-2, 5] + [0, 7, 1, -90]]
Y = rng.normal(3, size=(16, 20))
SUBSET_MASKS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(bool)


def test_slope_p_values_match_statsmodels():
    expected = np.array([sm.OLS(y, X).fit().pvalues[1:] for y in Y])
    assert compute_slope_p_values(solve_many(X, Y)) == pytest.approx(expected)


def test_refitted_f_p_values_match_statsmodels():
    expected = [
        sm.OLS(y, X[:, np.r_[True, mask]]).fit().f_pvalue if mask.any() else 1
        for y, mask in zip(Y, SUBSET_MASKS, strict=True)
    ]
    assert refitted_f_p_values(solve_many(X, Y), SUBSET_MASKS) == pytest.approx(expected)


@pytest.mark.parametrize("design, kept", [(X[:, ::-1], SUBSET_MASKS), (X, SUBSET_MASKS[:, 1:])])
def test_refitted_f_p_values_reject_invalid_design_or_mask(design, kept):
    with pytest.raises(ModelError, match="column of ones"):
        refitted_f_p_values(solve_many(design, Y), kept)
