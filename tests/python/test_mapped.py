"""A mapped file is solved in place, though it is three times the memory that the process has."""

import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import pauca

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA is Linux's")

PROGRAM = Path(os.environ.get("PAUCA_PROGRAM", "build/test/pauca"))
ROWS, COLS = 400, 60_000
ALLOWANCE = 8 * ROWS * COLS // 3


@pytest.fixture(scope="module", params="FC")
def folder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("mapped")
    rng = np.random.default_rng(0)
    X = rng.random((ROWS, COLS) if request.param == "C" else (COLS, ROWS)) - 0.5
    X = X if request.param == "C" else X.T
    np.save(path / "X.npy", X)
    np.save(path / "y.npy", X[:, :: COLS // 10] @ np.arange(1, 11) + rng.normal(size=ROWS))
    yield path
    (path / "X.npy").unlink()


@contextmanager
def little_memory():
    """The cap is the allowance on top of what Python and its libraries already have."""
    status = Path("/proc/self/status").read_text()
    used = 1024 * int(status.partition("VmData:")[2].split()[0])
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (used + ALLOWANCE, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def test_a_path_reads_the_file_few_times(folder):
    X, y = np.load(folder / "X.npy", mmap_mode="r"), np.load(folder / "y.npy")
    with little_memory():
        alphas, coefs, _ = pauca.lasso_path(X, y, alphas=40, eps=0.05, n_jobs=1)
    assert 1 <= pauca.last_tallies()["reads"] < (1.2 if X.flags.f_contiguous else 5)
    support = coefs.any(axis=1)
    pulls = X.T @ (y[:, None] - X[:, support] @ coefs[support]) / ROWS / alphas
    assert abs(pulls).max() < 1 + 1e-6
    np.testing.assert_allclose(pulls[coefs != 0], np.sign(coefs[coefs != 0]), atol=1e-6)


@pytest.mark.skipif(not PROGRAM.exists(), reason="the command line is not built")
def test_the_command_line_maps_the_file(folder):
    command = f'ulimit -d {ALLOWANCE // 1024}; exec "$@"'
    options = "--target", folder / "y.npy", "--alpha", "0.2", "--threads", "1", "--profile"
    done = subprocess.run(
        ["sh", "-c", command, "sh", PROGRAM, "lasso", folder / "X.npy", "--json", *options],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    X, y = np.load(folder / "X.npy", mmap_mode="r"), np.load(folder / "y.npy")
    coef = pauca.Lasso(0.2, standardize=True).fit(X, y).coef_
    expected = {f"V{j + 1}": coef[j] for j in np.flatnonzero(coef)}
    assert json.loads(done.stdout)["coef"] == pytest.approx(expected, rel=1e-6)
    # The names of the columns take some of this small cap, so the shadow is not quite whole.
    assert 1 <= float(done.stderr.partition("reads ")[2]) < (2 if X.flags.f_contiguous else 5)
