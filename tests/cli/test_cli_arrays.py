"""Every command takes arrays as it takes tables, and uses large ones where they lie."""

import os
import resource

import numpy as np
import pytest
import scipy.sparse as sp
from cli_support import SANITIZED, as_grid, assert_optimal, assert_refused, parsed, problem
from format_support import Folder, libsvm, mat, mtx, npy, npz, png, sparse_npz
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

RNG = np.random.default_rng(1)
_, X, Y = problem(30, 5)
X *= RNG.random(X.shape) < 0.8
NAMES = [f"V{j}" for j in range(1, 6)]
CLASSES = (np.median(Y) < Y) + 1.0
STORAGES = {
    "rows": npy,
    "columns": lambda A: npy(np.asfortranarray(A)),
    "npz": lambda A: npz(A=A),
    "sparse": lambda A: sparse_npz(sp.csr_array(A)),
}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def assert_same(found, expected):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for key in expected.keys() - {"gap", "iterations", "bound"}:
            assert_same(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-6)
    else:
        assert found == expected


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(
    "command",
    [
        "lasso a --target V3 --ignore V5 --keep V2",
        "lasso a --target V3 --alpha 0.1 --solver lars --weights V7",
        "lasso a --target V3 --alpha 0.1 --solver fista --categorical V7",
        "lars a --target V3 --ignore V1",
        "omp a --target V3 -k 5",
        "bpdn a --target V3 --noise 3",
        "encode a --dictionary a -k 1 --ignore V2 --dictionary-ignore V2",
        "classify a a --target V7 --ignore V2",
        "pca a -k 6 --ignore V2 --standardize",
        "fda a --target V7 -k 2 --ignore V2,V3",
        "cca a a -k 3 --ignore V2,V3 --y-ignore V1,V4,V5,V6,V7",
    ],
)
def test_commands_give_the_result_of_the_same_table(folder, command, storage):
    A = np.c_[X[:, :2], Y, X[:, 2:], CLASSES]
    expected = parsed(folder.write(a=as_grid(A)).run(f"{command} --json"))
    assert_same(parsed(folder.write(a=STORAGES[storage](A)).run(f"{command} --json")), expected)


@pytest.mark.parametrize("storage", STORAGES)
def test_eig(folder, storage):
    expected = parsed(folder.write(a=as_grid(X.T @ X)).run("eig a -k 2 --json"))
    found = parsed(folder.write(a=STORAGES[storage](X.T @ X)).run("eig a -k 2 --json"))
    assert_same(found, expected)


@pytest.mark.parametrize(
    "arguments",
    [
        "both.npz",
        "both.npz:x --target Y",
        "both.mat",
        "both.svm",
        "X.mtx --target y.npy",
        "X.npy --target both.mat:y",
        "X.npy --target both.svm",
        "X.npy --target y.txt",
        "X.npy --target y.csv:outcome",
        "X.csv --target y.npy",
        "T.npy --target y.npy --transpose",
    ],
)
def test_where_the_target_may_be(folder, arguments):
    folder.write(both_npz=npz(X=X, y=Y), both_mat=mat(X=X, y=Y), both_svm=libsvm(X, Y))
    folder.write(X_mtx=mtx(sp.coo_array(X)), X_npy=npy(X), X_csv=as_grid(X), T_npy=npy(X.T.copy()))
    folder.write(y_npy=npy(Y), y_txt=as_grid(Y), y_csv="a,outcome\n" + as_grid(np.c_[CLASSES, Y]))
    assert_optimal(parsed(folder.run(f"lasso {arguments} --alpha 0.1 --json")), NAMES, X, Y)


def test_weights_and_groups_as_variables(folder):
    weights, groups = RNG.random(30), np.arange(30) // 3
    folder.write(a_npz=npz(X=X, y=Y, w=weights, g=groups.astype(str)))
    result = parsed(folder.run("lasso a.npz --weights w --groups g --json"))
    assert_optimal(result, NAMES, X, Y, weights=weights)
    folder.write(a_csv=as_grid(np.c_[X, Y, weights, groups]))
    table = parsed(folder.run("lasso a.csv --target 6 --weights 7 --groups 8 --json"))
    assert_same(result["cv"], table["cv"])


@pytest.mark.parametrize("header", ["", "kind\n"])
def test_classes_as_text_in_another_file(folder, header):
    words = np.where(CLASSES == 2, "größer", "below")
    folder.write(X_npy=npy(X), y_npy=npy(words), y_txt=header + "\n".join(words))
    for target in "y.npy", "y.txt":
        result = parsed(folder.run(f"lasso X.npy --target {target} --alpha 0.01 --json"))
        assert result["classes"]["high"]["label"] == "größer"
        assert_optimal(result, NAMES, X, CLASSES - 1)


def test_the_classes_of_test_samples(folder):
    folder.write(a_npz=npz(X=X, y=CLASSES, T=X[::-1], t=CLASSES[::-1]), b_svm=libsvm(X, CLASSES))
    assert parsed(folder.run("classify a.npz b.svm --json"))["accuracy"] == 1
    assert parsed(folder.run("classify a.npz a.npz:T --test-target t --json"))["accuracy"] == 1
    assert "accuracy" not in parsed(folder.run("classify a.npz a.npz:T --json"))


