"""Time and memory as the rows grow: FFTLasso, which factorises nothing, against DL-ADMM."""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from figures import save
from lasso_problems import draw, watch
from matplotlib.figure import Figure

COLUMNS, DIVISOR, TOL = 8192, 10, 1e-4
ROWS = {
    "dl-admm": [128, 256, 512, 1024, 2048, 4096, 8192],
    "fft": [128, 256, 512, 1024, 2048, 4096, 8192],
    "fft-lifted": [16, 32],
}
LABELS = {
    "dl-admm": "DL-ADMM",
    "fft": "FFTLasso, scaled",
    "fft-lifted": "FFTLasso, as published",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak beyond the matrix
    iterations: int


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _cost(solver: str, rows: int, columns: int) -> Cost:
    watch(draw("Gaussian", 32, 64, DIVISOR), solver, TOL)  # loads the code that the fit will use
    problem = draw("Gaussian", rows, columns, DIVISOR)
    before = peak_megabytes()
    last = watch(problem, solver, TOL)[-1]
    return Cost(last.seconds, peak_megabytes() - before, last.iteration)


def measure(solver: str, rows: int, columns: int = COLUMNS) -> Cost:
    """In a new process, since a process's peak memory never falls."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_cost, solver, rows, columns).result()


def plot(costs: dict[str, list[Cost]]) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(f"{COLUMNS} Gaussian columns, to a relative gap of {TOL:g}")
    time, memory = figure.subplots(1, 2, sharex=True)
    for solver, series in costs.items():
        time.loglog(ROWS[solver], [cost.seconds for cost in series], "o-", label=LABELS[solver])
        memory.plot(ROWS[solver], [cost.megabytes for cost in series], "o-")
    memory.set_yscale("symlog", linthresh=1, linscale=0.5)
    for axes, label in (time, "seconds"), (memory, "peak memory beyond the matrix, MB"):
        axes.set_xscale("log", base=2)
        axes.set(xlabel="rows", ylabel=label)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    memory.set_ylim(0)
    time.legend()
    return figure


def main() -> None:
    costs: dict[str, list[Cost]] = {solver: [] for solver in ROWS}
    print(f"{'solver':10} {'rows':>5} {'seconds':>8} {'MB':>6} {'iterations':>10}")
    for solver, series in costs.items():
        for rows in ROWS[solver]:
            series.append(cost := measure(solver, rows))
            figures = f"{cost.seconds:8.3f} {cost.megabytes:6.1f} {cost.iterations:10}"
            print(f"{solver:10} {rows:5} {figures}", flush=True)
    save(plot(costs), "scaling")


if __name__ == "__main__":
    main()
