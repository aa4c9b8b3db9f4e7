"""Fits, tests, VIFs and best subsets match the results of statsmodels."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import mlr_teach as mlr


@pytest.mark.parametrize(
    ("dataset", "response"), [("trees", "volume"), ("cement", "heat"), ("stackloss", "stack_loss")]
)
def test_fit_matrix_matches_statsmodels(dataset, response):
    data = mlr.datasets.load(dataset)
    X, y = sm.add_constant(data.drop(columns=response)), data[response]
    model, ols = mlr.fit_matrix(X, y), sm.OLS(y, X).fit()
    assert list(model.columns) == list(ols.params.index)
    expected_columns = [ols.params, ols.bse, ols.tvalues, ols.pvalues, ols.conf_int()]
    assert_allclose(model.coefficients(), np.column_stack(expected_columns), rtol=1e-8)
    assert_allclose(model.cov, ols.cov_params(), rtol=1e-8)
    assert_allclose(
        [model.sse, model.ssr, model.sst, model.adj_r2, model.f_test().p_value, model.aic],
        [ols.ssr, ols.ess, ols.centered_tss, ols.rsquared_adj, ols.f_pvalue, ols.aic + 2],
    )
    influence_columns = ["hat_diag", "standard_resid", "student_resid", "cooks_d", "dffits"]
    assert_allclose(model.influence(), ols.get_influence().summary_frame()[influence_columns])
    intervals = ols.get_prediction(X).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert_allclose(model.predict(X[X.columns[::-1]], interval="prediction"), intervals)
    assert_allclose(model.leverage_of(X.to_numpy()), model.leverage)


@pytest.mark.parametrize("cov", ["classical", "HC3"])
def test_text_hypotheses_match_statsmodels(cov):
    penguins = mlr.datasets.load("penguins")
    formula = "body_mass_g ~ species * flipper_length_mm + sex"
    model = mlr.fit(formula, penguins)
    ols = smf.ols(formula, penguins).fit(cov_type=cov.replace("classical", "nonrobust"))
    text = "species[T.Gentoo] = 2 * species[T.Chinstrap], sex[T.male] - flipper_length_mm = 500"
    assert_allclose(model.f_test(text, cov=cov).statistic, ols.f_test(text).fvalue)
    text = "flipper_length_mm + species[T.Gentoo]:flipper_length_mm = 30"
    actual, expected = model.t_test(text, cov=cov), ols.t_test(text, use_t=True)
    assert_allclose(
        [actual.statistic, actual.p_value, actual.lower, actual.upper],
        [expected.tvalue.item(), expected.pvalue, *expected.conf_int()[0]],
    )


def test_vif_by_column_matches_auxiliary_regressions(data):
    model = mlr.fit("y ~ x * g + z", data)
    X = np.array(model.X)
    r2 = [sm.OLS(X[:, j], np.delete(X, j, 1)).fit().rsquared for j in range(1, X.shape[1])]
    assert_allclose(model.vif(by="column"), 1 / (1 - np.array(r2)))


def test_best_subsets_includes_interaction_only_with_main_effects(data):
    table = mlr.best_subsets("y ~ x * h + z + x_missing", data)
    complete_data, terms = data.dropna(subset="x_missing"), ["x", "h", "z", "x_missing", "x:h"]
    for size in range(1, 6):
        sse = {
            subset: smf.ols(f"y ~ {'+'.join(subset)}", complete_data).fit().ssr
            for subset in itertools.combinations(terms, size)
            if "x:h" not in subset or subset[:2] == ("x", "h")
        }
        assert table.loc[size, "terms"] == min(sse, key=sse.get)
        refit = mlr.fit(table.attrs["formulas"][size], complete_data)
        assert_allclose([table.loc[size, "sse"], refit.sse], min(sse.values()))
