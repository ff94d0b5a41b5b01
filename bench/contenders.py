"""How each library solves the Lasso, and the settings among which its fastest is sought.

The libraries are imported on use, so that a process holds only one library's thread pools.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from bench.accuracy import Solution, objectives, worst_relative_gap
from bench.library import THREADS, Library, load_spams, share_in_c, stopwatch
from bench.workloads import Array, Data, Problem

NO_LIMIT = 10**8  # iterations; the benchmark limits time instead


@dataclass(frozen=True)
class Setting:
    tol: float | None = None  # None leaves the tolerance and the iteration limits at their defaults
    steps: int = 1  # penalties on the way down to a single one
    gram: bool = False
    threads: int = 1  # of the library's own; its BLAS may always use THREADS

    def limits(self, **iterations: int) -> dict[str, Any]:
        return {} if self.tol is None else {"tol": self.tol, **iterations}

    def penalties(self, problem: Problem) -> Array:
        if self.steps == 1:
            return problem.alphas
        return np.geomspace(problem.alpha_max, problem.alphas[-1], self.steps)


class Contender(Library):
    """On the Lasso. `fit` and `cross_validate` are timed, `solution` is not."""

    first_tol: float | None = None  # where the search starts; None if it has no tolerance

    def settings(self, problem: Problem) -> list[Setting]:
        """Those worth trying, the usual one first; none if it cannot take the problem."""
        return [Setting()]

    def fit(self, problem: Problem, setting: Setting) -> Any:
        raise NotImplementedError

    def cross_validate(self, problem: Problem, setting: Setting) -> Any:
        raise NotImplementedError

    def solution(self, problem: Problem, setting: Setting, result: Any) -> Solution:
        """Cross-validation hides its folds' fits, so it is judged by the path on all rows."""
        if problem.folds:
            result = self.fit(replace(problem, folds=0), setting)
        count = len(problem.alphas) * problem.y[0].size
        return Solution(problem.alphas, self.coefs(problem, result)[:, -count:])

    def coefs(self, problem: Problem, result: Any) -> Any:
        return result.reshape(problem.X.shape[1], -1)

    def timed(self, problem: Problem, setting: Setting) -> tuple[float, Any]:
        return stopwatch(self.cross_validate if problem.folds else self.fit, problem, setting)

    def assess(self, problem: Problem, setting: Setting, result: Any) -> dict[str, Any]:
        return {"objectives": objectives(problem, self.solution(problem, setting, result))}

    def warm_up(self, problem: Problem) -> None:
        """Gets imports and compilation out of the way, on a small problem of the same types."""
        rng = np.random.default_rng(0)
        X, y = rng.integers(3, size=(30, 20)).astype(problem.X.dtype), rng.standard_normal(30)
        if sparse.issparse(problem.X):
            X = type(problem.X)(X)
        elif problem.X.flags.f_contiguous:
            X = np.asfortranarray(X)
        small = replace(
            problem,
            X=X,
            y=y.astype(problem.y.dtype),
            alphas=problem.alphas * (0.01 / problem.alphas[-1]),
            alpha_max=1.0,
            weights=None if problem.weights is None else problem.weights[: len(y)],
            factors=None if problem.factors is None else np.ones(X.shape[1]),
        )
        for setting in self.settings(problem):
            self.timed(small, setting)


def is_tall(problem: Problem) -> bool:
    return bool(problem.X.shape[0] >= problem.X.shape[1])


def step_counts(problem: Problem) -> list[int]:
    return [1, 10] if len(problem.alphas) == 1 else [1]


def reduced(problem: Problem) -> Data:
    """The same problem with no intercept and no weights, column-major, in at most one copy."""
    X, y = problem.X, problem.y
    if not problem.intercept:
        return X, y
    v = problem.row_weights
    means = X.mean(axis=0) if problem.weights is None else v @ X
    X, y = np.subtract(X, means, order="F"), y - v @ y
    if problem.weights is not None:
        roots = np.sqrt(v * len(y))
        X *= roots[:, None]
        y *= roots
    return X, y


def needs_own_intercept(problem: Problem) -> bool:
    """Centring would make a sparse matrix dense."""
    return problem.intercept and sparse.issparse(problem.X)


