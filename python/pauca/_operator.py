"""Matrices that are known only by their products: SciPy's LinearOperator and its look-alikes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator

from . import _native

_Floats: TypeAlias = NDArray[np.float64]
_Product: TypeAlias = Callable[[_Floats], ArrayLike]

# How the library knows an operator and its transpose, if it does.
Banks: TypeAlias = "tuple[_native.Bank | None, _native.Bank | None]"

# Far above the rounding of an operator that computes in float32.
_DISAGREEMENT = 1e-3


def is_operator(X: object) -> bool:
    return hasattr(X, "matmat") and hasattr(X, "rmatmat")


class NativeOperator(LinearOperator):
    """One of the package's own, which the library applies without calling back."""

    def _banks(self) -> Banks:
        raise NotImplementedError


@dataclass(frozen=True)
class Operator:
    """Has as much of an array's interface as the package uses, and checks every product."""

    name: str
    shape: tuple[int, int]
    matmat: _Product
    rmatmat: _Product
    column_norms: _Floats | None = None
    banks: Banks = (None, None)

    @property
    def T(self) -> Operator:
        return Operator(
            self.name, self.shape[::-1], self.rmatmat, self.matmat, None, self.banks[::-1]
        )

    def __matmul__(self, vectors: _Floats) -> _Floats:
        # The operator gets a copy, which it may overwrite.
        images = self._multiply(np.array(vectors.reshape(len(vectors), -1), np.float64))
        if not np.isfinite(images).all():
            raise ValueError(f"A product of the operator {self.name} contains NaN or infinity")
        return np.array(images if vectors.ndim == 2 else images[:, 0], np.float64)

    def buffers(self) -> _native.Matrix:
        if self.banks[0] is not None:
            return self.banks[0]
        forward, adjoint = (partial(Operator._multiply_packed, side) for side in (self, self.T))
        return *self.shape, forward, adjoint, self.column_norms

    def _multiply_packed(self, vectors: bytearray) -> _Floats:
        """The library's vectors lie one after another, as must their images."""
        images = self._multiply(np.frombuffer(vectors).reshape(-1, self.shape[1]).T)
        return np.ascontiguousarray(images.T, np.float64)

    def _multiply(self, vectors: _Floats) -> NDArray[Any]:
        images = np.asarray(self.matmat(vectors))
        _check_real(images.dtype, self.name)
        expected = self.shape[0], vectors.shape[1]
        if images.shape != expected:
            raise ValueError(
                f"A product of the operator {self.name} has the shape {images.shape}, "
                f"where {expected} is needed"
            )
        return images


def as_operator(X: Any, name: str) -> Operator:
    if isinstance(X, NativeOperator):
        return Operator(name, X.shape, X.matmat, X.rmatmat, banks=X._banks())
    shape = tuple(map(index, getattr(X, "shape", ())))
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"The operator {name} must have two positive dimensions, not {shape}")
    _check_real(np.dtype(getattr(X, "dtype", None)), name)
    operator = Operator(name, (shape[0], shape[1]), X.matmat, X.rmatmat)
    if hasattr(X, "matvec"):
        _check_columns_are_vectors(operator, X.matvec)
    return operator


def _check_real(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind not in "fiub":
        raise ValueError(f"The operator {name} must be real, but its values are {dtype}")


def _check_columns_are_vectors(operator: Operator, matvec: _Product) -> None:
    """SciPy's default matmat hands matvec arrays of shape (n, 1). A matvec that works along the
    last axis, as an FFT does, then becomes another matrix, which may well match its adjoint."""
    probe = np.cos(np.arange(operator.shape[1]))
    image = operator @ probe
    if abs(image - np.ravel(matvec(probe))).max() > _DISAGREEMENT * abs(image).max():
        raise ValueError(
            f"The matmat and the matvec of the operator {operator.name} disagree. Its matvec and "
            "rmatvec must work along axis 0, since they also get columns of shape (n, 1)"
        )
