"""A matrix whose rows or columns lie on the ranks of an MPI communicator."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import MatrixLike, as_matrix, feature_names, matrix_buffers
from ._operator import is_operator
from ._options import is_integer, refusal
from ._ranks import Ranks, together

_NAMES = "rows", "columns"


class Sharded:
    """This rank's part of a matrix, for use as X in the Lasso and the elastic net.

    Every rank makes the same call, and gets the whole model or the same exception. Split by rows,
    y, ``sample_weight`` and ``groups`` cover this rank's rows. Every other argument covers the
    whole matrix, whose rows or columns are those of each rank in turn.

    Parameters
    ----------
    X_local : array-like, data frame or sparse matrix
        The parts may differ in size, order and type, and may be empty, but must be all dense or
        all sparse. They are checked when they are used, so that one rank's error reaches all.
    comm : mpi4py.MPI.Intracomm
        The ranks that hold the parts.
    axis : {0, 1}
        0 if each rank has some of the rows, and 1 if it has some of the columns.
    """

    def __init__(self, X_local: MatrixLike, comm: Any, axis: int) -> None:
        if not (is_integer(axis) and axis in (0, 1)):
            raise refusal("axis", "0, for a split by rows, or 1, for a split by columns", axis)
        if not (hasattr(comm, "Allgatherv") and comm and comm.Is_intra()):
            raise refusal("comm", "an mpi4py intracommunicator, such as MPI.COMM_WORLD", comm)
        self.X_local, self.comm, self.axis = X_local, comm, int(axis)

    def __repr__(self) -> str:
        shape = getattr(self.X_local, "shape", "?")
        return f"<Sharded by {_NAMES[self.axis]}, with a part of shape {shape}>"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            "a Sharded matrix is supported only by Lasso, ElasticNet, LassoCV, ElasticNetCV, "
            "lasso_path and enet_path"
        )


@dataclass(frozen=True)
class Part:
    """A checked part, which knows its place in the whole."""

    ranks: Ranks
    matrix: MatrixLike
    by_rows: bool
    first: int
    whole_shape: tuple[int, int]
    names: NDArray[np.object_] | None

    @property
    def shape(self) -> tuple[int, int]:
        """The lengths of y and of the coefficients."""
        return self.matrix.shape[0], self.whole_shape[1]

    def all_rows(self, **values: Any) -> dict[str, Any]:
        """Values that have an element for each of this rank's rows, for all the rows."""
        rows = self.shape[0]
        for name, value in values.items():
            if self.by_rows and np.ndim(value) and len(value) != rows:
                raise ValueError(f"{name} has {len(value)} values for this rank's {rows} rows")
        parts = self.ranks.gather(values if self.by_rows and rows else None)
        given = [part for part in parts if part is not None] or [values]
        whole = {}
        for name in sorted(set().union(*given)):
            pieces = [part.get(name) for part in given]
            if len(set(map(np.ndim, pieces))) > 1:
                raise ValueError(f"{name} is given on some ranks but not on others")
            whole[name] = np.concatenate(pieces) if np.ndim(pieces[0]) else pieces[0]
        return whole


def opened(X: MatrixLike) -> AbstractContextManager[MatrixLike]:
    """The result of as_matrix, or a Part, for a block that then ends alike on every rank."""
    return _opened_part(X) if isinstance(X, Sharded) else nullcontext(as_matrix(X))


def buffers_of(matrix: MatrixLike) -> _native.Matrix | _native.ShardedMatrix:
    if not isinstance(matrix, Part):
        return matrix_buffers(matrix)
    return matrix_buffers(matrix.matrix), matrix.ranks.link, (matrix.by_rows, matrix.shape[1])


def names_in(X: MatrixLike, matrix: MatrixLike) -> NDArray[np.object_] | None:
    return matrix.names if isinstance(matrix, Part) else feature_names(X)


@contextmanager
def _opened_part(X: Sharded) -> Iterator[Part]:
    with together(X.comm) as ranks:
        matrix, own_names = _as_part(X.X_local), feature_names(X.X_local)
        axes, shapes, names = zip(*ranks.gather((X.axis, matrix.shape, own_names)), strict=True)
        if len(set(axes)) > 1:
            raise ValueError("axis must be the same on every rank, but differs")
        axis, other = X.axis, 1 - X.axis
        for rank, shape in enumerate(shapes):
            if shape[other] != shapes[0][other]:
                raise ValueError(
                    f"X is split by {_NAMES[axis]}, but has {shapes[0][other]} {_NAMES[other]} on "
                    f"rank 0 and {shape[other]} on rank {rank}"
                )
        lengths = [shape[axis] for shape in shapes]
        across = shapes[0][other]
        whole = (across, sum(lengths)) if axis else (sum(lengths), across)
        held = [part for part, length in zip(names, lengths, strict=True) if length]
        first = sum(lengths[: ranks.rank])
        yield Part(ranks, matrix, axis == 0, first, whole, _whole_names(held, axis))


def _as_part(X: MatrixLike) -> MatrixLike:
    if is_operator(X):
        raise TypeError("the parts of a Sharded X must be dense or sparse, not operators")
    shape = getattr(X, "shape", ())
    return np.empty(shape) if len(shape) == 2 and 0 in shape else as_matrix(X)


def _whole_names(parts: list[Any], axis: int) -> NDArray[np.object_] | None:
    named = [names for names in parts if names is not None]
    if axis == 0 and any(not np.array_equal(names, named[0]) for names in named):
        raise ValueError("the columns of X must have the same names and order on every rank")
    if not named or len(named) < len(parts):
        return None
    return np.asarray(np.concatenate(named) if axis else named[0])
