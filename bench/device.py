"""Times pauca on a GPU beside its own CPU path and CuPy. docs/performance.md gives the method."""

import argparse
import contextlib
import os
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import cupy
import numpy as np
from sklearn.datasets import load_sample_images
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.image import extract_patches_2d

import pauca
from bench.library import stopwatch
from bench.report import milliseconds, processor, small, table, table_line
from bench.search import TARGET
from bench.splitting import cupy_admm
from bench.splitting.contenders import pauca_solution, solve_with_pauca
from bench.splitting.tasks import Classification, Convolutional, Task, high_pass, unit_rows
from bench.splitting.workloads import CLASSIFIER_PENALTY, PENALTY, dense

CORES, FEW_CORES = len(os.sched_getaffinity(0)), 2
FILTERS, SIDE = 64, 8
REPEATED = 0.7  # seconds: a quicker call is timed twice


@cache
def photographs() -> np.ndarray:
    """scikit-learn's two, in grey, one above the other."""
    return high_pass(np.vstack(load_sample_images().images) @ [0.299, 0.587, 0.114] / 255)


@cache
def learned_filters() -> np.ndarray:
    """A few rounds of the method of optimal directions, on the photographs' busier patches."""
    patches = extract_patches_2d(photographs(), (SIDE, SIDE), max_patches=8000, random_state=0)
    patches = patches.reshape(len(patches), -1)
    patches = patches[patches.std(axis=1) > np.median(patches.std(axis=1))]
    atoms = unit_rows(patches[:FILTERS])
    for _ in range(10):
        codes = pauca.sparse_encode(patches, atoms, algorithm="omp", n_nonzero_coefs=3)
        atoms = unit_rows(np.linalg.solve(codes.T @ codes, codes.T @ patches))
    return atoms.reshape(FILTERS, SIDE, SIDE)


@cache
def photograph(side: int) -> Task:
    image = np.pad(photographs(), (0, side), mode="symmetric")[:side, :side].copy()
    return Convolutional(learned_filters(), image, PENALTY)


@cache
def gaussian(rows: int, atoms: int) -> Task:
    return dense(rows, atoms, 20).build()


def subspaces() -> Task:
    """Of Yale B's size. Each class has nine dimensions, and all share a mean, as faces do."""
    rng, classes, count, features = np.random.default_rng(0), 38, 1207, 1024
    bases, labels = rng.standard_normal((classes, 9, features)), np.arange(count) % classes

    def draw() -> np.ndarray:
        samples = np.einsum("ik,ikf->if", rng.standard_normal((count, 9)), bases[labels])
        return unit_rows(5 + samples + rng.standard_normal(samples.shape))

    return Classification(draw(), draw(), CLASSIFIER_PENALTY, labels, labels)


ROWS: dict[str, tuple[Callable[[], Task], dict[str, str]]] = {
    f"conv-{side}/{solver}": (partial(photograph, side), {"solver": solver})
    for side in (1024, 256)
    for solver in ("auto", "dl-admm")
}
ROWS |= {
    f"dense/{solver}": (partial(gaussian, 2048, 8192), {"solver": solver})
    for solver in ("auto", "fft", "dl-admm", "fista")
}
ROWS["classify"] = subspaces, {}


@dataclass(frozen=True)
class Timing:
    seconds: float = np.nan
    objective: float = np.nan
    iterations: int = 0
    mark: str = ""  # "~" for an estimate, ">" for a lower bound, or what went wrong


def best_of_two(call: Callable[[], Any]) -> tuple[float, Any]:
    seconds, result = stopwatch(call)
    return min(seconds, stopwatch(call)[0]) if seconds < REPEATED else seconds, result


def time_pauca(task: Task, **options: Any) -> Timing:
    seconds, result = best_of_two(lambda: solve_with_pauca(task, **options))
    iterations = getattr(result, "n_iter", 0) or getattr(result, "n_iter_", 0)
    return Timing(seconds, task.objective(pauca_solution(task, result)), iterations)


def time_gpu(task: Task, **options: Any) -> Timing:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solve_with_pauca(task, device="cuda", max_iter=1, **options)
    return time_pauca(task, device="cuda", **options)


