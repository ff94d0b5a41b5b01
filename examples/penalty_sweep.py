"""How does the penalty lambda in |b - A x|^2 / 2 + lambda |x|_1 affect recovery from noise?

The discrepancy principle picks the lambda whose residual is as large as the noise, which is BPDN.
It comes close to the best lambda, which only someone who knows the truth could pick.
"""

from dataclasses import dataclass

import numpy as np
from figures import save
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from recovery import NOISE, Floats, Trial, draw

from pauca import Lasso, bpdn, lars_path, lasso_path, orthogonal_mp

ROWS, ATOMS, NONZEROS, TRIALS = 100, 200, 4, 200
TABULATED = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0]
PENALTIES = np.union1d(np.geomspace(0.01, 2, 100).round(4), TABULATED)
SMALL, LARGE = 0.02, 1.0


@dataclass(frozen=True)
class Results:
    """Every array has a row for each trial."""

    sweep: dict[str, Floats]  # with a column for each of PENALTIES
    penalties: dict[str, Floats]  # by the rule that chose them
    errors: dict[str, Floats]  # by estimate


def solutions(trial: Trial, penalties: Floats) -> Floats:
    """One in each row, for rising penalties. Paths divide the squared error by 2 ROWS."""
    return np.asarray(lasso_path(trial.A, trial.b, alphas=penalties / ROWS)[1].T[::-1])


def measure(trial: Trial) -> tuple[dict[str, Floats], dict[str, float], dict[str, float]]:
    """One trial's share of the Results."""
    X = solutions(trial, PENALTIES)
    errors = np.array([trial.error(x) for x in X])
    energies = np.sum((trial.b - X @ trial.A.T) ** 2, axis=1) / trial.noise_energy
    discrepancy = bpdn(trial.A, trial.b, noise=NOISE)
    greedy = orthogonal_mp(trial.A, trial.b, tol=trial.noise_energy)
    return (
        {"error": errors, "residual / noise": energies, "non-zeros": np.count_nonzero(X, axis=1)},
        {"best lambda": PENALTIES[errors.argmin()], "discrepancy principle": discrepancy.penalty},
        {
            "best lambda": errors.min(),
            "discrepancy principle": trial.error(discrepancy.x),
            "OMP": trial.error(greedy),
            "true support": trial.error(trial.refit(trial.truth)),
        },
    )


def experiment(seed: int = 0) -> Results:
    rng = np.random.default_rng(seed)
    shares = zip(*(measure(draw(ROWS, ATOMS, NONZEROS, rng)) for _ in range(TRIALS)), strict=True)
    return Results(*({key: np.array([one[key] for one in s]) for key in s[0]} for s in shares))


def irls_objectives(trial: Trial, penalty: float) -> Floats:
    """After each iteration of reweighted least squares."""
    objectives: list[float] = []

    def record(_iteration: int, objective: float, _gap: float, _seconds: float) -> None:
        objectives.append(ROWS * objective)

    model = Lasso(penalty / ROWS, fit_intercept=False, solver="irls", tol=1e-4, callback=record)
    model.fit(trial.A, trial.b)
    return np.array(objectives)


def least_objective(trial: Trial, penalty: float) -> float:
    [x] = solutions(trial, np.array([penalty]))
    return float(np.sum((trial.b - trial.A @ x) ** 2) / 2 + penalty * np.abs(x).sum())


def plot_sweep(axes: Axes, results: Results) -> None:
    mismatch = np.abs(np.log(results.sweep["residual / noise"])).mean(axis=0)
    axes.loglog(PENALTIES, results.sweep["error"].mean(axis=0), label="relative error")
    axes.loglog(PENALTIES, mismatch, label="|log(residual energy / noise energy)|")
    for (rule, chosen), color in zip(results.penalties.items(), ("C0", "C1"), strict=True):
        axes.axvline(chosen.mean(), color=color, linestyle=":", label=rule)
    axes.set(title=f"Means of {TRIALS} trials", xlabel="lambda", ylim=(0.05, 60))
    axes.legend(fontsize="small", loc="upper center", framealpha=1)


def plot_path(axes: Axes, trial: Trial, best: float) -> None:
    alphas, _, coefs = lars_path(trial.A, trial.b, method="lasso", alpha_min=PENALTIES[0] / ROWS)
    true = trial.truth != 0
    # The path is straight between knots, so a logarithmic axis needs points between them.
    grid = np.union1d(PENALTIES, ROWS * alphas)
    curves = np.array([np.interp(grid, ROWS * alphas[::-1], row[::-1]) for row in coefs])
    others = axes.semilogx(grid, curves[~true].T, color="0.6", linewidth=0.6)
    wanted = axes.semilogx(grid, curves[true].T, color="C3")
    line = axes.axvline(best, color="C0", linestyle=":")
    labels = ["true atoms", "others", "best lambda"]
    axes.legend([wanted[0], others[0], line], labels, fontsize="small", loc="upper right")
    axes.set(title="One trial's path, by LARS", xlabel="lambda", ylabel="coefficient")
    axes.set_ylim(-2.2, 3.2)


def plot_irls(axes: Axes, trial: Trial, best: float) -> None:
    objectives = irls_objectives(trial, best)
    axes.semilogx(range(1, len(objectives) + 1), objectives, ".-", label="IRLS")
    axes.axhline(least_objective(trial, best), color="black", linestyle="--", label="minimum")
    axes.set(title="IRLS at the best lambda", xlabel="iteration", ylabel="objective")
    axes.legend(fontsize="small")


def plot_solution(axes: Axes, trial: Trial, name: str, penalty: float) -> None:
    [x] = solutions(trial, np.array([penalty]))
    support = np.flatnonzero(trial.truth)
    axes.axhline(0, color="0.6", linewidth=0.6)
    axes.vlines(range(ATOMS), 0, x, label="solution")
    axes.plot(support, trial.truth[support], "o", color="C3", fillstyle="none", label="truth")
    title = f"{name} lambda, {penalty:.2f}\n{np.count_nonzero(x)} non-zeros"
    axes.set(title=f"{title}, error {trial.error(x):.2f}", xlabel="atom", ylim=(-2.2, 2.2))


def plot(results: Results, trial: Trial) -> Figure:
    figure = Figure(figsize=(11, 6.4), layout="constrained")
    (sweep, path, irls), bottom = figure.subplots(2, 3)
    best = measure(trial)[1]["best lambda"]
    plot_sweep(sweep, results)
    plot_path(path, trial, best)
    plot_irls(irls, trial, best)
    choices = {"A small": SMALL, "The best": best, "A large": LARGE}
    for axes, (name, penalty) in zip(bottom, choices.items(), strict=True):
        plot_solution(axes, trial, name, penalty)
    bottom[0].set_ylabel("coefficient")
    bottom[-1].legend(fontsize="small")
    return figure


def main() -> None:
    results = experiment()
    print(f"Means of {TRIALS} trials\nlambda", *(f"{name:>17}" for name in results.sweep))
    for place in np.searchsorted(PENALTIES, TABULATED):
        means = (values[:, place].mean() for values in results.sweep.values())
        print(f"{PENALTIES[place]:6.2f}", *(f"{mean:17.3f}" for mean in means))
    print(f"\n{'estimate':22} error  lambda")
    for name, errors in results.errors.items():
        penalty = f"{results.penalties[name].mean():8.3f}" if name in results.penalties else ""
        print(f"{name:22}{errors.mean():6.3f}{penalty}")
    save(plot(results, draw(ROWS, ATOMS, NONZEROS, np.random.default_rng(0))), "penalty_sweep")


if __name__ == "__main__":
    main()
