"""Files that are large enough to be read and written in parts."""

import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from cli_support import assert_refused
from format_support import Folder, mtx, npy
from numpy.testing import assert_array_equal

S = sp.random_array((900, 400), density=0.2, rng=0, format="csr")


def as_libsvm(S):
    rows = zip(np.split(S.indices, S.indptr[1:-1]), np.split(S.data, S.indptr[1:-1]), strict=True)
    return "".join(f"1 {' '.join(map('{}:{}'.format, j + 1, v))}\n" for j, v in rows).encode()


@pytest.mark.parametrize("write", [mtx, as_libsvm])
def test_sparse_text(tmp_path, write):
    text = write(S)
    assert len(text) > 3 << 19
    folder = Folder(tmp_path).write(a=text)
    done = folder.run("convert a - --to mtx --threads 3")
    assert_array_equal(
        scipy.io.mmread(io.StringIO(done.stdout), spmatrix=False).data, S.tocsc().data
    )
    assert_array_equal(folder.read("a", "--threads", 3), S.toarray())
    lines = text.splitlines()
    late = len(lines) // 2
    lines[late] = lines[-2] = b"1 x"
    folder.write(a=b"\n".join(lines))
    assert_refused(folder.run("convert a b.npy --threads 3"), 1, f"line {late + 1}:")


def test_csv_is_printed_in_order(tmp_path):
    done = Folder(tmp_path).write(a=npy(S.toarray())).run("convert a - --threads 3")
    assert_array_equal(np.loadtxt(io.StringIO(done.stdout), delimiter=","), S.toarray())


@pytest.mark.parametrize("separator", [",", "\t", " ; "])
def test_ignored_columns_hold_anything(tmp_path, separator):
    rng = np.random.default_rng(0)
    junk = ["", "7", "a long word", f'"x{separator}y"', 'x"', "-0.12345678901234567", "é"]
    cells = rng.choice(junk, (200, 40), p=[0.3, 0.4, 0.05, 0.03, 0.02, 0.15, 0.05]).astype(object)
    kept = [0, 9, 10, 31, 39]
    cells[:, kept] = values = rng.integers(0, 1000, (200, 5))
    lines = [[f"c{j}" for j in range(40)], *cells]
    folder = Folder(tmp_path).write(a="\n".join(separator.join(map(str, row)) for row in lines))
    ignored = ",".join(f"c{j}" for j in range(40) if j not in kept)
    assert_array_equal(folder.read("a", "--ignore", ignored), values)


def test_numbers_of_few_decimals_read_back(tmp_path):
    rng = np.random.default_rng(0)
    sizes = rng.normal(size=3000) * 10.0 ** rng.integers(-5, 17, 3000)
    values = np.concatenate([sizes.round(decimals) for decimals in (0, 1, 4, 6, 7)]) + 0.0
    printed = Folder(tmp_path).write(a=npy(values)).run("convert a -").stdout.split()
    assert_array_equal(np.array(printed, float), values)
    for text, value in zip(printed, values.tolist(), strict=True):
        assert len(text) <= len(repr(value)) + 1


def test_transposed_table(tmp_path):
    values = S[:300, :7].toarray()
    lines = [",".join(map(str, [f"g{i}", *row])) for i, row in enumerate(values.tolist())]
    folder = Folder(tmp_path).write(a="\r\n".join(lines))
    assert_array_equal(folder.read("a", "--transpose", "--threads", 3), values.T)
    for late, line, phrase in (250, "g,1,2,3,x,5,6,7", "column 5"), (140, "g,1", "2 fields"):
        lines[late] = line
        done = folder.write(a="\r\n".join(lines)).run("convert a b.npy --transpose --threads 3")
        assert_refused(done, 1, f"line {late + 1}", phrase)
