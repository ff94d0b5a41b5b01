"""Classification by sparse representation."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import column_or_1d

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix, check_finite, feature_names, matrix_buffers
from ._feedback import progress, review_batch
from ._model import as_new_samples, set_features
from ._operator import Operator
from ._options import as_flag, as_limit, as_non_negative, as_positive, pack_hardware


@dataclass(eq=False)
class SparseRepresentation:
    """What :meth:`SparseRepresentationClassifier.encode` returns, for samples of unit norm.

    Attributes
    ----------
    codes : ndarray of shape (n_samples, n_training_samples)
        x: the weight of each training sample, also scaled to unit norm.
    occlusions : ndarray of shape (n_samples, n_features)
        e: what the training samples do not explain. Zero without ``occlusion``.
    predicted : ndarray of shape (n_samples,)
        The labels.
    residuals : ndarray of shape (n_samples, n_classes)
        What each class leaves of each sample.
    objective, gap, n_iter, converged : ndarray of shape (n_samples,)
        The objective, which is at most ``gap`` above its minimum, the iterations spent, and
        whether ``tol`` was met.
    """

    codes: Floats
    occlusions: Floats
    predicted: NDArray[Any]
    residuals: Floats
    objective: Floats
    gap: Floats
    n_iter: NDArray[np.int64]
    converged: NDArray[np.bool_]


@dataclass(kw_only=True, eq=False, repr=False)
class SparseRepresentationClassifier(ClassifierMixin, BaseEstimator):
    """Writes a sample as a sum of few training samples, and picks the class that explains it best.

    With the training samples as the unit columns of A, and the sample scaled to the unit vector b,
    it minimises ``||b - Ax - e||^2 / 2 + alpha (||x||_1 + ||e||_1)``. The class is the one whose
    own part of x fits b best by the same measure, with an occlusion of its own. Only directions are
    compared, so it suits samples with many features, such as images, whose classes lie near
    subspaces.

    Parameters
    ----------
    alpha : float, default=0.01
        The penalty, above 0.
    occlusion : bool, default=True
        Whether e may absorb corrupted features. False holds it at 0.
    tol : float, default=1e-6
        A sample is solved when its duality gap is at most ``tol`` times its objective.
    max_iter : int, default=None
        A limit on the iterations for each sample, or None for no limit.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    device : {"cpu", "cuda"}, default="cpu"
        Where to classify. A GPU that cannot be used is a ``RuntimeError``.
    verbose : bool or int, default=False
        Whether to show a progress bar on standard error while classifying.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_iter_ : ndarray of shape (0,)
        Empty, since ``fit`` solves nothing. :meth:`encode` gives each sample's iterations.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a data frame with string names.

    Examples
    --------
    >>> from pauca import SparseRepresentationClassifier
    >>> X, y = [[1, 1, 1, 1, 1, 1], [1, -1, 1, -1, 1, -1]], ["flat", "wavy"]
    >>> SparseRepresentationClassifier().fit(X, y).predict([[2, 2, 2, -90, 2, 2]])
    array(['flat'], dtype='<U4')
    """

    alpha: float = field(default=0.01, kw_only=False)
    occlusion: bool = field(default=True, kw_only=False)
    tol: float = 1e-6
    max_iter: int | None = None
    n_jobs: int | None = None
    device: str = "cpu"
    verbose: int = False

    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Check the parameters and the training samples, and keep a copy of them in their type."""
        self._settings()
        matrix, names = _stored(as_matrix(X)), feature_names(X)
        rows, cols = matrix.shape
        matrix_buffers(matrix)  # checks the type of sparse values
        check_finite(matrix, "X")
        classes, labels = _number_classes(y, rows)

        self._training = matrix.copy("K") if isinstance(matrix, np.ndarray) else matrix.copy()
        self._labels, self.classes_ = labels, classes
        self.n_iter_ = np.empty(0, np.int64)
        set_features(self, cols, names)
        return self

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the label of the class with the least residual, for each row of X.

        A row that no training sample helps to explain, such as a blank one, says nothing about its
        class. It gets the commonest label, with a warning.
        """
        return self._label(self._classify(as_new_samples(self, X))["predicted"])

    def residuals(self, X: MatrixLike) -> Floats:
        """Return what each class of ``classes_`` leaves of each row of X.

        With x_c as the class's part of x, that is the root of the least
        ``||b - A x_c - e||^2 + 2 alpha ||e||_1`` over e, or ``||b - A x_c||`` without occlusion.
        """
        return self._classify(as_new_samples(self, X))["residuals"]

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return the negated residuals, or for two classes the first's less the second's."""
        residuals = self.residuals(X)
        return residuals[:, 0] - residuals[:, 1] if len(self.classes_) == 2 else -residuals

    def encode(self, X: MatrixLike) -> SparseRepresentation:
        """Return x and e for each row of X, with all that follows from them."""
        samples = as_new_samples(self, X)
        codes, occlusions = (np.empty((samples.shape[0], size)) for size in self._training.shape)
        found = self._classify(samples, codes, occlusions)
        found["predicted"] = self._label(found["predicted"])
        return SparseRepresentation(codes, occlusions, **found)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # on blobs in a plane, directions say little
        return tags

    def _settings(self) -> tuple[_native.ClassifyOptions, _native.Hardware]:
        """The ranges are checked here too, since fit does not reach the library."""
        options = (
            as_positive(self.alpha, "alpha"),
            as_flag(self.occlusion, "occlusion"),
            as_non_negative(self.tol, "tol"),
            as_limit(self.max_iter, "max_iter"),
        )
        return options, pack_hardware(self.n_jobs, self.device)

    def _classify(
        self, samples: MatrixLike, codes: Floats | None = None, occlusions: Floats | None = None
    ) -> dict[str, NDArray[Any]]:
        count, classes = samples.shape[0], len(self.classes_)
        predicted, residuals = np.empty(count, np.int64), np.empty((count, classes))
        with progress(self.verbose, "sample") as observer:
            reports = _native.classify(
                matrix_buffers(self._training),
                self._labels,
                classes,
                matrix_buffers(_stored(samples)),
                *self._settings(),
                (predicted, residuals, codes, occlusions),
                observer,
            )
        results = {"predicted": predicted, "residuals": residuals}
        return results | review_batch(reports, self.tol, self.max_iter)

    def _label(self, predicted: NDArray[np.int64]) -> NDArray[Any]:
        """The library gives -1 for no class, where scikit-learn's tools need a label."""
        unknown = np.flatnonzero(predicted < 0)
        if unknown.size:
            predicted[unknown] = np.bincount(self._labels).argmax()
            warnings.warn(
                f"No training sample resembles {unknown.size} of the {predicted.size} rows of X, "
                f"such as row {unknown[0]}, which may be blank. They get the commonest label.",
                stacklevel=3,
            )
        return self.classes_[predicted]


def _stored(matrix: MatrixLike) -> MatrixLike:
    if isinstance(matrix, Operator):
        raise TypeError("X must be a dense or a sparse matrix of samples, not an operator")
    return matrix


def _number_classes(y: ArrayLike | None, rows: int) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The sorted labels, and each row's place among them.

    scikit-learn's check of targets warns where most classes have one sample, as in many galleries.
    """
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None")
    labels = column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {rows} rows and {len(labels)}"
        )
    try:
        check_finite(labels, "y")
        classes, places = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"y must hold labels of one kind, with none missing: {error}") from error
    if labels.dtype.kind == "f" and (classes != classes.round()).any():
        raise ValueError("Unknown label type: y is continuous, where discrete classes are needed")
    return classes, places.astype(np.int64, copy=False)
