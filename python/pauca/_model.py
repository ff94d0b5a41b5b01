"""What the estimators share: parameters, fitted attributes and prediction."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix, check_finite
from ._operator import Operator
from ._options import pack_options
from ._sharded import Part, Sharded, opened

# The entries of X that predict widens to float64 at a time: 2 MB, which stays in the cache.
_BLOCK_ENTRIES = 2**18


class LinearModel(RegressorMixin, BaseEstimator):
    """Subclasses compute everything first and set the fitted attributes last, so that a fit that
    fails or is interrupted leaves the estimator as it was."""

    coef_: Floats
    intercept_: float | Floats
    n_iter_: int | list[int]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def predict(self, X: MatrixLike) -> Floats:
        """Return ``X @ coef_.T + intercept_``, computed in float64."""
        return _product(as_new_samples(self, X), np.asarray(self.coef_).T) + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _set_model(
        self, coef: Floats, intercepts: Iterable[float], names: NDArray[np.object_] | None
    ) -> None:
        """Set the attributes in scikit-learn's shapes. coef is two-dimensional if y was."""
        self.coef_ = coef[0] if coef.ndim == 2 and len(coef) == 1 else coef
        if self.fit_intercept:
            values = np.fromiter(intercepts, np.float64)
            self.intercept_ = values[0] if coef.ndim == 1 else values
        else:
            self.intercept_ = 0.0
        set_features(self, coef.shape[-1], names)


@dataclass(kw_only=True, eq=False, repr=False)
class PenalisedModel(LinearModel):
    """What the Lasso's estimators share. scikit-learn wants an __init__ that names every
    parameter and only stores it, which is the one that a dataclass writes."""

    fit_intercept: bool = True
    positive: bool = False
    penalty_factor: ArrayLike | None = None
    standardize: bool = False
    solver: str = "auto"
    tol: float = 1e-8
    max_iter: int | None = None
    n_jobs: int | None = None
    device: str = "cpu"
    # scikit-learn's, which have no effect here
    precompute: object = False
    copy_X: bool = True
    random_state: object = None
    selection: str = "cyclic"

    def predict(self, X: MatrixLike) -> Floats:
        """Return ``X @ coef_.T + intercept_``, computed in float64.

        A :class:`Sharded` X gives the rows that y covers: this rank's, if it is split by rows.
        """
        if not isinstance(X, Sharded):
            return super().predict(X)
        with opened(X) as part:
            return self._predict_part(part)

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the coefficient of determination, over every rank's rows if X is sharded."""
        if not isinstance(X, Sharded):
            return float(super().score(X, y, sample_weight))
        with opened(X) as part:
            whole = part.all_rows(y=y, fitted=self._predict_part(part), sample_weight=sample_weight)
            return float(
                r2_score(whole["y"], whole["fitted"], sample_weight=whole["sample_weight"])
            )

    def _predict_part(self, part: Part) -> Floats:
        check_is_fitted(self)
        if part.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {part.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        known = getattr(self, "feature_names_in_", None)
        if not (known is None or part.names is None or np.array_equal(known, part.names)):
            raise ValueError("The feature names should match those that were passed during fit.")
        check_finite(part.matrix, "X")
        first = 0 if part.by_rows else part.first
        product = _product(part.matrix, np.asarray(self.coef_).T[first:][: part.matrix.shape[1]])
        return np.asarray((product if part.by_rows else part.ranks.sum(product)) + self.intercept_)

    def _options(
        self,
        shape: tuple[int, int],
        l1_ratio: float,
        sample_weight: ArrayLike | None,
        start: Floats | None,
    ) -> _native.Options:
        return pack_options(
            shape,
            l1_ratio=l1_ratio,
            fit_intercept=self.fit_intercept,
            standardize=self.standardize,
            positive=self.positive,
            tol=self.tol,
            max_iter=self.max_iter,
            solver=self.solver,
            sample_weight=sample_weight,
            penalty_factor=self.penalty_factor,
            start=start,
            n_jobs=self.n_jobs,
            device=self.device,
        )

    def _set_fit(
        self, coef: Floats, reports: list[_native.Report], names: NDArray[np.object_] | None
    ) -> None:
        intercepts, gaps, iterations, converged = zip(*reports, strict=True)
        self._set_model(coef, intercepts, names)
        self.dual_gap_: float | Floats = np.float64(gaps[0]) if len(gaps) == 1 else np.array(gaps)
        self.n_iter_ = one_or_all(iterations)
        self.converged_ = all(converged)


def one_or_all(results: Sequence[Any]) -> Any:
    """scikit-learn gives a list for several responses, and the bare result for one."""
    return results[0] if len(results) == 1 else list(results)


def set_features(estimator: BaseEstimator, count: int, names: NDArray[np.object_] | None) -> None:
    estimator.n_features_in_ = count
    if names is not None:
        estimator.feature_names_in_ = names
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_


def as_new_samples(estimator: BaseEstimator, X: MatrixLike) -> MatrixLike:
    """X as a matrix of finite values, whose columns are those that the estimator was fitted to."""
    check_is_fitted(estimator)
    matrix = as_matrix(X)
    validate_data(estimator, X, reset=False, skip_check_array=True)
    check_finite(matrix, "X")
    return matrix


def _product(X: MatrixLike, W: Floats) -> Floats:
    """X @ W. NumPy and SciPy would widen all of a narrower X at once, so they get it in blocks."""
    if isinstance(X, Operator) or X.dtype == np.float64 or X.size <= _BLOCK_ENTRIES:
        return np.asarray(X @ W, dtype=np.float64)
    rows, cols = X.shape
    by_rows = X.format == "csr" if issparse(X) else X.strides[0] >= X.strides[1]
    length = rows if by_rows else cols
    product = np.zeros((rows, *W.shape[1:]))
    for block in gen_batches(length, max(1, length * _BLOCK_ENTRIES // X.size)):
        if by_rows:
            product[block] = X[block] @ W
        else:
            product += X[:, block] @ W[block]
    return product
