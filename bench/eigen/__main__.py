"""Times sparse PCA beside the yardstick and abess. docs/sparse-eigen.md gives the method."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.__main__ import describe_run, set_threads
from bench.eigen.contenders import CONTENDERS
from bench.eigen.race import race, summary_cells, summary_table
from bench.eigen.workloads import WORKLOADS
from bench.report import rewrite
from bench.worker import workers_for

PAGE = Path(__file__).resolve().parents[2] / "docs" / "sparse-eigen.md"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.eigen", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", choices=WORKLOADS, default=WORKLOADS, help="(default: all)")
    add("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), help="(default: all)")
    add("--seed", type=int, default=0, help="of the synthetic data (default: %(default)s)")
    add("--write", action="store_true", help="rewrite the table in docs/sparse-eigen.md")
    arguments = parser.parse_args()
    set_threads()
    rows = {}
    with workers_for(CONTENDERS) as workers:
        for name in arguments.rows:
            try:
                task = WORKLOADS[name].build(arguments.seed)
            except FileNotFoundError as error:
                print(f"{name}: skipped, since {error.filename} is absent", file=sys.stderr)
                continue
            with tempfile.TemporaryDirectory() as folder:
                rows[name] = race(task, arguments.only, workers, Path(folder))
            print(" | ".join(summary_cells(name, rows[name])), file=sys.stderr)
    run = describe_run(CONTENDERS, arguments.only, arguments.seed)
    text = f"{summary_table(rows)}\n\n{run}"
    print(text)
    if arguments.write:
        rewrite(PAGE, {"eigen": text})


if __name__ == "__main__":
    main()
