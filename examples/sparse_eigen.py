"""How do the methods for sparse eigenvectors compare, in value and in time?

The design follows Yuan, Shen and Zheng (2019). All the data take about ten minutes; name some,
such as randn-100, for a quicker run.
"""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np
from eigen_problems import REAL, SYNTHETIC, TASKS, Floats, Pencil, pencil
from figures import save
from matplotlib.figure import Figure

from pauca import sparse_eig

COUNTS = list(range(4, 41, 4))
TIMED_COUNT = 16
WORKING_SETS = [(6, 0), (10, 0), (0, 6), (0, 10), (4, 4), (6, 6)]

Methods = dict[str, dict[str, Any]]  # their options, by name

# These improve a start. The paper draws it at random, and pauca's default is the greedy one.
LOCAL: Methods = {
    name.upper(): {"method": name} for name in ("dec-b", "dec-c", "cwa", "tpm", "trf")
}
OTHERS: Methods = {
    **{f"QMM-{name}": {"method": "qmm", "surrogate": name} for name in ("log", "lp", "exp", "l0")},
    "exact": {"method": "exact", "max_work": 200_000},
    "auto": {"method": "auto"},
}
FOR_PCA_ONLY = {"TPM", "QMM-l0"}
MAKE_UPS: Methods = {
    f"R{r}S{s}": {"method": "dec-b", "working_set": (r, s)} for r, s in WORKING_SETS
}


@dataclass
class Outcome:
    """By method: the value at each count, and at TIMED_COUNT each step's seconds and value."""

    values: dict[str, Floats]
    from_greedy: dict[str, Floats]
    by_make_up: dict[str, Floats]
    traces: dict[str, Floats]

    @property
    def best(self) -> Floats:
        curves = [*self.values.values(), *self.from_greedy.values(), *self.by_make_up.values()]
        return np.asarray(np.max(curves, axis=0))


Outcomes = dict[tuple[str, str], Outcome]  # by task and data


def solve(problem: Pencil, k: int, random_start: bool, **options: Any) -> float:
    x0 = np.random.default_rng(k).standard_normal(len(problem[0])) if random_start else None
    return sparse_eig(*problem, n_nonzero=k, x0=x0, check_definite=False, **options).value


def curve(problem: Pencil, random_start: bool, options: dict[str, Any]) -> Floats:
    if options["method"] == "qmm":  # a sweep gives it the same values, several times sooner
        results = sparse_eig(*problem, n_nonzero=COUNTS, check_definite=False, **options)
        return np.array([result.value for result in results])
    return np.array([solve(problem, k, random_start, **options) for k in COUNTS])


def trace(problem: Pencil, random_start: bool, options: dict[str, Any]) -> Floats:
    steps = []

    def record(_step: int, value: float, _gap: float, seconds: float) -> None:
        steps.append((seconds, value))

    value = solve(problem, TIMED_COUNT, random_start, callback=record, **options)
    return np.array([*steps, (steps[-1][0], value)]).T


def experiment(task: str, name: str) -> Outcome:
    problem = pencil(task, name)
    methods = {m: o for m, o in (LOCAL | OTHERS).items() if task == "PCA" or m not in FOR_PCA_ONLY}
    return Outcome(
        values={m: curve(problem, m in LOCAL, o) for m, o in methods.items()},
        from_greedy={m: curve(problem, False, o) for m, o in methods.items() if m in LOCAL},
        by_make_up={m: curve(problem, True, o) for m, o in MAKE_UPS.items()},
        traces={m: trace(problem, m in LOCAL, o) for m, o in methods.items()},
    )


def shares(outcomes: Outcomes, part: str, task: str, names: list[str]) -> dict[str, Floats]:
    """Each method's value over the best found, in per cent, at each count: means over the data."""
    chosen = [outcome for key, outcome in outcomes.items() if key[0] == task and key[1] in names]
    return {
        method: 100 * np.mean([getattr(o, part)[method] / o.best for o in chosen], axis=0)
        for method in (getattr(chosen[0], part) if chosen else [])
    }


def print_table(outcomes: Outcomes, part: str, title: str) -> None:
    columns = {
        f"{task} {kind}": shares(outcomes, part, task, names)
        for task in TASKS
        for kind, names in (("real", REAL), ("randn", SYNTHETIC))
    }
    print(f"\n{title}, in per cent of the best value found\n{'':8}", *(f"{c:>9}" for c in columns))
    for method in dict.fromkeys(method for column in columns.values() for method in column):
        cells = (f"{c[method].mean():9.1f}" if method in c else " " * 9 for c in columns.values())
        print(f"{method:8}", *cells)


def style(method: str) -> dict[str, Any]:
    place = [*LOCAL, *OTHERS].index(method)
    dashes = ":" if method.startswith("QMM") else "--" if method in ("DEC-C", "exact") else "-"
    return {"color": "black" if method == "auto" else f"C{place}", "ls": dashes, "label": method}


def plot_grid(outcomes: Outcomes, against_time: bool) -> Figure:
    names = list(dict.fromkeys(name for _, name in outcomes))
    figure = Figure(figsize=(10, 0.9 + 1.9 * len(names)), layout="constrained")
    grid = figure.subplots(len(names), len(TASKS), squeeze=False)
    for (task, name), outcome in outcomes.items():
        axes = grid[names.index(name), TASKS.index(task)]
        for method, values in outcome.values.items():
            if against_time:
                axes.semilogx(*outcome.traces[method], drawstyle="steps-post", marker=".",
                              markevery=[-1], **style(method))  # fmt: skip
            else:
                axes.plot(COUNTS, values, **style(method))
        axes.set_title(f"{task}, {name}", fontsize=10)
        axes.grid(alpha=0.3)
    figure.supxlabel(f"seconds, at k = {TIMED_COUNT}" if against_time else "non-zeros, k")
    figure.supylabel("x'Ax / x'Cx")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def plot_make_ups(outcomes: Outcomes) -> Figure:
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    figure.suptitle("DEC-B from a random start, by its working set: means over the data")
    for task, axes in zip(TASKS, figure.subplots(1, len(TASKS)), strict=True):
        for make_up, share in shares(outcomes, "by_make_up", task, REAL + SYNTHETIC).items():
            axes.plot(COUNTS, share, "o-", markersize=3, label=make_up)
        axes.set(title=task, xlabel="non-zeros, k")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("per cent of the best value found")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def present(outcomes: Outcomes) -> None:
    print_table(outcomes, "values", "Every method, the first five from a random start")
    print_table(outcomes, "from_greedy", "From the greedy start")
    print_table(outcomes, "by_make_up", "DEC-B by its working set, from a random start")
    save(plot_grid(outcomes, against_time=False), "eigen_values")
    save(plot_grid(outcomes, against_time=True), "eigen_times")
    save(plot_make_ups(outcomes), "eigen_working_sets")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    every = REAL + SYNTHETIC
    parser.add_argument("--data", nargs="+", choices=every, default=every)
    outcomes: Outcomes = {}
    for name in parser.parse_args().data:
        try:
            outcomes |= {(task, name): experiment(task, name) for task in TASKS}
            print(f"{name}: done", flush=True)
        except FileNotFoundError as error:
            print(f"{name}: skipped, since {error.filename} is absent")
    if outcomes:
        present(outcomes)


if __name__ == "__main__":
    main()
