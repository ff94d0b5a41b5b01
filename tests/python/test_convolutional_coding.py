"""convolutional_encode against the explicit matrix."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from interpreter import linux_only, run
from pauca import Convolution, convolutional_encode, last_profile
from problems import convolution_matrix, filter_bank, spikes
from splitting_checks import CODING_SOLVERS, assert_coded, primal_and_dual

FILTERS, GRID = filter_bank(3, (4, 3)), (13, 11)
SIGNALS = spikes(convolution_matrix(FILTERS, GRID), 6).reshape(2, 3, *GRID)
SIGNAL = SIGNALS[0, 0]
MASKS = np.random.default_rng(0).random(SIGNALS.shape) < 0.7


@pytest.mark.parametrize("solver", CODING_SOLVERS)
@pytest.mark.parametrize("boundary", ["circular", "zero"])
@pytest.mark.parametrize("mask", [None, MASKS[0, 0]], ids=["whole", "masked"])
def test_each_solver_reaches_a_tight_tolerance(solver, boundary, mask):
    problem = {"boundary": boundary, "origin": "center", "mask": mask, "tol": 1e-8}
    result = convolutional_encode(SIGNAL, FILTERS, 0.1, solver=solver, **problem)
    assert_coded(result, SIGNAL, FILTERS, 0.1, **problem)


@settings(max_examples=80)
@given(st.data(), st.integers(1, 3), st.integers(1, 4), st.sampled_from(CODING_SOLVERS))
def test_every_shape_and_option(data, dims, count, solver):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    rng = np.random.default_rng(data.draw(st.integers(0, 2**16)))
    grid = tuple(data.draw(st.integers(1, (67, 11, 5)[dims - 1])) for _ in range(dims))
    largest = [length // 2 + 1 for length in grid] if solver == "cd" else grid
    size = tuple(data.draw(st.integers(1, length)) for length in largest)
    units, filter_units = one_of(1, 1e-20, 1e20), one_of(1, 1e-10, 1e10)
    filters = filter_units * filter_bank(count, size, seed=rng)
    signal = units * rng.standard_normal(one_of((), (1,), (2,)) + grid)
    alpha = units * filter_units * one_of(0.5, 0.1, 10)
    problem = {
        "boundary": one_of("circular", "zero"),
        "origin": one_of(0, "center", rng.integers(size)),
        "mask": one_of(None, rng.random(grid) < 0.7, rng.random(signal.shape) < 0.7),
        "positive": one_of(False, True),
    }
    result = convolutional_encode(signal, filters, alpha, solver=solver, **problem)
    assert_coded(result, signal, filters, alpha, **problem)


def test_coordinate_descent_refuses_filters_that_meet_around_the_circle():
    with pytest.raises(ValueError, match=r"'cd'.*more than half"):
        convolutional_encode(SIGNAL, filter_bank(2, (9, 3)), 0.1, solver="cd")


def test_one_signal_gives_plain_numbers():
    result = convolutional_encode(SIGNAL.tolist(), FILTERS.tolist(), 0.1)
    fields = result.objective, result.gap, result.n_iter, result.converged
    assert [type(field) for field in fields] == [float, float, int, bool]
    assert_array_equal(pickle.loads(pickle.dumps(result)).reconstruction, result.reconstruction)


@pytest.mark.parametrize("mask", [MASKS[0, 0], MASKS, MASKS.astype(np.uint8)])
def test_missing_points_may_hold_anything(mask):
    spoiled = np.where(mask, SIGNALS, np.resize([np.nan, np.inf, 1e300], SIGNALS.shape))
    result = convolutional_encode(spoiled, FILTERS, 0.1, mask=mask)
    assert_coded(result, SIGNALS, FILTERS, 0.1, mask=mask)
    assert_array_equal(result.x, convolutional_encode(SIGNALS, FILTERS, 0.1, mask=mask).x)


def test_the_reconstruction_fills_in_missing_points():
    bump = np.hanning(15)[None]
    truth = convolution_matrix(bump, (101,))[:, [10, 50, 95]] @ np.array([1, -2, 3])
    mask = np.arange(101) % 3 != 0
    result = convolutional_encode(np.where(mask, truth, np.nan), bump, 0.01, mask=mask)
    assert_allclose(result.reconstruction, truth, atol=0.05)


@pytest.mark.parametrize(
    "changes",
    [
        {"signal": 0 * SIGNAL},
        {"filters": 0 * FILTERS},
        {"alpha": 1e3},
        {"mask": np.zeros(GRID)},
    ],
)
def test_problems_whose_code_is_zero(changes):
    problem = {"signal": SIGNAL, "filters": FILTERS, "alpha": 0.1} | changes
    result = convolutional_encode(**problem)
    assert not result.x.any()
    assert_coded(result, **problem)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", ">f8"])
def test_other_types_and_orders_are_converted(dtype):
    signals = np.round(20 * abs(SIGNALS))
    stored = np.asfortranarray(signals, dtype)
    stored.flags.writeable = False
    result = convolutional_encode(stored, np.asfortranarray(FILTERS), 5)
    assert_array_equal(result.x, convolutional_encode(signals, FILTERS, 5).x, strict=True)


def test_an_early_stop_warns_once_and_reports_true_gaps():
    signals = np.stack([SIGNAL, 0 * SIGNAL, -SIGNAL])
    with pytest.warns(ConvergenceWarning, match="2 of 3.*max_iter=2") as caught:
        result = convolutional_encode(signals, FILTERS, 0.01, max_iter=2, solver="fista")
    assert [warning.filename for warning in caught] == [__file__]
    assert result.converged.tolist() == [False, True, False]
    assert result.n_iter[::2].tolist() == [2, 2]
    assert_coded(result, signals, FILTERS, 0.01, tol=None)


def test_the_callback_sees_the_gap_and_may_end_the_call():
    seen = []
    result = convolutional_encode(SIGNAL, FILTERS, 0.1, callback=lambda *check: seen.append(check))
    assert seen[-1][:3] == pytest.approx((result.n_iter, result.objective, result.gap))
    with pytest.raises(ZeroDivisionError):
        convolutional_encode(SIGNAL, FILTERS, 0.1, callback=lambda *_: 1 / 0)


@pytest.mark.parametrize("shape", [(96, 101), (5, 40, 41)])
def test_results_do_not_depend_on_the_number_of_threads(shape):
    signal, filters = np.random.default_rng(0).standard_normal(shape), filter_bank(8, (5, 5))
    serial, threaded = (convolutional_encode(signal, filters, 1.5, n_jobs=n) for n in (1, 2))
    assert_array_equal(serial.x, threaded.x)
    assert_array_equal(serial.gap, threaded.gap)


BAD_ARGUMENTS = {
    "signal": [SIGNAL[0], SIGNALS[:0], SIGNAL * np.nan, SIGNAL * np.inf, SIGNAL * 1j, 1.0, None],
    "filters": [FILTERS[0, 0], FILTERS[:0], FILTERS[None, None], FILTERS * np.nan, [SIGNAL.T]],
    "alpha": [0, -1, np.nan, np.inf, None, [0.1]],
    "boundary": ["wrap"],
    "origin": [3, "middle"],
    "mask": [MASKS, MASKS[0, 0].T, MASKS[0, 0] / 2, True],
    "tol": [-1, np.nan, None],
    "positive": ["no"],
    "solver": ["newton", "lars", "fft-lifted", None],
    "max_iter": [0, 2.5],
    "n_jobs": [0],
    "device": ["gpu"],
    "callback": [3],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name in BAD_ARGUMENTS for value in BAD_ARGUMENTS[name]]
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        convolutional_encode(**{"signal": SIGNAL, "filters": FILTERS, "alpha": 0.1, name: value})


def test_nan_at_a_point_that_is_present_is_refused():
    with pytest.raises(ValueError, match=r"signal.*NaN"):
        convolutional_encode(np.where(MASKS, SIGNALS, np.nan), FILTERS, 0.1, mask=MASKS[0, 0])


def bell(width, side):
    line = np.exp(-0.5 * ((np.arange(side) - side // 2) / width) ** 2)
    return np.outer(line, line)[None] / line.sum() ** 2


@pytest.mark.parametrize(
    "layout", [{}, {"boundary": "zero"}, {"mask": np.random.default_rng(0).random((24, 23)) < 0.7}]
)
def test_a_dense_code_is_left_to_admm(layout):
    blur, rng = bell(1.6, 9), np.random.default_rng(0)
    A = convolution_matrix(blur, (24, 23), origin="center", **layout)
    image = A @ (5 + rng.random(24 * 23)) + 0.05 * rng.standard_normal(24 * 23)
    image = image.reshape(24, 23) * layout.get("mask", 1)
    seen = []
    options = {"origin": "center", "callback": lambda *record: seen.append(record[0])}
    result = convolutional_encode(image, blur, 1e-3, **options, **layout)
    assert min(last_profile()["descent"], last_profile()["splitting"]) > 0
    primal, dual = primal_and_dual(A, image.ravel(), 1e-3, result.x.ravel())
    assert primal - dual <= 1e-4 * primal
    assert seen == sorted(seen)
    assert seen[-1] == result.n_iter


@linux_only
def test_descent_carries_on_where_admm_would_not_fit_in_memory():
    script = """
        import resource, warnings

        warnings.simplefilter("ignore")
        # ADMM's margin would more than double so thin a grid.
        signal, blur = 5 + np.random.default_rng(0).random((2, 2, 30_000)), np.ones((1, 2, 2, 5))
        limits = resource.getrlimit(resource.RLIMIT_AS)
        for most in 1024 * status("VmSize") + 38 * 2**20, limits[0]:
            resource.setrlimit(resource.RLIMIT_AS, (most, limits[1]))
            pauca.convolutional_encode(signal, blur, 1e-3, boundary="zero", max_iter=80, n_jobs=1)
            print(pauca.last_profile()["splitting"] > 0)
    """
    assert run(script) == ["False", "True"]


def test_a_sparse_code_is_left_to_descent_however_large_the_filter():
    blur, stars = bell(4, 41), np.zeros((96, 96))
    stars[[5, 40, 47, 90], [80, 30, 36, 2]] = 1, 2, 1, 3
    image = (Convolution(blur, stars.shape) @ stars.ravel()).reshape(stars.shape)
    result = convolutional_encode(image, blur, 1e-4)
    assert result.converged
    assert last_profile()["splitting"] == 0
    assert_allclose(result.x[0], stars, atol=0.2)


@pytest.mark.parametrize("alpha", [0.5, 5])
def test_admm_converges_where_its_steps_swing(alpha):
    rng = np.random.default_rng(0)
    image, filters = 255 * rng.random((12, 16)), rng.standard_normal((4, 3, 3))
    assert_coded(
        convolutional_encode(image, filters, alpha, solver="dl-admm"), image, filters, alpha
    )
