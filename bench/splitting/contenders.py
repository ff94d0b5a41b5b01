"""How each library is called on a splitting problem, and the settings that are worth trying."""

from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.library import THREADS, Library, load_spams, stopwatch
from bench.splitting.tasks import Classification, Convolutional, Dense, Task
from bench.workloads import Array

PILOT_SHARE = 10  # a pilot does one part in this many of a long job


@dataclass(frozen=True)
class Setting:
    method: str = ""
    dtype: str = "float64"
    tol: float | None = None  # pauca's; None is its default
    rho: float | None = None  # None lets SPORCO adapt it
    relaxation: float = 1.8
    one_blas_thread: bool = False
    # Two trials that differ only in where they stop are the same trial.
    iterations: int = field(default=0, compare=False)
    goal: float | None = field(default=None, compare=False)  # an objective to watch for
    pilot: bool = field(default=False, compare=False)  # asks only for an estimate of the time

    def __str__(self) -> str:
        words = [self.method, self.dtype]
        if self.rho:
            words += [f"rho {self.rho:.2g}", f"relaxation {self.relaxation}"]
        words += [f"tol {self.tol:g}"] if self.tol else []
        words += ["one BLAS thread"] * self.one_blas_thread
        words += [f"{self.iterations} iterations"] * (self.iterations > 0)
        words += ["pilot"] * self.pilot
        return ", ".join(filter(None, words))


class Contender(Library):
    iterative = False  # whether it must be told its count of iterations

    def settings(self, task: Task) -> list[Setting]:
        """Where the search starts; none if it cannot take the task."""
        return [Setting()]


def solve_with_pauca(task: Task, **options: Any) -> Any:
    """Returns the result or the fitted estimator; of a classifier, with its predictions."""
    import pauca

    if isinstance(task, Convolutional):
        return pauca.convolutional_encode(task.b, task.X, task.penalty, mask=task.mask, **options)
    if isinstance(task, Classification):
        model = pauca.SparseRepresentationClassifier(task.penalty, **options)
        return model, model.fit(task.X, task.labels).predict(task.b)
    model = pauca.Lasso(task.penalty / len(task.b), fit_intercept=False, **options)
    return model.fit(task.X, task.b)


def pauca_solution(task: Task, result: Any) -> Array:
    """From what solve_with_pauca returned."""
    if isinstance(task, Classification):
        coded = result[0].encode(task.b)
        return np.hstack([coded.codes, coded.occlusions])
    return np.asarray(result.x if isinstance(task, Convolutional) else result.coef_)


class Pauca(Contender):
    distribution = "pauca"

    def warm_up(self, task: Task) -> None:
        solve_with_pauca(task, max_iter=1)

    def timed(self, task: Task, setting: Setting) -> tuple[float, Any]:
        options: dict[str, Any] = {"solver": "dl-admm"} if isinstance(task, Dense) else {}
        options |= {"tol": setting.tol} if setting.tol else {}
        return stopwatch(lambda: solve_with_pauca(task, **options))

    def assess(self, task: Task, setting: Setting, result: Any) -> dict[str, Any]:
        import pauca

        fields: dict[str, Any] = {"profile": dict(pauca.last_profile())}
        if isinstance(task, Classification):
            fields["fit"] = {"right": result[1] == task.answers}
        x = pauca_solution(task, result)
        return fields | {"objectives": np.array([task.objective(x)]), "gap": task.relative_gap(x)}


