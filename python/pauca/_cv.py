"""The Lasso and the elastic net with the penalty chosen by cross-validation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils import column_or_1d
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from . import _native
from ._arrays import Floats, MatrixLike, as_floats, as_responses
from ._feedback import progress, warn_grid_edge, warn_unconverged
from ._folds import DEFAULT_FOLDS, pack_folds
from ._model import PenalisedModel
from ._options import DEFAULT_ALPHAS, pack_grid, refusal
from ._path import enet_path, lasso_path
from ._sharded import buffers_of, names_in, opened


@dataclass(kw_only=True, eq=False, repr=False)
class _CrossValidatedModel(PenalisedModel):
    alphas: int | ArrayLike = DEFAULT_ALPHAS
    eps: float = 1e-3
    cv: Any = DEFAULT_FOLDS
    rule: str = "min"
    verbose: int = False
    precompute: object = "auto"

    def fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Choose the penalty, then fit it to all rows.

        ``params``, such as ``groups``, go to the splitter if metadata routing is enabled.
        """
        with opened(X) as matrix:
            names = names_in(X, matrix)
            rows, cols = shape = matrix.shape
            response = _single_response(y, rows)
            if self.rule not in ("min", "1se"):
                raise refusal("rule", "'min' or '1se'", self.rule)
            ratios = self._l1_ratios()
            options = self._options(shape, ratios[0], sample_weight, None)
            count, given_alphas, _ = grid = pack_grid(self.alphas, self.eps)
            folds = pack_folds(self, matrix, response, sample_weight, params)

            coef = np.empty(cols)
            with progress(self.verbose, "penalty") as observer:
                problem = buffers_of(matrix), response, options, observer
                outcome = _native.lasso_cv(
                    problem, grid, (self.rule == "1se", ratios, *folds), coef
                )
        report, penalties, errors, l1_ratio, alpha, at_edge, stopped, worst_gap = outcome

        grids = np.frombuffer(penalties).reshape(ratios.size, count)
        self._set_fit(coef, [report], names)
        self._set_choice(alpha, l1_ratio)
        self.alphas_ = grids if ratios.size > 1 and given_alphas is None else grids[0]
        self.mse_path_ = np.frombuffer(errors).reshape(*grids.shape, -1).squeeze()
        if not self.converged_:
            stopped, worst_gap = stopped + 1, max(worst_gap, float(self.dual_gap_))
        if stopped:
            self.converged_ = False
            warn_unconverged(stopped, self.mse_path_.size + 1, worst_gap, self.tol, self.max_iter)
        if at_edge:
            warn_grid_edge(grids.min(), grids.max())
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Describe how ``fit`` passes metadata to the splitter."""
        to_split = MethodMapping().add(caller="fit", callee="split")
        router = MetadataRouter(owner=self).add_self_request(self)
        return router.add(splitter=check_cv(self.cv), method_mapping=to_split)

    def _l1_ratios(self) -> Floats:
        return np.ones(1)

    def _set_choice(self, alpha: float, l1_ratio: float) -> None:
        self.alpha_ = np.float64(alpha)


class LassoCV(_CrossValidatedModel):
    """The Lasso with its penalty chosen by cross-validation.

    The parameters and attributes that are not listed here are those of :class:`Lasso`.

    Parameters
    ----------
    alphas : int or array-like, default=100
        The penalties to try, or how many to space geometrically, starting from the least that
        keeps every penalised column out.
    eps : float, default=1e-3
        The last of the spaced penalties over the first.
    cv : int, splitter or iterable of (train, test), default=5
        An integer makes that many folds of consecutive rows. None means 5.
    rule : {"min", "1se"}, default="min"
        Choose the least mean error, or the largest penalty within one standard error of it.
    verbose : bool or int, default=False
        Whether to show a progress bar on standard error.

    Attributes
    ----------
    alpha_ : float
        The chosen penalty.
    alphas_ : ndarray of shape (n_alphas,)
        The penalties tried, from the largest down.
    mse_path_ : ndarray of shape (n_alphas, n_folds)
        The weighted mean squared error on each test set. NaN marks a fold that was left out
        because its training or test rows have no weight.
    converged_ : bool
        Whether the final fit and every fit within the folds met ``tol``.
    """

    path = staticmethod(lasso_path)


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNetCV(_CrossValidatedModel):
    """The elastic net with its penalty, and optionally its l1 ratio, chosen by cross-validation.

    The parameters and attributes that are not listed here are those of :class:`LassoCV`.

    Parameters
    ----------
    l1_ratio : float or array-like, default=0.5
        The ratio, or the ratios to choose among.

    Attributes
    ----------
    l1_ratio_ : float
        The chosen ratio.
    alphas_ : ndarray of shape (n_alphas,) or (n_l1_ratios, n_alphas)
        With several ratios and an integer ``alphas``, each ratio has a grid of its own.
    mse_path_ : ndarray of shape (n_l1_ratios, n_alphas, n_folds)
        Axes of length 1 are dropped.
    """

    l1_ratio: ArrayLike = 0.5

    path = staticmethod(enet_path)

    def _l1_ratios(self) -> Floats:
        ratios = as_floats(self.l1_ratio, "l1_ratio")
        if ratios.ndim > 1 or ratios.size == 0:
            raise refusal("l1_ratio", "a number or a non-empty sequence of them", self.l1_ratio)
        return ratios.ravel()

    def _set_choice(self, alpha: float, l1_ratio: float) -> None:
        super()._set_choice(alpha, l1_ratio)
        self.l1_ratio_ = np.float64(l1_ratio)


def _single_response(y: ArrayLike, rows: int) -> Floats:
    Y = as_responses(y, rows)
    if Y.ndim == 1:
        return Y
    if len(Y) > 1:
        raise ValueError(
            f"y has {len(Y)} columns, but cross-validation takes one response at a time"
        )
    return np.asarray(column_or_1d(Y.T, warn=True))
