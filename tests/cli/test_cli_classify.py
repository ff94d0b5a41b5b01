"""`pauca classify`: its predictions, its labels, and how its two files are paired."""

import csv
import io
import re

import numpy as np
import pytest
from cli_support import (
    ROOT,
    SANITIZED,
    as_csv,
    as_grid,
    assert_refused,
    lasso_minimum,
    parsed,
    run,
    run_on_files,
)
from numpy.testing import assert_allclose

RNG = np.random.default_rng(0)
NAMES = [f"p{j}" for j in range(20)]
CLASSES = np.array(["ash", "birch", "cedar"])
BASES = RNG.normal(size=(3, 2, len(NAMES)))


def draw(codes):
    samples = np.einsum("ik,ikj->ij", RNG.normal(size=(len(codes), 2)), BASES[codes])
    return 30 * samples + RNG.normal(size=samples.shape)


CODES, TEST_CODES = np.arange(15)[::-1] % 3, np.arange(7) % 3
KNOWN, UNKNOWN = draw(CODES), draw(TEST_CODES)
UNKNOWN[:, 4] += 100
TRAIN = as_csv(NAMES, KNOWN, tree=CLASSES[CODES])
TEST = as_csv(NAMES, UNKNOWN, tree=CLASSES[TEST_CODES])


@pytest.fixture
def classify(tmp_path):
    def call(*options, train=TRAIN, test=TEST, **more):
        files = {"train.csv": train, "test.csv": test}
        return run_on_files(
            tmp_path, files, "classify", *files, "--target", "tree", *options, **more
        )

    return call


def residuals(result):
    return np.array([list(sample["residuals"].values()) for sample in result["samples"]])


@pytest.mark.parametrize(
    ("options", "alpha", "occlusion"),
    [("", 0.01, True), ("--alpha 0.1", 0.1, True), ("--no-occlusion", 0.01, False)],
)
def test_class_residuals_are_those_of_the_minimum(classify, options, alpha, occlusion):
    result = parsed(classify("--json", "--tol", 1e-12, *options.split()))
    A = KNOWN.T / np.linalg.norm(KNOWN, axis=1)
    dictionary = np.c_[A, np.eye(len(A)) * occlusion]
    assert (result["alpha"], result["occlusion"]) == (alpha, occlusion)
    assert result["classes"] == list(CLASSES)
    for row, sample in zip(UNKNOWN, result["samples"], strict=True):
        b = row / np.linalg.norm(row)
        code = lasso_minimum(dictionary, b, alpha)
        x, e = np.split(code, [len(KNOWN)])
        left = b - (x * np.equal.outer(range(3), CODES)) @ A.T
        seen = left.clip(-alpha, alpha) if occlusion else left  # the rest is the class's own e
        expected = np.sqrt(np.sum(seen**2 + 2 * alpha * abs(left - seen), axis=1))
        assert_allclose([sample["residuals"][name] for name in CLASSES], expected, atol=1e-5)
        assert sample["class"] == CLASSES[np.argmin(expected)]
        least = np.sum((b - A @ x - e) ** 2) / 2 + alpha * abs(code).sum()
        assert_allclose(sample["objective"], least, 1e-9)


def test_accuracy_and_mistakes(classify):
    labels = [*CLASSES[TEST_CODES[:5]], "ash", "oak"]
    test = as_csv(NAMES, UNKNOWN, tree=labels)
    result = parsed(classify("--json", test=test))
    assert [sample["class"] for sample in result["samples"]] == list(CLASSES[TEST_CODES])
    assert [sample["actual"] for sample in result["samples"]] == labels
    assert (result["correct"], result["accuracy"]) == (5, 5 / 7)

    done = classify(test=test)
    assert re.search(r"accuracy +71\.43% +5 of 7 right", done.stdout)
    mistakes = re.findall(r"^ +(\d+)  (\w+) .*  (\w+)$", done.stdout, re.MULTILINE)
    assert mistakes == [("5", "cedar", "ash"), ("6", "ash", "oak")]
    assert '1 sample of a class that train.csv lacks, such as "oak"' in done.stderr


