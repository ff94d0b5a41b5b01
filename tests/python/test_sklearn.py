"""Changing the import is the whole migration from scikit-learn."""

import doctest
import importlib.metadata
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import pauca

ESTIMATORS = ["Lasso", "ElasticNet", "LassoCV", "ElasticNetCV"]
ALL = [
    *ESTIMATORS,
    "OrthogonalMatchingPursuit",
    "Lars",
    "LassoLars",
    "SparseRepresentationClassifier",
]

pytestmark = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


def both(name, **params):
    ours = getattr(pauca, name)(tol=1e-13, **params)
    return ours, getattr(linear_model, name)(tol=1e-13, max_iter=10**5, **params)


@estimator_checks.parametrize_with_checks([getattr(pauca, name)() for name in ALL])
@pytest.mark.filterwarnings("ignore:No training sample resembles")
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or scikit-learn skips its array API check
    check(estimator)


@pytest.mark.parametrize("name", ALL)
def test_column_names_are_checked(name):
    estimator_checks.check_dataframe_column_names_consistency(name, getattr(pauca, name)())


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_argument_is_accepted_at_scikit_learns_default(name, data):
    ours, theirs = getattr(pauca, name), getattr(linear_model, name)
    assert list(inspect.signature(ours.fit).parameters) == list(
        inspect.signature(theirs.fit).parameters
    )
    assert ours.path is getattr(pauca, theirs.path.__name__)
    assert ours(**theirs().get_params()).fit(*data).converged_
    for parameter in theirs().get_params().keys() - {"tol", "max_iter", "cv"}:
        assert getattr(ours(), parameter) == getattr(theirs(), parameter)


@pytest.mark.parametrize("name", ["lasso_path", "enet_path"])
def test_every_path_argument_is_accepted(name, data):
    X, y = data
    parameters = inspect.signature(getattr(linear_model, name)).parameters.values()
    arguments = {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY}
    arguments |= {"alphas": 100, "n_alphas": 100, "precompute": X.T @ X, "Xy": X.T @ y}
    arguments |= {"selection": "random", "random_state": 0, "check_input": False}
    path = getattr(pauca, name)
    assert_array_equal(path(X, y, **arguments)[1], path(X, y)[1])


@pytest.mark.parametrize("name", ["Lasso", "ElasticNet"])
@pytest.mark.parametrize("columns", [(), (1,), (3,)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_results_have_the_same_types_shapes_and_values(name, columns, fit_intercept, data):
    X, y = data
    y = np.multiply.outer(y, np.arange(1, 1 + np.prod(columns)).reshape(columns))
    ours, theirs = (model.fit(X, y) for model in both(name, alpha=0.1, fit_intercept=fit_intercept))
    for attribute in ["coef_", "intercept_", "dual_gap_", "n_iter_", "sparse_coef_"]:
        actual, expected = getattr(ours, attribute), getattr(theirs, attribute)
        assert (type(actual), np.shape(actual)) == (type(expected), np.shape(expected)), attribute
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6, strict=True)
    assert_array_equal(ours.sparse_coef_.toarray(), np.atleast_2d(ours.coef_))


def test_sparse_coefficients_follow_the_configured_interface(data):
    with sklearn.config_context(sparse_interface="sparray"):
        ours, theirs = (model.fit(*data).sparse_coef_ for model in both("Lasso"))
    assert type(ours) is type(theirs)


def test_refitting_on_an_array_forgets_the_column_names(data):
    X, y = data
    frame = pd.DataFrame(X).add_prefix("x")
    model = pauca.Lasso().fit(frame, y)
    assert list(model.feature_names_in_) == list(frame.columns)
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_only_string_column_names_are_kept(data):
    X, y = data
    frame = pd.DataFrame(X)
    assert not hasattr(pauca.Lasso().fit(frame, y), "feature_names_in_")
    with pytest.raises(TypeError, match="string names"):
        pauca.Lasso().fit(frame.rename(columns={0: "first"}), y)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_clone_and_pickle_keep_the_extra_parameters(name, data):
    factors = np.linspace(0, 2, 25)
    model = getattr(pauca, name)(penalty_factor=factors, standardize=True).fit(*data)
    assert_array_equal(clone(model).fit(*data).coef_, model.coef_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(data[0]), model.predict(data[0]))


def test_grid_search_over_a_pipeline(data):
    grid = {"elasticnet__alpha": [0.01, 0.1, 1], "elasticnet__l1_ratio": [0.3, 1]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), model), grid).fit(*data).cv_results_
        for model in both("ElasticNet")
    )
    assert_allclose(ours["mean_test_score"], theirs["mean_test_score"], rtol=1e-6)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_select_from_model(name, data):
    ours, theirs = (SelectFromModel(model).fit(*data).get_support() for model in both(name))
    assert ours.any()
    assert_array_equal(ours, theirs)


def test_metadata_passes_through_a_meta_estimator(data):
    metadata = {"groups": np.arange(60) % 6, "sample_weight": np.linspace(1, 3, 60)}
    scores = []
    with sklearn.config_context(enable_metadata_routing=True):
        for model in both("LassoCV", alphas=10, cv=GroupKFold(3)):
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
            scores.append(cross_validate(model, *data, cv=2, params=metadata)["test_score"])
        ours, theirs = (str(model.get_metadata_routing()) for model in both("Lasso"))
    assert_allclose(*scores, rtol=1e-6)
    assert ours == theirs


def test_version_matches_the_distribution():
    assert pauca.__version__ == importlib.metadata.version("pauca")


@pytest.mark.parametrize(
    "name",
    [
        "Lasso",
        "lasso_path",
        "orthogonal_mp",
        "lars_path",
        "sparse_encode",
        "bpdn",
        "Convolution",
        "convolutional_encode",
        "SparseRepresentationClassifier",
    ],
)
def test_docstring_examples(name):
    (example,) = doctest.DocTestFinder(recurse=False).find(getattr(pauca, name))
    result = doctest.DocTestRunner().run(example)
    assert result.attempted > result.failed == 0