def time_cpu(task: Task, limit: float, gpu: Timing, **options: Any) -> Timing:
    """A run is cut off at its first check of the gap after `limit` seconds."""
    if isinstance(task, Classification):  # it takes no callback
        return time_pauca(task, **options)
    checks: list[tuple[int, float]] = []

    def watch(iteration: int, _objective: float, _gap: float, seconds: float) -> None:
        checks.append((iteration, seconds))
        if seconds > limit:
            raise TimeoutError

    with contextlib.suppress(TimeoutError):
        return time_pauca(task, callback=watch, **options)
    (first, start), (last, end) = checks[0], checks[-1]
    # The iterations of "auto" differ in cost, so its time cannot be extended.
    if options["solver"] == "auto" or not 0 < last <= gpu.iterations:
        return Timing(end, mark=">")
    pace = (end - start) / (last - first) if last > first else end / last
    return Timing(end + pace * (gpu.iterations - last), mark="~")


def time_cupy(task: Convolutional, gpu: Timing) -> Timing:
    """Finding its count of iterations also warms it up."""
    goal = gpu.objective * (1 + TARGET)
    iterations = cupy_admm.iterations_to(goal, task, most=600)
    seconds, x = best_of_two(lambda: cupy_admm.solve(task, iterations))
    cupy.get_default_memory_pool().free_all_blocks()
    objective = task.objective(x)
    return Timing(seconds, objective, iterations, mark="" if objective <= goal else ">")


def attempt(measure: Callable[..., Timing], *arguments: Any, **options: Any) -> Timing:
    """A failure spoils only its own cell."""
    try:
        return measure(*arguments, **options)
    except Exception as error:
        return Timing(mark=f"failed: {error!r}")


def time_cell(timing: Timing) -> str:
    if np.isnan(timing.seconds):
        return timing.mark
    iterations = f" ({timing.iterations})" if timing.iterations else ""
    return f"{timing.mark}{milliseconds(timing.seconds)}{iterations}"


def ratio_cell(other: Timing, gpu: Timing) -> str:
    ratio = other.seconds / gpu.seconds
    return "" if np.isnan(ratio) else f"**{other.mark}{ratio:.1f}**"


def row_cells(name: str, limit: float) -> list[str]:
    build, options = ROWS[name]
    task = build()
    gpu = attempt(time_gpu, task, **options)
    others = [attempt(time_cpu, task, limit, gpu, n_jobs=CORES, **options), Timing(), Timing()]
    if isinstance(task, Convolutional):
        others[1] = attempt(time_cpu, task, limit, gpu, n_jobs=FEW_CORES, **options)
        if not gpu.mark:
            others[2] = attempt(time_cupy, task, gpu)
    cells = [cell for other in others for cell in (time_cell(other), ratio_cell(other, gpu))]
    excess = gpu.objective / np.fmin.reduce([t.objective for t in (gpu, *others)]) - 1
    return [f"`{name}`", time_cell(gpu), *cells, "" if gpu.mark else small(excess)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.device", description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help=f"a regular expression, to choose among {[*ROWS]}")
    add("--limit", type=float, default=3.0, help="seconds for a CPU run (default: %(default)s)")
    arguments = parser.parse_args()
    if not (names := [name for name in ROWS if re.search(arguments.pattern, name)]):
        parser.error(f"{arguments.pattern!r} matches none of {', '.join(ROWS)}")

    start, card = time.perf_counter(), cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{card}; {processor()}, {CORES} cores; CuPy {cupy.__version__}.\n")
    header = ["workload", "GPU, ms (iterations)"]
    for rival in f"{CORES} cores", f"{FEW_CORES} cores", "DL-ADMM in CuPy":
        header += [rival, "ratio"]
    print(table([*header, "the GPU's excess"], []), flush=True)
    for name in names:
        print(table_line(row_cells(name, arguments.limit)), flush=True)
    print(
        f"\nA CPU run is cut off after {arguments.limit:g} s. `~` extends it to the GPU's count of "
        f"iterations, and `>` is a lower bound. All this took {time.perf_counter() - start:.0f} s."
    )


if __name__ == "__main__":
    main()
