"""Times the reading of large CSV files beside pandas: python -m bench.reading --help.

Each reader runs in a process of its own, on a file in the page cache. pauca's time is that of the
whole program, and pandas's that of read_csv alone. Memory is the peak resident size, over 8 bytes
for each number of the file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

BLOCK_CELLS = 2_000_000
Cell = Callable[[float, int], str]


def mixed(value: float, column: int) -> str:
    if column % 10 == 1:
        return ("north", "south", "east")[int(1000 * value) % 3]
    if abs(value) > 2.6:
        return ""
    return f"{100 * value:.0f}" if column % 2 else f"{value:.3f}"


# The columns, and a cell from a standard normal number and its column.
SHAPES: dict[str, tuple[int, Cell]] = {
    "tall": (100, lambda value, _: repr(value)),
    "short": (20, lambda value, _: f"{value:.4f}"),
    "wide": (50_000, lambda value, _: f"{value:.6g}"),
    "genotypes": (10_000, lambda value, _: str((value > 0) + (value > 1))),
    "mixed": (30, mixed),
}

PANDAS = """
import sys, time
import pandas
start = time.perf_counter()
frame = pandas.read_csv(sys.argv[1], engine=sys.argv[2])
print(time.perf_counter() - start)
"""


def write_table(path: Path, shape: str, size: float) -> int:
    """Repeats a block of random rows, and returns the number of cells."""
    columns, cell = SHAPES[shape]
    rng = np.random.default_rng(0)
    block = "".join(
        ",".join(map(cell, rng.standard_normal(columns).tolist(), range(columns))) + "\n"
        for _ in range(BLOCK_CELLS // columns)
    ).encode()
    repeats = max(1, round(size / len(block)))
    with path.open("wb") as file:
        file.write(",".join(f"x{j}" for j in range(columns)).encode() + b"\n")
        for _ in range(repeats):
            file.write(block)
        os.fsync(file.fileno())
    return repeats * (BLOCK_CELLS // columns) * columns


def measure(command: list[str]) -> tuple[float, int]:
    """The seconds that the command prints, or else takes, and its peak bytes."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return float(output.read() or seconds), 1024 * usage.ru_maxrss


def readers(program: str, path: Path) -> dict[str, list[str]]:
    convert = [program, "convert", str(path), os.devnull, "--to", "npy"]
    commands = {"pauca": convert, "pauca-1-thread": [*convert, "--threads", "1"]}
    for engine in ["c", "pyarrow"] if find_spec("pyarrow") else ["c"]:
        commands[f"pandas-{engine}"] = [sys.executable, "-c", PANDAS, str(path), engine]
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/pauca")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", default="", help="the start of the names of the readers to run")
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--runs", type=int, default=2, help="of which the quickest counts")
    arguments = parser.parse_args()
    print("| file | reader | seconds | peak MB | over the matrix |\n" + "| --- " * 5 + "|")
    for shape in arguments.shapes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            cells = write_table(path, shape, 1e9 * arguments.gigabytes)
            for name, command in readers(arguments.program, path).items():
                if name.startswith(arguments.only):
                    seconds, peak = min(measure(command) for _ in range(arguments.runs))
                    row = f"{shape} | {name} | {seconds:.2f} | {peak / 1e6:.0f}"
                    print(f"| {row} | {peak / (8 * cells):.2f} |", flush=True)


if __name__ == "__main__":
    main()
