"""`pauca deconvolve`: its codes against an explicit matrix, and the forms that its files take."""

import io
import re

import numpy as np
import pytest
from cli_support import as_grid, assert_refused, lasso_minimum, parsed, run, run_on_files
from numpy.testing import assert_allclose, assert_array_equal

RNG = np.random.default_rng(0)
ALPHA = 0.4
SIGNAL, PULSE, BANK = RNG.normal(size=13), RNG.normal(size=3), RNG.normal(size=(2, 4))
BATCH = RNG.normal(size=(3, 13))
IMAGES, PATCHES = RNG.normal(size=(2, 5, 7)), RNG.normal(size=(3, 2, 3))
COLUMN, PULSE_TEXT = as_grid(SIGNAL), as_grid(PULSE)


@pytest.fixture
def deconvolve(tmp_path):
    def call(options="", signals=COLUMN, filters=PULSE_TEXT, mask=None):
        files = {"signals.csv": signals, "filters.csv": filters, "mask.csv": mask or ""}
        arguments = f"deconvolve signals.csv --filters filters.csv --alpha {ALPHA} {options}"
        arguments += " --mask mask.csv" if mask else ""
        return run_on_files(tmp_path, files, *arguments.split())

    return call


def numbers(text, header_lines=0):
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=header_lines, ndmin=2)


def matrix(filters, shape, origin=0, circular=True):
    """A[i, (j, p)] = h_j[k], where i = p + k - origin."""
    A = np.zeros((*shape, len(filters), *shape))
    for p in np.ndindex(shape):
        for j, *k in np.ndindex(filters.shape):
            i = np.add(p, k) - origin
            if circular or np.all((i >= 0) & (i < shape)):
                A[(*(i % shape), j, *p)] = filters[(j, *k)]
    return A.reshape(np.prod(shape), -1)


def dense(result):
    x = np.zeros((result["signals"], result["filters"], *result["shape"]))
    for t, code in enumerate(result["codes"]):
        assert code["nonzeros"] == len(code["coef"])
        for *place, value in code["coef"]:
            x[(t, *place)] = value
    return x


def assert_minimal(result, A, signals, masks=True, positive=False, tol=1e-4):
    """Each code has the objective that it reports, which is within its gap of the least."""
    masks = np.broadcast_to(masks, signals.shape)
    for x, code, signal, mask in zip(dense(result), result["codes"], signals, masks, strict=True):
        seen, b = A[mask.ravel()], signal[mask]
        found, least = (
            np.sum((b - seen @ v) ** 2) / 2 + ALPHA * abs(v).sum()
            for v in (x.ravel(), lasso_minimum(seen, b, ALPHA, positive))
        )
        assert_allclose(code["objective"], found, 1e-10)
        assert found - least <= code["gap"] + 1e-12 * least
        assert code["gap"] <= tol * found
        assert x.any()
        assert not positive or x.min() >= 0
    assert result["converged"] is True


def sizes(shape):
    return "x".join(map(str, shape))


@pytest.mark.parametrize("boundary", ["circular", "zero"])
@pytest.mark.parametrize(
    ("shape", "filter_shape", "origin", "indices"),
    [
        ((11,), (4,), "0", 0),
        ((11,), (4,), "center", 2),
        ((5, 7), (2, 3), "0,2", (0, 2)),
        ((5, 7), (2, 3), "1", (1, 1)),
        ((3, 5, 4), (1, 3, 4), "Centre", (0, 1, 2)),
    ],
)
def test_codes_and_reconstruction(
    deconvolve, tmp_path, boundary, shape, filter_shape, origin, indices
):
    rng = np.random.default_rng(1)
    signals, filters = rng.normal(size=(2, *shape)), rng.normal(size=(3, *filter_shape))
    options = f"--shape {sizes(shape)} --filter-shape {sizes(filter_shape)} --origin {origin} "
    options += f"--boundary {boundary} --json --reconstruction sum.csv"
    result = parsed(deconvolve(options, as_grid(signals), as_grid(filters)))
    A = matrix(filters, shape, indices, boundary == "circular")
    assert_minimal(result, A, signals)
    expected = dense(result).reshape(2, -1) @ A.T
    assert_allclose(numbers((tmp_path / "sum.csv").read_text()), expected, atol=1e-12)


