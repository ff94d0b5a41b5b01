"""What OMP, LARS, BPDN and coding share: their options, their calls and their results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import Floats, MatrixLike, check_finite, matrix_buffers
from ._compressed import csr, scatter
from ._feedback import warn_early_end

_SHORTFALLS = {
    _native.END_EXHAUSTED: "no other atom improves the fit",
    _native.END_NONZEROS: "the next atoms tie and enter together",
}

# What the user calls the atoms and the signals.
Names: TypeAlias = tuple[str, str]


class Pursuit(NamedTuple):
    """As pauca_pursuit_options, in which 0 means no limit; then the number of threads."""

    method: int
    positive: bool
    fit_intercept: bool = False
    nonzeros: int = 0
    max_residual: float = 0.0
    noise: float = 0.0
    penalty: float = 0.0
    max_steps: int = 0
    threads: int = 0


class Codes(NamedTuple):
    """As pauca_codes. Most calls need few of the fields, so they are wrapped only on demand."""

    atoms: int
    wide_indices: bool
    starts: bytearray
    indices: bytearray
    values: bytearray
    intercepts: bytearray
    residual_norms: bytearray
    penalties: bytearray
    steps: bytearray
    endings: bytearray
    active: bytearray

    def dense(self, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """One vector in each row."""
        rows = np.zeros((len(self.endings), self.atoms), dtype)
        scatter(rows, *self._compressed())
        return rows

    def sparse(self, dtype: DTypeLike) -> Any:
        starts, indices, values = self._compressed()
        shape = len(self.endings), self.atoms
        return csr((values.astype(dtype, copy=False), indices, starts), shape)

    def last(self) -> Floats:
        starts, indices, values = self._compressed()
        vector = np.zeros(self.atoms)
        vector.put(indices[starts[-2] :], values[starts[-2] :])
        return vector

    def sizes(self) -> NDArray[Any]:
        return np.diff(self._compressed()[0])

    def step_counts(self) -> list[int]:
        return memoryview(self.steps).cast("q").tolist()

    def entry_order(self) -> list[int]:
        return memoryview(self.active).cast("q").tolist()

    def _compressed(self) -> tuple[NDArray[Any], NDArray[Any], Floats]:
        kind = np.int64 if self.wide_indices else np.int32
        return (
            np.frombuffer(self.starts, kind),
            np.frombuffer(self.indices, kind),
            np.frombuffer(self.values),
        )


def encode(
    A: MatrixLike,
    signals: MatrixLike,
    pursuit: Pursuit,
    goal: str | None,
    names: Names = ("X", "y"),
    observer: _native.Observer | None = None,
) -> Codes:
    """Codes each row of signals. goal is the argument that asked for a count or a tolerance."""
    codes = Codes._make(solve(_native.encode, A, signals, pursuit, names, observer))
    if _may_have_ended_early(codes, pursuit, goal):
        endings = np.frombuffer(codes.endings, np.uint8)
        _review(pursuit, goal, endings, codes.sizes(), np.frombuffer(codes.residual_norms))
    return codes


def follow(
    A: MatrixLike,
    signals: NDArray[Any],
    pursuit: Pursuit,
    goal: str | None,
    observer: _native.Observer | None = None,
) -> Sequence[Codes]:
    """Like encode, but gives every step for each signal."""
    vectors = (np.ascontiguousarray(signal, np.float64) for signal in signals)
    paths = [
        Codes._make(solve(_native.pursuit_path, A, vector, pursuit, ("X", "y"), observer))
        for vector in vectors
    ]
    if goal or any(path.endings[-1] == _native.END_STEPS for path in paths):
        ends = [
            (path.endings[-1], path.sizes()[-1], np.frombuffer(path.residual_norms)[-1])
            for path in paths
        ]
        _review(pursuit, goal, *map(np.array, zip(*ends, strict=True)))
    return paths


def solve(
    function: Callable[..., Any],
    A: MatrixLike,
    signals: MatrixLike,
    pursuit: Pursuit,
    names: Names,
    observer: _native.Observer | None = None,
) -> Any:
    """The library has its own names for the data, so a NaN that it finds is named again here."""
    try:
        return function(matrix_buffers(A), matrix_buffers(signals), pursuit, observer)
    except ValueError:
        check_finite(signals, names[1])
        check_finite(A, names[0])
        raise


def _may_have_ended_early(codes: Codes, pursuit: Pursuit, goal: str | None) -> bool:
    """Rules out the usual cases in a fraction of the time that NumPy would take."""
    if _native.END_STEPS in codes.endings:
        return True
    if goal and pursuit.nonzeros:
        return len(memoryview(codes.values).cast("d")) < pursuit.nonzeros * len(codes.endings)
    return bool(goal) and _native.END_EXHAUSTED in codes.endings


def _review(pursuit: Pursuit, goal: str | None, *ends: NDArray[Any]) -> None:
    """Warns, once, about the pursuits that ended before what was asked of them. An exact fit is
    not among them: the library ends it as it does one that is within the tolerance."""
    endings, sizes, residuals = ends
    causes = {}
    if not pursuit.max_steps:
        causes["nearly dependent atoms left only rounding errors"] = endings == _native.END_STEPS
    if goal:
        short = sizes < (pursuit.nonzeros or np.inf)
        for ending, reason in _SHORTFALLS.items():
            causes[f"{goal} was not reached, since {reason}"] = short & (endings == ending)
    warn_early_end(causes, sizes, residuals)
