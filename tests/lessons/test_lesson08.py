import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import mlr_teach as mlr
from tests.labs.helpers import get_plotted_points


@pytest.mark.parametrize(
    ("f", "df_pairs", "p_values"),
    [
        (2, [(1, 69), (5, 69), (30, 69)], ["0.162", "0.089", "0.009"]),
        (1, [(1, 69), (5, 69), (30, 69)], ["0.321", "0.424", "0.484"]),
        (3, [(3, 5), (3, 69), (3, 1000)], ["0.134", "0.036", "0.030"]),
    ],
)
def test_f_tail_area_matches_notebook_p_values_and_scipy(f, df_pairs, p_values):
    lab = mlr.labs.f_tail_area()
    for (df1, df2), p_value in zip(df_pairs, p_values, strict=True):
        lab.set(f=f, df1=df1, df2=df2)
        assert f"p = {p_value}" in lab.sentence
    x, density = get_plotted_points(lab, "density")
    assert density == pytest.approx(stats.f.pdf(x, df1, df2))
    x, tail_areas = get_plotted_points(lab, "p_value_by_df1")
    assert tail_areas == pytest.approx(stats.f.sf(f, x, df2))
    x, tail_areas = get_plotted_points(lab, "p_value_by_df2")
    assert tail_areas == pytest.approx(stats.f.sf(f, df1, x))


def test_stand_in_predictors_rejection_rates_match_noncentral_f():
    lab, r, slope = mlr.labs.stand_in_predictors(), 0.9, 0.5
    lab.set(correlation=r, slope=slope)
    assert np.corrcoef(get_plotted_points(lab, "design"))[0, 1] == pytest.approx(r)
    individual_power = stats.ncf.sf(stats.f.ppf(0.95, 1, 10), 1, 10, 12 * slope**2 * (1 - r**2))
    joint_power = stats.ncf.sf(stats.f.ppf(0.95, 2, 10), 2, 10, 12 * slope**2 * (2 + 2 * r))
    assert get_plotted_points(lab, "rejection_rates")[0][1::2] / 100 == pytest.approx(
        [individual_power, individual_power, joint_power], abs=0.03
    )
    lab.set(correlation=1)
    assert "identical" in lab.sentence


def test_power_of_f_curve_and_rejection_rate_match_scipy():
    cement = mlr.datasets.load("cement")
    X = sm.add_constant(cement[["x1", "x2", "x3", "x4"]])
    mse = sm.OLS(cement["heat"], X).fit().scale
    x4_residual_ss = sm.OLS(cement["x4"], X[["const", "x1", "x2"]]).fit().ssr

    def compute_power(slope):
        return stats.ncf.sf(stats.f.ppf(0.9, 2, 21), 2, 21, 2 * x4_residual_ss * slope**2 / mse)

    lab = mlr.labs.power_of_f()
    lab.set(slope=-0.3, repeats=2, alpha=0.1)
    slopes, power_curve = get_plotted_points(lab, "power")
    is_null = np.isclose(slopes, 0)
    assert power_curve[is_null] == pytest.approx([0.1])
    assert power_curve[~is_null] == pytest.approx(compute_power(slopes[~is_null]))
    assert get_plotted_points(lab, "rejection_rate")[1] == pytest.approx(
        [compute_power(-0.3)], abs=0.03
    )
