"""Sparse eigenvectors by enumeration, in NumPy, and the seeded problems to try them on."""

from itertools import combinations

import numpy as np


def quotient(A, C, x):
    return x @ A @ x / (x @ x if C is None else x @ C @ x)


def top_values(A, C, supports, positive=False):
    """The top eigenvalue on each support; with `positive`, only if its vector has one sign."""
    supports = np.array(supports)
    block = supports[:, :, None], supports[:, None, :]
    whitening = np.linalg.inv(np.linalg.cholesky(C[block]))
    values, vectors = np.linalg.eigh(whitening @ A[block] @ whitening.mT)
    x = (whitening.mT @ vectors)[:, :, -1]
    one_sign = (x >= 0).all(axis=1) | (x <= 0).all(axis=1)
    return np.where(one_sign | (not positive), values[:, -1], -np.inf)


def best_value(A, C, k, largest=True, positive=False, views=None):
    """`views` is None, or where the second begins and a limit for each."""
    n = len(A)
    C = np.eye(n) if C is None else C
    unit = 1 / np.sqrt(np.diag(C))
    sign = 1 if largest else -1
    A, C = sign * (A * unit[:, None]) * unit, (C * unit[:, None]) * unit
    split, (left, right) = views or (n, (k, 0))
    most = min(k, min(left, split) + min(right, n - split))

    def supports(size):
        every = np.array(list(combinations(range(n), size)))
        in_first = (every < split).sum(axis=1)
        return every[(in_first <= left) & (size - in_first <= right)]

    sizes = range(1, most + 1) if positive else [most]
    return sign * max(top_values(A, C, supports(size), positive).max() for size in sizes)


def fda_pencil(X, y):
    groups = [X[y == label] for label in np.unique(y)]
    means = np.array([group.mean(axis=0) for group in groups])
    means -= means.mean(axis=0)
    return 2 * means.T @ means, sum(np.cov(group, rowvar=False) for group in groups)


def cca_pencil(X, Y):
    S = np.cov(np.hstack([X, Y]), rowvar=False)
    in_x = np.arange(len(S)) < X.shape[1]
    across = in_x[:, None] != in_x
    return S * across, S * ~across


def correlated(rng, rows, cols, factors=3):
    return rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, cols)) + rng.normal(
        size=(rows, cols)
    )


def hard_pencil(rng, n):
    """A and C, with ties, duplicates, zeros, low rank or extreme scales. C may be None."""
    X = correlated(rng, rng.choice([3, n, 4 * n]), n)
    if rng.random() < 0.3:
        X[:, rng.integers(n, size=n // 2)] = X[:, rng.integers(n, size=n // 2)]
    if rng.random() < 0.2:
        X[:, rng.integers(n)] = 0
    noise = rng.normal(size=(n, n))
    whole = np.round(0.6 * noise)
    in_x = np.arange(n) < n // 2
    A = [
        X.T @ X,
        noise + noise.T,
        whole + whole.T,
        np.outer(X[0], X[0]),
        (noise + noise.T) * (in_x[:, None] != in_x),
        np.diag(rng.integers(3, size=n)) + rng.choice([0.0, 1.0, -1.0]),
    ][rng.integers(6)]
    W = correlated(rng, 2 * n + 2, n)
    lags = abs(np.arange(n)[:, None] - np.arange(n))
    C = [None, None, np.diag(rng.uniform(0.1, 10, n)), W.T @ W, 0.999**lags, 0.5**lags][
        rng.integers(6)
    ]
    if rng.random() < 0.3:
        units = 10.0 ** rng.uniform(-4, 4, n) if C is None else 10.0 ** rng.uniform(-40, 40, n)
        A = A * np.outer(units, units)
        C = None if C is None else C * np.outer(units, units)
    return A * 10.0 ** rng.choice([0, 0, -150, 150]), C


def size_of(A, C):
    """Of the largest eigenvalue: NumPy's rounding errors are relative to it."""
    return max(abs(best_value(A, C, len(A), largest)) for largest in (False, True))
