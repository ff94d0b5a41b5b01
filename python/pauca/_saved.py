"""Opens the models that the command line saves."""

from __future__ import annotations

import math
import os
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, MatrixLike
from ._document import Members, open_document
from ._feedback import warn_saved_unconverged
from ._options import refusal
from ._recipes import Recipes, Source, Variable

_COLUMNS_END = 2**31


def load(path: str | os.PathLike[str]) -> SavedModel:
    """Open a file that a command such as ``pauca lasso`` wrote with ``-o``.

    The file holds only data: nothing in it is run. One that is damaged, or of a later format
    version, is a ``ValueError``.
    """
    document = open_document(path)
    model = SavedModel(document)
    if document.items.get("converged") is False:
        warn_saved_unconverged(document.path)
    return model


class SavedModel:
    """What :func:`load` returns.

    X may be a data frame or a dict of columns, which are then found by name. An array or a sparse
    matrix has the fit's predictors in their order, or every column of its file. Text columns are
    given as text, and encoded as they were for the fit.

    Attributes
    ----------
    info : dict
        The whole file, with members such as ``"command"``, ``"alpha"`` and ``"gap"``.
    coef : dict
        Of a regression: the non-zero coefficients, by the names of their variables.
    coef_ : ndarray of shape (n_predictors,)
        The same with the zeros, if the model uses no text column.
    intercept_ : float
        Of a regression.
    classes_ : ndarray
        Of an FDA, or of a regression on a target with two values.
    """

    def __init__(self, document: Members) -> None:
        self.info, self._path = document.items, document.path
        loss = document.take("loss", str)
        if loss not in ("squared", "rayleigh"):
            raise ValueError(
                f"{self._path} has the loss {loss!r}, which this pauca does not know; "
                "use a later one"
            )
        self._regression = loss == "squared"
        self._discriminants: _Functions | None = None
        recipes = _read_recipes(document.part("input"))
        if self._regression:
            self._read_regression(document, recipes)
        else:
            self._read_components(document, recipes)

    def __repr__(self) -> str:
        count = len(self._views["x"].weights)
        return f"<pauca.SavedModel from {self._path!r}: {count} variable{'s' * (count != 1)}>"

    @property
    def coef_(self) -> Floats:
        recipes, weights = self._views["x"].recipes, self._views["x"].weights
        if not self._regression:
            raise AttributeError("Only a regression has coef_; info['scores'] has these weights")
        if any(source.levels for source in recipes.sources):
            raise AttributeError("A text column has several coefficients, so use coef, by name")
        coef = np.zeros(recipes.predictors)
        places = [source.predictor for source in recipes.sources for _ in source.variables]
        np.add.at(coef, places, weights[:, 0])
        return coef

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return a regression's values, or the classes of an FDA."""
        return self._views["x"].at(X)[:, 0] if self._regression else self.classify(X)

    def classify(self, X: MatrixLike) -> NDArray[Any]:
        """Return the classes of an FDA, or for a two-class target the nearer of its values."""
        if not hasattr(self, "classes_"):
            method = "predict" if self._regression else "transform"
            raise TypeError(f"The model in {self._path} has no classes; call {method}")
        if self._discriminants is None:
            return self.classes_[(self.predict(X) > self._threshold).astype(np.intp)]
        return np.asarray(self.classes_[self._discriminants.at(X).argmax(axis=1)])

    def transform(self, X: MatrixLike, view: str = "x") -> Floats:
        """Return the scores of a PCA, FDA or CCA. With ``view="y"``, X is like a CCA's second
        table."""
        if self._regression:
            raise TypeError(f"The model in {self._path} has no scores; call predict")
        if view not in self._views:
            raise refusal("view", " or ".join(map(repr, self._views)), view)
        return self._views[view].at(X)

    def _read_regression(self, document: Members, recipes: Recipes) -> None:
        self._views = {"x": _Functions(recipes, [document])}
        self.coef: dict[str, float] = document.take("coef", dict)
        self.intercept_ = document.number("intercept")
        if document.has("classes"):
            pair = [document.part("classes").part(key) for key in ("low", "high")]
            self._threshold = sum(one.number("value") / 2 for one in pair)
            self.classes_: NDArray[Any] = np.array(
                [
                    one.take("label", str) if one.has("label") else one.number("value")
                    for one in pair
                ]
            )

    def _read_components(self, document: Members, recipes: Recipes) -> None:
        self._views = {"x": _Functions(recipes, _some(document, "scores"))}
        if document.has("y_input"):
            second = _read_recipes(document.part("y_input"))
            self._views["y"] = _Functions(second, _some(document, "y_scores"))
        if document.has("discriminants"):
            discriminants = _some(document, "discriminants")
            self._discriminants = _Functions(recipes, discriminants)
            self.classes_ = _as_labels([one.take("name", str) for one in discriminants])


class _Functions:
    """Linear functions of a model's variables."""

    def __init__(self, recipes: Recipes, functions: list[Members]) -> None:
        places = {variable.name: k for k, variable in enumerate(recipes.variables())}
        self.recipes, self.weights = recipes, np.zeros((len(places), len(functions)))
        self.intercepts = np.array([function.number("intercept") for function in functions])
        for t, function in enumerate(functions):
            coef = function.part("coef")
            for name in coef.items:
                if name not in places:
                    raise coef.refusal(name, "among the variables of the input")
                self.weights[places[name], t] = coef.number(name)

    def at(self, X: MatrixLike) -> Floats:
        values: Floats = self.recipes.multiply(X, self.weights) + self.intercepts
        return values


def _some(document: Members, key: str) -> list[Members]:
    if parts := document.parts(key):
        return parts
    raise document.refusal(key, "a list that is not empty")


def _as_labels(names: list[str]) -> NDArray[Any]:
    """Integers if that loses nothing, so that they compare equal to a data frame's."""
    digits = [name.removeprefix("-") for name in names]
    if all(text.isascii() and text.isdigit() and len(text) < 16 for text in digits):
        numbers = [int(name) for name in names]
        if list(map(str, numbers)) == names:
            return np.array(numbers)
    return np.array(names)


def _read_recipes(members: Members) -> Recipes:
    columns = members.whole("columns", _COLUMNS_END)
    predictors = members.whole("predictors", columns + 1)
    target = members.whole("target", columns) if members.has("target") else None
    sources = [_read_source(source, columns, predictors) for source in members.parts("sources")]
    named, from_libsvm = members.take("named", bool), members.has("first_index")
    recipes = Recipes(named, columns, predictors, target, from_libsvm, sources)
    for name, count in Counter(variable.name for variable in recipes.variables()).items():
        if count > 1:
            raise members.refusal(name, "the name of only one variable")
    return recipes


def _read_source(source: Members, columns: int, predictors: int) -> Source:
    levels = source.list_of("levels", str) if source.has("levels") else []
    variables = [
        Variable(
            variable.take("name", str),
            variable.whole("level", len(levels)) if source.has("levels") else 0,
            variable.number("fill") if variable.has("fill") else math.nan,
        )
        for variable in source.parts("variables")
    ]
    position, predictor = source.whole("position", columns), source.whole("predictor", predictors)
    return Source(source.take("name", str), position, predictor, levels, variables)
