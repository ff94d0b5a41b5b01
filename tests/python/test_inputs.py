"""The forms that X and y may take: which are read in place, and that none is written."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from certificate import assert_solved
from pauca import Lasso, LassoCV, lasso_path
from problems import DTYPES, STORAGES, as_dtype, regression, response


def peak_bytes(action):
    """NumPy reports its arrays to tracemalloc and the library does not, so this finds copies."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def misaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def record_field(array):
    records = np.zeros(array.shape, [("value", array.dtype), ("flag", "u1")])
    records["value"] = array
    return records["value"]


def mixed_frame(X):
    return pd.DataFrame(X).astype({0: "int64", 1: "float32", 2: "int8"})


def with_parts(X, convert):
    X.data, X.indices, X.indptr = convert(X.data), convert(X.indices), convert(X.indptr)
    return X


def with_mixed_indices(X):
    X.indptr = X.indptr.astype(np.int64)
    return X


def with_spare_room(X):
    X.data, X.indices = np.append(X.data, 99.0), np.append(X.indices, X.indices[:1])
    return X


ARRAY_FORMS = {
    "int64": lambda a: a.astype(np.int64),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "object": lambda a: a.astype(object),
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "spelled-out-byte-order": lambda a: a.astype(a.dtype.newbyteorder().newbyteorder()),
    "misaligned": misaligned,
    "record-field": record_field,
    "strided": lambda a: a.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "masked-nowhere": lambda a: np.ma.masked_array(a, mask=False),
    "list": lambda a: a.tolist(),
}
VECTOR_FORMS = ARRAY_FORMS | {
    "series": pd.Series,
    "nullable-series": lambda a: pd.Series(a, dtype="Int64"),
}
MATRIX_FORMS = ARRAY_FORMS | {
    "matrix": lambda X: X.view(np.matrix),
    "frame": pd.DataFrame,
    "mixed-frame": mixed_frame,
    "nullable-frame": lambda X: pd.DataFrame(X, dtype="Float64"),
    "sparse-frame": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "coo": sparse.coo_array,
    "lil": sparse.lil_matrix,
    "dok": sparse.dok_array,
    "bsr": sparse.bsr_array,
    "dia": sparse.dia_array,
    "csr-int64": lambda X: STORAGES["csr-untidy"](X.astype(np.int64)),
    "csc-misaligned": lambda X: with_parts(sparse.csc_array(X), misaligned),
    "csc-strided": lambda X: with_parts(sparse.csc_array(X), ARRAY_FORMS["strided"]),
    "csc-mixed-indices": lambda X: with_mixed_indices(sparse.csc_array(X)),
    "csc-spare-room": lambda X: with_spare_room(sparse.csc_array(X)),
}


@pytest.fixture
def whole_numbers(data):
    """Data that every type holds exactly."""
    return np.round(3 * data[0]), np.round(3 * data[1])


@pytest.mark.parametrize("form", MATRIX_FORMS)
def test_every_form_of_matrix(whole_numbers, form):
    X, y = whole_numbers
    given = MATRIX_FORMS[form](X)
    model = Lasso(0.5).fit(given, y)
    assert_solved(model, X, y)
    assert_allclose(model.predict(given), X @ model.coef_ + model.intercept_, strict=True)


@pytest.mark.parametrize("form", VECTOR_FORMS)
def test_every_form_of_vector(whole_numbers, form):
    X, y = whole_numbers
    weights, factors = np.arange(60.0) % 4, np.arange(25.0) % 3
    convert = VECTOR_FORMS[form]
    model = Lasso(0.5, penalty_factor=convert(factors)).fit(X, convert(y), convert(weights))
    assert_array_equal(model.coef_, Lasso(0.5, penalty_factor=factors).fit(X, y, weights).coef_)


@pytest.mark.parametrize("form", [*ARRAY_FORMS, "frame"])
def test_every_form_of_several_responses(whole_numbers, form):
    X, y = whole_numbers
    Y = np.column_stack([y, y[::-1]])
    assert_array_equal(Lasso().fit(X, MATRIX_FORMS[form](Y)).coef_, Lasso().fit(X, Y).coef_)


