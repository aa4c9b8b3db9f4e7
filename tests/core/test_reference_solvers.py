import numpy as np
import pytest

import mlr_teach as mlr
from mlr_teach.core import reference_solvers
from tests.core.exact_arithmetic import compute_exact_fit, count_correct_digits


def test_reference_solvers_have_expected_accuracy_on_longley():
    model = mlr.fit("employed ~ .", mlr.datasets.load("longley"))
    expected = compute_exact_fit(model.X, model.y).coef.astype(float)
    assert np.array_equal(reference_solvers.solve_exactly(model.X, model.y), expected)
    assert (
        3
        < count_correct_digits(reference_solvers.solve_by_inverse(model.X, model.y), expected)
        < 11
    )
    assert count_correct_digits(reference_solvers.solve_by_qr(model.X, model.y), expected) > 9


def test_only_inverse_solver_fails_on_singular_gram_matrix():
    X = np.array([[1, 1], [1e-9, 0], [0, 1e-9]])
    y = X @ [2, 3]
    assert np.isnan(reference_solvers.solve_by_inverse(X, y)).all()
    assert reference_solvers.solve_by_qr(X, y) == pytest.approx([2, 3], rel=1e-5)
    assert reference_solvers.solve_exactly(X, y) == pytest.approx([2, 3])


def test_solve_exactly_rejects_rank_deficiency():
    with pytest.raises(mlr.ModelError, match="rank deficient"):
        reference_solvers.solve_exactly(np.ones((3, 2)), np.arange(3.0))


@pytest.mark.parametrize(
    ("actual", "expected_digits"), [(2.0, 16), (2.002, 3), (-5.0, 0), (np.nan, 0)]
)
def test_count_correct_digits_uses_largest_error(actual, expected_digits):
    assert reference_solvers.count_correct_digits(
        np.array([7, actual]), np.array([7, 2])
    ) == pytest.approx(expected_digits)


def test_condition_number_is_invariant_to_column_scale():
    X = np.array([[1, np.cos(0.1)], [0, np.sin(0.1)]]) * [1e-3, 1e6]
    assert reference_solvers.compute_condition_number(X) == pytest.approx(1 / np.tan(0.05))
