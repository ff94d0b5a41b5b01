"""SparsePCA, SparseFDA and SparseCCA, against enumeration and their dense counterparts."""

import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import parametrize_with_checks

from eigen_reference import best_value, cca_pencil, correlated, fda_pencil, quotient, top_values
from pauca import SparseCCA, SparseFDA, SparsePCA, sparse_eig
from problems import EVERY_STORAGE, STORAGES

X = correlated(np.random.default_rng(0), 60, 12) * np.geomspace(0.5, 2, 12) + np.arange(12)
LABELS = (X[:, 2] - X[:, 7] + np.random.default_rng(1).normal(size=60) > -4).astype(int)
LEFT, RIGHT = X[:, :7], X[:, 7:]


@parametrize_with_checks([SparsePCA(n_nonzero=2), SparseFDA(n_nonzero=2), SparseCCA(n_nonzero=3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", ["spca_greedy_trap", "spca_large_means"])
def test_hard_cases(name, storage):
    case = json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())
    model = SparsePCA(**case["params"]).fit(STORAGES[storage](np.array(case["X"])))
    assert_allclose(model.explained_variance_, case["expect"]["variance"], rtol=1e-9)
    assert np.count_nonzero(model.components_) == case["params"]["n_nonzero"]
    assert model.optimal_.all()


@pytest.mark.parametrize("standardize", [False, True])
def test_each_principal_component_is_the_best_after_deflation(standardize):
    model = SparsePCA(4, n_nonzero=5, standardize=standardize).fit(X)
    S = left = np.corrcoef(X.T) if standardize else np.cov(X.T)
    for x, objective in zip(model.components_, model.objectives_, strict=True):
        assert_allclose([x @ left @ x, objective], best_value(left, None, 5))
        left = left - np.outer(left @ x, left @ x) / (x @ left @ x)
    Q = np.linalg.qr(model.components_.T).Q
    assert_allclose(model.explained_variance_, np.diag(Q.T @ S @ Q))
    assert_allclose(model.explained_variance_ratio_, model.explained_variance_ / np.trace(S))

    scale = X.std(axis=0, ddof=1) if standardize else 1
    Z = (X - X.mean(axis=0)) / scale
    assert_allclose(model.transform(X), Z @ model.components_.T, atol=1e-12)
    restored = model.inverse_transform(model.transform(X))
    assert_allclose(restored, Z @ Q @ Q.T * scale + X.mean(axis=0), atol=1e-10)


def test_dense_principal_components():
    ours, theirs = SparsePCA(5, n_nonzero=100).fit(X), PCA(5).fit(X)
    assert_allclose(ours.components_, theirs.components_, atol=1e-9)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)


def test_components_beyond_the_rank_explain_nothing():
    model = SparsePCA(4, n_nonzero=12).fit(X[:4])
    assert_allclose(np.linalg.norm(model.components_, axis=1), 1)
    assert_allclose(model.explained_variance_ratio_[:3].sum(), 1)
    assert_allclose(model.explained_variance_ratio_[3], 0, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_first_discriminant_is_the_best(classes):
    y = LABELS + (classes - 2) * (np.arange(60) % 3 == 0)
    model = SparseFDA(n_nonzero=4).fit(X, y)
    A, C = fda_pencil(X, y)
    assert list(np.count_nonzero(model.components_, axis=1)) == [4] * (classes - 1)
    assert_allclose(model.fisher_ratios_, [quotient(A, C, x) for x in model.components_])
    assert_allclose(model.fisher_ratios_[0], best_value(A, C, 4))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_classifier_is_lda_of_the_scores(classes):
    wine, y = load_wine(return_X_y=True)
    wine, y = wine[y < classes], np.array(["c", "a", "b"])[y[y < classes]]
    model = SparseFDA(n_nonzero=3).fit(wine, y)
    scores = model.transform(wine)
    means = np.array([scores[y == label].mean(axis=0) for label in model.classes_])
    within = scores - means[np.searchsorted(model.classes_, y)]
    pull = np.linalg.solve(within.T @ within / (len(y) - classes), means.T)
    shares = [np.mean(y == label) for label in model.classes_]
    odds = np.exp(scores @ pull - np.diag(means @ pull) / 2) * shares
    assert_allclose(model.predict_proba(wine), odds / odds.sum(axis=1)[:, None], atol=1e-7)
    assert model.score(wine, y) > 0.95


def test_dense_discriminants_of_equal_classes_are_lda():
    wine, y = load_wine(return_X_y=True)
    rows = np.concatenate([np.flatnonzero(y == label)[:45] for label in range(3)])
    ours = SparseFDA(n_nonzero=13, ridge=1e-12).fit(wine[rows], y[rows])
    theirs = LinearDiscriminantAnalysis().fit(wine[rows], y[rows])
    assert_allclose(ours.fisher_ratios_, linalg.eigvalsh(*fda_pencil(wine[rows], y[rows]))[:-3:-1])
    assert_array_equal(ours.predict(wine), theirs.predict(wine))


def test_a_column_that_separates_the_classes_is_found():
    model = SparseFDA(n_nonzero=1).fit(np.c_[X, 3 * LABELS], LABELS)
    assert list(np.flatnonzero(model.coef_)) == [12]
    assert model.score(np.c_[X, 3 * LABELS], LABELS) == 1


@pytest.mark.parametrize("method", ["auto", "exact", "dec-b", "dec-c", "cwa", "trf", "qmm"])
@pytest.mark.parametrize("limits", [(1, 1), (4, 1), (2, 3), (2, 9)])
def test_a_limit_for_each_view(limits, method):
    model = SparseCCA(n_nonzero=limits, method=method).fit(LEFT, RIGHT)
    counts = limits[0], min(limits[1], 5)
    pairs = product(combinations(range(7), counts[0]), combinations(range(7, 12), counts[1]))
    best = top_values(*cca_pencil(LEFT, RIGHT), [a + b for a, b in pairs]).max()
    assert np.count_nonzero(model.x_weights_) <= counts[0]
    assert np.count_nonzero(model.y_weights_) <= counts[1]
    assert model.correlations_[0] <= best * (1 + 1e-12)
    if method in ("auto", "exact", "dec-b"):
        assert_allclose(model.correlations_, best)


def test_canonical_scores():
    model = SparseCCA(3, n_nonzero=4).fit(LEFT, RIGHT)
    U, V = model.transform(LEFT, RIGHT)
    assert_array_equal(model.transform(LEFT), U)
    assert_array_equal(model.fit_transform(LEFT, RIGHT), U)
    assert_allclose(np.c_[U, V].var(axis=0, ddof=1), 1)
    assert_allclose(model.correlations_, (U * V).sum(axis=0) / 59)
    for t in range(3):
        left, right = (
            view - earlier @ np.linalg.lstsq(earlier, view)[0]
            for view, earlier in (
                (LEFT - LEFT.mean(axis=0), U[:, :t]),
                (RIGHT - RIGHT.mean(axis=0), V[:, :t]),
            )
        )
        best = best_value(cca_pencil(left, right)[0], cca_pencil(LEFT, RIGHT)[1], 4)
        assert_allclose(model.objectives_[t], best, rtol=1e-4)


def test_dense_canonical_correlations():
    angles = linalg.subspace_angles(LEFT - LEFT.mean(axis=0), RIGHT - RIGHT.mean(axis=0))
    model = SparseCCA(5, n_nonzero=12).fit(LEFT, RIGHT)
    assert_allclose(model.correlations_, np.cos(angles[::-1]), rtol=1e-8)


def test_uncorrelated_and_constant_views_give_no_nan():
    orthogonal = linalg.hadamard(8)[:, 1:].astype(float)
    for right in orthogonal[:, 3:], np.ones((8, 3)):
        model = SparseCCA(3, n_nonzero=2).fit(orthogonal[:, :3], right)
        assert_allclose(model.correlations_, 0, atol=1e-14)
        assert np.isfinite(np.r_[model.x_weights_, model.y_weights_]).all()


def fit_all(data, store=np.asarray, **options):
    """The first two objectives and supports of each estimator."""
    y, split = np.arange(len(data)) % 3, data.shape[1] // 2 + 1
    pca = SparsePCA(2, n_nonzero=4, **options).fit(store(data))
    fda = SparseFDA(n_nonzero=4, **options).fit(store(data), y)
    cca = SparseCCA(2, n_nonzero=4, **options).fit(store(data[:, :split]), store(data[:, split:]))
    vectors = np.r_[pca.components_, fda.components_, np.r_[cca.x_weights_, cca.y_weights_].T]
    return np.r_[pca.objectives_, fda.objectives_, cca.objectives_], vectors


WIDE = correlated(np.random.default_rng(2), 33, 701, factors=8)
WIDE[abs(WIDE) < 1] = 0


@pytest.mark.parametrize("storage", EVERY_STORAGE)
@pytest.mark.parametrize("data", [X, WIDE], ids=["whole", "on-demand"])
def test_storage_does_not_matter(data, storage):
    options = {"method": "cwa", "max_work": 10**7}
    for ours, theirs in zip(
        fit_all(data, EVERY_STORAGE[storage], **options), fit_all(data, **options), strict=True
    ):
        assert_allclose(ours, theirs, rtol=1e-7)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("method", ["dec-b", "trf"])
def test_rows_on_demand_are_those_of_the_covariance(method, store):
    y = np.arange(33) % 3
    A, C = fda_pencil(WIDE, y)
    total = np.cov(WIDE.T, ddof=0) * 33 / 10
    B, D = cca_pencil(WIDE[:, :351], WIDE[:, 351:])
    pencils = [
        (np.cov(WIDE.T), None),
        (A, C + 1e-6 * np.diag(np.diag(total))),
        (B, D + 1e-6 * np.diag(np.diag(D))),
    ]
    objectives, _ = fit_all(WIDE, store, method=method, max_work=10**7)
    expected = [sparse_eig(*pencil, n_nonzero=4, method=method).value for pencil in pencils]
    assert_allclose(objectives[::2], expected, rtol=1e-9)


def test_threads_do_not_matter():
    one, two = (fit_all(WIDE, n_jobs=jobs, max_work=20_000) for jobs in (1, 2))
    assert_array_equal(one[1], two[1])


@pytest.mark.parametrize(("units", "offset"), [(1e-150, 0), (1e150, 0), (1, 1e7)])
def test_units_means_and_constant_columns_do_not_matter(units, offset):
    plain, vectors = fit_all(X)
    objectives, padded = fit_all(np.c_[np.zeros(60), X, np.full(60, 7)] * units + offset)
    assert_allclose(objectives / np.r_[[units**2] * 2, [1] * 4], plain, rtol=1e-7)
    assert_array_equal(padded != 0, np.pad(vectors != 0, [(0, 0), (1, 1)]))


def test_positive_weights():
    objectives, vectors = fit_all(X, positive=True)
    assert vectors.min() == 0
    assert_allclose(objectives[0], best_value(np.cov(X.T), None, 4, positive=True))


def test_sweeps():
    counts = [6, 2, 3]
    for model, y, pencil in [
        (SparsePCA(n_nonzero=1), None, (np.cov(LEFT.T), None)),
        (SparseFDA(n_nonzero=1, ridge=1e-12), LABELS, fda_pencil(LEFT, LABELS)),
        (SparseCCA(n_nonzero=2, ridge=1e-12), RIGHT, cca_pencil(LEFT, RIGHT)),
    ]:
        for k, result in zip(counts, model.sweep(LEFT, y, n_nonzero=counts), strict=True):
            found = [result.value, result.bound, quotient(*pencil, result.x)]
            assert_allclose(found, best_value(*pencil, k))
        assert not hasattr(model, "n_features_in_")


def test_tight_bounds_on_request():
    loose, tight = (
        SparsePCA(n_nonzero=150, method="tpm", tight_bounds=tight).fit(WIDE)
        for tight in (False, True)
    )
    dense = PCA(1, svd_solver="full").fit(WIDE).explained_variance_[0]
    assert tight.objectives_[0] < tight.bounds_[0] <= dense * (1 + 1e-10) < loose.bounds_[0]


def test_a_count_above_thousands_of_variables_gives_the_dense_answer():
    """There are too many for a factor, so only products are used."""
    data, y = correlated(np.random.default_rng(3), 10, 4200), np.arange(10) % 2
    dense = PCA(1, svd_solver="full").fit(data)
    assert_allclose(SparsePCA(n_nonzero=5000).fit(data).components_, dense.components_, atol=1e-9)

    x = SparseFDA(n_nonzero=5000, ridge=1).fit(data, y).components_[0]
    within = data - np.array([data[y == label].mean(axis=0) for label in y])
    Cx = within.T @ (within @ x) / 4 + 10 / 4 * data.var(axis=0) * x
    difference = data[y == 0].mean(axis=0) - data[y == 1].mean(axis=0)
    assert_allclose(Cx * (difference @ x), difference, atol=1e-6)


def test_a_covariance_too_large_to_hold_is_never_formed():
    """It would take 80 GB."""
    rng = np.random.default_rng(4)
    data = sparse.random_array((200, 100_000), density=0.002, format="lil", rng=rng)
    y = np.arange(200) % 2
    data[:, 70_000:70_003] = 3 * y[:, None] + rng.normal(size=(200, 3))
    for model in SparsePCA(n_nonzero=3, max_work=10_000), SparseFDA(n_nonzero=3, max_work=10_000):
        support = np.flatnonzero(model.fit(data.tocsc(), y).components_)
        assert list(support) == [70_000, 70_001, 70_002]


def test_data_frames():
    frame = pd.DataFrame(X, columns=list("abcdefghijkl"))
    model = SparsePCA(2, n_nonzero=3).set_output(transform="pandas")
    assert list(model.fit_transform(frame).columns) == ["sparsepca0", "sparsepca1"]
    assert list(model.feature_names_in_) == list(frame.columns)
    assert SparseCCA(n_nonzero=3).fit(frame.iloc[:, 1:], frame["a"]).y_weights_.shape == (1, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SparsePCA(2, alpha=1), "takes no alpha.*n_nonzero"),
        (lambda: SparsePCA(n_nonzero=2).set_params(alpha=1), "takes no alpha"),
        (lambda: SparsePCA(n_nonzero=0).fit(X), "n_nonzero must be"),
        (lambda: SparsePCA(13, n_nonzero=2).fit(X), "13 components are too many: the most is 12"),
        (lambda: SparsePCA(n_nonzero=2).fit(X * 1e200), "beyond the range"),
        (lambda: SparseFDA(n_nonzero=2, n_components=2).fit(X, LABELS), "the most is 1"),
        (lambda: SparseFDA(n_nonzero=2).fit(X, 0 * LABELS), "1 class"),
        (lambda: SparseFDA(n_nonzero=2, ridge=0).fit(X, LABELS), "ridge must be"),
        (lambda: SparseCCA(n_nonzero=1).fit(LEFT, RIGHT), "at least 2 non-zeros"),
        (lambda: SparseCCA(n_nonzero=(1, 2, 3)).fit(LEFT, RIGHT), "n_nonzero must be"),
        (lambda: SparseCCA(n_nonzero=2).fit(LEFT, RIGHT[1:]), "inconsistent numbers"),
        (lambda: SparseCCA(n_nonzero=2).fit(LEFT, RIGHT * np.nan), "Y contains NaN"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
