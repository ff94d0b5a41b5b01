"""What a fit tells its caller besides the result: progress and warnings."""

from __future__ import annotations

import inspect
import math
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from . import _native
from ._options import as_verbosity, refusal

# Takes the iteration, the objective, the duality gap and the seconds since the fit began.
Callback: TypeAlias = Callable[[int, float, float, float], object]


class GridEdgeWarning(UserWarning):
    """Cross-validation found its least error at an end of the grid of penalties."""


class EarlyEndWarning(ConvergenceWarning, RuntimeWarning):
    """A pursuit ended before what was asked of it. A filter for either base catches it."""


class _ProgressBar:
    """Redraws one line in a terminal or a notebook. A log gets a line for each tenth of the work,
    or above level 1 for each unit of it."""

    WIDTH = 20
    REDRAW_SECONDS = 0.1

    def __init__(self, level: int, unit: str) -> None:
        self.level, self.unit, self.stream = level, unit, sys.stderr
        self.in_place = self.stream.isatty() or type(self.stream).__module__.startswith("ipykernel")
        self.started = time.monotonic()
        self.total, self.step, self.drawn = 1, -1, 0

    def update(self, done: int, total: int, detail: str = "") -> None:
        self.total = max(total, 1)
        if self.in_place:
            step = int((time.monotonic() - self.started) / self.REDRAW_SECONDS)
        else:
            step = done if self.level > 1 else 10 * done // self.total
        if step != self.step and done < self.total:
            self.step = step
            self._draw(done, detail)

    def end(self, complete: bool) -> None:
        if complete:
            self._draw(self.total, "")
        if self.drawn:
            print(file=self.stream)

    def _draw(self, done: int, detail: str) -> None:
        bar = "=" * (self.WIDTH * done // self.total)
        line = (
            f"pauca: [{bar:{self.WIDTH}}] {self.unit} {done} of {self.total} "
            f"after {time.monotonic() - self.started:.1f} s{detail}"
        )
        if self.in_place:
            line = line.ljust(self.drawn)[: shutil.get_terminal_size().columns - 1]
            self.drawn = len(line)
            print("\r" + line, end="", file=self.stream, flush=True)
        else:
            print(line, file=self.stream, flush=True)


def progress(
    verbose: int, unit: str, callback: Callback | None = None
) -> AbstractContextManager[_native.Observer | None]:
    """The observer for a call of the library, which counts its work in the given unit."""
    if verbose is False and callback is None:  # a generator's cost would show in a small fit
        return nullcontext()
    return _observed(verbose, unit, callback)


@contextmanager
def _observed(
    verbose: int, unit: str, callback: Callback | None
) -> Iterator[_native.Observer | None]:
    if callback is not None and not callable(callback):
        raise refusal("callback", "callable or None", callback)
    level = as_verbosity(verbose)
    bar = _ProgressBar(level, unit) if level else None
    detail = ""

    def observe(
        done: int, total: int, iteration: int, objective: float, gap: float, seconds: float
    ) -> None:
        nonlocal detail
        if bar is not None:
            if total <= 1 and not math.isnan(gap):  # such a bar never moves, but the gap does
                detail = f", gap {gap:.0e}"
            bar.update(done, total, detail)
        if callback is not None and not math.isnan(gap):
            callback(iteration, objective, gap, seconds)

    complete = False
    try:
        yield None if bar is None and callback is None else observe
        complete = True
    finally:
        if bar is not None:
            bar.end(complete)


def print_knots(verbose: int, alphas: NDArray[Any], sizes: NDArray[Any]) -> None:
    """Prints the last knot of a path, or above level 1 all of them."""
    shown = len(alphas) if verbose > 1 else verbose
    for k in range(len(alphas) - shown, len(alphas)):
        print(f"pauca: {sizes[k]} non-zeros at alpha={alphas[k]:.6g}", file=sys.stderr)


def warn_early_end(
    causes: dict[str, NDArray[np.bool_]], sizes: NDArray[Any], residuals: NDArray[Any]
) -> None:
    """Each cause comes with a mask of the signals whose pursuit it ended."""
    sentences = []
    for cause, ended in causes.items():
        if ended.any():
            first, count = ended.argmax(), np.count_nonzero(ended)
            which = "The pursuit" if ended.size == 1 else f"{count} of {ended.size} pursuits"
            example = "It" if ended.size == 1 else f"That of signal {first}"
            sentences.append(
                f"{which} ended early: {cause}. {example} has {sizes[first]} non-zeros and a "
                f"residual norm of {residuals[first]:.6g}."
            )
    if sentences:
        _warn(" ".join(sentences), EarlyEndWarning)


def warn_unconverged(stopped: int, fits: int, gap: float, tol: float, max_iter: int | None) -> None:
    which = "The fit" if fits == 1 else f"{stopped} of {fits} fits"
    bound = "of" if stopped == 1 else "of up to"
    remedy = (
        "Raise tol or alpha, or remove nearly dependent columns."
        if max_iter is None
        else f"Raise max_iter={max_iter} or set it to None, or raise tol."
    )
    _warn(
        f"{which} did not converge, stopping at a duality gap {bound} {gap:.3g}, which is more "
        f"than tol={tol:g} times the objective. {remedy}",
        ConvergenceWarning,
    )


def review_batch(
    reports: _native.ReportColumns, tol: float, max_iter: int | None
) -> dict[str, NDArray[Any]]:
    """The reports by the names that results give them. Warns, once, about any that are unmet."""
    objective, gap, n_iter, converged = map(np.frombuffer, reports, ("d", "d", "i8", "?"))
    unmet = gap[~converged]
    if unmet.size:
        warn_unconverged(unmet.size, gap.size, unmet.max(), tol, max_iter)
    return {"objective": objective, "gap": gap, "n_iter": n_iter, "converged": converged}


def warn_grid_edge(smallest: float, largest: float) -> None:
    _warn(
        f"The least cross-validation error lies at an end of the grid, which runs from "
        f"alpha={largest:.3g} to {smallest:.3g}, so a penalty beyond it may predict better. "
        "Lower eps, or pass a wider range of alphas.",
        GridEdgeWarning,
    )


def warn_saved_unconverged(path: str) -> None:
    _warn(f"The fit that made {path} did not converge.", ConvergenceWarning)


def _warn(message: str, category: type[Warning]) -> None:
    """Warns at the nearest line outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
