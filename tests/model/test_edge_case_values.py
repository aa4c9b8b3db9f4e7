"""Inputs that were rounded by a CSV round trip, or that have an unusual type."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mlr_teach as mlr

rng = np.random.default_rng(0)
DATA = pd.DataFrame(rng.normal(5, size=(40, 3)), columns=["y", "x", "z"])
PROPORTION_DATA = DATA.join(pd.DataFrame(rng.dirichlet([2, 3, 5], 40), columns=["a", "b", "c"]))


@pytest.mark.parametrize("float_format", ["%.7f", "%.9f", "%.12f", "%.7g", "%.10g", "%.14g"])
@pytest.mark.parametrize("weights", [None, "z"])
def test_fit_rejects_exact_collinearity_after_csv_rounding(float_format, weights):
    csv_content = PROPORTION_DATA.assign(inches=DATA.x / 2.54).to_csv(float_format=float_format)
    table = mlr.read_table(csv_content.encode())
    with pytest.raises(mlr.ModelError, match="`[abc]`.*`[abc]`.*rank deficient"):
        mlr.fit("y ~ a + b + c + x", table, weights)
    with pytest.raises(mlr.ModelError, match="`x`.*rank deficient"):
        mlr.fit("y ~ x + z + inches", table, weights)


@pytest.mark.parametrize("decimals", [12, 20])
def test_fit_accepts_near_collinearity_above_rounding_error(decimals):
    nearly_collinear_data = DATA.assign(z=DATA.x + 1e-8 * DATA.z).round(decimals)
    assert_allclose(
        mlr.fit("y ~ x + z", nearly_collinear_data).r2, mlr.fit("y ~ x + z", DATA).r2, rtol=1e-3
    )


@pytest.mark.parametrize("degree", range(5, 11))
def test_fit_matrix_accepts_powers_of_rounded_column(degree):
    x = DATA.x.round(7)
    model = mlr.fit_matrix(np.vander(x, degree + 1), DATA.y)
    assert_allclose(model.r2, mlr.fit(f"y ~ poly(x, {degree})", DATA.assign(x=x)).r2, rtol=1e-3)


def test_fit_accepts_mixed_numeric_types():
    mixed_data = DATA.assign(x=[Decimal("0.5"), Fraction(3, 2), 2, 3.5, None] * 8)
    float_data = DATA.assign(x=[0.5, 1.5, 2, 3.5, np.nan] * 8)
    assert_allclose(mlr.fit("y ~ x", mixed_data).coef, mlr.fit("y ~ x", float_data).coef)


@pytest.mark.parametrize(
    "call",
    [
        lambda: mlr.fit("y ~ x", DATA.assign(x=pd.Series([10**400] * 40, dtype=object))),
        lambda: mlr.fit_matrix([[1, 10**400]] * 3, [1, 2, 4]),
        lambda: mlr.fit("y ~ x", DATA, weights=[[1, 2], [1]]),
        lambda: mlr.fit_matrix(DATA[["x", "z"]], DATA.y, names=3),
        lambda: mlr.plots.residuals(mlr.fit("y ~ x", DATA), against=DATA.x),
    ],
)
def test_invalid_argument_raises_model_error(call):
    with pytest.raises(mlr.ModelError):
        call()


@pytest.mark.parametrize("round_values", [lambda y: y.round(7), lambda y: y.astype("float32")])
def test_perfect_fit_is_detected_with_rounded_response(round_values):
    exact_y = 0.1 * DATA.x + 0.3 * DATA.z
    model = mlr.fit("y ~ x + z", DATA.assign(y=round_values(exact_y)))
    assert model.is_perfect_fit and model.coefficients()["p_value"].isna().all()
    assert_allclose(model.coef, [0, 0.1, 0.3], atol=1e-6)
    assert not mlr.fit(
        "y ~ x + z", DATA.assign(y=round_values(exact_y + 1e-6 * DATA.y))
    ).is_perfect_fit


@pytest.mark.parametrize(
    "values",
    [("2020-01-01", "2020-02-01"), ("TRUE", "FALSE"), ("20 mm", "5 mm"), ("($20)", "-$30")],
)
def test_fit_rejects_typed_values_with_undeclared_missing_marker(values):
    csv_content = DATA.assign(x=["?", *values, values[0]] * 10).to_csv().encode()
    with pytest.raises(mlr.ModelError, match=r'except for "\?".*missing=\["\?"\]'):
        mlr.fit("y ~ x", mlr.read_table(csv_content))
    assert mlr.fit("y ~ x", mlr.read_table(csv_content, missing=["?"])).n == 30


@pytest.mark.parametrize("levels", [["5 mg", "10 mg", "placebo", "placebo"], ["-", "0", "+", "+"]])
def test_fit_accepts_levels_that_resemble_typed_values(levels):
    assert mlr.fit("y ~ x", DATA.assign(x=levels * 10)).p == 2


def test_fit_rejects_levels_differing_by_zero_width_character():
    with pytest.raises(mlr.ModelError, match="differ only in case or whitespace"):
        mlr.fit("y ~ x", DATA.assign(x=["a", "a\u200b", "b", "b"] * 10))
