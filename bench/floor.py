"""The least time that any exact solver could take, on the machine at hand."""

from functools import cache

import numpy as np
from scipy import sparse

from bench.library import stopwatch
from bench.workloads import Problem


@cache
def rates() -> tuple[float, float]:
    """Bytes read, and floating-point operations, per second: the best of NumPy's BLAS."""
    long, square = np.ones(2**25), np.ones((1500, 1500))
    reading = min(stopwatch(np.dot, long, long)[0] for _ in range(10))
    multiplying = min(stopwatch(np.dot, square, square)[0] for _ in range(5))
    return long.nbytes / reading, 2 * len(square) ** 3 / multiplying


def floor_seconds(problem: Problem, nonzeros: int) -> float:
    """Reading X once, or else the products that certify the answers, whichever takes longer.

    Each of the `nonzeros` coefficients enters one residual and one correlation, unless the Gram
    matrix is cheaper.
    """
    X, (bandwidth, peak) = problem.X, rates()
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    flops = X.size * min(4 * nonzeros / X.shape[1], X.shape[1])
    return float(max(size / bandwidth, flops / peak))
