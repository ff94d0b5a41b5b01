from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]

# Takes float64 vectors that lie one after another, and returns their images likewise.
_Product: TypeAlias = Callable[[bytearray], _Floats]

# A dense array, (is_csr, rows, cols, data, indices, indptr), or
# (rows, cols, forward, adjoint, column_norms).
Matrix: TypeAlias = (
    NDArray[Any]
    | tuple[bool, int, int, NDArray[Any], NDArray[Any], NDArray[Any]]
    | tuple[int, int, _Product, _Product, _Floats | None]
)

# l1_ratio, fit_intercept, standardize, positive, tol, max_iter, solver, sample_weight,
# penalty_factor and start, as in pauca_lasso_options; then the number of threads.
Options: TypeAlias = tuple[
    float, bool, bool, bool, float, int, str, _Floats | None, _Floats | None, _Floats | None, int
]

# Takes done, total, iteration, objective, gap and seconds. An exception cancels the call.
Observer: TypeAlias = Callable[[int, int, int, float, float, float], None]

# X, the responses one after another, the options and the observer.
Problem: TypeAlias = tuple[Matrix, _Floats, Options, Observer | None]

# count, alphas and eps. Given alphas, the count is theirs.
Grid: TypeAlias = tuple[int, _Floats | None, float]

# Fold k's rows are rows[starts[k]:starts[k + 1]], from (starts, rows).
RowLists: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64]]

# The number of folds, their training rows and their test rows; None for runs of consecutive rows.
Folds: TypeAlias = tuple[int, RowLists | None, RowLists | None]

# intercept, gap, iterations and converged.
Report: TypeAlias = tuple[float, float, int, bool]

def version() -> str: ...
def kernels() -> str: ...
def last_profile() -> dict[str, float]: ...
def readable_in_place(array: NDArray[Any], /) -> bool: ...
def lasso(problem: Problem, responses: int, alpha: float, coef: _Floats, /) -> list[Report]: ...

# Returns alphas, gaps, iterations, converged, starts, indices and values, as in pauca_path.
def lasso_path(problem: Problem, grid: Grid, /) -> tuple[bytearray, ...]: ...

# The choice is (use the 1se rule, l1_ratios, *folds). Returns the final fit's report, then alphas,
# errors, l1_ratio, alpha, at_edge, unconverged and worst_gap, as in pauca_cv.
def lasso_cv(
    problem: Problem, grid: Grid, choice: tuple[bool, _Floats, *Folds], coef: _Floats, /
) -> tuple[Report, bytearray, bytearray, float, float, bool, int, float]: ...

# The values of pauca_method and pauca_ending.
OMP: int
LAR: int
LASSO_LARS: int
THRESHOLD: int
END_NONZEROS: int
END_EXHAUSTED: int
END_STEPS: int

# The fields of Pursuit and of Codes, in _pursuit.py.
_Pursuit: TypeAlias = tuple[int, bool, bool, int, float, float, float, int, int]
_Codes: TypeAlias = tuple[int, bool, *tuple[bytearray, ...]]

def encode(
    A: Matrix, signals: NDArray[Any], pursuit: _Pursuit, observer: Observer | None, /
) -> _Codes: ...
def pursuit_path(
    A: Matrix, b: _Floats, pursuit: _Pursuit, observer: Observer | None, /
) -> _Codes: ...

# Returns the penalty, the residual norm, the gap and whether it converged.
def bpdn(
    problem: tuple[Matrix, _Floats, _Pursuit, Observer | None], x: _Floats, /
) -> tuple[float, float, float, int]: ...
