"""The distributions against SciPy, and their extreme tails against 60-digit arithmetic."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mlr_teach.core import distributions
from mlr_teach.core.inference import compute_interval

POINTS = np.array([-2, 0.01, 0.5, 1, 3, 20])
PROBABILITIES = np.array([1e-6, 0.025, 0.5, 0.95, 0.999])


@pytest.mark.parametrize(
    ("name", "df"), [("t", (1,)), ("t", (28,)), ("f", (1, 5)), ("f", (30, 69))]
)
def test_density_tail_and_quantile_match_scipy(name, df):
    reference = getattr(stats, name)(*df)
    assert_allclose(
        getattr(distributions, f"compute_{name}_density")(POINTS, *df),
        reference.pdf(POINTS),
        rtol=1e-11,
    )
    assert_allclose(
        getattr(distributions, f"{name}_tail")(POINTS, *df), reference.sf(POINTS), rtol=1e-11
    )
    assert_allclose(
        reference.cdf(getattr(distributions, f"{name}_quantile")(PROBABILITIES, *df)),
        PROBABILITIES,
        rtol=1e-8,
    )


@pytest.mark.parametrize("df", [1, 17])
def test_chi2_density_matches_scipy(df):
    assert_allclose(
        distributions.compute_chi2_density(POINTS, df), stats.chi2(df).pdf(POINTS), rtol=1e-11
    )


def test_normal_density_and_quantile_match_scipy():
    assert_allclose(
        distributions.compute_normal_density(POINTS, 1, 2), stats.norm(1, 2).pdf(POINTS)
    )
    assert_allclose(
        stats.norm.cdf(distributions.compute_normal_quantile(PROBABILITIES)), PROBABILITIES
    )


def test_t_p_value_matches_scipy_for_each_alternative():
    reference = stats.t(7)
    assert_allclose(distributions.compute_t_p_value(POINTS, 7, "less"), reference.cdf(POINTS))
    assert_allclose(distributions.compute_t_p_value(POINTS, 7, "greater"), reference.sf(POINTS))
    assert_allclose(distributions.compute_t_p_value(POINTS, 7), stats.f(1, 7).sf(POINTS**2))


def test_f_power_matches_scipy():
    noncentralities = np.array([0.1, 3, 30, 300, 1500, 3000, 1e6])
    expected = stats.ncf(3, 20, noncentralities).sf(stats.f(3, 20).isf(0.01))
    assert_allclose(distributions.compute_f_power(noncentralities, 3, 20, alpha=0.01), expected)
    assert distributions.compute_f_power(0, 3, 20) == pytest.approx(0.05)


def test_f_power_increases_from_alpha_to_one():
    noncentralities = np.append(0, np.geomspace(1e-3, 1e14, 400))
    for df in [(1, 3), (1, 200), (4, 30), (30, 69), (2, 5000)]:
        power = distributions.compute_f_power(noncentralities, *df)
        assert np.all(np.diff(power) >= -1e-12)
        assert power[[0, -1]] == pytest.approx([0.05, 1])


@pytest.mark.parametrize(
    ("f", "df1", "df2"), [(1e4, 1, 100), (900, 1, 5000), (1e30, 1, 8), (500, 7, 300), (40, 30, 900)]
)
def test_tiny_p_values_keep_relative_accuracy(f, df1, df2):
    with mpmath.workdps(60):
        x = mpmath.mpf(df2) / (df2 + df1 * mpmath.mpf(f))
        expected = float(mpmath.betainc(df2 / 2, df1 / 2, 0, x, regularized=True))
    assert 0 < expected < 1e-90
    assert_allclose(distributions.f_tail(f, df1, df2), expected, rtol=1e-11)
    if df1 == 1:
        assert_allclose(distributions.compute_t_p_value(-np.sqrt(f), df2), expected, rtol=1e-11)
        assert_allclose(
            distributions.compute_t_p_value(-np.sqrt(f), df2, "less"), expected / 2, rtol=1e-11
        )


def test_interval_is_accurate_at_extreme_level():
    level = 1 - 2.0**-40
    assert_allclose(2 * stats.t(12).sf(compute_interval(0, 1, 12, level)[1]), 2.0**-40, rtol=1e-8)
