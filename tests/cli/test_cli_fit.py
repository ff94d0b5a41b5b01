"""Each option reaches the model, and the output reports it."""

import numpy as np
import pytest
from cli_support import as_csv, assert_optimal, coefficients, fit, lasso, parse_json, problem

NAMES, X, Y = problem()
TABLE = as_csv(NAMES, X, y=Y)


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ([], {}),
        (["--solver", "cd", "--tol", "1e-14"], {}),
        (["--no-standardize"], {"standardize": False}),
        (["--no-intercept", "--no-standardize"], {"intercept": False, "standardize": False}),
        (["--positive"], {"positive": True}),
        (["--keep", "x3, X4"], {"keep": ["x3", "x4"]}),
        (["--keep", "x3", "--keep=x1"], {"keep": ["x3", "x1"]}),
    ],
)
@pytest.mark.parametrize("l1_ratio", [1, 0.4])
def test_fit_is_optimal(options, model, l1_ratio):
    result = fit(TABLE, "--alpha", 0.3, "--l1-ratio", l1_ratio, *options)
    assert (result["alpha"], result["l1_ratio"]) == (0.3, l1_ratio)
    assert_optimal(result, NAMES, X, Y, **model)


@pytest.mark.parametrize(
    "solver", ["lars", "irls", "ista", "FISTA", "pl-admm", "dl-admm", "fft", "fft-lifted"]
)
def test_other_solvers(solver):
    assert_optimal(fit(TABLE, "--alpha", 0.3, "--solver", solver, "--tol", 1e-13), NAMES, X, Y)


def test_weights_and_ignored_columns_are_not_predictors():
    weights = np.arange(len(Y)) % 4 / 2
    table = as_csv(NAMES, X, w=weights, y=Y, leak=Y, city=["Oslo"] * len(Y))
    result = fit(table, "--alpha", 0.1, "--weights", "w", "--ignore", "leak,city")
    assert (result["rows"], result["predictors"]) == X.shape
    assert_optimal(result, NAMES, X, Y, weights=weights)


def test_alpha_zero_is_least_squares():
    result = fit(TABLE, "--alpha", 0)
    expected = np.linalg.lstsq(np.c_[X, np.ones(len(Y))], Y)[0]
    np.testing.assert_allclose([*coefficients(result, NAMES), result["intercept"]], expected, 1e-8)


def test_large_alpha_chooses_nothing():
    result = fit(TABLE, "--alpha", 1e6)
    assert result["coef"] == {}
    assert result["intercept"] == pytest.approx(Y.mean(), rel=1e-14)


@pytest.mark.parametrize("alpha", [0.1 + 0.2, 1 / 3, 2.0, 1e22, 1.2345678901234567e-5])
def test_json_numbers_round_trip(alpha):
    reported = fit(TABLE, "--alpha", alpha)["alpha"]
    assert (type(reported), reported) == (float, alpha)


def test_names_stay_text():
    names = ['say "hi"', "back\\slash", "two\nlines", "\x1b[2J\x9b\x00", "größe, 身長 %s"]
    table = as_csv(['"' + name.replace('"', '""') + '"' for name in names], X, y=Y)
    assert_optimal(fit(table, "--alpha", 0.001, "--keep", names[4]), names, X, Y, keep=names[4:])
    for options in [[], ["--json"]]:
        shown = lasso(table, "--alpha", 0.001, *options).stdout
        assert names[4] in shown
        assert shown.replace("\n", "").isprintable()


def test_table_shows_what_json_holds():
    result, done = fit(TABLE, "--rule", "1se"), lasso(TABLE, "--rule", "1se")
    lines = [line.split() for line in done.stdout.splitlines()]
    shown = {words[0]: words[1] for words in lines if words}
    expected = {**result["coef"], "(intercept)": result["intercept"], "alpha": result["alpha"]}
    assert {name: shown[name] for name in expected} == {k: f"{v:.6g}" for k, v in expected.items()}
    assert set(shown) & set(NAMES) == set(result["coef"]) != set(NAMES)
    assert f"{result['cv']['error']:.6g}" in done.stdout
    assert "one-standard-error rule in 5-fold" in done.stdout
    assert "two classes" not in done.stdout


@pytest.mark.parametrize("flip", [False, True])
def test_two_labels_are_coded_in_alphabetical_order(flip):
    ill = (np.median(Y) < Y) ^ flip
    labels = np.where(ill, "yes", "no")
    labels[-1] = labels[-1].upper()
    table = as_csv(NAMES, X, y=labels)
    result = fit(table, "--alpha", 0.02)
    assert_optimal(result, NAMES, X, ill.astype(float))
    assert result["classes"] == {
        "fit": "least squares",
        "low": {"label": "no", "value": 0},
        "high": {"label": "yes", "value": 1},
    }
    assert '"no" = 0 and "yes" = 1, fitted by least squares' in lasso(table).stdout


