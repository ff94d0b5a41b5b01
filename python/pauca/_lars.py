"""Least-angle regression, and the Lasso by following its path."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import MultiOutputMixin
from sklearn.utils import check_random_state

from . import _native
from ._arrays import (
    Floats,
    MatrixLike,
    as_matrix,
    as_path_response,
    as_signals,
    feature_names,
    in_rows,
)
from ._feedback import print_knots, progress
from ._model import LinearModel, one_or_all
from ._options import (
    as_atom_count,
    as_choice,
    as_flag,
    as_limit,
    as_non_negative,
    as_threads,
    as_verbosity,
)
from ._pursuit import Codes, Pursuit, encode, follow

_METHODS = {"lar": _native.LAR, "lasso": _native.LASSO_LARS}
_EPS = float(np.finfo(float).eps)


def lars_path(
    X: MatrixLike,
    y: ArrayLike,
    Xy: object = None,
    *,
    method: str = "lar",
    positive: bool = False,
    alpha_min: float = 0,
    n_nonzero_coefs: int | None = None,
    max_iter: int | None = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    return_path: bool = True,
    return_n_iter: bool = False,
    Gram: object = None,
    copy_X: bool = True,
    copy_Gram: bool = True,
    eps: float | None = _EPS,
) -> tuple[Any, ...]:
    """Find the knots of the least-angle or the Lasso path, without an intercept.

    The Lasso minimises ``||y - Xw||^2 / (2 n) + alpha ||w||_1``. Between two knots, w is linear in
    alpha. The path ends at the first of the limits below, or else at a least-squares fit.

    Parameters
    ----------
    X : array-like, data frame, sparse matrix or operator of shape (n_samples, n_features)
        The columns to choose from.
    y : array-like of shape (n_samples,)
        One response.
    method : {"lar", "lasso"}, default="lar"
        With "lasso", a column leaves when its coefficient reaches 0.
    positive : bool, default=False
        Whether to keep every coefficient at or above 0. Columns then leave with either method.
    alpha_min : float, default=0
        The penalty at which to end.
    n_nonzero_coefs : int, default=None
        End at the first knot where one more column would be too many.
    max_iter : int, default=None
        The most steps to take, or None for no limit.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    verbose : bool or int, default=0
        Show a progress bar on standard error, then where the path ended, or above 1 every knot.
    return_path : bool, default=True
        Whether to return every knot, or only the last.
    return_n_iter : bool, default=False
        Whether to return ``n_iter``.
    Xy, Gram, copy_X, copy_Gram, eps
        Accepted for scripts written for scikit-learn. They have no effect.

    Returns
    -------
    alphas : ndarray of shape (n_knots,)
        The penalties, which fall strictly.
    active : list of int
        The columns of the last knot, in the order that they entered.
    coefs : ndarray of shape (n_features, n_knots), or (n_features,) without ``return_path``
        The solution at each knot.
    n_iter : int
        The steps taken, if ``return_n_iter`` is true.

    Examples
    --------
    >>> from pauca import lars_path
    >>> alphas, active, coefs = lars_path([[2, 0], [0, 2]], [2, 4])
    >>> alphas, active
    (array([4., 2., 0.]), [1, 0])
    """
    matrix = as_matrix(X)
    rows, cols = matrix.shape
    response = as_path_response(y, rows)
    alpha_min = as_non_negative(alpha_min, "alpha_min")
    pursuit = Pursuit(
        as_choice(method, "method", _METHODS),
        as_flag(positive, "positive"),
        nonzeros=_count(n_nonzero_coefs, cols),
        penalty=alpha_min * rows,
        max_steps=as_limit(max_iter, "max_iter"),
        threads=as_threads(n_jobs),
    )
    return_path = as_flag(return_path, "return_path")
    return_n_iter = as_flag(return_n_iter, "return_n_iter")
    verbose = as_verbosity(verbose)

    with progress(verbose, "path") as observer:
        (path,) = follow(matrix, in_rows(response), pursuit, _goal(pursuit), observer)

    alphas, active = _alphas(path, rows, alpha_min), path.entry_order()
    if verbose:
        print_knots(verbose, alphas, path.sizes())
    result = (alphas, active, path.dense().T) if return_path else (alphas[-1:], active, path.last())
    return (*result, path.step_counts()[-1]) if return_n_iter else result


@dataclass(kw_only=True, eq=False, repr=False)
class Lars(MultiOutputMixin, LinearModel):
    """Least-angle regression.

    Parameters
    ----------
    n_nonzero_coefs : int, default=None
        The most columns to use. None, or a number above that of the columns, sets no limit.
    fit_intercept : bool, default=True
        Whether to fit an unpenalised intercept.
    fit_path : bool, default=True
        Whether to keep every knot. Without it, several responses are fitted in parallel.
    jitter : float, default=None
        Add noise to y, uniform between 0 and this. Ties are handled without it.
    random_state : int or RandomState, default=None
        The source of that noise.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    verbose : bool or int, default=False
        Show a progress bar on standard error, then where each path ended, or above 1 every knot.
    precompute, copy_X, eps
        Accepted for scripts written for scikit-learn. They have no effect.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        Always float64. Without ``fit_path`` it has two dimensions for one response too.
    intercept_ : float or ndarray of shape (n_targets,)
        0.0 without ``fit_intercept``.
    alphas_, active_, coef_path_, n_iter_
        The results of :func:`lars_path`, or lists of them for several responses. Without
        ``fit_path``, ``alphas_`` has only the last penalty, and the next two are absent.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a data frame with string names.
    """

    n_nonzero_coefs: int | None = None
    fit_intercept: bool = True
    fit_path: bool = True
    jitter: float | None = None
    random_state: object = None
    n_jobs: int | None = None
    verbose: int = False
    # scikit-learn's, which have no effect here
    precompute: object = "auto"
    copy_X: bool = True
    eps: float = _EPS

    def fit(self, X: MatrixLike, y: ArrayLike, Xy: object = None) -> Self:
        """Fit the model, to each column of y on its own if y has several. ``Xy`` has no effect."""
        matrix, names = as_matrix(X), feature_names(X)
        rows, cols = matrix.shape
        Y = self._jittered(as_signals(y, rows))
        alpha, limits = self._limits(cols)
        pursuit = limits._replace(
            fit_intercept=as_flag(self.fit_intercept, "fit_intercept"),
            penalty=alpha * rows,
            threads=as_threads(self.n_jobs),
        )
        verbose = as_verbosity(self.verbose)

        if as_flag(self.fit_path, "fit_path"):
            with progress(verbose, "path") as observer:
                paths = follow(matrix, in_rows(Y), pursuit, _goal(pursuit), observer)
            alphas = [_alphas(path, rows, alpha) for path in paths]
            coef_paths = [path.dense().T for path in paths]
            coef = np.array([path.last() for path in paths])
            intercepts = [np.frombuffer(path.intercepts)[-1] for path in paths]
            steps = [path.step_counts()[-1] for path in paths]
            sizes = [path.sizes() for path in paths]
            self._set_model(coef if Y.ndim == 2 else coef[0], intercepts, names)
            self.active_ = one_or_all([path.entry_order() for path in paths])
            self.coef_path_ = one_or_all(coef_paths)
        else:
            with progress(verbose, "path") as observer:
                codes = encode(matrix, in_rows(Y), pursuit, _goal(pursuit), observer=observer)
            alphas = list(_alphas(codes, rows, alpha)[:, None])
            coef, steps, sizes = codes.dense(), codes.step_counts(), list(codes.sizes()[:, None])
            self._set_model(coef, np.frombuffer(codes.intercepts), names)
            self.coef_ = coef
            if hasattr(self, "coef_path_"):
                del self.active_, self.coef_path_
        self.alphas_, self.n_iter_ = one_or_all(alphas), one_or_all(steps)
        for knots in zip(alphas, sizes, strict=True):
            print_knots(verbose, *knots)
        return self

    def _limits(self, cols: int) -> tuple[float, Pursuit]:
        """The alpha at which to end, and the method with its other limits."""
        count = None if self.n_nonzero_coefs == math.inf else self.n_nonzero_coefs
        nonzeros = as_limit(count, "n_nonzero_coefs")
        return 0.0, Pursuit(_native.LAR, False, nonzeros=nonzeros if nonzeros <= cols else 0)

    def _jittered(self, Y: NDArray[Any]) -> NDArray[Any]:
        if self.jitter is None:
            return Y
        jitter, rng = as_non_negative(self.jitter, "jitter"), check_random_state(self.random_state)
        return np.asarray(Y + rng.uniform(0, jitter, Y.shape[-1]))


@dataclass(kw_only=True, eq=False, repr=False)
class LassoLars(Lars):
    """The Lasso, solved by following its path down to alpha.

    It minimises ``||y - intercept - Xw||^2 / (2 n) + alpha ||w||_1``. The parameters and attributes
    that are not listed here are those of :class:`Lars`.

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty. 0 follows the path to its end.
    positive : bool, default=False
        Whether to keep every coefficient at or above 0.
    n_nonzero_coefs : int, default=None
        End above alpha, at the first knot where one more column would be too many.
    max_iter : int, default=None
        The most steps to take, or None for no limit.
    """

    alpha: float = field(default=1.0, kw_only=False)
    positive: bool = False
    max_iter: int | None = None

    def _limits(self, cols: int) -> tuple[float, Pursuit]:
        return as_non_negative(self.alpha, "alpha"), Pursuit(
            _native.LASSO_LARS,
            as_flag(self.positive, "positive"),
            nonzeros=_count(self.n_nonzero_coefs, cols),
            max_steps=as_limit(self.max_iter, "max_iter"),
        )


def _count(n_nonzero_coefs: int | None, atoms: int) -> int:
    if n_nonzero_coefs is None:
        return 0
    return as_atom_count(n_nonzero_coefs, "n_nonzero_coefs", atoms)


def _goal(pursuit: Pursuit) -> str | None:
    return "n_nonzero_coefs" if pursuit.nonzeros else None


def _alphas(codes: Codes, rows: int, alpha_min: float) -> Floats:
    """The penalties in scikit-learn's scale. One that was asked for comes back unrounded."""
    penalties = np.frombuffer(codes.penalties)
    return np.where(penalties <= alpha_min * rows, alpha_min, penalties / rows)
