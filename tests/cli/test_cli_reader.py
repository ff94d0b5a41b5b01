"""Tables as people save them give the result of the clean table."""

import csv
import io
import re

import numpy as np
import pytest
from cli_support import ROOT, as_csv, assert_optimal, assert_refused, fit, lasso, problem
from format_support import Folder
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES, X, Y = problem(12, 3)
CLEAN = as_csv(NAMES, X, y=Y)
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
ALPHA = ("--alpha", 0.01)


def indexed(header, label):
    return "\n".join([header, *(f"{label.format(i)},{row}" for i, row in enumerate(ROWS))])


SAME_TABLE = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "aligned with spaces": " " + CLEAN.replace(",", "  \t ").replace("\n", " \n  "),
    "bars": CLEAN.replace(",", " | "),
    "byte-order mark": "\ufeff" + CLEAN,
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "signs": re.sub(r",(\d)", r",+\1", CLEAN).replace("-", "\u2212"),
    "exponents": re.sub(r"\.(\d)(\d+)", r"\1.\2E-01", CLEAN),
    "no leading zero": re.sub(r"\b0\.", ".", CLEAN),
    "title": "Trial 7, spring of 2020\n\n" + CLEAN,
    "padded title": "Trial 7,,,\nrows,12,,\n,,,\n" + CLEAN,
    "title as wide as the table": "Values of y here\n" + CLEAN.replace(",", " "),
    "title that is not UTF-8": b"Gr\xf6\xdfe\n" + CLEAN.encode(),
    "group names above the header": "in,in,in,out\n" + CLEAN,
    "Excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": '# a,"b\n' * 400 + HEADER + "\n# one,two,three,four\n" + BODY + "# end\n",
    "header in a comment": "# made by NumPy\n# " + CLEAN.replace(",", " "),
    "empty rows": CLEAN.replace("\n", '\n,,,\n\n  \n"","",,\n'),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header only": HEADER + ",\n" + BODY,
    "empty column within": CLEAN.replace(",", ",,"),
    "pandas index": indexed("," + HEADER, "{}"),
    "pandas index saved twice": indexed(",Unnamed: 0," + HEADER, "{0},{0}"),
    "R row names": indexed('"",' + HEADER, '"car, no. {}"'),
    "R row names with a short header": indexed(HEADER, '"car {}"').replace(",", " "),
    "row numbers with a short header": indexed(HEADER, "{}").replace(",", "\t"),
    "row names with spaces and tabs": indexed("," + HEADER, "no {}").replace(",", "\t"),
    "row names with a hash": indexed("," + HEADER, "#{}"),
    "row names with an inch mark": indexed("," + HEADER, '{}" pipe'),
}


@pytest.fixture(scope="module")
def clean_result():
    result = fit(CLEAN, *ALPHA)
    assert_optimal(result, NAMES, X, Y)
    assert list(result["coef"]) == NAMES
    return result


@pytest.mark.parametrize("form", SAME_TABLE)
def test_same_result_as_the_clean_table(form, clean_result):
    assert fit(SAME_TABLE[form], *ALPHA) == clean_result


def test_row_names_are_mentioned():
    assert "row names" in lasso(SAME_TABLE["pandas index"], *ALPHA).stderr
    named = indexed("t," + HEADER, "{}")
    assert '"t" counts the rows' in lasso(named, *ALPHA).stderr
    assert lasso(named, *ALPHA, "--ignore", "t").stderr == ""


@pytest.mark.parametrize(
    ("header", "target", "options", "names"),
    [
        ("", "V4", [], ["V1", "V2", "V3"]),
        ("My data\n", "4", [], ["V1", "V2", "V3"]),
        ("# a,b,c,d\n", "v4", ["--no-header"], ["V1", "V2", "V3"]),
        ("900,902,904,octane\n", "octane", [], ["900", "902", "904"]),
        ("Spectra\n0,1,2,y\n", "y", [], ["0", "1", "2"]),
        ("0,1,2,3\n", "3", ["--header"], ["0", "1", "2"]),
        ("a,b,c,ÂGE\n", "âge", [], ["a", "b", "c"]),
        ("Y,b,c,y\n", "y", [], ["Y", "b", "c"]),
        ("a,b,c,NA\n", "NA", [], ["a", "b", "c"]),
    ],
)
def test_column_names(header, target, options, names):
    assert_optimal(fit(header + BODY, *ALPHA, *options, target=target), names, X, Y)


