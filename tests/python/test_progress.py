"""verbose=True: a bar that is redrawn on a terminal, and plain lines in a log."""

import io
import re
import sys

import numpy as np
import pytest

import pauca

rng = np.random.default_rng(0)
X = rng.standard_normal((40, 12))
Y = X[:, :3] @ [3, -2, 1] + rng.standard_normal(40)
LABELS = Y > 0

CALLS = {
    "Lasso": lambda **v: pauca.Lasso(0.1, **v).fit(X, Y).coef_,
    "LassoCV": lambda **v: pauca.LassoCV(**v).fit(X, Y).coef_,
    "lasso_path": lambda **v: pauca.lasso_path(X, Y, **v)[1],
    "Lars": lambda **v: pauca.Lars(**v).fit(X, Y).coef_,
    "lars_path": lambda **v: pauca.lars_path(X, Y, **v)[2],
    "sparse_encode": lambda **v: pauca.sparse_encode(X, X[:20], **v),
    "convolutional_encode": lambda **v: pauca.convolutional_encode(X, [[1, 0.5]], 1, **v).x,
    "classifier": lambda **v: pauca.SparseRepresentationClassifier(**v).fit(X, LABELS).predict(X),
    "sparse_eig": lambda **v: pauca.sparse_eig(X.T @ X, n_nonzero=3, **v).x,
    "SparsePCA": lambda **v: pauca.SparsePCA(2, n_nonzero=3, **v).fit(X).components_,
}


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_bar_fills_and_changes_no_result(call, capsys):
    quiet = call()
    assert capsys.readouterr() == ("", "")
    np.testing.assert_array_equal(call(verbose=True), quiet)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "\r" not in printed.err
    assert re.search(r"\[={20}\] \w+ (\d+) of \1 ", printed.err)


def test_a_terminal_gets_one_line_that_fits(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setenv("COLUMNS", "40")
    CALLS["LassoCV"](verbose=True)
    nothing, *bars = screen.getvalue().removesuffix("\n").split("\r")
    assert nothing == ""
    assert {len(bar) for bar in bars} == {39}
    assert "=" * 20 not in bars[0]
    assert "=" * 20 in bars[-1]


def test_a_failed_fit_ends_its_line_without_filling_the_bar(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    with pytest.raises(KeyboardInterrupt):
        pauca.Lasso(0.1, solver="ista", verbose=True, callback=interrupt).fit(X, Y)
    assert screen.getvalue().endswith("\n")
    assert "=" * 20 not in screen.getvalue()
