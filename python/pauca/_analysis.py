"""What the estimators of sparse components share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import Floats, MatrixLike, as_matrix, check_finite
from ._eig import Settings, SparseEigResult, Vectors, as_sweep, search_settings
from ._operator import Operator
from ._options import as_flag


@dataclass(kw_only=True, eq=False, repr=False)
class Analysis(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Subclasses set the fitted attributes last, so that a fit that fails changes nothing."""

    method: str = "auto"
    positive: bool = False
    tight_bounds: bool = False
    working_set: tuple[int, int] = (6, 6)
    surrogate: str = "log"
    max_work: int | None = None
    random_state: object = 0
    verbose: int = False
    n_jobs: int | None = None

    def sweep(
        self, X: MatrixLike, y: MatrixLike | None = None, *, n_nonzero: Sequence[int]
    ) -> list[SparseEigResult]:
        """Find the first component at each count, for little more than the cost of the largest.

        The estimator supplies the other parameters, and is not fitted.
        """
        return self._solve(X, y, self._settings()._replace(sweep=as_sweep(n_nonzero))).results()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _solve(self, X: MatrixLike, y: MatrixLike | None, settings: Settings) -> Vectors:
        raise NotImplementedError

    def _settings(self) -> Settings:
        return search_settings(
            self.method,
            self.surrogate,
            self.working_set,
            self.max_work,
            self.random_state,
            self.positive,
            self.n_jobs,
        )._replace(tight_bounds=as_flag(self.tight_bounds, "tight_bounds"))

    def _set_search(self, vectors: Vectors, features: int, names: NDArray[Any] | None) -> None:
        self.objectives_, self.bounds_ = vectors.objectives, vectors.bounds
        self.optimal_ = vectors.optimal
        self.n_components_ = self._n_features_out = len(vectors.objectives)
        self.n_features_in_ = features
        if names is not None:
            self.feature_names_in_ = names
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _checked(self, X: MatrixLike) -> MatrixLike:
        check_is_fitted(self)
        matrix = as_matrix(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        check_finite(matrix, "X")
        return matrix


def project(X: MatrixLike, mean: Floats, weights: Floats) -> Floats:
    """(X - mean) @ weights, from the few columns that have a weight."""
    if isinstance(X, Operator):
        return np.asarray(X @ weights - mean @ weights)
    used = np.flatnonzero(weights.any(axis=1))
    columns, mean, weights = X[:, used], mean[used], weights[used]
    if issparse(columns):
        return np.asarray(columns @ weights - mean @ weights)
    return np.asarray((columns - mean) @ weights)
