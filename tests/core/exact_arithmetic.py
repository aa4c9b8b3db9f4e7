"""Least squares in exact rational arithmetic, the reference for the accuracy tests."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np

to_fractions = np.vectorize(Fraction, otypes=[object])


def count_correct_digits(actual, expected):
    """Return the fewest correct significant digits, up to 15 (decimals where `expected` is 0)."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    error = np.max(np.abs(actual - expected) / np.where(expected == 0, 1, np.abs(expected)))
    return float(np.clip(-np.log10(max(error, 1e-15)), 0, 15)) + 0.0 if np.isfinite(error) else 0.0


def invert_matrix(A):
    """Invert a positive definite matrix of fractions by Gauss-Jordan elimination."""
    k = len(A)
    augmented = np.hstack([A, to_fractions(np.eye(k))])
    for j in range(k):
        augmented[j] = augmented[j] / augmented[j, j]
        for i in set(range(k)) - {j}:
            augmented[i] = augmented[i] - augmented[i, j] * augmented[j]
    return augmented[:, k:]


def compute_exact_fit(X, y, weights=None, has_intercept=True, repeat_count=1):
    """Solve the normal equations exactly, with every row repeated `repeat_count` times."""
    X, y = to_fractions(X), to_fractions(y)
    w = to_fractions(np.ones(len(y)) if weights is None else weights) * repeat_count
    inverse_gram = invert_matrix((X.T * w) @ X)
    coef = inverse_gram @ (X.T @ (w * y))
    residuals = y - X @ coef
    sse, df = w @ residuals**2, len(y) * repeat_count - X.shape[1]
    sst = w @ (y - (w @ y / w.sum() if has_intercept else 0)) ** 2

    def compute_f_statistic(C, d=0):
        C = to_fractions(np.asarray(C, dtype=float))
        difference = C @ coef - to_fractions(np.asarray(d, dtype=float))
        return difference @ invert_matrix(C @ inverse_gram @ C.T) @ difference / len(C) / (sse / df)

    return SimpleNamespace(
        coef=coef,
        se=np.sqrt((inverse_gram.diagonal() * sse / df).astype(float)),
        residuals=residuals,
        sse=sse,
        sst=sst,
        ssr=sst - sse,
        r2=1 - sse / sst,
        inverse_gram=inverse_gram,
        compute_leverage=lambda: w / repeat_count * ((X @ inverse_gram) * X).sum(axis=1),
        compute_f_statistic=compute_f_statistic,
    )
