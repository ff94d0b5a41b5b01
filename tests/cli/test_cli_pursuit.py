"""`pauca omp`, `lars` and `bpdn` give what NumPy does, and say how they ended."""

import re
from functools import partial

import numpy as np
import pytest
from cli_support import (
    ROOT,
    as_csv,
    assert_equiangular,
    assert_refused,
    coefficients,
    fit,
    greedy,
    on_table,
    problem,
)
from numpy.testing import assert_allclose

omp, lars, bpdn = (partial(fit, command=command) for command in ["omp", "lars", "bpdn"])

NAMES, X, Y = problem(40, 25)
TABLE = as_csv(NAMES, X, y=Y)
WORKED = "a,b,c,y\n1,0,2,1\n2,1,0,2\n0,1,1,3\n1,-1,0,4\n"
AS_IS = ["--no-intercept", "--no-standardize"]


def residual_norm(result):
    return np.linalg.norm(Y - result["intercept"] - X @ coefficients(result, NAMES))


def assert_on_path(result, penalty, *, intercept, standardize, **kind):
    scale = X.std(axis=0) if standardize else 1
    A, b = (X - intercept * X.mean(axis=0)) / scale, Y - intercept * Y.mean()
    x = coefficients(result, NAMES)
    assert_equiangular(A, b, x * scale, penalty, **kind)
    assert_allclose(result["intercept"], intercept * np.mean(Y - X @ x), 1e-10)
    assert_allclose(result["residual_norm"], residual_norm(result), 1e-10)


def test_worked_path():
    path = lars(WORKED, *AS_IS)["path"]
    assert_allclose([4 * knot["alpha"] for knot in path], [9, 3, 7 / 11, 0], 1e-14)
    expected = [[0, 0, 0], [1, 0, 0], [14 / 11, 0, 4 / 11], [98 / 71, -21 / 71, 36 / 71]]
    assert_allclose([coefficients(knot, "abc") for knot in path], expected, 1e-14)
    assert [knot["enters"] for knot in path] == [["a"], ["c"], ["b"], []]


def test_worked_points():
    result = lars(WORKED, *AS_IS, "--alpha", 0.25)
    assert_allclose(coefficients(result, "abc"), [16 / 13, 0, 4 / 13], 1e-14)
    result = bpdn(WORKED, "--max-residual", 4.5)
    assert_allclose(result["penalty"], np.sqrt(22.5), 1e-14)
    assert_allclose(coefficients(result, "abc"), [(9 - np.sqrt(22.5)) / 6, 0, 0], 1e-14)
    result = omp(WORKED, "--max-residual", 4.1, "--no-intercept")
    assert_allclose(coefficients(result, "abc"), [1.5, 0, 0], 1e-14)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("options", "count", "bound", "ending"),
    [
        ("", 2, 0, "nonzeros"),
        ("-k 6", 6, 0, "nonzeros"),
        ("-k6 --max-residual 0.1", 6, 0, "nonzeros"),
        ("--nonzeros 20 --max-residual 9", 20, 9, "residual"),
        ("--noise 1", 25, np.sqrt(40), "residual"),
        ("--max-residual 1e6", 0, 0, "residual"),
        ("--max-steps 4", 4, 0, "steps"),
    ],
)
def test_omp(options, count, bound, ending, intercept):
    result = omp(TABLE, *options.split(), *([] if intercept else ["--no-intercept"]))
    x, order = greedy(X - intercept * X.mean(axis=0), Y - intercept * Y.mean(), count, bound)
    assert_allclose(coefficients(result, NAMES), x, 1e-9)
    assert_allclose(result["intercept"], intercept * np.mean(Y - X @ x), 1e-9)
    assert_allclose(result["residual_norm"], residual_norm(result), 1e-10)
    assert [step["enters"] for step in result["path"]] == [[], *([NAMES[j]] for j in order)]
    assert (result["ending"], result["converged"]) == (ending, True)


