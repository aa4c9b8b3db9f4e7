import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import mlr_teach as mlr
from mlr_teach.simulation import draw_standardized_errors
from tests.labs.helpers import get_plotted_points


@pytest.mark.parametrize(("centre", "operator"), [(0, "*"), (15.5, "*"), (15.5, "+")])
def test_main_effect_matches_refit_on_centered_predictor(centre, operator):
    whiteside = mlr.datasets.load("whiteside")
    whiteside = whiteside.assign(
        x=whiteside["temperature"] - centre, z=1 * (whiteside["insulation"] == "After")
    )
    expected = smf.ols(f"gas ~ x {operator} z", whiteside).fit()
    lab = mlr.labs.slide_the_centre()
    lab.set(centre=centre, interaction=operator == "*")
    assert get_plotted_points(lab, "main_effect").ravel() == pytest.approx(
        [centre, expected.params["z"]]
    )
    assert get_plotted_points(lab, "interval")[1] == pytest.approx(
        expected.conf_int().loc["z"].to_numpy()
    )
    assert f"SSE = {expected.ssr:.2f}" in lab.sentence


@pytest.mark.parametrize(
    ("degree", "log_x", "log_y"), [(2, False, False), (1, True, True), (3, False, True)]
)
def test_curve_matches_least_squares_polynomial(degree, log_x, log_y):
    cars = mlr.datasets.load("auto")
    transform = np.log if log_x else np.asarray
    response = np.log(cars["mpg"]) if log_y else cars["mpg"]
    polynomial = np.polynomial.Polynomial.fit(transform(cars["horsepower"]), response, degree)
    lab = mlr.labs.bend_a_curve()
    lab.set(degree=degree, log_x=log_x, log_y=log_y, start=150)
    for gid in ("curve", "increment"):
        x, y = get_plotted_points(lab, gid)
        assert (np.log(y) if log_y else y) == pytest.approx(polynomial(transform(x)))
    assert list(x) == [150, 170]


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.9])
def test_bars_match_type_1_and_type_2_sums_of_squares(correlation):
    lab = mlr.labs.share_out_ssr()
    lab.set(correlation=correlation, slope=0.5)
    x1, x2 = get_plotted_points(lab, "predictors")
    assert np.corrcoef(x1, x2)[0, 1] == pytest.approx(correlation)
    errors = draw_standardized_errors(3, len(x1), 0)[2]
    data = pd.DataFrame({"x1": x1, "x2": x2, "y": x1 + 0.5 * x2 + errors})
    fits = [smf.ols(formula, data).fit() for formula in ("y ~ x1 + x2", "y ~ x2 + x1")]
    anova_tables = [*map(anova_lm, fits), anova_lm(fits[0], typ=2)]
    for name in ("x1", "x2"):
        expected_percent = [
            100 * table.loc[name, "sum_sq"] / fits[0].centered_tss for table in anova_tables
        ]
        assert np.diff(get_plotted_points(lab, name)[0])[::2] == pytest.approx(expected_percent)
    assert ("order does not matter" in lab.sentence) == (correlation == 0)
