"""sparse_eig on named problems."""

import pickle
import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse

from eigen_reference import best_value, cca_pencil, correlated, fda_pencil, quotient
from pauca import sparse_eig
from problems import STORAGES, as_operator

METHODS = ["auto", "exact", "dec-b", "dec-c", "cwa", "trf", "qmm", "tpm"]

WORKED_A = np.array(
    [[4, 1, 0, 2, 0], [1, 3, 2, 0, 1], [0, 2, 5, 1, 2], [2, 0, 1, 4, 0], [0, 1, 2, 0, 2.0]]
)
WORKED_C = np.eye(5) + (np.eye(5, k=1) + np.eye(5, k=-1)) / 4


def pencil(kind, n, seed=0):
    rng = np.random.default_rng(seed)
    X = correlated(rng, 2 * n + 10, n)
    if kind == "pca":
        return np.corrcoef(X, rowvar=False), None
    if kind == "fda":
        return fda_pencil(X, np.arange(len(X)) % 2)
    if kind == "cca":
        return cca_pencil(X[:, : n // 2], X[:, n // 2 :])
    noise = rng.normal(size=(n, n))
    return noise + noise.T, np.cov(X, rowvar=False)


def assert_sound(result, A, C, k):
    """It is feasible, has the value that it claims, and is the best vector on its support."""
    block = np.ix_(result.support, result.support)
    assert 0 < len(result.support) <= k
    assert_allclose(result.x @ (result.x if C is None else C @ result.x), 1, rtol=1e-10)
    assert_allclose(quotient(A, C, result.x), result.value, rtol=1e-10)
    top = linalg.eigvalsh(A[block], None if C is None else C[block])[-1]
    assert_allclose(result.value, top, rtol=1e-10)
    assert result.x[abs(result.x).argmax()] > 0


@pytest.mark.parametrize("storage", STORAGES)
def test_worked_case(storage):
    store = STORAGES[storage]
    results = sparse_eig(store(WORKED_A), store(WORKED_C), n_nonzero=[3, 1, 99, 2, 3])
    values = [6.750729419, 5, 7.525565466, 6, 6.750729419]
    assert_allclose([result.value for result in results], values, rtol=1e-9)
    assert_allclose([result.bound for result in results], values, rtol=1e-9)
    assert [list(results[t].support) for t in (0, 1, 3)] == [[2, 3, 4], [2], [0, 3]]
    assert all(result.optimal is True for result in results)


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int64"])
def test_types(dtype):
    assert_allclose(sparse_eig(WORKED_A.astype(dtype), n_nonzero=2).value, 4 + 5**0.5)


@pytest.mark.parametrize("kind", ["pca", "fda", "cca", "indefinite"])
@pytest.mark.parametrize(("n", "k"), [(16, 8), (20, 4), (20, 17)])
def test_auto_matches_enumeration(kind, n, k):
    A, C = pencil(kind, n)
    result = sparse_eig(A, C, n_nonzero=k)
    assert_allclose([result.value, result.bound], best_value(A, C, k), rtol=1e-10)
    assert result.optimal
    assert len(result.support) == k


@pytest.mark.parametrize("kind", ["pca", "fda", "cca", "indefinite"])
@pytest.mark.parametrize("k", [3, 12])
def test_no_method_beats_auto(kind, k):
    A, C = pencil(kind, 120)
    best = sparse_eig(A, C, n_nonzero=k)
    for method in METHODS[2 : None if C is None else -1]:
        result = sparse_eig(A, C, n_nonzero=k, method=method)
        assert_sound(result, A, C, k)
        assert result.value <= best.value * (1 + 1e-10) <= result.bound * (1 + 2e-10)


@pytest.mark.parametrize("surrogate", ["log", "lp", "exp", "l0"])
def test_qmm_finds_a_planted_support(surrogate):
    """A lone variable has the largest variance, so the dense start and the penalty must work."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 150))
    X[:, 20:28] += rng.normal(size=(400, 1))
    X[:, 3] *= 2
    result = sparse_eig(np.cov(X.T), n_nonzero=8, method="qmm", surrogate=surrogate)
    assert list(result.support) == list(range(20, 28))


@pytest.mark.parametrize("method", ["tpm", "trf"])
def test_truncation_ends_at_a_fixed_point(method):
    A, _ = pencil("pca", 80)
    x0 = np.r_[np.ones(10), np.zeros(70)]
    result = sparse_eig(A, n_nonzero=10, method=method, x0=x0)
    step = A @ result.x if method == "tpm" else 0.1 * result.x + 0.9 * A @ result.x / result.value
    assert set(np.argsort(-abs(step))[:10]) == set(result.support) != set(range(10))


@pytest.mark.parametrize("kind", ["pca", "cca"])
def test_no_swap_in_a_plane_improves_cwa(kind):
    A, C = pencil(kind, 30)
    x = sparse_eig(A, C, n_nonzero=5, method="cwa", x0=np.arange(30) % 6 == 0).x
    C = np.eye(30) if C is None else C
    for j in np.flatnonzero(x):
        for i in np.flatnonzero(x == 0):
            B = np.c_[x * (np.arange(30) != j), np.arange(30) == i]
            assert linalg.eigvalsh(B.T @ A @ B, B.T @ C @ B)[-1] <= quotient(A, C, x) * (1 + 1e-10)


@pytest.mark.parametrize("method", ["dec-b", "dec-c"])
@pytest.mark.parametrize("working_set", [(14, 0), (0, 14), (100, 100)])
def test_dec_on_every_variable_is_exhaustive(method, working_set):
    A, C = pencil("indefinite", 14)
    result = sparse_eig(
        A, C, n_nonzero=5, method=method, working_set=working_set, x0=np.arange(14) < 5
    )
    assert_allclose(result.value, best_value(A, C, 5), rtol=1e-10)


@pytest.mark.parametrize("method", METHODS[2:])
def test_a_sweep_of_one_method_equals_its_single_runs(method):
    A, _ = pencil("pca", 60)
    counts = [9, 2, 5]
    for k, result in zip(counts, sparse_eig(A, n_nonzero=counts, method=method), strict=True):
        assert_allclose(result.x, sparse_eig(A, n_nonzero=k, method=method).x, atol=1e-9)


def test_a_loose_cluster_is_found_among_many_close_pairs():
    A = linalg.block_diag(*[[[1, 0.95], [0.95, 1]]] * 150, 0.6 * np.eye(6) + 0.4)
    assert list(sparse_eig(A, n_nonzero=6).support) == list(range(300, 306))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "largest"), [("pca", False), ("cca", True), ("fda", True)])
def test_outside_pca_auto_includes_dec_and_cwa(kind, largest, seed):
    A, C = pencil(kind, 60, seed)
    options = {"n_nonzero": 9, "largest": largest, "positive": largest, "random_state": seed}
    best, *others = (
        sparse_eig(A, C, method=method, **options).value * (1 if largest else -1)
        for method in ("auto", "dec-b", "cwa")
    )
    assert best >= max(others) - 1e-10


def test_a_sweep_rises():
    A, C = pencil("cca", 90)
    results = sparse_eig(A, C, n_nonzero=range(1, 21))
    assert np.all(np.diff([result.value for result in results]) > 0)
    assert [len(result.support) for result in results] == list(range(1, 21))


@pytest.mark.parametrize(("kind", "n", "k"), [("pca", 330, 280), ("indefinite", 150, 130)])
def test_large_supports(kind, n, k):
    A, C = pencil(kind, n)
    part, whole = sparse_eig(A, C, n_nonzero=[k, n + 1], max_work=100_000)
    assert_sound(part, A, C, k)
    assert_sound(whole, A, C, n)
    assert (len(part.support), len(whole.support), whole.optimal) == (k, n, True)


def test_a_large_sparse_pencil_is_never_made_dense():
    """The best 5 nodes of a path are consecutive, with the eigenvalue 2 cos(pi / 6)."""
    n = 50_000
    path = sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1], format="csr")
    result = sparse_eig(path, sparse.eye_array(n) + 0.1 * path, n_nonzero=5, max_work=50_000)
    assert_allclose(result.value, 3**0.5 / (1 + 0.1 * 3**0.5))


@pytest.mark.parametrize("method", ["auto", "dec-b", "dec-c"])
@pytest.mark.parametrize("kind", ["pca", "cca"])
def test_threads_do_not_matter(method, kind):
    A, C = pencil(kind, 200)
    one, two = (
        sparse_eig(A, C, n_nonzero=9, method=method, random_state=5, n_jobs=jobs) for jobs in (1, 2)
    )
    assert_array_equal(one.x, two.x)
    assert one.bound == two.bound


def test_the_seed_matters_to_dec():
    A, C = pencil("indefinite", 100)
    options = {"n_nonzero": 6, "method": "dec-b", "working_set": (4, 0), "x0": np.arange(100) < 6}
    assert len({sparse_eig(A, C, random_state=seed, **options).value for seed in range(4)}) > 1


def test_exact_out_of_work_keeps_a_valid_bound():
    A, C = pencil("indefinite", 36)
    best = sparse_eig(A, C, n_nonzero=7, method="exact")
    hurried = sparse_eig(A, C, n_nonzero=7, method="exact", max_work=10)
    assert (best.optimal, hurried.optimal) == (True, False)
    assert hurried.value <= best.value * (1 + 1e-12)
    assert best.value <= hurried.bound < linalg.eigvalsh(A, C)[-1]


@pytest.mark.parametrize("k", [5, 60])
def test_the_bound_beats_gershgorin_and_the_dense_eigenvalue(k):
    A, _ = pencil("pca", 300)
    result = sparse_eig(A, n_nonzero=k, method="cwa")
    gershgorin = np.sort(abs(A))[:, -k:].sum(axis=1).max()
    assert result.value < result.bound <= min(gershgorin, linalg.eigvalsh(A)[-1]) * (1 + 1e-10)


def test_the_bound_on_thousands_of_variables_is_a_proof():
    """A factor would be too large, so it rests on the sum of squares, which shows an eigenvalue
    that products have missed. Each block has one eigenvalue, and the largest is 3."""
    rng = np.random.default_rng(0)
    loadings = [v / np.linalg.norm(v) for v in rng.exponential(size=(21, 200)) ** 2]
    values = np.r_[3, np.linspace(1, 2.9, 20)]
    A = sparse.block_diag(
        [value * np.outer(v, v) for value, v in zip(values, loadings, strict=True)]
    )
    assert_allclose(sparse_eig(A.tocsr(), n_nonzero=300, method="tpm").bound, 3, rtol=1e-9)

    # Identical copies add nothing to a Krylov space, so only the squares can reveal them.
    copies = sparse.block_diag([np.outer(loadings[0], loadings[0])] * 21, format="csr")
    gershgorin = abs(copies).sum(axis=1).max()
    bound = sparse_eig(copies, n_nonzero=300, method="tpm").bound
    assert_allclose(bound, min(gershgorin, 20**0.5), rtol=1e-9)


def test_the_bound_outlives_a_change_to_the_matrix_and_pickling():
    A, C = pencil("indefinite", 110)
    kept, changed = (sparse_eig(A, C, n_nonzero=6, method="cwa") for _ in range(2))
    bound = pickle.loads(pickle.dumps(kept)).bound
    assert kept.value < bound == kept.bound < np.inf
    A /= 1000
    assert changed.bound >= bound


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_singular_c(dtype):
    """Copies of a column and a constant one add nothing to the best of the others."""
    X = correlated(np.random.default_rng(1), 40, 8)
    y = np.arange(40) % 2
    A, C = fda_pencil(np.c_[X, X[:, :3], np.ones(40)], y)
    result = sparse_eig(A.astype(dtype), C.astype(dtype), n_nonzero=3)
    assert result.ridge > 0
    assert_allclose(result.value, best_value(*fda_pencil(X, y), 3), rtol=30 * result.ridge)


def test_a_zero_on_the_diagonal_of_c_puts_the_reported_ridge_on_all_of_it():
    C = linalg.block_diag([[1, 1 - 1e-8], [1 - 1e-8, 1]], 0)
    result = sparse_eig(np.diag([1.0, 1, 0]), C, n_nonzero=2)
    assert_allclose(result.value, 1 / (1e-8 + result.ridge), rtol=1e-6)


def test_callback_sees_the_value_rise():
    A, C = pencil("cca", 60)
    seen = []
    options = {"method": "dec-b", "x0": np.arange(60) % 10 == 0}
    result = sparse_eig(A, C, n_nonzero=6, callback=lambda *step: seen.append(step), **options)
    steps, values, _, seconds = np.array(seen).T
    assert list(steps) == list(range(1, len(seen) + 1))
    assert np.all(np.diff(values) >= 0)
    assert np.all(np.diff(seconds) >= 0)
    assert values[0] < values[-1] == pytest.approx(result.value)


@pytest.mark.parametrize("method", METHODS)
def test_an_exception_in_the_callback_ends_the_search(method):
    with pytest.raises(ZeroDivisionError):
        sparse_eig(pencil("pca", 40)[0], n_nonzero=5, method=method, callback=lambda *_: 1 / 0)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_keyboard_interrupt_ends_an_endless_proof(n_jobs):
    A, C = pencil("indefinite", 200)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            sparse_eig(A, C, n_nonzero=30, method="exact", max_work=10**15, n_jobs=n_jobs)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def changed(M, place, value):
    M = M.copy()
    M[place] = value
    return M


@pytest.mark.parametrize("storage", ["rows", "columns", "csr"])
@pytest.mark.parametrize(
    ("A", "C", "message"),
    [
        (changed(WORKED_A, (0, 2), 1e-6), None, "A is not symmetric.*1e-06 at row 0, column 2"),
        (WORKED_A, changed(WORKED_C, (4, 1), 0.1), "C is not symmetric"),
        (changed(WORKED_A, (3, 1), np.nan), None, "A contains NaN at row 3, column 1"),
        (WORKED_A, changed(WORKED_C, (0, 1), np.inf), "C contains infinity at row 0, column 1"),
        (WORKED_A, changed(WORKED_C, (2, 2), np.nan), "C contains NaN on its diagonal"),
        (WORKED_A, changed(WORKED_C, (2, 2), -1), "C is indefinite.*-1 at row 2"),
        (WORKED_A, changed(WORKED_C, (2, 2), 0), "C is indefinite"),
        (WORKED_A, 1.3 * np.eye(5) - 0.3, "C is indefinite"),
        (WORKED_A, np.zeros((5, 5)), "C has only zeros"),
        (WORKED_A * 1e200, WORKED_C * 1e-200, "beyond the limit"),
        (WORKED_A[:4], None, "A is 4 x 5, but must be square"),
        (WORKED_A, np.eye(4), "C is 4 x 4"),
    ],
)
def test_bad_matrices(storage, A, C, message):
    store = STORAGES[storage]
    with pytest.raises(ValueError, match=message):
        sparse_eig(store(A), None if C is None else store(C), n_nonzero=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"n_nonzero": k}, "n_nonzero must be")
            for k in (0, -1, 2.5, None, [], [2, 0], "2", True)
        ),
        ({"method": "lars"}, 'method must be.*not "lars"'),
        ({"method": "tpm"}, "tpm needs a diagonal C"),
        ({"method": "qmm", "surrogate": "l0"}, "l0 needs a diagonal C"),
        ({"surrogate": "l1"}, "surrogate must be"),
        *(({"working_set": sizes}, "working.set") for sizes in ((6, 3), (0, 0), (-1, 2), 6)),
        ({"max_work": 0}, "max_work must be"),
        ({"random_state": -1}, "random_state must be"),
        ({"x0": np.zeros(5)}, "all zeros"),
        ({"x0": [1, np.nan, 0, 0, 0]}, "NaN at index 1"),
        ({"x0": np.ones(4)}, "x0 must have one value"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        sparse_eig(WORKED_A, WORKED_C, **{"n_nonzero": 2, **options})


def test_an_operator_is_refused_by_name():
    with pytest.raises(ValueError, match="A must be dense or sparse"):
        sparse_eig(as_operator(WORKED_A), n_nonzero=2)
