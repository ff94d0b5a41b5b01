"""Seeded problems, and the ways of storing them."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator


def regression(rows, cols, *, seed=0, correlation=0.6, signals=5, noise=0.5):
    """Gaussian columns, each correlated with the one before, of which a few explain y."""
    rng = np.random.default_rng(seed)
    columns = rng.standard_normal((cols, rows))
    for j in range(1, cols):
        columns[j] = correlation * columns[j - 1] + np.sqrt(1 - correlation**2) * columns[j]
    X = np.ascontiguousarray(columns.T)
    return X, response(X, rng, signals, noise)


def response(X, rng, signals=5, noise=0.5):
    rows, cols = X.shape
    truth = np.zeros(cols)
    chosen = rng.choice(cols, min(signals, cols), replace=False)
    truth[chosen] = rng.uniform(1, 2, chosen.size) * (-1) ** np.arange(chosen.size)
    return X @ truth + 3 + noise * rng.standard_normal(rows)


def padded(X, order):
    """A view whose rows or columns are packed but lie apart, with NaN or other junk between."""
    junk = np.nan if X.dtype.kind == "f" else 1
    whole = np.full((X.shape[0] + 3, X.shape[1] + 2), junk, X.dtype, order)
    whole[1:-2, 1:-1] = X
    return whole[1:-2, 1:-1]


def with_wide_indices(X):
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def untidy(X):
    """The same compressed matrix with its indices falling and each entry split in two."""
    first = X.data / 2 if X.dtype.kind == "f" else (X.data // 2).astype(X.dtype)
    second = (X.data.astype(float) - first).astype(X.dtype)
    major = np.tile(np.repeat(np.arange(X.indptr.size - 1), np.diff(X.indptr)), 2)
    indices = np.tile(X.indices, 2)
    order = np.lexsort((-indices, major))
    values = np.concatenate([first, second])
    return type(X)((values[order], indices[order], 2 * X.indptr), shape=X.shape)


DENSE_STORAGES = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "padded-rows": lambda X: padded(X, "C"),
    "padded-columns": lambda X: padded(X, "F"),
}
STORAGES = DENSE_STORAGES | {
    "csc": sparse.csc_array,
    "csr": sparse.csr_matrix,
    "csc-64": lambda X: with_wide_indices(sparse.csc_matrix(X)),
    "csr-64": lambda X: with_wide_indices(sparse.csr_array(X)),
    "csc-untidy": lambda X: untidy(sparse.csc_array(X)),
    "csr-untidy": lambda X: untidy(sparse.csr_array(X)),
}

DTYPES = ["float64", "float32", "uint8", "int8", "bool"]


def as_dtype(X, dtype):
    """Values of the order of 1, spread over the type's range."""
    if dtype == "bool":
        return X > 0.3
    if dtype in ("uint8", "int8"):
        limits = np.iinfo(dtype)
        return np.clip(np.round(60 * X), limits.min, limits.max).astype(dtype)
    return X.astype(dtype)


def as_operator(X):
    """Known only by its products with single vectors."""
    return LinearOperator(X.shape, lambda v: X @ v, lambda v: X.T @ v, dtype=float)


def with_column_norms(X):
    operator = aslinearoperator(X)
    operator.column_norms = np.hypot.reduce(X, axis=0, dtype=float, initial=0)
    return operator


OPERATORS = {"operator": as_operator, "operator-with-norms": with_column_norms}
EVERY_STORAGE = STORAGES | OPERATORS


def sparse_signals(rows, atoms, count, *, seed=0, nonzeros=4, noise=0.05):
    """Gaussian atoms of unit norm in columns, and in columns too, signals made of a few of them."""
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((rows, atoms))
    A /= np.linalg.norm(A, axis=0)
    return A, mixtures(A, count, rng, nonzeros, noise)


def mixtures(A, count, rng, nonzeros=4, noise=0.05):
    chosen = rng.integers(A.shape[1], size=(count, nonzeros))
    weights = rng.uniform(1, 2, chosen.shape) * rng.choice([-1, 1], chosen.shape)
    return (A[:, chosen] * weights).sum(axis=2) + noise * rng.standard_normal((len(A), count))


def filter_bank(count, size, *, seed=0):
    """Gaussian filters of unit norm."""
    filters = np.random.default_rng(seed).standard_normal((count, np.prod(size)))
    return (filters / np.linalg.norm(filters, axis=1, keepdims=True)).reshape(count, *size)


def convolution_matrix(filters, grid, boundary="circular", origin=0, mask=None):
    """The operator as a sparse matrix, entry by entry from its definition."""
    count, *size = filters.shape
    origin = np.array(size) // 2 if isinstance(origin, str) else np.broadcast_to(origin, len(size))
    points = np.indices(grid).reshape(len(grid), -1, 1)
    taps = np.indices(size).reshape(len(grid), 1, -1)
    sources = points - taps + origin[:, None, None]
    used = ((sources >= 0) & (sources < np.reshape(grid, (-1, 1, 1)))).all(axis=0)
    used |= boundary == "circular"
    if mask is not None:
        used &= np.reshape(mask, (-1, 1)) != 0
    rows, tap = np.nonzero(used)
    cols = np.ravel_multi_index(sources[:, rows, tap], grid, mode="wrap")
    blocks = [
        sparse.csc_array((h[tap], (rows, cols)), shape=(len(used), len(used)))
        for h in filters.reshape(count, -1)
    ]
    return sparse.hstack(blocks, format="csc")


def spikes(A, count=1, *, seed=0):
    """Signals in rows, in which one point in ten has a column of A placed on it, with noise."""
    rng = np.random.default_rng(seed)
    rows, cols = A.shape
    x = rng.standard_normal((cols, count)) * (rng.random((cols, count)) < 0.1 * rows / cols)
    return (A @ x).T + 0.05 * rng.standard_normal((count, rows))


def subspaces(classes, each, features, tests, *, corrupted=0.0, seed=0):
    """Training and test samples, with their labels, from a subspace of three dimensions for each
    class. A share of each test sample's features is replaced by larger noise."""
    rng = np.random.default_rng(seed)
    bases = rng.standard_normal((classes, 3, features))

    def draw(labels):
        X = np.einsum("ik,ikf->if", rng.standard_normal((len(labels), 3)), bases[labels])
        return X + 0.01 * rng.standard_normal(X.shape)

    y, truth = rng.permutation(np.arange(classes * each) % classes), np.arange(tests) % classes
    X, samples = draw(y), draw(truth)
    noise = 4 * samples.std(axis=1, keepdims=True) * rng.standard_normal(samples.shape)
    return X, y, np.where(rng.random(samples.shape) < corrupted, noise, samples), truth
