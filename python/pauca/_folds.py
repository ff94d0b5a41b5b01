"""Turns the `cv` argument into folds for the library."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import process_routing

from . import _native
from ._arrays import Floats, MatrixLike
from ._operator import Operator
from ._options import is_integer
from ._sharded import Part

DEFAULT_FOLDS = 5


def pack_folds(
    estimator: Any, X: MatrixLike, y: Floats, sample_weight: object, params: dict[str, Any]
) -> _native.Folds:
    """The folds of estimator.cv. params is the metadata that was passed to its fit."""
    rows = X.whole_shape[0] if isinstance(X, Part) else X.shape[0]
    cv = DEFAULT_FOLDS if estimator.cv is None else estimator.cv
    # Routing looks at estimator.cv too, so a generator of splits has to be read before it.
    splitter = None if is_integer(cv) else check_cv(cv)
    metadata = _route(estimator, sample_weight, params)
    if isinstance(X, Part):  # a splitter sees, and counts in, the rows of the whole
        metadata = X.all_rows(y=None if splitter is None else y, **metadata)
        y = metadata.pop("y")
    if splitter is None:
        if not 2 <= cv <= rows:
            raise ValueError(f"cv must lie between 2 and n_samples={rows}, not {cv}")
        return int(cv), None, None

    every_row = np.arange(rows, dtype=np.int64)
    training, testing = [], []
    # These have no rows to show, and splitters only count them.
    shown = every_row[:, None] if isinstance(X, Operator | Part) else X
    for train, test in splitter.split(shown, y, **metadata):
        training.append(_select(every_row, train))
        testing.append(_select(every_row, test))
    if not training:
        raise ValueError("cv gave no splits. If it is a generator, an earlier fit has used it up")
    folds = len(training), _concatenate(training), _concatenate(testing)
    if not isinstance(X, Part):
        return folds
    # An unseeded splitter would deal each rank other folds.
    first = X.ranks.gather(folds if X.ranks.rank == 0 and _is_unseeded(splitter) else None)[0]
    return first or folds


def _is_unseeded(splitter: Any) -> bool:
    return not is_integer(getattr(splitter, "random_state", 0))


def _route(estimator: Any, sample_weight: object, params: dict[str, Any]) -> dict[str, Any]:
    """The metadata that the splitter asks for."""
    if get_config()["enable_metadata_routing"]:
        routed = process_routing(estimator, "fit", sample_weight=sample_weight, **params)
        return dict(routed.splitter.split)
    if params:
        raise ValueError(
            f"fit can pass {', '.join(params)} to the splitter only after "
            "sklearn.set_config(enable_metadata_routing=True)"
        )
    return {}


def _select(every_row: NDArray[np.int64], selection: Any) -> NDArray[np.int64]:
    """Indexing gives masks and negative indices the meaning that they have in X[selection]."""
    try:
        return np.ravel(every_row[selection,])
    except IndexError as error:
        raise ValueError(f"cv gave a split that does not select rows of X: {error}") from error


def _concatenate(lists: list[NDArray[np.int64]]) -> _native.RowLists:
    return np.cumsum([0, *map(len, lists)], dtype=np.int64), np.concatenate(lists)