def test_pandas_default_names_after_an_index():
    assert_optimal(fit(indexed(",0,1,2,3", "{}"), *ALPHA, target="3"), ["0", "1", "2"], X, Y)


def test_a_label_may_equal_the_name_of_its_column():
    spam = np.arange(len(Y)) % 3 == 0
    result = fit(as_csv(NAMES, X, spam=np.where(spam, "spam", "ham")), *ALPHA, target="spam")
    assert_optimal(result, NAMES, X, spam.astype(float))


@pytest.mark.parametrize(
    ("table", "mark"),
    [("x\ty\n1,250\t2\n3,500\t5\n7\t6\n", "comma"), ("x;y\n1.250;2\n3.500;5\n7;6\n", "point")],
)
def test_a_mark_that_may_separate_thousands_is_never_guessed(table, mark):
    assert_refused(lasso(table, *ALPHA), 1, "line 2, column 1", "ambiguous", f"--decimal {mark}")
    x, y = np.array([[1.25], [3.5], [7]]), np.array([2.0, 5, 6])
    assert_optimal(fit(table, *ALPHA, "--decimal", mark), ["x"], x, y)
    assert_optimal(fit(table.replace("500", "5"), *ALPHA), ["x"], x, y)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-400", 0), ("-0", 0), ("007", 7), ("5.", 5), ("2" + "0" * 22, 2e22), ("9" * 17, 1e17)],
)
def test_unusual_spellings_of_numbers(text, value):
    def with_cell(cell):
        return fit(f"x,y\n1.5,2\n{cell},3\n-4,7\n", *ALPHA)

    assert with_cell(text) == with_cell(f"{value:.17e}")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_large_file_whose_quoted_lines_look_like_rows(tmp_path, line_end):
    names, tall, y = problem(3000, 4)
    notes = ['"' + '1,2,3,4,5,""6""\n' * (i % 20) + '"' for i in range(len(y))]
    notes[1000] = '"' + "1,2,3,4,5,6\n" * 30000 + '"'  # longer than a thread's chunk
    text = as_csv(names, tall, y=y, note=notes).replace("\n", line_end)
    path = tmp_path / "notes.csv"
    path.write_bytes(text.encode())
    result = fit(path, *ALPHA, "--ignore", "note", "--threads", 3)
    assert result["rows"] == len(y)
    assert_optimal(result, names, tall, y)
    assert fit(text, *ALPHA, "--ignore", "note", "--threads", 1) == result


def test_very_wide_file():
    names = [f"g{j}" for j in range(100_000)]
    rng = np.random.default_rng(0)
    wide = rng.integers(-99, 100, size=(8, len(names)))
    y = rng.normal(size=8)
    assert_optimal(fit(as_csv(names, wide, y=y), "--alpha", 0.2), names, wide, y)


@pytest.mark.parametrize("size", [4096, 65536])
def test_file_that_ends_in_a_number_at_a_page_boundary(tmp_path, size, clean_result):
    path = tmp_path / "full.csv"
    path.write_text(CLEAN.rstrip().rjust(size, "\n"))
    assert fit(path, *ALPHA) == clean_result


@pytest.mark.parametrize(
    ("name", "expected", "target", "ignored"),
    [
        ("r_mtcars.csv", "csv_r_mtcars.csv", "mpg", {}),
        ("r_mtcars_csv2.csv", "csv_r_mtcars.csv", "mpg", {}),
        ("r_mtcars_table.txt", "csv_r_mtcars.csv", "mpg", {}),
        ("r_state_crlf.csv", "csv_r_state_crlf.csv", "Population", {}),
        ("r_iris.csv", "csv_r_iris.csv", "Sepal.Length", {"Species": 4}),
        ("r_airquality.csv", "csv_r_airquality.csv", "Wind", {"Ozone": 0, "Solar.R": 1}),
        ("pandas_index.csv", "csv_pandas_index.csv", "lcavol", {"lweight": 1}),
        ("numpy_savetxt.txt", "npy_f8_c.npy", "lcavol", {}),
    ],
)
def test_files_written_by_other_programs(name, expected, target, ignored):
    folder = ROOT.parent / "shared" / "data" / "formats"
    if not folder.is_dir():
        pytest.skip(f"the public data is not at {folder}")
    values = np.loadtxt(folder / "expected" / f"{expected}.csv", delimiter=",")
    values = np.delete(values, list(ignored.values()), axis=1)
    names = [f"x{j}" for j in range(1, values.shape[1])]
    clean = fit(as_csv(names, values[:, 1:], y=values[:, 0]), *ALPHA)
    result = fit(folder / "csv" / name, *ALPHA, "--ignore", ",".join(ignored), target=target)
    assert list(result["coef"].values()) == list(clean["coef"].values())
    assert (result["intercept"], result["rows"]) == (clean["intercept"], len(values))


