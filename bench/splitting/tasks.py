"""Three forms of |b - A x|^2 / 2 + penalty |x|_1, each with the products that judge a solution.

They work in double, with code that no contender shares.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import fft

from bench.search import TARGET
from bench.workloads import Array


@dataclass(frozen=True)
class Task:
    X: Array
    b: Array
    penalty: float

    target: ClassVar[float] = TARGET  # the excess that counts as accurate

    @property
    def rows(self) -> Array:
        """The signals, one in each row. Solutions are laid out likewise."""
        return self.b.reshape(1, -1)

    def forward(self, x: Array) -> Array:
        raise NotImplementedError

    def adjoint(self, residuals: Array) -> Array:
        raise NotImplementedError

    def _fit(self, x: Array) -> tuple[Array, float]:
        residuals = self.rows - self.forward(x)
        l1 = np.abs(x).sum(dtype=float)
        return residuals, float(np.sum(residuals**2) / 2 + self.penalty * l1)

    def objective(self, x: Array) -> float:
        """Summed over the signals."""
        return self._fit(x)[1]

    def relative_gap(self, x: Array) -> float:
        residuals, primal = self._fit(x)
        largest = np.abs(self.adjoint(residuals)).max(axis=1, keepdims=True)
        y = residuals * self.penalty / np.maximum(largest, self.penalty)
        return float(1 - np.sum(y * (self.rows - y / 2)) / primal)


@dataclass(frozen=True)
class Dense(Task):
    """A is X."""

    def forward(self, x: Array) -> Array:
        return np.asarray(x.reshape(1, -1) @ self.X.T)

    def adjoint(self, residuals: Array) -> Array:
        return np.asarray(residuals @ self.X)


@dataclass(frozen=True)
class Convolutional(Task):
    """X holds filters along its first axis, and the convolution is circular."""

    mask: Array | None = None  # False where b is missing, and zero

    target: ClassVar[float] = 1e-3

    def _transform(self, arrays: Array) -> Array:
        return np.asarray(fft.rfftn(np.asarray(arrays, float), self.b.shape, workers=-1))

    @cached_property
    def spectra(self) -> Array:
        return self._transform(self.X)

    def forward(self, x: Array) -> Array:
        total = np.einsum("j...,j...->...", self.spectra, self._transform(x))
        image = fft.irfftn(total, self.b.shape)
        return np.asarray(image if self.mask is None else image * self.mask).reshape(1, -1)

    def adjoint(self, residuals: Array) -> Array:
        spectra = self.spectra.conj() * self._transform(residuals.reshape(self.b.shape))
        return np.asarray(fft.irfftn(spectra, self.b.shape, workers=-1)).reshape(1, -1)


@dataclass(frozen=True)
class Classification(Task):
    """X and b hold unit training and test samples in rows, and A is [X' I]."""

    labels: Array
    answers: Array  # the test samples' labels

    @property
    def rows(self) -> Array:
        return self.b

    def forward(self, x: Array) -> Array:
        codes, occlusions = np.hsplit(x, [len(self.X)])
        return np.asarray(codes @ self.X + occlusions)

    def adjoint(self, residuals: Array) -> Array:
        return np.hstack([residuals @ self.X.T, residuals])


def unit_rows(values: Array) -> Array:
    return np.asarray(values / np.linalg.norm(values, axis=1, keepdims=True))


def high_pass(image: Array, smoothing: float = 10.0) -> Array:
    """The image less the s that minimises |s - image|^2 + smoothing |grad s|^2.

    With mirrored edges the cosine transform makes that problem diagonal.
    """
    down, across = (2 - 2 * np.cos(np.pi * np.arange(size) / size) for size in image.shape)
    smooth = fft.idctn(fft.dctn(image) / (1 + smoothing * (down[:, None] + across)))
    return np.asarray(image - smooth)
