"""The PCA, FDA and CCA problems of the sparse eigenvector experiment."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_file

Floats = NDArray[np.float64]
Pencil = tuple[Floats, Floats | None]

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL = ["a1a", "w1a", "w2a", "madelon"]
SYNTHETIC = [f"randn-{columns}" for columns in (100, 500, 1500, 2000)]
TASKS = ["PCA", "FDA", "CCA"]


def load(name: str) -> tuple[Floats, NDArray[np.bool_]]:
    """X, and which rows are of the positive class. Real data may raise FileNotFoundError."""
    if name in SYNTHETIC:
        rng = np.random.default_rng(0)
        return rng.standard_normal((300, int(name.removeprefix("randn-")))), rng.random(300) < 0.5
    if name == "madelon":
        with np.load(PUBLIC_DATA / "madelon.npz") as file:
            return file["X"][:2000].astype(float), file["y"][:2000] > 0
    X, y = load_svmlight_file(PUBLIC_DATA / name)
    return X.toarray(), y > 0


def pencil(task: str, name: str) -> Pencil:
    X, positive = load(name)
    if task == "PCA":
        return np.cov(X.T), None
    if task == "FDA":
        difference = X[positive].mean(axis=0) - X[~positive].mean(axis=0)
        A, C = np.outer(difference, difference), np.cov(X[positive].T) + np.cov(X[~positive].T)
    else:
        # Synthetic rows are the variables, in views by label. Real columns are split in halves.
        S = np.cov(X if name in SYNTHETIC else X.T)
        view = positive if name in SYNTHETIC else np.arange(len(S)) < len(S) // 2
        across = view[:, None] != view
        A, C = S * across, S * ~across
    return A, C + 1e-6 * C.diagonal().mean() * np.eye(len(C))
