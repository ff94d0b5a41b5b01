"""Each format reads to the values that its own library wrote, and a bad file names its fault."""

import csv
import gzip
import io
import lzma
import struct
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from cli_support import ROOT, assert_refused, run
from format_support import Folder, libsvm, mat, mtx, npy, npz, png, saved, sparse_npz
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

SAMPLES = ROOT.parent / "shared" / "data" / "formats"
RNG = np.random.default_rng(0)
X = RNG.normal(size=(6, 4)) * (RNG.random((6, 4)) < 0.7)
Y = RNG.normal(size=6)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_every_file_of_the_manifest(folder):
    if not SAMPLES.is_dir():
        pytest.skip(f"the public data is not at {SAMPLES}")
    entries = list(csv.DictReader((SAMPLES / "manifest.csv").read_text().splitlines()))
    assert entries
    for entry in entries:
        operand = ":".join(filter(None, [str(SAMPLES / entry["file"]), entry["variable"]]))
        expected = np.loadtxt(SAMPLES / entry["expected"], delimiter=",")
        shape = int(entry["rows"]), int(entry["cols"])
        values = folder.read(operand).astype(float)
        assert_array_equal(values, expected.reshape(shape), operand, strict=True)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_matlab_variables_that_are_no_real_matrices(version):
    if not SAMPLES.is_dir():
        pytest.skip(f"the public data is not at {SAMPLES}")
    for file, variable, phrase in [
        ("array", "a2x2x2", "3 dimensions"),
        ("array", "string", "is text"),
        ("array", "empty", "is empty"),
        ("sparse", "sparse_empty", "is empty"),
        ("sparse", "sparse_complex", "complex"),
    ]:
        done = run("convert", f"{SAMPLES}/mat/{file}_{version}.mat:{variable}", "-")
        assert_refused(done, 1, variable, phrase)
    whole = (SAMPLES / "mat" / f"array_{version}.mat").read_bytes()
    assert run("convert", "--", "-:a2x2", "-", stdin=gzip.compress(whole)).stdout == "1,3\n4,2\n"
    assert_refused(run("convert", "-", "-", stdin=whole[: len(whole) // 2]), 1, "cut short")


@pytest.mark.parametrize("kind", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_npy_of_every_type_and_order(folder, kind):
    limits = np.finfo(kind) if kind[0] == "f" else np.iinfo(kind)
    small = limits.smallest_subnormal if kind[0] == "f" else 1
    values = np.array([[limits.min, limits.max, 0], [small, 7, 100]], dtype=kind)
    for stored in values, np.asfortranarray(values.astype(">" + kind)):
        assert_array_equal(folder.write(a_npy=npy(stored)).read("a.npy"), values.astype(float))


MATRIX_FILES = {
    "npy": npy(X),
    "npz": npz(y=Y, features=X),
    "dense mtx": mtx(X),
    "sparse mtx": mtx(sp.coo_array(X)),
    "mtx with a BOM and CR": b"\xef\xbb\xbf" + mtx(sp.coo_array(X)).replace(b"\n", b"\r"),
    "mat": mat(X=X, other=X.T, text="words"),
    "compressed sparse mat": mat(True, A=sp.csc_array(X)),
    "libsvm": libsvm(X, Y),
    "libsvm from 0": libsvm(X, Y, first=0).replace(b"\n", b" # note 1:2\r\n\r\n"),
    "csv": saved(np.savetxt, X, delimiter=","),
    "bsr": sparse_npz(sp.bsr_array(X, blocksize=(3, 2))),
    **{form: sparse_npz(sp.coo_array(X).asformat(form)) for form in ["csr", "csc", "coo", "dia"]},
}


@pytest.mark.parametrize("form", MATRIX_FILES)
def test_formats_are_known_by_content_even_gzipped_or_piped(folder, form):
    content = MATRIX_FILES[form]
    members = gzip.compress(content[:9]) + gzip.compress(content[9:]) + bytes(3)
    folder.write(data_txt=content, data_gz=members)
    assert_array_equal(folder.read("data.txt"), X)
    assert_array_equal(folder.read("data.gz", "--transpose"), X.T)
    assert_array_equal(folder.read("-", stdin=content), X)


@pytest.mark.parametrize("symmetry", ["symmetric", "skew-symmetric"])
@pytest.mark.parametrize("store", [np.array, sp.coo_array])
def test_half_of_a_symmetric_matrix(folder, symmetry, store):
    A = X[:4] + X[:4].T if symmetry == "symmetric" else X[:4] - X[:4].T
    assert_array_equal(folder.write(a_mtx=mtx(store(A), symmetry=symmetry)).read("a.mtx"), A)


def test_duplicate_entries_add_up(folder):
    A = sp.coo_array(([1.0, 2, 4], ([1, 0, 1], [0, 1, 0])))
    for content in sparse_npz(A), mtx(A, symmetry="general"):
        assert_array_equal(folder.write(a_x=content).read("a.x"), [[0, 2], [5, 0]])


def test_times_in_a_table_do_not_make_it_libsvm(folder):
    folder.write(a_txt="1 12:30:05 4\n2 12:31:09 6\n")
    assert_array_equal(folder.read("a.txt", "--ignore", "V2"), [[1, 4], [2, 6]])


def test_variables(folder):
    folder.write(a_npz=npz(A=X, B=2 * X, y=Y), t_csv="u,v\n1,2\n3,4\n")
    assert_array_equal(folder.read("a.npz:b"), 2 * X)
    assert_array_equal(folder.read("t.csv:v"), [[2], [4]])
    assert_refused(folder.run("convert a.npz -"), 2, '"A", "B", "y"', "a.npz:A")
    assert_refused(folder.run("convert a.npz:C -"), 2, 'no variable "C"', '"A", "B", "y"')
    (folder.path / "a.npz:A").write_bytes(npy(Y))
    assert_array_equal(folder.read("a.npz:A"), Y[:, None])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_is_its_grey_levels(folder, dtype, channels):
    pixels = RNG.integers(0, np.iinfo(dtype).max, (5, 7, channels), dtype, endpoint=True)
    grey = pixels[..., 0] if channels < 3 else pixels[..., :3] @ [0.299, 0.587, 0.114]
    assert_allclose(folder.write(a_png=png(pixels)).read("a.png"), grey, rtol=1e-14)
    assert ("in colour" in folder.run("convert a.png -").stderr) == (channels > 2)


@pytest.mark.parametrize("mode", ["1", "P"])
def test_png_with_few_bits_or_a_palette(folder, mode):
    image = Image.fromarray(RNG.integers(0, 256, (9, 11), np.uint8)).convert(mode)
    folder.write(a_png=saved(image.save, "png"))
    assert_array_equal(folder.read("a.png"), np.array(image.convert("L")))


def npy_claiming(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header) + bytes(16)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def csr(**changes):
    parts = {"format": b"csr", "shape": [2, 2], "data": [1.0], "indices": [1], "indptr": [0, 1, 1]}
    return npz(**parts | changes)


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position:][1:]


BANNER = b"%%MatrixMarket matrix "
COORDINATES = BANNER + b"coordinate real general\n"
BAD_FILES = {
    "npy cut short": (npy(X)[:-1], "claims 192 bytes of data, but it holds 191"),
    "npy cut in its header": (npy(X)[:40], "cut short"),
    "npy claims terabytes": (npy_claiming((10**6, 10**6)), "claims 8000000000000 bytes"),
    "npy overflows": (npy_claiming((2**40, 2**40)), "claims more data"),
    "npy of negative size": (npy_claiming((-1, 2)), "damaged"),
    "two arrays in one npy": (npy(X) + npy(Y), "one array to a file"),
    "pickle": (npy(np.array([{}])), "never loaded"),
    "complex npy": (npy(X * 1j), "complex"),
    "records": (npy(np.zeros(2, "f8,i4")), "records"),
    "dates": (npy(np.zeros(2, "M8[s]")), "element type"),
    "three dimensions": (npy(np.ones((2, 2, 2))), "3 dimensions"),
    "empty npy": (npy(np.ones((0, 3))), "is empty"),
    "npz cut short": (npz(X=X)[:-30], "cut short"),
    "npz member claims too much": (zipped(X_npy=npy_claiming((10**9, 9))), "its header claims"),
    "npz fails its checksum": (flipped(zipped(X_npy=npy(X)), 200), "CRC"),
    "spreadsheet": (zipped(workbook_xml="<a/>"), "save it as CSV"),
    "sparse index outside": (csr(indices=[2]), "damaged sparse"),
    "sparse starts fall": (csr(indptr=[0, 1, 0]), "damaged sparse"),
    "sparse starts overrun": (csr(indptr=[0, 1, 9]), "damaged sparse"),
    "sparse npz too large": (csr(shape=[2, 10**12]), "the limit is 20000000"),
    "mtx claims too many": (COORDINATES + b"9 9 1000000000000\n1 1 1\n", "its header claims"),
    "dense mtx claims too many": (BANNER + b"array real general\n99999 99999\n1\n", "claims"),
    "mtx too large": (COORDINATES + b"2000000000 2000000000 1\n1 1 1\n", "the limit is"),
    "mtx lacks an entry": (COORDINATES + b"2 2 2\n1 1 1.25\n", "claims 2 entries, but it holds 1"),
    "mtx has one more": (COORDINATES + b"2 2 1\n1 1 1\n2 2 1\n", "line 4"),
    "mtx from 0": (COORDINATES + b"2 2 1\n0 1 1\n", 'line 3: "0 1 1" lies outside'),
    "mtx with a word": (COORDINATES + b"2 2 1\n1 1 1,5\n", "line 3"),
    "complex mtx": (mtx(X * 1j), "complex"),
    "mtx with both halves": (
        BANNER + b"coordinate real symmetric\n2 2 2\n1 2 3\n2 1 3\n",
        "holds one triangle",
    ),
    "libsvm with a word": (b"1 1:2\n1 2:x\n", 'line 2: "2:x"'),
    "libsvm out of order": (b"1 2:2 2:3\n", "must rise"),
    "libsvm with two labels": (b"1,2 1:2\n", "several labels"),
    "libsvm too wide": (b"1 99999999999:1\n", "limit"),
    "mat cut short": (mat(X=X)[:-8], "cut short"),
    "compressed mat cut short": (mat(True, X=X)[:-8], "cut short"),
    "compressed mat damaged": (flipped(mat(True, X=X), -30), "damaged"),
    "mat claims too much": (
        mat(X=X).replace(struct.pack("<ii", 6, 4), struct.pack("<ii", 6, 5)),
        "does not hold the data that it claims",
    ),
    "sparse mat claims too much": (
        mat(X=sp.csc_array(X)).replace(struct.pack("<ii", 5, 20), struct.pack("<ii", 5, 2**30)),
        "does not hold the data that it claims",
    ),
    "structure": (mat(s={"a": 1}), "a structure"),
    "png claims too much": (png(np.zeros((2, 2), np.uint8), (90000, 90000)), "claims more pixels"),
    "png cut short": (png(np.zeros((2, 2), np.uint8))[:-14], "cut short"),
    "gzip fails its checksum": (flipped(gzip.compress(b"1,2\n3,4\n"), -6), "damaged gzip"),
    "gzip of zeros": (gzip.compress(bytes(10**6)) * 1000, "zero bytes"),
    "gzip bomb": (gzip.compress(b"0\n" * 10**6) * 5000, "limit of 500 times"),
    "xz": (lzma.compress(b"1,2\n"), "xzcat"),
    "unknown": (b"\x89HDF\r\n\x1a\n" + bytes(20), "nor a .npy"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_bad_file(folder, fault):
    content, phrase = BAD_FILES[fault]
    done = folder.write(bad_data=content).run("convert bad.data out.npy")
    assert_refused(done, 1, "bad.data", phrase)
    assert done.stderr.count("\n") == 1
    assert not (folder.path / "out.npy").exists()


@pytest.mark.parametrize("source", ["csv", "npy", "csr"])
def test_what_convert_writes(folder, source):
    folder.write(a_x=MATRIX_FILES[source])
    for command in "b.mtx", "b.csv", "rows.npy --order rows", "columns.npy --order columns":
        assert folder.run(f"convert a.x {command}").returncode == 0
    written = scipy.io.mmread(folder.path / "b.mtx", spmatrix=False)
    assert sp.issparse(written) == (source == "csr")
    assert_array_equal(sp.coo_array(written).toarray(), X)
    assert_array_equal(np.loadtxt(folder.path / "b.csv", delimiter=","), X)
    for name, flag in ("rows.npy", "C"), ("columns.npy", "F"):
        array = np.load(folder.path / name)
        assert_array_equal(array, X)
        assert array.flags[flag]


def test_convert_keeps_small_types(folder):
    for dtype in np.uint8, np.int8, np.float32:
        values = (10 * abs(X)).astype(dtype)
        folder.write(a_mat=mat(X=values))
        assert_array_equal(folder.read("a.mat", "--order", "rows"), values, strict=True)


def test_convert_with_text_and_missing_values(folder):
    folder.write(a_csv='"";=a;kind\nr1;1,5;pear\nr2;NA;"NA"\nr3;3;pear\nr4;4;\n')
    expected = ',"\'=a",kind\nr1,1.5,pear\nr2,NaN,"NA"\nr3,3,pear\nr4,4,NaN\n'
    assert folder.run("convert a.csv -").stdout == expected
    assert_array_equal(folder.read("a.csv"), [[1.5, 1], [np.nan, 2], [3, 1], [4, np.nan]])
    assert 'as 1 to 2: "pear", "NA"' in folder.run("convert a.csv b.npy").stderr
    assert_array_equal(folder.read("a.csv", "--missing", "drop"), [[1.5, 1], [3, 1]])
    assert_array_equal(folder.read("a.csv", "--indicators")[:, 1], [1, 0, 1, np.nan])


def test_gaps_in_one_column_are_not_skipped(folder):
    folder.write(a_csv='x\n1\n""\n3\n', b_csv="x\n1\n\n3\n")
    assert_array_equal(folder.read("a.csv"), [[1], [np.nan], [3]])
    assert_refused(folder.run("convert b.csv -"), 1, "line 3", "empty row")


def test_convert_refuses(folder):
    folder.write(a_csv="u,v\n1,2\n", big_mtx=COORDINATES + b"9000000 900000 1\n1 1 1\n")
    assert_refused(folder.run("convert a.csv b.xlsx"), 2, ".npy, .mtx or .csv")
    assert_refused(folder.run("convert a.csv:u a.csv"), 2, "never overwritten")
    assert_refused(folder.run("convert big.mtx b.npy"), 1, "keeps it sparse")
