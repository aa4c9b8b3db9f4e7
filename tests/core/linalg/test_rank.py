"""Detection of rank deficiency and of an implicit intercept, without false positives."""

import numpy as np
import pytest

from mlr_teach.core.least_squares import solve
from mlr_teach.errors import RankError
from tests.core.problems import (
    build_design,
    build_indicators,
    draw_normal_columns,
    parametrize_row_count,
    round_to_15_digits,
)


def build_rank_deficient_design(case, n):
    """Return an X whose last column is linearly dependent, and the expected combination."""
    x1, x2, x3, _ = draw_normal_columns(n)
    groups, start = build_indicators(n), 1.7e9 + 1000 * x1
    proportions = np.abs([x1, x2, x3]).T / np.abs([x1, x2, x3]).sum(axis=0)[:, None]
    return {
        "copy": lambda: (build_design(x1, x2, x1), {1: 1}),
        "zeros": lambda: (build_design(x1, 0 * x1), {}),
        "constant": lambda: (build_design(x1, 0 * x1 + 0.1), {0: 0.1}),
        "rounded constant": lambda: (build_design(x2, (x1 + 0.3) - x1), {0: 0.3}),
        "rounded sum": lambda: (build_design(x1, x3, x2, 0.1 * x1 + 0.7 * x2), {1: 0.1, 3: 0.7}),
        "fahrenheit": lambda: (
            build_design(round_to_15_digits(x1), x2, round_to_15_digits(1.8 * x1 + 32)),
            {0: 32, 1: 1.8},
        ),
        "tonnes": lambda: (build_design(x1, x2, x1 * 1e-6), {1: 1e-6}),
        "dummy trap": lambda: (build_design(x1, groups), {0: 1, 2: -1, 3: -1}),
        "proportions": lambda: (
            build_design(round_to_15_digits(proportions)),
            {0: 1, 1: -1, 2: -1},
        ),
        "end of an interval": lambda: (build_design(start, x2, start + x2), {1: 1, 2: 1}),
        "length of an interval": lambda: (build_design(start, start + x2, x2), {1: -1, 2: 1}),
        "days": lambda: (build_design(start, x2, start / 86400), {1: 1 / 86400}),
        "no intercept": lambda: (np.column_stack([x1, x2, x1 - x2]), {0: 1, 1: -1}),
        "duplicate indicator": lambda: (np.column_stack([groups, 2 * groups[:, 2]]), {2: 2}),
    }[case]()


RANK_DEFICIENT_CASES = [
    "copy",
    "zeros",
    "constant",
    "rounded constant",
    "rounded sum",
    "fahrenheit",
    "tonnes",
    "dummy trap",
    "proportions",
    "end of an interval",
    "length of an interval",
    "days",
    "no intercept",
    "duplicate indicator",
]


@parametrize_row_count
@pytest.mark.parametrize("case", RANK_DEFICIENT_CASES)
def test_rank_error_reports_linear_combination(case, n):
    X, combination = build_rank_deficient_design(case, n)
    with pytest.raises(RankError) as exc_info:
        solve(X, draw_normal_columns(n)[3])
    assert exc_info.value.column == X.shape[1] - 1
    assert exc_info.value.combination == pytest.approx(combination, rel=1e-5)


def test_rank_error_reports_constant_for_two_indicator_sets():
    x1, _, _, y = draw_normal_columns(24)
    with pytest.raises(RankError, match="Column 4 of X equals -1 × column 3 \\+ 1, so"):
        solve(np.column_stack([build_indicators(24), x1 > 0, x1 <= 0]), y)


@parametrize_row_count
def test_nearly_dependent_columns_have_full_rank(n):
    x1, x2, _, y = draw_normal_columns(n)
    for X in [
        build_design(1.7e9 + 0.001 * x1),
        build_design(x1, x1 + 1e-10 * x2),
        build_design(x1, np.round(1.8 * x1 + 32, 6)),
        build_design(1e-100 * x1, 1e100 * x2),
        build_design(x1, np.arange(n) == 5),
        np.linspace(-9, -3, n)[:, None] ** np.arange(11),
    ]:
        assert solve(X, y).leverage.sum() == pytest.approx(X.shape[1], rel=1e-5)


@parametrize_row_count
def test_intercept_is_detected_in_column_space(n):
    x1, x2, _, y = draw_normal_columns(n)
    proportion = np.abs(x1) / np.abs(x1).max()
    nearly_constant = np.where(np.arange(n) == 7, 2.0, 1.0)
    for columns in [
        [x1, 0 * x1 - 3],
        [x1, x1 + 5],
        [proportion, x2, 1 - proportion],
        build_indicators(n).T,
    ]:
        assert solve(np.transpose(columns), y).has_intercept
    for columns in [[x1], [x1, nearly_constant], [1.7e9 + x1], build_indicators(n).T[1:]]:
        assert not solve(np.transpose(columns), y).has_intercept