class Pauca(Contender):
    distribution = "pauca"

    def fit(self, problem: Problem, setting: Setting) -> Any:
        import pauca

        X, y, alphas, ratio = problem.table, problem.y, problem.alphas, problem.l1_ratio
        options: dict[str, Any] = {"positive": problem.positive, "penalty_factor": problem.factors}
        if len(alphas) > 1:
            return pauca.enet_path(*reduced(problem), alphas=alphas, l1_ratio=ratio, **options)[1]
        model = pauca.ElasticNet(
            alphas[0], l1_ratio=ratio, fit_intercept=problem.intercept, **options
        )
        return model.fit(X, y, sample_weight=problem.weights).coef_.T

    def cross_validate(self, problem: Problem, setting: Setting) -> Any:
        import pauca

        model = pauca.LassoCV(
            alphas=problem.alphas, cv=problem.folds, fit_intercept=problem.intercept
        )
        return model.fit(problem.X, problem.y)

    def solution(self, problem: Problem, setting: Setting, result: Any) -> Solution:
        if problem.folds:
            return Solution(np.array([result.alpha_]), result.coef_[:, None])
        return super().solution(problem, setting, result)

    def assess(self, problem: Problem, setting: Setting, result: Any) -> dict[str, Any]:
        import pauca

        solution = self.solution(problem, setting, result)
        fits = len(problem.alphas) * problem.folds or 1  # the last fit stands for the folds'
        own = {
            "gap": worst_relative_gap(problem, solution),
            "profile": dict(pauca.last_profile()),
            "fit": {
                "nonzeros": np.count_nonzero(solution.coefs) * fits,
                "in C": share_in_c(partial(self.timed, problem, setting)),
            },
        }
        return super().assess(problem, setting, result) | own


class ScikitLearn(Contender):
    distribution = "scikit-learn"
    first_tol = 1e-2

    def settings(self, problem: Problem) -> list[Setting]:
        if problem.factors is not None:
            return []
        if problem.folds:
            return [Setting(gram=is_tall(problem), threads=count) for count in (1, THREADS)]
        if len(problem.alphas) > 1:
            return [Setting(gram=is_tall(problem))]
        settings = [Setting(), Setting(gram=True)] if is_tall(problem) else [Setting()]
        by_path = problem.is_plain and not needs_own_intercept(problem)
        return [*settings, Setting(steps=10)] if by_path else settings

    def fit(self, problem: Problem, setting: Setting) -> Any:
        from sklearn.linear_model import ElasticNet, enet_path

        options = setting.limits(max_iter=NO_LIMIT) | {
            "precompute": setting.gram,
            "l1_ratio": problem.l1_ratio,
            "positive": problem.positive,
        }
        alphas = setting.penalties(problem)
        if len(alphas) > 1:
            X, y = reduced(problem)
            return enet_path(X, y, alphas=alphas, copy_X=False, **options)[1]
        # Without a copy it would centre the caller's array.
        centre = problem.intercept
        model = ElasticNet(alphas[0], fit_intercept=centre, copy_X=centre, **options)
        return model.fit(problem.table, problem.y, sample_weight=problem.weights).coef_.T

    def cross_validate(self, problem: Problem, setting: Setting) -> Any:
        from sklearn.linear_model import LassoCV

        return LassoCV(
            alphas=problem.alphas,
            cv=problem.folds,
            fit_intercept=problem.intercept,
            copy_X=problem.intercept,
            n_jobs=setting.threads,
            **setting.limits(max_iter=NO_LIMIT),
        ).fit(problem.X, problem.y)


class Celer(Contender):
    distribution = "celer"
    first_tol = 1e-2
    ROUNDS = 1000  # it allocates an entry for each

    def settings(self, problem: Problem) -> list[Setting]:
        # Its LassoCV cannot be constructed with scikit-learn 1.9.
        return (
            []
            if problem.folds or problem.y.ndim > 1
            else [Setting(steps=steps) for steps in step_counts(problem)]
        )

    def fit(self, problem: Problem, setting: Setting) -> Any:
        from celer import celer_path

        options = setting.limits(max_iter=self.ROUNDS) | {
            "positive": problem.positive,
            "weights": problem.factors,
        }
        if needs_own_intercept(problem):
            X, y = problem.X, problem.y - problem.y.mean()
            options |= {"X_offset": X.mean(axis=0).A1, "X_scale": 1.0}
        else:
            X, y = reduced(problem)
        alphas, ratio = setting.penalties(problem).astype(y.dtype), problem.l1_ratio
        return celer_path(X, y, "lasso", alphas=alphas, l1_ratio=ratio, prune=True, **options)[1]


