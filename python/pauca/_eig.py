"""Sparse generalized eigenvectors of given matrices, and what the estimators share with them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state

from . import _native
from ._arrays import Floats, MatrixLike, as_matrix, as_vector, matrix_buffers
from ._feedback import Callback, progress
from ._options import as_flag, as_limit, as_threads, is_integer, refusal

_LARGEST_COUNT = 2**62


class Settings(NamedTuple):
    """The fields of pauca_eig_options, and then the number of threads."""

    nonzeros: int = 0
    y_nonzeros: int = 0
    sweep: NDArray[np.int64] | None = None
    components: int = 0
    method: str = "auto"
    surrogate: str = "log"
    working_set: tuple[int, int] = (6, 6)
    max_work: int = 0
    seed: int = 0
    positive: bool = False
    tight_bounds: bool = False
    standardize: bool = False
    ridge: float = 1e-6
    largest: bool = True
    check_definite: bool = True
    start: Floats | None = None
    threads: int = 0


class Vectors:
    """A pauca_eigenvectors, as arrays."""

    def __init__(self, raw: _native.Eigenvectors) -> None:
        self.variables, self.ridge, self.checksum, self.total_variance = raw[:4]
        starts, indices, entries, objectives, bounds, optimal, *from_data = raw[4:]
        self.starts, self.indices = (
            np.frombuffer(starts, np.int64),
            np.frombuffer(indices, np.int64),
        )
        self.entries, self.objectives, self.bounds = map(
            np.frombuffer, (entries, objectives, bounds)
        )
        self.optimal = np.frombuffer(optimal, np.bool_)
        self.explained, self.means, self.scales, self.class_weights, self.class_intercepts = map(
            np.frombuffer, from_data
        )

    def in_rows(self) -> Floats:
        rows = np.zeros((len(self.objectives), self.variables))
        rows[np.repeat(np.arange(len(rows)), np.diff(self.starts)), self.indices] = self.entries
        return rows

    def results(self, bounds: _Bounds | None = None) -> list[SparseEigResult]:
        bounds = bounds or _Bounds(self, None)
        return [
            SparseEigResult(x, float(value), bool(optimal), self.ridge, bounds, place)
            for place, (x, value, optimal) in enumerate(
                zip(self.in_rows(), self.objectives, self.optimal, strict=True)
            )
        ]


@dataclass(eq=False)
class _Bounds:
    """The bounds of one call's vectors. While it has the problem, they can still be tightened."""

    vectors: Vectors
    problem: _native.EigProblem | None

    def at(self, place: int) -> float:
        vectors = self.vectors
        if self.problem is not None and not vectors.optimal[place]:
            # The library refuses matrices that have changed since. The first bounds then stand.
            with contextlib.suppress(ValueError):
                _native.eig_tighten(
                    self.problem,
                    vectors.checksum,
                    vectors.objectives,
                    vectors.bounds,
                    vectors.optimal.tobytes(),
                )
            self.problem = None
        return float(vectors.bounds[place])


@dataclass(eq=False)
class SparseEigResult:
    """What :func:`sparse_eig` returns.

    Attributes
    ----------
    x : ndarray of shape (n,)
        The vector, with ``x'Cx = 1`` and its largest entry positive.
    value : float
        ``x'Ax / x'Cx``.
    optimal : bool
        Whether it was proved that no allowed vector does better, beyond rounding.
    ridge : float
        0, or the share of its own diagonal that was added to a singular C.
    """

    x: Floats
    value: float
    optimal: bool
    ridge: float
    _bounds: _Bounds = field(repr=False)
    _place: int = field(repr=False)

    @property
    def bound(self) -> float:
        """No allowed vector has a better value than this.

        A close bound can cost more than the search did, so it is computed when first asked for.
        Until then the result keeps A and C alive.
        """
        return self._bounds.at(self._place)

    @property
    def support(self) -> NDArray[np.intp]:
        """The indices of the non-zeros."""
        return np.flatnonzero(self.x)


def as_count(value: Any, name: str = "n_nonzero", expected: str = "a positive integer") -> int:
    if is_integer(value) and value > 0:
        return min(int(value), _LARGEST_COUNT)
    raise refusal(name, expected, value)


def as_sweep(counts: Any) -> NDArray[np.int64]:
    expected = "a positive integer, or a non-empty sequence of them"
    listed = list(counts) if np.ndim(counts) else []
    if not listed:
        raise refusal("n_nonzero", expected, counts)
    return np.array([as_count(count, expected=expected) for count in listed], np.int64)