AWKWARD_TEXT = st.text('ab é,;|\t"\n\r#.-0', max_size=6)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    data=st.data(),
    shape=st.tuples(st.integers(4, 12), st.integers(3, 6), st.integers(0, 999)),
    separator=st.sampled_from(",;\t "),
    decimal=st.sampled_from(".,"),
    number_format=st.sampled_from(["{!r}", "{:.0f}", "{:.2f}", "{:+.5e}"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    preamble=st.sampled_from(["", "\ufeff", "Results 2020\n\n", "# a; b, c\n"]),
)
def test_whatever_the_csv_module_writes(
    data, shape, separator, decimal, number_format, line_end, quoting, preamble
):
    _, features, y = problem(*shape)
    cells = [[number_format.format(v) for v in row] for row in (100 * np.c_[features, y]).tolist()]
    values = np.array(cells, dtype=float)
    names = [f"c{data.draw(AWKWARD_TEXT)}{j}" for j in range(features.shape[1])]
    rows = [[*names, "y", "note"]]
    rows += [[*(c.replace(".", decimal) for c in row), data.draw(AWKWARD_TEXT)] for row in cells]
    order = data.draw(st.permutations(range(len(rows[0]))))

    text = preamble
    for row in rows:
        line = io.StringIO()
        # Spaces cannot show an empty field, nor tell a tab from a separator, without quotes.
        careful = separator == " " or any(cell.startswith("#") for cell in row)
        writer = csv.writer(
            line, delimiter=separator, quoting=csv.QUOTE_ALL if careful else quoting
        )
        writer.writerow([row[j] for j in order])
        text += line.getvalue()[:-2] + line_end * data.draw(st.integers(1, 2))
    result = fit(text, "--alpha", 10, "--l1-ratio", 0, "--no-standardize", "--ignore", "note")
    assert result["rows"] == len(values)
    assert_optimal(result, names, values[:, :-1], values[:, -1], standardize=False)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    form=st.sampled_from([text for text in SAME_TABLE.values() if isinstance(text, str)]),
    edits=st.lists(st.tuples(st.integers(0, 200), st.integers(0, 900), AWKWARD_TEXT), max_size=3),
)
def test_damaged_tables_end_in_a_result_or_an_error(form, edits):
    for position, length, text in edits:
        form = form[:position] + text + form[position + length :]
    done = lasso(form, *ALPHA)
    assert done.returncode in (0, 1, 2)
    assert ("pauca: error: " in done.stderr) == (done.returncode != 0) == (done.stdout == "")


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_rounded_correctly(tmp_path, mark):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=4000) * 10.0 ** rng.integers(-30, 25, 4000)).tolist()
    forms = ["{!r}", "{:.18e}", "{:.16E}", "{:.14e}", "{:.3f}", "{:.17f}", "{:.20f}", "{:.0f}"]
    texts = [form.format(value) for value in values for form in forms]
    # Ties between two doubles, and their nearest neighbours in 19 digits.
    for tie in (2 * rng.integers(2**52, 2**53, 4000) + 1).tolist():
        for halvings in range(4):
            digits = tie * 5**halvings * 10 ** (3 - halvings)
            texts += [
                f"{(digits + step) // 1000}.{(digits + step) % 1000:03}" for step in (-1, 0, 1)
            ]
    table = "a;b\n" + "".join(f"{a};{b}\n" for a, b in zip(texts[::2], texts[1::2], strict=True))
    read = Folder(tmp_path).write(a=table.replace(".", mark)).read("a")
    assert read.ravel().tolist() == [float(text) for text in texts]