def test_table_of_unlabelled_samples_is_short(classify):
    test = as_csv(NAMES, np.tile(UNKNOWN, (4, 1)))
    shown = classify(test=test).stdout
    rows = re.findall(r"^ +\d+  (\w+) +([\d.]+)  (\w+) +([\d.]+)$", shown, re.MULTILINE)
    result = parsed(classify("--json", test=test))
    assert (len(rows), "and 8 more" in shown, "accuracy" in shown) == (20, True, False)
    for row, values in zip(rows, residuals(result), strict=False):
        best, second = np.argsort(values)[:2]
        assert row == (
            CLASSES[best],
            f"{values[best]:.4f}",
            CLASSES[second],
            f"{values[second]:.4f}",
        )
    assert "accuracy" not in result


def test_csv_agrees_with_json_on_any_threads(classify, tmp_path):
    result = parsed(classify("--json", "-o", "out.csv", "--threads", 1))
    text = (tmp_path / "out.csv").read_text()
    assert classify("-o", "-", "--threads", 3).stdout == text
    assert list(csv.reader(io.StringIO(text))) == [
        ["sample", "class", "residual", "actual"],
        *(
            [str(t), sample["class"], repr(min(sample["residuals"].values())), sample["actual"]]
            for t, sample in enumerate(result["samples"])
        ),
    ]


@pytest.mark.parametrize(
    ("train_labels", "test_labels", "names"),
    [
        (["-1", "2", "10"], ["-1.0", "+2", "1.000000000000000000e+01"], ["-1", "2", "10"]),
        (["1.1", "1.10", "x"], ["1.1", "1.10", "X"], ["1.1", "1.10", "x"]),
        (["007", "7", "Érable"], ["007", "7.0", '"érable"'], ["007", "7", "Érable"]),
    ],
)
def test_spellings_of_labels(classify, train_labels, test_labels, names):
    train = as_csv(NAMES, KNOWN, tree=np.take(train_labels, CODES))
    test = as_csv(NAMES, UNKNOWN, tree=np.take(test_labels, TEST_CODES))
    result = parsed(classify("--json", train=train, test=test))
    assert (result["classes"], result["correct"]) == (names, 7)


@pytest.mark.parametrize(
    ("label", "in_csv"),
    [
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        ("@home", "'@home"),
        ("-", "-"),
        ("-1.5", "-1.5"),
        ('6", wide\nand long', '6", wide\nand long'),
        ("\x1b[31m", "\x1b[31m"),
    ],
)
def test_labels_stay_text(classify, label, in_csv):
    quoted = '"' + label.replace('"', '""') + '"'
    files = {"train": TRAIN.replace("ash", quoted), "test": as_csv(NAMES, UNKNOWN[:1])}
    assert list(csv.reader(io.StringIO(classify("-o", "-", **files).stdout)))[1][1] == in_csv
    assert parsed(classify("--json", **files))["samples"][0]["class"] == label
    assert "\x1b" not in classify(**files).stdout


@pytest.mark.parametrize("labels", [["one"] * 15, list(range(15))])
def test_one_class_or_one_for_each_sample(classify, labels):
    table = as_csv(NAMES, KNOWN, tree=labels)
    assert parsed(classify("--json", train=table, test=table))["correct"] == 15
    assert classify(train=table).returncode == 0


def without_header(table):
    return table.partition("\n")[2]


def with_ids(table):
    return "".join(f"id{t},{line}\n" for t, line in enumerate(table.splitlines()))


def target_first(samples, codes):
    return as_grid(np.c_[codes, samples])


