"""Where the examples put their figures."""

from pathlib import Path

from matplotlib.figure import Figure

FOLDER = Path(__file__).resolve().parents[1] / "build" / "figures"


def save(figure: Figure, name: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / f"{name}.png"
    figure.savefig(path, dpi=100)
    print(f"\nDrew {path}\n")
