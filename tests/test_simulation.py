"""Simulated runs against statsmodels, and their statistics against theoretical distributions."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import mlr_teach as mlr
from mlr_teach.core.batch import solve_many
from mlr_teach.simulation import ERROR_DISTRIBUTIONS, draw_standardized_errors
from tests.core.problems import generate_problem

X, _, WEIGHTS = generate_problem(n=20)
BETA = np.array([1.0, 0.5, 0.0, -0.3])


@pytest.mark.parametrize("cov", ["classical", "HC1", "HC3"])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("first_column", [0, 1])
def test_each_run_matches_statsmodels(first_column, is_weighted, cov):
    design, weights = X[:, first_column:], WEIGHTS if is_weighted else None
    sim = mlr.simulate(design, BETA[first_column:], 2.0, runs=4, errors="skewed", weights=weights)
    C, d = np.eye(sim.column_count)[:2] + 0.5, [1, 2]
    for run, y in enumerate(sim.y):
        model = sm.WLS(y, design, 1.0 if weights is None else weights)
        reference = model.fit(cov_type="nonrobust" if cov == "classical" else cov, use_t=True)
        prediction = reference.get_prediction(design[:3], weights=1.0)
        for actual, expected in [
            (sim.coef, reference.params),
            (sim.se, model.fit().bse),
            (sim.residuals, reference.resid),
            (sim.fitted, reference.fittedvalues),
            (sim.sse, reference.ssr),
            (sim.s, reference.scale**0.5),
            (sim.r2, reference.rsquared),
            (sim.adj_r2, reference.rsquared_adj),
            (np.stack(sim.intervals(0.9, cov), -1), reference.conf_int(0.1)),
            (np.stack(sim.intervals(0.95, cov, design[:3]), -1), prediction.conf_int()),
            (
                np.stack(sim.intervals(0.95, cov, design[:3], True), -1),
                prediction.conf_int(obs=True),
            ),
            (sim.t_test(1, cov=cov).p_value, reference.pvalues[1]),
            (sim.t_test(C[0], 1, cov=cov).statistic, reference.t_test((C[:1], [1])).tvalue.item()),
            (sim.f_test(cov=cov).statistic, reference.fvalue),
            (sim.f_test(C, d, cov).p_value, reference.f_test((C, d)).pvalue),
        ]:
            assert_allclose(actual[run], expected, rtol=1e-9)


def test_statistics_follow_theoretical_distributions():
    sim = mlr.simulate(X, BETA, sigma=2.0)
    assert sim.coef.shape == sim.se.shape == (10_000, 4)
    for values, distribution in [
        (sim.coef[:, 1], stats.norm(BETA[1], 2 * np.linalg.inv(X.T @ X)[1, 1] ** 0.5)),
        (sim.sse / 4, stats.chi2(16)),
        (sim.t_test(3, BETA[3]).statistic, stats.t(16)),
        (sim.f_test(np.eye(4), BETA).statistic, stats.f(4, 16)),
    ]:
        assert stats.kstest(values, distribution.cdf).pvalue > 0.001
    assert sim.covered(0.9).mean(axis=0) == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("errors", ERROR_DISTRIBUTIONS)
def test_seed_fixes_errors_across_parameters(errors):
    sigma = np.linspace(0.5, 3, len(X))
    small_sim = mlr.simulate(X, BETA, runs=5, seed=3, errors=errors)
    large_sim = mlr.simulate(X[:, :2], [7, 8], sigma, runs=50, seed=3, errors=errors)
    assert_allclose(large_sim.errors[:5] / sigma, small_sim.errors, atol=1e-12)
    assert not np.allclose(mlr.simulate(X, BETA, runs=5, seed=4, errors=errors).y, small_sim.y)


@pytest.mark.parametrize(
    ("errors", "distribution"),
    [
        ("normal", stats.norm()),
        ("skewed", stats.expon(-1)),
        ("heavy-tailed", stats.t(3, scale=3**-0.5)),
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("autocorrelated", stats.norm()),
    ],
)
def test_errors_are_standardized_for_every_observation(errors, distribution):
    assert (distribution.mean(), distribution.var()) == pytest.approx((0, 1))
    draws = draw_standardized_errors(5000, 8, errors=errors)
    assert min(stats.kstest(column, distribution.cdf).pvalue for column in draws.T) > 1e-4


def test_autocorrelation_decays_geometrically():
    lags = np.abs(np.subtract.outer(range(5), range(5)))
    draws = draw_standardized_errors(20_000, 5, errors="autocorrelated", rho=-0.6)
    assert_allclose(np.cov(draws.T), (-0.6) ** lags, atol=0.03)


def test_simulate_accepts_callable_errors():
    sim = mlr.simulate(X, BETA, 2, runs=9, errors=lambda rng, shape: rng.choice([-1, 1], shape))
    assert_allclose(np.abs(sim.errors), 2)


def test_misspecified_mean_gives_omitted_variable_bias():
    sim = mlr.simulate(X[:, :2], mean=X @ BETA, sigma=0.1)
    expected = BETA[:2] + np.linalg.lstsq(X[:, :2], X[:, 2:])[0] @ BETA[2:]
    assert_allclose(sim.beta, expected)
    assert_allclose(sim.coef.mean(axis=0), expected, atol=0.003)


def test_zero_sigma_gives_perfect_fits():
    sim = mlr.simulate(X, BETA, sigma=0, runs=3)
    assert_allclose(sim.coef, [BETA] * 3, atol=1e-13)
    assert not sim.se.any() and not sim.residuals.any()
    for method in (sim.f_test, sim.covered):
        with pytest.raises(mlr.ModelError, match="perfect"):
            method()


def test_solve_many_matches_simulation_and_copies_responses():
    sim = mlr.simulate(X, BETA, runs=3)
    responses = sim.y.copy()
    batch = solve_many(X, responses)
    responses[:] = 0
    assert_allclose(batch.residuals, sim.residuals)
    with pytest.raises(mlr.ModelError, match="a row for each run"):
        solve_many(X, responses.T)


def test_repr_shows_run_count_and_design_shape():
    assert repr(mlr.simulate(X, BETA, runs=1500)) == "<Simulation: 1,500 fits to a 20 × 4 design>"


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"beta": None}, "either `beta`"),
        ({"mean": X[:, 1]}, "either `beta`"),
        ({"beta": [1, 2]}, "needs 4 values"),
        ({"sigma": -1}, "standard deviation"),
        ({"sigma": np.nan}, "standard deviation"),
        ({"sigma": [1, 2]}, "each of the 20 rows"),
        ({"runs": 0}, "integer of at least 1"),
        ({"runs": 10**9}, "limit"),
        ({"seed": 0.5}, "integer of at least 0"),
        ({"errors": "cauchy"}, "one of"),
        ({"errors": lambda rng, shape: np.zeros(3)}, "shape"),
        ({"errors": "autocorrelated", "rho": 1}, "between -1 and 1"),
    ],
)
def test_simulate_rejects_invalid_arguments(kwargs, message):
    with pytest.raises(mlr.ModelError, match=message):
        mlr.simulate(X, **{"beta": BETA} | kwargs)
