"""What pauca.plot draws, read back from Matplotlib's objects."""

import io
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import pauca
from pauca import plot

matplotlib.use("agg")

rng = np.random.default_rng(0)
NAMES = ["$\\broken{$", "_hidden", "line\nbreak", "d", "e", "f"]
SHOWN = [*NAMES[:2], "line\\nbreak", *NAMES[3:]]
X = rng.standard_normal((50, 6)) * [1, 10, 0.1, 1, 1, 1] + 5
Y = X[:, :3] @ [1, -0.3, 20] + rng.standard_normal(50)
FRAME = pd.DataFrame(X, columns=NAMES)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def bars(ax):
    names = [label.get_text() for label in ax.get_yticklabels()]
    return dict(zip(names, [bar.get_width() for bar in ax.patches], strict=True))


def curves(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_a_report_shows_the_model_with_its_names_as_text():
    model = pauca.LassoCV(standardize=True, rule="1se").fit(FRAME, Y)
    figure = plot.report(model, FRAME, Y)
    figure.savefig(io.BytesIO(), format="svg")  # a formula would fail here
    variables, errors, path = figure.axes
    effects = model.coef_ * X.std(axis=0)
    assert list(bars(variables)) == [SHOWN[j] for j in (1, 2, 0)]
    assert_allclose(list(bars(variables).values()), effects[[1, 2, 0]])

    mean = model.mse_path_.mean(axis=1)
    assert_allclose(errors.lines[0].get_xydata(), np.c_[model.alphas_, mean])
    band = errors.collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose(band.max(), max(mean + model.mse_path_.std(axis=1, ddof=1) / np.sqrt(5)))
    chosen = list(model.alphas_).index(model.alpha_)
    for j in range(3):
        assert_allclose(curves(path)[SHOWN[j]][chosen], [model.alpha_, effects[j]])
    assert path.lines[-1].get_xdata()[0] == model.alpha_
    assert {text.get_text() for text in path.texts} == set(SHOWN)


@pytest.mark.parametrize(
    ("model", "panels"),
    [
        (pauca.Lasso(0.1), 2),
        (pauca.Lasso(0), 2),
        (pauca.Lasso(1e9), 2),
        (pauca.ElasticNet(l1_ratio=0), 2),
        (pauca.ElasticNetCV(l1_ratio=[0.9, 1], alphas=5, standardize=True, eps=1e-2), 3),
        (pauca.LassoLars(0), 2),
        (pauca.OrthogonalMatchingPursuit(), 1),
        (pauca.SparsePCA(n_nonzero=2), 1),
        (pauca.SparseCCA(n_nonzero=3), 1),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")
def test_each_kind_of_model_gets_its_pictures(model, panels):
    figure = plot.report(model.fit(X, Y), X, Y)
    assert len(figure.axes) == panels
    held = next(name for name in ("x_weights_", "components_", "coef_") if hasattr(model, name))
    assert set(bars(figure.axes[0])) == {f"x{j}" for j in np.flatnonzero(getattr(model, held))}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
def test_effects_use_the_weighted_spread(form):
    weights = np.arange(50) % 3
    ax = plot.variables([0, 2, 0, 0, 0, 0], form(X), sample_weight=weights)
    assert bars(ax) == {"x1": pytest.approx(2 * np.repeat(X[:, 1], weights).std())}


def test_a_saved_model_is_drawn_by_its_variables():
    model = pauca.load(Path(__file__).parents[1] / "cli" / "models" / "version1.json")
    assert bars(plot.variables(model)) == model.coef
    new = {"dose": [0, 4], "site": ["north", "Zürich"], "age": [10, 30]}
    expected = {"dose": 0.6, "site=Zürich": -1.25, "site=north": 0.625, "age": 0.1}
    assert bars(plot.variables(model, new)) == pytest.approx(expected)


def test_the_curve_against_k():
    results = pauca.sparse_eig(np.cov(X.T), n_nonzero=[3, 1, 2])
    expected = [[k, results[place].value] for k, place in enumerate([1, 2, 0], 1)]
    assert_allclose(curves(plot.against_k(results))["value"], expected)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="a column for each of alphas"):
        plot.path([1, 2], np.ones((2, 3)))
    with pytest.raises(ValueError, match="names must have 2 items"):
        plot.variables([1, 2], names=["a"])
    with pytest.raises(ValueError, match="not fitted"):
        plot.variables(pauca.Lasso())
    with pytest.raises(TypeError, match="fitted LassoCV"):
        plot.cross_validation(pauca.Lasso().fit(X, Y))


def test_matplotlib_is_needed_only_to_draw():
    script = "import sys; sys.modules['matplotlib'] = None; import pauca; pauca.plot.variables([1])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'pauca[plot]'" in done.stderr
