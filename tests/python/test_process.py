"""Threads, forks, signals, memory limits and the choice of kernels."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import RepeatedKFold

import pauca
from interpreter import linux_only, run
from pauca import Lasso, LassoCV, lasso_path
from problems import STORAGES, regression


@pytest.mark.parametrize("storage", ["rows", "columns", "csc", "csr"])
@pytest.mark.parametrize("shape", [(200, 6000), (6000, 150)])
@pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")
def test_results_do_not_depend_on_the_number_of_threads(storage, shape):
    X, y = regression(*shape)
    X = STORAGES[storage](X)

    def results(n_jobs):
        fit = Lasso(0.05, n_jobs=n_jobs).fit(X, np.c_[y, y[::-1]])
        cv = LassoCV(alphas=8, eps=0.03, cv=3, n_jobs=n_jobs).fit(X, y)
        path = lasso_path(X, y, alphas=8, eps=0.03, n_jobs=n_jobs)
        return fit.coef_, fit.intercept_, fit.dual_gap_, cv.mse_path_, cv.coef_, *path

    for serial, threaded in zip(results(1), results(2), strict=True):
        assert_array_equal(serial, threaded)


def test_concurrent_fits_match_serial_ones():
    X, y = regression(200, 6000)
    alphas = np.geomspace(1, 0.03, 12)

    def fit(alpha):
        return Lasso(alpha).fit(X, y).coef_

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(fit, alphas)), list(map(fit, alphas)))


def test_each_thread_has_its_own_profile(data):
    Lasso(0.1).fit(*data)
    profile = pauca.last_profile()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(pauca.last_profile).result() == {}
        pool.submit(lasso_path, *data).result()
    assert pauca.last_profile() == profile != {}


@linux_only
def test_thread_limits_apply():
    """A fit's helpers stand by until it ends, so its callback can count them."""
    script = """
        from joblib import Parallel, delayed, parallel_config
        from threadpoolctl import threadpool_limits

        def started(n_jobs=None):
            X, y = regression(300, 8000)
            before, seen = status("Threads"), []
            count = lambda *_: seen.append(status("Threads"))
            pauca.Lasso(0.1, n_jobs=n_jobs, callback=count).fit(X, y)
            return max(seen) - before

        with parallel_config("loky", inner_max_num_threads=1):
            print(*Parallel(2)([delayed(started)()]))
        with threadpool_limits(1):
            print(started())
        print(started(n_jobs=1), started())
    """
    *limited, unlimited = run(script, OMP_NUM_THREADS="2")
    assert limited == ["0", "0", "0"]
    if b"omp_get_" not in Path(pauca._native.__file__).read_bytes():
        pytest.skip("this build has no OpenMP")
    assert unlimited == "1"


@linux_only
def test_omp_num_threads_applies():
    script = """
        X, y = regression(300, 8000)
        before, seen = status("Threads"), []
        pauca.Lasso(0.1, callback=lambda *_: seen.append(status("Threads"))).fit(X, y)
        print(max(seen) - before)
    """
    assert run(script, OMP_NUM_THREADS="1") == ["0"]


def test_fork_after_a_threaded_fit():
    script = """
        import multiprocessing

        X, y = regression(300, 8000)

        def fit():
            return pauca.Lasso(0.1, n_jobs=2).fit(X, y).coef_

        first = fit()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            in_child = pool.apply_async(fit).get(timeout=120)
        print(np.array_equal(in_child, first), np.array_equal(fit(), first))
    """
    assert run(script) == ["True", "True"]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_keyboard_interrupt_ends_a_long_fit(n_jobs):
    """Python alone would run the handler once, after the fit. It raises only when it has run three
    times at one instruction of fit, which shows that the library is polling."""
    X, y = regression(300, 3000, correlation=0.9, signals=100)
    model = LassoCV(cv=RepeatedKFold(n_repeats=100, random_state=0), n_jobs=n_jobs)
    places = []

    def handler(_signal, frame):
        if frame.f_code.co_name == "fit":
            places.append(frame.f_lasti)
            if places.count(frame.f_lasti) == 3:
                raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert not hasattr(model, "coef_")


@linux_only
def test_exhausted_memory_is_an_error_that_the_process_survives():
    """Python needs 16 MB for the coefficients, and the library several times as much."""
    script = """
        import resource

        rng = np.random.default_rng(0)
        X, y = rng.integers(0, 3, (8, 2_000_000), np.uint8), rng.standard_normal(8)
        model = pauca.Lasso(0.3)
        small = regression(30, 10)
        unlimited = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (1024 * status("VmSize") + 24 * 2**20, unlimited[1]))
        for call in [model.fit, pauca.LassoCV(cv=2).fit, pauca.lasso_path]:
            try:
                call(X, y)
            except MemoryError as error:
                print(type(error) is MemoryError)  # NumPy raises a subclass
        resource.setrlimit(resource.RLIMIT_AS, unlimited)
        assert_solved(model.fit(*small), *small)
    """
    assert run(script) == ["True"] * 3


@linux_only
@pytest.mark.parametrize("order", "CF")
def test_a_wide_fit_needs_under_30_percent_more_memory(order):
    script = f"""
        X = np.empty((1000, 20000), order="{order}")
        np.random.default_rng(0).standard_normal(out=X)
        y = X[:, :100].sum(axis=1)
        before = status("VmRSS")
        pauca.Lasso(0.1).fit(X, y)
        print(1024 * (status("VmHWM") - before) / X.nbytes)
    """
    assert float(*run(script)) < 0.3


@pytest.mark.parametrize("kernels", ["portable", "avx2", "avx512", "neon"])
def test_each_set_of_kernels(kernels):
    script = f"""
        from problems import DTYPES, STORAGES, as_dtype

        print(pauca.kernels())
        for shape in [(203, 6001), (2003, 61), (13, 7)] if pauca.kernels() == "{kernels}" else []:
            values, y = regression(*shape)
            for dtype in DTYPES:
                X = as_dtype(values, dtype)
                for storage in ["rows", "columns"]:
                    model = pauca.Lasso(0.1, standardize=True).fit(STORAGES[storage](X), y)
                    assert_solved(model, X, y)
    """
    (used,) = run(script, PAUCA_KERNELS=kernels)
    if used != kernels and kernels != "portable":
        pytest.skip(f"this processor does not run the {kernels} kernels")
    assert used == kernels


def test_an_absent_gpu_is_an_error_with_no_fall_back():
    script = """
        X, y = regression(30, 10)
        cuda = {"device": "cuda"}
        for call in [
            lambda: pauca.Lasso(0.1, **cuda).fit(X, y),
            lambda: pauca.Lasso(1e9, **cuda).fit(X, y),
            lambda: pauca.Lasso(0.1, solver="cd", **cuda).fit(X, y),
            lambda: pauca.ElasticNet(0.1, solver="fft", **cuda).fit(X, y),
            lambda: pauca.LassoCV(**cuda).fit(X, y),
            lambda: pauca.lasso_path(X, y, **cuda),
            lambda: pauca.convolutional_encode(y, X[:2], 0.1, **cuda),
            lambda: pauca.SparseRepresentationClassifier(**cuda).fit(X, y > 3).predict(X),
        ]:
            try:
                call()
            except RuntimeError as error:
                print("cuda" in str(error).lower())
    """
    assert run(script, CUDA_VISIBLE_DEVICES="") == ["True"] * 8
