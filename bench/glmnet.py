"""glmnet, which glmnet.R runs and times inside R."""

import subprocess
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from bench.contenders import Contender, Setting, is_tall, step_counts
from bench.workloads import Problem


class Glmnet(Contender):
    first_tol = 1e-5

    def __init__(self) -> None:
        self._loaded: object = None  # the matrix that R holds

    @cached_property
    def _session(self) -> subprocess.Popen[str]:
        command = ["Rscript", str(Path(__file__).with_suffix(".R"))]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def _ask(self, function: str, **arguments: Any) -> Any:
        """Calls a function of glmnet.R on arrays of doubles, and returns its own."""
        assert self._session.stdin
        assert self._session.stdout
        with tempfile.TemporaryDirectory() as folder:
            for name, values in arguments.items():
                np.asarray(values, dtype=float).ravel(order="F").tofile(Path(folder, name))
            print(function, folder, sep="\n", file=self._session.stdin, flush=True)
            if not self._session.stdout.readline():
                raise RuntimeError("R stopped")
            return np.fromfile(Path(folder, "result"))

    def _load(self, problem: Problem) -> None:
        X = problem.X
        if X is self._loaded:
            return
        if sparse.issparse(X):
            csc = X.tocsc()
            self._ask("load_sparse", shape=X.shape, x=csc.data, i=csc.indices, p=csc.indptr)
        else:
            self._ask("load_dense", shape=X.shape, x=X)
        self._loaded = X

    def settings(self, problem: Problem) -> list[Setting]:
        if problem.y.ndim > 1:
            return []
        return [
            Setting(steps=steps, gram=gram)
            for steps in reversed(step_counts(problem))
            for gram in ((False, True) if is_tall(problem) else (False,))
        ]

    def timed(self, problem: Problem, setting: Setting) -> tuple[float, Any]:
        self._load(problem)
        seconds = self._ask(
            "run",
            y=problem.y,
            weights=problem.row_weights,
            lambda_=setting.penalties(problem),
            l1_ratio=problem.l1_ratio,
            intercept=problem.intercept,
            positive=problem.positive,
            factors=[] if problem.factors is None else problem.factors,
            folds=problem.folds,
            gram=setting.gram,
            tol=[] if setting.tol is None else setting.tol,
        )
        return float(seconds[0]), None

    def fit(self, problem: Problem, setting: Setting) -> None:
        """cv.glmnet has already fitted the path on all rows."""

    def coefs(self, problem: Problem, result: Any) -> Any:
        return self._ask("coefficients").reshape(-1, problem.X.shape[1]).T

    def warm_up(self, problem: Problem) -> None:
        super().warm_up(problem)
        self._load(problem)

    def version(self) -> str:
        return ".".join(str(int(part)) for part in self._ask("version"))
