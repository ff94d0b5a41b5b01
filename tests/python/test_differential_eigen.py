"""Seeded, awkward problems through sparse_eig and the three estimators, against enumeration.

CI runs a slice. `make test-long` sets PAUCA_TRIALS, and PAUCA_SEED starts elsewhere.
"""

import os

import numpy as np
import pytest
from scipy import linalg
from scipy.sparse.linalg import LinearOperator

from eigen_reference import best_value, correlated, hard_pencil, quotient, size_of
from pauca import SparseCCA, SparseFDA, SparsePCA, sparse_eig
from problems import DTYPES, EVERY_STORAGE, STORAGES, as_dtype, as_operator
from test_differential import Dice, spoil_columns

FIRST, TRIALS = int(os.environ.get("PAUCA_SEED", "0")), int(os.environ.get("PAUCA_TRIALS", "500"))
BATCH = 250


def search_options(dice, has_c):
    variants = [
        {"method": "exact", "max_work": dice.one_of(3, 10**5)},
        {"method": "dec-b", "working_set": dice.one_of((2, 2), (6, 6))},
        *({"method": name} for name in ("dec-c", "cwa", "trf")),
        {"method": "qmm", "surrogate": dice.one_of("log", "lp", "exp")},
        *([] if has_c else [{"method": "tpm"}, {"method": "qmm", "surrogate": "l0"}]),
    ]
    return dice.one_of({}, dice.one_of(*variants)) | {
        "positive": dice.rarely(),
        "random_state": int(dice.rng.integers(100)),
    }


def assert_claims(A, C, x, claims, best, tolerance):
    """For a maximum."""
    value, bound, optimal = claims
    assert abs(quotient(A, C, x) - value) <= tolerance, "value"
    assert bound >= best - tolerance, "bound"
    assert not optimal or value >= best - tolerance, "optimal"


def assert_full(A, C, x, k, tolerance):
    """It has k non-zeros, unless the value is level in the direction of every other variable."""
    assert 0 < np.count_nonzero(x) <= k, "count"
    if np.count_nonzero(x) < k:
        C, value = np.eye(len(A)) if C is None else C, quotient(A, C, x)
        slopes = (A @ x - value * (C @ x)) / np.sqrt(np.diag(C)) / np.sqrt(x @ C @ x)
        curvatures = abs(value) + abs(np.diag(A) / np.diag(C))
        assert (abs(slopes) <= np.sqrt(tolerance) * np.sqrt(curvatures + tolerance)).all(), (
            "unfilled"
        )


def check_eig(dice):
    rng = dice.rng
    n = rng.integers(1, 11)
    A, C = hard_pencil(rng, n)
    digits = 1e-9
    if n > 2 and dice.rarely():  # singular: its ridge leaves NumPy's answer six digits
        W = correlated(rng, rng.integers(1, n), n)
        W[:, rng.integers(n)] *= rng.integers(2)
        A, C, digits = hard_pencil(rng, n)[0], W.T @ W, 1e-5
    store = STORAGES[dice.one_of(*STORAGES)]
    options = search_options(dice, C is not None)
    sign, counts = dice.one_of(1, -1), rng.integers(1, 9, dice.one_of(1, 1, 3))
    results = sparse_eig(
        store(A),
        None if C is None else store(C),
        n_nonzero=counts,
        largest=sign > 0,
        x0=rng.normal(size=n) if dice.rarely() else None,
        **options,
    )
    if results[0].ridge:
        diagonal = np.diag(C)
        C = C + results[0].ridge * np.diag(np.where(diagonal > 0, diagonal, diagonal.mean()))
    rounding = 1e-12 * size_of(A, C)
    for k, result in zip(counts, results, strict=True):
        best = best_value(sign * A, C, k, positive=options["positive"])
        claims = sign * result.value, sign * result.bound, result.optimal
        tolerance = digits * abs(best) + rounding
        assert_claims(sign * A, C, result.x, claims, best, tolerance)
        assert 0 < np.count_nonzero(result.x) <= k
        if options["positive"]:
            assert result.x.min() >= 0
        elif options.get("method") != "qmm":  # whose penalty decides the count
            assert_full(A, C, result.x, k, tolerance)
        assert result.optimal or "method" in options, "unproved"


