"""Bad data exits with 1 and bad usage with 2, with a message that gives the place and the cause."""

import gzip

import pytest
from cli_support import as_csv, assert_refused, lasso, problem, run

LINES = ["a,b,y", "1.5,2,3", "4,5.5,7", "8,6,9.5", "3,1,2", "6,7,1", "2,9,4"]
TABLE = "\n".join(LINES) + "\n"


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number:]]) + "\n"


@pytest.mark.parametrize("line", [2, 7])
@pytest.mark.parametrize("column", [1, 3])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("", "missing value"),
        ("NA", "missing value"),
        ("NaN", '"NaN"'),
        ("#N/A", "missing value"),
        ("-inf", "infinite"),
        ("1e999", "too large"),
        ("about 3", '"about 3" is not a number'),
        ("0x10", "not a number"),
        ("--1", "not a number"),
        ("- 1", "not a number"),
        ("12%", "not a number"),
        ("\x1b[31m", r'"\x1B[31m"'),
        ('"1,234.5"', "thousands separators"),
        ('"3', "quote is not closed"),
    ],
)
def test_bad_cell(tmp_path, line, column, cell, cause):
    cells = LINES[line - 1].split(",")
    cells[column - 1] = cell
    path = tmp_path / "data.csv"
    path.write_text(with_line(line, ",".join(cells)))
    place = f"{path}, line {line}"
    if cell != '"3':
        place += f', column {column} ("{"aby"[column - 1]}")'
    assert_refused(lasso(path), 1, place, cause)


@pytest.mark.parametrize(
    ("table", "phrases"),
    [
        ("", ["standard input is empty"]),
        ("a,b,y\n", ["no rows"]),
        ("Dear reader,\nthis is prose.\n", ["table of numbers"]),
        (with_line(2, "1,2"), ["line 2", "2 fields", "3 columns"]),
        (with_line(4, "1,2,3,4"), ["line 4", "4 fields", "3 columns"]),
        ("a,b,y\n1,2,3\n4,5,6,7\n", ["line 3", "4 fields", "3 columns"]),
        ("a;y\n1.234,5;2.345,6\n", ["line 2, column 1", "thousands separators"]),
        (with_line(7, "1"), ["line 7", "1 field,"]),
        (with_line(2, "cm,kg,s"), ["line 2", "units"]),
        (with_line(2, "cm,kg,y"), ["line 2", 'units for the names "a,b,y"']),
        (with_line(2, "y,kg,s"), ["line 2", "units for the names"]),
        (TABLE + TABLE, ["line 8", "second header"]),
        (with_line(1, "a,a,y"), ['line 1, column 2 ("a")', "duplicate"]),
        (with_line(1, "a,,y"), ["line 2, column 2", "no name"]),
        (with_line(1, "b,y"), ["line 1", "2 names", "3 fields"]),
        (with_line(1, '"a,b,y'), ["line 1", "quote is not closed"]),
        (with_line(1, "0,1,2"), ["line 1", "--header or --no-header"]),
        (with_line(1, "7,oops,2"), ["line 1", "--header or --no-header"]),
        (with_line(1, "a,größe,y").encode("latin-1"), ["line 1, column 2", "not UTF-8"]),
        (TABLE.encode("utf-16"), ["not UTF-8"]),
        (gzip.compress(TABLE.encode(), mtime=0)[:-9], ["gzip", "cut short"]),
        ("a,city,y\n1,Oslo,2\n3,Rome,5\n", ['line 2, column 2 ("city")', "text", "--ignore"]),
        ("a,y\n1,cat\n3,dog\n4,eel\n", ['line 4, column 2 ("y")', '"eel" is a third label']),
        ("a,y\n1,cat\n3,Cat\n", ["only label"]),
        ("a,y\n1,cat\n3,NA\n", ["line 3", "missing value"]),
        (b"a,y\n1,cat\n3,\xe9\n", ["line 3, column 2", "not UTF-8"]),
        ("a;y\n1,5;2\n1.234;3\n", ["line 3, column 1", '"1,5" on line 2', "one decimal mark"]),
        (",a,y\nu,1,2\nv,3,5\nTOTAL,4,7\n\n", ["line 4", '"TOTAL"', "sum up"]),
        (",y\n0,5\n1,7\n", ["no column left"]),
    ],
)
def test_bad_table(table, phrases):
    assert_refused(lasso(table), 1, *phrases)


