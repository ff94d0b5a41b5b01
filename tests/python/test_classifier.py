"""SparseRepresentationClassifier against the explicit [A I]."""

import inspect
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from pauca import SparseRepresentationClassifier as Classifier
from pauca import convolutional_encode
from problems import DTYPES, STORAGES, as_dtype, as_operator, subspaces
from splitting_checks import assert_represented

X, Y, SAMPLES, TRUTH = subspaces(4, 6, 41, 8)


def test_occlusion_absorbs_corrupted_features():
    X, y, samples, truth = subspaces(10, 8, 120, 100, corrupted=0.3)
    robust, plain = (Classifier(occlusion=flag).fit(X, y) for flag in (True, False))
    assert robust.score(samples, truth) >= 0.97
    assert plain.score(samples, truth) < 0.9


@pytest.mark.filterwarnings("ignore:No training sample resembles")
@settings(max_examples=80)
@given(st.data(), st.integers(1, 5), st.integers(1, 9), st.integers(1, 47), st.integers(1, 5))
def test_every_shape_storage_and_type(data, classes, each, features, tests):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    seed = data.draw(st.integers(0, 2**16))
    X, y, samples, _ = subspaces(classes, each, features, tests, corrupted=0.1, seed=seed)
    X, samples = as_dtype(X, one_of(*DTYPES)), as_dtype(samples, one_of(*DTYPES))
    model = Classifier(one_of(0.01, 0.1, 0.999), one_of(True, False), tol=one_of(1e-4, 1e-6))
    model.fit(STORAGES[one_of(*STORAGES)](X), y)
    assert_represented(model.encode(STORAGES[one_of(*STORAGES)](samples)), model, X, y, samples)


@pytest.mark.parametrize("classes", [1, 2, 4])
def test_the_methods_agree(classes):
    model = Classifier().fit(X[classes > Y], Y[classes > Y])
    found = model.encode(SAMPLES)
    assert_array_equal(model.predict(SAMPLES), found.predicted)
    assert_array_equal(model.residuals(SAMPLES), found.residuals)
    scores = found.residuals @ [1, -1] if classes == 2 else -found.residuals
    assert_array_equal(model.decision_function(SAMPLES), scores, strict=True)


def test_only_directions_matter():
    rng = np.random.default_rng(0)
    scaled = [M * 2.0 ** rng.integers(-300, 300, (len(M), 1)) for M in (X, SAMPLES)]
    residuals = Classifier().fit(scaled[0], Y).residuals(scaled[1])
    assert_allclose(residuals, Classifier().fit(X, Y).residuals(SAMPLES), atol=1e-9)


def test_training_samples_of_zeros_and_duplicates():
    training, labels = np.r_[X, X[:3], 0 * X[:1]], np.r_[Y, Y[:3], 0]
    samples = np.r_[SAMPLES, X[:1]]
    model = Classifier().fit(training, labels)
    found = model.encode(samples)
    assert_represented(found, model, training, labels, samples)
    assert_array_equal(found.predicted, [*TRUTH, Y[0]])


@pytest.mark.parametrize("occlusion", [True, False])
def test_a_sample_that_resembles_none_gets_the_commonest_class(occlusion):
    model = Classifier(occlusion=occlusion).fit(np.eye(5)[:4], list("abbc"))
    samples = [[1, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 7]]
    with pytest.warns(UserWarning, match="2 of the 3 rows.*row 1") as caught:
        assert list(model.predict(samples)) == list("abb")
    assert [warning.filename for warning in caught] == [__file__]
    assert_array_equal(np.ptp(model.residuals(samples)[1:], axis=1), 0)


@pytest.mark.parametrize(
    "names",
    [
        np.array(["zoe", "al", "é", ""]),
        np.array([b"d", b"c", b"b", b"a"]),
        np.array([7, -1, 2**62, 0]),
        np.array([3.0, 1, 0, -2]),
        np.array([4, 3, 2, 1], object),
        np.array(["2020-03", "2020-01", "1999-01", "2001-01"], "datetime64[M]"),
        pd.Categorical(list("dcba")),
        pd.array(list("dcba"), "string"),
    ],
)
def test_any_labels(names):
    model = Classifier().fit(X, names[Y])
    assert list(model.classes_) == sorted(names)
    assert list(model.predict(SAMPLES)) == list(names[TRUTH])


