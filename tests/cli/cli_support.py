"""Runs the program, writes tables for it, and checks its answers with NumPy and SciPy."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("PAUCA_PROGRAM", ROOT / "build" / "pauca")).resolve())
SANITIZED = os.environ.get("PAUCA_SANITIZED") == "1"


def run(*arguments, stdin=b"", **options):
    options.setdefault("stdout", subprocess.PIPE)
    command = [PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, stderr=subprocess.PIPE, timeout=60, **options)
    done.stdout, done.stderr = (done.stdout or b"").decode(), done.stderr.decode()
    # Sanitizers exit with 1 too, which must not pass for a refusal.
    assert "Sanitizer" not in done.stderr, done.stderr
    assert "runtime error" not in done.stderr, done.stderr
    return done


def on_table(command, table, *options, target="y"):
    """table is a path, or the text or bytes to pipe in."""
    if isinstance(table, Path):
        return run(command, table, "--target", target, *options)
    content = table.encode() if isinstance(table, str) else table
    return run(command, "-", "--target", target, *options, stdin=content)


lasso = partial(on_table, "lasso")


def parse_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def fit(table, *options, target="y", command="lasso", status=0):
    return parsed(on_table(command, table, "--json", *options, target=target), status)


def assert_refused(done, status, *phrases):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    assert done.stderr.startswith("pauca: error: ")
    for phrase in phrases:
        assert phrase in done.stderr


def problem(rows=40, columns=5, seed=0):
    """Names, X and y, with columns of different means and scales, and three that matter."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(rows, columns))
    y = 3 + Z[:, :3] @ [2, -1.5, 1] + rng.normal(size=rows)
    X = (Z + rng.normal(size=columns)) * rng.uniform(0.2, 20, size=columns)
    return [f"x{j}" for j in range(columns)], X, y


def as_csv(names, X, **more_columns):
    columns = [*X.T.tolist(), *more_columns.values()]
    lines = [[*names, *more_columns], *zip(*columns, strict=True)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def as_grid(values):
    """Numbers with no header. A vector becomes a column."""
    rows = np.reshape(values, (len(values), -1)).tolist()
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def run_on_files(folder, files, *arguments, **options):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return run(*arguments, cwd=folder, **options)


def parsed(done, status=0):
    assert done.returncode == status, done.stderr
    return parse_json(done.stdout)


def coefficients(result, names):
    assert set(result["coef"]) <= set(names)
    return np.array([result["coef"].get(name, 0.0) for name in names])


def assert_optimal(
    result, names, X, y, *, weights=None, keep=(), standardize=True, intercept=True, positive=False
):
    """The result meets the optimality conditions, and its objective is the one it reports."""
    alpha, l1_ratio = result["alpha"], result["l1_ratio"]
    v = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    scale = np.sqrt(v @ (X - v @ X) ** 2) if standardize else np.ones(len(names))
    penalty = alpha * np.array([name not in keep for name in names])
    w = coefficients(result, names)
    residual = y - result["intercept"] - X @ w
    u = w * scale

    pull = (v * residual) @ X / scale - penalty * (1 - l1_ratio) * u
    bound = penalty * l1_ratio
    slack = 1e-6 * np.std(y)
    np.testing.assert_allclose(pull[u != 0], (bound * np.sign(u))[u != 0], rtol=0, atol=slack)
    assert np.all(((pull if positive else abs(pull)) <= bound + slack)[u == 0])
    assert not positive or np.all(w >= 0)
    assert abs(v @ residual) < slack if intercept else result["intercept"] == 0

    objective = v @ residual**2 / 2 + penalty @ (l1_ratio * abs(u) + (1 - l1_ratio) * u**2 / 2)
    np.testing.assert_allclose(result["objective"], objective, rtol=1e-10)
    assert result["converged"] is True
    assert 0 <= result["gap"] <= 1e-8 * objective
    assert 0 not in result["coef"].values()


def lasso_minimum(A, b, alpha, positive=False):
    """The x that minimises |b - A x|^2 / 2 + alpha |x|_1, from its non-negative parts."""
    parts = A if positive else np.c_[A, -A]
    # The dual is a least-distance problem, which Lawson and Hanson reduce to this.
    system = np.vstack([-parts, b @ parts - alpha])
    u = nnls(system, np.r_[np.zeros(len(b)), 1], maxiter=100 * parts.shape[1])[0]
    x = u / (1 - system[-1] @ u)
    x = x if positive else np.subtract(*np.split(x, 2))
    assert_equiangular(A, b, x, alpha, positive=positive)
    return x


def greedy(A, b, count, bound=0.0):
    """Orthogonal matching pursuit by its definition: the coefficients, and the order of entry."""
    x, order = np.zeros(A.shape[1]), []
    while len(order) < count and np.linalg.norm(b - A @ x) > bound:
        order.append(int(np.argmax(abs((b - A @ x) @ A) / np.linalg.norm(A, axis=0))))
        x[order] = np.linalg.lstsq(A[:, order], b)[0]
    return x, order


def assert_equiangular(A, b, x, penalty, *, lasso=True, positive=False):
    """x lies on the path of the Lasso, or of least-angle regression, at this penalty."""
    pull, slack = (b - A @ x) @ A, 1e-10 * abs(b @ A).max()
    signs = np.sign(x if lasso else pull)
    np.testing.assert_allclose(pull[x != 0], penalty * signs[x != 0], rtol=0, atol=slack)
    assert np.all((pull if positive else abs(pull)) <= penalty + slack)
    assert not positive or np.all(x >= 0)
