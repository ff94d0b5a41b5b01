"""Every method on awkward pencils, against enumeration."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from eigen_reference import best_value, correlated, hard_pencil, quotient, size_of
from pauca import sparse_eig
from problems import STORAGES

VARIANTS = [
    {"method": "exact", "max_work": 3},
    {"method": "dec-b", "working_set": (2, 2)},
    {"method": "dec-c"},
    {"method": "cwa"},
    {"method": "trf"},
    *({"method": "qmm", "surrogate": name} for name in ("log", "lp", "exp")),
]
FOR_THE_IDENTITY = [{"method": "tpm"}, {"method": "qmm", "surrogate": "l0"}]


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 10),
    k=st.integers(1, 8),
    largest=st.booleans(),
    positive=st.booleans(),
    has_start=st.booleans(),
    storage=st.sampled_from(list(STORAGES)),
)
def test_claims_are_true(seed, n, k, largest, positive, has_start, storage):
    rng = np.random.default_rng(seed)
    A, C = hard_pencil(rng, n)
    best = best_value(A, C, k, largest, positive)
    tolerance = 1e-9 * abs(best) + 1e-12 * size_of(A, C)
    sign = 1 if largest else -1
    stored = [None if M is None else STORAGES[storage](M) for M in (A, C)]
    options = {"largest": largest, "positive": positive}
    options["x0"] = rng.normal(size=n) if has_start else None
    for variant in [{}, *VARIANTS, *(FOR_THE_IDENTITY if C is None else [])]:
        result = sparse_eig(*stored, n_nonzero=k, **options, **variant)
        assert 0 < np.count_nonzero(result.x) <= k
        assert not positive or result.x.min() >= 0
        assert abs(quotient(A, C, result.x) - result.value) <= tolerance
        assert sign * (result.bound - best) >= -tolerance
        assert not result.optimal or abs(result.value - best) <= tolerance
        assert result.optimal or variant


@settings(max_examples=100)
@given(
    seed=st.integers(0, 2**32),
    n=st.integers(3, 9),
    k=st.integers(1, 9),
    largest=st.booleans(),
    positive=st.booleans(),
)
def test_claims_are_true_of_a_singular_c_with_its_ridge(seed, n, k, largest, positive):
    """The ridge leaves a condition number near 1e10, so NumPy's answer has six digits."""
    rng = np.random.default_rng(seed)
    W = correlated(rng, rng.integers(1, n), n)
    W[:, rng.integers(n)] *= rng.integers(2)
    A, C = hard_pencil(rng, n)[0], W.T @ W
    results = [
        sparse_eig(A, C, n_nonzero=k, largest=largest, positive=positive, **variant)
        for variant in [{}, *VARIANTS]
    ]
    diagonal = np.diag(C)
    ridged = C + results[0].ridge * np.diag(np.where(diagonal > 0, diagonal, diagonal.mean()))
    best = best_value(A, ridged, k, largest, positive)
    tolerance = 1e-5 * abs(best) + 1e-12 * size_of(A, ridged)
    assert results[0].optimal
    for result in results:
        assert (1 if largest else -1) * (result.bound - best) >= -tolerance
        assert not result.optimal or abs(result.value - best) <= tolerance
