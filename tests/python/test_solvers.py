"""IRLS and LARS as solvers of the Lasso estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from certificate import assert_solved
from pauca import Lasso
from problems import EVERY_STORAGE, regression


@pytest.mark.parametrize("solver", ["irls", "lars"])
@pytest.mark.parametrize("shape", [(60, 25), (40, 80)])
@pytest.mark.parametrize("storage", ["rows", "csc", "operator"])
def test_reaches_the_lasso_at_the_same_alpha(solver, shape, storage):
    X, y = regression(*shape)
    model = Lasso(0.1, solver=solver).fit(EVERY_STORAGE[storage](X), y)
    assert_solved(model, X, y)
    assert_allclose(model.coef_, Lasso(0.1).fit(X, y).coef_, atol=1e-4)


def test_the_callback_sees_every_irls_iteration(data):
    seen = []
    model = Lasso(0.1, solver="irls", callback=lambda *record: seen.append(record)).fit(*data)
    iterations, objectives, gaps, _ = np.transpose(seen)
    assert model.n_iter_ > 5
    assert set(iterations) >= set(range(1, model.n_iter_ + 1))
    assert gaps[-1] == model.dual_gap_
    assert (objectives - gaps <= objectives[-1] * (1 + 1e-14)).all()


@pytest.mark.parametrize("solver", ["irls", "lars"])
def test_the_gpu_is_refused_by_name(solver, data):
    with pytest.raises(ValueError, match=f"'{solver}' does not support device 'cuda'"):
        Lasso(solver=solver, device="cuda").fit(*data)
