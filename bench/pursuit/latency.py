"""Feeds the coding workloads to latency.c, which times the C coder on one signal at a time."""

import subprocess
from pathlib import Path

from bench.pursuit.workloads import WORKLOADS
from bench.report import table

ROWS = ["omp-64", "omp-256", "coding-64", "coding-256"]


def _cells(program: Path, name: str, seed: int) -> list[str]:
    task = WORKLOADS[name].build(seed)
    arguments = [*task.X.shape, len(task.signals), task.kind, task.nonzeros or task.penalty]
    data = task.X.tobytes(order="F") + task.signals.tobytes()
    command = [str(word) for word in (program, *arguments)]
    output = subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
    return [f"`{name}`", *output.decode().split()]


def latency_table(program: Path, seed: int) -> str:
    header = ["workload", "mean non-zeros", "median, µs", "99.9th percentile, µs"]
    return table(header, (_cells(program, name, seed) for name in ROWS))
