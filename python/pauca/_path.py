"""Solutions along a grid of penalties."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, MatrixLike, as_path_response, as_vector
from ._compressed import scatter
from ._feedback import progress, warn_unconverged
from ._options import DEFAULT_ALPHAS, as_flag, is_integer, pack_grid, pack_options
from ._sharded import buffers_of, opened


def enet_path(
    X: MatrixLike,
    y: ArrayLike,
    *,
    l1_ratio: float = 0.5,
    alphas: int | ArrayLike | None = DEFAULT_ALPHAS,
    eps: float = 1e-3,
    n_alphas: int | None = None,
    positive: bool = False,
    penalty_factor: ArrayLike | None = None,
    standardize: bool = False,
    sample_weight: ArrayLike | None = None,
    coef_init: ArrayLike | None = None,
    solver: str = "auto",
    tol: float = 1e-8,
    max_iter: int | None = None,
    n_jobs: int | None = None,
    device: str = "cpu",
    verbose: int = False,
    return_n_iter: bool = False,
    precompute: object = "auto",
    Xy: object = None,
    copy_X: bool = True,
    check_input: bool = True,
    random_state: object = None,
    selection: str = "cyclic",
    do_screening: bool = True,
) -> tuple[Any, ...]:
    """Solve the elastic net, without an intercept, at each penalty of a grid.

    The objective, and the parameters that are not listed here, are those of :class:`ElasticNet`.

    Parameters
    ----------
    X : array-like, data frame, sparse matrix, operator or Sharded of shape (n_samples, n_features)
        The columns to choose from.
    y : array-like of shape (n_samples,)
        One response.
    alphas : int or array-like, default=100
        The penalties, or how many to space geometrically, starting from the least that keeps
        every penalised column out.
    eps : float, default=1e-3
        The last of the spaced penalties over the first.
    n_alphas : int, default=None
        Another name for an integer ``alphas``.
    sample_weight : float or array-like of shape (n_samples,), default=None
        The rows' weights. Only their ratios matter.
    coef_init : array-like of shape (n_features,), default=None
        Where to start at the largest penalty.
    verbose : bool or int, default=False
        Whether to show a progress bar on standard error.
    return_n_iter : bool, default=False
        Whether to return ``n_iters``.
    precompute, Xy, copy_X, check_input, random_state, selection, do_screening
        Accepted for scripts written for scikit-learn. They have no effect.

    Returns
    -------
    alphas : ndarray of shape (n_alphas,)
        The penalties, from the largest down.
    coefs : ndarray of shape (n_features, n_alphas)
        The solution at each.
    dual_gaps : ndarray of shape (n_alphas,)
        How far at most each objective is above its minimum.
    n_iters : list of int
        The iterations spent on each, if ``return_n_iter`` is true.
    """
    with opened(X) as matrix:
        rows, cols = shape = matrix.shape
        response = as_path_response(y, rows)
        if alphas is None or (n_alphas is not None and is_integer(alphas)):
            alphas = DEFAULT_ALPHAS if n_alphas is None else n_alphas
        return_n_iter = as_flag(return_n_iter, "return_n_iter")
        options = pack_options(
            shape,
            l1_ratio=l1_ratio,
            fit_intercept=False,
            standardize=standardize,
            positive=positive,
            tol=tol,
            max_iter=max_iter,
            solver=solver,
            sample_weight=sample_weight,
            penalty_factor=penalty_factor,
            start=None if coef_init is None else as_vector(coef_init, "coef_init", cols, "column"),
            n_jobs=n_jobs,
            device=device,
        )

        grid = pack_grid(alphas, eps)
        with progress(verbose, "penalty") as observer:
            problem = buffers_of(matrix), response, options, observer
            penalties, gaps, iterations, converged, *columns = _native.lasso_path(problem, grid)

    dual_gaps = np.frombuffer(gaps)
    unmet = dual_gaps[~np.frombuffer(converged, np.bool_)]
    if unmet.size:
        warn_unconverged(unmet.size, dual_gaps.size, unmet.max(), tol, max_iter)
    path = np.frombuffer(penalties), _expand(cols, *columns), dual_gaps
    return (*path, np.frombuffer(iterations, np.int64).tolist()) if return_n_iter else path


def lasso_path(
    X: MatrixLike,
    y: ArrayLike,
    *,
    alphas: int | ArrayLike | None = DEFAULT_ALPHAS,
    eps: float = 1e-3,
    **params: Any,
) -> tuple[Any, ...]:
    """Solve the Lasso, without an intercept, at each penalty of a grid.

    It is :func:`enet_path` with ``l1_ratio=1``, and has the same other parameters and results.

    Examples
    --------
    >>> from pauca import lasso_path
    >>> alphas, coefs, gaps = lasso_path([[2, 0], [0, 2]], [4, 2], alphas=[3, 1])
    >>> coefs
    array([[0.5, 1.5],
           [0. , 0.5]])
    """
    return enet_path(X, y, l1_ratio=1.0, alphas=alphas, eps=eps, **params)


def _expand(cols: int, starts: bytearray, indices: bytearray, values: bytearray) -> Floats:
    """Compressed solutions as the columns of an array.

    It is row-major, so a variable that never enters leaves its part of the zero pages untouched.
    """
    offsets = np.frombuffer(starts, np.int64)
    coefs = np.zeros((cols, offsets.size - 1))
    scatter(coefs.T, offsets, np.frombuffer(indices, np.int64), np.frombuffer(values))
    return coefs
