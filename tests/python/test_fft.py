"""The library's transforms go through SciPy, from any of its threads."""

import itertools
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import fft

import pauca
from interpreter import run
from problems import filter_bank, regression

# Filters this large are applied by transforms, and the work is enough for helper threads.
FILTERS = filter_bank(8, (24, 24))
SIGNAL = np.random.default_rng(0).standard_normal((128, 128))


def encode(n_jobs=2):
    return pauca.convolutional_encode(SIGNAL, FILTERS, 2.5, solver="dl-admm", n_jobs=n_jobs).x


CALLS = {
    "encode": encode,
    "fft": lambda: pauca.Lasso(0.5, solver="fft").fit(*regression(31, 40)).coef_,
    "path": lambda: pauca.enet_path(*regression(31, 40), alphas=2, eps=0.5, solver="fft")[1],
    "product": lambda: pauca.Convolution(FILTERS, SIGNAL.shape).T @ SIGNAL.ravel(),
}


def before_each_transform(monkeypatch, action):
    def transform(*args, **kwargs):
        action()
        return original(*args, **kwargs)

    original = fft.rfftn
    monkeypatch.setattr(fft, "rfftn", transform)


def test_the_module_holds_no_fftw():
    assert b"fftw_" not in Path(pauca._native.__file__).read_bytes()


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("kind", [MemoryError, KeyboardInterrupt])
def test_an_exception_in_any_transform_reaches_the_caller(name, kind, monkeypatch):
    def fail_on_cue():
        if next(counter) == cue:
            raise kind("on cue")

    before_each_transform(monkeypatch, fail_on_cue)
    counter, cue = itertools.count(1), None
    expected = CALLS[name]()
    for cue in np.unique(np.geomspace(1, next(counter) - 1, 4).round()):  # noqa: B007
        counter = itertools.count(1)
        with pytest.raises(kind, match="on cue") as caught:
            CALLS[name]()
        # Those frames would hold views of memory that the library has freed.
        assert "_transform" not in [frame.name for frame in traceback.extract_tb(caught.tb)]
    assert_array_equal(CALLS[name](), expected)


def test_an_exception_on_a_helper_thread_reaches_the_caller(monkeypatch):
    def fail_on_a_helper():
        if threading.get_ident() != caller:
            raise MemoryError("on a helper")

    caller = threading.get_ident()
    before_each_transform(monkeypatch, fail_on_a_helper)
    if joblib.cpu_count() < 2:
        pytest.skip("one core starts no helpers")
    with pytest.raises(MemoryError, match="on a helper"):
        pauca.convolutional_encode(
            SIGNAL, FILTERS, 0.01, solver="ista", tol=1e-12, max_iter=2000, n_jobs=2
        )


def test_concurrent_calls_match_a_serial_one():
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(encode, [1, 2, 2])), [encode(1)] * 3)


BUSY_DAEMON = """
    import threading, time, warnings
    from problems import filter_bank

    warnings.simplefilter("ignore")
    filters, signal = filter_bank(8, (24, 24)), np.random.default_rng(0).standard_normal((128, 128))

    def encode(alpha, **limits):
        return pauca.convolutional_encode(signal, filters, alpha, solver="ista", n_jobs=2, **limits)

    def start_daemon():
        started = threading.Event()
        endless = {"alpha": 1e-9, "tol": 0, "callback": lambda *_: started.set()}
        daemon = threading.Thread(target=encode, kwargs=endless, daemon=True)
        daemon.start()
        started.wait()
        return daemon
"""


def test_fork_while_another_thread_transforms():
    script = """
    expected = encode(1, max_iter=2).x
    daemon = start_daemon()
    for _ in range(5):
        if (child := os.fork()) == 0:
            same = np.array_equal(encode(1, max_iter=2).x, expected)
            pauca._native.close_fft()  # as at exit, where it must not wait for the parent's threads
            os._exit(0 if same else 1)
        print(os.waitpid(child, 0)[1])
    print(daemon.is_alive())
    """
    assert run(BUSY_DAEMON + script) == ["0"] * 5 + ["True"]


def test_exit_ends_a_daemons_call_but_not_those_of_exit_handlers():
    script = """
    def at_exit():
        daemon.join()
        print(encode(1, max_iter=2).n_iter)

    daemon = start_daemon()
    """
    # Handlers run last to first, so this one runs after the package's.
    assert run(BUSY_DAEMON + script, first="import atexit; atexit.register(lambda: at_exit())") == [
        "2"
    ]
