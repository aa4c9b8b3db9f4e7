"""Seeded regression problems, well-conditioned and ill-conditioned."""

import numpy as np
import pytest

# The solver uses different algorithms for small and for large matrices.
parametrize_row_count = pytest.mark.parametrize("n", [24, 6000])


def draw_normal_columns(n):
    return np.random.default_rng(0).normal(size=(4, n))


def round_to_15_digits(values):
    """Return `values` as read back from a file that stores 15 significant digits."""
    return np.char.mod("%.15g", values).astype(float)


def build_design(*columns):
    """Return the design matrix of an intercept followed by `columns`."""
    return np.column_stack([np.ones(len(columns[0])), *columns])


def generate_problem(n=40, column_count=4, seed=0):
    """Return X with correlated predictors of nonzero mean, a noisy y, and unequal weights."""
    rng = np.random.default_rng(seed)
    X = build_design(rng.normal(size=(n, column_count - 1)) + rng.normal(size=(n, 1)) + 3)
    return X, X @ rng.normal(size=column_count) + rng.normal(size=n), rng.uniform(0.2, 5, n)


def build_indicators(n=24, level_count=3):
    return np.eye(level_count)[np.arange(n) % level_count]


def generate_ill_conditioned_problem(case, seed=0, n=24):
    """Return X and y for which (X'X)⁻¹X'y loses most or all of its significant digits."""
    rng = np.random.default_rng(seed)
    x1, x2, x3, noise = rng.normal(size=(4, n))
    X, beta = build_design(x1, x2, x3), rng.uniform(1, 2, 4)
    match case:
        case "polynomial":
            X = rng.uniform(1, 3, (n, 1)) ** np.arange(8)
            return X, X.sum(axis=1) + noise
        case "years":
            year = rng.permutation(np.arange(1990.0, 1990 + n))
            return build_design(year, year**2, year**3), (year - 2000) ** 2 + noise
        case "epoch seconds":
            return build_design(1.7e9 + 10 * x1, 1.7e12 + x2, x3), x1 + x2 + noise
        case "nearly dependent":
            X = build_design(x1, x2, x1 + x2 + 1e-9 * x3)
        case "mixed units":
            return X * [1, 1e-60, 1e3, 1e60], (X @ beta + noise) * 1e-40
        case "large response":
            return X, 1e12 + X @ beta + noise
        case "small residuals":
            noise *= 1e-11
        case "large residuals":
            X = rng.uniform(1, 3, (n, 1)) ** np.arange(4)
            noise = 1e8 * (noise - X @ np.linalg.lstsq(X, noise)[0])
        case "high leverage":
            X[0, 1:] *= 1e5
        case "implicit intercept":
            X = np.column_stack([1e9 + x1, build_indicators(n)])
            return X, x1 + X[:, 1:] @ beta[1:] + noise
    return X, X @ beta + noise


ILL_CONDITIONED_CASES = [
    "polynomial",
    "years",
    "epoch seconds",
    "nearly dependent",
    "mixed units",
    "large response",
    "small residuals",
    "large residuals",
    "high leverage",
    "implicit intercept",
]