NUMBERED = [str(400 + 10 * j) for j in range(20)]
BY_NUMBERS = as_csv(NUMBERED, KNOWN, tree=CLASSES[CODES])
FORMS = {
    "another order": (TRAIN, as_csv(NAMES[::-1], UNKNOWN[:, ::-1]).upper(), "", False),
    "more columns": (TRAIN, with_ids(TEST), "", True),
    "ignored in the training alone": (with_ids(TRAIN), TEST, "--ignore id0", True),
    "title and semicolons": (TRAIN, "Trees\n\n" + TEST.translate({44: ";", 46: ","}), "", True),
    "no header": (TRAIN, without_header(TEST), "", True),
    "no header and no target": (TRAIN, as_grid(UNKNOWN), "", False),
    "no header, and ids": (with_ids(TRAIN), with_ids(as_grid(UNKNOWN)), "--ignore id0", False),
    "no headers": (
        target_first(KNOWN, CODES),
        target_first(UNKNOWN, TEST_CODES),
        "--target 1",
        True,
    ),
    "no headers and no target": (target_first(KNOWN, CODES), as_grid(UNKNOWN), "--target 1", False),
    "numbers as names": (BY_NUMBERS, as_csv(NUMBERED[::-1], UNKNOWN[:, ::-1]), "--header", False),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_of_the_files(classify, form):
    train, test, options, labelled = FORMS[form]
    result = parsed(classify("--json", *options.split(), train=train, test=test))
    assert np.array_equal(residuals(result), residuals(parsed(classify("--json"))))
    assert result.get("correct") == (7 if labelled else None)


def test_extra_columns_are_mentioned(classify):
    done = classify(test=TEST.replace("tree", "trees"))
    assert 'left out 1 column of test.csv that train.csv lacks: "trees"' in done.stderr


UNITS = "\n" + ",".join(["mm"] * 20) + "\n"
BAD_FILES = {
    "absent column": (TRAIN, TEST.replace("p3", "q3"), ["test.csv, line 1", 'no column "p3"']),
    "too few columns": (TRAIN, as_grid(UNKNOWN[:, 1:]), ["19 columns", "the 21 of train.csv"]),
    "missing label": (TRAIN.replace("ash", "", 1), TEST, ["train.csv, line 4", "missing value"]),
    "bad cell": (TRAIN, TEST + "x," * 20 + "ash\n", ['test.csv, line 9, column 1 ("p0")']),
    "units": (TRAIN, as_csv(NAMES, UNKNOWN).replace("\n", UNITS, 1), ["line 2", "units"]),
    "numbers as names": (BY_NUMBERS, as_csv(NUMBERED, UNKNOWN), ["line 1", "--header"]),
    "numbers as names, in another order": (
        BY_NUMBERS,
        as_csv(NUMBERED[::-1], UNKNOWN),
        ["line 1", "--header"],
    ),
    "empty": (TRAIN, "", ["test.csv is empty"]),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_bad_files(classify, fault):
    train, test, phrases = BAD_FILES[fault]
    assert_refused(classify(train=train, test=test), 1, *phrases)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("a.csv --target y", "needs two data files"),
        ("a.csv b.csv c.csv --target y", "takes two files"),
        ("- - --target y", "both be standard input"),
        ("a.csv b.csv --target y --alpha 0", "above 0"),
        ("a.csv b.csv --target y -o - --json", "share standard output"),
    ],
)
def test_bad_usage(arguments, phrase):
    assert_refused(run("classify", *arguments.split()), 2, phrase)


def test_no_convergence_still_gives_the_result(classify):
    done = classify("--json", "--max-iter", 1, "--tol", 1e-14)
    assert parsed(done, 3)["converged"] is False
    assert re.search("samples? did not converge.*raise --max-iter", done.stderr)


@pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")
def test_yale_faces(classify):
    path = ROOT.parent / "shared" / "data" / "yaleb32.npz"
    if not path.exists():
        pytest.skip(f"the public data is not at {path}")
    with np.load(path) as faces:
        table = np.c_[faces["y"], faces["X"]].astype(int)
    train, test = table[::2], table[1::24]
    result = parsed(classify("--json", "--target", 1, train=as_grid(train), test=as_grid(test)))
    right = np.array([int(sample["class"]) for sample in result["samples"]]) == test[:, 0]
    assert result["accuracy"] == right.mean() > 0.95
