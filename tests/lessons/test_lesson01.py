import pytest
import statsmodels.formula.api as smf

import mlr_teach as mlr
from tests.labs.helpers import get_plotted_points

TREES = mlr.datasets.load("trees")


def test_tilt_a_plane_uses_centered_predictors():
    lab = mlr.labs.tilt_a_plane()
    lab.set(level=25, per_inch=4, per_foot=0.5)
    centered_trees = TREES - TREES.mean()
    expected = 25 + 4 * centered_trees["diameter"] + 0.5 * centered_trees["height"]
    assert get_plotted_points(lab, "observed_vs_fitted")[0] == pytest.approx(expected.to_numpy())


def test_mix_the_columns_fits_selected_columns():
    lab = mlr.labs.mix_the_columns()
    lab.set(ones=False, height=True, square=True)
    expected = smf.ols("volume ~ 0 + height + I(diameter**2)", TREES).fit().fittedvalues
    assert get_plotted_points(lab, "fitted")[1] == pytest.approx(expected.to_numpy())
    lab.set(height=False, square=False)
    assert not get_plotted_points(lab, "fitted")[1].any() and "no columns" in lab.sentence
