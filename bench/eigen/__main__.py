"""Times one table of sparse eigenvectors. docs/performance-eigen.md gives the method."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.__main__ import describe_run, set_threads
from bench.eigen import race
from bench.eigen.contenders import CONTENDERS
from bench.eigen.workloads import TABLES, Workload
from bench.report import rewrite, table
from bench.worker import workers_for

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance-eigen.md"


def lines(workloads: dict[str, Workload], peers: list[str], seed: int) -> Iterator[list[str]]:
    with workers_for(CONTENDERS) as workers:
        for name, workload in workloads.items():
            try:
                with tempfile.TemporaryDirectory() as folder:
                    cells = [f"`{name}`", *race.cells(workload, seed, peers, workers, Path(folder))]
            except FileNotFoundError as error:
                print(f"{name}: skipped, since {error.filename} is absent", file=sys.stderr)
                continue
            print(" | ".join(cells), file=sys.stderr)
            yield cells


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.eigen", description=__doc__)
    add = parser.add_argument
    add("table", choices=list(TABLES))
    add("--rows", nargs="+", metavar="ROW", help="only these of its rows")
    add("--seed", type=int, default=0, help="of the synthetic data (default: %(default)s)")
    add("--write", action="store_true", help=f"rewrite the table in docs/{PAGE.name}")
    arguments = parser.parse_args()
    every = TABLES[arguments.table]
    if unknown := set(arguments.rows or []) - set(every):
        parser.error(f"no row is called {min(unknown)}: choose from {', '.join(every)}")
    workloads = {name: every[name] for name in arguments.rows or every}
    peers = [name for name in CONTENDERS if any(name in each.peers for each in workloads.values())]
    set_threads()
    text = table(race.header(peers), lines(workloads, peers, arguments.seed))
    text += f"\n\n{describe_run(CONTENDERS, ['pauca', *peers], arguments.seed)}"
    print(text)
    if arguments.write:
        rewrite(PAGE, {arguments.table: text})


if __name__ == "__main__":
    main()
