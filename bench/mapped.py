"""Solves files that are three times a cap on the process's own memory, and counts the reads.

python -m bench.mapped [--megabytes 2400] [--folder DIR] [--program build/release/pauca]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import pauca

TRUE_COLUMNS = 50
# The length of the shorter side, whether that is the rows, and the type.
SHAPES = {
    "wide": (1000, True, np.float64),
    "wide-float32": (2000, True, np.float32),
    "tall": (500, False, np.float64),
}
# The last penalty over the first.
DEPTHS = 0.1, 0.01


def write_problem(folder: Path, name: str, order: str, size: int) -> tuple[int, int]:
    short, wide, dtype = SHAPES[name]
    long = size // (short * np.dtype(dtype).itemsize)
    shape = (short, long) if wide else (long, short)
    X = np.lib.format.open_memmap(folder / "X.npy", "w+", dtype, shape, order == "F")
    rng = np.random.default_rng(0)
    for lines in np.array_split(X.T if order == "F" else X, 100):
        lines[:] = rng.standard_normal(lines.shape, np.float32)
    signal = X[:, rng.choice(shape[1], TRUE_COLUMNS, False)] @ rng.standard_normal(TRUE_COLUMNS)
    np.save(folder / "y.npy", signal + signal.std() / 3 * rng.standard_normal(shape[0]))
    return shape


def solve(folder: Path, eps: float) -> None:
    X, y = np.load(folder / "X.npy", mmap_mode="r"), np.load(folder / "y.npy")
    started = time.perf_counter()
    _, coefs, _ = pauca.lasso_path(X, y, eps=eps)
    figures = {"seconds": time.perf_counter() - started, "nonzeros": int(sum(coefs[:, -1] != 0))}
    print(json.dumps(figures | pauca.last_tallies()))


def run_capped(cap: int, *command: object) -> dict[str, float]:
    limit = partial(resource.setrlimit, resource.RLIMIT_DATA, (cap, cap))
    started = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)), preexec_fn=limit)
    return {"seconds": time.perf_counter() - started} | json.loads(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)}")
    parser.add_argument("--megabytes", type=int, default=2400, help="of each file")
    parser.add_argument("--folder", type=Path, help="where to write it")
    parser.add_argument("--program", help="the command line, to cross-validate each file too")
    parser.add_argument("--solve", type=float, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.solve:
        return solve(arguments.folder, arguments.solve)
    size = arguments.megabytes * 10**6
    print("| X | order | call | non-zeros | rounds | reads | seconds |\n" + "| --- " * 7 + "|")
    for name in arguments.shapes or SHAPES:
        for order in "FC":
            with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
                rows, cols = write_problem(Path(folder), name, order, size)
                child = sys.executable, "-m", "bench.mapped", "--folder", folder, "--solve"
                runs = {f"path to {eps}": run_capped(size // 3, *child, eps) for eps in DEPTHS}
            for call, run in runs.items():
                print(
                    f"| {rows} x {cols} {SHAPES[name][2].__name__} | {order} | {call} "
                    f"| {run['nonzeros']} | {run['rounds']:.0f} | {run['reads']:.2f} "
                    f"| {run['seconds']:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