class Sporco(Contender):
    """It stops after a set number of iterations, and so computes nothing to decide when."""

    distribution = "sporco"
    iterative = True

    def settings(self, task: Task) -> list[Setting]:
        if isinstance(task, Dense):
            return [Setting("BPDN", "float32")]
        if not isinstance(task, Convolutional):
            return []
        methods = ["ConvBPDN"] if task.mask is None else ["AddMaskSim", "ConvBPDNMaskDcpl"]
        return [Setting(method, "float32") for method in [*methods, "PGM"]]

    def _create(self, task: Task, setting: Setting, X: Array, b: Array, **options: Any) -> Any:
        from sporco import fft, pgm
        from sporco.admm import bpdn, cbpdn

        fft.pyfftw_threads = THREADS
        options |= {"FastSolve": True, "MaxMainIter": setting.iterations, "RelStopTol": 0.0}
        if setting.method != "PGM":
            options |= {"rho": setting.rho, "RelaxParam": setting.relaxation}
            options |= {"AutoRho": {"Enabled": setting.rho is None}}
        if not isinstance(task, Convolutional):
            return bpdn.BPDN(X, b[:, None], task.penalty, bpdn.BPDN.Options(options))

        D, shape = np.moveaxis(X, 0, -1), {"dimK": 0, "dimN": b.ndim}
        masks = [] if task.mask is None else [task.mask]
        if setting.method == "PGM":
            import sporco.pgm.backtrack
            import sporco.pgm.cbpdn  # noqa: F401

            kind = pgm.cbpdn.ConvBPDNMask if masks else pgm.cbpdn.ConvBPDN
            options |= {"L": float(len(X)) / 2, "Backtrack": pgm.backtrack.BacktrackRobust()}
            return kind(D, b, task.penalty, *masks, kind.Options(options), **shape)
        options |= {"HighMemSolve": setting.rho is not None}
        if setting.method == "AddMaskSim":
            kind = cbpdn.ConvBPDN
            return cbpdn.AddMaskSim(
                kind, D, b, *masks, task.penalty, kind.Options(options), **shape
            )
        kind = getattr(cbpdn, setting.method)
        return kind(D, b, task.penalty, *masks, kind.Options(options), **shape)

    @staticmethod
    def _solution(solver: Any) -> Array:
        x = solver.getcoef()
        if x.ndim == 2:  # of a dense problem
            return np.asarray(x[:, 0])
        return np.moveaxis(x[..., 0, 0, :], -1, 0)  # without the axes of channels and signals

    def _solve(self, task: Task, setting: Setting, X: Array, b: Array) -> Any:
        next_check = 0

        def reached_goal(state: Any) -> bool:
            nonlocal next_check
            if state.k < next_check:
                return False
            excess = task.objective(self._solution(solver)) / setting.goal - 1
            # Far from the goal, a check would only slow the search.
            next_check = state.k + (state.k // 8 if excess > 4 * task.target else 0)
            return not excess > 0

        solver = self._create(task, setting, X, b, Callback=reached_goal if setting.goal else None)
        solver.solve()
        return solver

    def warm_up(self, task: Task) -> None:
        """FFTW keeps what it learns by planning. The plans' arrays go, to count as memory later."""
        from pyfftw.interfaces import cache

        for setting in self.settings(task):
            self.timed(task, replace(setting, iterations=2))
        cache.disable()
        cache.enable()
        cache.set_keepalive_time(300)

    def timed(self, task: Task, setting: Setting) -> tuple[float, Any]:
        X, b = (array.astype(setting.dtype, copy=False) for array in (task.X, task.b))
        part = setting
        if setting.pilot and isinstance(task, Convolutional):
            part = replace(setting, iterations=max(setting.iterations // PILOT_SHARE, 1))
        with threadpool_limits(1, "blas") if setting.one_blas_thread else nullcontext():
            seconds, solver = stopwatch(self._solve, task, part, X, b)
        return seconds * setting.iterations / part.iterations, solver

    def assess(self, task: Task, setting: Setting, result: Any) -> dict[str, Any]:
        state = getattr(result, "cbpdn", result)  # AddMaskSim wraps its solver
        objective = task.objective(self._solution(result))
        fit = {"rho": float(getattr(state, "rho", 0))}
        if setting.goal and objective <= setting.goal:
            fit["iterations"] = state.k
        return {"objectives": np.array([objective]), "fit": fit}


class Spams(Contender):
    """Only its Lasso is timed: not forming [A I], nor comparing the classes."""

    distribution = "spams-bin"

    def settings(self, task: Task) -> list[Setting]:
        if not isinstance(task, Classification):
            return []
        methods, dtypes = ("lasso", "lasso with cholesky"), ("float32", "float64")
        return [Setting(method, dtype) for method in methods for dtype in dtypes]

    def warm_up(self, task: Task) -> None:
        self.timed(replace(task, b=task.b[:1]), self.settings(task)[0])

    def timed(self, task: Task, setting: Setting) -> tuple[float, Any]:
        features = task.X.shape[1]
        A = np.vstack([task.X, np.eye(features)], dtype=setting.dtype).T
        share = PILOT_SHARE if setting.pilot else 1
        signals = np.asfortranarray(task.b[::share].T, setting.dtype)
        options = {"lambda1": task.penalty, "L": features, "numThreads": THREADS}
        options["cholesky"] = "cholesky" in setting.method
        seconds, codes = stopwatch(lambda: load_spams().lasso(signals, A, **options))
        return seconds * share, codes

    def assess(self, task: Task, setting: Setting, result: Any) -> dict[str, Any]:
        if setting.pilot:
            return {}
        return {"objectives": np.array([task.objective(result.T.toarray())])}


CONTENDERS: dict[str, Contender] = {"pauca": Pauca(), "SPORCO": Sporco(), "SPAMS": Spams()}
