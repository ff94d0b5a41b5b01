from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]

# Takes float64 vectors that lie one after another, and returns their images likewise.
_Product: TypeAlias = Callable[[bytearray], _Floats]

# The filters, the length and the origin along each axis of the grid, the boundary and the mask.
Bank: TypeAlias = tuple[_Floats, tuple[tuple[int, int], ...], int, NDArray[np.bool_] | None]

# A dense array, a bank of filters, (is_csr, rows, cols, data, indices, indptr), or
# (rows, cols, forward, adjoint, column_norms).
Matrix: TypeAlias = (
    NDArray[Any]
    | Bank
    | tuple[bool, int, int, NDArray[Any], NDArray[Any], NDArray[Any]]
    | tuple[int, int, _Product, _Product, _Floats | None]
)

# The rank, the number of ranks, the communicator, MPI.IN_PLACE, MPI.DOUBLE, MPI.BYTE, and a byte
# that is set when a call has failed on every rank.
Link: TypeAlias = tuple[int, int, Any, Any, Any, Any, bytearray]

# This rank's part, the link, and (whether it is split by rows, the columns of the whole).
ShardedMatrix: TypeAlias = tuple[Matrix, Link, tuple[bool, int]]

# The number of threads and the device.
Hardware: TypeAlias = tuple[int, int]

# l1_ratio, fit_intercept, standardize, positive, tol, max_iter, solver, sample_weight,
# penalty_factor and start, as in pauca_lasso_options; then where to compute.
Options: TypeAlias = tuple[
    float,
    bool,
    bool,
    bool,
    float,
    int,
    str,
    _Floats | None,
    _Floats | None,
    _Floats | None,
    Hardware,
]

# Takes done, total, iteration, objective, gap and seconds. An exception cancels the call.
Observer: TypeAlias = Callable[[int, int, int, float, float, float], None]

# X, the responses one after another, the options and the observer.
Problem: TypeAlias = tuple[Matrix | ShardedMatrix, _Floats, Options, Observer | None]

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
def last_tallies() -> dict[str, float]: ...

# Returns collective(value) unless a rank has failed, which it says by passing None.
def meet(link: Link, collective: Callable[[Any], Any] | None, value: Any, /) -> Any: ...
def readable_in_place(array: NDArray[Any], /) -> bool: ...
def lasso(problem: Problem, responses: int, alpha: float, coef: _Floats, /) -> list[Report]: ...

# Returns alphas, gaps, iterations, converged, starts, indices and values, as in pauca_path.
def lasso_path(problem: Problem, grid: Grid, /) -> tuple[bytearray, ...]: ...

# The choice is (use the 1se rule, l1_ratios, *folds). Returns the final fit's report, then alphas,
# errors, l1_ratio, alpha, at_edge, unconverged and worst_gap, as in pauca_cv.
def lasso_cv(
    problem: Problem, grid: Grid, choice: tuple[bool, _Floats, *Folds], coef: _Floats, /
) -> tuple[Report, bytearray, bytearray, float, float, bool, int, float]: ...

# The constants of pauca.h.
CPU: int
CUDA: int
CIRCULAR: int
ZERO: int
MOST_DIMS: int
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
    A: Matrix, signals: Matrix, pursuit: _Pursuit, observer: Observer | None, /
) -> _Codes: ...
def pursuit_path(
    A: Matrix, b: _Floats, pursuit: _Pursuit, observer: Observer | None, /
) -> _Codes: ...

# Returns the penalty, the residual norm, the gap and whether it converged.
def bpdn(
    problem: tuple[Matrix, _Floats, _Pursuit, Observer | None], x: _Floats, /
) -> tuple[float, float, float, int]: ...

# The objectives, gaps, iterations and converged of a batch.
ReportColumns: TypeAlias = tuple[bytearray, bytearray, bytearray, bytearray]

def convolve(A: Bank, adjoint: bool, count: int, vectors: _Floats, out: _Floats, /) -> None: ...

# The options are positive, tol, max_iter, solver and masks, as in pauca_convolutional_options.
def convolutional_encode(
    A: Bank,
    signals: _Floats,
    count: int,
    alpha: float,
    options: tuple[bool, float, int, str, NDArray[np.bool_] | None],
    hardware: Hardware,
    observer: Observer | None,
    x: _Floats,
    /,
) -> ReportColumns: ...

# alpha, occlusion, tol and max_iter, as in pauca_classify_options.
ClassifyOptions: TypeAlias = tuple[float, bool, float, int]

# The results are predicted, residuals, codes and occlusions, as in pauca_classification.
def classify(
    training: Matrix,
    labels: NDArray[np.int64],
    classes: int,
    samples: Matrix,
    options: ClassifyOptions,
    hardware: Hardware,
    results: tuple[NDArray[np.int64], _Floats, _Floats | None, _Floats | None],
    observer: Observer | None = None,
    /,
) -> ReportColumns: ...

# The function takes inverse, (count, *shape), the real arrays and their spectra, as pauca_fft_fn.
def set_fft(
    function: Callable[[bool, tuple[int, ...], memoryview, memoryview], None], /
) -> None: ...
def pause_fft() -> None: ...
def resume_fft(in_child: bool, /) -> None: ...
def close_fft() -> None: ...

# The first matrix; the second, the labels or None; the fields of _eig.Settings; the observer.
EigProblem: TypeAlias = tuple[Matrix, Matrix | None, tuple[Any, ...], Observer | None]

# variables, ridge, checksum and total_variance, and then the arrays of pauca_eigenvectors in order.
Eigenvectors: TypeAlias = tuple[int, float, int, float, *tuple[bytearray, ...]]

def eig(
    A: Matrix, C: Matrix | None, settings: tuple[Any, ...], observer: Observer | None, /
) -> Eigenvectors: ...
def eig_tighten(
    problem: EigProblem, checksum: int, objectives: _Floats, bounds: _Floats, optimal: bytes, /
) -> None: ...
def pca(
    X: Matrix, unused: None, settings: tuple[Any, ...], observer: Observer | None, /
) -> Eigenvectors: ...
def fda(problem: EigProblem, classes: int, /) -> Eigenvectors: ...
def cca(
    X: Matrix, Y: Matrix, settings: tuple[Any, ...], observer: Observer | None, /
) -> Eigenvectors: ...
