"""Makes a saved model's variables from new data, by the rules of the command line's reader."""

from __future__ import annotations

import contextlib
import difflib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ._arrays import Floats, MatrixLike

_MISSING_WORDS = {"", "na", "n/a", "#n/a", "<na>", "null", "?", ".", "nan"}
_MISSING, _UNKNOWN = -1, -2
_WHOLE_NUMBER = re.compile(r"\+\d{1,15}(?:[.,]0*)?|-?\d{1,15}[.,]0*")


class Variable(NamedTuple):
    name: str
    level: int  # the one of a text column for which it is 1
    fill: float  # NaN if a missing value is an error


class Source(NamedTuple):
    """A column of the fit's file, and the variables that it gave."""

    name: str
    position: int
    predictor: int
    levels: list[str]  # empty for a column of numbers
    variables: list[Variable]


_Fetch: TypeAlias = Callable[[Source], Any]


@dataclass
class Recipes:
    """The member "input" of a model file."""

    named: bool
    columns: int
    predictors: int
    target: int | None
    from_libsvm: bool
    sources: list[Source]

    def variables(self) -> list[Variable]:
        return [variable for source in self.sources for variable in source.variables]

    def multiply(self, X: MatrixLike, weights: Floats) -> Floats:
        """The variables times a matrix with a row for each. One column is held at a time."""
        rows, fetch = self._open(X)
        product = np.zeros((weights.shape[1], rows))
        columns = (values for source in self.sources for values in _encode(source, fetch(source)))
        for values, row in zip(columns, weights, strict=True):
            for k in np.flatnonzero(row):
                product[k] += row[k] * values
        return product.T

    def _open(self, X: MatrixLike) -> tuple[int, _Fetch]:
        """The number of rows, and how to get a column."""
        labels = _labels_of(X)
        if labels is not None:
            # Integers are names too, such as genes or years, unless they only count the columns.
            counting = labels == list(range(len(labels)))
            names = set(map(str, labels))
            by_name = self.named and (not counting or all(s.name in names for s in self.sources))
            find = _finder(labels) if by_name else self._placer(len(labels))
            if hasattr(X, "iloc"):  # whose labels may repeat
                return len(X), lambda source: X.iloc[:, find(source)]
            if any(np.isscalar(X[label]) for label in labels):
                raise ValueError("X must hold a column under each name; put one value in a list")
            lengths = {len(X[label]) for label in labels}
            if len(lengths) != 1:
                raise ValueError(f"X must have columns of one length, not {sorted(lengths)}")
            return lengths.pop(), lambda source: X[labels[find(source)]]
        matrix: Any = X if issparse(X) or isinstance(X, np.ndarray) else np.array(X, dtype=object)
        if matrix.ndim != 2:
            raise ValueError(f"X must have a row for each sample, but its shape is {matrix.shape}")
        rows, width = matrix.shape
        if not issparse(matrix):
            place = self._placer(width)
            return rows, lambda source: matrix[:, place(source)]
        # A LIBSVM file is as wide as its highest index happens to be.
        place = self._placer(
            self.columns if self.from_libsvm and width != self.predictors else width
        )
        by_columns = matrix.tocsc()

        def fetch(source: Source) -> Any:
            j = place(source)
            return by_columns[:, [j]].toarray() if j < width else np.zeros(rows)

        return rows, fetch

    def _placer(self, width: int) -> Callable[[Source], int]:
        target = self.target
        if width == self.predictors:
            return lambda source: source.predictor
        if width == self.columns:
            return lambda source: source.position
        if width == self.columns - 1 and target is not None:
            return lambda source: source.position - (source.position > target)
        raise ValueError(
            f"X has {width} columns, but the fit had {self.predictors} predictors among "
            f"{self.columns} columns"
            + ("; pass a data frame to match them by name" if self.named else "")
        )


def _labels_of(X: MatrixLike) -> list[Any] | None:
    if isinstance(X, Mapping) and not issparse(X):
        return list(X)
    if isinstance(X, np.ndarray):
        return list(X.dtype.names) if X.dtype.names else None
    labels = getattr(X, "column_names", None) if not hasattr(X, "iloc") else None  # Arrow's
    labels = getattr(X, "columns", None) if labels is None else labels
    return None if labels is None else list(labels)


