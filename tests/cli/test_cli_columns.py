"""Columns of text, missing values, variables in rows and other encodings."""

import numpy as np
import pytest
from cli_support import (
    as_csv,
    as_grid,
    assert_optimal,
    assert_refused,
    fit,
    lasso,
    on_table,
    parsed,
    problem,
    run,
)
from format_support import Folder

import pauca

NAMES, X, Y = problem(24, 3)
SITES = np.array(["west", "East", "north"])[np.arange(24) % 3]
SEXES = np.array(["m", "f"])[np.arange(24) % 2]
TABLE = as_csv(NAMES, X, site=SITES, sex=SEXES, y=Y)
ALL_NAMES = [*NAMES, "site=East", "site=north", "site=west", "sex=m"]
ALL_X = np.c_[X, SITES[:, None] == ["East", "north", "west"], SEXES == "m"]
RIDGE = ("--alpha", 0.05, "--l1-ratio", 0.1)


def edited(table, *changes):
    """Each change is a line and a column, from 1, and its new text."""
    cells = [line.split(",") for line in table.splitlines()]
    for line, column, text in changes:
        cells[line - 1][column - 1] = text
    return "".join(",".join(row) + "\n" for row in cells)


def transposed(table, separator=","):
    columns = zip(*(line.split(",") for line in table.splitlines()), strict=True)
    return "".join(separator.join(column) + "\n" for column in columns)


def test_text_becomes_indicators():
    table = edited(TABLE, (5, 4, ' " WEST" '))
    result = fit(table, *RIDGE)
    assert result["predictors"] == len(ALL_NAMES)
    assert_optimal(result, ALL_NAMES, ALL_X, Y)
    said = lasso(table, *RIDGE).stderr
    assert '"site" of standard input holds labels, so it became 3 indicator columns' in said
    kept = fit(table, "--alpha", 9, "--keep", "sex")
    assert_optimal(kept, ALL_NAMES, ALL_X, Y, keep=["sex=m"])


def test_numbers_as_labels():
    codes = np.array(["10", "2.0", "X"])[np.arange(24) % 3]
    table = as_csv(NAMES, X, chromosome=codes, y=Y)
    assert_refused(lasso(table), 1, 'line 4, column 4 ("chromosome"): "X"', "--categorical")
    names = [*NAMES, "chromosome=2", "chromosome=10", "chromosome=X"]
    result = fit(table, *RIDGE, "--categorical", "chromosome")
    assert_optimal(result, names, np.c_[X, codes[:, None] == ["2.0", "10", "X"]], Y)


@pytest.mark.parametrize("line", [2, 3, 250, 251, 252, 600])
def test_one_stray_cell_never_changes_the_kind_of_a_column(line):
    names, tall, y = problem(599, 3)
    table = as_csv(names, tall.round(), sex=np.resize(SEXES, 599), y=y)
    assert_refused(lasso(edited(table, (line, 1, "oops"))), 1, f'line {line}, column 1 ("x0")')
    assert_refused(lasso(edited(table, (line, 4, "7"))), 1, 'column 4 ("sex")', "--categorical")


@pytest.mark.parametrize(
    "form",
    ["{}%", "${}", "{} €", '"{},000.5"', "{}.5 kg", "({})", "{}+1i", "{}.111D+00", "\uff11{}"],
)
@pytest.mark.parametrize("column", [1, 2])
def test_numbers_in_other_forms_are_not_labels(form, column):
    changes = [(line, column, form.format(line % 3 + 1)) for line in range(2, 26)]
    assert_refused(lasso(edited(TABLE, *changes)), 1, f"line 2, column {column}", "not a number")


@pytest.mark.parametrize(
    "twin", ["Sa\u0303o Paulo", "São\u00a0Paulo", "São Paulo.", "\uff33ão Paulo"]
)
def test_labels_that_look_alike_are_not_silently_two(twin):
    table = edited(TABLE.replace("west", "São Paulo"), (5, 4, twin))
    assert_refused(lasso(table), 1, 'line 5, column 4 ("site")', "spell them alike")
    assert fit(table, *RIDGE, "--categorical", "site")["predictors"] == 8
    assert "taken as two" in on_table("fda", table, "-k", 1, target="site").stderr


def test_labels_in_other_scripts_are_told_apart():
    table = TABLE.replace("west", "東京").replace("East", "大阪").replace("north", "Київ")
    assert fit(table, *RIDGE)["predictors"] == 7


