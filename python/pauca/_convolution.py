"""A bank of filters as a matrix."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, as_floats, as_mask
from ._operator import Banks, NativeOperator
from ._options import LARGEST_COUNT, as_choice, is_integer, refusal

_BOUNDARIES = {"circular": _native.CIRCULAR, "zero": _native.ZERO}


class Convolution(NativeOperator):
    """The matrix that filters one array for each filter and adds the results, never formed::

        (A x)[i] = mask[i] sum_j sum_k filters[j][k] x[j][i - k + origin]

    It is a SciPy ``LinearOperator`` on flattened, row-major arrays, and serves as X for every
    solver. Its transpose ``A.T`` serves as a dictionary.

    Parameters
    ----------
    filters : array-like of shape (n_filters, *size), or size for one filter
        No larger than the grid. They are copied.
    shape : int or tuple of int
        The grid, in one, two or three dimensions.
    boundary : {"circular", "zero"}, default="circular"
        Whether indices wrap around, or x is zero outside the grid.
    origin : int, tuple of int or "center", default=0
        The index of the filters' entry that lies on the point itself, for all axes or for each.
        "center" is ``size // 2``, as in ``scipy.ndimage.convolve``.
    mask : array-like of the grid's shape, default=None
        False or 0 at the missing points, whose rows are zero; True or 1 at the others.

    Attributes
    ----------
    shape : tuple of int
        The matrix's: (points, n_filters * points).
    grid : tuple of int
        The grid's.
    filters, boundary, origin, mask
        The arguments, with a leading axis for the filters and an origin for each axis.

    Examples
    --------
    >>> from pauca import Convolution
    >>> (Convolution([2, 1], 4, boundary="zero") @ [1, 0, 0, 3]).round(9) + 0
    array([2., 1., 0., 6.])
    """

    def __init__(
        self,
        filters: ArrayLike,
        shape: int | Sequence[int],
        *,
        boundary: str = "circular",
        origin: int | Sequence[int] | str = 0,
        mask: ArrayLike | None = None,
    ) -> None:
        self.grid = _as_grid(shape)
        self.filters = _as_filters(filters, self.grid)
        self.boundary = boundary
        self.origin = _as_origin(origin, self.filters.shape[1:])
        self.mask = None if mask is None else as_mask(mask).copy()
        if self.mask is not None and self.mask.shape != self.grid:
            raise ValueError(f"mask must have the grid's shape {self.grid}, not {self.mask.shape}")
        points = math.prod(self.grid)
        if len(self.filters) * points >= LARGEST_COUNT:
            raise ValueError(f"shape={self.grid} gives more columns than 64 bits can count")
        super().__init__(np.float64, (points, len(self.filters) * points))
        nothing = np.empty(0)
        _native.convolve(self._bank(), False, 0, nothing, nothing)  # which checks the values

    def _bank(self) -> _native.Bank:
        axes = tuple(zip(self.grid, self.origin, strict=True))
        return self.filters, axes, as_choice(self.boundary, "boundary", _BOUNDARIES), self.mask

    def _banks(self) -> Banks:
        return self._bank(), None

    def _matmat(self, columns: Any, adjoint: bool = False) -> Floats:
        vectors = as_floats(columns.T, "The operand of a Convolution")
        images = np.empty((len(vectors), self.shape[adjoint]))
        _native.convolve(self._bank(), adjoint, len(vectors), vectors, images)
        return images.T

    def _adjoint(self) -> _Correlation:
        return _Correlation(self)

    _transpose = _adjoint


class _Correlation(NativeOperator):
    """The transpose of a Convolution."""

    def __init__(self, convolution: Convolution) -> None:
        super().__init__(np.float64, convolution.shape[::-1])
        self._convolution = convolution

    def _banks(self) -> Banks:
        return None, self._convolution._bank()

    def _matmat(self, columns: Any) -> Floats:
        return self._convolution._matmat(columns, adjoint=True)

    def _adjoint(self) -> Convolution:
        return self._convolution

    _transpose = _adjoint


def _integers(value: Any) -> tuple[int, ...]:
    """An integer or a sequence of them as a tuple, which is empty for anything else."""
    items = value.tolist() if isinstance(value, np.ndarray) else value
    items = items if isinstance(items, Sequence) else [items]
    return tuple(map(int, items)) if all(map(is_integer, items)) else ()


def _as_grid(shape: Any) -> tuple[int, ...]:
    grid = _integers(shape)
    if 1 <= len(grid) <= _native.MOST_DIMS and min(grid) > 0:
        return grid
    raise refusal("shape", "one, two or three positive integers", shape)


def _as_filters(filters: ArrayLike, grid: tuple[int, ...]) -> Floats:
    bank = as_floats(filters, "filters")
    if bank.ndim - len(grid) not in (0, 1) or bank.size == 0:
        raise ValueError(
            f"filters must be a non-empty array with an axis for each of shape={grid}, after one "
            f"that counts the filters if there are several, but has the shape {bank.shape}"
        )
    return np.array(bank, ndmin=len(grid) + 1)


def _as_origin(origin: Any, size: tuple[int, ...]) -> tuple[int, ...]:
    if isinstance(origin, str) and origin == "center":
        return tuple(length // 2 for length in size)
    indices = _integers(origin) * (len(size) if is_integer(origin) else 1)
    if len(indices) == len(size) and all(0 <= k < n for k, n in zip(indices, size, strict=True)):
        return indices
    expected = f"'center', or an index into filters of size {size}, for all axes or for each"
    raise refusal("origin", expected, origin)
