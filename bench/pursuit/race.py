"""Times the contenders side by side on one pursuit."""

import sys
from pathlib import Path

from bench.pursuit.contenders import CONTENDERS
from bench.pursuit.workloads import Task
from bench.race import BRIEF, CAREFUL
from bench.worker import Run, Worker, save

Row = dict[str, Run]  # each contender at its quickest


def race(task: Task, names: list[str], workers: dict[str, Worker], folder: Path) -> Row:
    file, row = save(task, folder), {}
    for name, contender in CONTENDERS.items():
        settings = contender.settings(task) if name in names else []
        effort = BRIEF if contender.most_signals else CAREFUL
        runs = [workers[name].run(file, setting, effort, None) for setting in settings]
        for run in runs:
            if run.failure:
                print(f"  {name} {run.failure}", file=sys.stderr)
        if runs:
            row[name] = min(runs, key=lambda run: (bool(run.failure), run.seconds))
    return row
