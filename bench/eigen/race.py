"""Times the contenders side by side on one sparse component, and presents the results."""

from math import isclose
from pathlib import Path

from bench.eigen.contenders import CONTENDERS, PEERS
from bench.eigen.workloads import WORKLOADS
from bench.race import CAREFUL
from bench.report import milliseconds
from bench.worker import Run, Worker, save

HEADER = ["workload", "input", "pauca's variance", "ms", "command line, ms"]
HEADER += [column for peer in PEERS for column in (f"{peer}'s variance", "ms (ratio)")]


def _peer_cells(run: Run | None, own: Run, nonzeros: int) -> list[str]:
    if run is None or run.failure:
        return ["refused" if run else "", ""]
    if run.fit["non-zeros"] > nonzeros:
        return ["dense", ""]
    time = f"{milliseconds(run.seconds)} (**{run.seconds / own.seconds:.1f}**)"
    return [f"{run.fit['variance']:.4f}", time]


def cells(name: str, seed: int, workers: dict[str, Worker], folder: Path) -> list[str]:
    """Raises FileNotFoundError where a real data set is absent."""
    task = WORKLOADS[name].build(seed)
    file = save(task, folder)
    runs = {
        who: min(
            (workers[who].run(file, setting, CAREFUL, None) for setting in contender.settings),
            key=lambda run: (bool(run.failure), run.seconds),
        )
        for who, contender in CONTENDERS.items()
        if contender.takes(task)
    }
    own, command = runs["pauca"], runs.get("command line")
    if failure := own.failure or (command and command.failure):
        raise RuntimeError(f"{name} {failure}")
    if command and not isclose(command.fit["variance"], own.fit["variance"]):
        raise RuntimeError(f"{name}: the command line and Python disagree")
    return [
        f"`{name}`",
        WORKLOADS[name].about,
        f"{own.fit['variance']:.4f}",
        milliseconds(own.seconds),
        milliseconds(command.seconds) if command else "",
        *(cell for peer in PEERS for cell in _peer_cells(runs.get(peer), own, task.nonzeros)),
    ]
