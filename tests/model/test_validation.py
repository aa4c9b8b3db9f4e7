"""The messages for a rank-deficient design matrix."""

import pytest

import mlr_teach as mlr


def test_rank_error_names_constant_column_collinear_with_indicators():
    data = {"y": [1, 3, 2, 5, 4, 7], "g": list("aabbcc"), "k": [5] * 6}
    with pytest.raises(mlr.ModelError, match="constant column `k`"):
        mlr.fit("y ~ 0 + g + k", data)
