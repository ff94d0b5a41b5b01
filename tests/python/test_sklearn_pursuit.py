"""OMP and LARS give scikit-learn's results, in its shapes, where those are right."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import pauca
from problems import regression

# scikit-learn's OMP needs columns of unit norm, with or without centring.
X, Y = regression(60, 25, correlation=0.2)
X = (X - X.mean(axis=0)) / (X.std(axis=0) * np.sqrt(60))
TARGETS = {"vector": Y, "column": Y[:, None], "several": np.c_[Y, Y[::-1], Y**2]}


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert np.shape(ours) == np.shape(theirs)
        assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("targets", TARGETS)
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"n_nonzero_coefs": 1, "return_path": True},
        {"n_nonzero_coefs": 6, "return_path": True, "return_n_iter": True},
        {"n_nonzero_coefs": 3, "precompute": False, "copy_X": False, "return_n_iter": True},
    ],
)
def test_orthogonal_mp(targets, params):
    y = TARGETS[targets]
    assert_same(
        pauca.orthogonal_mp(X, y, **params), linear_model.orthogonal_mp(X.copy(), y, **params)
    )


@pytest.mark.parametrize(
    "params",
    [
        {"max_iter": 8, "Xy": X.T @ Y, "Gram": "auto"},
        {"method": "lasso"},
        {"method": "lasso", "alpha_min": 0.007},
        {"method": "lasso", "alpha_min": 100},
        {"method": "lasso", "alpha_min": 0.007, "positive": True},
        {"method": "lasso", "max_iter": 4, "return_path": False},
    ],
)
@pytest.mark.parametrize("return_n_iter", [False, True])
def test_lars_path(params, return_n_iter):
    params = params | {"return_n_iter": return_n_iter}
    assert_same(pauca.lars_path(X, Y, **params), linear_model.lars_path(X, Y, **params))


@pytest.mark.parametrize("targets", TARGETS)
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("OrthogonalMatchingPursuit", {}),
        ("OrthogonalMatchingPursuit", {"n_nonzero_coefs": 7}),
        ("Lars", {"n_nonzero_coefs": 5}),
        ("Lars", {"n_nonzero_coefs": 5, "fit_path": False}),
        ("LassoLars", {"alpha": 0.02}),
        ("LassoLars", {"alpha": 50}),
        ("LassoLars", {"alpha": 0.02, "positive": True, "fit_path": False, "max_iter": 3}),
        ("LassoLars", {"alpha": 0.001, "max_iter": 3}),
    ],
)
def test_estimators(name, params, fit_intercept, targets):
    ours, theirs = (
        getattr(module, name)(fit_intercept=fit_intercept, **params).fit(X, TARGETS[targets])
        for module in (pauca, linear_model)
    )
    fitted = {name for name in vars(theirs) if name.endswith("_")}
    assert fitted == {name for name in vars(ours) if name.endswith("_")}
    for attribute in fitted:
        assert_same(getattr(ours, attribute), getattr(theirs, attribute))
    assert_same(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("OrthogonalMatchingPursuit", {"tol": 30.0, "n_nonzero_coefs": 1}),
        ("LassoLars", {"alpha": 0.02, "jitter": 0.5, "random_state": 3}),
    ],
)
def test_tolerance_and_jitter(name, params):
    ours, theirs = (getattr(module, name)(**params).fit(X, Y) for module in (pauca, linear_model))
    assert_same(ours.coef_, theirs.coef_)
    assert getattr(ours, "n_nonzero_coefs_", None) is None


@pytest.mark.parametrize("name", ["OrthogonalMatchingPursuit", "Lars", "LassoLars"])
def test_every_parameter_is_accepted_at_scikit_learns_default(name):
    ours, theirs = getattr(pauca, name), getattr(linear_model, name)
    assert [*inspect.signature(ours.fit).parameters] == [*inspect.signature(theirs.fit).parameters]
    assert_array_equal(ours(**theirs().get_params()).fit(X, Y).coef_, ours().fit(X, Y).coef_)


@pytest.mark.parametrize("name", ["orthogonal_mp", "lars_path"])
def test_every_argument_has_scikit_learns_default(name):
    ours = inspect.signature(getattr(pauca, name)).parameters
    for parameter in inspect.signature(getattr(linear_model, name)).parameters.values():
        assert ours[parameter.name].kind == parameter.kind
        default = None if parameter.name == "max_iter" else parameter.default
        assert ours[parameter.name].default == default
