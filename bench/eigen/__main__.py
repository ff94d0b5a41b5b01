"""Times sparse PCA beside the yardstick and abess, and the other searches alone.
docs/sparse-eigen.md gives the method."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from bench.__main__ import describe_run, set_threads
from bench.eigen import alone, race
from bench.eigen.contenders import CONTENDERS, PEERS
from bench.eigen.workloads import WORKLOADS
from bench.report import rewrite, table
from bench.worker import workers_for

PAGE = Path(__file__).resolve().parents[2] / "docs" / "sparse-eigen.md"


def lines(names: Iterable[str], measure: Callable[[str, Path], list[str]]) -> Iterator[list[str]]:
    for name in names:
        try:
            with tempfile.TemporaryDirectory() as folder:
                cells = measure(name, Path(folder))
        except FileNotFoundError as error:
            print(f"{name}: skipped, since {error.filename} is absent", file=sys.stderr)
            continue
        print(" | ".join(cells), file=sys.stderr)
        yield cells


def race_table(rows: list[str], seed: int) -> str:
    with workers_for(CONTENDERS) as workers:
        measured = lines(rows, lambda name, folder: race.cells(name, seed, workers, folder))
        text = table(race.HEADER, measured)
    return f"{text}\n\n{describe_run(CONTENDERS, ['pauca', *PEERS], seed)}"


def alone_table(seed: int) -> str:
    with workers_for({"pauca": alone.Pauca()}) as workers:
        worker = workers["pauca"]
        measured = lines(alone.JOBS, lambda name, folder: alone.cells(name, seed, worker, folder))
        return table(alone.HEADER, measured)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.eigen", description=__doc__)
    add, every = parser.add_argument, [*WORKLOADS, "alone"]
    add("--rows", nargs="+", choices=every, default=every, metavar="ROW", help="of %(choices)s")
    add("--seed", type=int, default=0, help="of the synthetic data (default: %(default)s)")
    add("--write", action="store_true", help="rewrite the tables in docs/sparse-eigen.md")
    arguments = parser.parse_args()
    set_threads()
    sections = {}
    if rows := [name for name in arguments.rows if name in WORKLOADS]:
        sections["eigen"] = race_table(rows, arguments.seed)
    if "alone" in arguments.rows:
        sections["eigen-alone"] = alone_table(arguments.seed)
    print(*sections.values(), sep="\n\n")
    if arguments.write:
        rewrite(PAGE, sections)


if __name__ == "__main__":
    main()
