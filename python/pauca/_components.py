"""Principal components, discriminants and canonical pairs with a given number of non-zeros."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import (
    ClassifierMixin,
)
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _native
from ._analysis import Analysis, project
from ._arrays import (
    Floats,
    MatrixLike,
    as_floats,
    as_matrix,
    check_finite,
    feature_names,
    matrix_buffers,
)
from ._eig import Settings, Vectors, as_count
from ._feedback import progress
from ._options import ParameterError, as_flag, as_real, is_integer, refusal

_Estimator = TypeVar("_Estimator")


def _refuse_penalty(parameters: dict[str, object]) -> None:
    if "alpha" in parameters:
        raise ParameterError(
            "pauca's SparsePCA takes no alpha. It maximises the variance with a given number of "
            "loadings, where scikit-learn's penalises them: pass n_nonzero instead"
        )


def _explaining_alpha(cls: type[_Estimator]) -> type[_Estimator]:
    """Gives scikit-learn's alpha a better refusal than Python's, without making it a parameter."""
    initialise: Any = cls.__init__

    @wraps(initialise)
    def checked(self: _Estimator, *arguments: object, **parameters: object) -> None:
        _refuse_penalty(parameters)
        initialise(self, *arguments, **parameters)

    cls.__init__ = checked  # type: ignore[assignment]
    return cls


@_explaining_alpha
@dataclass(eq=False, repr=False)
class SparsePCA(Analysis):
    """Principal components with `n_nonzero` loadings each.

    Each has the most variance that the scores of the earlier ones do not predict. scikit-learn's
    estimator of this name penalises the loadings instead, and cannot control their number.

    Parameters
    ----------
    n_components : int, default=1
    n_nonzero : int
        The most non-zeros in a component.
    standardize : bool, default=False
        Whether to scale the columns to unit variance.
    tight_bounds : bool, default=False
        Whether to make `bounds_` close even where that costs more than the search.
    method, positive, working_set, surrogate, max_work, random_state, verbose, n_jobs
        As in :func:`sparse_eig`.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Of unit length.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)
        What each adds to the variance within the span of those before it. Sparse components
        overlap, so this can be less than the variance of its scores.
    mean_, scale_ : ndarray of shape (n_features,)
    objectives_, bounds_, optimal_ : ndarray of shape (n_components,)
        The value that each search maximised, a bound on it, and whether it is proved the best.

    Examples
    --------
    >>> from pauca import SparsePCA
    >>> X = [[1, 1, 0], [2, 2, 1], [3, 3, 0], [4, 4, 1]]
    >>> SparsePCA(n_nonzero=2).fit(X).components_.round(3)
    array([[0.707, 0.707, 0.   ]])
    """

    n_components: int = 1
    _: KW_ONLY
    n_nonzero: int
    standardize: bool = False

    def set_params(self, **parameters: object) -> Self:
        _refuse_penalty(parameters)
        super().set_params(**parameters)
        return self

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the components of X, which may be dense, sparse or an operator."""
        settings = self._settings()._replace(
            nonzeros=as_count(self.n_nonzero),
            components=as_count(self.n_components, "n_components"),
        )
        vectors = self._solve(X, None, settings)
        self._set_search(vectors, vectors.variables, feature_names(X))
        self.components_ = vectors.in_rows()
        self.mean_, self.scale_ = vectors.means, vectors.scales
        self.explained_variance_ = vectors.explained
        self.explained_variance_ratio_ = vectors.explained / (vectors.total_variance or 1.0)
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """Return the scores, ``(X - mean_) / scale_ @ components_.T``."""
        return project(self._checked(X), self.mean_, (self.components_ / self.scale_).T)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Return the points in the span of the components that have these scores."""
        check_is_fitted(self)
        points: Floats = as_floats(X, "X") @ np.linalg.pinv(self.components_).T
        return points * self.scale_ + self.mean_

    def _solve(self, X: MatrixLike, y: MatrixLike | None, settings: Settings) -> Vectors:
        settings = settings._replace(standardize=as_flag(self.standardize, "standardize"))
        with progress(self.verbose, "component") as observer:
            return Vectors(_native.pca(matrix_buffers(as_matrix(X)), None, settings, observer))


@dataclass(kw_only=True, eq=False, repr=False)
class SparseFDA(ClassifierMixin, Analysis):
    """Fisher's discriminants with `n_nonzero` weights each, and a classifier on their scores.

    For two classes it maximises ``(w'(m1 - m2))^2 / w'(S1 + S2)w``, over the classes' means and
    covariances. With more, each further discriminant separates what the earlier ones did not.

    Parameters
    ----------
    n_nonzero : int
        The most non-zeros in a discriminant.
    n_components : int, default=None
        None is one fewer than the classes, or the number of features if that is less.
    ridge : float, default=1e-6
        The share of each column's variance that is added within the classes. The default only
        keeps wide data solvable; values near 1 often predict better on it.
    tight_bounds, method, positive, working_set, surrogate, max_work, random_state, verbose, n_jobs
        As in :class:`SparsePCA`.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    fisher_ratios_ : ndarray of shape (n_components,)
    coef_ : ndarray of shape (1, n_features) for two classes, or (n_classes, n_features)
    intercept_ : ndarray of shape (1,) or (n_classes,)
    classes_ : ndarray of shape (n_classes,)
    mean_ : ndarray of shape (n_features,)
        The origin of the scores, which weighs the classes about equally.
    objectives_, bounds_, optimal_
        As in :class:`SparsePCA`.
    """

    n_nonzero: int
    n_components: int | None = None
    ridge: float = 1e-6

    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Find the discriminants of X, which may be dense, sparse or an operator."""
        wanted = 0 if self.n_components is None else as_count(self.n_components, "n_components")
        settings = self._settings()._replace(nonzeros=as_count(self.n_nonzero), components=wanted)
        classes, vectors = self._discriminate(X, y, settings)
        self._set_search(vectors, vectors.variables, feature_names(X))
        self.classes_, self.mean_ = classes, vectors.means
        self.components_, self.fisher_ratios_ = vectors.in_rows(), vectors.explained
        self.coef_ = vectors.class_weights.reshape(len(classes), -1)
        self.intercept_ = vectors.class_intercepts
        if len(classes) == 2:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """Return the scores, ``(X - mean_) @ components_.T``."""
        return project(self._checked(X), self.mean_, self.components_.T)

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return ``X @ coef_.T + intercept_``; for two classes, the log-odds of the second."""
        matrix = self._checked(X)
        scores = project(matrix, np.zeros_like(self.mean_), self.coef_.T) + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        likeliest = self._log_odds(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: MatrixLike) -> Floats:
        return np.asarray(softmax(self._log_odds(X), axis=1))

    def predict_log_proba(self, X: MatrixLike) -> Floats:
        return np.asarray(log_softmax(self._log_odds(X), axis=1))

    def _log_odds(self, X: MatrixLike) -> Floats:
        scores = self.decision_function(X)
        return np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores

    def _solve(self, X: MatrixLike, y: MatrixLike | None, settings: Settings) -> Vectors:
        return self._discriminate(X, y, settings)[1]

    def _discriminate(
        self, X: MatrixLike, y: MatrixLike | None, settings: Settings
    ) -> tuple[NDArray[Any], Vectors]:
        matrix = as_matrix(X)
        labels = column_or_1d(_required(y), warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        if len(labels) != matrix.shape[0]:
            raise ValueError(
                f"X and y have inconsistent numbers of samples: {matrix.shape[0]} and {len(labels)}"
            )
        classes, codes = np.unique(labels, return_inverse=True)
        settings = settings._replace(ridge=as_real(self.ridge, "ridge"))
        with progress(self.verbose, "discriminant") as observer:
            problem = matrix_buffers(matrix), codes.astype(np.int64), settings, observer
            return classes, Vectors(_native.fda(problem, len(classes)))


def _required(y: MatrixLike | None) -> MatrixLike:
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None")
    return y


@dataclass(eq=False, repr=False)
class SparseCCA(Analysis):
    """Canonical pairs: few columns of X and few of y whose combinations correlate best.

    Each later pair is found after the earlier scores are regressed out of their views.

    Parameters
    ----------
    n_components : int, default=1
    n_nonzero : int or (int, int)
        The most non-zeros in a pair: in all, which is at least 2, or in X and in y.
    ridge : float, default=1e-6
        The share of each column's variance that is added within its view.
    tight_bounds, method, positive, working_set, surrogate, max_work, random_state, verbose, n_jobs
        As in :class:`SparsePCA`.

    Attributes
    ----------
    x_weights_ : ndarray of shape (n_features, n_components)
    y_weights_ : ndarray of shape (n_targets, n_components)
        In the columns' own units. They give scores of unit variance.
    correlations_ : ndarray of shape (n_components,)
        Of each pair's two scores.
    x_mean_, y_mean_ : ndarray
    objectives_, bounds_, optimal_
        As in :class:`SparsePCA`.
    """

    n_components: int = 1
    _: KW_ONLY
    n_nonzero: int | tuple[int, int]
    ridge: float = 1e-6

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Find the pairs. Each view may be dense, sparse or an operator."""
        x_limit, y_limit = self._limits()
        settings = self._settings()._replace(
            nonzeros=x_limit,
            y_nonzeros=y_limit,
            components=as_count(self.n_components, "n_components"),
        )
        matrix = as_matrix(X)
        vectors = self._solve(matrix, y, settings)
        features = matrix.shape[1]
        self._set_search(vectors, features, feature_names(X))
        self.x_weights_, self.y_weights_ = np.split(vectors.in_rows().T, [features])
        self.x_mean_, self.y_mean_ = np.split(vectors.means, [features])
        self.correlations_ = vectors.explained
        return self

    def transform(self, X: MatrixLike, y: MatrixLike | None = None) -> Any:
        """Return X's scores, or given y, the scores of both views."""
        scores = project(self._checked(X), self.x_mean_, self.x_weights_)
        if y is None:
            return scores
        Y = _as_view(y)
        if Y.shape[1] != len(self.y_mean_):
            raise ValueError(f"y has {Y.shape[1]} columns, but the fit had {len(self.y_mean_)}")
        check_finite(Y, "y")
        return scores, project(Y, self.y_mean_, self.y_weights_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags

    def _limits(self) -> tuple[int, int]:
        expected = "a positive integer, or a pair of them"
        limits: Any = self.n_nonzero
        if is_integer(limits):
            return as_count(limits, expected=expected), 0
        if np.shape(limits) != (2,):
            raise refusal("n_nonzero", expected, limits)
        return as_count(limits[0], expected=expected), as_count(limits[1], expected=expected)

    def _solve(self, X: MatrixLike, y: MatrixLike | None, settings: Settings) -> Vectors:
        views = matrix_buffers(as_matrix(X)), matrix_buffers(_as_view(_required(y)))
        settings = settings._replace(ridge=as_real(self.ridge, "ridge"))
        with progress(self.verbose, "pair") as observer:
            return Vectors(_native.cca(*views, settings, observer))


def _as_view(y: MatrixLike) -> MatrixLike:
    """A single column may come as a vector."""
    y = y if hasattr(y, "shape") else np.asarray(y)
    return as_matrix(as_floats(y, "y")[:, None] if len(y.shape) == 1 else y, "y")
