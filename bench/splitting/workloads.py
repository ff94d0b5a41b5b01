"""The benchmark's problems for the splitting solvers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bench.pursuit.workloads import mixtures
from bench.splitting.tasks import Classification, Convolutional, Dense, Task, high_pass, unit_rows
from bench.workloads import PUBLIC_DATA, Array

PENALTY = 0.05  # on pixels from 0 to 1, as in SPORCO's examples
CLASSIFIER_PENALTY = 0.01  # pauca's default
LARGEST_CROP = 512


@dataclass(frozen=True)
class Workload:
    about: tuple[str, str, str]  # the signal, the dictionary and the penalty
    task: Callable[[np.random.Generator], Task]
    alone: bool = False  # too large to time a peer on

    def build(self, seed: int = 0) -> Task:
        """Raises FileNotFoundError where a real data set is absent."""
        return self.task(np.random.default_rng(seed))


def centre(name: str, side: int) -> Array:
    """Of one of the photographs that SPORCO ships, in grey."""
    from sporco.util import ExampleImages

    image = ExampleImages().image(f"{name}.png", scaled=True, gray=True, dtype=float)
    top, left = ((size - side) // 2 for size in image.shape)
    return np.asarray(image[top : top + side, left : left + side])


def photograph(
    names: str, side: int, bank: str, penalty: float = PENALTY, missing: float = 0.0
) -> Workload:
    """`bank` names one of SPORCO's learned dictionaries. Four names make a mosaic."""

    def task(rng: np.random.Generator) -> Task:
        from sporco.util import convdicts

        filters = np.moveaxis(convdicts()[f"G:{bank}"], -1, 0).astype(float, order="C")
        tiles = [high_pass(centre(name, min(side, LARGEST_CROP))) for name in names.split(", ")]
        image = np.block([tiles[:2], tiles[2:]]) if len(tiles) > 1 else tiles[0]
        if not missing:
            return Convolutional(filters, image, penalty)
        mask = rng.random(image.shape) >= missing
        return Convolutional(filters, image * mask, penalty, mask)

    height, width, count = bank.split("x")
    signal = f"{names}, {side} x {side}" + (f", {missing:.0%} missing" if missing else "")
    about = signal, f"{count} learned filters of {height} x {width}", str(penalty)
    return Workload(about, task, alone=side > LARGEST_CROP)


def pulses(length: int, count: int, width: int, rng: np.random.Generator) -> Task:
    """Windowed sinusoids, one in every hundred samples, in noise."""
    frequencies = np.linspace(0.02, 0.45, count)[:, None]
    filters = unit_rows(np.hanning(width) * np.cos(2 * np.pi * frequencies * np.arange(width)))
    truth = rng.standard_normal((count, length)) * (rng.random((count, length)) < 0.01 / count)
    task = Convolutional(filters, np.zeros(length), 0.1)
    return replace(task, b=task.forward(truth)[0] + 0.02 * rng.standard_normal(length))


def bell(side: int, width: float, dims: int) -> Array:
    """One Gaussian filter of unit sum."""
    offsets = np.indices((side,) * dims) - side // 2
    values = np.exp(-0.5 * np.sum(offsets**2, axis=0) / width**2)
    return np.asarray(values[None] / values.sum())


def echo(length: int, rng: np.random.Generator) -> Array:
    return unit_rows(rng.standard_normal((1, length)) * np.exp(-5 * np.arange(length) / length))


def sources(
    grid: tuple[int, ...], count: int, bank: Callable[[np.random.Generator], Array], about: str
) -> Workload:
    """Filters at random points, with Gaussian weights, in noise of a twentieth of their spread."""

    def task(rng: np.random.Generator) -> Task:
        filters = bank(rng)
        truth = np.zeros((len(filters), *grid))
        truth.flat[rng.choice(truth.size, count, replace=False)] = rng.standard_normal(count)
        blank = Convolutional(filters, np.zeros(grid), 0)
        b = blank.forward(truth).reshape(grid)
        b += 0.05 * b.std() * rng.standard_normal(grid)
        return Convolutional(filters, b, float(np.abs(blank.adjoint(b)).max()) / 50)

    return Workload(
        (f"{count} sources, {' x '.join(map(str, grid))}", about, "lambda_max/50"), task
    )


def blurred(rng: np.random.Generator) -> Task:
    """Its code is a photograph, and so is not sparse."""
    image = centre("kodim23", 128)
    task = Convolutional(bell(9, 1.6, 2), image, 1e-3)
    b = task.forward(image[None]).reshape(image.shape)
    return replace(task, b=b + 0.005 * rng.standard_normal(b.shape))


def dense(rows: int, atoms: int, divisor: int) -> Workload:
    def task(rng: np.random.Generator) -> Task:
        X, [b] = mixtures((rows, atoms), 1, rows // 10, 0.01, rng)
        return Dense(X, b, float(np.abs(b @ X).max()) / divisor)

    signal = f"{rows // 10} atoms, with noise 0.01"
    return Workload((signal, f"{rows} x {atoms}, Gaussian", f"lambda_max/{divisor}"), task)


def faces(corrupted: float = 0.0) -> Workload:
    def task(rng: np.random.Generator) -> Task:
        with np.load(PUBLIC_DATA / "yaleb32.npz") as file:
            X, y = file["X"].astype(float), file["y"]
        shape = X[1::2].shape
        tests = np.where(rng.random(shape) < corrupted, rng.integers(256, size=shape), X[1::2])
        training, tests = unit_rows(X[::2]), unit_rows(tests)
        return Classification(training, tests, CLASSIFIER_PENALTY, y[::2], y[1::2])

    signal = "1207 faces of 32 x 32" + (f", {corrupted:.0%} random pixels" if corrupted else "")
    return Workload((signal, "1207 other faces and the identity", str(CLASSIFIER_PENALTY)), task)


CONVOLUTION = {
    "conv-256x32": photograph("kodim23", 256, "8x8x32"),
    "conv-256x64": photograph("barbara", 256, "8x8x64"),
    "conv-512x32": photograph("monarch", 512, "8x8x32"),
    "conv-512x64": photograph("kodim23", 512, "8x8x64"),
    "conv-12x12": photograph("tulips", 256, "12x12x36"),
    "conv-small-penalty": photograph("sail", 128, "8x8x32", penalty=0.005),
    "conv-mask": photograph("monarch", 256, "8x8x32", penalty=0.02, missing=0.5),
    "conv-1d": Workload(
        ("100000 samples of pulses, with noise 0.02", "16 windowed sinusoids of 64", "0.1"),
        partial(pulses, 100_000, 16, 64),
    ),
    "conv-stars": sources((251, 257), 70, lambda _: bell(41, 4, 2), "a Gaussian of 41 x 41"),
    "conv-echo": sources((2**17,), 1300, partial(echo, 4000), "a decaying echo of 4000"),
    "conv-volume": sources((48, 48, 48), 110, lambda _: bell(9, 1.3, 3), "a Gaussian of 9 x 9 x 9"),
    "conv-dense": Workload(
        ("kodim23, 128 x 128, blurred", "a Gaussian of 9 x 9", "0.001"), blurred
    ),
    "conv-1024x32": photograph("kodim23, barbara, monarch, tulips", 1024, "8x8x32"),
}

DENSE = {
    "admm-128": dense(128, 512, 100),
    "admm-512": dense(512, 2048, 100),
    "admm-2000": dense(2000, 5000, 20),
}

CLASSIFICATION = {"yale": faces(), "yale-corrupted": faces(0.3)}

WORKLOADS = CONVOLUTION | DENSE | CLASSIFICATION