def test_positive_omp_fits_its_columns_by_least_squares():
    x = coefficients(omp(TABLE, "-k", 4, "--positive"), NAMES)
    assert (x > 0).sum() == (x != 0).sum() == 4
    assert_allclose(x[x > 0], np.linalg.lstsq(np.c_[X[:, x > 0], np.ones(40)], Y)[0][:-1], 1e-9)


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ([], {}),
        (["--method", "lar"], {"lasso": False}),
        (["--positive"], {"positive": True}),
        (["--positive", "--method", "lar"], {"positive": True}),
        (["--no-standardize"], {"standardize": False}),
        (AS_IS, {"standardize": False, "intercept": False}),
    ],
)
def test_every_knot_is_on_the_path_and_lists_its_changes(options, model):
    result = lars(TABLE, *options)
    model = {"intercept": True, "standardize": True, **model}
    active = set()
    for knot in result["path"]:
        assert_on_path(knot, len(Y) * knot["alpha"], **model)
        assert set(knot["leaves"]) <= active
        active -= set(knot["leaves"])
        assert set(knot["coef"]) == active
        assert active.isdisjoint(knot["enters"])
        active |= set(knot["enters"])
    assert (result["alpha"], result["ending"], result["coef"]) == (0, "exhausted", knot["coef"])


@pytest.mark.parametrize("method", ["lasso", "lar"])
def test_diabetes_knots_are_those_of_r(method):
    folder = ROOT.parent / "shared" / "data"
    if not folder.exists():
        pytest.skip("the diabetes data are absent")
    expected = np.genfromtxt(folder / f"diabetes_{method}_path.csv", delimiter=",", names=True)
    names = expected.dtype.names[5:]
    path = lars(folder / "diabetes_std.csv", "--no-standardize", "--method", method)["path"]
    assert_allclose([442 * knot["alpha"] for knot in path], expected["lambda"], 1e-9)
    for knot, action in zip(path, expected["action"].astype(int), strict=True):
        assert knot["enters"] == ([names[action - 1]] if action > 0 else [])
        assert knot["leaves"] == ([names[-action - 1]] if action < 0 else [])


def test_columns_that_tie_enter_at_one_knot():
    table = "a,b,c,y\n1,0,0,2\n0,1,0,-2\n0,0,1,1\n0,0,0,5\n"
    assert [knot["enters"] for knot in lars(table, *AS_IS)["path"]] == [["a", "b"], ["c"], []]
    assert "a enters, b enters\n" in on_table("lars", table, *AS_IS).stdout


@pytest.mark.parametrize("alpha", [0.1, 0.007, 1e308])
def test_alpha_means_what_it_does_for_lasso(alpha):
    result, expected = lars(TABLE, "--alpha", alpha), fit(TABLE, "--alpha", min(alpha, 100))
    assert_allclose(coefficients(result, NAMES), coefficients(expected, NAMES), 1e-7)
    assert result["ending"] == "penalty"
    assert result["alpha"] == alpha or not result["coef"]


def test_other_limits_of_lars():
    result = lars(TABLE, "-k", 4)
    assert (len(result["coef"]), result["ending"]) == (4, "nonzeros")
    result = lars(TABLE, "--max-steps", 3)
    assert (len(result["path"]), result["ending"]) == (4, "steps")
    result = lars(TABLE, "--noise", 1.5)
    assert_allclose([residual_norm(result), result["max_residual"]], 1.5 * np.sqrt(40), 1e-10)


@pytest.mark.parametrize("options", ["", "--intercept", "--intercept --standardize", "--positive"])
def test_bpdn_is_the_lasso_whose_residual_is_the_bound(options):
    result = bpdn(TABLE, "--noise", 2.3, *options.split())
    model = {word: word in options for word in ["intercept", "standardize", "positive"]}
    assert_on_path(result, result["penalty"], **model)
    assert_allclose(result["residual_norm"], 2.3 * np.sqrt(40), 1e-10)
    scale = X.std(axis=0) if model["standardize"] else 1
    assert_allclose(result["objective"], abs(coefficients(result, NAMES) * scale).sum(), 1e-12)
    assert 0 <= result["gap"] <= 1e-9 * result["objective"]


