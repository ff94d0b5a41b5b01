"""Times every command beside a script: python -m bench.commands --help.

pauca's time and peak memory are those of the whole program. A script is not charged for starting
Python or for its imports, in either. Files are in the page cache.
"""

import argparse
import contextlib
import multiprocessing
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import pandas as pd

from bench.commands.workloads import WORKLOADS, Job, Reader
from bench.library import stopwatch
from bench.worker import Run, _memory, _reset_peak_memory

SIZES = {"small": 0.02, "usual": 1, "large": 10}
MOST_RUNS, ENOUGH_SECONDS = 5, 0.15


def quickest(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        times.append(stopwatch(call)[0])
    return min(times)


def execute(*command: str, output: str = "result") -> None:
    with open(output, "wb") as file:
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")


def time_command(program: str, job: Job) -> Run:
    if job.before:
        execute(program, *job.before.split(), output="model.json")
    command = [program, *job.arguments.split()]
    # A child of this process would inherit its peak.
    seconds, _ = stopwatch(execute, "time", "--format=%M", "--output=peak", *command)
    if seconds < 1:
        seconds = min(seconds, quickest(partial(execute, *command)))
    return Run(seconds, memory=1024 * int(Path("peak").read_text()))


def serve(call: Callable[[], object], pipe: Connection) -> None:
    _reset_peak_memory()
    before = _memory("VmRSS")
    seconds, _ = stopwatch(call)
    memory = _memory("VmHWM") - before
    pipe.send(Run(min(seconds, quickest(call)) if seconds < 0.4 else seconds, memory=memory))


def time_call(call: Callable[[], object], limit: float) -> Run:
    """In a fork, which has the imports and can be cut off."""
    pipe, far_end = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=serve, args=(call, far_end))
    child.start()
    far_end.close()
    run = pipe.recv() if pipe.poll(limit) else Run(limit, "cut off")
    child.kill()
    child.join()
    return run


def reader_for(job: Job) -> Reader:
    """pyarrow is the quicker engine on tall tables, and pandas's own on wide or tiny ones."""
    rows, columns = job.shape
    return partial(pd.read_csv, engine="pyarrow" if rows > max(columns, 400) else "c")


def describe(ours: Run, theirs: Run | None) -> str:
    cells = f"{1e3 * ours.seconds:.1f} | {ours.memory / 1e6:.0f}"
    if theirs is None:
        return f"{cells} | | |"
    over, memory = ("> ", "") if theirs.failure else ("", f"{theirs.memory / 1e6:.0f}")
    ratio = theirs.seconds / ours.seconds
    return f"{cells} | {over}{1e3 * theirs.seconds:.1f} | {memory} | {over}{ratio:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"some of {', '.join(WORKLOADS)}")
    parser.add_argument("--program", type=Path, default="build/release/pauca")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=1.5, help="seconds for a script; 0 for none")
    arguments = parser.parse_args()
    program = str(arguments.program.resolve())
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    print("| workload | shape | ms | MB | script, ms | MB | lead |\n" + "| --- " * 7 + "|")
    for name in arguments.workloads or WORKLOADS:
        for size in arguments.sizes:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                job = WORKLOADS[name](np.random.default_rng(arguments.seed), SIZES[size])
                ours, theirs = time_command(program, job), None
                if job.script and arguments.limit > 0:
                    theirs = time_call(partial(job.script, reader_for(job)), arguments.limit)
            shape = " x ".join(map(str, job.shape))
            print(f"| {name} | {shape} | {describe(ours, theirs)} |", flush=True)
    print(f"\nThat took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
