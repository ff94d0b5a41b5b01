"""Signals as sums of filters, placed sparsely."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, as_floats, as_mask
from ._convolution import Convolution
from ._feedback import Callback, progress, review_batch
from ._options import as_flag, as_limit, as_real, as_string, pack_hardware


@dataclass(eq=False)
class ConvolutionalResult:
    """What :func:`convolutional_encode` returns.

    Attributes
    ----------
    x : ndarray of shape (*batch, n_filters, *grid)
        The coefficients of each filter.
    objective : float, or ndarray of the batch's shape
        Its value at x.
    gap : float, or ndarray of the batch's shape
        The objective is at most this far above its minimum, converged or not.
    n_iter : int, or ndarray of the batch's shape
        The iterations spent.
    converged : bool, or ndarray of the batch's shape
        Whether ``tol`` was met.
    """

    x: Floats
    objective: float | Floats
    gap: float | Floats
    n_iter: int | NDArray[np.int64]
    converged: bool | NDArray[np.bool_]
    _unmasked: Convolution = field(repr=False)

    @cached_property
    def reconstruction(self) -> Floats:
        """The signal that x stands for, at the missing points too. Computed on first use."""
        A = self._unmasked
        signals: Floats = A.matmat(self.x.reshape(-1, A.shape[1]).T).T
        return signals.reshape(self.x.shape[: -A.filters.ndim] + A.grid)


def convolutional_encode(
    signal: ArrayLike,
    filters: ArrayLike,
    alpha: float,
    *,
    boundary: str = "circular",
    origin: int | Sequence[int] | str = 0,
    mask: ArrayLike | None = None,
    tol: float = 1e-4,
    positive: bool = False,
    solver: str = "auto",
    max_iter: int | None = None,
    n_jobs: int | None = None,
    device: str = "cpu",
    callback: Callback | None = None,
    verbose: int = False,
) -> ConvolutionalResult:
    """Minimise ``||signal - sum_j filters[j] * x[j]||^2 / 2 + alpha ||x||_1``, where * convolves.

    Parameters
    ----------
    signal : array-like of shape (*batch, *grid)
        The grid has as many axes as a filter. Any before them count signals, each coded on its own.
    filters : array-like of shape (n_filters, *size)
        In one, two or three dimensions. A single filter needs the leading axis too.
    alpha : float
        The penalty, above 0.
    boundary, origin
        As in :class:`Convolution`.
    mask : array-like of the grid's shape or the signal's, default=None
        False or 0 at the missing points, which are left out of the sum and may hold NaN.
    tol : float, default=1e-4
        Stop when the duality gap is at most ``tol`` times the objective.
    positive : bool, default=False
        Whether to keep x at or above 0.
    solver : {"auto", "cd", "ista", "fista", "pl-admm", "dl-admm", "fft"}, default="auto"
        As in :class:`ElasticNet`.
    max_iter : int, default=None
        A limit on the iterations for each signal, or None for a million.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.
    device : {"cpu", "cuda"}, default="cpu"
        Where to compute. A GPU that cannot be used is a ``RuntimeError``.
    callback : callable, default=None
        Called as ``callback(iteration, objective, gap, seconds)`` after each check of the gap.
    verbose : bool or int, default=False
        Whether to show a progress bar on standard error.

    Examples
    --------
    >>> from pauca import convolutional_encode
    >>> convolutional_encode([0, 3, 4, 0, 0], [[0.6, 0.8]], alpha=1, tol=1e-8).x.round(2)
    array([[0., 4., 0., 0., 0.]])
    """
    signals, bank = as_floats(signal, "signal"), as_floats(filters, "filters")
    batch, grid = _split_axes(signals.shape, bank.shape)
    A = Convolution(bank, grid, boundary=boundary, origin=origin)
    present = None if mask is None else as_mask(mask)
    if present is not None and present.shape not in (grid, signals.shape):
        either = f", or the signal's, {signals.shape}" if batch else ""
        raise ValueError(f"mask must have the grid's shape, {grid}{either}, not {present.shape}")
    shared, own = (present, None) if present is None or present.shape == grid else (None, present)
    options = (
        as_flag(positive, "positive"),
        as_real(tol, "tol"),
        as_limit(max_iter, "max_iter"),
        as_string(solver, "solver"),
        own,
    )
    alpha, hardware = as_real(alpha, "alpha"), pack_hardware(n_jobs, device)

    x = np.empty((*batch, len(bank), *grid))
    problem = (*A._bank()[:-1], shared), signals, math.prod(batch), alpha, options, hardware
    with progress(verbose, "signal", callback) as observer:
        reports = _native.convolutional_encode(*problem, observer, x)
    columns = review_batch(reports, tol, max_iter).items()
    fields = {name: values.reshape(batch) if batch else values.item() for name, values in columns}
    return ConvolutionalResult(x, **fields, _unmasked=A)


def _split_axes(
    signal: tuple[int, ...], filters: tuple[int, ...]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The batch's shape and the grid's."""
    dims = len(filters) - 1
    if not 1 <= dims <= _native.MOST_DIMS or 0 in filters:
        raise ValueError(
            "filters must be a non-empty array of shape (n_filters, *size), with one, two or three "
            f"axes in size, but has the shape {filters}. For a single filter h, pass [h]"
        )
    if len(signal) < dims or 0 in signal:
        raise ValueError(
            f"signal must be non-empty and end in an axis for each of the filters' size "
            f"{filters[1:]}, but has the shape {signal}"
        )
    return signal[:-dims], signal[-dims:]
