"""Basis pursuit denoising."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix, as_vector
from ._options import ParameterError, as_flag, as_non_negative, as_threads
from ._pursuit import Pursuit, solve


@dataclass(eq=False)
class BPDNResult:
    """What :func:`bpdn` returns.

    Attributes
    ----------
    x : ndarray of shape (n_atoms,)
        The solution.
    penalty : float
        The lambda at which x also minimises ``||b - Ax||^2 / 2 + lambda ||x||_1``.
    residual_norm : float
        ``||b - Ax||``.
    gap : float
        ``||x||_1`` is at most this far above its minimum.
    """

    x: Floats
    penalty: float
    residual_norm: float
    gap: float


def bpdn(
    A: MatrixLike,
    b: ArrayLike,
    *,
    max_residual: float | None = None,
    noise: float | None = None,
    positive: bool = False,
    n_jobs: int | None = None,
) -> BPDNResult:
    """Find the x of least l1 norm for which ``||b - Ax|| <= max_residual``.

    Parameters
    ----------
    A : array-like, data frame, sparse matrix or operator of shape (n_rows, n_atoms)
        The atoms, in columns.
    b : array-like of shape (n_rows,)
        The signal.
    max_residual : float, default=None
        The bound. 0 gives basis pursuit. A bound that no x meets is a ``ValueError``, whose
        message gives the least that one does.
    noise : float, default=None
        In place of the bound, the noise's standard deviation: ``max_residual / sqrt(n_rows)``.
    positive : bool, default=False
        Whether to keep x at or above 0.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.

    Examples
    --------
    >>> from pauca import bpdn
    >>> bpdn([[1, 0, 2], [0, 1, 2]], [2, 2], max_residual=0).x
    array([0., 0., 1.])
    """
    if (max_residual is None) == (noise is None):
        raise ParameterError("bpdn takes exactly one of max_residual and noise")
    matrix = as_matrix(A, "A")
    rows, cols = matrix.shape
    signal = as_vector(b, "b", rows, "row", "A")
    pursuit = Pursuit(
        _native.LASSO_LARS,
        as_flag(positive, "positive"),
        max_residual=0.0 if max_residual is None else as_non_negative(max_residual, "max_residual"),
        noise=0.0 if noise is None else as_non_negative(noise, "noise"),
        threads=as_threads(n_jobs),
    )
    x = np.empty(cols)
    *report, converged = solve(
        lambda *problem: _native.bpdn(problem, x), matrix, signal, pursuit, ("A", "b")
    )
    result = BPDNResult(x, *report)
    if not converged:
        warnings.warn(
            f"bpdn could not prove its answer: the l1 norm may be {result.gap:.3g} above its "
            f"minimum, at a residual of {result.residual_norm:.6g}. The atoms in use are nearly "
            "dependent: remove some, or allow a larger residual.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return result
