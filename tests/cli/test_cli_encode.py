"""`pauca encode`: its codes, their three forms, and how its two files are paired."""

import io
from pathlib import Path

import numpy as np
import pytest
from cli_support import as_csv, as_grid, assert_equiangular, assert_refused, greedy, parse_json, run
from numpy.testing import assert_allclose, assert_array_equal

RNG = np.random.default_rng(0)
ATOMS = RNG.normal(size=(50, 30)) * RNG.uniform(0.5, 2, size=(50, 1))
SIGNALS = RNG.normal(size=(12, 30))
SIGNALS[5] = 0
NAMES = [f"p{j}" for j in range(30)]


SIGNAL_TEXT, ATOM_TEXT = as_grid(SIGNALS), as_grid(ATOMS)


@pytest.fixture
def encode(tmp_path):
    def call(*options, signals=SIGNAL_TEXT, atoms=ATOM_TEXT, **more):
        (tmp_path / "atoms.csv").write_text(atoms)
        arguments = ["encode", "-", "--dictionary", "atoms.csv", *options]
        return run(*arguments, stdin=signals.encode(), cwd=tmp_path, **more)

    return call


def numbers(done, status=0):
    assert done.returncode == status, done.stderr
    return np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1, ndmin=2)


@pytest.mark.parametrize(
    ("options", "count", "bound"),
    [("", 3, 0), ("-k 7", 7, 0), ("--algorithm omp --noise 0.5", 30, 0.5 * np.sqrt(30))],
)
def test_omp(encode, options, count, bound):
    expected = [greedy(ATOMS.T, signal, count, bound)[0] for signal in SIGNALS]
    assert_allclose(numbers(encode("--dense", *options.split())), expected, 1e-9)


@pytest.mark.parametrize(
    ("options", "kind"),
    [("", {}), ("--positive", {"positive": True}), ("--algorithm lars", {"lasso": False})],
)
def test_penalised_codes(encode, options, kind):
    codes = numbers(encode("--dense", "--alpha", 0.7, *options.split()))
    for signal, code in zip(SIGNALS, codes, strict=True):
        assert_equiangular(ATOMS.T, signal, code, 0.7, **kind)


def test_threshold(encode):
    products = SIGNALS @ ATOMS.T
    codes = numbers(encode("--dense", "--algorithm", "threshold", "--alpha", 4))
    assert_allclose(codes, products - products.clip(-4, 4), atol=1e-13)


def test_worked_case(encode):
    files = {"signals": "1,2,3,4\n", "atoms": "1,2,0,1\n0,1,1,-1\n2,0,1,0\n"}
    done = encode("--alpha", 1, "--no-header", **files)
    assert done.stdout.startswith("signal,atom,value\n")
    assert_allclose(numbers(done), [[0, 0, 16 / 13], [0, 2, 4 / 13]], 1e-14)


def test_the_three_forms_hold_the_same_numbers(encode):
    dense = numbers(encode("--alpha", 2, "--dense"))
    assert_array_equal(numbers(encode("--alpha", 2)), np.c_[np.argwhere(dense), dense[dense != 0]])
    result = parse_json(encode("--alpha", 2, "--json").stdout)
    assert (result["algorithm"], result["signals"], result["atoms"]) == ("lasso", 12, 50)
    for signal, x, code in zip(SIGNALS, dense, result["codes"], strict=True):
        assert code["coef"] == {str(j): x[j] for j in np.flatnonzero(x)}
        assert_allclose(code["residual_norm"], np.linalg.norm(signal - x @ ATOMS), 1e-10)
    assert (result["codes"][0]["penalty"], result["codes"][0]["ending"]) == (2, "penalty")


def test_many_numbers_of_every_size_keep_their_digits_with_any_threads(encode):
    rng = np.random.default_rng(1)
    signals = rng.normal(size=(20_000, 2)) * 10.0 ** rng.integers(-100, 100, size=(20_000, 1))
    files = {"signals": as_grid(signals), "atoms": "1,0\n0,1\n"}
    options = ["--algorithm", "threshold", "--alpha", 0, "--dense", "--threads"]
    codes = numbers(encode(*options, 1, **files))
    assert_allclose(codes, signals, 1e-15)
    assert_array_equal(numbers(encode(*options, 3, **files)), codes)


def test_notes_count_the_endings(encode):
    notes = encode().stderr
    assert "coded 12 signals by omp, with 50 atoms" in notes
    assert "11 ended at the default limit of --nonzeros 3" in notes
    assert "1 ended at an exact fit" in notes


def test_unreached_bound(encode):
    files = {"signals": "3,0,0\n0,5,4\n1,1,2\n", "atoms": "1,0,0\n0,1,0\n"}
    done = encode("--max-residual", 1, **files)
    assert_allclose(numbers(done, 3), [[0, 0, 3], [1, 1, 5], [2, 0, 1], [2, 1, 1]], 1e-14)
    assert "2 signals did not converge; signal 1" in done.stderr
    assert "the least residual is 4" in done.stderr
    assert parse_json(encode("--max-residual", 1, "--json", **files).stdout)["converged"] is False