def awkward_data(dice, rows, cols):
    rng = dice.rng
    X = correlated(rng, rows, cols)
    if dice.rarely():  # rank deficient
        X = X[:, :2] @ rng.integers(-2, 3, (2, cols))
    if dice.rarely():  # ties
        X = np.round(X / 2)
    spoil_columns(dice, X)
    dtype = dice.one_of("float64", dice.one_of(*DTYPES))
    if dtype.startswith("float"):
        X = X + dice.rarely() * 10 ** rng.uniform(0, 6, cols)
        X = X * 2.0 ** (dice.rarely() * rng.integers(-20, 20, cols))
        X = X * 2.0 ** (dice.rarely() * rng.integers(-60, 60))
    return as_dtype(X, dtype)


def stored(dice, X):
    storage = dice.one_of(*EVERY_STORAGE)
    return EVERY_STORAGE[storage](X.astype(float) if "operator" in storage else X)


def centred(X):
    """The first subtraction is exact where the mean is large, and leaves a constant column 0."""
    X = X.astype(float) - X[0]
    return X - X.mean(axis=0)


def covariance(X):
    return centred(X).T @ centred(X) / max(len(X) - 1, 1)


def with_ridge(C, variances, ridge):
    return C + np.diag(np.where(variances > 0, ridge * variances, 1))


class Analysis:
    """An estimator's fit, and its pencil from the documented definitions."""

    split = limits = C = None

    def deflate(self, x):
        Ax = self.A @ x
        if quotient(self.A, self.C, x) > 1e-7 * self.size:
            self.A = self.A - np.outer(Ax, Ax) / (x @ Ax)
            return True
        return False


class PCA(Analysis):
    def __init__(self, dice, X, k, options):
        standardize = dice.one_of(True, False)
        count = min(dice.one_of(1, 3), *X.shape)
        self.model = SparsePCA(count, n_nonzero=k, standardize=standardize, **options)
        self.vectors = self.model.fit(stored(dice, X)).components_
        self.A = covariance(X)
        if standardize:
            deviations = np.sqrt(np.diag(self.A)) + (np.diag(self.A) == 0)
            self.A = self.A / np.outer(deviations, deviations)


class FDA(Analysis):
    def __init__(self, dice, X, k, options):
        classes, ridge = min(dice.one_of(2, 2, 4), len(X)), dice.one_of(1e-6, 1e-2)
        y = np.r_[:classes, dice.rng.integers(classes, size=len(X) - classes)]
        self.model = SparseFDA(n_nonzero=k, ridge=ridge, **options)
        given = stored(dice, X)
        # An operator's own products lose the digits of a large mean, and the ridge magnifies that.
        if (
            isinstance(given, LinearOperator)
            and (abs(X[0].astype(float)) > 1e3 * centred(X).std(axis=0)).any()
        ):
            given = as_operator(centred(X))
        self.vectors = self.model.fit(given, y).components_
        X = centred(X)
        means = centred(np.array([X[y == label].mean(axis=0) for label in range(classes)]))
        weights = 1 / np.maximum(np.bincount(y) - 1, 1)[y]
        spreads = weights @ (X - weights @ X / weights.sum()) ** 2
        within = sum(covariance(X[y == label]) for label in range(classes))
        self.A, self.C = 2 * means.T @ means, with_ridge(within, spreads, ridge)


