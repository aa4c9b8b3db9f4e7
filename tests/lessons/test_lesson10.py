import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import mlr_teach as mlr
from tests.labs.helpers import get_plotted_points

SPECIES = ["Adelie", "Chinstrap", "Gentoo"]


@pytest.fixture(scope="module")
def penguins():
    data = mlr.datasets.load("penguins").dropna(subset="bill_depth_mm")
    return data.assign(x=data["bill_length_mm"], y=data["bill_depth_mm"])


def test_group_shifts_change_only_pooled_slope(penguins):
    lab = mlr.labs.slide_the_species()
    within_slope = smf.ols("y ~ x + species", penguins).fit().params["x"]
    group_effects = (
        penguins.groupby("species")[["x", "y"]].transform("mean") - penguins[["x", "y"]].mean()
    )
    for length_gap, depth_gap in [(100, 100), (100, 0), (60, 145), (0, -50)]:
        lab.set(length_gap=length_gap, depth_gap=depth_gap)
        shifted = penguins[["x", "y"]] + group_effects * [length_gap / 100 - 1, depth_gap / 100 - 1]
        pooled_fit = stats.linregress(shifted["x"], shifted["y"])
        x, y = get_plotted_points(lab, "pooled")
        assert y == pytest.approx(pooled_fit.intercept + pooled_fit.slope * x)
        assert get_plotted_points(lab, "within")[1] == pytest.approx([within_slope, within_slope])
    assert "same mean length" in lab.sentence


@pytest.mark.parametrize(
    ("scheme", "left_out", "term"),
    [
        ("treatment", "Gentoo", "C(species, Treatment('Gentoo'))"),
        ("sum", "Chinstrap", "C(species, Sum('Chinstrap'))"),
        ("each", "Adelie", "0 + species"),
    ],
)
def test_coding_changes_coefficients_but_not_fitted_lines(penguins, scheme, left_out, term):
    lab = mlr.labs.recode_the_species()
    lab.set(scheme=scheme, left_out=left_out)
    expected = smf.ols(f"y ~ {term} + x", penguins).fit()
    coefficients = np.diff(get_plotted_points(lab, "coefficients")[1])[::2]
    has_column = [scheme == "each" or species != left_out for species in SPECIES]
    assert coefficients[has_column] == pytest.approx(
        expected.params.filter(like="species").to_numpy()
    )
    assert get_plotted_points(lab, "intercept")[1][0] == pytest.approx(
        expected.params.get("Intercept", 0)
    )
    for species in SPECIES:
        x, y = get_plotted_points(lab, species)
        new_data = pd.DataFrame({"x": x, "species": species})
        assert y == pytest.approx(expected.predict(new_data).to_numpy())
    assert f"SSE is {expected.ssr:.2f}" in lab.sentence


def test_regression_matches_one_way_anova_and_two_sample_t_test(penguins):
    depths = [penguins.loc[penguins["species"] == species, "y"] for species in SPECIES]
    two_group_model = mlr.fit("y ~ species", penguins[penguins["species"] != "Gentoo"])
    for actual, expected in [
        (mlr.fit("y ~ species", penguins).f_test(), stats.f_oneway(*depths)),
        (two_group_model.t_test("species[Chinstrap] = 0"), stats.ttest_ind(depths[1], depths[0])),
    ]:
        assert [actual.statistic, actual.p_value] == pytest.approx(list(expected), abs=0, rel=1e-8)
