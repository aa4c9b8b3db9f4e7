import numpy as np
import pytest
import statsmodels.api as sm

import mlr_teach as mlr
from tests.labs.helpers import get_plotted_points


@pytest.mark.parametrize(("p", "divisor"), [(3, 21), (3, 17), (15, 5), (20, 4)])
def test_slide_the_divisor_mean_sse_is_variance_times_df(p, divisor):
    lab = mlr.labs.slide_the_divisor()
    lab.set(p=p, divisor=divisor)
    assert get_plotted_points(lab, "mean_estimate")[1] == pytest.approx(
        [9 * (20 - p) / divisor], rel=0.03
    )


def test_turn_the_axes_gives_mean_and_residual_at_45_degrees():
    lab = mlr.labs.turn_the_axes()
    lab.set(angle=0, errors="uniform")
    error_pairs = get_plotted_points(lab, "rotated_errors")
    lab.set(angle=45)
    w1, w2 = get_plotted_points(lab, "rotated_errors")
    assert w1 == pytest.approx(np.sqrt(2) * error_pairs.mean(axis=0))
    assert w2**2 == pytest.approx(error_pairs.var(axis=0, ddof=1))
    assert f"{np.mean(w2[abs(w1) >= 1] ** 2):.2f} outside" in lab.sentence


def test_residual_coordinates_give_sse_and_do_not_depend_on_beta():
    X = sm.add_constant(mlr.datasets.load("stackloss").drop(columns="stack_loss"))
    lab = mlr.labs.fit_and_noise_coordinates()
    initial_residual_coordinates = get_plotted_points(lab, "residual_coordinates")[1][1::2]
    lab.set(level=8, slope=0.1)
    y, model_coordinates, residual_coordinates = (
        get_plotted_points(lab, gid)[1][1::2]
        for gid in ("response", "model_coordinates", "residual_coordinates")
    )
    expected = sm.OLS(y, X).fit()
    assert residual_coordinates == pytest.approx(initial_residual_coordinates)
    assert residual_coordinates @ residual_coordinates == pytest.approx(expected.ssr)
    assert model_coordinates @ model_coordinates == pytest.approx(np.sum(expected.fittedvalues**2))
    assert model_coordinates[0] == pytest.approx(np.sqrt(21) * y.mean())
