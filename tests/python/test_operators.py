"""Matrix-free input gives what the matrix itself gives, and a faulty operator is refused."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.model_selection import KFold

import pauca
from problems import OPERATORS, regression

X, Y = regression(30, 45)

pytestmark = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


def predicting(model, **fit_params):
    return lambda A: model.fit(A, Y, **fit_params).predict(A)


CALLS = {
    "omp": lambda A: pauca.orthogonal_mp(A, np.c_[Y, -Y]),
    "lars_path": lambda A: pauca.lars_path(A, Y, method="lasso")[2],
    "bpdn": lambda A: pauca.bpdn(A, Y, noise=0.5).x,
    "lasso_path": lambda A: pauca.lasso_path(A, Y, alphas=5, tol=1e-13)[1],
    "OMP": predicting(pauca.OrthogonalMatchingPursuit()),
    "Lars": predicting(pauca.Lars(n_nonzero_coefs=5)),
    "Lasso": predicting(pauca.Lasso(0.1, tol=1e-13)),
    "weighted": predicting(
        pauca.ElasticNet(0.1, standardize=True, tol=1e-13), sample_weight=np.arange(30) % 3
    ),
    "LassoCV": predicting(pauca.LassoCV(alphas=5, tol=1e-13)),
    "splitter": predicting(pauca.ElasticNetCV(alphas=5, cv=KFold(3), tol=1e-13)),
}


def look_alike(**changes):
    """Like PyLops's operators, it is not one of SciPy's."""
    parts = {"shape": X.shape, "matmat": X.__matmul__, "rmatmat": X.T.__matmul__}
    return SimpleNamespace(**parts | changes)


def overwriting(V):
    product = X @ V
    V[:] = np.nan
    return product


KINDS = OPERATORS | {
    "look-alike": lambda _: look_alike(),
    "overwriting": lambda _: look_alike(matmat=overwriting),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", CALLS)
def test_matches_the_matrix(name, kind):
    assert_allclose(CALLS[name](KINDS[kind](X)), CALLS[name](X), atol=1e-6, strict=True)


@pytest.mark.parametrize("name", ["omp", "bpdn", "Lars"])
def test_an_operator_may_compute_in_single_precision(name):
    single = X.astype(np.float32)
    operator = look_alike(
        matmat=lambda V: single @ V.astype(np.float32),
        rmatmat=lambda V: single.T @ V.astype(np.float32),
    )
    assert_allclose(CALLS[name](operator), CALLS[name](X), atol=1e-4)


def test_compressed_sensing_with_few_products():
    rng = np.random.default_rng(0)
    size, products = 4096, []
    rows = rng.choice(size, 500, replace=False)
    truth = np.zeros(size)
    truth[rng.choice(size, 10, replace=False)] = rng.uniform(1, 2, 10)

    def sample(V):
        products.append(V.size // size)
        return fft.idct(V, axis=0, norm="ortho")[rows]

    def spread(R):
        products.append(R.shape[1])
        V = np.zeros((size, R.shape[1]))
        V[rows] = R
        return fft.dct(V, axis=0, norm="ortho")

    weights = np.r_[1, np.full(size - 1, 2)] / size
    waves = np.cos(np.pi / size * np.outer(rows + 0.5, np.arange(size)))
    norms = np.sqrt(weights * np.sum(waves**2, axis=0))
    operator = look_alike(shape=(500, size), matmat=sample, rmatmat=spread, column_norms=norms)
    assert_allclose(pauca.orthogonal_mp(operator, sample(truth), tol=1e-20), truth, atol=1e-12)
    assert sum(products) < 100  # finding the norms would take 500
    assert_allclose(pauca.bpdn(operator, sample(truth), max_residual=0).x, truth, atol=1e-12)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("error", [ValueError("out of paper"), KeyboardInterrupt()])
def test_an_exception_in_any_product_propagates(name, error):
    calls = []

    def operator(failing_call):
        def multiply(matrix, V):
            calls.append(V)
            if len(calls) == failing_call:
                raise error
            return matrix @ V

        calls.clear()
        return look_alike(matmat=lambda V: multiply(X, V), rmatmat=lambda V: multiply(X.T, V))

    CALLS[name](operator(None))
    for failing_call in np.unique(np.geomspace(1, len(calls), 8).round()):
        with pytest.raises(type(error)) as caught:
            CALLS[name](operator(failing_call))
        assert caught.value is error
        assert len(calls) == failing_call


FAULTS = {
    "wrong adjoint": (look_alike(rmatmat=(1.01 * X.T).__matmul__), "adjoint"),
    "NaN": (look_alike(matmat=lambda V: X @ V * np.nan), "NaN"),
    "complex type": (aslinearoperator(X + 0j), "must be real"),
    "complex product": (look_alike(rmatmat=(X.T + 0j).__matmul__), "must be real"),
    "transposed product": (look_alike(matmat=lambda V: (X @ V).T), "has the shape"),
    "no product": (look_alike(matmat=lambda V: None), "must be real"),
    "empty": (look_alike(shape=(30, 0)), "two positive dimensions"),
    "too few norms": (look_alike(column_norms=np.ones(30)), "column_norms must have one value"),
    "negative norms": (look_alike(column_norms=-np.ones(45)), "column_norms"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["omp", "lars_path", "bpdn", "Lasso", "LassoCV"])
def test_a_faulty_operator_is_refused(name, fault):
    operator, message = FAULTS[fault]
    with pytest.raises(ValueError, match=message):
        CALLS[name](operator)


def test_a_matvec_that_misreads_columns_is_refused():
    def reverse(v):
        return v[..., ::-1]

    operator = look_alike(shape=(30, 30), matvec=reverse, matmat=reverse, rmatmat=reverse)
    with pytest.raises(ValueError, match="axis 0"):
        pauca.orthogonal_mp(operator, Y)


def test_predict_checks_an_operator():
    model = pauca.Lasso().fit(X, Y)
    with pytest.raises(ValueError, match="X has 30 features"):
        model.predict(aslinearoperator(X.T))
    with pytest.raises(ValueError, match="NaN"):
        model.predict(LinearOperator(X.shape, lambda v: X @ v * np.nan))
