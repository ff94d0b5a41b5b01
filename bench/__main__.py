"""Times pauca beside its peers. docs/performance.md gives the method."""

import argparse
import os
import sys
import tempfile
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

from bench import floor, report, workloads
from bench.library import THREADS, Library
from bench.pursuit import report as pursuit_report
from bench.pursuit import workloads as pursuit_workloads
from bench.pursuit.contenders import CONTENDERS as PURSUIT_CONTENDERS
from bench.pursuit.latency import latency_table
from bench.pursuit.race import race
from bench.race import Race
from bench.splitting import race as splitting_race
from bench.splitting import report as splitting_report
from bench.splitting import workloads as splitting_workloads
from bench.splitting.contenders import CONTENDERS as SPLITTING_CONTENDERS
from bench.worker import CONTENDERS, Run, workers_for

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "performance.md"

SETS = {name: list(rows) for name, rows in workloads.SETS.items()}
SETS["pursuit"] = [*pursuit_workloads.WORKLOADS, "latency"]
SETS["splitting"] = list(splitting_workloads.WORKLOADS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    rows = [*SETS, *(name for members in SETS.values() for name in members)]
    add, names = parser.add_argument, list(CONTENDERS | PURSUIT_CONTENDERS | SPLITTING_CONTENDERS)
    add("--rows", nargs="+", choices=rows, default=SETS, metavar="ROW", help="of %(choices)s")
    add("--only", nargs="+", choices=names, default=names, metavar="NAME", help="of %(choices)s")
    add("--every-peer", action="store_true", help="also those known to be far behind on a row")
    add("--seed", type=int, default=0, help="of the synthetic data (default: %(default)s)")
    add("--profile", action="store_true", help="print pauca's time in each phase")
    add("--write", action="store_true", help="rewrite these rows' tables in docs/")
    add(
        "--cache",
        type=Path,
        default=ROOT / "build" / "bench-cache",
        help="the folder of remembered trials; delete it to search again",
    )
    add(
        "--latency-program",
        type=Path,
        default=ROOT / "build" / "release" / "bench" / "latency",
        help="the build of bench/pursuit/latency.c",
    )
    return parser.parse_args()


def chosen_rows(arguments: argparse.Namespace, among: Container[str]) -> list[str]:
    names = (name for choice in arguments.rows for name in SETS.get(choice, [choice]))
    return [name for name in names if name in among]


def set_threads() -> None:
    """For the workers, which inherit the environment."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would handicap the peers' BLAS
        os.environ.pop(name, None)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = str(THREADS)


def show_progress(arguments: argparse.Namespace, cells: list[str], pauca: Run | None) -> None:
    print(" | ".join(filter(None, cells)), file=sys.stderr)
    if arguments.profile and pauca:
        phases = (f"{phase} {report.milliseconds(s)}" for phase, s in pauca.profile.items())
        print("  ms:", ", ".join(phases), file=sys.stderr)


def describe_run(contenders: Mapping[str, Library], names: list[str], seed: int) -> str:
    versions = ", ".join(f"{name} {contenders[name].version()}" for name in names)
    return f"{report.processor()}, {THREADS} threads, seed {seed}; {versions}."


def problems(
    arguments: argparse.Namespace, chosen: list[str], among: Mapping[str, Any]
) -> Iterator[tuple[str, Any, Path, Path]]:
    """Each row's name and problem, a folder to save that in, and the file of its trials."""
    arguments.cache.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        try:
            problem = among[name].build(arguments.seed)
        except FileNotFoundError as error:
            print(f"{name}: skipped, since {error.filename} is absent", file=sys.stderr)
            continue
        cache = arguments.cache / f"{name.replace('/', '-')}.{arguments.seed}.pickle"
        with tempfile.TemporaryDirectory() as folder:
            yield name, problem, Path(folder), cache


def run_lasso(arguments: argparse.Namespace, chosen: list[str]) -> None:
    names = [name for name in CONTENDERS if name in arguments.only]
    rows = {}
    with workers_for(CONTENDERS) as workers:
        for name, problem, folder, cache in problems(arguments, chosen, workloads.WORKLOADS):
            near = [] if arguments.every_peer else workloads.WORKLOADS[name].peers.split()
            entrants = [n for n in names if n in ("pauca", *near) or not near]
            row = rows[name] = Race(problem, workers, folder).run(entrants, cache)
            show_progress(arguments, report.summary_cells(name, row), row.pauca)
    peers = [name for name in names if name != "pauca"]
    sections = report.tables(rows)
    print(*sections.values(), sep="\n\n", end="\n\n")
    if arguments.write:
        sections["workloads"] = report.workload_table()
        sections["run"] = describe_run(CONTENDERS, names, arguments.seed)
        bandwidth, peak = floor.rates()
        sections["rates"] = (
            f"NumPy read {bandwidth / 1e9:.0f} GB/s and multiplied at {peak / 1e9:.0f} GFLOP/s."
        )
        report.rewrite(PAGE, sections)
        report.plot(rows, peers, PAGE.with_suffix(".png"))


def run_pursuit(arguments: argparse.Namespace, chosen: list[str]) -> None:
    names = [name for name in PURSUIT_CONTENDERS if name in arguments.only]
    rows = {}
    with workers_for(PURSUIT_CONTENDERS) as workers:
        among = pursuit_workloads.WORKLOADS
        for name, task, folder, _ in problems(arguments, chosen_rows(arguments, among), among):
            row = rows[name] = race(task, names, workers, folder)
            show_progress(arguments, pursuit_report.summary_cells(name, row), row.get("pauca"))
    sections = pursuit_report.tables(rows, [name for name in names if name != "pauca"])
    if "latency" in chosen and "pauca" in names:
        sections["latency"] = latency_table(arguments.latency_program, arguments.seed)
    print(*sections.values(), sep="\n\n")
    if arguments.write:
        sections["pursuit-workloads"] = pursuit_report.workload_table()
        sections["pursuit-run"] = describe_run(PURSUIT_CONTENDERS, names, arguments.seed)
        report.rewrite(PAGE, sections)


def run_splitting(arguments: argparse.Namespace, chosen: list[str]) -> None:
    names = [name for name in SPLITTING_CONTENDERS if name in arguments.only]
    rows, among = {}, splitting_workloads.WORKLOADS
    for name, task, folder, cache in problems(arguments, chosen, among):
        entrants = [n for n in names if n == "pauca" or not among[name].alone]
        # New processes for each row, since these solvers leave large arrays in their caches.
        with workers_for(SPLITTING_CONTENDERS) as workers:
            row = rows[name] = splitting_race.Race(task, workers, folder, cache).run(entrants)
        own = row.default.run if row.default else None
        show_progress(arguments, splitting_report.summary_cells(name, row), own)
    sections = splitting_report.tables(rows)
    print(*sections.values(), sep="\n\n")
    if arguments.write:
        sections["splitting-workloads"] = splitting_report.workload_table()
        sections["splitting-run"] = describe_run(SPLITTING_CONTENDERS, names, arguments.seed)
        report.rewrite(PAGE.with_stem("performance-splitting"), sections)


def main() -> None:
    arguments = parse_arguments()
    set_threads()
    if chosen := chosen_rows(arguments, workloads.WORKLOADS):
        run_lasso(arguments, chosen)
    if chosen := chosen_rows(arguments, SETS["pursuit"]):
        run_pursuit(arguments, chosen)
    if chosen := chosen_rows(arguments, SETS["splitting"]):
        run_splitting(arguments, chosen)


if __name__ == "__main__":
    main()
