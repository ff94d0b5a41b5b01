"""What every suite's contenders share."""

import os
import time
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from typing import Any
from unittest import mock

from threadpoolctl import threadpool_info

THREADS = int(os.environ.get("BENCH_THREADS", "2"))


def stopwatch(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def share_in_c(call: Callable[[], Any]) -> float:
    """How much of a call's time goes to pauca's C functions: what a C program would pay."""
    from pauca import _native

    inside: list[float] = []

    def timing(function: Callable[..., Any], *arguments: Any) -> Any:
        seconds, result = stopwatch(function, *arguments)
        inside.append(seconds)
        return result

    names = "lasso", "lasso_path", "lasso_cv", "encode", "pursuit_path", "bpdn"
    timed: dict[str, Any] = {name: partial(timing, getattr(_native, name)) for name in names}
    with mock.patch.multiple(_native, **timed):
        whole = [stopwatch(call)[0]]
        while sum(whole) < 0.05:
            whole.append(stopwatch(call)[0])
    return sum(inside) / sum(whole)


class Library:
    """What a worker asks of a contender, on any kind of problem."""

    distribution = ""  # its name on PyPI

    def warm_up(self, problem: Any) -> None:
        raise NotImplementedError

    def timed(self, problem: Any, setting: Any) -> tuple[float, Any]:
        raise NotImplementedError

    def assess(self, problem: Any, setting: Any, result: Any) -> dict[str, Any]:
        """The fields of a Run that describe the result."""
        raise NotImplementedError

    def version(self) -> str:
        return version(self.distribution)


@cache
def load_spams() -> Any:
    """Its own OpenBLAS is old, and takes a recent processor for one without AVX unless told."""
    blas = next(pool for pool in threadpool_info() if pool["internal_api"] == "openblas")
    os.environ["OPENBLAS_CORETYPE"] = blas["architecture"]  # as NumPy's found it
    import spams

    return spams
