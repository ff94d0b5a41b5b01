"""The names of samples: found in a table, paired between two, and given with results."""

import numpy as np
import pytest
from cli_support import as_csv, assert_optimal, assert_refused, fit, lasso, parsed, problem
from format_support import Folder

NAMES, X, Y = problem(24, 3)
WORDS = np.array([f"s{i}" for i in range(24)])
NUMBERS = 7000 + 13 * np.arange(24)
SHUFFLED = np.random.default_rng(0).permutation(24)
FIT = "lasso a --alpha 0.1 --json --target "


def table(heading, ids, names=NAMES, values=X):
    return as_csv([heading, *names], np.c_[np.array(ids, object), values])


def trait(heading, ids, rows):
    return table(heading, np.array(ids)[rows], ["y"], Y[rows])


@pytest.mark.parametrize("name", ["id", "ID", "patient_id", "SampleID", "Sample Id", "eid"])
@pytest.mark.parametrize("ids", [NUMBERS, WORDS])
def test_identifiers_are_no_predictors(name, ids):
    for text in table(name, ids, [*NAMES, "y"], np.c_[X, Y]), as_csv(NAMES, X, **{name: ids}, y=Y):
        assert_optimal(fit(text, "--alpha", 0), NAMES, X, Y)
        assert f'"{name}"' in lasso(text, "--alpha", 0).stderr


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("lipid", NUMBERS, []),
        ("ACID", NUMBERS, []),
        ("index", NUMBERS, []),
        ("id", NUMBERS / 7, []),
        ("site_id", NUMBERS % 3, []),
        ("id", NUMBERS, ["--keep", "id"]),
    ],
)
def test_what_only_looks_like_an_identifier(name, values, options):
    assert name in fit(as_csv(NAMES, X, **{name: values}, y=Y), "--alpha", 0, *options)["coef"]


@pytest.mark.parametrize(
    ("ours", "theirs", "ids"), [("id", "id", WORDS), ("", "name", WORDS), ("eid", "ID", NUMBERS)]
)
def test_rows_pair_by_name(tmp_path, ours, theirs, ids):
    folder = Folder(tmp_path).write(a=table(ours, ids), b=trait(theirs, ids, SHUFFLED))
    folder.write(same=trait(theirs, ids, slice(None)), short=trait(theirs, ids, SHUFFLED[1:]))
    for target in "b", "b:y", "same":
        assert_optimal(parsed(folder.run(FIT + target)), NAMES, X, Y)
    cca = "cca a {} -k 3 --json"
    assert parsed(folder.run(cca.format("b"))) == parsed(folder.run(cca.format("same")))

    absent, kept = SHUFFLED[0], np.sort(SHUFFLED[1:])
    for command in FIT + "short", cca.format("short"):
        assert_refused(folder.run(command), 1, f"line {absent + 2}", f'"{ids[absent]}" has no row')
    assert_optimal(parsed(folder.run(FIT + "short --missing drop")), NAMES, X[kept], Y[kept])
    dropped = parsed(folder.run(cca.format("short --missing drop")))
    folder.write(a=table(ours, ids[kept], values=X[kept]))
    assert_optimal(parsed(folder.run(FIT + "b")), NAMES, X[kept], Y[kept])
    assert parsed(folder.run(cca.format("b"))) == dropped


def test_identifiers_saved_as_floats(tmp_path):
    folder = Folder(tmp_path).write(a=table("id", NUMBERS), b=trait("id", 1.0 * NUMBERS, SHUFFLED))
    assert_optimal(parsed(folder.run(FIT + "b")), NAMES, X, Y)


def test_rows_that_names_cannot_pair(tmp_path):
    folder = Folder(tmp_path).write(a=table("", range(24)), b=trait("", range(1, 25), slice(None)))
    assert_optimal(parsed(folder.run(FIT + "b")), NAMES, X, Y)
    indexed = table("", range(24), ["id", *NAMES], np.c_[SHUFFLED + 1, X])
    for text in indexed, table("id", 3 * SHUFFLED):
        assert_optimal(parsed(folder.write(a=text).run(FIT + "b")), NAMES, X, Y)
    folder.write(a=table("", range(24)), b=trait("", range(24), SHUFFLED))
    assert_refused(folder.run(FIT + "b"), 1, "only numbers its rows", "sort both files")
    folder.write(a=table("id", WORDS), b=trait("id", WORDS, [*SHUFFLED, 5]))
    assert_refused(folder.run(FIT + "b"), 1, '"s5" has several rows in b')
    folder.write(b=trait("id", NUMBERS, slice(None)))
    assert "no row name in common" in folder.run(FIT + "b").stderr


