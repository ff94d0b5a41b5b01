"""Keeps the ranks of a communicator in step, so that one's exception is raised by all."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from . import _native


class Ranks:
    """Each exchange begins by asking whether a rank has failed, as the library's own do."""

    def __init__(self, comm: Any) -> None:
        from mpi4py import MPI

        self.comm, self.rank = comm, comm.Get_rank()
        self.parted = bytearray(1)  # the extension sets it once every rank knows of a failure
        self.link: _native.Link = (
            self.rank, comm.Get_size(), comm, MPI.IN_PLACE, MPI.DOUBLE, MPI.BYTE, self.parted
        )  # fmt: skip

    def gather(self, value: Any) -> list[Any]:
        """Every rank's value, in rank order."""
        return list(_native.meet(self.link, self.comm.allgather, value))

    def sum(self, value: Any) -> Any:
        return _native.meet(self.link, self.comm.allreduce, value)

    def common_error(self, own: BaseException) -> BaseException:
        """Tells the others of a failure, unless they know, and returns the first rank's."""
        if not self.parted[0]:
            with suppress(Exception):
                _native.meet(self.link, None, None)
        # The extension raises this on the ranks that another has stopped.
        stopped = type(own) is InterruptedError
        errors = self.comm.allgather(None if stopped else (_portable_type(own), str(own)))
        if len(set(errors)) == 1:
            return own
        rank = next(k for k, error in enumerate(errors) if error)
        kind, message = errors[rank]
        if not message.startswith("on rank "):
            message = f"on rank {rank}: {message or kind.__name__}"
        common: BaseException = kind(message)
        common.__cause__ = None if stopped else own
        return common


@contextmanager
def together(comm: Any) -> Iterator[Ranks]:
    """A block that ends on every rank in the same way."""
    ranks = Ranks(comm)
    try:
        yield ranks
        ranks.sum(0)
    except BaseException as error:
        common = ranks.common_error(error)
        raise common from common.__cause__


def _portable_type(error: BaseException) -> type[BaseException]:
    """The error's class, or the nearest base that another process can make from a message."""
    for kind in type(error).__mro__:
        if issubclass(kind, BaseException):
            with suppress(Exception):
                pickle.loads(pickle.dumps(kind(""), pickle.HIGHEST_PROTOCOL))
                return kind
    return BaseException
