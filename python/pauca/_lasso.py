"""The Lasso and the elastic net at one penalty."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin
from sklearn.utils.metadata_routing import UNUSED

from . import _native
from ._arrays import Floats, MatrixLike, as_floats, as_responses
from ._compressed import csr
from ._feedback import Callback, progress, warn_unconverged
from ._model import PenalisedModel
from ._options import as_flag, as_real
from ._path import enet_path
from ._sharded import buffers_of, names_in, opened


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNet(MultiOutputMixin, PenalisedModel):
    """Least squares with l1 and l2 penalties, solved to a certified duality gap.

    With weights v that sum to 1, penalty factors f and column scales s, it minimises::

        sum_i v_i (y_i - intercept - x_i'w)^2 / 2
            + alpha sum_j f_j (l1_ratio |s_j w_j| + (1 - l1_ratio) (s_j w_j)^2 / 2)

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty. 0 gives least squares.
    l1_ratio : float, default=0.5
        From 0, for ridge regression, to 1, for the Lasso.
    fit_intercept : bool, default=True
        Whether to fit an unpenalised intercept.
    positive : bool, default=False
        Whether to keep every coefficient at or above 0.
    penalty_factor : array-like of shape (n_features,), default=None
        f above, 1 by default. 0 leaves a column unpenalised and infinity excludes it.
    standardize : bool, default=False
        Whether s is the columns' standard deviations or 1. ``coef_`` stays in X's units.
    solver : str, default="auto"
        "cd" is coordinate descent alone, which never forms a Gram matrix. "lars" follows the path
        down to alpha. "irls" is iteratively reweighted least squares, by conjugate gradients.
        The splitting solvers, which need every column to be penalised, are "ista", "fista",
        "pl-admm", "dl-admm", "fft" (scaled FFTLasso) and "fft-lifted" (FFTLasso as published).
    tol : float, default=1e-8
        The fit stops when the duality gap is at most ``tol`` times the objective.
    max_iter : int, default=None
        A limit on the iterations, or None for no limit.
    warm_start : bool, default=False
        Whether to start from the ``coef_`` of the last fit.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    device : {"cpu", "cuda"}, default="cpu"
        Where to compute. A GPU that cannot be used is a ``RuntimeError``.
    callback : callable, default=None
        Called as ``callback(iteration, objective, gap, seconds)`` after each check of the gap,
        which "irls" makes in every iteration, and the splitting solvers in about every tenth.
    verbose : bool or int, default=False
        Whether to show a progress bar on standard error.
    precompute, copy_X, random_state, selection
        Accepted for scripts written for scikit-learn. They have no effect.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        w above, always float64.
    intercept_ : float or ndarray of shape (n_targets,)
        0.0 without ``fit_intercept``.
    dual_gap_ : float or ndarray of shape (n_targets,)
        The objective is at most this far above its minimum, converged or not.
    n_iter_ : int or list of int
        The iterations spent on each response.
    converged_ : bool
        Whether every response met ``tol``.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a data frame with string names.
    """

    alpha: float = field(default=1.0, kw_only=False)
    l1_ratio: float = 0.5
    warm_start: bool = False
    callback: Callback | None = None
    verbose: int = False

    __metadata_request__fit: ClassVar = {"check_input": UNUSED}

    path = staticmethod(enet_path)

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        check_input: bool = True,
    ) -> Self:
        """Fit the model, to each column of y on its own if y has several.

        ``check_input`` has no effect: the checks are part of the first pass over X.
        """
        with opened(X) as matrix:
            names = names_in(X, matrix)
            rows, cols = shape = matrix.shape
            Y = as_responses(y, rows)
            responses = 1 if Y.ndim == 1 else len(Y)
            start = self._start(responses, cols) if as_flag(self.warm_start, "warm_start") else None
            options = self._options(shape, self.l1_ratio, sample_weight, start)
            alpha = as_real(self.alpha, "alpha")

            coef = np.empty(cols if Y.ndim == 1 else (responses, cols))
            with progress(self.verbose, "response", self.callback) as observer:
                problem = buffers_of(matrix), Y, options, observer
                reports = _native.lasso(problem, responses, alpha, coef)

        self._set_fit(coef, reports, names)
        if not self.converged_:
            gaps = [gap for _, gap, _, converged in reports if not converged]
            warn_unconverged(len(gaps), responses, max(gaps), self.tol, self.max_iter)
        return self

    @property
    def sparse_coef_(self) -> Any:
        """``coef_`` in compressed rows, one for each response."""
        return csr(np.atleast_2d(self.coef_))

    def _start(self, responses: int, cols: int) -> Floats | None:
        if not hasattr(self, "coef_"):
            return None
        start = np.atleast_2d(as_floats(self.coef_, "coef_"))
        if start.shape != (responses, cols):
            raise ValueError(
                f"warm_start cannot continue from a coef_ of shape {np.shape(self.coef_)}: "
                f"X has {cols} columns and y has {responses}"
            )
        return start


@dataclass(kw_only=True, eq=False, repr=False)
class Lasso(ElasticNet):
    """Least squares with an l1 penalty, solved to a certified duality gap.

    By default it minimises ``||y - intercept - Xw||^2 / (2 n) + alpha ||w||_1``. It is
    :class:`ElasticNet` with ``l1_ratio=1``, and has the same other parameters and attributes.

    Examples
    --------
    >>> from pauca import Lasso
    >>> Lasso(alpha=0.5).fit([[0, 1], [2, 1], [4, 1], [6, 1]], [1, 3, 5, 7]).coef_
    array([0.9, 0. ])
    """

    l1_ratio: float = field(default=1.0, init=False)
