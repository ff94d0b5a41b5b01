"""Recognises faces with some of their pixels destroyed, after Wright et al. (2009).

The faces are Extended Yale B (Georghiades, Belhumeur and Kriegman, 2001; Lee, Ho and Kriegman,
2005), cropped and resized to 32 x 32 by Deng Cai. They are not distributed with pauca.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from figures import save
from matplotlib.figure import Figure, SubFigure
from recovery import Floats
from sklearn.neighbors import KNeighborsClassifier

from pauca import SparseRepresentationClassifier

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "yaleb32.npz"
SIDE = 32
SHARES = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]  # of the pixels
PICTURED, PICTURED_SHARE = 0, 0.3  # which test face the figure shows, and how damaged

CLASSIFIERS = {
    "sparse representation": SparseRepresentationClassifier(),
    "the same without occlusion": SparseRepresentationClassifier(occlusion=False),
    "nearest neighbour": KNeighborsClassifier(1, metric="cosine"),
}


@dataclass(frozen=True)
class Faces:
    """Each is a row of grey levels from 0 to 255, stored column by column."""

    pixels: Floats
    people: Floats


def load(path: Path) -> tuple[Faces, Faces]:
    """Alternate faces train and test."""
    with np.load(path) as file:
        X, y = file["X"].astype(float), file["y"]
    return Faces(X[::2], y[::2]), Faces(X[1::2], y[1::2])


def scattered(share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(SIDE**2) < share * SIDE**2


def square(share: float, rng: np.random.Generator) -> np.ndarray:
    side, hidden = round(SIDE * share**0.5), np.zeros((SIDE, SIDE), bool)
    top, left = rng.integers(SIDE - side + 1, size=2)
    hidden[top : top + side, left : left + side] = True
    return hidden.ravel()


Damage = Callable[[float, np.random.Generator], np.ndarray]
DAMAGES: dict[str, Damage] = {"scattered pixels": scattered, "a square": square}


def corrupt(pixels: Floats, damage: Damage, share: float, seed: int = 0) -> Floats:
    """Gives random grey levels to other pixels in each face. No classifier is told which."""
    rng = np.random.default_rng(seed)
    hidden = [damage(share, rng) for _ in pixels]
    return np.where(hidden, rng.integers(256, size=pixels.shape), pixels)


def accuracies(training: Faces, test: Faces, damage: Damage, share: float) -> list[float]:
    """In the order of CLASSIFIERS."""
    pixels = corrupt(test.pixels, damage, share)
    models = (model.fit(training.pixels, training.people) for model in CLASSIFIERS.values())
    return [model.score(pixels, test.people) for model in models]


def picture(figure: SubFigure, training: Faces, face: Floats, damage: Damage) -> None:
    """One face, and the two parts into which the classifier splits it."""
    [seen] = corrupt(face[None], damage, PICTURED_SHARE)
    coded = SparseRepresentationClassifier().fit(training.pixels, training.people).encode([seen])
    atoms = training.pixels / np.linalg.norm(training.pixels, axis=1, keepdims=True)
    parts = np.linalg.norm(seen) * np.vstack([np.abs(coded.occlusions), coded.codes @ atoms])
    titles = "original", f"{PICTURED_SHARE:.0%} damaged", "occlusion, |e|", "face, A x"
    for axes, image, title in zip(figure.subplots(1, 4), [face, seen, *parts], titles, strict=True):
        axes.imshow(image.reshape(SIDE, SIDE).T, cmap="gray", vmin=0, vmax=255)
        axes.set_title(title, fontsize="small")
        axes.set_axis_off()


def plot(results: dict[str, Floats], training: Faces, test: Faces) -> Figure:
    figure = Figure(figsize=(9, 4.9), layout="constrained")
    figure.supxlabel("Faces: Extended Yale B (Georghiades et al.; Lee et al.)", fontsize="small")
    columns = figure.subfigures(2, len(DAMAGES), height_ratios=[1, 2.6]).T
    for (above, below), (name, damage) in zip(columns, DAMAGES.items(), strict=True):
        picture(above, training, test.pixels[PICTURED], damage)
        axes = below.subplots()
        axes.plot(100 * np.array(SHARES), 100 * results[name], "o-", label=list(CLASSIFIERS))
        axes.set(xlabel=f"% of the face lost to {name}", ylabel="% recognised", ylim=(0, 102))
        axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    about = "a .npz file with the faces in X and the people in y (default: %(default)s)"
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help=about)
    path = parser.parse_args().data
    if not path.is_file():
        parser.error(f"there is no file {path}; give the path of the faces")
    training, test = load(path)

    results = {}
    for name, damage in DAMAGES.items():
        print(f"\nRecognised among {len(test.people)} faces, with {name} corrupted")
        print("share", *(f"{classifier:>28}" for classifier in CLASSIFIERS))
        rows = []
        for share in SHARES:
            rows.append(accuracies(training, test, damage, share))
            print(f"{share:5.0%}", *(f"{accuracy:28.1%}" for accuracy in rows[-1]), flush=True)
        results[name] = np.array(rows)
    save(plot(results, training, test), "faces")


if __name__ == "__main__":
    main()