def test_overlapping_and_broadcast_rows(data):
    y = data[1]
    windows = np.lib.stride_tricks.sliding_window_view(np.r_[y, y[:4]], 5)
    for X in [windows, np.broadcast_to(y[:, None], (60, 3)), np.broadcast_to(y[:3], (60, 3))]:
        assert_solved(Lasso(0.1).fit(X, y), X, y)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("part", [np.s_[:, 3:4], np.s_[3:4, :], np.s_[::2, 3:4], np.s_[3:4, ::2]])
def test_a_single_row_or_column_of_a_larger_array(data, order, part):
    X, y = np.asarray(data[0], order=order)[part], data[1][part[0]]
    assert_solved(Lasso(0.01, fit_intercept=False).fit(X, y), X, y)


@pytest.fixture(scope="module")
def large():
    return regression(1500, 1500)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "storage", ["rows", "columns", "padded-rows", "padded-columns", "csc", "csr-64", "frame"]
)
def test_fit_makes_no_copy_and_predict_no_wide_one(large, storage, dtype):
    X, y = as_dtype(large[0], dtype), large[1]
    stored = (STORAGES | {"frame": pd.DataFrame})[storage](X)
    model = Lasso(0.1, standardize=True)
    assert peak_bytes(lambda: model.fit(stored, y)) < X.size / 8
    assert peak_bytes(lambda: model.predict(stored)) < 4 * X.size
    assert_allclose(model.predict(stored), X @ model.coef_ + model.intercept_, atol=1e-10)


@pytest.mark.parametrize("order", "CF")
def test_read_only_memory_map_is_read_in_place(large, order, tmp_path):
    X, y = large
    np.save(tmp_path / "X.npy", np.asarray(X, order=order))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    model = Lasso(0.1)
    assert peak_bytes(lambda: model.fit(mapped, y)) < X.size / 8
    assert_solved(model, X, y)


@pytest.mark.parametrize("form", ["int64", "byte-swapped", "misaligned", "strided", "mixed-frame"])
def test_other_forms_are_copied_once(large, form):
    X, y = large
    given = MATRIX_FORMS[form](X)
    assert peak_bytes(lambda: Lasso(0.1).fit(given, y)) < 1.1 * X.nbytes


@pytest.mark.parametrize("storage", ["rows", "columns", "csc", "csr"])
def test_several_responses_are_predicted_in_blocks(large, storage):
    X = large[0].astype(np.float32)
    rng = np.random.default_rng(0)
    model = Lasso(0.3).fit(X, np.column_stack([response(X, rng), response(X, rng)]))
    expected = X @ model.coef_.T + model.intercept_
    assert_allclose(model.predict(STORAGES[storage](X)), expected, atol=1e-10)


@pytest.mark.parametrize("storage", [*STORAGES, "csr-int64", "coo"])
@pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")
def test_inputs_are_never_written(whole_numbers, storage):
    X, y = (STORAGES | MATRIX_FORMS)[storage](whole_numbers[0]), whole_numbers[1]
    weights, factors, start = np.arange(60.0) % 4, np.arange(25.0) % 3, np.ones(25)
    alphas = np.array([0.1, 10, 1])
    inputs = X, y, weights, factors, start, alphas
    before = pickle.dumps(inputs)
    options = {"standardize": True, "penalty_factor": factors, "copy_X": False}
    Lasso(0.5, **options).fit(X, y, weights).predict(X)
    LassoCV(alphas=alphas, **options).fit(X, y, weights)
    lasso_path(X, y, alphas=alphas, sample_weight=weights, coef_init=start, **options)
    assert pickle.dumps(inputs) == before


@pytest.mark.parametrize("weighted", [False, True])
def test_a_tall_row_major_matrix_is_read_in_bands(weighted):
    X, y = regression(2003, 141)
    Y, weights = np.c_[y, X[:, :3] + 1], np.linspace(0, 2, len(y)) if weighted else None
    by_rows, by_columns = (
        Lasso(0.1, solver="cd").fit(np.array(X + 5, order=order), Y, weights) for order in "CF"
    )
    assert_allclose(by_rows.coef_, by_columns.coef_, atol=1e-7)
    X[-1, 140] = np.nan
    with pytest.raises(ValueError, match="NaN at row 2002, column 140"):
        Lasso().fit(X, y, weights)
