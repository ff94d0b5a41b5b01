"""Presents the splitting results as Markdown tables."""

from bench.report import megabytes, milliseconds, small, table
from bench.splitting.race import Result, Row
from bench.splitting.workloads import CLASSIFICATION, CONVOLUTION, DENSE, WORKLOADS

Rows = dict[str, Row]

GROUPS = {
    "convolution": (CONVOLUTION, "SPORCO to 1e-3"),
    "admm": (DENSE, "SPORCO to 1e-6"),
    "classification": (CLASSIFICATION, "SPAMS"),
}


def _time(result: Result | None) -> str:
    if not result:
        return ""
    return result.run.failure.partition(":")[0] or milliseconds(result.run.seconds)


def _ratio(peer: Result | None, own: Result | None) -> str:
    if not peer or not own or peer.run.failure or own.run.failure:
        return ""
    return f"**{peer.run.seconds / own.run.seconds:.1f}**"


def _memory(result: Result | None) -> str:
    return megabytes(result.run.memory) if result and not result.run.failure else ""


def summary_cells(name: str, row: Row) -> list[str]:
    times = [_time(row.default), _ratio(row.peer, row.default)]
    times += [_time(row.matched), _ratio(row.peer, row.matched)]
    return [f"`{name}`", _time(row.peer), *times, _memory(row.default), _memory(row.peer)]


def _detail_cells(name: str, row: Row) -> list[str]:
    peer, default, matched = row.peer, row.default, row.matched
    cells = [f"{peer.setting} ({small(peer.excess)})" if peer else ""]
    cells += [f"{small(matched.setting.tol or 0)} ({small(matched.excess)})" if matched else ""]
    if not default or default.run.failure:
        return [f"`{name}`", *cells, ""]
    outcome = small(default.run.gap)
    if (right := default.run.fit.get("right")) is not None:
        outcome += f"; {right.sum()} of {len(right)} right"
    return [f"`{name}`", *cells, outcome]


def tables(rows: Rows) -> dict[str, str]:
    """By the name of their markers in the page."""
    sections = {}
    for title, (workloads, peer) in GROUPS.items():
        header = ["workload", f"{peer}, ms", "pauca, ms", "ratio", "pauca to the same, ms", "ratio"]
        header += ["pauca's memory, MB", "the peer's, MB"]
        if lines := [summary_cells(name, row) for name, row in rows.items() if name in workloads]:
            sections[title] = table(header, lines)
    header = ["workload", "the peer's quickest setting (excess)"]
    header += ["pauca's loosest accurate `tol` (excess)", "pauca's gap at its defaults"]
    sections["splitting-settings"] = table(header, (_detail_cells(*item) for item in rows.items()))
    return sections


def workload_table() -> str:
    lines = ([f"`{name}`", *workload.about] for name, workload in WORKLOADS.items())
    return table(["workload", "signal", "dictionary", "lambda"], lines)
