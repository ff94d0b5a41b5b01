"""What :mod:`pauca.plot` draws, taken from each kind of model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._arrays import (
    Floats,
    MatrixLike,
    as_floats,
    as_matrix,
    as_path_response,
    feature_names,
    matrix_buffers,
)
from ._model import PenalisedModel, as_new_samples
from ._operator import Operator
from ._options import is_integer, pack_grid, refusal
from ._path import _expand
from ._saved import SavedModel

_PATH_POINTS = 60


def _saved_vectors(model: SavedModel) -> list[dict[str, float]]:
    return [function["coef"] for function in model.info.get("scores", [model.info])]


def _pick(vectors: Any, component: int) -> Any:
    if is_integer(component) and 0 <= component < len(vectors):
        return vectors[component]
    raise refusal("component", f"an integer from 0 to {len(vectors) - 1}", component)


def coefficients_of(model: Any, component: int) -> Floats:
    if isinstance(model, SavedModel):
        return np.fromiter(_pick(_saved_vectors(model), component).values(), np.float64)
    if isinstance(model, BaseEstimator):
        check_is_fitted(model)
    if hasattr(model, "x_weights_"):
        model = model.x_weights_.T
    held = (getattr(model, name) for name in ("components_", "coef_", "x") if hasattr(model, name))
    vectors = np.atleast_2d(as_floats(next(held, model), "model"))
    if vectors.ndim != 2:
        raise ValueError(f"model must hold vectors of coefficients, not the shape {vectors.shape}")
    return np.asarray(_pick(vectors, component))


def names_of(model: Any, X: MatrixLike | None, component: int = 0) -> Sequence[str] | None:
    if isinstance(model, SavedModel):
        return list(_pick(_saved_vectors(model), component))
    names = getattr(model, "feature_names_in_", None)
    if names is None and X is not None:
        names = feature_names(X)
    return None if names is None else list(names)


def columns_of(model: Any, X: MatrixLike | None, component: int) -> MatrixLike | None:
    """X with a column for each of `coefficients_of`."""
    if X is None or not isinstance(model, SavedModel):
        return X
    recipes = model._views["x"].recipes
    names = np.array([variable.name for variable in recipes.variables()], object)
    wanted = list(_pick(_saved_vectors(model), component))
    return recipes.multiply(X, np.equal.outer(names, wanted).astype(float)) if wanted else None


def spreads_of(
    X: MatrixLike | None, cols: int, chosen: NDArray[np.intp], sample_weight: ArrayLike | None
) -> Floats:
    """The chosen columns' standard deviations. A constant column has 1, as in a fit."""
    spreads = np.ones(len(chosen))
    if X is None:
        return spreads
    matrix = as_matrix(X)
    if matrix.shape[1] != cols:
        raise ValueError(f"X has {matrix.shape[1]} columns, but there are {cols} coefficients")
    matrix = matrix.tocsc() if issparse(matrix) else matrix
    weights = None if sample_weight is None else np.broadcast_to(sample_weight, matrix.shape[:1])
    for k, j in enumerate(chosen):
        if isinstance(matrix, Operator):
            column = matrix @ np.eye(1, cols, j)[0]
        else:
            column = matrix[:, [j]].toarray()[:, 0] if issparse(matrix) else matrix[:, j]
        deviations = column.astype(np.float64) - column[0]  # exactly 0 for a constant column
        deviations -= np.average(deviations, weights=weights)
        spreads[k] = np.sqrt(np.average(deviations**2, weights=weights)) or 1.0
    return spreads


def path_of(
    model: Any, X: MatrixLike | None, y: ArrayLike | None, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats, float | None] | None:
    """The penalties, the coefficients and the model's own penalty, if they can be had."""
    if isinstance(getattr(model, "coef_path_", None), np.ndarray):
        return model.alphas_, model.coef_path_, None
    if not isinstance(model, PenalisedModel) or X is None or y is None:
        return None
    matrix = as_new_samples(model, X)
    ratio = getattr(model, "l1_ratio_", getattr(model, "l1_ratio", 1.0))
    alpha = model.alpha_ if hasattr(model, "alpha_") else model.alpha
    options = model._options(matrix.shape, ratio, sample_weight, None)
    problem = matrix_buffers(matrix), as_path_response(y, matrix.shape[0]), options, None
    if hasattr(model, "alphas_"):
        alphas = model.alphas_
        if alphas.ndim == 2:
            alphas = alphas[np.flatnonzero(np.ravel(model.l1_ratio) == ratio)[0]]
    else:  # from the empty model, which ridge regression lacks, to a little beyond alpha
        largest = 1e3 * max(alpha, 1)
        if ratio > 0:
            largest = np.frombuffer(_native.lasso_path(problem, pack_grid(1, 1e-3))[0])[0]
        alphas = largest * np.geomspace(1, np.clip(alpha / largest / 1.5, 1e-6, 0.1), _PATH_POINTS)
    penalties, _, _, _, *columns = _native.lasso_path(problem, pack_grid(alphas, 1e-3))
    return np.frombuffer(penalties), _expand(matrix.shape[1], *columns), float(alpha)