NAMED = as_csv(NAMES, SIGNALS)
UNITS = ",".join(["mV"] * 30)
NUMBERED = [str(400 + 10 * j) for j in range(30)]


@pytest.mark.parametrize(
    ("signals", "atoms", "options"),
    [
        pytest.param(NAMED, ATOM_TEXT, "", id="one header"),
        pytest.param(NAMED, as_csv([f"q{j}" for j in range(30)], ATOMS), "", id="other names"),
        pytest.param(NAMED.upper(), as_csv(NAMES[::-1], ATOMS[:, ::-1]), "", id="another order"),
        pytest.param(
            NAMED,
            as_csv(NAMES[::-1], ATOMS[:, ::-1]).replace("\n", f"\n# {UNITS}\n", 1),
            "",
            id="units in a comment",
        ),
        pytest.param(
            NAMED, f"{UNITS}\n\n" + as_csv(NAMES[::-1], ATOMS[:, ::-1]), "", id="wide title"
        ),
        pytest.param(NAMED, "Atoms\n\n" + ATOM_TEXT.translate({44: ";", 46: ","}), "", id="title"),
        pytest.param(
            as_csv(NAMES, SIGNALS, id=["s"] * 12, day=[1] * 12),
            as_csv(NAMES, ATOMS, id=["a"] * 50, kind=["b"] * 50),
            "--ignore id,day --dictionary-ignore kind",
            id="labels",
        ),
        pytest.param(
            "".join(f"7,{line}\n" for line in SIGNAL_TEXT.split()),
            ATOM_TEXT,
            "--ignore 1",
            id="a label with no name",
        ),
        pytest.param(as_csv(NUMBERED, SIGNALS), as_csv(NUMBERED, ATOMS), "--header", id="numbers"),
        pytest.param(
            SIGNAL_TEXT, as_csv(NUMBERED, ATOMS), "--dictionary-header yes", id="numbers in one"
        ),
    ],
)
def test_other_forms_of_the_files(encode, signals, atoms, options):
    done = encode(*options.split(), signals=signals, atoms=atoms)
    assert_array_equal(numbers(done), numbers(encode()))


@pytest.mark.parametrize(
    ("signals", "atoms", "phrases"),
    [
        (SIGNAL_TEXT, as_grid(ATOMS[:, 1:]), ["30 values each", "atoms.csv have 29"]),
        (SIGNAL_TEXT, as_csv([f"a{j}" for j in range(50)], ATOMS.T), ["transposing"]),
        (NAMED, as_csv([*NAMES[1:], "z"], ATOMS), ['"p1" in another place', 'lacks "p0"']),
        (as_csv(NUMBERED, SIGNALS), as_csv(NUMBERED, ATOMS), ["--dictionary-header yes or no"]),
        (
            NAMED,
            as_csv(NAMES, ATOMS, kind=["b"] * 50),
            ["atoms.csv, line 2", "--dictionary-ignore"],
        ),
        (NAMED + "1,2\n", ATOM_TEXT, ["standard input, line 14", "2 fields"]),
        (NAMED, as_csv(range(30), ATOMS), ["atoms.csv, line 1", "--dictionary-header yes or no"]),
        (NAMED, "", ["atoms.csv is empty"]),
    ],
    ids=range(8),
)
def test_bad_files(encode, signals, atoms, phrases):
    assert_refused(encode(signals=signals, atoms=atoms), 1, *phrases)


@pytest.mark.parametrize("file", ["signals", "atoms"])
@pytest.mark.parametrize("separator", ",; ")
@pytest.mark.parametrize("lead", ["", "# "])
def test_units_are_not_taken_for_the_header(encode, file, separator, lead):
    files = {"signals": "t,x,y\n1,5,3\n2,0,1\n", "atoms": "t,x,y\n1,0,2\n0,1,1\n"}
    files[file] = lead + files[file].replace("\n", f"\n{lead}s,mm,m\n", 1).replace(",", separator)
    assert_refused(encode(**files), 1, "line 2", "units for the names")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("-k 51", "atoms.csv has only 50 atoms"),
        ("--algorithm omp --alpha 1", "takes no --alpha"),
        ("--algorithm lasso", "needs --alpha"),
        ("--algorithm threshold", "needs --alpha"),
        ("--algorithm threshold --alpha 1 -k 2", "no other limit"),
        ("--algorithm magic", "omp|lasso|lars|threshold"),
        ("--dense --json", "contradicts"),
        ("--dictionary -", "both be standard input"),
        ("--dictionary-ignore z", '--dictionary-ignore: atoms.csv has no column "z"'),
        ("--target y", "unknown option"),
    ],
)
def test_bad_usage(encode, options, phrase):
    assert_refused(encode(*options.split()), 2, phrase)


def test_the_dictionary_is_required():
    assert_refused(run("encode", "signals.csv"), 2, "needs --dictionary")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_failed_write_is_an_error(encode, options):
    with open("/dev/full", "wb") as full:
        done = encode(*options, signals=SIGNAL_TEXT * 20, stdout=full)
    assert_refused(done, 1, "cannot write to standard output", "No space left")
