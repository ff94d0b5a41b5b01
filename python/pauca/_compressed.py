"""The library's compressed vectors as NumPy arrays or SciPy matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config


def scatter(
    rows: NDArray[Any], starts: NDArray[Any], indices: NDArray[Any], values: NDArray[Any]
) -> None:
    """Writes the non-zeros of vector t into rows[t]."""
    if len(rows) == 1:
        rows[0].put(indices, values)
    else:
        rows[np.repeat(np.arange(len(rows)), starts[1:] - starts[:-1]), indices] = values


def csr(contents: object, shape: tuple[int, int] | None = None) -> Any:
    """A CSR array or matrix, whichever scikit-learn is configured to return."""
    use_arrays = get_config()["sparse_interface"] == "sparray"
    return (sparse.csr_array if use_arrays else sparse.csr_matrix)(contents, shape=shape)
