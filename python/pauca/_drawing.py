"""The look that the pictures of :mod:`pauca.plot` share."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Those of cli/report/chart.c.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#b8508a", "#b07d00"),
    *("#3f9bd0", "#6f4bb2", "#7a4a2b", "#5c7d00", "#30363d"),
)
GREY = "#bcc3cb"

_LONGEST_NAME = 24
_LINE_HEIGHT = 0.065  # as a share of the axes


def pyplot() -> ModuleType:
    try:
        import matplotlib.pyplot
    except ModuleNotFoundError as error:
        error.add_note("pauca.plot needs Matplotlib: pip install 'pauca[plot]'")
        raise
    return matplotlib.pyplot


def axes_for(ax: Axes | None) -> Axes:
    axes: Axes = pyplot().subplots(figsize=(7.5, 4), layout="constrained")[1] if ax is None else ax
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_text(name: object) -> str:
    """On one short line. It must be drawn with parse_math=False, or $ would start a formula."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def label_ends(ax: Axes, ends: Sequence[tuple[float, str]]) -> None:
    """Names the curves at their right-hand ends, moved apart where they would overlap."""
    low, high = ax.get_ylim()
    order = sorted(range(len(ends)), key=lambda k: ends[k][0])
    height = -_LINE_HEIGHT
    for place, k in enumerate(order):
        end, name = ends[k]
        ceiling = 1 - (len(order) - 1 - place) * _LINE_HEIGHT
        height = min(max((end - low) / (high - low), height + _LINE_HEIGHT), ceiling)
        ax.text(
            1.005,
            height,
            name,
            color=COLOURS[k],
            verticalalignment="center",
            transform=ax.transAxes,
            parse_math=False,
        )


def mark_penalty(ax: Axes, alpha: float) -> None:
    if alpha > 0 or ax.get_xscale() == "linear":
        ax.axvline(alpha, color=COLOURS[-1], linestyle=":", linewidth=1)