@pytest.mark.parametrize("solver", ["auto", "cd", "ista", "FISTA", "pl-admm", "dl-admm", "fft"])
@pytest.mark.parametrize("positive", [False, True])
def test_solvers(deconvolve, solver, positive):
    options = f"--json --solver {solver} --tol 1e-9" + " --positive" * positive
    result = parsed(deconvolve(options, filters=as_grid(BANK)))
    assert_minimal(result, matrix(BANK, (13,)), SIGNAL[None], positive=positive, tol=1e-9)


@pytest.mark.parametrize(
    ("signals", "filters", "options", "axes"),
    [
        (BATCH, BANK, "--filter-shape 4", "position"),
        (IMAGES, PATCHES, "--shape 5x7 --filter-shape 2x3", "row,column"),
        (IMAGES, PATCHES, "--shape 1,5,7 --filter-shape 1X2X3", "plane,row,column"),
    ],
)
def test_csv_agrees_with_json_on_any_threads(deconvolve, tmp_path, signals, filters, options, axes):
    files = as_grid(signals), as_grid(filters)
    x = dense(parsed(deconvolve(f"{options} --json --threads 1", *files)))
    text = deconvolve(f"{options} --threads 3", *files).stdout
    assert text.startswith(f"signal,filter,{axes},value\n")
    assert_array_equal(numbers(text, 1), np.c_[np.argwhere(x), x[x != 0]])
    assert "coef" not in parsed(deconvolve(f"{options} --json -o codes.csv", *files))["codes"][0]
    assert (tmp_path / "codes.csv").read_text() == text


def test_a_batch_too_large_for_one_call(deconvolve, tmp_path):
    """A filter of one point only shrinks, and the longest of many is the cheapest to use."""
    signals = np.zeros((33, 1024))
    signals[np.arange(33), np.arange(33)] = signals[:, -1] = 5 + np.arange(33)
    signals[-1, -1] = np.nan
    filters = np.r_[np.zeros(511), 1]
    options = "--filter-shape 1 --missing --tol 1e-10 --reconstruction sum.csv"
    done = deconvolve(options, as_grid(signals), as_grid(filters))
    expected = np.fmax(signals - ALPHA, 0)
    t, i = np.nonzero(expected)
    assert_allclose(numbers(done.stdout, 1), np.c_[t, [511] * len(t), i, expected[t, i]], 1e-5)
    assert_allclose(numbers((tmp_path / "sum.csv").read_text()), expected, atol=1e-4)


def indexed(header, text):
    return header + "".join(f"\n{t},{line}" for t, line in enumerate(text.split()))


SAME_SIGNAL = {
    "row": (as_grid([SIGNAL]), ""),
    "name": ("Voltage, in mV\n" + COLUMN, ""),
    "title, name and units": ("Trial 7\nvoltage\nmV\n" + COLUMN, ""),
    "comment": ("# made by NumPy\n" + COLUMN, ""),
    "title above a row": ("Trial 7\n" + as_grid([SIGNAL]).replace(",", " "), ""),
    "Windows": ("\ufeff" + COLUMN.replace("\n", "\r\n") + "\r\n\r\n", ""),
    "trailing separators": (COLUMN.replace("\n", ";\n") + ";\n", ""),
    "pandas": (indexed(",0", COLUMN), ""),
    "pandas without its index": ("0\n" + COLUMN, "--header"),
    "times": (indexed("time,volts", COLUMN), "--ignore time"),
}


@pytest.mark.parametrize("form", SAME_SIGNAL)
def test_forms_of_one_signal(deconvolve, form):
    text, options = SAME_SIGNAL[form]
    assert parsed(deconvolve(f"--json {options}", text)) == parsed(deconvolve("--json"))


def test_decimal_commas_in_one_column(deconvolve):
    signals, filters = "1,5\n-2,25\n0,5\n3,0\n", "1\n0,5\n"
    assert_refused(deconvolve("", signals, filters), 1, "line 1", "one number or two", "--decimal")
    clean = parsed(deconvolve("--json", signals.replace(",", "."), "1,0.5"))
    assert parsed(deconvolve("--json --decimal comma", signals, filters)) == clean
    assert parsed(deconvolve("--json", signals.replace("3,0", "3"), filters)) == clean
    two_columns = parsed(deconvolve("--json --shape 4 --decimal point", signals, "1,1"))
    assert (two_columns["signals"], two_columns["filter_shape"]) == (2, [2])


def stacked(arrays):
    return "\n".join(map(as_grid, arrays))