class _Namesakes:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._places: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            self._places.setdefault(name.lower(), []).append(place)

    def find(self, name: str) -> list[int]:
        """Where the exact name stands, or else those that differ in letter case alone."""
        alike = self._places.get(name.lower(), [])
        return [place for place in alike if self._names[place] == name] or alike


def _finder(labels: Sequence[Any]) -> Callable[[Source], int]:
    names = [str(label).strip(" \t") for label in labels]
    namesakes = _Namesakes(names)

    def find(source: Source) -> int:
        found = namesakes.find(source.name)
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"X has {len(found)} columns that could be {source.name!r}")
        near = difflib.get_close_matches(source.name, names, 1, 0.75)
        hint = f"; should {near[0]!r} have that name?" if near else ""
        raise ValueError(f"X has no column {source.name!r}, which the model uses{hint}")

    return find


def _encode(source: Source, column: Any) -> Iterator[Floats]:
    if np.ma.is_masked(column):
        column = np.where(column.mask, None, column.data)
    cells = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if cells.size != len(cells):
        raise ValueError(f"X must have one value in each row of the column {source.name!r}")
    cells = cells.ravel()
    values = _level_numbers(source, cells) if source.levels else _numbers(source, cells)
    missing = values == _MISSING if source.levels else np.isnan(values)
    for variable in source.variables:
        if math.isnan(variable.fill) and missing.any():
            raise _refusal(source, int(missing.argmax()), "the value is missing")
        known = values == variable.level if source.levels else values
        yield np.where(missing, variable.fill, known)


def _refusal(source: Source, row: int, cause: str) -> ValueError:
    return ValueError(f"X, row {row}, column {source.name!r}: {cause}")


def _is_missing(cell: object) -> bool:
    return cell is None or _text_of(cell).lower() in _MISSING_WORDS


def _text_of(cell: object) -> str:
    return (cell.decode() if isinstance(cell, bytes) else str(cell)).strip(" \t")


def _numbers(source: Source, cells: NDArray[Any]) -> Floats:
    """NaN where they are missing."""
    if cells.dtype.kind in "fiub":
        values = cells.astype(np.float64)
    else:
        values = np.array([_number(source, row, cell) for row, cell in enumerate(cells)], float)
    infinite = np.isinf(values)
    if infinite.any():
        raise _refusal(source, int(infinite.argmax()), "the value is infinite")
    return values


def _number(source: Source, row: int, cell: Any) -> float:
    if isinstance(cell, Real) and not isinstance(cell, np.timedelta64):
        return float(cell)
    if _is_missing(cell):
        return math.nan
    try:
        return float(cell if isinstance(cell, np.bool_) else _text_of(cell))
    except ValueError:
        raise _refusal(source, row, f"{_text_of(cell)!r} is not a real number") from None


def _plain(text: str) -> str:
    return str(int(re.split("[.,]", text)[0])) if _WHOLE_NUMBER.fullmatch(text) else text


def _level_numbers(source: Source, cells: NDArray[Any]) -> NDArray[np.int64]:
    """A cell that is a number already has lost its spelling, so it matches by its value."""
    by_text = _Namesakes([_plain(level) for level in source.levels])
    by_value: dict[float, int] = {}
    for k, level in enumerate(source.levels):
        with contextlib.suppress(ValueError):
            value = float(level)
            by_value[value] = _UNKNOWN if value in by_value else k

    def match(cell: Any) -> int:
        places = [] if cell is None else by_text.find(_plain(_text_of(cell)))
        found = places[0] if len(places) == 1 else _UNKNOWN
        if found == _UNKNOWN and isinstance(cell, Real):
            found = by_value.get(float(cell), _UNKNOWN)
        return _MISSING if found == _UNKNOWN and _is_missing(cell) else found

    items = cells.tolist()
    matches = {cell: match(cell) for cell in set(items)}
    codes = np.fromiter(map(matches.__getitem__, items), np.int64, len(items))
    unknown = codes == _UNKNOWN
    if unknown.any():
        row = int(unknown.argmax())
        levels = ", ".join(map(repr, source.levels[:8])) + ", ..." * (len(source.levels) > 8)
        raise _refusal(source, row, f"{items[row]!r} is none of the fit's levels: {levels}")
    return codes
