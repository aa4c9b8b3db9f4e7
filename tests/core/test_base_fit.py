"""The statistics that `Solution` and `Batch` share."""

import pytest
from numpy.testing import assert_allclose

from mlr_teach.core.batch import solve_many
from mlr_teach.core.least_squares import solve
from tests.core.problems import generate_problem

X, y, _ = generate_problem()
PROBLEMS = {
    "regular": (X, y),
    "no intercept": (X[:, 1:], y),
    "intercept only": (X[:, :1], y),
    "constant response": (X, 0 * y + 1),
    "saturated": (X[:4], y[:4]),
    "one row": (X[:1, :1], y[:1]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("design", "response"), PROBLEMS.values(), ids=PROBLEMS)
def test_statistics_are_floats_for_solution_and_vectors_for_batch(design, response):
    fit, batch = solve(design, response), solve_many(design, [response, response])
    for name in ("mse", "s", "r2", "adj_r2"):
        assert type(getattr(fit, name)) is float, name
        assert_allclose(getattr(batch, name), [getattr(fit, name)] * 2, rtol=1e-10, strict=True)
