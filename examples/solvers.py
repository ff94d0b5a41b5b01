"""Every Lasso solver that iterates, on six small problems: the duality gap against time."""

import numpy as np
from figures import save
from lasso_problems import Check, draw, watch
from matplotlib.figure import Figure

SOLVERS = ["auto", "cd", "ista", "fista", "pl-admm", "dl-admm", "fft", "fft-lifted"]
PROBLEMS = {  # the kind of columns, the shape, and lambda_max over the penalty
    "A": ("Gaussian", 128, 512, 10),
    "B": ("Gaussian", 128, 512, 100),
    "C": ("Gaussian", 512, 512, 10),
    "D": ("Gaussian", 512, 512, 100),
    "E": ("smooth", 128, 512, 100),
    "F": ("positive", 128, 512, 100),
}
TOL = 1e-6
LIMIT = 3.0  # seconds for one fit
REPEATS, REPEATED = 5, 0.1  # a fit that takes under this many seconds is timed again

Results = dict[str, dict[str, list[Check]]]


def quickest_fit(name: str, solver: str) -> list[Check]:
    problem = draw(*PROBLEMS[name])
    fits = [watch(problem, solver, TOL, LIMIT)]
    while len(fits) < REPEATS and fits[0][-1].seconds < REPEATED:
        fits.append(watch(problem, solver, TOL, LIMIT))
    return min(fits, key=lambda checks: checks[-1].seconds)


def plot(results: Results) -> Figure:
    figure = Figure(figsize=(9.9, 6), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True, sharey=True)
    for axes, (name, fits) in zip(panels.T.flat, results.items(), strict=True):
        for solver, checks in fits.items():
            times = [1e3 * check.seconds for check in checks]
            gaps = np.maximum([check.relative_gap for check in checks], TOL / 10)
            axes.loglog(times, gaps, "o-", markevery=[-1], markersize=4, label=solver)
        title = "{}: {}, {} x {}, lambda_max/{}".format(name, *PROBLEMS[name])
        axes.set_title(title, fontsize="medium")
        axes.set_ylim(TOL / 20, 2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.supxlabel("milliseconds", fontsize="medium")
    figure.supylabel("duality gap over the objective", fontsize="medium")
    legend = panels[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=len(SOLVERS), frameon=False)
    return figure


def summary(last: Check) -> str:
    return f"{'>' * (last.relative_gap > TOL)}{1e3 * last.seconds:.1f} ({last.iteration})"


def main() -> None:
    results = {name: {s: quickest_fit(name, s) for s in SOLVERS} for name in PROBLEMS}
    print(f"Milliseconds (iterations) to a relative gap of {TOL:g}")
    print(" " * 10, *(f"{name:>16}" for name in PROBLEMS))
    for solver in SOLVERS:
        print(f"{solver:10}", *(f"{summary(fits[solver][-1]):>16}" for fits in results.values()))
    save(plot(results), "solvers")


if __name__ == "__main__":
    main()