def search_settings(
    method: Any,
    surrogate: Any,
    working_set: Any,
    max_work: Any,
    random_state: Any,
    positive: Any,
    n_jobs: Any,
) -> Settings:
    for name, value in ("method", method), ("surrogate", surrogate):
        if not isinstance(value, str):
            raise refusal(name, "a string", value)
    sizes = list(working_set) if isinstance(working_set, Iterable) else []
    if len(sizes) != 2 or not all(is_integer(size) and 0 <= size < 2**62 for size in sizes):
        raise refusal("working_set", "the numbers of random and of swap indices", working_set)
    if isinstance(max_work, float) and max_work.is_integer():  # as 1e6 is
        max_work = int(max_work)
    return Settings(
        method=method,
        surrogate=surrogate,
        working_set=(int(sizes[0]), int(sizes[1])),
        max_work=as_limit(max_work, "max_work"),
        seed=_as_seed(random_state),
        positive=as_flag(positive, "positive"),
        threads=as_threads(n_jobs),
    )


def _as_seed(random_state: Any) -> int:
    if is_integer(random_state) and 0 <= random_state < 2**64:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    raise refusal("random_state", "a non-negative integer, a generator or None", random_state)


@overload
def sparse_eig(
    A: MatrixLike, C: MatrixLike | None = None, *, n_nonzero: int, **options: Any
) -> SparseEigResult: ...
@overload
def sparse_eig(
    A: MatrixLike, C: MatrixLike | None = None, *, n_nonzero: Sequence[int], **options: Any
) -> list[SparseEigResult]: ...
def sparse_eig(  # type: ignore[misc]  # the overloads abbreviate these options
    A: MatrixLike,
    C: MatrixLike | None = None,
    *,
    n_nonzero: int | Sequence[int],
    method: str = "auto",
    largest: bool = True,
    positive: bool = False,
    working_set: tuple[int, int] = (6, 6),
    x0: ArrayLike | None = None,
    max_work: int | None = None,
    random_state: object = 0,
    surrogate: str = "log",
    check_definite: bool = True,
    callback: Callback | None = None,
    verbose: int = False,
    n_jobs: int | None = None,
) -> SparseEigResult | list[SparseEigResult]:
    """Maximise ``x'Ax / x'Cx`` over the x with at most `n_nonzero` non-zeros.

    Parameters
    ----------
    A : array-like or sparse matrix of shape (n, n)
        Symmetric.
    C : array-like or sparse matrix of shape (n, n), default=None
        Positive semidefinite. None is the identity. A singular one gets a tiny ridge.
    n_nonzero : int or sequence of int
        A sequence gives a list of results, in its order, for little more than the cost of the
        largest. A count of n or more gives the dense eigenvector.
    method : {"auto", "exact", "dec-b", "dec-c", "cwa", "tpm", "trf", "qmm"}, default="auto"
        "auto" searches from many starts and then tries briefly for a proof. "exact" goes on with
        the proof. The others are single published methods; "tpm" needs a diagonal C.
    largest : bool, default=True
        False minimises.
    positive : bool, default=False
        Whether to keep x at or above 0.
    working_set : (int, int), default=(6, 6)
        DEC's numbers of random indices and of swap indices, which is even.
    x0 : array-like of shape (n,), default=None
        A start in place of the greedy one. Its largest entries are kept. "qmm" has its own.
    max_work : int, default=None
        A limit in rough microseconds of one core. Work is counted and not timed, so results
        repeat. None is about 30 seconds for "exact".
    random_state : int, generator or None, default=0
        The same seed gives the same answer on any number of threads.
    surrogate : {"log", "lp", "exp", "l0"}, default="log"
        What "qmm" puts in place of the count. "l0" needs a diagonal C.
    check_definite : bool, default=True
        False trusts that C is positive definite, which saves a Cholesky factorisation.
    callback : callable, default=None
        Called with the step, the value, its distance from a bound and the seconds so far.
    verbose : bool or int, default=False
        Whether to show progress on standard error.
    n_jobs : int, default=None
        The most threads to use. None follows OpenMP's limit, and -1 uses every core.

    Examples
    --------
    >>> from pauca import sparse_eig
    >>> best = sparse_eig([[2, 1, 0], [1, 2, 0], [0, 0, 2.5]], n_nonzero=2)
    >>> best.support, round(best.value, 9), best.optimal
    (array([0, 1]), 3.0, True)
    """
    matrix = as_matrix(A, "A")
    single = is_integer(n_nonzero)
    settings = search_settings(
        method, surrogate, working_set, max_work, random_state, positive, n_jobs
    )._replace(
        sweep=np.array([as_count(n_nonzero)], np.int64) if single else as_sweep(n_nonzero),
        largest=as_flag(largest, "largest"),
        check_definite=as_flag(check_definite, "check_definite"),
        start=None if x0 is None else as_vector(x0, "x0", matrix.shape[1], "column", "A"),
    )
    pencil = matrix_buffers(matrix), None if C is None else matrix_buffers(as_matrix(C, "C"))
    with progress(verbose, "search", callback) as observer:
        vectors = Vectors(_native.eig(*pencil, settings, observer))
    problem = None if vectors.optimal.all() else (*pencil, settings, None)
    results = vectors.results(_Bounds(vectors, problem))
    return results[0] if single else results
