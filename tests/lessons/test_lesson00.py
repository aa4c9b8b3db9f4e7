import pandas as pd
import pytest
import statsmodels.formula.api as smf

import mlr_teach as mlr
from tests.labs.helpers import get_plotted_points


def test_trees_of_one_height_plots_fitted_values_at_height():
    lab = mlr.labs.trees_of_one_height()
    lab.set(height=81)
    x, y = get_plotted_points(lab, "fitted_line")
    reference_fit = smf.ols("volume ~ diameter + height", mlr.datasets.load("trees")).fit()
    expected = reference_fit.predict(pd.DataFrame({"diameter": x, "height": 81}))
    assert y == pytest.approx(expected.to_numpy())
