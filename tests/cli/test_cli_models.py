"""Saved models, through both of their readers: `pauca predict` and `pauca.load`."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cli_support import assert_refused, coefficients, parse_json, parsed, problem, run
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import ConvergenceWarning

import pauca

SAMPLES = Path(__file__).parent / "models"
NAMES, X, Y = problem(60, 6)
FRAME = pd.DataFrame(X, columns=NAMES)
TRAINING = FRAME.assign(y=Y)
NEW = pd.DataFrame(problem(9, 6, seed=1)[1], columns=NAMES)
SITES = np.array(["east", "North", "Zürich, ZH"])


def as_bytes(frame, **options):
    return frame.to_csv(index=False, **options).encode()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def save(path):
    """Fits, and returns what --json prints."""

    def save(command, frame=TRAINING, status=0, **layout):
        name, *options = command.split()
        data = as_bytes(frame, **layout)
        return parsed(run(name, "-", *options, "--json", "-o", path, stdin=data), status)

    return save


def predict(path, frame, *options, **layout):
    done = run("predict", path, "-", *options, stdin=as_bytes(frame, **layout))
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def assert_predicts(path, frame, expected):
    assert_allclose(predict(path, frame)["prediction"], expected, rtol=1e-12, atol=1e-12)
    assert_allclose(pauca.load(path).predict(frame), expected, rtol=1e-12, atol=1e-12)


def assert_both_refuse(path, frame, *phrases):
    assert_refused(run("predict", path, "-", stdin=as_bytes(frame)), 1, *phrases)
    with pytest.raises(ValueError) as caught:  # noqa: PT011
        pauca.load(path).predict(frame)
    for phrase in phrases:
        assert phrase in str(caught.value)


@pytest.mark.parametrize(
    "command", ["lasso", "lasso --alpha 1e9", "lars -k 3", "omp -k 2", "bpdn --noise 2 --intercept"]
)
def test_a_regression_is_saved_exactly_and_applied_by_name(save, path, command):
    result = save(f"{command} --target y")
    saved = parse_json(path.read_text())
    assert (saved["format"], saved["version"], saved["loss"]) == ("pauca-model", 1, "squared")
    assert saved["command"] == command.split()[0]
    result.pop("path", None)
    assert result.items() <= saved.items()

    coef = coefficients(result, NAMES)
    expected = NEW.to_numpy() @ coef + result["intercept"]
    shuffled = NEW[NAMES[::-1]].rename(columns=str.upper).assign(note="any text", y=np.nan)
    assert_predicts(path, shuffled, expected)
    assert_predicts(path, NEW[list(result["coef"]) or ["x5"]], expected)
    model = pauca.load(path)
    assert (model.coef_.tolist(), model.intercept_) == (coef.tolist(), result["intercept"])


@pytest.mark.parametrize("header", [True, False])
def test_columns_without_names_are_matched_by_position(save, path, header):
    training = pd.concat([FRAME[NAMES[:2]], TRAINING["y"], FRAME[NAMES[2:]]], axis=1)
    result = save(f"omp -k 3 --target {'y' if header else 3}", training, header=header)
    names = NAMES if header else [f"V{j}" for j in (1, 2, 4, 5, 6, 7)]
    expected = X @ coefficients(result, names) + result["intercept"]
    model = pauca.load(path)
    for frame in FRAME, training:
        assert_allclose(predict(path, frame, header=False)["prediction"], expected, rtol=1e-12)
        for form in np.asarray, sparse.csr_array, sparse.coo_matrix, pd.DataFrame, list:
            assert_allclose(model.predict(form(frame.to_numpy())), expected, rtol=1e-12)
    assert_refused(run("predict", path, "-", stdin=as_bytes(FRAME[NAMES[:4]], header=False)), 1)
    with pytest.raises(ValueError, match="X has 4 columns, but the fit had 6 predictors"):
        model.predict(X[:, :4])


@pytest.mark.parametrize("width", [2, 6, 8])
def test_libsvm_data_may_be_of_another_width(path, width):
    training, new = path.with_name("training.svm"), path.with_name("new.svm")
    dump_svmlight_file(X, Y, str(training), zero_based=False)
    result = parsed(run("omp", training, "-k", 3, "--json", "-o", path))
    samples = np.c_[X, X][:, :width]
    dump_svmlight_file(samples, Y, str(new), zero_based=False)
    coef = coefficients(result, [f"V{j}" for j in range(1, 9)])
    expected = samples @ coef[:width] + result["intercept"]
    assert_allclose(parsed(run("predict", path, new, "--json"))["prediction"], expected, rtol=1e-12)
    assert_allclose(pauca.load(path).predict(sparse.csr_array(samples)), expected, rtol=1e-12)


@pytest.mark.parametrize("command", ["lasso --alpha 0.1", "omp -k 3"])
def test_a_mapped_array_with_columns_left_out(path, command):
    table = np.c_[X[:, :1], Y, np.full(60, np.nan), X[:, 1:]]
    np.save(array := path.with_name("data.npy"), table)
    name, *options = command.split()
    options += ["--target", 2, "--ignore", 3, "-o", path, "--report", path.with_name("page.html")]
    result = parsed(run(name, array, *options, "--json"))
    expected = X @ coefficients(result, [f"V{j}" for j in (1, 4, 5, 6, 7, 8)]) + result["intercept"]
    assert np.std(expected - Y) < 1.5
    assert_allclose(parsed(run("predict", path, array, "--json"))["prediction"], expected, 1e-12)
    for samples in table, X:
        assert_allclose(pauca.load(path).predict(samples), expected, rtol=1e-12)


def test_text_columns_are_encoded_as_for_the_fit(save, path):
    site = np.arange(60) % 3
    result = save("lasso --alpha 0.01 --target y", FRAME.assign(site=SITES[site], y=Y + 5 * site))
    effects = np.array([result["coef"].get(f"site={name}", 0) for name in SITES])
    assert_allclose(np.diff(effects), 5, atol=1)
    numeric = NEW.to_numpy() @ [result["coef"].get(name, 0) for name in NAMES] + result["intercept"]

    new = NEW.assign(site=[" north", "ZÜRICH, zh", "North"] * 3)  # the first level is absent
    expected = numeric + effects[[1, 2, 1] * 3]
    assert_predicts(path, new, expected)
    model = pauca.load(path)
    columns = new.to_dict("list")
    for form in new.to_numpy(), new.astype({"site": "category"}), columns, new.to_records():
        assert_allclose(model.predict(form), expected, rtol=1e-12)
    assert_both_refuse(path, NEW.assign(site=["east"] * 8 + ["west"]), "site", "west")
    assert not hasattr(model, "coef_")


def test_levels_that_are_numbers_match_however_they_are_written(save, path):
    batch = np.arange(60) % 3 + 7
    training = FRAME.assign(batch=batch, y=Y + 9 * (batch == 8))
    save("lasso --alpha 0.1 --target y --categorical batch", training)
    expected = predict(path, training)["prediction"]
    assert np.std(expected - training["y"]) < 1.5
    for written in batch, batch.astype(float), [f"+{number}" for number in batch]:
        assert_predicts(path, FRAME.assign(batch=written), expected)


def test_missing_values_follow_the_fit(save, path):
    holed = NEW.assign(x0=[1, np.nan, *range(7)])
    save("omp -k 3 --target y")
    assert_both_refuse(path, holed, "x0", "missing")
    assert_both_refuse(path, NEW.assign(x0=np.inf), "x0", "infinit")
    kept = predict(path, holed, "--missing", "drop")
    assert kept["row"].tolist() == [0, *range(2, 9)]
    assert_allclose(kept["prediction"], pauca.load(path).predict(holed.dropna()), rtol=1e-12)

    training = TRAINING.assign(x0=np.r_[np.nan, X[1:, 0]])
    result = save("omp -k 3 --target y --missing mean", training)
    filled = holed.fillna(X[1:, 0].mean()).to_numpy()
    assert_predicts(path, holed, filled @ coefficients(result, NAMES) + result["intercept"])


def test_an_absent_or_spoiled_column_is_named(save, path):
    save("omp -k 3 --target y")
    assert_both_refuse(path, NEW.drop(columns="x1"), "x1", "no column")
    assert_both_refuse(path, NEW.assign(x1=[*range(8), "high"]), "x1", "high")


@pytest.mark.parametrize("labels", [("ill", "well"), (-1, 1)])
def test_two_classes_are_predicted_as_the_nearer(save, path, labels):
    truth = np.array(labels)[(np.median(Y) < Y).astype(int)]
    result = save("lasso --alpha 0.01 --target y", FRAME.assign(y=truth))
    values = X @ coefficients(result, NAMES) + result["intercept"]
    expected = np.array(labels)[(values > (0.5 if "ill" in labels else 0)).astype(int)]
    assert_predicts(path, FRAME, values)
    assert predict(path, FRAME)["class"].tolist() == expected.tolist()
    assert pauca.load(path).classify(FRAME).tolist() == expected.tolist()
    done = run("predict", path, "-", "--target", "y", stdin=as_bytes(FRAME.assign(y=truth)))
    assert f"{np.sum(expected == truth)} of 60 right" in done.stderr


def test_known_values_give_the_error(save, path):
    save("omp -k 3 --target y")
    error = np.mean((pauca.load(path).predict(X) - Y) ** 2)
    done = run("predict", path, "-", "--target", "y", "--json", stdin=as_bytes(TRAINING))
    assert f"error {error:.6g} over 60 rows, and R^2 {1 - error / Y.var():.4f}" in done.stderr
    assert parsed(done) == predict(path, FRAME).to_dict("list")
    assert_refused(run("predict", path, "-", "--target", "z", stdin=as_bytes(TRAINING)), 2, '"z"')


@pytest.mark.parametrize("options", ["-k 3 --components 2 --standardize", "-k 2,4"])
def test_components_give_the_scores_of_their_fit(save, path, options):
    scores = path.with_name("scores.csv")
    save(f"pca {options} --scores {scores}", FRAME)
    expected = pd.read_csv(scores)
    pd.testing.assert_frame_equal(predict(path, FRAME[NAMES[::-1]]), expected, rtol=1e-9)
    assert_allclose(pauca.load(path).transform(X), expected, rtol=1e-9)
    assert_refused(run("predict", path, "-", "--view", "y"), 2, "needs a model from pauca cca")
    with pytest.raises(TypeError, match="call transform"):
        pauca.load(path).predict(X)


@pytest.mark.parametrize("labels", [["=1+1", "b", "c"], [2, 10, 30]])
def test_discriminants_classify_as_the_estimator_does(save, path, labels):
    classes = np.array(labels)[np.argsort(np.argsort(Y)) // 20]
    save("fda -k 3 --target y", FRAME.assign(y=classes))
    expected = pauca.SparseFDA(n_nonzero=3).fit(X, classes).predict(NEW.to_numpy())
    assert pauca.load(path).predict(NEW).tolist() == expected.tolist()
    as_text = ["'=1+1" if label == "=1+1" else label for label in expected.tolist()]
    assert predict(path, NEW)["class"].tolist() == as_text


def test_each_view_of_a_canonical_pair(save, path):
    second, scores = path.with_name("second.csv"), path.with_name("scores.csv")
    other = pd.DataFrame({"x0": Y, "b": X[:, 4] + Y, "c": Y**2})
    other.to_csv(second, index=False)
    save(f"cca {second} -k 4 --components 2 --scores {scores}", FRAME)
    for view, frame in {"x": FRAME, "y": other}.items():
        expected = pd.read_csv(scores)[[f"{view}1", f"{view}2"]]
        pd.testing.assert_frame_equal(predict(path, frame, "--view", view), expected, rtol=1e-9)
        assert_allclose(pauca.load(path).transform(frame, view), expected, rtol=1e-9)


def test_a_fit_that_did_not_converge_says_so_when_applied(save, path):
    save("lasso --alpha 0.01 --solver ista --max-iter 1 --target y", status=3)
    assert "did not converge" in run("predict", path, "-", stdin=as_bytes(NEW)).stderr
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        pauca.load(path)


def test_files_of_version_1_stay_readable():
    new = pd.DataFrame({"age": [30, None], "site": ["Zürich", "east"], "dose": [10, 1]})
    assert_predicts(SAMPLES / "version1.json", new, [4.8, 4.8])
    model = pauca.load(SAMPLES / "version1.json")
    assert model.coef["dose"] == 0.1 + 0.2
    for row in [10, "north", 7, 30], ["id", 10, "north", 7, 30], ["id", 10, 0, "north", 7, 30]:
        assert_allclose(model.predict([row]), 8.55)

    new = pd.DataFrame({"a": [1, 0], "c": [1, 3]})
    expected = {"score1": [1.5, -2.5], "class": ["high", "low"]}
    assert predict(SAMPLES / "version1_fda.json", new).to_dict("list") == expected
    assert pauca.load(SAMPLES / "version1_fda.json").predict(new).tolist() == expected["class"]


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ('"version": 1', '"version": 2', "format version 2"),
        ('"squared"', '"logistic"', "logistic"),
        ('"pauca-model"', '"other"', "is not a model"),
        ("{", "a,b\n1,2\n{", "is not a model"),
        ("    ]\n", "", "damaged or cut short"),
        ("4.0", "[" * 100_000, "damaged or cut short"),
        ("4.0", "1e999", "finite number"),
        ("4.0", "true", "finite number"),
        ("-2.5", '"-2.5"', "finite number"),
        ('"dose": 0', '"dosage": 0', "among the variables"),
        ('"level": 2', '"level": 3', "from 0 to 2"),
        ('"position": 5', '"position": 6', "from 0 to 5"),
        ('"predictor": 3', '"predictor": -1', "from 0 to 3"),
        ('[{"name": "dose"}]', '[{"name": "age"}]', "only one variable"),
        ('"east"', "7", "levels"),
        ('"input"', '"inputs"', "input"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_refused(path, old, new, phrase):
    path.write_text((SAMPLES / "version1.json").read_text().replace(old, new, 1))
    assert_both_refuse(path, NEW, "model.json", phrase)


def test_a_file_saved_again_by_an_editor_or_with_new_members_is_the_same(path):
    document = json.loads((SAMPLES / "version1.json").read_text()) | {"later": [1]}
    text = json.dumps(document, indent="\t", sort_keys=True).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert_predicts(path, pd.DataFrame({"age": [30], "site": ["Zürich"], "dose": [10]}), [4.8])


def test_a_model_passes_through_a_pipe_and_is_never_overwritten(path):
    data = path.with_name("data.csv")
    TRAINING.to_csv(data, index=False)
    path.write_text(model := run("omp", data, "--target", "y", "-o", "-").stdout)
    piped = run("predict", "-", data, stdin=model.encode())
    assert (piped.returncode, piped.stdout) == (0, run("predict", path, data).stdout)
    assert_refused(run("predict", path, data, "-o", path), 2, "is an input")
    assert_refused(run("omp", data, "--target", "y", "-o", "-", "--json"), 2, "cannot share")
    assert_refused(run("predict", data, path), 1, "data.csv is not a model")