def test_genes_in_rows_pair_by_the_header(tmp_path):
    genes = table("gene", NAMES, WORDS, X.T)
    folder = Folder(tmp_path).write(a=genes, b=trait("sample", WORDS, SHUFFLED))
    assert_optimal(parsed(folder.run(FIT + "b --transpose")), NAMES, X, Y)


def test_plink(tmp_path):
    y = np.where(np.arange(24) == 4, -9, Y)
    rows = [f"{i // 4} {NUMBERS[i]} 0 0 {1 + i % 2} {y[i]:.17g}" for i in range(24)]
    genotypes = "".join(
        f"{start} {line.replace(',', ' ')}\n"
        for start, line in zip(
            ["FID IID PAT MAT SEX PHENOTYPE", *rows], as_csv(NAMES, X).splitlines(), strict=True
        )
    )
    traits = "".join(f"{i // 4}\t{NUMBERS[i]}\t{Y[i]}\n" for i in SHUFFLED)
    folder = Folder(tmp_path).write(a=genotypes, b="#FID\tIID\theight\n" + traits)
    assert_optimal(parsed(folder.run(FIT + "b")), NAMES, X, Y)
    assert_refused(folder.run(FIT + "PHENOTYPE"), 1, "line 6", 'missing value ("-9")')
    result = parsed(folder.run(FIT + "PHENOTYPE --missing drop"))
    assert_optimal(result, NAMES, X[y != -9], Y[y != -9])
    assert "SEX" in parsed(folder.run(FIT + "b --keep SEX"))["coef"]


def test_results_carry_the_names(tmp_path):
    ids = ['"a ""b"", c"', "=1+1", *WORDS[2:]]
    gaps = np.where(np.arange(24)[:, None] == 2, np.nan, X)
    folder = Folder(tmp_path).write(a=as_csv(NAMES, X, y=Y), b=table("who", ids, values=gaps))
    folder.write(c=as_csv(NAMES, X, y=Y > 3), counted=table("", range(1, 25)))
    assert folder.run("lasso a --target y --alpha 0 -o m").returncode == 0
    for command in "predict m b", "pca b -k 1 --scores -", "classify c b --target y -o -":
        lines = folder.run(command + " --missing drop").stdout.splitlines()
        starts = ["name,", '"a ""b"", c",0,', '"\'=1+1",1,', "s3,3,"]
        assert [line[: len(start)] for line, start in zip(lines, starts, strict=False)] == starts
    names = ['a "b", c', "=1+1", *WORDS[3:]]
    assert parsed(folder.run("predict m b --missing drop --json"))["name"] == names
    samples = parsed(folder.run("classify c b --target y --missing drop --json"))["samples"]
    assert [sample["name"] for sample in samples] == names
    assert folder.run("predict m counted").stdout == folder.run("predict m a").stdout
    folder.write(b=b"id,x0,x1,x2\nJos\xe9,1,2,3\n")
    assert parsed(folder.run("predict m b --json"))["name"] == ["Jos\ufffd"]


def test_convert_keeps_names_and_every_digit(tmp_path):
    text = "id,x,barcode\n1234567890123456789,1,7\n1234567890123456790,2.5,9007199254740993\n"
    folder = Folder(tmp_path).write(a=text)
    assert folder.run("convert a -").stdout == text
    assert folder.run("convert a - --ignore id,barcode").stdout == "x\n1\n2.5\n"
    assert folder.read("a").shape == (2, 2)


@pytest.mark.parametrize("place", [0, 24])
@pytest.mark.parametrize("name", ["", "Summe", "All"])
def test_totals_are_known_by_their_values(place, name):
    values = np.c_[X + 100, Y]
    totals = np.insert(values, place, values.sum(axis=0).round(1), axis=0)
    text = table("id", np.insert(WORDS.astype(object), place, name), [*NAMES, "y"], totals)
    assert_refused(lasso(text), 1, f"line {place + 2}:", "sum of the other samples")
    assert_refused(lasso(as_csv([*NAMES, "y"], totals)), 1, "sum of the other samples")
    totals[place, :2] *= 1.01
    assert fit(as_csv([*NAMES, "y"], totals), "--alpha", 1)["rows"] == 25


def test_a_blank_sample_has_no_class(tmp_path):
    blank = np.r_[X[:1], np.zeros((1, 3))]
    folder = Folder(tmp_path).write(a=as_csv(NAMES, X, y=Y > 3), b=as_csv(NAMES, blank))
    done = folder.run("classify a b --target y -o -")
    assert done.stdout.splitlines()[2] == "1,,0"
    assert "1 sample with no class, such as sample 1" in done.stderr
    assert parsed(folder.run("classify a b --target y --json"))["samples"][1]["class"] is None
    assert "(none)" in folder.run("classify a b --target y").stdout
