"""Every reported statistic matches the value that r/oracle.R computed in R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlr_teach as mlr

R_DIRECTORY = Path(__file__).with_name("r")
R_RESULTS = json.loads((R_DIRECTORY / "answers.json").read_text())
DATA = pd.read_csv(R_DIRECTORY / "data.csv")
NEW_DATA = DATA.head().assign(x=DATA.x + 0.5, z=DATA.z - 3)


def assert_close(actual, expected, atol=0):
    actual, expected = np.array(actual, dtype=float), np.array(expected, dtype=float)
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=atol)


def flatten_f_test(result):
    return [result.statistic, *result.df, result.p_value]


@pytest.fixture(scope="module", params=R_RESULTS["models"], ids=lambda case: case["formula"])
def expected(request):
    return request.param


@pytest.fixture(scope="module")
def model(expected):
    return mlr.fit(expected["formula"], DATA, weights=expected["weights"])


def test_fit_matches_r(model, expected):
    assert list(model.rows) == expected["rows"]
    term_orders = [term.count(":") for term in model.terms]
    assert term_orders == [term.count(":") for term in expected["terms"]]
    if "C(" not in expected["formula"]:
        assert list(model.terms) == expected["terms"]
    scalars = expected["scalars"]
    assert_close([getattr(model, name) for name in scalars], list(scalars.values()))
    assert_close(model.coefficients(), expected["coefficients"])
    assert_close(np.c_[model.coef, model.se], np.array(expected["coefficients"])[:, :2])
    assert_close(model.fitted, expected["fitted"])
    assert_close(model.residuals, expected["residuals"])
    assert_close(model.hat_matrix() @ model.y, expected["fitted"])
    assert_close(model.influence(), expected["influence"])
    assert_close(model.vif(), expected["vif"])


def test_anova_matches_r(model, expected):
    for anova_type, expected_table in zip([1, 2, 3], expected["anova"], strict=True):
        assert_close(model.anova(type=anova_type), expected_table)
    type1_table, (F, df, df_error) = np.array(expected["anova"][0], dtype=float), expected["F"]
    ssr, sse = type1_table[:-1, 1].sum(), type1_table[-1, 1]
    overall_table = [
        [df, ssr, ssr / df, F, expected["covariances"]["classical"]["overall"][3]],
        type1_table[-1],
        [df + df_error, ssr + sse, None, None, None],
    ]
    assert_close(model.anova(), overall_table)
    assert_close([model.p, model.ssr, model.sst], [df, ssr, ssr + sse])


def test_predict_and_compare_match_r(model, expected):
    assert_close(model.predict(NEW_DATA, interval="confidence"), expected["confidence"])
    assert_close(model.predict(NEW_DATA, interval="prediction", level=0.8), expected["prediction"])
    reduced_formula = f"{model.response} ~ {'1' if model.has_intercept else '0 + x'}"
    reduced = mlr.fit(reduced_formula, DATA.loc[model.rows], weights=expected["weights"])
    result = mlr.compare(reduced, model)
    assert_close([*flatten_f_test(result), result.sum_of_squares], expected["compare"])


def test_inference_matches_r_for_every_covariance(model, expected):
    assert list(expected["covariances"]) == ["classical", "HC0", "HC1", "HC2", "HC3"]
    c = np.arange(1.0, len(model.columns) + 1)
    for cov, r_values in expected["covariances"].items():
        assert_close(model.covariance(cov), r_values["cov"], atol=1e-13)
        assert_close(model.coefficients(level=0.9, cov=cov), r_values["coefficients"])
        assert_close(flatten_f_test(model.f_test(cov=cov)), r_values["overall"])
        general_test = model.f_test([c, c[::-1] ** 2], [3, -1], cov=cov)
        assert_close(flatten_f_test(general_test), r_values["general"])
        t_tests = [
            model.t_test(c, 3, alternative, cov) for alternative in ("less", "greater", "two-sided")
        ]
        assert_close([t_tests[0].statistic, *(test.p_value for test in t_tests)], r_values["t"])
        assert_close(model.predict(NEW_DATA, "confidence", 0.9, cov, se=True), r_values["mean"])


@pytest.mark.parametrize(("case", "weights"), [("plain", None), ("weighted", "w")])
def test_best_subsets_matches_r(case, weights):
    table = mlr.best_subsets("y ~ x + z + g + h + flag", DATA, weights)
    r_subsets = R_RESULTS["subsets"][case]
    assert list(table["terms"]) == [tuple(subset["terms"]) for subset in r_subsets]
    assert_close(table.drop(columns="terms"), [subset["scores"] for subset in r_subsets])
