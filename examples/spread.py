"""Spreads work that needs no communication over processes, with joblib.

Signals are coded independently, and so are searches from different seeds. With joblib's Dask or
Ray back end the same lines run on a cluster. joblib shares the cores out among its workers, and
pauca follows that limit.

    python examples/spread.py
"""

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy import sparse

import pauca

WORKERS = 2
Array = NDArray[np.float64]


def encode_in_batches(signals: Array, dictionary: Array, atoms: int) -> sparse.csr_array:
    encode = delayed(pauca.sparse_encode)
    codes = Parallel(WORKERS)(
        encode(batch, dictionary, algorithm="omp", n_nonzero_coefs=atoms, sparse_output=True)
        for batch in np.array_split(signals, 4 * WORKERS)
    )
    return sparse.csr_array(sparse.vstack(codes))


def best_of_restarts(A: Array, nonzeros: int, restarts: int) -> pauca.SparseEigResult:
    search = delayed(pauca.sparse_eig)
    found = Parallel(WORKERS)(
        search(A, n_nonzero=nonzeros, random_state=seed) for seed in range(restarts)
    )
    return max(found, key=lambda result: result.value)


def main() -> None:
    rng = np.random.default_rng(0)
    dictionary = rng.standard_normal((128, 64))
    truth = sparse.random_array((4000, 128), density=2 / 128, rng=rng)
    signals = truth @ dictionary + 0.01 * rng.standard_normal((4000, 64))
    codes = encode_in_batches(signals, dictionary, 8)
    error = np.linalg.norm(signals - codes @ dictionary) / np.linalg.norm(signals)
    print(f"coded {len(signals)} signals, with a relative error of {error:.4f}")

    best = best_of_restarts(np.cov(signals.T), 6, 4)
    print(f"the best 6 variables, {np.flatnonzero(best.x)}, carry a variance of {best.value:.3f}")


if __name__ == "__main__":
    main()
