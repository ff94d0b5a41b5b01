"""OMP, LARS and BPDN: a case worked by hand, their limits, their warnings and their refusals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from pauca import (
    EarlyEndWarning,
    Lars,
    Lasso,
    LassoLars,
    OrthogonalMatchingPursuit,
    bpdn,
    lars_path,
    orthogonal_mp,
    sparse_encode,
)
from problems import regression, sparse_signals

A = np.array([[1.0, 0, 2], [2, 1, 0], [0, 1, 1], [1, -1, 0]])
B = np.array([1.0, 2, 3, 4])
LEAST_SQUARES = np.array([98, -21, 36]) / 71


def assert_exact(actual, expected):
    assert_allclose(actual, expected, rtol=1e-13)


@pytest.mark.parametrize("method", ["lar", "lasso"])
def test_worked_knots(method):
    alphas, active, coefs, steps = lars_path(A, B, method=method, return_n_iter=True)
    assert_exact(4 * alphas, [9, 3, 7 / 11, 0])
    assert_exact(coefs.T, [[0, 0, 0], [1, 0, 0], [14 / 11, 0, 4 / 11], LEAST_SQUARES])
    assert (active, steps) == ([0, 2, 1], 3)


def test_worked_lasso_in_each_scaling():
    expected = [16 / 13, 0, 4 / 13]
    assert_exact(LassoLars(1 / 4, fit_intercept=False).fit(A, B).coef_, expected)
    assert_exact(Lasso(1 / 4, fit_intercept=False, solver="lars").fit(A, B).coef_, expected)
    assert_exact(lars_path(A, B, method="lasso", alpha_min=1 / 4)[2][:, -1], expected)
    assert_exact(sparse_encode([B], A.T, alpha=1), [expected])


@pytest.mark.parametrize("bound", [{"max_residual": 4.5}, {"noise": 2.25}])
def test_worked_bpdn(bound):
    result = bpdn(A, B, **bound)
    assert_exact(result.x, [(9 - np.sqrt(22.5)) / 6, 0, 0])
    assert_exact([result.penalty, result.residual_norm], [np.sqrt(22.5), 4.5])


def test_worked_omp():
    assert_exact(orthogonal_mp(A, B, tol=4.1**2), [1.5, 0, 0])


def test_a_tolerance_overrides_any_count():
    for count in [3, 99]:
        assert_exact(orthogonal_mp(A, B, tol=4.1**2, n_nonzero_coefs=count), [1.5, 0, 0])


def test_an_infeasible_bound_is_told_the_least_residual():
    least = np.linalg.norm(B - A @ LEAST_SQUARES)
    with pytest.raises(ValueError, match=rf"max_residual.*{str(least)[:5]}"):
        bpdn(A, B, max_residual=1)


def test_a_path_has_no_limit_on_its_steps_by_default():
    X, y = regression(520, 510, correlation=0)
    assert len(lars_path(X, y, return_path=False)[1]) == len(Lars().fit(X, y).active_) == 510


def test_shorter_omp_paths_repeat_their_end():
    Y = np.c_[B, A[:, 1], np.zeros(4)]
    coef, steps = orthogonal_mp(A, Y, n_nonzero_coefs=3, return_path=True, return_n_iter=True)
    assert steps == [3, 1, 0]
    assert_exact(coef[:, 0, -1], LEAST_SQUARES)
    assert_exact(coef[:, 1].T, [[0, 1, 0]] * 3)
    assert not coef[:, 2].any()


def test_lars_takes_a_count_above_the_columns_as_no_limit():
    for count in [500, np.inf]:
        model = Lars(n_nonzero_coefs=count, fit_intercept=False).fit(A, B)
        assert_exact(model.coef_, LEAST_SQUARES)


def test_lasso_lars_ends_at_the_first_of_its_limits():
    for alpha, knot in [(0.01, [1, 0, 0]), (1.5, [0.5, 0, 0])]:
        model = LassoLars(alpha, n_nonzero_coefs=1, fit_intercept=False).fit(A, B)
        assert_exact(model.coef_, knot)


def test_a_fit_without_the_path_forgets_the_last_one(data):
    model = Lars().fit(*data).set_params(fit_path=False).fit(*data)
    assert not {"active_", "coef_path_"} & vars(model).keys()


def test_jitter_is_the_same_for_every_response(data):
    X, y = data
    model = Lars(jitter=0.5, random_state=0, n_nonzero_coefs=4)
    single = model.fit(X, y).coef_
    assert_array_equal(model.fit(X, np.c_[y, y]).coef_, [single, single])


@pytest.mark.parametrize(("verbose", "lines"), [(0, 0), (True, 1), (2, 4)])
def test_verbose_prints_knots(verbose, lines, capsys):
    lars_path(A, B, verbose=verbose)
    Lars(verbose=verbose, fit_intercept=False).fit(A, B)
    printed = [line for line in capsys.readouterr().err.splitlines() if "non-zeros" in line]
    assert len(printed) == 2 * lines
    assert printed[-1:] == ["pauca: 3 non-zeros at alpha=0"][:lines]


DOUBLED = np.c_[A, A]
EARLY_ENDS = {
    "tolerance": (lambda: orthogonal_mp(A, B, tol=1), "tol was not reached.*3 non-zeros"),
    "huge units": (lambda: orthogonal_mp(A, 1e200 * B, tol=1), "norm of 3.+e.200"),
    "count": (lambda: orthogonal_mp(DOUBLED, B, n_nonzero_coefs=5), "n_nonzero_coefs was not"),
    "path": (lambda: orthogonal_mp(A, np.c_[B, B], tol=1, return_path=True), "2 of 2 pursuits"),
    "batch": (lambda: orthogonal_mp(A, np.c_[A[:, 0], B, B], tol=1), "2 of 3 .* signal 1 "),
    "signs": (lambda: orthogonal_mp(A, B, n_nonzero_coefs=3, positive=True), "2 non-zeros"),
    "estimator": (
        lambda: OrthogonalMatchingPursuit(tol=1, fit_intercept=False).fit(A, B),
        "tol was not",
    ),
    "lars": (lambda: lars_path(DOUBLED, B, n_nonzero_coefs=5), "no other atom improves"),
    "tie": (lambda: lars_path(np.eye(3), [3, 1, 1], n_nonzero_coefs=2), "tie"),
    "coding": (
        lambda: sparse_encode([B], DOUBLED.T, algorithm="lars", n_nonzero_coefs=5),
        "n_nonzero_coefs was not",
    ),
}


@pytest.mark.parametrize("name", EARLY_ENDS)
def test_an_early_end_warns_once_at_the_callers_line(name):
    call, message = EARLY_ENDS[name]
    with pytest.warns(EarlyEndWarning, match=message) as caught:
        call()
    assert [warning.filename for warning in caught] == [__file__]
    assert isinstance(caught[0].message, ConvergenceWarning)
    assert isinstance(caught[0].message, RuntimeWarning)


@pytest.mark.parametrize("signals", [1, 400])
@pytest.mark.parametrize("limit", [{"n_nonzero_coefs": 9}, {"tol": 0}])
def test_an_exact_fit_ends_quietly_with_the_atoms_it_needs(signals, limit):
    atoms, Y = sparse_signals(60, 90, signals, nonzeros=2, noise=0)
    coef = orthogonal_mp(atoms, Y, **limit).reshape(90, -1)
    assert np.count_nonzero(coef, axis=0).max() == 2
    assert_allclose(atoms @ coef, Y, atol=1e-13)


def spoiled(array, value):
    array = array.copy()
    array.flat[1] = value
    return array


def fitting(estimator):
    return lambda X, y, **params: estimator(**params).fit(X, y)


OMP_CALLS = [orthogonal_mp, fitting(OrthogonalMatchingPursuit)]
LASSO_CALLS = [lars_path, fitting(LassoLars)]
CALLS = [*OMP_CALLS, *LASSO_CALLS, fitting(Lars)]


@pytest.mark.parametrize(
    ("calls", "name", "values"),
    [
        (CALLS, "n_nonzero_coefs", [0, -1, 1.5, True, "2"]),
        (CALLS, "n_jobs", [0, 1.5]),
        (OMP_CALLS + LASSO_CALLS, "n_nonzero_coefs", [4, 10**30]),
        (OMP_CALLS + LASSO_CALLS, "positive", ["no", None]),
        (OMP_CALLS, "tol", [-1e-9, np.nan, np.inf, "1"]),
        (LASSO_CALLS, "max_iter", [0, -1, 2.0]),
        ([lars_path], "alpha_min", [-1, np.nan, None]),
        ([lars_path], "method", ["omp", None, ["lar"]]),
        ([fitting(LassoLars)], "alpha", [-1, np.nan]),
        ([fitting(Lars)], "jitter", [-1]),
        ([bpdn], "max_residual", [-1, np.nan, "1"]),
        ([bpdn], "noise", [-1, np.nan]),
    ],
)
def test_a_bad_argument_is_named(calls, name, values):
    for call in calls:
        for value in values:
            with pytest.raises(ValueError, match=f"^{name} must be"):
                call(A, B, **{name: value})


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (A, B[1:], "X and y have inconsistent numbers of samples: 4 rows and 3"),
        (A, np.ones((3, 4)), "4 rows and 3"),
        (A, np.ones((4, 0)), "y must be a non-empty"),
        (A[0], B, "X: Expected 2D"),
        (A * 1j, B, "X: Complex"),
        (A, B * 1j, "y: Complex"),
        (spoiled(A, np.nan), B, "X contains NaN"),
        (A, spoiled(B, np.inf), "y contains infinity"),
    ],
)
def test_bad_data_is_named(call, X, y, message):
    with pytest.raises(ValueError, match=message):
        call(X, y)


def test_a_path_takes_one_response():
    with pytest.raises(ValueError, match="y must be one-dimensional"):
        lars_path(A, np.c_[B, B])


@pytest.mark.parametrize(
    ("matrix", "b", "bound", "message"),
    [
        (A, B, {}, "exactly one of max_residual and noise"),
        (A, B, {"noise": 3, "max_residual": 6}, "exactly one"),
        (A, B[1:], {"noise": 3}, "b must have one value for each row of A"),
        (A[0], B, {"noise": 3}, "A: Expected 2D"),
        (spoiled(A, np.inf), B, {"noise": 3}, "A contains infinity"),
        (A, spoiled(B, np.nan), {"noise": 3}, "b contains NaN"),
    ],
)
def test_bpdn_refuses(matrix, b, bound, message):
    with pytest.raises(ValueError, match=message):
        bpdn(matrix, b, **bound)


def test_bpdn_warns_when_it_cannot_prove_its_answer():
    """The best answer needs both of the first two atoms, which are within 5e-7 of each other."""
    A, b = np.array([[1, 1, 0], [0, 5e-7, 1e-9]]), np.array([1, 0.01])
    feasible = np.array([-19999, 20000, 0])
    assert np.linalg.norm(b - A @ feasible) < 1e-3
    with pytest.warns(ConvergenceWarning, match="nearly dependent"):
        result = bpdn(A, b, max_residual=1e-3)
    assert np.abs(result.x).sum() - result.gap <= np.abs(feasible).sum()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("error")
def test_bpdn_proves_its_answer_at_both_ends_of_the_feasible_bounds(seed):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(size=(12, 5)), rng.normal(size=12)
    least_squares, (squared_residual,), *_ = np.linalg.lstsq(A, b)
    tightest = bpdn(A, b, max_residual=np.sqrt(squared_residual))
    assert_allclose(tightest.x, least_squares, atol=1e-6)
    assert tightest.gap <= 1e-6 * np.abs(least_squares).sum()
    assert_allclose(bpdn(A, b, max_residual=np.linalg.norm(b) * (1 - 1e-13)).x, 0, atol=1e-11)


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("noise", [1e-6, 1e-8, 1e-10, 1e-12])
@pytest.mark.filterwarnings("error")
def test_basis_pursuit_of_a_signal_that_was_rounded(noise, positive):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        A, x = rng.normal(size=(100, 300)), np.r_[rng.uniform(0.5, 2, 10), np.zeros(290)]
        b = A @ x + noise * rng.normal(size=100)
        result = bpdn(A, b, max_residual=0, positive=positive)
        assert_allclose(result.x, x, atol=10 * noise + 1e-10)
        assert np.linalg.norm(b - A @ result.x) <= 1e-9 * np.linalg.norm(b)
        assert lars_path(A, b, method="lasso", positive=positive)[0][-1] == 0


@pytest.mark.parametrize("signals", [1, 60])
def test_a_tiny_tolerance_is_met_exactly(signals):
    rng = np.random.default_rng(0)
    D = rng.normal(size=(300, 100))
    b = D[:10].sum(axis=0) + 1e-8 * rng.normal(size=100)
    codes = sparse_encode(np.tile(b, (signals, 1)), D, algorithm="lars", tol=1e-14)
    assert_allclose(np.linalg.norm(b - codes @ D, axis=1), 1e-7, rtol=1e-2)


@pytest.mark.filterwarnings("error")
def test_an_atom_refitted_to_zero_does_not_count():
    A = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 0.1]])
    assert_allclose(orthogonal_mp(A, np.array([1.0, 1, 0]), n_nonzero_coefs=3), [1, 1, 0])


@pytest.mark.parametrize("unit", [1e200, 1e-170])
def test_penalties_that_no_double_can_hold_are_an_error(unit):
    with pytest.raises(ValueError, match="beyond the range of a double"):
        lars_path(A * unit, B * unit)
