"""`pauca eig`, `pca`, `fda` and `cca`, against enumeration in NumPy."""

import io
import re
from itertools import combinations

import numpy as np
import pytest
from cli_support import as_csv, assert_refused, coefficients, parse_json, problem, run
from numpy.testing import assert_allclose
from scipy.linalg import eigvalsh

NAMES, X, Y = problem(50, 8)
X[:, 5] += X[:, 1]
S = np.cov(X.T)
C = 0.5 ** abs(np.arange(8)[:, None] - np.arange(8))
CLASSES = np.array(["low", "mid", "top"])[np.digitize(Y, np.quantile(Y, [0.3, 0.7]))]


def best(A, C, k, which=-1):
    values = [eigvalsh(A[np.ix_(J, J)], C[np.ix_(J, J)])[which] for J in combinations(range(8), k)]
    return max(values) if which else min(values)


@pytest.fixture
def files(tmp_path):
    texts = {
        "A": as_csv(NAMES, S),
        "C": as_csv(NAMES, C),
        "data": as_csv(NAMES, X),
        "labelled": as_csv(NAMES, X, kind=CLASSES),
        "left": as_csv(NAMES[:5], X[:, :5], id=[f"s{i}" for i in range(50)]),
        "right": as_csv(NAMES[5:], X[:, 5:], id=[f"s{i}" for i in range(50)]),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def solve(files, *arguments, status=0):
    done = run(*arguments, "--json", cwd=files)
    assert done.returncode == status, done.stderr
    return parse_json(done.stdout)


@pytest.mark.parametrize("which", [-1, 0])
def test_eig(files, which):
    smallest = [] if which else ["--smallest"]
    result = solve(files, "eig", "A", "--denominator", "C", "-k", "5,1:3:2,7-8", *smallest)
    assert [vector["nonzeros"] for vector in result["vectors"]] == [5, 1, 3, 7, 8]
    for vector in result["vectors"]:
        x = coefficients(vector, NAMES)
        found = [vector["value"], vector["bound"], x @ S @ x]
        assert_allclose(found, best(S, C, vector["nonzeros"], which))
        assert vector["optimal"] is True


@pytest.mark.parametrize(
    "options",
    [
        ["--method", "DEC-B", "--random-indices", 8, "--swap-indices", 0, "--seed", 3],
        ["--method", "qmm", "--surrogate", "l0", "--tight-bound"],
        ["--method", "tpm", "--positive"],
    ],
)
def test_methods(files, options):
    result = solve(files, "eig", "A", "-k", 3, *options)
    (vector,) = result["vectors"]
    x = coefficients(vector, NAMES)
    assert result["method"] == options[1].lower()
    assert_allclose(x @ S @ x, vector["value"])
    assert 0.9 * best(S, np.eye(8), 3) < vector["value"] <= vector["bound"]
    assert "--positive" not in options or x.min() == 0


def test_a_matrix_as_r_or_pandas_writes_it(files):
    rows = [";".join([f'"{name}"', *map(str, row)]) for name, row in zip(NAMES, S, strict=True)]
    (files / "named").write_text("\r\n".join([";".join(['""', *NAMES]), *rows]).replace(".", ","))
    assert solve(files, "eig", "named", "-k", 3) == solve(files, "eig", "A", "-k", 3)


@pytest.mark.parametrize("standardize", [False, True])
def test_pca_and_its_scores(files, standardize):
    options = ["-k", 3, "--components", 2, "--scores", "out", *["--standardize"] * standardize]
    result = solve(files, "pca", "data", *options)
    Z = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if standardize else 1)
    W = np.array([coefficients(vector, NAMES) for vector in result["vectors"]]).T
    variances = [vector["explained_variance"] for vector in result["vectors"]]
    assert_allclose(variances[0], best(np.cov(Z.T), np.eye(8), 3))
    assert_allclose(variances, (Z @ np.linalg.qr(W).Q).var(axis=0, ddof=1))
    assert (files / "out").read_text().startswith("score1,score2\n")
    assert_allclose(np.loadtxt(files / "out", delimiter=",", skiprows=1), Z @ W, atol=1e-12)


def test_fda(files):
    result = solve(files, "fda", "labelled", "--target", "kind", "-k", 3)
    groups = [X[label == CLASSES] for label in result["classes"]]
    between = 4 * np.cov([group.mean(axis=0) for group in groups], rowvar=False)
    within = sum(np.cov(group.T) for group in groups)
    assert len(result["vectors"]) == 2
    assert_allclose(result["vectors"][0]["fisher_ratio"], best(between, within, 3))

    # The rule is linear discriminant analysis of the scores.
    W = np.array([coefficients(vector, NAMES) for vector in result["vectors"]]).T
    means = np.array([group.mean(axis=0) for group in groups]) @ W
    pooled = sum((len(group) - 1) * W.T @ np.cov(group.T) @ W for group in groups) / 47
    pull = np.linalg.solve(pooled, means.T)
    expected = X @ W @ pull - np.diag(means @ pull) / 2 + np.log([len(group) for group in groups])
    rules = result["classes"].values()
    odds = np.array([X @ coefficients(rule, NAMES) + rule["intercept"] for rule in rules]).T
    assert_allclose(np.diff(odds), np.diff(expected), atol=1e-6)


