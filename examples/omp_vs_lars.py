"""Which recovers a sparse vector better from 30 noisy measurements: OMP or LARS?

Both stop where the residual falls to the noise level. For LARS that point is the BPDN solution.
"""

import numpy as np
from figures import save
from matplotlib.figure import Figure
from recovery import NOISE, Floats, Trial, draw, standard_error

from pauca import bpdn, orthogonal_mp

ROWS, ATOMS, TRIALS = 30, 50, 200
COUNTS = range(1, 16)
MEASURES = ["OMP error", "LARS error", "OMP distance", "LARS distance", "refit error"]


def measure(trial: Trial) -> list[float]:
    omp = orthogonal_mp(trial.A, trial.b, tol=trial.noise_energy)
    lars = bpdn(trial.A, trial.b, noise=NOISE).x
    distances = trial.support_distance(omp), trial.support_distance(lars)
    return [trial.error(omp), trial.error(lars), *distances, trial.error(trial.refit(lars))]


def experiment(seed: int = 0) -> dict[str, Floats]:
    """Each measure, by trial and count of non-zeros."""
    rng = np.random.default_rng(seed)
    results = [[measure(draw(ROWS, ATOMS, k, rng)) for k in COUNTS] for _ in range(TRIALS)]
    return dict(zip(MEASURES, np.moveaxis(results, 2, 0), strict=True))


def plot(results: dict[str, Floats]) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(f"{ROWS} x {ATOMS}: means of {TRIALS} trials, within two standard errors")
    errors, distances = figure.subplots(1, 2)
    for axes, name, label, style in [
        (errors, "OMP error", "OMP", "o-"),
        (errors, "LARS error", "LARS", "s-"),
        (errors, "refit error", "LARS, then least squares", "^--"),
        (distances, "OMP distance", "OMP", "o-"),
        (distances, "LARS distance", "LARS", "s-"),
    ]:
        mean, margin = results[name].mean(axis=0), 2 * standard_error(results[name])
        axes.plot(COUNTS, mean, style, markersize=4, label=label)
        axes.fill_between(COUNTS, mean - margin, mean + margin, alpha=0.2)
    for axes, label in (errors, "relative error"), (distances, "distance from the true support"):
        axes.set(xlabel="true non-zeros, k", ylabel=label, xticks=COUNTS, ylim=0)
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


def main() -> None:
    results = experiment()
    print(f"Means of {TRIALS} trials\n k", *(f"{name:>14}" for name in results))
    for place, k in enumerate(COUNTS):
        print(f"{k:2}", *(f"{values[:, place].mean():14.3f}" for values in results.values()))
    save(plot(results), "omp_vs_lars")


if __name__ == "__main__":
    main()
