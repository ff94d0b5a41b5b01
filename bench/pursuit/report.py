"""Presents the pursuit results as Markdown tables."""

from bench.pursuit.race import Row
from bench.pursuit.workloads import MAIN, OTHER, WORKLOADS
from bench.report import megabytes, milliseconds, table
from bench.worker import Run

Rows = dict[str, Row]

REFERENCE = "SPAMS"  # the one peer that takes every row


def _fit(name: str, row: Row) -> str:
    """Each measure over the reference's on the same signals, or its mean without a reference."""
    reference, parts = row.get(REFERENCE), []
    for measure, values in row[name].fit.items():
        if name == REFERENCE or not reference or reference.failure:
            parts.append(f"{measure} {values.mean():.7g}")
        else:
            parts.append(f"{values.sum() / reference.fit[measure][: len(values)].sum():.6f}")
    return ", ".join(parts)


def _time(run: Run) -> str:
    return run.failure.partition(":")[0] or milliseconds(run.seconds)


def summary_cells(name: str, row: Row) -> list[str]:
    times = {contender: run.seconds for contender, run in row.items() if not run.failure}
    own = times.pop("pauca", None)
    peer = min(times, key=lambda contender: times[contender], default=None)
    return [
        f"`{name}`",
        _time(row["pauca"]) if "pauca" in row else "",
        f"{peer} {_time(row[peer])}" if peer else "",
        f"**{times[peer] / own:.1f}**" if peer and own else "",
        _fit("pauca", row) if own else "",
        megabytes(row["pauca"].memory) if own else "",
    ]


def _peer_cell(peer: str, row: Row) -> str:
    return f"{_time(row[peer])} ({_fit(peer, row)})" if peer in row else ""


def tables(rows: Rows, peers: list[str]) -> dict[str, str]:
    """By the name of their markers in the page."""
    header = ["workload", "pauca, ms", "fastest peer, ms", "ratio", "pauca's fit"]
    sections = {}
    for title, workloads in (("pursuit-main", MAIN), ("pursuit-other", OTHER)):
        if lines := [summary_cells(name, row) for name, row in rows.items() if name in workloads]:
            sections[title] = table([*header, "pauca's memory, MB"], lines)
    if rows and peers:
        lines = [[f"`{name}`", *(_peer_cell(p, row) for p in peers)] for name, row in rows.items()]
        sections["pursuit-peers"] = table(["workload", *peers], lines)
    return sections


def workload_table() -> str:
    lines = ([f"`{name}`", *workload.about] for name, workload in WORKLOADS.items())
    return table(["workload", "values x atoms", "job", "signals"], lines)