def test_cca(files):
    options = ["cca", "left", "right", "--ignore", "id", "-k", 3, "--y-nonzeros", 1]
    (vector,) = solve(files, *options)["vectors"]
    assert (len(vector["coef"]), list(vector["y_coef"])) == (3, ["x5"])
    scores = run(*options, "--scores", "-", cwd=files).stdout
    u, v = np.loadtxt(io.StringIO(scores), delimiter=",", skiprows=1, usecols=(1, 2)).T
    assert scores.startswith("name,x1,y1\ns0,")
    assert_allclose(u, (X - X.mean(axis=0)) @ coefficients(vector, NAMES), atol=1e-12)
    assert_allclose(np.corrcoef(u, v)[0, 1], vector["correlation"])


def test_tables(files):
    table = run("eig", "A", "-k", "1:3", cwd=files).stdout
    assert re.search(rf"^ +2 +{best(S, np.eye(8), 2):.6g} +proved  x1, x5$", table, re.M)
    table = run("pca", "data", "-k", 2, cwd=files).stdout
    assert f"{100 * best(S, np.eye(8), 2) / np.trace(S):.1f}% of the total" in table
    assert "proved the best" in table
    table = run("fda", "labelled", "--target", "kind", "-k", 2, cwd=files).stdout
    assert "3 classes of kind" in table
    assert "Discriminant 2" in table
    table = run("cca", "left", "right", "--ignore", "id", "-k", 2, cwd=files).stdout
    assert re.search(r"in X:.* x1 .*in Y:.* x5 ", table, re.S)


def test_exact_without_a_proof_says_so(files):
    noise = np.random.default_rng(0).normal(size=(60, 60))
    np.savetxt(files / "noise", noise + noise.T)
    options = ["-k", 12, "--method", "exact", "--max-work", 100]
    (vector,) = solve(files, "eig", "noise", *options, status=3)["vectors"]
    assert vector["optimal"] is False
    assert vector["value"] < vector["bound"]


def test_a_singular_denominator_is_noted(files):
    (files / "C").write_text(as_csv(NAMES, np.cov(X[:5].T)))
    done = run("eig", "A", "--denominator", "C", "-k", 2, cwd=files)
    assert (done.returncode, "C is singular" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("eig A", "needs --nonzeros"),
        *((f"eig A -k {k}", "--nonzeros must be") for k in (0, -2, 2.5, "3:1", "1:5:0", "2,", "x")),
        ("eig A -k 1:99999999999", "at most 10000"),
        ("eig A -k 2 --swap-indices 3", "even number"),
        ("eig A -k 2 --denominator C --method tpm", "needs a diagonal C"),
        ("eig - -k 2 --denominator -", "both be standard input"),
        ("pca data -k 1:3 --components 2", "contradicts --components"),
        ("pca data -k 2 --components 9", "the most is 8"),
        ("pca data -k 2 --scores data", "--scores"),
        ("pca data -k 2 --scores - --json", "share standard output"),
        ("fda labelled -k 2", "needs --target"),
        ("cca data -k 2", "two data files"),
        ("cca data data -k 1", "at least 2 non-zeros"),
    ],
)
def test_bad_usage(files, arguments, phrase):
    assert_refused(run(*arguments.split(), cwd=files), 2, phrase)


@pytest.mark.parametrize(
    ("arguments", "text", "phrase"),
    [
        ("eig bad", as_csv(NAMES, X), "use pauca pca"),
        ("eig bad", as_csv(NAMES, np.triu(S)), "bad: A is not symmetric"),
        ("eig A --denominator bad", as_csv(NAMES, 2 * np.eye(8) - C), "bad: C is indefinite"),
        ("eig A --denominator bad", as_csv(NAMES[:3], C[:3, :3]), "A has 8 rows, but bad has 3"),
        ("eig A --denominator bad", as_csv(NAMES[::-1], C), '"x0" in another place'),
        ("cca data bad", as_csv(NAMES, X[1:]), "data has 50 rows, but bad has 49"),
        ("fda bad --target kind", as_csv(NAMES, X, kind=["a"] * 50), "1 class"),
    ],
    ids=range(7),
)
def test_bad_data(files, arguments, text, phrase):
    (files / "bad").write_text(text)
    assert_refused(run(*arguments.split(), "-k", 2, cwd=files), 1, phrase)