class CCA(Analysis):
    def __init__(self, dice, X, k, options):
        self.split = split = int(dice.rng.integers(1, X.shape[1]))
        self.limits = dice.one_of(None, (k // 2, k - k // 2))
        count = min(dice.one_of(1, 2), len(X), split, X.shape[1] - split)
        ridge = dice.one_of(1e-6, 1e-2)
        self.model = SparseCCA(count, n_nonzero=self.limits or k, ridge=ridge, **options)
        self.model.fit(stored(dice, X[:, :split]), stored(dice, X[:, split:]))
        self.vectors = np.r_[self.model.x_weights_, self.model.y_weights_].T
        S, self.in_x = covariance(X), np.arange(X.shape[1]) < split
        across = self.in_x[:, None] != self.in_x
        self.A, self.C = S * across, with_ridge(S * ~across, np.diag(S), ridge)
        # The halves are reported with unit variance each, and count most with equal norms in C.
        for x in self.vectors:
            for half in self.in_x, ~self.in_x:
                x[half] /= np.sqrt((x * half) @ self.C @ (x * half)) or 1

    def deflate(self, x):
        """A later pair's sign is chosen for its scores, so only the first is checked."""
        return False


def check_components(analysis, k, options, best_of):
    """`best_of` gives a value that some allowed vector reaches."""
    model, C = analysis.model, analysis.C
    unit = np.ones(len(analysis.A)) if C is None else 1 / np.sqrt(np.diag(C))
    analysis.size = linalg.norm(analysis.A * np.outer(unit, unit)) + 1e-3 * (C is not None)
    for t, x in enumerate(analysis.vectors):
        assert np.count_nonzero(x) <= k
        assert x.min() >= 0 or not options["positive"]
        if analysis.limits:
            assert np.all(
                [*map(np.count_nonzero, np.split(x, [analysis.split]))] <= np.array(analysis.limits)
            )
        best = best_of(analysis)
        # A ridge of 1e-6 costs both sides six digits.
        tolerance = (1e-9 if C is None else 1e-7) * (
            max(best, model.objectives_[0]) + analysis.size
        )
        if not x.any():
            assert abs(model.objectives_[t]) <= tolerance
            break
        claims = model.objectives_[t], model.bounds_[t], model.optimal_[t]
        assert_claims(analysis.A, C, x, claims, best, tolerance)
        if not (options["positive"] or analysis.limits or options.get("method") == "qmm"):
            assert_full(analysis.A, C, x, k, tolerance)
        yield x, best - model.objectives_[t] <= tolerance
        if not analysis.deflate(x):
            break


def enumerated(analysis, k, positive, columns=slice(None)):
    columns = np.arange(len(analysis.A))[columns]
    A, C = (M if M is None else M[np.ix_(columns, columns)] for M in (analysis.A, analysis.C))
    views = analysis.limits and (np.sum(columns < analysis.split), analysis.limits)
    return best_value(A, C, k, positive=positive, views=views)


def start_analysis(dice, X, k):
    kind = dice.one_of(PCA, FDA, CCA)
    options = search_options(dice, kind is not PCA) | {"tight_bounds": dice.rarely()}
    if X.shape[1] > 100:  # the others would take too long, and read the data in the same way
        options = dice.one_of({}, {}, {"method": "cwa"}) | {"positive": options["positive"]}
        options["max_work"] = 20_000
    k = max(k, 2) if kind is CCA else k
    return kind(dice, X, k, options), k, options


def check_small(dice):
    X = awkward_data(dice, dice.rng.integers(2, 40), dice.rng.integers(2, 10))
    analysis, k, options = start_analysis(dice, X, int(dice.rng.integers(1, 8)))
    for _, is_best in check_components(
        analysis, k, options, lambda now: enumerated(now, k, options["positive"])
    ):
        assert is_best or "method" in options, "not the best"


def check_among_constants(dice):
    """Enough constant columns for the ways of reading wide data, yet few others to enumerate."""
    live = awkward_data(dice, dice.rng.integers(90, 130), 7)
    X = np.zeros((len(live), 700), live.dtype)
    columns = np.sort(dice.rng.choice(700, 7, replace=False))
    X[:, columns] = live
    analysis, k, options = start_analysis(dice, X, int(dice.rng.integers(1, 6)))
    for _, is_best in check_components(
        analysis, k, options, lambda now: enumerated(now, k, options["positive"], columns)
    ):
        assert is_best or "method" in options or options["positive"], "not the best"


def check_wide(dice):
    """Too large to enumerate, so the rival is the best vector on the columns that it chose."""
    X = awkward_data(dice, dice.one_of(20, 101, 400), dice.one_of(330, 650))
    analysis, k, options = start_analysis(dice, X, dice.one_of(2, 5, 12, 70))
    supports = iter(analysis.vectors != 0)

    def on_its_support(now):
        support = next(supports)
        return enumerated(now, k, False, support) if support.any() else 0

    for _, is_best in check_components(analysis, k, options, on_its_support):
        assert is_best, "not the best on its support"


CHECKS = [*24 * [check_eig], *24 * [check_small], check_among_constants, check_wide]


@pytest.mark.parametrize("first", range(FIRST, FIRST + TRIALS, BATCH))
def test_every_claim_is_true(first):
    failures = {}
    for seed in range(first, first + BATCH):
        check = CHECKS[seed % len(CHECKS)]
        try:
            check(Dice(seed))
        except (AssertionError, ValueError) as error:
            failures[seed] = f"{check.__name__}: {error}"[:120]
    assert not failures, "\n".join(f"seed {seed}, {why}" for seed, why in failures.items())