@pytest.mark.parametrize("first", [0, 1])
def test_new_libsvm_data_keep_the_fitted_indices(folder, first):
    narrow = X * [0, 1, 1, 0, 0]
    folder.write(a=libsvm(X, Y, first), b=libsvm(narrow, Y, first), c=libsvm(np.c_[X, Y], Y, first))
    fit = parsed(folder.run("lasso a --alpha 0.001 -o model.json --json"))
    coef = [fit["coef"][name] for name in NAMES]
    for file, values in ("b", narrow), ("c", X):
        found = parsed(folder.run(f"predict model.json {file} --json"))["prediction"]
        assert_allclose(found, values @ coef + fit["intercept"], rtol=1e-12)


@pytest.mark.parametrize("storage", STORAGES)
def test_bad_values_are_placed(folder, storage):
    A = np.c_[X[:, :2], Y, X[:, 2:]]
    A[7, 3] = np.nan
    folder.write(a=STORAGES[storage](A))
    for command in "lasso a --target V3", "omp a --target V4", "pca a -k 1":
        assert_refused(folder.run(command), 1, "a, row 8, column 4: missing", "--missing drop")
    result = parsed(folder.run("lasso a --target V3 --ignore V4 --alpha 0.1 --json"))
    assert_optimal(result, ["V1", "V2", "V5", "V6"], A[:, [0, 1, 4, 5]], Y)

    names, predictors = ["V1", "V2", "V4", "V5", "V6"], np.delete(A, 2, axis=1)
    result = parsed(folder.run("lasso a --target V3 --missing drop --alpha 0.1 --json"))
    assert_optimal(result, names, np.delete(X, 7, axis=0), np.delete(Y, 7))
    predictors[7, 2] = np.nanmean(A[:, 3])
    result = parsed(folder.run("lasso a --target V3 --missing mean --alpha 0.1 --json"))
    assert_optimal(result, names, predictors, Y)

    A[9, 0] = np.inf
    done = folder.write(a=STORAGES[storage](A)).run("lasso a --target V3 --missing mean")
    assert done.returncode == 1
    assert "row 10, column 1: the value is infinite" in done.stderr


def test_targets_that_do_not_fit(folder):
    folder.write(X_npy=npy(X), short_npy=npy(Y[:5]), a_npz=npz(X=X, response=Y))
    assert_refused(folder.run("lasso X.npy"), 2, "needs --target")
    assert_refused(folder.run("lasso X.npy --target short.npy"), 1, "5 values", "--transpose")
    assert_refused(folder.run("lasso X.npy --target X.npy"), 1, "30 x 5")
    assert_refused(folder.run("lasso X.npy --target y.npy"), 1, "cannot open y.npy")
    assert_refused(folder.run("lasso a.npz --target respnse"), 2, 'did you mean "response"')
    done = folder.run("lasso X.npy --target a.npz:response -o a.npz")
    assert_refused(done, 2, "never overwritten")


def test_images(folder):
    image = RNG.integers(0, 256, (16, 25), np.uint8)
    filters, mask = RNG.normal(size=(2, 3, 3)), RNG.random(image.shape) < 0.9
    folder.write(i_png=png(image), m_png=png(255 * mask.astype(np.uint8)), f_npy=npy(filters))
    folder.write(i_csv=as_grid(image), m_csv=as_grid(1 * mask), f_csv=as_grid(filters))
    command = "deconvolve --alpha 50 --json --reconstruction"
    shapes = "--shape 16x25 --filter-shape 3x3"
    expected = parsed(folder.run(f"{command} r.csv i.csv --filters f.csv --mask m.csv {shapes}"))
    assert parsed(folder.run(f"{command} r.png i.png --filters f.npy --mask m.png")) == expected
    exact = np.loadtxt(folder.path / "r.csv", delimiter=",")
    with Image.open(folder.path / "r.png") as written:
        assert_array_equal(written, exact.round().clip(0, 255))

    folder.write(s_npy=npy(np.where(mask, [image, image], np.nan)))
    assert_refused(folder.run(f"{command} r.npy s.npy --filters f.npy"), 1, "missing", "--missing")
    assert parsed(folder.run(f"{command} r.npy s.npy --filters f.npy --missing"))["signals"] == 2
    assert_allclose(np.load(folder.path / "r.npy"), [exact, exact], atol=1e-9)


def test_filters_for_an_image(folder):
    image, filters = RNG.integers(0, 256, (16, 25), np.uint8), RNG.normal(size=(2, 3, 5))
    folder.write(i_png=png(image), c_npy=npy(filters), f_npy=npy(np.asfortranarray(filters)))
    command = "deconvolve i.png --alpha 50 --json --filters"
    assert parsed(folder.run(f"{command} f.npy")) == parsed(folder.run(f"{command} c.npy"))
    folder.write(one_npy=npy(filters[0]), bank_mat=mat(F=np.moveaxis(filters, 0, -1)))
    assert parsed(folder.run(f"{command} one.npy"))["filter_shape"] == [3, 5]
    assert parsed(folder.run(f"{command} bank.mat")) == parsed(folder.run(f"{command} c.npy"))
    for option in "-o codes.npy", "--reconstruction sum.jpg":
        assert_refused(folder.run(f"{command} c.npy {option}"), 2, "another format")
    assert_refused(folder.run("pca one.npy -k 1 -o weights.csv"), 2, "JSON, not CSV")


