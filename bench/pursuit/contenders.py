"""How each library is called on a pursuit, and the settings among which its fastest is sought."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from bench.library import THREADS, Library, load_spams, stopwatch
from bench.pursuit.workloads import Task

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    arguments: Arguments
    one_blas_thread: bool = False


def with_either_blas(**arguments: Any) -> list[Setting]:
    """On short products a second thread can cost more than it saves."""
    return [Setting(arguments, one_blas_thread=True), Setting(arguments)]


class Contender(Library):
    most_signals: int | None = None  # beyond these, its time is scaled up

    def settings(self, task: Task) -> list[Setting]:
        """Those worth trying; none if it cannot take the task."""
        return [Setting({})]

    def solve(self, task: Task, arguments: Arguments) -> Any:
        """The codes, one in each row. Of a path, its last knot."""
        raise NotImplementedError

    def _part(self, task: Task) -> Task:
        return task.first(self.most_signals)

    def warm_up(self, task: Task) -> None:
        for setting in self.settings(task):
            self.timed(task.first(THREADS), setting)

    def timed(self, task: Task, setting: Setting) -> tuple[float, Any]:
        part = self._part(task)
        with threadpool_limits(1, "blas") if setting.one_blas_thread else nullcontext():
            seconds, codes = stopwatch(self.solve, part, setting.arguments)
        return seconds * len(task.signals) / len(part.signals), codes

    def assess(self, task: Task, setting: Setting, result: Any) -> dict[str, Any]:
        return {"fit": self._part(task).fit(result)}


def coding_arguments(task: Task) -> Arguments:
    """For sparse_encode, in pauca and scikit-learn."""
    if task.kind == "lasso":
        return {"alpha": task.penalty}
    return {"algorithm": "omp", "n_nonzero_coefs": task.nonzeros}


def path_arguments(task: Task) -> Arguments:
    """For lars_path, likewise."""
    return {"method": "lasso", "alpha_min": task.penalty / len(task.X)}


class Pauca(Contender):
    distribution = "pauca"

    def solve(self, task: Task, arguments: Arguments) -> Any:
        import pauca

        X, signals = task.X, task.signals
        if task.kind == "lars":
            return pauca.lars_path(X, signals[0], **path_arguments(task))[2].T[-1:]
        if task.kind == "bpdn":
            return pauca.bpdn(X, signals[0], max_residual=task.max_residual).x[None]
        options = coding_arguments(task) | {"tol": task.max_residual**2 or None}
        return pauca.sparse_encode(signals, X.T, sparse_output=True, **options)

    def assess(self, task: Task, setting: Setting, result: Any) -> dict[str, Any]:
        import pauca

        return super().assess(task, setting, result) | {"profile": dict(pauca.last_profile())}


class Spams(Contender):
    distribution = "spams-bin"

    def settings(self, task: Task) -> list[Setting]:
        # By default it makes room for every atom to be active.
        common = {"numThreads": min(THREADS, len(task.signals)), "L": task.nonzeros or len(task.X)}
        if task.kind == "lasso":
            return [Setting(common | {"cholesky": cholesky}) for cholesky in (False, True)]
        return [Setting(common)]

    def solve(self, task: Task, arguments: Arguments) -> Any:
        spams = load_spams()
        X, signals, bound = task.X, task.signals.T, task.max_residual**2
        if task.kind == "omp":
            return spams.omp(signals, X, eps=bound, **arguments).T
        if task.kind == "bpdn":
            return spams.lasso(
                signals, X, lambda1=bound, mode=spams.spams_wrap.L2ERROR, **arguments
            ).T
        if task.kind == "lasso":
            return spams.lasso(signals, X, lambda1=task.penalty, **arguments).T
        path = {"return_reg_path": True, "max_length_path": 2 * len(X)}
        return spams.lasso(signals, X, lambda1=task.penalty, **path, **arguments)[0].T


class ScikitLearn(Contender):
    distribution = "scikit-learn"
    most_signals = 1000

    def settings(self, task: Task) -> list[Setting]:
        if task.kind == "bpdn":
            return []
        if task.kind == "lars":
            return with_either_blas(max_iter=2 * len(task.X))  # its default ends the path early
        if len(task.signals) == 1:
            return with_either_blas(precompute=False)
        if task.max_residual:
            return with_either_blas(precompute=True)
        method = {"algorithm": "lasso_cd"} if task.kind == "lasso" else {}
        return [Setting(method | {"n_jobs": jobs}, one_blas_thread=True) for jobs in (1, THREADS)]

    def solve(self, task: Task, arguments: Arguments) -> Any:
        from joblib import parallel_config
        from sklearn.decomposition import sparse_encode
        from sklearn.linear_model import Lasso, lars_path, orthogonal_mp

        X, signals = task.X, task.signals
        if task.kind == "lars":
            return lars_path(X, signals[0], **path_arguments(task), **arguments)[2].T[-1:]
        if "n_jobs" in arguments:
            with parallel_config("loky", inner_max_num_threads=1):
                return sparse_encode(signals, X.T, **coding_arguments(task), **arguments)
        # sparse_encode takes no tolerance, and would form X'X for a single signal.
        if task.kind == "omp":
            limits = {"n_nonzero_coefs": task.nonzeros, "tol": task.max_residual**2 or None}
            return orthogonal_mp(X, signals.T, **limits, **arguments).T.reshape(len(signals), -1)
        model = Lasso(task.penalty / len(X), fit_intercept=False, copy_X=False, **arguments)
        return model.fit(X, signals[0]).coef_[None]


class Spgl1(Contender):
    distribution = "spgl1"

    def settings(self, task: Task) -> list[Setting]:
        return with_either_blas() if task.kind == "bpdn" else []

    def solve(self, task: Task, arguments: Arguments) -> Any:
        from spgl1 import spg_bpdn

        return spg_bpdn(task.X, task.signals[0], task.max_residual)[0][None]


CONTENDERS: dict[str, Contender] = {
    "pauca": Pauca(),
    "SPAMS": Spams(),
    "scikit-learn": ScikitLearn(),
    "spgl1": Spgl1(),
}
