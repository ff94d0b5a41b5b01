import numpy as np
import spread
from joblib import parallel_config

import pauca


def test_spread_work_gives_the_results_of_one_call():
    rng = np.random.default_rng(0)
    signals, dictionary = rng.standard_normal((50, 16)), rng.standard_normal((30, 16))
    A = np.cov(signals.T)
    with parallel_config("threading"):  # starting processes would take seconds
        codes = spread.encode_in_batches(signals, dictionary, 3)
        best = spread.best_of_restarts(A, 4, 3)
    whole = pauca.sparse_encode(signals, dictionary, algorithm="omp", n_nonzero_coefs=3)
    np.testing.assert_allclose(codes.toarray(), whole, atol=1e-12)
    np.testing.assert_allclose(best.value, pauca.sparse_eig(A, n_nonzero=4, method="exact").value)
