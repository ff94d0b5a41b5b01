"""What the estimators share: parameters, fitted attributes and prediction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import assert_all_finite, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix
from ._options import pack_options

# The entries of X that predict widens to float64 at a time: 2 MB, which stays in the cache.
_BLOCK_ENTRIES = 2**18


class LinearModel(RegressorMixin, BaseEstimator):
    """Subclasses compute everything first and set the fitted attributes last, so that a fit that
    fails or is interrupted leaves the estimator as it was."""

    coef_: Floats
    intercept_: float | Floats
    dual_gap_: float | Floats
    n_iter_: int | list[int]
    converged_: bool
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def predict(self, X: MatrixLike) -> Floats:
        """Return ``X @ coef_.T + intercept_``, computed in float64."""
        check_is_fitted(self)
        matrix = as_matrix(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        assert_all_finite(matrix, input_name="X")
        return _product(matrix, np.asarray(self.coef_).T) + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _set_fit(
        self, coef: Floats, reports: list[_native.Report], names: NDArray[np.object_] | None
    ) -> None:
        """Set the attributes in scikit-learn's shapes. coef is two-dimensional if y was."""
        if len(reports) == 1:
            intercept, gap, self.n_iter_, self.converged_ = reports[0]
            self.dual_gap_ = np.float64(gap)
            self.coef_ = coef if coef.ndim == 1 else coef[0]
            self.intercept_ = np.float64(intercept) if coef.ndim == 1 else np.array([intercept])
        else:
            intercepts, gaps, iterations, converged = zip(*reports, strict=True)
            self.n_iter_, self.converged_ = list(iterations), all(converged)
            self.dual_gap_ = np.array(gaps)
            self.coef_ = coef
            self.intercept_ = np.array(intercepts)
        if not self.fit_intercept:
            self.intercept_ = 0.0
        self.n_features_in_ = coef.shape[-1]
        if names is not None:
            self.feature_names_in_ = names
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_


@dataclass(kw_only=True, eq=False, repr=False)
class PenalisedModel(LinearModel):
    """The parameters that the estimators share. scikit-learn wants an __init__ that names every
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


def feature_names(X: MatrixLike) -> NDArray[np.object_] | None:
    """The column names of a data frame, by scikit-learn's rules."""
    if type(X) is np.ndarray or issparse(X):
        return None
    if hasattr(X, "iloc") and X.columns.is_unique:  # the usual frames take a short way
        names: NDArray[np.object_] = X.columns.to_numpy(object, copy=True)
        kinds = set(map(type, names))
        if kinds in ({str}, {int}):
            return names if str in kinds else None
    blank = BaseEstimator()
    validate_data(blank, X, skip_check_array=True)
    return getattr(blank, "feature_names_in_", None)


def _product(X: MatrixLike, W: Floats) -> Floats:
    """X @ W. NumPy and SciPy would widen all of a narrower X at once, so they get it in blocks."""
    if X.dtype == np.float64 or X.size <= _BLOCK_ENTRIES:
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