def test_labels_may_start_with_digits():
    ages = np.array(["18-24", "65+", "1st", "<0.5"])[np.arange(24) % 4]
    assert fit(as_csv(NAMES, X, age=ages, y=Y), *RIDGE)["predictors"] == 7


def test_identifiers():
    ids = [f"p{i}" for i in range(24)]
    first = "".join(f"{a},{b}\n" for a, b in zip(["id", *ids], TABLE.splitlines(), strict=True))
    assert fit(first, *RIDGE) == fit(TABLE, *RIDGE)
    assert 'column 1, "id", of standard input is taken as row names' in lasso(first, *RIDGE).stderr
    later = as_csv(NAMES, X, date=ids, y=Y)
    assert_refused(lasso(later), 1, 'column 4 ("date")', "--ignore")
    assert fit(later, *RIDGE, "--categorical", "date")["predictors"] == 27
    many = as_csv(["a"], np.ones((3000, 1)), id=[f"p{i // 2}" for i in range(3000)], y=range(3000))
    assert_refused(lasso(many), 1, "seldom repeats")
    assert_refused(lasso(edited(TABLE, (3, 4, "a" * 40000))), 1, "line 3", "limit of 32767 bytes")


def test_a_table_of_nothing_but_text():
    table = "site,y\n" + "".join(f"{a},{b}\n" for a, b in zip(SITES, SEXES, strict=True))
    assert fit(table, *RIDGE)["predictors"] == 3


def test_a_column_that_starts_with_missing_values_keeps_its_kind():
    names, tall, y = problem(2000, 3)
    sexes = np.resize(SEXES, 2000)
    gaps = [(line, column, "") for line in range(2, 1502) for column in (2, 4)]
    result = fit(edited(as_csv(names, tall, sex=sexes, y=y), *gaps), *RIDGE, "--missing", "drop")
    assert_optimal(result, [*names, "sex=m"], np.c_[tall, sexes == "m"][1500:], y[1500:])


GAPPY = edited(TABLE, (3, 2, "NA"), (3, 4, "south"), (6, 4, ""), (9, 6, "NaN"), (11, 2, "?"))


def test_missing_values_are_placed():
    phrases = ['line 3, column 2 ("x1")', 'first of 4 in "x1", "site", "y"', "--missing drop"]
    assert_refused(lasso(GAPPY), 1, *phrases)


def test_missing_drop():
    lines = [line for k, line in enumerate(TABLE.splitlines(), 1) if k not in (3, 6, 9, 11)]
    assert fit(GAPPY, "--missing", "drop") == fit("\n".join(lines))
    assert "dropped 4 of the 24 rows" in lasso(GAPPY, "--missing", "drop").stderr


def test_missing_mean():
    table = edited(GAPPY, (3, 4, "east"))
    filled = ALL_X.copy()
    filled[[1, 9], 1] = filled[4, 3:6] = np.nan
    filled, y = np.delete(filled, 7, axis=0), np.delete(Y, 7)  # no target is made up
    filled = np.where(np.isnan(filled), np.nanmean(filled, axis=0), filled)
    names = [name.replace("East", "east") for name in ALL_NAMES]
    assert_optimal(fit(table, *RIDGE, "--missing", "mean"), names, filled, y)
    assert "filled in 3 missing values" in lasso(table, *RIDGE, "--missing", "mean").stderr


@pytest.mark.parametrize(("policy", "phrase"), [("drop", "every row"), ("mean", 'column "x1"')])
def test_a_column_with_no_values(policy, phrase):
    table = edited(TABLE, *[(line, 2, "NA") for line in range(2, 26)])
    done = lasso(table, "--missing", policy)
    assert (done.returncode, phrase in done.stderr.splitlines()[-1]) == (1, True)


def test_two_views_drop_the_same_rows(tmp_path):
    a, b = as_csv(NAMES, X), as_csv(["u", "v"], np.c_[Y, Y**2])
    folder = Folder(tmp_path).write(a=edited(a, (2, 1, "NA")), b=edited(b, (3, 2, "NA")))
    found = parsed(folder.run("cca a b -k 3 --missing drop --json --scores s.csv"))
    assert (tmp_path / "s.csv").read_text().splitlines()[1].startswith("2,")
    folder.write(a=as_csv(NAMES, X[2:]), b=as_csv(["u", "v"], np.c_[Y, Y**2][2:]))
    assert found == parsed(folder.run("cca a b -k 3 --json"))


