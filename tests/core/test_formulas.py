"""Each formula against statsmodels, or against an explicit refit."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

from mlr_teach.core import collinearity, fit_statistics, inference, influence, subsets
from mlr_teach.core.least_squares import solve
from mlr_teach.errors import LeverageOneError, ModelError
from tests.core.problems import build_design, build_indicators, generate_problem


def assert_close(actual, expected):
    assert_allclose(actual, np.squeeze(expected), rtol=1e-9)


@pytest.fixture(
    params=["unweighted", "weighted", "no intercept", "ones last", "cell means", "tall"]
)
def fit_and_reference(request):
    """A Solution and the statsmodels model of the same data."""
    X, y, weights = generate_problem(9000 if request.param == "tall" else 40, column_count=5)
    if request.param == "cell means":
        X[:, [0, 2]] = build_indicators(len(y), 2)
    X = {"no intercept": X[:, 1:], "ones last": X[:, ::-1]}.get(request.param, X)
    if request.param in ("weighted", "tall"):
        return solve(X, y, weights), sm.WLS(y, X, weights)
    return solve(X, y), sm.OLS(y, X)


def compute_refit_sse(fit, columns):
    sqrt_weights = np.sqrt(np.ones(fit.n) if fit.weights is None else fit.weights)
    X, y = fit.X[:, columns] * sqrt_weights[:, None], fit.y * sqrt_weights
    return np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)


def test_fit_statistics_match_statsmodels(fit_and_reference):
    fit, reference = fit_and_reference[0], fit_and_reference[1].fit()
    attribute_names = {
        "coef": "params",
        "se": "bse",
        "fitted": "fittedvalues",
        "sse": "ssr",
        "ssr": "ess",
    }
    attribute_names |= {"mse": "scale", "r2": "rsquared", "adj_r2": "rsquared_adj", "p": "df_model"}
    attribute_names |= {"df_error": "df_resid", "inverse_gram": "normalized_cov_params"}
    for name, reference_name in attribute_names.items():
        assert_close(getattr(fit, name), getattr(reference, reference_name))
    assert_allclose(fit.residuals, reference.resid, atol=1e-11)
    assert_close(fit.sst, reference.ess + reference.ssr)
    assert_close(fit.sequential_ss.sum(), reference.ess)
    assert_close(fit_statistics.compute_log_likelihood(fit.sse, fit.n, fit.weights), reference.llf)
    # statsmodels does not count σ as a parameter.
    assert_close(
        fit_statistics.compute_aic(fit.sse, fit.n, fit.column_count, fit.weights), reference.aic + 2
    )
    assert_close(
        fit_statistics.compute_bic(fit.sse, fit.n, fit.column_count, fit.weights),
        reference.bic + np.log(fit.n),
    )
    assert_close(
        fit_statistics.compute_mallows_cp(fit.sse, fit.n, fit.column_count, reference.scale),
        fit.column_count,
    )


@pytest.mark.parametrize("cov", inference.COVARIANCE_TYPES)
def test_inference_matches_statsmodels(fit_and_reference, cov):
    fit = fit_and_reference[0]
    reference = fit_and_reference[1].fit(
        cov_type="nonrobust" if cov == "classical" else cov, use_t=True
    )
    C, d = np.random.default_rng(1).normal(size=(3, fit.column_count)), [0.5, -1, 2]
    se = inference.compute_standard_errors(fit, cov=cov)
    assert_close(se, reference.bse)
    assert_close(inference.compute_covariance(fit, cov), reference.cov_params())
    assert_close(
        inference.compute_interval(fit.coef, se, fit.df_error, 0.9), reference.conf_int(0.1).T
    )
    f, reference_f = inference.run_f_test(fit, C, d, cov), reference.f_test((C, d))
    assert_close([f.statistic, f.p_value], [reference_f.fvalue, reference_f.pvalue])
    assert f.df == (reference_f.df_num, reference_f.df_denom)
    t, reference_t = (
        inference.run_t_test(fit, C[0], d[0], cov=cov),
        reference.t_test((C[:1], d[:1])),
    )
    for name, reference_name in [("statistic", "tvalue"), ("p_value", "pvalue"), ("se", "sd")]:
        assert_close(getattr(t, name), getattr(reference_t, reference_name))
    assert_close(t.estimate, reference_t.effect)
    prediction = reference.get_prediction(fit.X[:9], weights=2.0)
    mean_se = inference.compute_standard_errors(fit, fit.X[:9], cov)
    assert_close(fit.compute_estimates(fit.X[:9]), prediction.predicted_mean)
    assert_close(mean_se, prediction.se_mean)
    assert_close(inference.compute_prediction_se(mean_se, fit.mse, 2.0), prediction.se_obs)


def test_overall_f_test_matches_statsmodels(fit_and_reference):
    actual, reference = (
        inference.run_overall_f_test(fit_and_reference[0]),
        fit_and_reference[1].fit(),
    )
    assert_close([actual.statistic, actual.p_value], [reference.fvalue, reference.f_pvalue])
    assert_close(actual.sum_of_squares, reference.ess)


def test_influence_matches_statsmodels(fit_and_reference):
    fit, reference_model = fit_and_reference
    reference = sm.OLS(reference_model.wendog, reference_model.wexog).fit().get_influence()
    e, h = fit.weighted_residuals, fit.leverage
    r = influence.compute_standardized_residuals(e, h, fit.s)
    assert_close(h, reference.hat_matrix_diag)
    assert_close(fit.compute_variance_factors(fit.X) * reference_model.weights, h)
    assert_allclose(r, reference.resid_studentized_internal, atol=1e-10)
    assert_allclose(
        influence.compute_cooks_distance(r, h, fit.column_count),
        reference.cooks_distance[0],
        atol=1e-11,
    )
    assert_close(fit_statistics.compute_press(e, h), reference.ess_press)
    if fit.n < 100:
        t = influence.compute_studentized_residuals(r, fit.df_error)
        assert_close(t, reference.resid_studentized_external)
        assert_close(influence.compute_dffits(t, h), reference.dffits[0])
        H = fit.X @ np.linalg.pinv(reference_model.wexog) * np.sqrt(reference_model.weights)
        assert_allclose(influence.compute_hat_matrix(fit), H, atol=1e-12)


def test_sequential_ss_equals_sse_reductions():
    fit = solve(*generate_problem())
    sse_reductions = -np.diff([compute_refit_sse(fit, range(j + 1)) for j in range(4)])
    assert_close(fit.sequential_ss, [0, *sse_reductions])


def test_diagnostics_are_undefined_at_leverage_one():
    X, y, _ = generate_problem()
    fit = solve(np.column_stack([X, np.arange(40) == 7]), y)
    r = influence.compute_standardized_residuals(fit.residuals, fit.leverage, fit.s)
    assert np.flatnonzero(np.isnan(r)).tolist() == fit.leverage_one_rows.tolist() == [7]
    assert np.isnan(fit_statistics.compute_press(fit.residuals, fit.leverage))
    with pytest.raises(LeverageOneError, match="Row 7"):
        inference.compute_standard_errors(fit, cov="HC3")
    with pytest.raises(ModelError, match="variance of this hypothesis is zero"):
        inference.run_t_test(fit, fit.X[7], cov="HC0")


def test_studentized_residual_is_infinite_if_other_rows_fit_perfectly():
    x = np.arange(8.0)
    fit = solve(build_design(x), 2 * x + (x == 3))
    r = influence.compute_standardized_residuals(fit.residuals, fit.leverage, fit.s)
    assert np.isinf(influence.compute_studentized_residuals(r, fit.df_error)).tolist() == list(
        x == 3
    )


def test_vif_matches_statsmodels_and_determinant_formula():
    X, y, _ = generate_problem(column_count=5)
    fit = solve(X + [0, 1e6, 0, 0, 0], y)
    expected = [variance_inflation_factor(X, j) for j in range(1, 5)]
    assert_close(collinearity.compute_vif(fit, [[1], [2], [3], [4]]), expected)
    S, det = np.corrcoef(X[:, 1:].T), np.linalg.det
    generalized_vif = det(S[:2, :2]) * det(S[2:, 2:]) / det(S)
    assert_close(collinearity.compute_vif(fit, [[1, 2], [3, 4]]), [generalized_vif] * 2)


@pytest.mark.parametrize("standardize", [False, True])
def test_ridge_matches_normal_equations(standardize):
    X, y, _ = generate_problem()
    scale = np.append(0, len(y) * X[:, 1:].var(axis=0) if standardize else np.ones(3))
    expected = [
        np.linalg.solve(X.T @ X + np.diag(penalty * scale), X.T @ y) for penalty in (0, 0.3, 50)
    ]
    assert_close(collinearity.ridge(solve(X, y), [0, 0.3, 50], standardize), expected)


@pytest.mark.parametrize("prerequisites", [None, [[], [], [], [], [0, 2]]])
def test_best_subsets_match_exhaustive_refit(prerequisites, monkeypatch):
    monkeypatch.setattr(subsets, "MAX_BATCH_ELEMENTS", 20)
    fit, groups = solve(*generate_problem(column_count=9)), [[1], [2, 3], [4], [5, 6, 7], [8]]

    def compute_sse(group_indices):
        return compute_refit_sse(fit, [0, *(j for g in group_indices for j in groups[g])])

    def is_allowed(group_indices):
        return prerequisites is None or 4 not in group_indices or {0, 2} <= set(group_indices)

    actual = subsets.find_best_subsets(fit, groups, prerequisites)
    expected = [
        min(filter(is_allowed, combinations(range(5), size)), key=compute_sse) for size in range(6)
    ]
    assert [subset.groups for subset in actual] == expected
    assert_close(
        [subset.sse for subset in actual],
        [compute_sse(group_indices) for group_indices in expected],
    )


def test_hat_matrix_and_best_subsets_enforce_size_limits():
    with pytest.raises(ModelError, match="limit is 10,000 rows"):
        influence.compute_hat_matrix(solve(*generate_problem(influence.MAX_HAT_ROWS + 1)))
    term_count = subsets.MAX_TERMS + 1
    with pytest.raises(ModelError, match="too many"):
        subsets.find_best_subsets(
            solve(*generate_problem(column_count=term_count + 1)),
            [[j + 1] for j in range(term_count)],
        )


def test_inference_rejects_invalid_arguments():
    fit = solve(*generate_problem())
    for call, message in [
        (lambda: inference.run_f_test(fit, [[0, 1, 1, 0], [0, 2, 2, 0]]), "not independent"),
        (lambda: inference.run_f_test(fit, [0, 1]), "4 columns"),
        (lambda: inference.run_f_test(fit, np.eye(4), [1, 2]), "needs 4 values"),
        (lambda: inference.run_t_test(fit, np.eye(4)), "one restriction"),
        (lambda: inference.run_t_test(fit, [0, 1, 0, 0], alternative="both"), "alternative must"),
        (lambda: inference.compute_standard_errors(fit, cov="HC4"), "cov must"),
        (lambda: inference.compute_interval(0, 1, 5, 95), "between 0 and 1"),
        (lambda: inference.run_overall_f_test(solve(fit.X[:, :1], fit.y)), "only an intercept"),
    ]:
        with pytest.raises(ModelError, match=message):
            call()


def test_tall_fit_peak_memory_is_near_size_of_x():
    X, y, _ = generate_problem(100_000, column_count=20)
    tracemalloc.start()
    fit = solve(X, y)
    assert np.isfinite([*fit.se, fit.r2, inference.run_overall_f_test(fit).statistic]).all()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1.5 * X.nbytes
