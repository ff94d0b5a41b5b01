"""pauca lasso under mpirun, against the same command in one process."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from launch import mpirun, needs_mpirun
from scipy import sparse

PROGRAM = Path(os.environ.get("PAUCA_PROGRAM", "build/test/pauca")).resolve()

pytestmark = [
    needs_mpirun,
    pytest.mark.skipif(
        not PROGRAM.with_name("pauca_mpi.so").exists(), reason="pauca was not built with MPI"
    ),
]


def table(rows, cols):
    """y is the first column, and the last two are weights and groups."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, cols)) * (rng.random((rows, cols)) < 0.6)
    X[:, 0] = X[:, [1, cols // 2, cols - 3]] @ [2, -1, 1] + rng.normal(size=rows)
    X[:, -2:] = np.c_[0.5 + rng.random(rows), rng.integers(9, size=rows)]
    return X


def lasso(ranks, *arguments, folder):
    command = PROGRAM, "lasso", *map(str, arguments)
    if ranks > 1:
        return mpirun(ranks, *command, cwd=folder)
    return subprocess.run(command, capture_output=True, text=True, cwd=folder)


@pytest.mark.parametrize(
    ("ranks", "shape", "name", "options"),
    [
        (2, (50, 1500), "F.npy", ["--alpha", 0.2]),
        (3, (50, 300), "C.npy", ["--l1-ratio", 0.5, "--eps", 0.05]),
        (4, (200, 12), "C.npy", ["--weights", "V11", "--groups", "V12", "--keep", "V3"]),
        (3, (200, 12), "F.npy", ["--split", "columns", "--ignore", "V5", "--alpha", 0.1]),
        (4, (3, 9), "F.npy", ["--split", "rows", "--alpha", 0.1]),
        (2, (80, 30), "sparse.npz", ["--alpha", 0.1]),
        (3, (30, 80), "sparse.npz", ["--alpha", 0.1]),
    ],
)
def test_ranks_print_the_model_of_one_process_once(tmp_path, ranks, shape, name, options):
    X = table(*shape)
    if name == "sparse.npz":
        sparse.save_npz(tmp_path / name, sparse.csr_array(X))
    else:
        np.save(tmp_path / name, np.asarray(X, order=name[0]))
    arguments = name, "--target", "V1", "--json", "--tol", 1e-13, *options
    alone = json.loads(lasso(1, *arguments, folder=tmp_path).stdout)
    files = "-o", "model.json", "--report", "report.html"
    done = lasso(ranks, *arguments, *files, "--profile", folder=tmp_path)
    assert done.returncode == 0, done.stderr
    together = json.loads(done.stdout)
    for key in "coef", "intercept", "alpha", "objective":
        assert together[key] == pytest.approx(alone[key], rel=1e-6)
    assert done.stderr.count("exchanges") == 1
    assert {path.name for path in tmp_path.iterdir()} == {name, "model.json", "report.html"}


def assert_one_error(done, status, words):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    assert done.stderr.count("pauca: error: ") == 1, done.stderr
    assert words in done.stderr


def test_errors_are_given_once(tmp_path):
    X = table(20, 60)
    X[7, 55] = np.nan
    np.save(tmp_path / "X.npy", X)
    assert_one_error(lasso(3, "X.npy", "--target", "V1", folder=tmp_path), 1, "row 8, column 56")
    assert_one_error(lasso(2, "X.npy", "--alhpa", 1, folder=tmp_path), 2, "--alhpa")


@pytest.mark.parametrize(
    ("other", "words"),
    [("absent.npy", "on rank 1: cannot open absent.npy"), ("Z.npy", "not the data that rank 0")],
)
def test_one_rank_with_another_file_stops_all(tmp_path, other, words):
    np.save(tmp_path / "X.npy", table(60, 20))
    np.save(tmp_path / "Z.npy", table(60, 20) + 1)
    first, second = ((PROGRAM, "lasso", name, "--target", "V1") for name in ("X.npy", other))
    assert_one_error(mpirun(1, *first, ":", "-n", 1, *second, cwd=tmp_path), 1, words)


def test_the_program_does_not_link_mpi():
    assert "libmpi" not in subprocess.check_output(["ldd", PROGRAM], text=True)
