"""Solves files that are three times a cap on the process's own memory, and counts the reads.

python -m bench.mapped [--megabytes 3000] [--folder DIR] [--program build/release/pauca]
"""

import argparse
import json
import re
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
COMMANDS = "--alpha 0.3", "--eps 0.1"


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


def run_capped(cap: int, *command: object) -> subprocess.CompletedProcess[str]:
    limit = partial(resource.setrlimit, resource.RLIMIT_DATA, (cap, cap))
    done = subprocess.run(list(map(str, command)), preexec_fn=limit, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done


def run_path(folder: str, cap: int, eps: float) -> dict[str, float]:
    child = sys.executable, "-m", "bench.mapped", "--folder", folder, "--solve", eps
    return dict(json.loads(run_capped(cap, *child).stdout))


def run_program(folder: str, cap: int, program: str, *options: object) -> dict[str, float]:
    data = f"{folder}/X.npy", "--target", f"{folder}/y.npy"
    started = time.perf_counter()
    done = run_capped(cap, program, "lasso", *data, "--json", "--profile", *options)
    seconds = time.perf_counter() - started
    counts = {name: float(n) for name, n in re.findall(r"(rounds|reads) ([\d.]+)", done.stderr)}
    return counts | {"seconds": seconds, "nonzeros": len(json.loads(done.stdout)["coef"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)}")
    parser.add_argument("--megabytes", type=int, default=3000, help="of each file")
    parser.add_argument("--folder", type=Path, help="where to write it")
    parser.add_argument("--program", help="the command line, to run it on each file too")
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
                runs = {f"path to {eps}": run_path(folder, size // 3, eps) for eps in DEPTHS}
                for options in COMMANDS if arguments.program else ():
                    run = run_program(folder, size // 3, arguments.program, *options.split())
                    runs[f"`{options}`"] = run
            for call, run in runs.items():
                print(
                    f"| {rows} x {cols} {SHAPES[name][2].__name__} | {order} | {call} "
                    f"| {run['nonzeros']} | {run['rounds']:.0f} | {run['reads']:.2f} "
                    f"| {run['seconds']:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
