"""Properties of every formula, including those that omit lower-order terms."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import mlr_teach as mlr

rng = np.random.default_rng(0)
LEVELS = {"g": "abc", "h": "ab", "k": "ab"}
DATA = pd.DataFrame(rng.normal(2, size=(150, 3)), columns=["y", "x", "z"]).assign(
    **{name: rng.choice(list(levels), 150) for name, levels in LEVELS.items()}
)
TERMS = [":".join(names) for order in (1, 2, 3) for names in itertools.combinations("gxhzk", order)]
TERM_SUMS = st.lists(st.sampled_from(TERMS), min_size=1, max_size=5, unique=True).map(" + ".join)


@settings(max_examples=40)
@given(TERM_SUMS)
@example("g + z:k + x + g:h:z")
def test_type3_ss_equals_extra_ss_under_sum_coding(terms):
    sum_coded_terms = terms
    for name in LEVELS:
        sum_coded_terms = sum_coded_terms.replace(name, f"C({name}, Sum)")
    model, sum_coded = mlr.fit(f"y ~ {terms}", DATA), mlr.fit(f"y ~ {sum_coded_terms}", DATA)
    table, expected = model.anova(type=3), []
    for term in sum_coded.terms:
        column_mask = ~np.isin(sum_coded.columns, sum_coded.columns_of(term))
        reduced_sse = np.linalg.lstsq(sum_coded.X[:, column_mask], sum_coded.y)[1].item()
        expected.append(reduced_sse - sum_coded.sse)
    assert_allclose(table["ss"].iloc[:-1], expected, atol=1e-9)


@settings(max_examples=40)
@given(TERM_SUMS, st.sampled_from(["1", "0"]))
@example("z:k + g:h:z", "1")
@example("g:x + h:x", "0")
@example("g:h + g:k + x", "0")
@example("h:k + g:h:x + g:x:k + g:h:k", "1")
def test_type2_ss_equals_refit_without_term(terms, intercept):
    model = mlr.fit(f"y ~ {intercept} + {terms}", DATA)
    table = model.anova(type=2)
    assert len(model.terms) == len(terms.split(" + "))

    def compute_df_and_sse(subset):
        if not (subset or model.has_intercept):
            return np.array([model.n, model.y @ model.y])
        refit = mlr.fit(" + ".join([f"y ~ {model.has_intercept:d}", *subset]), DATA)
        return np.array([refit.df_error, refit.sse])

    for term in model.terms:
        variables = set(term.split(":"))
        other_terms = [other for other in model.terms if not variables <= set(other.split(":"))]
        expected = compute_df_and_sse(other_terms) - compute_df_and_sse([*other_terms, term])
        assert_allclose(table.loc[term, ["df", "ss"]].to_numpy(float), expected, atol=1e-9)


@settings(max_examples=40)
@given(TERM_SUMS)
def test_best_subsets_criteria_match_refitted_formulas(terms):
    table = mlr.best_subsets(f"y ~ {terms}", DATA)
    refits = [mlr.fit(formula, DATA) for formula in table.attrs["formulas"].values()]
    expected = [[refit.sse, refit.aic, refit.press] for refit in refits]
    assert_allclose(table[["sse", "aic", "press"]], expected)


@pytest.mark.parametrize("terms", ["x * z", "x + I(x^2)", "x * g"])
def test_offset_preserves_fitted_values_or_is_rejected(terms):
    rejected_offsets = []
    for offset in 10.0 ** np.arange(10):
        shifted = DATA.assign(x=DATA.x + offset, z=DATA.z + offset)
        restored = shifted.assign(x=shifted.x - offset, z=shifted.z - offset)
        expected = mlr.fit(f"y ~ {terms}", restored).fitted
        try:
            assert_allclose(mlr.fit(f"y ~ {terms}", shifted).fitted, expected, atol=1e-5)
        except mlr.ModelError as error:
            assert "center(x)" in str(error)
            rejected_offsets.append(offset)
    assert rejected_offsets == ([] if "g" in terms else [1e6, 1e7, 1e8, 1e9])
