"""Sparse codes of many signals in one dictionary."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from . import _native
from ._arrays import MatrixLike, as_matrix, check_finite
from ._feedback import progress
from ._omp import omp_limits
from ._operator import Operator
from ._options import as_choice, as_flag, as_limit, as_non_negative, as_threads
from ._pursuit import Pursuit, encode

_METHODS = {
    "lasso_lars": _native.LASSO_LARS,
    "lasso_cd": _native.LASSO_LARS,
    "lars": _native.LAR,
    "omp": _native.OMP,
    "threshold": _native.THRESHOLD,
}

# What each of the two interfaces calls the same arguments.
_FUNCTION_NAMES = "algorithm", "n_nonzero_coefs", "alpha", "tol", "max_iter", "positive"
_CODER_NAMES = (*(f"transform_{name}" for name in _FUNCTION_NAMES[:-1]), "positive_code")


def sparse_encode(
    X: MatrixLike,
    dictionary: MatrixLike,
    *,
    algorithm: str = "lasso_lars",
    n_nonzero_coefs: int | None = None,
    alpha: float | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    positive: bool = False,
    sparse_output: bool = False,
    n_jobs: int | None = None,
    verbose: int = 0,
    gram: object = None,
    cov: object = None,
    copy_cov: bool = True,
    init: object = None,
    check_input: bool = True,
) -> Any:
    """Find a sparse ``code`` for which ``code @ dictionary`` is near X.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The signals, in rows.
    dictionary : array-like, sparse matrix or operator of shape (n_components, n_features)
        The atoms, in rows. They may have any norm.
    algorithm : {"lasso_lars", "lasso_cd", "lars", "omp", "threshold"}, default="lasso_lars"
        The first two both minimise ``||x - code @ dictionary||^2 / 2 + alpha ||code||_1`` by
        following its path. "threshold" shrinks ``X @ dictionary.T`` towards 0 by alpha.
    n_nonzero_coefs : int, default=None
        The most atoms for "omp" and "lars". None means ``n_features // 10``, and at least one.
    alpha : float, default=None
        The penalty of the other algorithms. None means 1.
    tol : float, default=None
        For "omp" and "lars": stop once the squared norm of the residual is this small. It
        overrides the count.
    max_iter : int, default=None
        The most steps for "lasso_lars", or None for no limit.
    positive : bool, default=False
        Whether to keep the code at or above 0.
    sparse_output : bool, default=False
        Whether to return compressed rows, and never make the dense code.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    verbose : bool or int, default=0
        Whether to show a progress bar on standard error.
    gram, cov, copy_cov, init, check_input
        Accepted for scripts written for scikit-learn. They have no effect.

    Returns
    -------
    code : ndarray or CSR matrix of shape (n_samples, n_components)
        float32 if X and the dictionary both are, and otherwise float64.

    Examples
    --------
    >>> from pauca import sparse_encode
    >>> sparse_encode([[3, 0], [1, -2]], [[1, 0], [0, 1]], alpha=0.5)
    array([[ 2.5,  0. ],
           [ 0.5, -1.5]])
    """
    arguments = algorithm, n_nonzero_coefs, alpha, tol, max_iter, positive
    with progress(verbose, "signal") as observer:
        return _code(X, dictionary, arguments, _FUNCTION_NAMES, sparse_output, n_jobs, observer)


@dataclass(kw_only=True, eq=False, repr=False)
class SparseCoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """:func:`sparse_encode` with a fixed dictionary, as a transformer that needs no fitting.

    Parameters
    ----------
    dictionary : array-like, sparse matrix or operator of shape (n_components, n_features)
        The atoms, in rows.
    transform_algorithm : str, default="omp"
        ``algorithm`` in :func:`sparse_encode`.
    transform_n_nonzero_coefs, transform_alpha, transform_tol, transform_max_iter : default=None
        Its arguments of those names without the prefix.
    positive_code : bool, default=False
        Whether to keep the code at or above 0.
    split_sign : bool, default=False
        Whether to return the code's positive part and then the size of its negative part, in
        twice as many columns.
    sparse_output : bool, default=False
        Whether to return compressed rows.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.

    Attributes
    ----------
    n_components_ : int
        The number of atoms.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a data frame with string names.
    """

    dictionary: MatrixLike = field(kw_only=False)
    transform_algorithm: str = "omp"
    transform_n_nonzero_coefs: int | None = None
    transform_alpha: float | None = None
    transform_tol: float | None = None
    transform_max_iter: int | None = None
    positive_code: bool = False
    split_sign: bool = False
    sparse_output: bool = False
    n_jobs: int | None = None

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Check X and the parameters, and note X's columns. Nothing is learnt."""
        signals, A = _problem(X, self.dictionary)
        _plan(A.shape, self._arguments(), _CODER_NAMES, self.n_jobs)
        check_finite(signals, "X")
        validate_data(self, X, skip_check_array=True)
        self.n_components_ = A.shape[1]
        return self

    def transform(self, X: MatrixLike, y: object = None) -> Any:
        """Return the code of each row of X."""
        if hasattr(self, "feature_names_in_") or (
            type(X) is not np.ndarray and hasattr(self, "n_features_in_")
        ):
            validate_data(self, X, reset=False, skip_check_array=True)
        split_sign = as_flag(self.split_sign, "split_sign")
        code = _code(
            X, self.dictionary, self._arguments(), _CODER_NAMES, self.sparse_output, self.n_jobs
        )
        return _split(code) if split_sign else code

    def inverse_transform(self, X: MatrixLike) -> NDArray[Any]:
        """Return the signals that the codes in the rows of X stand for."""
        code, dictionary = as_matrix(X), as_matrix(self.dictionary, "dictionary")
        atoms = dictionary.shape[0]
        width = 2 * atoms if self.split_sign else atoms
        if code.shape[1] != width:
            raise ValueError(f"X has {code.shape[1]} columns, but a code has {width}")
        check_finite(code, "X")
        code = code.astype(_code_type(code, dictionary), copy=False)
        if self.split_sign:
            code = code[:, :atoms] - code[:, atoms:]
        if isinstance(dictionary, Operator):
            return (dictionary.T @ _densified(code).T).T
        return _densified(code @ dictionary)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        atoms: int = as_matrix(self.dictionary, "dictionary").shape[0]
        return 2 * atoms if self.split_sign else atoms

    def _arguments(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in _CODER_NAMES])


