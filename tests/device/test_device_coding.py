"""Convolutional coding and classification on the device, against proven bounds and the CPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal as filtering
from sklearn.exceptions import ConvergenceWarning

from pauca import SparseRepresentationClassifier, convolutional_encode
from problems import STORAGES, as_dtype, convolution_matrix, filter_bank, spikes, subspaces
from splitting_checks import CODING_SOLVERS, assert_coded, assert_represented

each_boundary = pytest.mark.parametrize("boundary", ["circular", "zero"])


def check(device, count, size, grid, *, batch=(), masked=None, solver="auto", **problem):
    """The limit on iterations turns a solver that never converges into a warning, which fails."""
    filters = filter_bank(count, size)
    signal = spikes(convolution_matrix(filters, grid), np.prod(batch, dtype=int))
    signal = signal.reshape(batch + grid)
    if masked is not None:
        problem["mask"] = np.random.default_rng(0).random(masked + grid) < 0.7
        signal = np.where(problem["mask"], signal, np.nan)
    steering = {"solver": solver, "device": device, "max_iter": 20_000}
    result = convolutional_encode(signal, filters, 0.1, **steering, **problem)
    assert_coded(result, signal, filters, 0.1, **problem)


SHAPES = {
    "one-point": (1, (1,), (1,)),
    "prime-line": (3, (5,), (257,)),
    "long-filters": (2, (130,), (301,)),
    "filters-fill-the-line": (2, (64,), (64,)),
    "one-filter": (1, (3, 3), (16, 16)),
    "prime-image": (5, (4, 3), (37, 41)),
    "large-filters": (2, (17, 18), (23, 20)),
    "many-filters": (70, (3, 3), (9, 12)),
    "one-column": (3, (4, 1), (33, 1)),
    "volume": (3, (2, 3, 2), (5, 7, 11)),
    "filters-fill-the-volume": (2, (4, 3, 6), (4, 3, 6)),
}


@each_boundary
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("masked", [None, ()], ids=["whole", "masked"])
def test_each_shape(device, boundary, shape, masked):
    check(device, *SHAPES[shape], boundary=boundary, origin="center", masked=masked)


@each_boundary
@pytest.mark.parametrize("solver", CODING_SOLVERS)
@pytest.mark.parametrize("options", [{"tol": 1e-8}, {"masked": (), "positive": True}], ids=str)
def test_each_solver(device, boundary, solver, options):
    check(device, 3, (4, 3), (13, 10), boundary=boundary, origin=(3, 1), solver=solver, **options)


@each_boundary
@pytest.mark.parametrize("masked", [None, (), (2, 3)], ids=["whole", "one-mask", "own-masks"])
def test_batches(device, boundary, masked):
    check(device, 3, (3, 2), (11, 8), batch=(2, 3), boundary=boundary, masked=masked)


def test_an_early_stop_reports_a_true_gap(device):
    filters, signal = filter_bank(3, (5,)), np.cos(np.arange(101) ** 2)
    with pytest.warns(ConvergenceWarning):
        result = convolutional_encode(signal, filters, 0.05, max_iter=3, device=device)
    assert_coded(result, signal, filters, 0.05, tol=None)


@pytest.mark.parametrize(
    ("boundary", "size", "grid"),
    [("circular", (8, 8), (256, 250)), ("zero", (7, 9), (211, 130)), ("zero", (65,), (70_001,))],
)
def test_a_signal_too_large_for_its_matrix_agrees_with_the_cpu(device, boundary, size, grid):
    filters, signal = filter_bank(12, size), np.random.default_rng(0).standard_normal(grid)
    result, on_cpu = (
        convolutional_encode(signal, filters, 1.5, boundary=boundary, device=name, max_iter=2000)
        for name in (device, "cpu")
    )
    margins = [(0, 0), *((length - 1, 0) for length in size)]
    padded = np.pad(result.x, margins, "wrap" if boundary == "circular" else "constant")
    image = sum(filtering.fftconvolve(x, h, "valid") for x, h in zip(padded, filters, strict=True))
    objective = np.sum((signal - image) ** 2) / 2 + 1.5 * abs(result.x).sum()
    assert result.objective == pytest.approx(objective, rel=1e-10)
    assert result.gap <= 1e-4 * objective
    assert -on_cpu.gap <= objective - on_cpu.objective <= result.gap


@pytest.mark.parametrize("occlusion", [True, False])
@pytest.mark.parametrize(
    ("classes", "each", "features", "tests"),
    [(4, 6, 41, 7), (5, 20, 32, 5), (2, 1, 3, 1)],
    ids=["few-samples", "few-features", "tiny"],
)
def test_classification(device, occlusion, classes, each, features, tests):
    X, y, samples, _ = subspaces(classes, each, features, tests, corrupted=0.1)
    model = SparseRepresentationClassifier(occlusion=occlusion, device=device).fit(X, y)
    assert_represented(model.encode(samples), model, X, y, samples)


@pytest.mark.parametrize("storage", ["rows", "padded-columns", "csr", "csc"])
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_classification_in_each_storage(device, storage, dtype):
    X, y, samples, _ = subspaces(3, 5, 29, 4)
    X, samples = as_dtype(X, dtype), as_dtype(samples, dtype)
    X[0] = samples[0] = 0
    model = SparseRepresentationClassifier(device=device).fit(STORAGES[storage](X), y)
    assert_represented(model.encode(STORAGES[storage](samples)), model, X, y, samples)


def test_a_long_batch_is_classified_as_on_the_cpu(device):
    X, y, samples, truth = subspaces(12, 11, 97, 2101, corrupted=0.1)
    found, on_cpu = (
        SparseRepresentationClassifier(device=name).fit(X, y).encode(samples)
        for name in (device, "cpu")
    )
    assert_array_equal(found.predicted, truth)
    assert_allclose(found.objective, on_cpu.objective, rtol=1e-4)
    assert_allclose(found.residuals, on_cpu.residuals, atol=0.02)