@pytest.mark.parametrize(
    ("count", "size", "axis", "options"),
    [
        (2, (3, 3), -1, ""),
        (3, (3, 3), -1, ""),
        (2, (3, 3), 0, ""),
        (2, (3, 4), 0, "--filter-shape 3x4 --shape 6x6"),
        (3, (2, 3), -1, "--filter-shape 2x3 --shape 6x6"),
    ],
)
def test_stacks_from_matlab(folder, count, size, axis, options):
    images, filters = RNG.normal(size=(4, 6, 6)), RNG.normal(size=(count, *size))
    folder.write(i_npy=npy(images), f_npy=npy(filters), y_npy=npy(np.arange(4) % 2))
    folder.write(a_mat=mat(I=np.moveaxis(images, 0, axis), F=np.moveaxis(filters, 0, axis)))
    for command in (
        "deconvolve {} --filters {} --alpha 1 --json " + options,
        "classify {} i.npy --target y.npy --json",
    ):
        expected = parsed(folder.run(command.format("i.npy", "f.npy")))
        assert parsed(folder.run(command.format("a.mat:I", "a.mat:F"))) == expected


def test_images_to_classify(folder):
    faces = RNG.integers(0, 256, (6, 4, 5), np.uint8)
    folder.write(
        a_npz=npz(X=faces, y=np.arange(6)), b_png=png(faces[4]), c_npy=npy(faces[2].ravel())
    )
    for file, label in ("b.png", "4"), ("c.npy", "2"):
        samples = parsed(folder.run(f"classify a.npz {file} --json"))["samples"]
        assert [sample["class"] for sample in samples] == [label]


def within(megabytes, scratch):
    """Limits the memory that a process may write to, which a mapped file is not."""
    limit = megabytes << 20
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        "env": os.environ | {"TMPDIR": str(scratch), "OPENBLAS_NUM_THREADS": "1"},
    }


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve more than the limit")
@pytest.mark.parametrize(
    ("order", "dtype", "arguments", "in_place"),
    [
        ("C", "f8", "lasso --alpha 0.1 --target V5001", True),
        ("C", "f4", "lasso --alpha 0.1 --target y.npy --ignore V5001", True),
        ("F", "f8", "omp -k 1 --target V5001", True),
        ("C", "f8", "omp -k 1 --target V5001", False),
    ],
)
def test_a_file_larger_than_memory(folder, order, dtype, arguments, in_place):
    shape = 40_000 // np.dtype(dtype).itemsize, 10_000  # 400 MB, nearly all of it a hole
    path = folder.path / "a.npy"
    A = np.lib.format.open_memmap(path, "w+", dtype, shape, fortran_order=order == "F")
    y = np.r_[np.arange(0, 100.0, 2), np.zeros(shape[0] - 50)]
    A[:50, 5000], A[:50, 7000] = y[:50], y[:50] / 2
    del A
    folder.write(y_npy=npy(y))
    scratch = folder.path / "absent" if in_place else folder.path
    command = f"{arguments} a.npy --threads 1 --json"
    done = folder.run(command, **within(380, scratch))
    assert (list(parsed(done)["coef"]), parsed(done)["predictors"]) == (["V7001"], 9999)
    assert_array_equal(np.load(path, mmap_mode="r")[:50, 5000], y[:50])
    assert sorted(file.name for file in folder.path.iterdir()) == ["a.npy", "y.npy"]
    if not in_place:
        assert_refused(folder.run(command, **within(380, scratch / "absent")), 1, "TMPDIR")


def test_a_sparse_file_stays_sparse(folder):
    size = 200_000  # 320 GB with its zeros
    y = np.r_[100.0, 100.0, np.zeros(size - 2)]
    A = sp.eye_array(size, format="csr") + sp.coo_array(([1.0], ([1], [0])), shape=(size, size))
    folder.write(a_npz=sparse_npz(A), y_npy=npy(y))
    result = parsed(folder.run("lasso a.npz --target y.npy --alpha 0.1 --ignore V9 --json"))
    assert (list(result["coef"]), result["predictors"]) == (["V1"], size - 1)


def test_sparse_signals_stay_sparse(folder):
    signals = sp.eye_array(12_000, 4000, format="csr")  # 384 MB with its zeros
    folder.write(s_npz=sparse_npz(signals), d_npy=npy(np.eye(2, 4000)))
    limit = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**27,) * 2)
    done = folder.run("encode s.npz --dictionary d.npy -k 1 --threads 1", preexec_fn=limit)
    assert done.stdout == "signal,atom,value\n0,0,1\n1,1,1\n", done.stderr