def test_dropped_rows_keep_their_numbers(tmp_path):
    folder = Folder(tmp_path).write(d="a,b,y\n1,0,u\n0,1,v\n", s="a,b\nNA,1\n0,2\n")
    assert folder.run("classify d s --target y --missing drop -o -").stdout.split()[1][:3] == "1,v"
    folder.write(d="a,b\n1,0\n0,1\n")
    assert folder.run("encode s --dictionary d --missing drop").stdout.split()[1:] == ["1,1,2"]


SAMPLE_NAMES = [f"s{i}" for i in range(24)]
IN_ROWS = {
    "bare": transposed(TABLE),
    "samples named": ",".join(["gene", *SAMPLE_NAMES]) + "\n" + transposed(TABLE),
    "pandas": ",".join(["", *map(str, range(24))]) + "\n" + transposed(TABLE),
    "R": " ".join(f'"{name}"' for name in SAMPLE_NAMES) + "\n" + transposed(TABLE, " "),
    "Excel": "\ufeffMy study\r\n\r\n"
    + transposed(TABLE, ";").replace(".", ",").replace("\n", ";\r\n;;\r\n"),
}


@pytest.mark.parametrize("form", IN_ROWS)
def test_variables_in_rows(form):
    assert fit(IN_ROWS[form], *RIDGE, "--transpose") == fit(TABLE, *RIDGE)


def test_faults_of_a_transposed_file_are_placed_as_it_has_them():
    table = "Title\n\n" + transposed(edited(TABLE, (7, 2, "oops")))
    assert_refused(lasso(table, "--transpose"), 1, 'line 4, column 7 ("x1")')
    assert_refused(lasso(transposed(TABLE) + "z,1\n", "--transpose"), 1, "line 7", "2 fields")
    numbers = as_csv(NAMES, X, y=Y)
    assert_refused(lasso(transposed(numbers)), 2, "name of a row", "give --transpose")


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16le", "utf-8"])
def test_encodings(encoding):
    table = TABLE.replace("x0", "größe €").replace("west", "Zürich")
    assert fit(table.encode(encoding), *RIDGE, "--encoding", encoding) == fit(table, *RIDGE)
    if encoding != "utf-8":
        assert_refused(lasso(table.encode(encoding)), 1, "not UTF-8", "--encoding")


def test_wrong_encodings():
    assert_refused(lasso(TABLE, "--encoding", "klingon"), 2, "--encoding", "klingon")
    assert_refused(lasso(TABLE.replace("north", "é"), "--encoding", "ascii"), 1, "line 4", "ascii")


def test_mistyped_columns():
    assert_refused(lasso(TABLE, "--ignore", "stie"), 2, 'did you mean "site"?')
    assert_refused(lasso(TABLE, target="sitee"), 2, 'did you mean "site"?')


@pytest.mark.parametrize(
    ("start", "phrase"),
    [
        ("\uff11\uff12\n", "line 1"),
        ("-\uff11.\uff15\n", "line 1"),
        ("\n", "line 1: cannot tell whether this empty first row"),
        ("\ufeff\r\n", "line 1: cannot tell whether this empty first row"),
        ("volts\n\n", "line 2: cannot tell whether this empty first row"),
    ],
)
def test_the_first_value_of_a_signal_is_never_lost(tmp_path, start, phrase):
    (tmp_path / "f.csv").write_text("1\n0.5\n")
    signal = (start + as_grid(Y)).encode()
    done = run("deconvolve", "-", "--filters", tmp_path / "f.csv", "--alpha", 1, stdin=signal)
    assert_refused(done, 1, phrase)


def named(names, table):
    return "".join(f"{a},{b}\n" for a, b in zip(["id", *names], table.splitlines(), strict=True))


def test_a_target_as_pandas_saves_a_series(tmp_path):
    series = as_csv(["0"], Y[:, None])
    folder = Folder(tmp_path).write(a=as_csv("012", X), b=series, c=named(range(24), series)[2:])
    for target in "bc":
        result = parsed(folder.run(f"lasso a --header --target {target} --alpha 0.1 --json"))
        assert_optimal(result, list("012"), X, Y)


