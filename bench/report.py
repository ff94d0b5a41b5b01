"""Presents the results as Markdown tables and a plot."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

from bench.race import Result, Row
from bench.workloads import SETS, WORKLOADS

Rows = dict[str, Row]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:.0f}"


def small(value: float) -> str:
    return f"{value:.0e}".replace("e-0", "e-") if value >= 1e-15 else "<1e-15"


def processor() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(models[0]) if models else os.uname().machine


def quickest(results: dict[str, Result]) -> tuple[str, Result] | None:
    finished = [item for item in results.items() if not item[1].run.failure]
    return min(finished, key=lambda item: item[1].run.seconds, default=None)


def fastest_accurate(row: Row) -> tuple[str, Result] | None:
    return quickest({name: result for name, result in row.tuned.items() if result.accurate})


def ratio(row: Row) -> float | None:
    """None unless both pauca and a peer were accurate."""
    peer = fastest_accurate(row)
    if not peer or not row.pauca or not row.pauca_accurate:
        return None
    return peer[1].run.seconds / row.pauca.seconds


def table_line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    return "\n".join(map(table_line, [header, ["---"] * len(header), *lines]))


def _with_excess(result: Result) -> str:
    return f"{milliseconds(result.run.seconds)} ({small(result.excess)})"


def summary_cells(name: str, row: Row) -> list[str]:
    peer, default, factor = fastest_accurate(row), quickest(row.default), ratio(row)
    run = row.pauca
    time, in_c, floor, gap, memory = run.failure if run else "", "", "", "", ""
    if run and not run.failure:
        time, gap, memory = milliseconds(run.seconds), small(run.gap), megabytes(run.memory)
        in_c = milliseconds(run.seconds * run.fit["in C"])
        floor = f"{milliseconds(row.floor)} ({run.seconds / row.floor:.0f}x)"
    return [
        f"`{name}`",
        time,
        in_c,
        f"{peer[0]} {milliseconds(peer[1].run.seconds)}" if peer else "",
        f"**{factor:.1f}**" if factor else "",
        f"{default[0]} {_with_excess(default[1])}" if default else "",
        floor,
        gap,
        memory,
    ]


def _summary(rows: Rows) -> str:
    header = ["workload", "pauca, ms", "from C", "fastest peer to 1e-6, ms", "ratio"]
    header += ["quickest default, ms (excess)", "floor, ms", "gap", "memory, MB"]
    text = table(header, (summary_cells(name, row) for name, row in rows.items()))
    if ratios := [factor for row in rows.values() if (factor := ratio(row))]:
        text += f"\n\nGeometric mean of the {len(ratios)} ratios: **{geometric_mean(ratios):.1f}**."
    return text


def _describe(name: str) -> list[str]:
    workload = WORKLOADS[name]
    job = [f"{'path to ' if workload.path else ''}alpha_max/{workload.divisor}"]
    job += [f"l1_ratio {workload.l1_ratio}"] * (workload.l1_ratio < 1)
    job += ["intercept"] * workload.intercept + ["weights"] * workload.weighted
    job += ["non-negative"] * workload.positive + ["penalty factors"] * workload.factors
    job += [f"{workload.responses} responses"] * (workload.responses > 1)
    job += ["data frame"] * workload.in_frame
    job += [f"{workload.folds} folds"] * (workload.folds > 0)
    return [f"`{name}`", workload.about, ", ".join(job), ", ".join(workload.peers.split()) or "all"]


def tables(rows: Rows) -> dict[str, str]:
    """By the name of their markers in the page."""
    sections = {}
    for title, workloads in SETS.items():
        if chosen := {name: row for name, row in rows.items() if name in workloads}:
            sections[title] = _summary(chosen)
    return sections


def workload_table() -> str:
    return table(["workload", "X", "job", "peers"], map(_describe, WORKLOADS))


def rewrite(page: Path, sections: dict[str, str]) -> None:
    text = page.read_text()
    for name, content in sections.items():
        start, end = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
        if not (old := re.search(f"{start}.*{end}", text, re.DOTALL)):
            raise ValueError(f"{page} lacks the markers {start} and {end}")
        text = text.replace(old[0], f"{start}\n{content}\n{end}")
    page.write_text(text)


def plot(rows: Rows, peers: list[str], path: Path) -> None:
    """Each accurate peer's time as a multiple of pauca's."""
    from matplotlib.figure import Figure

    times = {name: row.pauca.seconds for name, row in rows.items() if row.pauca and ratio(row)}
    figure = Figure(figsize=(8, 1.4 + 0.27 * len(times)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="black", label="pauca")
    for peer, marker in zip(peers, "osD^vP", strict=False):
        points = [
            (result.run.seconds / seconds, place)
            for place, (name, seconds) in enumerate(times.items())
            if (result := rows[name].tuned.get(peer)) and result.accurate
        ]
        axes.scatter([x for x, _ in points], [y for _, y in points], marker=marker, label=peer)
    axes.set_yticks(range(len(times)), list(times))
    axes.set_ylim(len(times) - 0.5, -0.5)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("time to come within 1e-6 of the optimum, as a multiple of pauca's")
    axes.grid(alpha=0.3)
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper center", ncols=len(peers) + 1, frameon=False, columnspacing=1)
    figure.savefig(path, dpi=110)
