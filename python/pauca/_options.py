"""Checks the types of scalar arguments and packs them for the extension.

The library checks their ranges, except where Python spells an argument differently from C.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, as_floats, as_vector

DEFAULT_ALPHAS = 100
LARGEST_COUNT = 2**63 - 1

_DEVICES = {"cpu": _native.CPU, "cuda": _native.CUDA}
_MOST_THREADS = 2**31 - 1


class ParameterError(ValueError, TypeError):
    """An argument of the wrong kind. Like scikit-learn's, it is caught as either of its bases."""


def refusal(name: str, expected: str, value: object) -> ParameterError:
    return ParameterError(f"{name} must be {expected}, not {value!r}")


def as_real(value: Any, name: str) -> float:
    if isinstance(value, (float, Real)):  # the first is far quicker
        return float(value)
    raise refusal(name, "a real number", value)


def as_flag(value: Any, name: str) -> bool:
    if type(value) is bool or isinstance(value, np.bool_):
        return bool(value)
    raise refusal(name, "True or False", value)


def is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def as_non_negative(value: Any, name: str) -> float:
    real = as_real(value, name)
    if 0 <= real < math.inf:
        return real
    raise refusal(name, "finite and at least 0", value)


def as_positive(value: Any, name: str) -> float:
    real = as_real(value, name)
    if 0 < real < math.inf:
        return real
    raise refusal(name, "finite and above 0", value)


def as_string(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    raise refusal(name, "a string", value)


def as_choice(value: Any, name: str, choices: Mapping[str, int]) -> int:
    if isinstance(value, str) and value in choices:
        return choices[value]
    raise refusal(name, f"one of {', '.join(map(repr, choices))}", value)


def as_limit(value: Any, name: str) -> int:
    """The library takes 0 for no limit."""
    return 0 if value is None else _count(value, name, "a positive integer or None")


def as_atom_count(value: Any, name: str, atoms: int) -> int:
    if is_integer(value) and 0 < value <= atoms:
        return int(value)
    raise refusal(name, f"an integer from 1 to the number of atoms, {atoms}, or None", value)


def as_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 0
    if is_integer(n_jobs) and 0 < abs(n_jobs) <= _MOST_THREADS:
        return int(n_jobs)
    raise refusal("n_jobs", "a number of threads other than 0, or None", n_jobs)


def as_verbosity(verbose: Any) -> int:
    if verbose in (False, True) or is_integer(verbose):
        return max(int(verbose), 0)
    raise refusal("verbose", "an integer or a boolean", verbose)


def pack_hardware(n_jobs: int | None, device: str) -> _native.Hardware:
    return as_threads(n_jobs), as_choice(device, "device", _DEVICES)


def pack_options(
    shape: tuple[int, int],
    *,
    l1_ratio: float,
    fit_intercept: bool,
    standardize: bool,
    positive: bool,
    tol: float,
    max_iter: int | None,
    solver: str,
    sample_weight: ArrayLike | None,
    penalty_factor: ArrayLike | None,
    start: Floats | None,
    n_jobs: int | None,
    device: str,
) -> _native.Options:
    rows, cols = shape
    return (
        as_real(l1_ratio, "l1_ratio"),
        as_flag(fit_intercept, "fit_intercept"),
        as_flag(standardize, "standardize"),
        as_flag(positive, "positive"),
        as_real(tol, "tol"),
        as_limit(max_iter, "max_iter"),
        as_string(solver, "solver"),
        None if sample_weight is None else _weights(sample_weight, rows),
        None
        if penalty_factor is None
        else as_vector(penalty_factor, "penalty_factor", cols, "column"),
        start,
        pack_hardware(n_jobs, device),
    )


def pack_grid(alphas: Any, eps: float) -> _native.Grid:
    expected = "a positive integer or a non-empty sequence of penalties"
    eps = as_real(eps, "eps")
    if is_integer(alphas):
        return _count(alphas, "alphas", expected), None, eps
    penalties = as_floats(alphas, "alphas")
    if penalties.ndim != 1 or penalties.size == 0:
        raise refusal("alphas", expected, alphas)
    return penalties.size, penalties, eps


def _count(value: Any, name: str, expected: str) -> int:
    if is_integer(value) and value > 0:
        return min(int(value), LARGEST_COUNT)
    raise refusal(name, expected, value)


def _weights(sample_weight: ArrayLike, rows: int) -> Floats:
    weights = as_floats(sample_weight, "sample_weight")
    if weights.ndim == 0:
        return np.full(rows, weights)
    return as_vector(weights, "sample_weight", rows, "row")
