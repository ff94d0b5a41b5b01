"""Bad input is refused with a message that names the argument, and changes nothing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError

from pauca import ElasticNet, ElasticNetCV, Lasso, LassoCV, enet_path, lasso_path
from problems import STORAGES, regression

X, Y = regression(20, 6)

pytestmark = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


def call_estimator(estimator):
    def call(X=X, y=Y, sample_weight=None, **params):
        estimator(**params).fit(X, y, sample_weight)

    return call


CALLS = {
    "fit": call_estimator(ElasticNet),
    "cv": call_estimator(ElasticNetCV),
    "path": lambda X=X, y=Y, **params: enet_path(X, y, **params),
}


def spoiled(array, value):
    array = np.array(array, dtype=np.result_type(array, type(value)))
    array.flat[-1] = value
    return array


def masked(array):
    return np.ma.masked_invalid(spoiled(array, np.nan))


def each(name, *values, calls=CALLS):
    return [
        pytest.param(call, name, value, id=f"{call}-{name}-{k}")
        for call in calls
        for k, value in enumerate(values)
    ]


def bad_vectors(good):
    wrong_values = spoiled(good, np.nan), spoiled(good, -np.inf), spoiled(good, 1j), masked(good)
    wrong_types = [None, *good[1:]], ["a"] * len(good), sparse.csr_array(good)
    return *wrong_values, *wrong_types, good[1:], [], good[:, None, None]


BAD_ARGUMENTS = [
    *each("X", X[0], X[None], X[:0], X[:, :0], X[1:], 3.0, None, "text", [[1, 2], [3]]),
    *each("X", X + 0j, (X + 1j).tolist(), pd.DataFrame(X + 0j), sparse.csr_array(X + 0j)),
    *each("X", masked(X), pd.DataFrame(X).assign(text="a").rename(columns=str)),
    *each("X", pd.DataFrame(spoiled(X, np.nan), dtype="Float64")),
    *each("X", sparse.csc_array((20, 0)), sparse.coo_array(Y), sparse.csr_array(Y)),
    *each("y", *bad_vectors(Y), None, 3.0, np.empty((20, 0))),
    *each("y", np.c_[Y, Y], calls=["cv", "path"]),
    *each("y", Y[:, None], calls=["path"]),
    *each("sample_weight", *bad_vectors(np.ones(20)), spoiled(np.ones(20), -1.0), np.zeros(20)),
    *each("sample_weight", spoiled(np.ones(20), np.inf), 0, -1.0, np.nan),
    *each("penalty_factor", *bad_vectors(np.ones(6)), spoiled(np.ones(6), -1.0), 1.0),
    *each("coef_init", *bad_vectors(np.ones(6)), calls=["path"]),
    *each("alpha", -1, np.nan, np.inf, "1", None, [1.0], 1j, calls=["fit"]),
    *each("alphas", 0, -3, 2.5, [], [[1.0]], "a", [1, -1], [np.nan], calls=["cv", "path"]),
    *each("eps", 0, -1, np.nan, np.inf, None, calls=["cv", "path"]),
    *each("verbose", "yes", None, calls=["cv", "path"]),
    *each("l1_ratio", -0.1, 1.1, np.nan, None, "a", [], [0.5, 2]),
    *each("l1_ratio", 0, calls=["cv", "path"]),  # no penalty keeps ridge coefficients at 0
    *each("tol", -1, np.nan, None),
    *each("max_iter", 0, -1, 2.5, "many"),
    *each("solver", "newton", "", None),
    *each("device", "gpu", "CUDA", 0, None),
    *each("n_jobs", 0, 1.5, 2**40),
    *each("positive", "no", None),
    *each("standardize", "no"),
    *each("fit_intercept", "no", calls=["fit", "cv"]),
    *each("warm_start", "no", calls=["fit"]),
    *each("callback", 3, calls=["fit"]),
    *each("rule", "best", None, calls=["cv"]),
    *each("cv", 1, 0, -2, 21, 2.5, "five", [], [([0, 1], [20])], [([0.5], [1])], calls=["cv"]),
]


@pytest.mark.parametrize(("call", "name", "value"), BAD_ARGUMENTS)
def test_message_names_the_argument(call, name, value):
    words = "coef_init|starting coefficients" if name == "coef_init" else name
    with pytest.raises((ValueError, TypeError), match=rf"\b({words})\b"):
        CALLS[call](**{name: value})


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "inf"), (-np.inf, "inf")])
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:problems")
def test_non_finite_entry(call, storage, dtype, value, word):
    if storage.endswith("untidy") and word == "inf":
        word = "inf|NaN"  # splitting an infinity in two leaves one of each
    with pytest.raises(ValueError, match=rf"\bX\b.*({word})"):
        CALLS[call](X=STORAGES[storage](spoiled(X, value).astype(dtype)))


@pytest.mark.parametrize("layout", [sparse.csc_array, sparse.csr_array])
@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("indices", lambda a: np.r_[a[:-1], 20]),
        ("indices", lambda a: np.r_[-1, a[1:]]),
        ("indices", lambda a: a[:-1]),
        ("data", lambda a: a[:-1]),
        ("indptr", lambda a: a[:-1]),
        ("indptr", lambda a: a + 1),
        ("indptr", lambda a: np.r_[a[:-1], 10**6]),
        ("indptr", lambda a: np.r_[0, 10**6, a[2:]]),
        ("indptr", lambda a: np.r_[0, -5, a[2:]]),
    ],
)
def test_damaged_sparse_matrix(layout, part, damage):
    damaged = layout(X)
    setattr(damaged, part, damage(getattr(damaged, part)))
    with pytest.raises(ValueError, match=r"\bX\b"):
        Lasso().fit(damaged, Y)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("storage", ["rows", "csr"])
def test_predict_refuses_non_finite_entries_even_in_unused_columns(value, storage):
    model = Lasso(100).fit(X, Y)
    with pytest.raises(ValueError, match=r"NaN|inf"):
        model.predict(STORAGES[storage](spoiled(X, value)))


def test_unknown_path_keyword():
    with pytest.raises(TypeError, match="fit_intercept"):
        lasso_path(X, Y, fit_intercept=True)


@pytest.mark.parametrize("estimator", [Lasso, LassoCV])
def test_a_failed_fit_changes_nothing(estimator):
    bad = pd.DataFrame(spoiled(X[:, :3], np.nan), columns=list("xyz"))
    model = estimator()
    with pytest.raises(ValueError, match="NaN"):
        model.fit(bad, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)

    before = pickle.dumps(model.fit(pd.DataFrame(X, columns=list("abcdef")), Y))
    with pytest.raises(ValueError, match="NaN"):
        model.fit(bad, Y)
    assert pickle.dumps(model) == before