@pytest.mark.parametrize(
    ("signals", "filters", "options", "layouts"),
    [
        (SIGNAL[None], np.array([[1.0, 2, 3]]), "", (np.transpose, np.asarray)),
        (SIGNAL[None], BANK, "--filter-shape 4", (np.asarray, np.transpose)),
        (BATCH, BANK, "--shape 13", (np.transpose, np.asarray)),
        (BATCH, PULSE[None], "--filter-shape 3", (np.asarray, np.transpose)),
        (IMAGES[:1], PATCHES[:1], "--filter-shape 2x3", (np.vstack, np.vstack)),
        (IMAGES[:1], PATCHES, "--filter-shape 2x3", (np.vstack, np.asarray)),
        (IMAGES[:1], PATCHES, "--filter-shape 2x3 --shape 5x7", (np.ravel, np.vstack)),
        (IMAGES, PATCHES, "--filter-shape 2x3 --shape 5x7", (np.vstack, np.vstack)),
    ],
)
def test_layouts(deconvolve, signals, filters, options, layouts):
    files = as_grid(layouts[0](signals)), as_grid(layouts[1](filters))
    result = parsed(deconvolve(f"--json {options}", *files))
    A = matrix(filters, signals.shape[1:])
    assert_minimal(result, A, signals)
    expected = (dense(result).reshape(len(signals), -1) @ A.T).reshape(signals.shape)
    written = numbers(deconvolve(f"--reconstruction - {options}", *files).stdout)
    assert_allclose(written, numbers(as_grid(layouts[0](expected))), atol=1e-12)


def test_notes_say_how_the_files_were_understood(deconvolve):
    done = deconvolve("--shape 5x7 --filter-shape 2x3", stacked(IMAGES), stacked(PATCHES))
    assert "coded 2 signals of size 5x7 with 3 filters of size 2x3, and a circular" in done.stderr
    assert f"{len(done.stdout.splitlines()) - 1} non-zeros" in done.stderr


MASKS = RNG.random(IMAGES.shape) < 0.7
MASKS[0, -1] = MASKS[1, 2] = MASKS[0, :, -1] = MASKS[:, :, 0] = False


@pytest.mark.parametrize(
    ("spelling", "mask", "present"),
    [
        (None, stacked(MASKS * 1), MASKS),
        (None, as_grid([MASKS[1] * 255]), MASKS[1]),
        ("nan", None, MASKS),
        ("NA", None, MASKS),
        ("", None, MASKS),
        ("", as_grid(MASKS[0, ::-1] * 1), MASKS & MASKS[0, ::-1]),
    ],
    ids=range(6),
)
def test_missing_values_are_left_out_and_filled_in(deconvolve, tmp_path, spelling, mask, present):
    options = "--shape 5x7 --filter-shape 2x3 --json --reconstruction sum.csv"
    signals = stacked(IMAGES)
    if spelling is not None:
        options += " --missing"
        signals = stacked(np.where(MASKS, IMAGES, np.nan)).replace("nan", spelling)
    result = parsed(deconvolve(options, signals, as_grid(PATCHES), mask))
    A = matrix(PATCHES, (5, 7))
    assert_minimal(result, A, IMAGES, present)
    assert result["missing"] == np.sum(~np.broadcast_to(present, IMAGES.shape))
    filled = numbers((tmp_path / "sum.csv").read_text()).reshape(2, -1)
    assert_allclose(filled, dense(result).reshape(2, -1) @ A.T, atol=1e-12)


def test_missing_values_in_one_column_as_pandas_writes_them(deconvolve):
    present = np.arange(13) % 6 != 0
    text = as_grid(np.where(present, SIGNAL, np.nan)).replace("nan", '""')
    result = parsed(deconvolve("--json --missing", text))
    assert_minimal(result, matrix(PULSE[None], (13,)), SIGNAL[None], present)


GRID, TALL = as_grid(IMAGES[0]), as_grid(BATCH.T)