class Skglm(Contender):
    distribution = "skglm"
    first_tol = 1e-2

    def settings(self, problem: Problem) -> list[Setting]:
        return (
            []
            if problem.folds or not problem.is_plain
            else [Setting(steps=steps) for steps in step_counts(problem)]
        )

    def fit(self, problem: Problem, setting: Setting) -> Any:
        from skglm import ElasticNet, Lasso

        intercept = needs_own_intercept(problem)
        X, y = (problem.X, problem.y) if intercept else reduced(problem)
        alphas = setting.penalties(problem)
        options = setting.limits(max_iter=NO_LIMIT) | {
            "fit_intercept": intercept,
            "positive": problem.positive,
        }
        if problem.l1_ratio == 1:
            model = Lasso(alphas[0], **options)
        else:
            model = ElasticNet(alphas[0], problem.l1_ratio, **options)
        if len(alphas) == 1:
            return model.fit(X, y).coef_
        return model.path(X, y, alphas)[1][: X.shape[1]]


class Adelie(Contender):
    distribution = "adelie"
    first_tol = 1e-5

    def settings(self, problem: Problem) -> list[Setting]:
        if problem.positive or problem.y.ndim > 1:
            return []
        return [
            Setting(steps=steps, threads=threads)
            for steps in reversed(step_counts(problem))
            for threads in (1, THREADS)
        ]

    def _call(
        self, function: Callable[..., Any], problem: Problem, setting: Setting, **options: Any
    ) -> Any:
        from adelie import glm, matrix

        X = problem.X.astype(problem.y.dtype, copy=False)
        wrap = matrix.sparse if sparse.issparse(X) else matrix.dense
        weights = None if problem.weights is None else problem.row_weights
        return function(
            wrap(X, n_threads=setting.threads),
            glm.gaussian(problem.y, weights=weights),
            alpha=problem.l1_ratio,
            penalty=problem.factors,
            intercept=problem.intercept,
            early_exit=False,
            n_threads=setting.threads,
            progress_bar=False,
            **setting.limits(max_iters=NO_LIMIT),
            **options,
        )

    def fit(self, problem: Problem, setting: Setting) -> Any:
        from adelie import grpnet

        return self._call(grpnet, problem, setting, lmda_path=setting.penalties(problem))

    def cross_validate(self, problem: Problem, setting: Setting) -> Any:
        from adelie import cv_grpnet

        # It draws its own folds, and builds the same grid from its span and length.
        span, length = problem.alphas[-1] / problem.alphas[0], len(problem.alphas)
        options = {"min_ratio": span, "lmda_path_size": length, "n_folds": problem.folds, "seed": 0}
        return self._call(cv_grpnet, problem, setting, **options)

    def coefs(self, problem: Problem, result: Any) -> Any:
        return result.betas.T


class Spams(Contender):
    """The homotopy method, which has no tolerance."""

    distribution = "spams-bin"

    def settings(self, problem: Problem) -> list[Setting]:
        unsuited = problem.folds or problem.l1_ratio < 1 or problem.factors is not None
        return [] if unsuited or sparse.issparse(problem.X) else [Setting()]

    def fit(self, problem: Problem, setting: Setting) -> Any:
        X, y = reduced(problem)
        return load_spams().lasso(
            np.asfortranarray(y.reshape(len(y), -1)),
            D=X,
            lambda1=problem.alphas[-1] * len(y),
            L=min(X.shape),  # by default it makes room for every column to be active
            return_reg_path=len(problem.alphas) > 1,
            pos=problem.positive,
            numThreads=min(y[0].size, THREADS),  # each thread takes a response, and a workspace
        )

    def coefs(self, problem: Problem, result: Any) -> Any:
        """On a path it returns the knots, between which the solution is linear in the penalty."""
        if len(problem.alphas) == 1:
            return result
        knots = result[1][:, result[1].any(axis=0)]
        support = np.flatnonzero(knots.any(axis=1))
        X, W = problem.X[:, support], np.pad(knots[support], ((0, 0), (1, 0)))
        knot_alphas = np.abs(X.T @ (problem.y[:, None] - X @ W)).max(axis=0) / len(X)
        coefs = np.zeros((len(knots), len(problem.alphas)))
        coefs[support] = [np.interp(-problem.alphas, -knot_alphas, row) for row in W]
        return coefs
