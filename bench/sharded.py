"""Times single-threaded ranks against one such process, and counts what they exchange.

mpirun -n 2 python -m mpi4py -m bench.sharded [CASE ...]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from mpi4py import MPI
from scipy import sparse

import pauca

COMM = MPI.COMM_WORLD
TRUE_COLUMNS = 50
BLOCKS = 64  # each has its own seed, so a rank makes only its own part


@dataclass(frozen=True)
class Case:
    rows: int
    cols: int
    divisor: float  # the last penalty is the largest useful one over this
    call: str = "fit"
    axis: int = 1
    order: str = "F"
    density: float = 1.0


CASES = {
    "wide/10": Case(1000, 200_000, 10),
    "wide/20": Case(1000, 200_000, 20),
    "wide/100": Case(1000, 200_000, 100),
    "wide-rows/20": Case(1000, 200_000, 20, order="C"),
    "wide-path": Case(1000, 200_000, 100, "path"),
    "wide-cv": Case(500, 200_000, 100, "cv"),
    "sparse/10": Case(5000, 2_000_000, 10, density=0.004),
    "tall-path": Case(200_000, 500, 1000, "path", axis=0, order="C"),
    "tall-cv": Case(200_000, 500, 1000, "cv", axis=0, order="C"),
    # The same problem at three widths, to show how the counts grow.
    "width-25k": Case(1000, 25_000, 20, "path"),
    "width-100k": Case(1000, 100_000, 20, "path"),
    "width-400k": Case(1000, 400_000, 20, "path"),
}


def block_of(case: Case, block: int) -> Any:
    rng = np.random.default_rng(block)
    shape = [case.rows, case.cols]
    shape[case.axis] = shape[case.axis] * (block + 1) // BLOCKS - shape[case.axis] * block // BLOCKS
    if case.density < 1:
        values = rng.standard_normal
        return sparse.random_array(
            tuple(shape), density=case.density, format="csc", rng=rng, data_sampler=values
        )
    return rng.standard_normal(shape[::-1], np.float32).T


def matrix_of(case: Case, blocks: range) -> Any:
    parts = [block_of(case, block) for block in blocks]
    if case.density < 1:
        return sparse.hstack(parts, "csc")
    shape = list(parts[0].shape)
    shape[case.axis] = sum(part.shape[case.axis] for part in parts)
    return np.concatenate(parts, case.axis, out=np.empty(shape, order=case.order))


def response_of(case: Case, part: Any) -> Any:
    """The whole of y: a few columns, and noise of a third of their spread."""
    rng = np.random.default_rng(BLOCKS)
    truth = np.zeros(case.cols)
    truth[rng.choice(case.cols, TRUE_COLUMNS, replace=False)] = rng.standard_normal(TRUE_COLUMNS)
    if case.axis == 0:
        signal = np.concatenate(COMM.allgather(part @ truth))
    else:
        first = COMM.exscan(part.shape[1]) or 0
        signal = COMM.allreduce(part @ truth[first : first + part.shape[1]])
    return signal + signal.std() / 3 * rng.standard_normal(case.rows)


def solve(case: Case, X: Any, y: Any, largest: float) -> Any:
    if case.call == "path":
        return pauca.lasso_path(X, y, eps=1 / case.divisor, n_jobs=1)[1][:, -1].copy()
    if case.call == "cv":
        return pauca.LassoCV(eps=1 / case.divisor, n_jobs=1).fit(X, y).coef_
    return pauca.Lasso(largest / case.divisor, n_jobs=1).fit(X, y).coef_


def timed(call: Callable[[], Any] | None) -> tuple[float, Any, dict[str, float]]:
    """A rank with no call sleeps: MPI's own waiting would keep a core busy."""
    COMM.Barrier()
    started = time.perf_counter()
    result = call() if call else None
    seconds = time.perf_counter() - started
    everyone = COMM.Ibarrier()
    while not everyone.Test():
        time.sleep(0.002)
    return COMM.allreduce(seconds, MPI.MAX), result, pauca.last_profile()


def measure(name: str, repeats: int, profile: bool) -> None:
    case, leads = CASES[name], COMM.rank == 0
    blocks = range(BLOCKS * COMM.rank // COMM.size, BLOCKS * (COMM.rank + 1) // COMM.size)
    part = matrix_of(case, blocks)
    y = response_of(case, part)
    first = COMM.exscan(part.shape[0]) or 0
    own_y = y if case.axis else y[first : first + part.shape[0]]
    X = pauca.Sharded(part, COMM, case.axis)
    largest = pauca.lasso_path(X, own_y, alphas=1)[0][0]
    whole = partial(solve, case, matrix_of(case, range(BLOCKS)), y, largest) if leads else None

    calls = whole, partial(solve, case, X, own_y, largest)
    runs = [timed(call) for _ in range(repeats) for call in calls]
    if not leads:
        return
    alone, reference, phases_alone = min(runs[::2], key=itemgetter(0))
    together, coef, phases_together = min(runs[1::2], key=itemgetter(0))
    counts = pauca.last_tallies()
    difference = abs(coef - reference).max() / abs(reference).max()
    print(
        f"| {name} | {case.rows} x {case.cols} | {np.count_nonzero(coef)} | {alone:.3f} "
        f"| {together:.3f} | {alone / together:.2f} | {counts['rounds']:.0f} "
        f"| {counts['exchanges']:.0f} | {counts['bytes'] / 1e6:.1f} | {difference:.0e} |",
        flush=True,
    )
    for phases in (phases_alone, phases_together) if profile else ():
        print("   ", *(f"{phase} {1e3 * s:.1f}" for phase, s in phases.items() if s), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--repeats", type=int, default=5, help="the best of these counts")
    parser.add_argument("--profile", action="store_true", help="show each phase's milliseconds")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(unknown)}")
    if COMM.rank == 0:
        print(
            f"| case | X | non-zeros | one process, s | {COMM.size} ranks, s | speed-up | rounds "
            "| exchanges | MB | difference |\n" + "| --- " * 10 + "|"
        )
    for name in arguments.cases or CASES:
        measure(name, arguments.repeats, arguments.profile)


if __name__ == "__main__":
    main()
