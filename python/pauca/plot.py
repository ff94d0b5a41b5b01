"""The pictures of the command line's report, drawn with Matplotlib: ``pip install 'pauca[plot]'``.

:func:`report` draws all that suit a model. The others draw one each, in `ax` or a new figure, and
return its axes. Columns come in all units, so given X they show effects: each coefficient times
its column's standard deviation.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, MatrixLike, as_floats
from ._drawing import COLOURS, GREY, as_text, axes_for, label_ends, mark_penalty, pyplot
from ._eig import SparseEigResult
from ._pictured import coefficients_of, columns_of, names_of, path_of, spreads_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["against_k", "cross_validation", "path", "report", "variables"]

_MOST_CURVES = 150


def report(
    model: Any,
    X: MatrixLike | None = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Figure:
    """Draw a fitted model's variables, its cross-validation curve if it has one, and its path.

    The path of a Lasso or an elastic net is computed again, so it needs the data of the fit.
    """
    names = names_of(model, X)
    panels: list[Callable[..., Axes]] = [partial(variables, model, X, sample_weight=sample_weight)]
    if hasattr(model, "mse_path_"):
        panels.append(partial(cross_validation, model))
    if (found := path_of(model, X, y, sample_weight)) is not None:
        alphas, coefs, alpha = found
        options: dict[str, Any] = {"names": names, "mark": alpha, "sample_weight": sample_weight}
        panels.append(partial(path, alphas, coefs, X, **options))
    figure: Figure = pyplot().figure(figsize=(7.5, 3.3 * len(panels)), layout="constrained")
    for place, panel in enumerate(panels, 1):
        panel(ax=figure.add_subplot(len(panels), 1, place))
    return figure


def variables(
    model: Any,
    X: MatrixLike | None = None,
    *,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    component: int = 0,
    most: int = 25,
    ax: Axes | None = None,
) -> Axes:
    """Draw the `most` largest non-zeros as bars.

    `model` is a fitted estimator, a loaded model, a result with an ``x``, or a vector. `component`
    picks one of several responses or components.
    """
    coef = coefficients_of(model, component)
    chosen = np.flatnonzero(coef)
    columns = columns_of(model, X, component)
    values = coef[chosen] * spreads_of(columns, len(coef), chosen, sample_weight)
    order = np.argsort(-abs(values), kind="stable")[:most]
    labels = _labels(names_of(model, X, component) if names is None else names, len(coef))

    ax = axes_for(ax)
    colours = [COLOURS[int(value < 0)] for value in values[order]]
    ax.barh(range(len(order)), values[order], color=colours, height=0.7)
    ax.set_yticks(range(len(order)), [labels(j) for j in chosen[order]], parse_math=False)
    ax.set_ylim(max(len(order), 1) - 0.5, -0.5)
    ax.axvline(0, color=GREY, linewidth=0.8)
    shown = f"The largest {most} of {len(chosen)}" if len(chosen) > most else "Chosen"
    ax.set_title(f"{shown} variables", loc="left")
    ax.set_xlabel("coefficient" if X is None else "effect")
    return ax


def path(
    alphas: ArrayLike,
    coefs: ArrayLike,
    X: MatrixLike | None = None,
    *,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    mark: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the results of ``lasso_path``, ``enet_path`` or ``lars_path``, with a line at `mark`.

    A path that reaches 0 gets a linear axis. The 150 largest variables are drawn, and ten named.
    """
    penalties, table = as_floats(alphas, "alphas"), as_floats(coefs, "coefs")
    if penalties.ndim != 1 or table.shape[1:] != penalties.shape or not penalties.size:
        raise ValueError(
            "coefs must have a column for each of alphas, but their shapes are "
            f"{table.shape} and {penalties.shape}"
        )
    entered = np.flatnonzero(table.any(axis=1))
    curves = table[entered] * spreads_of(X, len(table), entered, sample_weight)[:, None]
    at = -1 if mark is None else abs(penalties - mark).argmin()
    order = np.lexsort((-abs(curves).max(axis=1), -abs(curves[:, at])))[:_MOST_CURVES]
    labels = _labels(names_of(None, X) if names is None else names, len(table))

    ax = axes_for(ax)
    for place, k in enumerate(order):
        style: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "zorder": 1}
        if place < len(COLOURS):
            style = {"color": COLOURS[place], "linewidth": 1.5}
        ax.plot(penalties, curves[k], label=labels(entered[k]), **style)
    _falling_penalties(ax, penalties)
    label_ends(ax, [(curves[k, -1], labels(entered[k])) for k in order[: len(COLOURS)]])
    if mark is not None:
        mark_penalty(ax, mark)
    ax.set_title("Path", loc="left")
    ax.set_ylabel("coefficient" if X is None else "effect")
    return ax


