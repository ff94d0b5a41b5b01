"""Times pauca beside its peers. docs/performance.md gives the method."""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

from bench import report
from bench.contenders import THREADS
from bench.race import Race
from bench.worker import CONTENDERS, Worker
from bench.workloads import SETS, WORKLOADS

ROOT = Path(__file__).resolve().parents[1]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add, rows, names = parser.add_argument, [*SETS, *WORKLOADS], list(CONTENDERS)
    add("--rows", nargs="+", choices=rows, default=SETS, metavar="ROW", help="of %(choices)s")
    add("--only", nargs="+", choices=names, default=names, metavar="NAME", help="of %(choices)s")
    add("--seed", type=int, default=0, help="of the synthetic data (default: %(default)s)")
    add("--profile", action="store_true", help="print pauca's time in each phase")
    add("--write", action="store_true", help="rewrite the tables and plot of docs/performance.md")
    add(
        "--cache",
        type=Path,
        default=ROOT / "build" / "bench-cache",
        help="the folder of remembered tolerance trials; delete it to search again",
    )
    return parser.parse_args()


def set_threads() -> None:
    """For the workers, which inherit the environment."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would handicap the peers' BLAS
        os.environ.pop(name, None)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = str(THREADS)


def race_all(arguments: argparse.Namespace, workers: dict[str, Worker]) -> report.Rows:
    rows = {}
    for name in (name for choice in arguments.rows for name in SETS.get(choice, [choice])):
        try:
            problem = WORKLOADS[name].build(arguments.seed)
        except FileNotFoundError as error:
            print(f"{name}: skipped, since {error.filename} is absent", file=sys.stderr)
            continue
        cache = arguments.cache / f"{name.replace('/', '-')}.{arguments.seed}.pickle"
        with tempfile.TemporaryDirectory() as folder:
            row = rows[name] = Race(problem, workers, Path(folder)).run(arguments.only, cache)
        print(" | ".join(filter(None, report.summary_cells(name, row))), file=sys.stderr)
        if arguments.profile and row.pauca:
            phases = (f"{phase} {report.milliseconds(s)}" for phase, s in row.pauca.profile.items())
            print("  ms:", ", ".join(phases), file=sys.stderr)
    return rows


def describe_run(arguments: argparse.Namespace) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {CONTENDERS[name].version()}" for name in arguments.only)
    processor = models[0] if models else os.uname().machine
    return f"{processor}, {THREADS} threads, seed {arguments.seed}; {versions}."


def main() -> None:
    arguments = parse_arguments()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    set_threads()
    with contextlib.ExitStack() as stack:
        workers = {n: stack.enter_context(contextlib.closing(Worker(n))) for n in CONTENDERS}
        rows = race_all(arguments, workers)
    peers = [name for name in arguments.only if name != "pauca"]
    sections = report.tables(rows, peers)
    print(*sections.values(), sep="\n\n")
    if arguments.write:
        sections |= {"workloads": report.workload_table(), "run": describe_run(arguments)}
        report.rewrite(ROOT / "docs" / "performance.md", sections)
        report.plot(rows, peers, ROOT / "docs" / "performance.png")


if __name__ == "__main__":
    main()