def test_one_sample_for_each_class_raises_no_warning():
    assert_array_equal(Classifier().fit(X, np.arange(24)).predict(X), np.arange(24))


@pytest.mark.parametrize("store", [np.array, sparse.csr_array, pd.DataFrame])
def test_fit_keeps_its_own_copy_and_pickles(store):
    training, labels = store(X.copy()), Y.copy()
    model = Classifier().fit(training, labels)
    expected = model.residuals(SAMPLES)
    training *= 0
    labels[:] = 0
    assert_array_equal(model.residuals(SAMPLES), expected)
    assert_array_equal(pickle.loads(pickle.dumps(model)).residuals(SAMPLES), expected)


def test_an_early_stop_warns_once_and_reports_true_gaps():
    model = Classifier(max_iter=1).fit(X, Y)
    with pytest.warns(ConvergenceWarning, match="8 of 8.*max_iter=1") as caught:
        found = model.encode(SAMPLES)
    assert len(caught) == 1
    assert_array_equal(found.n_iter, 1)
    assert_represented(found, model, X, Y, SAMPLES)


def test_results_depend_on_neither_the_threads_nor_the_batch():
    X, y, samples, _ = subspaces(10, 12, 101, 300, corrupted=0.1)
    serial, threaded = (Classifier(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    residuals = serial.residuals(samples)
    assert_array_equal(threaded.residuals(samples), residuals)
    assert_allclose(threaded.residuals(samples[::-37]), residuals[::-37], atol=1e-9)


BAD_SAMPLES = [
    X * np.nan,
    X * np.inf,
    X * 1j,
    X[0],
    X[:0],
    sparse.csr_array(X * 1j),
    as_operator(X),
]
BAD_ARGUMENTS = {
    "X": [*BAD_SAMPLES, sparse.csc_array(X * np.nan), X[1:]],
    "y": [
        *(None, Y[1:], np.c_[Y, Y], Y + 0.5, np.r_[np.nan, Y[1:]], np.r_[np.inf, Y[1:]]),
        *([None, *"ab" * 11, "c"], pd.Series([None, *"ab" * 11, "c"], dtype="string")),
    ],
    "alpha": [0, -1, np.nan, np.inf, "1"],
    "occlusion": ["no", None],
    "tol": [-1, np.nan],
    "max_iter": [0, 2.5],
    "n_jobs": [0],
    "device": ["gpu"],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name in BAD_ARGUMENTS for value in BAD_ARGUMENTS[name]]
)
def test_fit_names_a_bad_argument_and_changes_nothing(name, value):
    params = {"X": X, "y": Y, name: value}
    data = params.pop("X"), params.pop("y")
    model = Classifier(**params)
    with pytest.raises((ValueError, TypeError), match=rf"\b{name}\b"):
        model.fit(*data)
    with pytest.raises(NotFittedError):
        model.predict(SAMPLES)


@pytest.mark.parametrize("samples", [*BAD_SAMPLES, X[:, 1:]])
def test_predict_names_bad_samples(samples):
    with pytest.raises((ValueError, TypeError), match=r"\bX\b"):
        Classifier().fit(X, Y).predict(samples)


@pytest.mark.parametrize(
    ("call", "options"), [(Classifier, "classify"), (convolutional_encode, "convolutional")]
)
def test_the_default_tolerance_is_that_of_the_header(call, options):
    header = (Path(__file__).parents[2] / "include" / "pauca.h").read_text()
    (defaults,) = re.findall(rf"pauca_{options}_options defaults = (.*);", header)
    (tol,) = re.findall(r"(?:true|false), ([^,]+),", defaults)
    assert inspect.signature(call).parameters["tol"].default == float(tol)
