"""Orthogonal matching pursuit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix, as_signals, feature_names, in_rows
from ._model import LinearModel, one_or_all
from ._options import as_atom_count, as_flag, as_limit, as_non_negative, as_threads
from ._pursuit import Codes, Pursuit, encode, follow


def orthogonal_mp(
    X: MatrixLike,
    y: ArrayLike,
    *,
    n_nonzero_coefs: int | None = None,
    tol: float | None = None,
    positive: bool = False,
    n_jobs: int | None = None,
    return_path: bool = False,
    return_n_iter: bool = False,
    precompute: object = False,
    copy_X: bool = True,
) -> Any:
    """Fit y with few columns of X, chosen greedily, without an intercept.

    Each step adds the column whose angle with the residual is least, so columns may have any norm,
    and fits the chosen ones again by least squares.

    Parameters
    ----------
    X : array-like, data frame, sparse matrix or operator of shape (n_samples, n_features)
        The atoms, in columns.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        The signals, each fitted on its own.
    n_nonzero_coefs : int, default=None
        The most atoms to use. None means a tenth of them, and at least one.
    tol : float, default=None
        Stop once the squared norm of the residual is this small. It overrides the count.
    positive : bool, default=False
        Whether to keep every coefficient at or above 0.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    return_path : bool, default=False
        Whether to return the coefficients after every step.
    return_n_iter : bool, default=False
        Whether to return ``n_iters``.
    precompute, copy_X
        Accepted for scripts written for scikit-learn. They have no effect.

    Returns
    -------
    coef : ndarray of shape (n_features, n_targets) or (n_features, n_targets, n_steps)
        Axes of length 1 are dropped. A path that is shorter than the longest repeats its end.
    n_iters : int or list of int
        The steps taken for each signal, if ``return_n_iter`` is true.

    Examples
    --------
    >>> from pauca import orthogonal_mp
    >>> orthogonal_mp([[1, 0, 9], [0, 2, 9]], [0, 4], n_nonzero_coefs=1)
    array([0., 2., 0.])
    """
    matrix = as_matrix(X)
    rows, cols = matrix.shape
    signals = in_rows(as_signals(y, rows))
    pursuit, goal = _plan(cols, n_nonzero_coefs, tol, positive, False, n_jobs)
    return_n_iter = as_flag(return_n_iter, "return_n_iter")
    if as_flag(return_path, "return_path"):
        paths = follow(matrix, signals, pursuit, goal)
        coef, steps = _stack(paths).squeeze(), [path.step_counts()[-1] for path in paths]
    else:
        codes = encode(matrix, signals, pursuit, goal)
        coef, steps = codes.dense().T.squeeze(), codes.step_counts() if return_n_iter else []
    return (coef, one_or_all(steps)) if return_n_iter else coef


@dataclass(kw_only=True, eq=False, repr=False)
class OrthogonalMatchingPursuit(MultiOutputMixin, LinearModel):
    """Least squares on a few columns, chosen greedily.

    The parameters that are not listed here are those of :func:`orthogonal_mp`.

    Parameters
    ----------
    fit_intercept : bool, default=True
        Whether to fit an intercept, which does not count as an atom.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        Always float64.
    intercept_ : float or ndarray of shape (n_targets,)
        0.0 without ``fit_intercept``.
    n_iter_ : int or list of int
        The steps taken for each response.
    n_nonzero_coefs_ : int or None
        The count that was aimed at, or None if ``tol`` was.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a data frame with string names.
    """

    n_nonzero_coefs: int | None = None
    tol: float | None = None
    fit_intercept: bool = True
    positive: bool = False
    n_jobs: int | None = None
    precompute: object = "auto"

    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Fit the model, to each column of y on its own if y has several."""
        matrix, names = as_matrix(X), feature_names(X)
        rows, cols = matrix.shape
        Y = as_signals(y, rows)
        pursuit, goal = _plan(
            cols, self.n_nonzero_coefs, self.tol, self.positive, self.fit_intercept, self.n_jobs
        )
        codes = encode(matrix, in_rows(Y), pursuit, goal)

        intercepts = np.frombuffer(codes.intercepts)
        self._set_model(codes.dense() if Y.ndim == 2 else codes.last(), intercepts, names)
        self.n_iter_ = one_or_all(codes.step_counts())
        self.n_nonzero_coefs_ = pursuit.nonzeros or None
        return self


def omp_limits(
    atoms: int, count: int | None, tol: float | None, default: int, name: str, tol_name: str
) -> tuple[int, float, str | None]:
    """The library's nonzeros and max_residual, and the argument that asked for one of them."""
    if tol is not None:
        as_limit(count, name)
        return 0, math.sqrt(as_non_negative(tol, tol_name)), tol_name
    if count is None:
        return default, 0.0, None
    return as_atom_count(count, name, atoms), 0.0, name


def _plan(
    atoms: int,
    count: int | None,
    tol: float | None,
    positive: bool,
    fit_intercept: bool,
    n_jobs: int | None,
) -> tuple[Pursuit, str | None]:
    nonzeros, max_residual, goal = omp_limits(
        atoms, count, tol, atoms // 10 or 1, "n_nonzero_coefs", "tol"
    )
    flags = as_flag(positive, "positive"), as_flag(fit_intercept, "fit_intercept")
    return Pursuit(_native.OMP, *flags, nonzeros, max_residual, threads=as_threads(n_jobs)), goal


def _stack(paths: Sequence[Codes]) -> Floats:
    """The paths as (atoms, signals, steps), without the zeros that they start from."""
    longest = max(len(path.endings) for path in paths)
    coef = np.empty((len(paths), longest - 1, paths[0].atoms))
    for steps, path in zip(coef, paths, strict=True):
        path.dense().take(range(1, longest), axis=0, mode="clip", out=steps)
    return coef.transpose(2, 0, 1)
