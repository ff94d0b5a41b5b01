"""Times the contenders side by side on one problem, and presents the results."""

from pathlib import Path

from bench.eigen.contenders import CONTENDERS
from bench.eigen.workloads import Workload
from bench.report import megabytes, milliseconds
from bench.worker import Effort, Run, Worker, save

EFFORT = Effort(runs=2, seconds=0.35)
# Seconds. A peer that takes longer runs once, and not again on one thread.
SLOW = 0.4


def header(peers: list[str]) -> list[str]:
    columns = [column for peer in peers for column in (f"{peer}'s value", "ms (ratio)")]
    return ["workload", "input", "value", "ms", "MB", *columns]


def _peer_run(name: str, worker: Worker, file: Path) -> Run:
    settings = CONTENDERS[name].settings
    runs = [worker.run(file, settings[0], Effort(seconds=EFFORT.seconds), None)]
    if runs[0].seconds < SLOW:
        runs += [worker.run(file, setting, EFFORT, None) for setting in settings[1:]]
    return min(runs, key=lambda run: (bool(run.failure), run.seconds))


def cells(
    workload: Workload, seed: int, peers: list[str], workers: dict[str, Worker], folder: Path
) -> list[str]:
    """Raises FileNotFoundError where a real data set is absent."""
    file = save(workload.build(seed), folder)
    own = workers["pauca"].run(file, False, EFFORT, None)
    if own.failure:
        raise RuntimeError(f"pauca {own.failure}")
    row = [
        workload.about,
        f"{own.fit['value']:.4f}",
        milliseconds(own.seconds),
        megabytes(own.memory),
    ]
    for peer in peers:
        run = _peer_run(peer, workers[peer], file) if peer in workload.peers else None
        if run is None or run.failure or run.fit["non-zeros"] > own.fit["non-zeros"]:
            row += ["" if run is None else ("refused" if run.failure else "dense"), ""]
        else:
            ratio = f"{milliseconds(run.seconds)} (**{run.seconds / own.seconds:.1f}**)"
            row += [f"{run.fit['value']:.4f}", ratio]
    return row