def test_rows_that_may_be_no_samples():
    table = named([*SAMPLE_NAMES[1:], "Average"], TABLE)
    assert_refused(lasso(table), 1, "line 25", '"Average"')
    assert_refused(lasso(named(["# 2", "one", "one"] * 8, TABLE)), 1, "line 2", "comment or a row")
    assert fit(TABLE + "# " + TABLE.splitlines()[1], *RIDGE) == fit(TABLE, *RIDGE)


@pytest.mark.parametrize("levels", [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"]])
def test_genotypes_differ_by_case(tmp_path, levels):
    genotypes = np.array(levels)[np.arange(24) % 3]
    y = Y + 9 * (genotypes == levels[2])
    folder = Folder(tmp_path).write(a=as_csv(NAMES, X, g=genotypes, y=y))
    both = f'"{levels[0]}" and "{levels[1]}"'
    assert_refused(folder.run("lasso a --target y"), 1, both, "--categorical")
    result = parsed(folder.run("lasso a --target y --categorical g --alpha 0.1 --json -o m"))
    names, design = (
        [*NAMES, *(f"g={level}" for level in levels)],
        np.c_[X, np.tile(np.eye(3), (8, 1))],
    )
    assert_optimal(result, names, design, y)
    expected = design @ [result["coef"].get(name, 0) for name in names] + result["intercept"]
    np.testing.assert_allclose(parsed(folder.run("predict m a --json"))["prediction"], expected)
    columns = dict(zip(NAMES, X.T, strict=True)) | {"g": genotypes}
    np.testing.assert_allclose(pauca.load(tmp_path / "m").predict(columns), expected)


def test_genes_in_rows_under_numbers(tmp_path):
    genes = ["7157", "1956", "672"]
    body = transposed(as_csv(genes, X))
    folder = Folder(tmp_path).write(a=",".join(["", *SAMPLE_NAMES]) + "\n" + body, y=as_grid(Y))
    command = "lasso a --target y --transpose --alpha 0.1 --json"
    assert_optimal(parsed(folder.run(command)), genes, X, Y)
    folder.write(a=",".join(["entrez", *SAMPLE_NAMES]) + "\n" + body)
    assert_refused(folder.run("pca a -k 1 --transpose"), 1, "column 1", "--header or --no-header")
    assert_optimal(parsed(folder.run(f"{command} --header")), genes, X, Y)


def test_wavelengths_above_spectra(tmp_path):
    spectra = as_csv(["900", "902", "904", "906"], np.c_[X, Y] / 10)
    folder = Folder(tmp_path).write(a=spectra, b=named(SAMPLE_NAMES, spectra)[2:])
    assert_refused(folder.run("pca a -k 2"), 1, "line 1", "wavelengths", "--header")
    assert parsed(folder.run("pca b -k 2 --json")) == parsed(
        folder.run("pca a -k 2 --json --header")
    )


def test_a_row_without_its_target_is_still_predicted(tmp_path):
    folder = Folder(tmp_path).write(a=GAPPY.replace("south", "East"))
    assert folder.run("lasso a --target y --missing mean --alpha 0.1 -o m").returncode == 0
    done = folder.run("predict m a --target y")
    assert done.stdout == folder.run("predict m a").stdout
    assert (len(done.stdout.split()), "over 23 rows" in done.stderr) == (25, True)


def test_both_interfaces_match_levels_alike(tmp_path):
    levels = np.array(["M", "F", "Aa", "aa", "north"])[np.arange(24) % 5]
    folder = Folder(tmp_path).write(a=as_csv(NAMES, X, g=levels, y=Y))
    assert folder.run("lasso a --target y --categorical g --alpha 0 -o m").returncode == 0
    typed = {**dict(zip(NAMES, X[:5].T, strict=True)), "g": ["m", "F", "Aa", "aa", "NORTH"]}
    expected = parsed(folder.run("predict m a --json"))["prediction"][:5]
    folder.write(b=as_csv(NAMES, X[:5], g=typed["g"]))
    assert parsed(folder.run("predict m b --json"))["prediction"] == expected
    model = pauca.load(tmp_path / "m")
    np.testing.assert_allclose(model.predict(typed), expected)
    with pytest.raises(ValueError, match="'AA' is none of the fit's levels"):
        model.predict({**typed, "g": ["AA"] * 5})