def test_the_other_decimal_mark_is_refused():
    assert_refused(lasso(TABLE, "--decimal", "comma"), 1, "line 2", "--decimal is comma")


def test_bad_weights():
    done = lasso(with_line(3, "4,-0.5,7"), "--weights", "b")
    assert_refused(done, 1, 'line 3, column 2 ("b")', "weight", "negative")
    done = lasso("a,w,y\n1,0,2\n3,0,5\n", "--weights", "w", "--alpha", 1)
    assert_refused(done, 1, 'every weight in the column "w" is zero')


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_first_fault_of_a_large_file_is_the_one_reported(line_end):
    names, X, y = problem(6000)
    lines = as_csv(names, X, y=y).splitlines()
    lines[3000], lines[5000] = "1,2,oops,4,5,6", "1,2"
    assert_refused(lasso(line_end.join(lines), "--threads", 4), 1, 'line 3001, column 3 ("x2")')


def test_a_header_cannot_claim_more_memory_than_the_file_fills():
    names, X, y = problem(5, 50_000)
    table = as_csv(names, X.round(), y=y) + "1\n" * 2_000_000
    assert_refused(lasso(table), 1, "line 7", "1 field,")


def test_unreadable_file(tmp_path):
    assert_refused(lasso(tmp_path / "absent.csv"), 1, "absent.csv", "No such file")
    assert_refused(lasso(tmp_path), 1, "directory")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--alpha -1", "--alpha"),
        ("--alpha nan", "--alpha"),
        ("--alpha inf", "--alpha"),
        ("--alpha 0,5", '"0,5"'),
        ("--alpha=", "--alpha"),
        ("--alpha", "needs a value"),
        ("--l1-ratio 1.5", "at most 1"),
        ("--l1-ratio 0", "give --alpha"),
        ("--folds 1", "at least 2"),
        ("--folds 2.5", "whole number"),
        ("--folds 99999999999999999999", "--folds"),
        ("--seed -1", "--seed"),
        ("--rule best", "min|1se"),
        ("--eps 0", "above 0"),
        ("--n-alphas 0", "--n-alphas"),
        ("--tol -1", "--tol"),
        ("--threads 0", "--threads"),
        ("--solver magic", 'fft-lifted, not "magic"'),
        ("--device gpu", "cpu|cuda"),
        ("--solver lars --alpha 1 --keep a", "--solver lars does not support --keep"),
        ("--solver lars --alpha 1 --l1-ratio 0.5", "--l1-ratio below 1"),
        ("--solver fft --keep a", "--solver fft does not support --keep"),
        ("--solver irls --positive", "does not support --positive"),
        ("--json=yes", "takes no value"),
        ("--frobnicate", "--frobnicate"),
        ("-xyz", "-xyz"),
        ("second.csv", "one file"),
        ("--header --no-header", "contradict"),
        ("--target z", 'no column "z"; the names on line 1 are "a", "b", "y"'),
        ("--keep a,z", '--keep: standard input has no column "z"'),
        ("--keep a --ignore A", "both name"),
        ("--weights y", "both name"),
    ],
)
def test_bad_options(options, phrase):
    assert_refused(lasso(TABLE, *options.split()), 2, phrase)


def test_name_that_fits_two_columns():
    assert_refused(lasso(with_line(1, "ab,AB,y"), "--keep", "Ab"), 2, '"ab" or "AB"')


def test_name_in_a_file_without_names():
    assert_refused(lasso("\n".join(LINES[1:])), 2, "no header", "V1 to V3")


def test_incomplete_commands():
    assert_refused(run("lasso", "--target", "y"), 2, "data file")
    assert_refused(run("lasso", "-", stdin=TABLE.encode()), 2, "--target")
    assert_refused(run("lassso"), 2, "unknown command")
    assert (run().returncode, run().stdout) == (2, "")


def test_options_without_effect_get_a_warning():
    done = lasso(TABLE, "--alpha", 1, "--folds", 3)
    assert (done.returncode, "no effect" in done.stderr) == (0, True)
