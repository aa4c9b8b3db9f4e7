"""`fit_matrix` and `fit`, with default settings, against NIST's certified values."""

import pytest

from tests.core import nist
from tests.core.exact_arithmetic import compute_exact_fit, count_correct_digits

pytestmark = pytest.mark.skipif(
    not nist.DATA_DIRECTORY.is_dir(), reason="NIST's data files are absent"
)

MIN_F_DIGITS = [12.5, 9.7, *[13] * 3, *[9.7] * 3, *[3.7] * 3]


@pytest.mark.parametrize("name", nist.LINEAR_DATASETS)
def test_linear_fit_matches_certified_values(name):
    digit_counts = nist.count_linear_digits(nist.load_linear_problem(name))
    assert min(digit_counts.values()) >= (7 if name == "Filip" else 13), digit_counts


@pytest.mark.parametrize(
    ("name", "min_digits"), list(zip(nist.ANOVA_DATASETS, MIN_F_DIGITS, strict=True))
)
def test_anova_matches_certified_f_statistic(name, min_digits):
    assert nist.count_anova_digits(nist.load_anova_problem(name)) >= min_digits


@pytest.mark.parametrize("name", ["Filip", "Wampler2", "AtmWtAg", "SmLs07"])
def test_fit_matches_exact_fit_of_float64_data(name):
    """The disagreement with NIST on these datasets comes from rounding the input to float64."""
    is_linear = name in nist.LINEAR_DATASETS
    problem = nist.load_linear_problem(name) if is_linear else nist.load_anova_problem(name)
    model = problem.fit_models()["fit_matrix"]
    expected = compute_exact_fit(problem.X, problem.data["y"].to_numpy())
    assert count_correct_digits(model.coef, expected.coef) >= 14
    if not model.is_perfect_fit:
        assert count_correct_digits([*model.se, model.ssr], [*expected.se, expected.ssr]) >= 13