def test_two_numbers_keep_their_values():
    y = np.where(np.median(Y) < Y, 1.0, -1.0)
    table = as_csv(NAMES, X, y=y)
    assert_optimal(fit(table, "--alpha", 0.02), NAMES, X, y)
    assert "two classes, -1 and 1, fitted by least squares" in lasso(table).stdout


def held_out_errors(groups, alpha):
    """Of plain coordinate descent, standardised on each fold's training rows."""
    errors = []
    for group in np.unique(groups):
        train = groups != group
        Z = (X - X[train].mean(0)) / X[train].std(0)
        target = Y - Y[train].mean()
        gram, pull = Z[train].T @ Z[train] / train.sum(), Z[train].T @ target[train] / train.sum()
        w = np.zeros(X.shape[1])
        for j in list(range(len(w))) * 100:
            free = pull[j] - gram[j] @ w + w[j]
            w[j] = np.sign(free) * max(abs(free) - alpha, 0)
        errors.append(np.mean((target - Z @ w)[~train] ** 2))
    return errors


@pytest.mark.parametrize("rule", ["min", "1se"])
@pytest.mark.parametrize("labels", [["north", "south", "east", "west"], [7, -1, 2.5, 10**18]])
def test_cross_validation_by_groups(rule, labels):
    groups = np.arange(len(Y)) % 4
    table = as_csv(NAMES, X, y=Y, site=[str(labels[g]) for g in groups])
    options = ["--groups", "site", "--folds", 4, "--n-alphas", 12, "--eps", 0.01, "--rule", rule]
    result = fit(table, *options)

    largest = abs((X - X.mean(0)).T @ Y / X.std(0)).max() / len(Y)
    alphas = largest * np.geomspace(1, 0.01, 12)
    errors = np.array([held_out_errors(groups, alpha) for alpha in alphas])
    mean, standard_error = errors.mean(1), errors.std(1, ddof=1) / 2
    best = mean.argmin()
    if rule == "1se":
        best = np.argmax(mean <= mean[best] + standard_error[best])
    assert result["alpha"] == pytest.approx(alphas[best], rel=1e-9)
    assert result["cv"]["error"] == pytest.approx(mean[best], rel=1e-6)
    assert result["cv"]["standard_error"] == pytest.approx(standard_error[best], rel=1e-6)
    assert_optimal(result, NAMES, X, Y)


def test_spellings_of_one_group_share_a_fold():
    def by(*labels):
        return fit(as_csv(NAMES, X, y=Y, g=labels * 5), "--groups", "g", "--folds", 4)

    assert by("1", "10", "a", "é", "1.0", "10.00", "A", "É") == by(*"wxyz", *"wxyz")


def test_folds_follow_the_seed_and_not_the_threads():
    default = fit(TABLE)
    assert_optimal(default, NAMES, X, Y)
    assert fit(TABLE, "--seed", 0, "--threads", 1) == default
    assert fit(TABLE, "--seed", 2**64 - 1)["cv"]["error"] != default["cv"]["error"]


def test_best_alpha_at_the_edge_gets_a_warning_with_a_remedy():
    done = lasso(TABLE, "--eps", 0.5, "--json")
    assert (done.returncode, parse_json(done.stdout)["cv"]["at_edge"]) == (0, True)
    assert "smallest alpha, the edge of the grid" in done.stderr
    assert "--eps 0.005" in done.stderr


def test_an_empty_model_gets_a_note():
    # The slope has opposite signs in the two groups, so any slope learnt from one hurts the other.
    x, group = np.tile(np.arange(10.0) ** 2, 2), np.repeat([0, 1], 10)
    table = as_csv(["x"], x[:, None], y=(x - x.mean()) * (1 - 3 * group), g=group)
    done = lasso(table, "--groups", "g", "--folds", 2)
    assert "0 of 1 variable chosen" in done.stdout
    assert "largest alpha was chosen" in done.stderr


@pytest.mark.parametrize("choice", [["--alpha", 1e-4], []])
def test_no_convergence_exits_with_3_and_still_prints(choice):
    names, wide, y = problem(30, 200)
    table = as_csv(names, wide + 30 * wide[:, :1], y=y)
    done = lasso(table, *choice, "--solver", "cd", "--max-iter", 1, "--json")
    assert done.returncode == 3
    assert parse_json(done.stdout)["converged"] is False
    assert "did not converge" in done.stderr
    assert "--max-iter" in done.stderr
