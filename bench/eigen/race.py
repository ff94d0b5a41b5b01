"""Times the contenders side by side on one sparse component, and presents the results."""

from pathlib import Path

from bench.eigen.contenders import CONTENDERS
from bench.eigen.workloads import WORKLOADS, Task
from bench.race import CAREFUL
from bench.report import megabytes, milliseconds, table
from bench.worker import Run, Worker, save

Row = dict[str, Run]  # each contender at its quickest


def race(task: Task, names: list[str], workers: dict[str, Worker], folder: Path) -> Row:
    file = save(task, folder)
    return {
        name: min(
            (workers[name].run(file, setting, CAREFUL, None) for setting in contender.settings),
            key=lambda run: (bool(run.failure), run.seconds),
        )
        for name, contender in CONTENDERS.items()
        if name in names and contender.takes(task)
    }


def _cells(run: Run | None, own: Run | None, nonzeros: int) -> list[str]:
    """A contender's variance, and its time, also as a multiple of pauca's."""
    if run is None or run.failure:
        return ["refused" if run else "", ""]
    if run.fit["non-zeros"] > nonzeros:
        return [f"{run.fit['non-zeros']} non-zeros", ""]
    ratio = f" (**{run.seconds / own.seconds:.1f}**)" if own and own is not run else ""
    return [f"{run.fit['variance']:.4f}", milliseconds(run.seconds) + ratio]


def summary_cells(name: str, row: Row) -> list[str]:
    own = row["pauca"] if "pauca" in row and not row["pauca"].failure else None
    cells = (c for who in CONTENDERS for c in _cells(row.get(who), own, WORKLOADS[name].nonzeros))
    return [f"`{name}`", WORKLOADS[name].about, *cells, megabytes(own.memory) if own else ""]


def summary_table(rows: dict[str, Row]) -> str:
    columns = (column for name in CONTENDERS for column in (f"{name}'s variance", "ms"))
    header = ["workload", "input", *columns, "pauca's memory, MB"]
    return table(header, (summary_cells(name, row) for name, row in rows.items()))