def cross_validation(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the error of a ``LassoCV`` or an ``ElasticNetCV``, with a band of one standard error."""
    if not hasattr(model, "mse_path_"):
        raise TypeError(f"model must be a fitted LassoCV or ElasticNetCV, not {model!r}")
    ratios = np.atleast_1d(getattr(model, "l1_ratio", 1.0))
    grids = np.broadcast_to(model.alphas_, (len(ratios), model.alphas_.shape[-1]))
    errors = model.mse_path_.reshape(*grids.shape, -1)

    ax = axes_for(ax)
    for k, (ratio, alphas, folds) in enumerate(zip(ratios, grids, errors, strict=True)):
        used = folds[:, ~np.isnan(folds).all(axis=0)]
        mean, count = used.mean(axis=1), used.shape[1]
        band = used.std(axis=1) / np.sqrt(max(count - 1, 1))
        colour = COLOURS[k % len(COLOURS)]
        ax.fill_between(alphas, mean - band, mean + band, color=colour, alpha=0.16, linewidth=0)
        ax.plot(alphas, mean, ".-", color=colour, markersize=4, label=f"l1 ratio {ratio:g}")
    if len(ratios) > 1:
        ax.legend(frameon=False)
    _falling_penalties(ax, grids)
    mark_penalty(ax, model.alpha_)
    ax.set_title("Cross-validation", loc="left")
    ax.set_ylabel("mean squared error")
    return ax


def against_k(
    results: Sequence[SparseEigResult], *, bounds: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw the values of a sweep against their numbers of non-zeros, with their `bounds`.

    `results` come from ``sparse_eig`` with a list of counts, or from an estimator's ``sweep``. The
    bounds of ``sparse_eig`` are computed when first asked for, which can take longer than it did.
    """
    ordered = sorted(results, key=lambda result: len(result.support))
    counts = [len(result.support) for result in ordered]
    ax = axes_for(ax)
    ax.plot(counts, [result.value for result in ordered], "o-", color=COLOURS[0], label="value")
    if bounds and not all(result.optimal for result in ordered):
        ax.plot(counts, [result.bound for result in ordered], "--", color=COLOURS[1], label="bound")
        ax.legend(frameon=False)
    ax.locator_params(axis="x", integer=True)
    ax.set_title("Curve against k", loc="left")
    ax.set(xlabel="k, the number of non-zeros", ylabel="value")
    return ax


def _labels(names: Sequence[str] | None, count: int) -> Callable[[int], str]:
    if names is None:
        return lambda j: f"x{j}"
    if len(names) != count:
        raise ValueError(f"names must have {count} items, one for each variable, not {len(names)}")
    listed = list(names)
    return lambda j: as_text(listed[j])


def _falling_penalties(ax: Axes, alphas: Floats) -> None:
    ax.set_xscale("log" if alphas.min() > 0 else "linear")
    ax.xaxis.set_inverted(True)
    ax.margins(x=0.015)
    ax.set_xlabel("alpha")