@pytest.mark.parametrize(
    ("options", "files", "status", "phrases"),
    [
        ("", [GRID, as_grid(PATCHES[0])], 2, ["an image or several signals", "2x3 for an image"]),
        ("--filter-shape 3", [TALL], 2, ["--shape 3 for rows, or --shape 13 for columns"]),
        ("", [COLUMN, as_grid(BANK.T)], 2, ["filters.csv", "--filter-shape 4 for columns"]),
        ("--filter-shape 3x1", [as_grid(BATCH[:, :9])], 2, ["--shape 3x9 for one", "--shape 3x3"]),
        ("--filter-shape 1x3", [], 2, ["single row or column", "needs --shape"]),
        ("--shape 12", [], 1, ["signals.csv has 13 rows of 1 value", "--shape 12"]),
        ("--filter-shape 2x2", [GRID], 1, ["filters.csv", "grids of 2 rows of 2"]),
        ("", ["1.5\n2.5\n"], 1, ["filters.csv, of size 3, are larger", "of size 2"]),
        ("--origin 3", [], 2, ["--origin 3 lies outside"]),
        ("", [COLUMN + "NaN\n"], 1, ["line 14", "missing value", "give --missing"]),
        ("--missing", [COLUMN + "inf\n"], 1, ["line 14", "infinite"]),
        ("--missing", [COLUMN, "1\nNaN\n2\n"], 1, ["filters.csv, line 2", "missing value"]),
        ("", [COLUMN + '""\n1\n'], 1, ["line 14", "empty row", "give --missing"]),
        ("--missing", [COLUMN + "\r\n1\n"], 1, ["line 14", "empty row", "write NaN"]),
        ("--filter-shape 1x3", [GRID + ",,,,,,\n" + GRID], 1, ["line 6", "empty row"]),
        ("--filter-shape 1x3 --missing", [",,,,,,\n" + GRID], 1, ["line 1", "empty first row"]),
        ("--filter-shape 1x3 --missing", [GRID + ",,,,,,\n"], 1, ["line 6", "empty last row"]),
        ("--filter-shape 1x3 --missing", [GRID.replace("\n", ",\n")], 1, ["empty last column"]),
        ("", ["#DIV/0!\n" + COLUMN], 1, ["line 1", "names or data"]),
        ("", ["volts\nabout 0.5\n" + COLUMN], 1, ["line 2", "not a number"]),
        ("", ["0\n" + COLUMN], 1, ["line 1", "--header or --no-header"]),
        ("", [COLUMN, "0,1,2,3\n" + as_grid(BANK)], 1, ["--filters-header yes or no"]),
        ("", [COLUMN, PULSE_TEXT, "1\n0\n"], 1, ["mask.csv has 2 rows", "size 13"]),
        ("", [COLUMN, PULSE_TEXT, as_grid(np.ones((2, 13)))], 1, ["2 masks for 1 signal"]),
        ("", [COLUMN, PULSE_TEXT, "1\n" * 12 + "0.5\n"], 1, ["both 1 and 0.5"]),
        ("", [COLUMN, PULSE_TEXT, "0\n" * 13], 1, ["every value is missing"]),
    ],
)
def test_bad_or_ambiguous_files(deconvolve, options, files, status, phrases):
    assert_refused(deconvolve(options, *files), status, *phrases)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        *(
            (f"--shape {text}", "one to three sizes")
            for text in ["0", "4x", "x4", "2.5", "1x1x1x1"]
        ),
        ("--shape 9999999999x9999999999", "one to three sizes"),
        ("--shape 5x7", "needs --filter-shape"),
        ("--filter-shape 1x1x3", "needs --shape"),
        ("--shape 13 --filter-shape 1x3", "as many dimensions"),
        ("--origin middle", "--origin must be center"),
        ("--origin -1", "--origin must be center"),
        ("--origin 1,1", "one for each axis"),
        ("--alpha 0", "above 0"),
        ("--boundary mirror", "circular|zero"),
        ("--solver lars", "dl-admm|fft,"),
        ("--filters - --mask -", "only one of the files"),
        ("--json --reconstruction -", "share standard output"),
    ],
)
def test_bad_usage(deconvolve, options, phrase):
    assert_refused(deconvolve(options), 2, phrase)


def test_filters_and_alpha_are_required():
    assert_refused(run("deconvolve", "a.csv", "--alpha", 1), 2, "needs --filters")
    assert_refused(run("deconvolve", "a.csv", "--filters", "b.csv"), 2, "needs --alpha")


def test_no_convergence_still_gives_the_result(deconvolve):
    done = deconvolve("--json --solver ista --max-iter 2", filters=as_grid(BANK))
    assert parsed(done, 3)["converged"] is False
    assert re.search("1 signal did not converge.*raise --max-iter", done.stderr)