@pytest.mark.parametrize("command", ["omp", "lars", "bpdn"])
def test_a_bound_of_zero_recovers_a_sparse_signal(command):
    A, x = np.random.default_rng(1).normal(size=(20, 25)), np.zeros(25)
    x[[3, 17]] = 2, -1
    table = as_csv(NAMES, A, y=A @ x, label=["text"] * 20)
    result = fit(table, "--max-residual", 0, "--ignore", "label", command=command)
    assert_allclose(coefficients(result, NAMES), x, 1e-10)
    assert (result["ending"], result["converged"]) == ("residual", True)


def test_infeasible_bound_is_bad_data_and_the_message_gives_the_least():
    done = on_table("bpdn", TABLE, "--max-residual", 1)
    assert_refused(done, 1, "standard input: ", "--max-residual 1 is infeasible", "(--noise ")
    assert "max_residual" not in done.stderr
    numbers = [float(text) for text in re.findall(r"\d+\.\d+", done.stderr)]
    assert pytest.approx(np.sqrt(np.linalg.lstsq(X, Y)[1][0]), rel=1e-5) in numbers


@pytest.mark.parametrize("command", ["omp", "lars"])
@pytest.mark.parametrize(
    ("options", "ending", "remedy"),
    [
        ("--max-residual 0", "exhausted", "raise --max-residual"),
        ("--noise 0.01", "exhausted", "raise --noise"),
        ("-k 9 --max-steps 2", "steps", "raise --max-steps"),
    ],
)
def test_unreached_limit_still_prints_the_result(command, options, ending, remedy):
    result = fit(TABLE, *options.split(), command=command, status=3)
    assert (result["ending"], result["converged"]) == (ending, False)
    done = on_table(command, TABLE, *options.split())
    assert (done.returncode, "NOT converged" in done.stdout) == (3, True)
    assert remedy in done.stderr


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (
            "lars --no-intercept --no-standardize --alpha 0.25",
            [
                "Lasso path for y: 2 of 3 variables chosen, from 4 rows",
                "Columns are taken as they are, and there is no intercept.",
                "0 2.25 5.47723 0 a enters",
                "1 0.75 4.24264 1 c enters",
                "a 1.23077",
                "ended at --alpha 0.25",
            ],
        ),
        ("lars", ["Columns are standardised for the fit, and there is an intercept."]),
        (
            "omp --no-intercept",
            ["1 4.06202 1 a enters", "a 1.5", "ended at the default limit of --nonzeros 1"],
        ),
        ("bpdn --max-residual 4.5", ["l1 norm 0.709431", "ended within --max-residual 4.5"]),
    ],
)
def test_table_for_people(arguments, lines):
    command, *options = arguments.split()
    done = on_table(command, WORKED, *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(lines) <= {" ".join(line.split()) for line in done.stdout.splitlines()}


def test_names_in_the_path_stay_text():
    table = WORKED.replace("a,", "\x1b[2J,")
    assert "\\x1B[2J enters" in on_table("lars", table, *AS_IS).stdout
    assert lars(table, *AS_IS)["path"][0]["enters"] == ["\x1b[2J"]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("omp -k 0", "--nonzeros must be a whole number of at least 1"),
        ("omp -k", "-k needs a value"),
        ("omp -k 4", "--nonzeros is 4, but standard input has only 3 predictors"),
        ("lars -k 4", "only 3 predictors"),
        ("omp --alpha 1", "unknown option --alpha"),
        ("omp --max-residual -1", "--max-residual"),
        ("omp --noise 1 --max-residual 0", "give one of them"),
        ("lars --method stagewise", "lasso|lar"),
        ("lars --max-steps 0", "--max-steps"),
        ("lars --ignore z", 'no column "z"'),
        ("bpdn", "needs --max-residual or --noise"),
        ("bpdn --noise nan", "--noise"),
        ("bpdn --noise 1 -k 2", "unknown option -k"),
    ],
)
def test_bad_usage(arguments, phrase):
    command, *options = arguments.split()
    assert_refused(on_table(command, WORKED, *options), 2, phrase)


def test_bpdn_says_so_when_it_cannot_prove_its_answer():
    """The second column is needed, but is within 5e-7 of the first."""
    table = "a,b,c,y\n1,1,0,1\n0,5e-7,1e-9,0.01\n"
    done = on_table("bpdn", table, "--max-residual", 0.001)
    assert done.returncode == 3
    assert "nearly dependent" in done.stderr