def _code(
    X: MatrixLike,
    dictionary: MatrixLike,
    arguments: tuple[Any, ...],
    names: tuple[str, ...],
    sparse_output: bool,
    n_jobs: int | None,
    observer: _native.Observer | None = None,
) -> Any:
    signals, A = _problem(X, dictionary)
    pursuit, goal = _plan(A.shape, arguments, names, n_jobs)
    sparse_output = as_flag(sparse_output, "sparse_output")
    codes = encode(A, signals, pursuit, goal, ("dictionary", "X"), observer)
    dtype = _code_type(signals, A)
    return codes.sparse(dtype) if sparse_output else codes.dense(dtype)


def _problem(X: MatrixLike, dictionary: MatrixLike) -> tuple[MatrixLike, MatrixLike]:
    """The signals in rows, and the atoms in columns."""
    signals, A = as_matrix(X), as_matrix(dictionary, "dictionary").T
    if isinstance(signals, Operator):
        raise TypeError("X must be an array or a sparse matrix, not an operator")
    if signals.shape[1] != A.shape[0]:
        raise ValueError(
            f"X has {signals.shape[1]} features, but the dictionary has {A.shape[0]}. "
            "Both the signals and the atoms must be in rows"
        )
    return signals, A


def _plan(
    shape: tuple[int, int], arguments: tuple[Any, ...], names: tuple[str, ...], n_jobs: int | None
) -> tuple[Pursuit, str | None]:
    length, atoms = shape
    algorithm, count, alpha, tol, max_iter, positive = arguments
    algorithm_name, count_name, alpha_name, tol_name, max_iter_name, positive_name = names
    method = as_choice(algorithm, algorithm_name, _METHODS)
    positive, threads = as_flag(positive, positive_name), as_threads(n_jobs)
    penalty = 1.0 if alpha is None else as_non_negative(alpha, alpha_name)
    steps = as_limit(max_iter, max_iter_name)
    if algorithm in ("omp", "lars"):
        default = min(length // 10 or 1, atoms)
        nonzeros, max_residual, goal = omp_limits(atoms, count, tol, default, count_name, tol_name)
        return Pursuit(method, positive, False, nonzeros, max_residual, threads=threads), goal

    if tol is not None:
        raise ValueError(f"{tol_name} is for 'omp' and 'lars'; {algorithm!r} takes {alpha_name}")
    as_limit(count, count_name)
    # To scikit-learn, the max_iter of "lasso_cd" counts sweeps, which say nothing about steps.
    steps = steps if algorithm == "lasso_lars" else 0
    return Pursuit(method, positive, penalty=penalty, max_steps=steps, threads=threads), None


def _code_type(data: MatrixLike, dictionary: MatrixLike) -> type[np.floating[Any]]:
    single = data.dtype.char == "f" and getattr(dictionary, "dtype", None) == np.float32
    return np.float32 if single else np.float64


def _split(code: Any) -> Any:
    if sparse.issparse(code):
        return sparse.hstack([code.maximum(0), (-code).maximum(0)], format="csr")
    both = np.hstack([code, -code])
    return np.maximum(both, 0, out=both)


def _densified(matrix: MatrixLike) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)
