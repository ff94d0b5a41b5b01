"""Turns the user's data into arrays that the library reads, copying at most once.

Only types and shapes are checked here: the library looks at the values while it reads them anyway.
scikit-learn's validation costs more than a small fit, so ordinary input does not pass through it.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import validate_data

from . import _native
from ._operator import Operator, as_operator, is_operator

Floats: TypeAlias = NDArray[np.float64]

# An array-like, a data frame, a SciPy sparse matrix or an operator. These share no type.
MatrixLike: TypeAlias = Any

# check_array converts any other type to the first of these.
_MATRIX_TYPES = tuple(map(np.dtype, (np.float64, np.float32, np.uint8, np.int8, np.bool_)))
_SPARSE_FORMATS = ("csc", "csr")


def as_matrix(X: MatrixLike, name: str = "X") -> MatrixLike:
    """X as a non-empty ndarray that can be read in place, a CSC or CSR matrix, or an Operator."""
    if type(X) is not np.ndarray:
        if issparse(X):
            if X.format in _SPARSE_FORMATS and X.ndim == 2 and 0 not in X.shape:
                return X
            # Without dtype=None, SciPy would convert the values and may sort them in place.
            return _convert(X, name, accept_sparse=_SPARSE_FORMATS, dtype=None)
        if is_operator(X):
            return _with_column_norms(as_operator(X, name), getattr(X, "column_norms", None))
        X = _unwrap(X, name)
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _MATRIX_TYPES):
        X = _convert(X, name, accept_sparse=_SPARSE_FORMATS, dtype=_MATRIX_TYPES)
        if issparse(X):  # from a frame of sparse columns
            return X
    return X if _native.readable_in_place(X) else X.copy(order="K")


def as_dense(X: MatrixLike, name: str) -> NDArray[Any]:
    matrix = as_matrix(X, name)
    if not isinstance(matrix, np.ndarray):
        raise TypeError(f"{name} must be dense, not a sparse matrix or an operator")
    return matrix


def matrix_buffers(X: MatrixLike) -> _native.Matrix:
    """The result of as_matrix in the form that the extension takes."""
    if isinstance(X, np.ndarray):
        return X
    if isinstance(X, Operator):
        return X.buffers()
    values = _packed(X.data, X.dtype) if X.dtype in _MATRIX_TYPES else as_floats(X.data, "X")
    index_type = np.int32 if X.indices.dtype == X.indptr.dtype == np.int32 else np.int64
    indices, starts = _packed(X.indices, index_type), _packed(X.indptr, index_type)
    rows, cols = X.shape
    return X.format == "csr", rows, cols, values, indices, starts


def as_floats(values: ArrayLike, name: str) -> Floats:
    """The values as a C-contiguous float64 array of the same shape."""
    if type(values) is not np.ndarray:
        values = _unwrap(values, name)
    if not (type(values) is np.ndarray and _is_real(values.dtype)):
        values = _convert(
            values, name, dtype=np.float64, ensure_2d=False, ensure_min_samples=0, allow_nd=True
        )
    return _packed(values, np.float64)


def as_mask(values: ArrayLike) -> NDArray[np.bool_]:
    """Booleans, or zeros and ones, as a C-contiguous boolean array of the same shape."""
    if type(values) is not np.ndarray or values.dtype != np.bool_:
        values = as_floats(values, "mask")
        others = values[(values != 0) & (values != 1)]
        if others.size:
            raise ValueError(f"mask must hold booleans, or only 0 and 1, but holds {others[0]:g}")
    return _packed(values, np.bool_)


def as_vector(values: ArrayLike, name: str, length: int, each: str, matrix: str = "X") -> Floats:
    """One float64 for each row or column of the matrix, as `each` says."""
    vector = as_floats(values, name)
    if vector.shape != (length,):
        raise ValueError(
            f"{name} must have one value for each {each} of {matrix}, that is the shape "
            f"({length},), but its shape is {vector.shape}"
        )
    return vector


def as_responses(y: ArrayLike | None, rows: int) -> Floats:
    """y as (rows,), or, if it has columns, transposed to (responses, rows)."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None")
    if type(y) is not np.ndarray:
        y = _unwrap(y, "y")
    Y = as_floats(y.T, "y") if type(y) is np.ndarray else as_floats(y, "y").T.copy()
    if Y.ndim not in (1, 2) or (Y.size == 0 and rows > 0):  # a rank may have no rows
        raise ValueError(f"y must be a non-empty vector or matrix, but its shape is {Y.T.shape}")
    if Y.shape[-1] != rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {rows} rows and {Y.shape[-1]}"
        )
    return Y


def as_path_response(y: ArrayLike, rows: int) -> Floats:
    response = as_responses(y, rows)
    if response.ndim != 1:
        raise ValueError(
            f"y must be one-dimensional in a path, but its shape is {response.T.shape}. "
            "There is no multi-task penalty: compute a path for each column of y"
        )
    return response


def as_signals(y: ArrayLike, rows: int) -> NDArray[Any]:
    """Like as_responses, but a matrix keeps its type and its order."""
    if isinstance(y, np.ndarray) and y.ndim == 2 and y.size and len(y) == rows:
        return as_dense(y, "y").T
    return as_responses(y, rows)


def in_rows(Y: NDArray[Any]) -> NDArray[Any]:
    return Y if Y.ndim == 2 else Y[None]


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


def check_finite(X: MatrixLike, name: str) -> None:
    """An operator's values are checked in its products."""
    if not isinstance(X, Operator):
        with np.errstate(invalid="ignore"):  # it sums X, whose infinities may cancel
            assert_all_finite(X, input_name=name)


def _with_column_norms(operator: Operator, norms: ArrayLike | None) -> Operator:
    if norms is None:
        return operator
    norms = as_vector(norms, "column_norms", operator.shape[1], "column", operator.name)
    return replace(operator, column_norms=norms)


def _is_real(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiub"


def _packed(values: ArrayLike, dtype: Any) -> NDArray[Any]:
    array = np.asarray(values, dtype, "C")
    return array if array.flags.aligned else array.copy()


def _unwrap(data: Any, name: str) -> Any:
    """A subclass, a scalar or plain numeric pandas data as an ndarray; anything else as it is."""
    if isinstance(data, np.ndarray):
        if np.ma.is_masked(data):
            raise ValueError(f"{name} has masked entries; fill them in or drop their rows")
        return np.asarray(data)
    if hasattr(data, "iloc"):
        types = set(data.dtypes.to_numpy()) if data.ndim == 2 else {data.dtype}
        if types and all(map(_is_real, types)):
            common = np.result_type(*types)
            return data.to_numpy(common if common in _MATRIX_TYPES else np.float64)
    return np.asarray(data) if np.isscalar(data) else data


def _convert(data: Any, name: str, **rules: Any) -> Any:
    try:
        return check_array(data, ensure_all_finite=False, **rules)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from error
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
