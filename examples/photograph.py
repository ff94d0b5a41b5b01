"""Denoises and inpaints a photograph by coding each of its patches in an overcomplete DCT.

The denoising follows Elad and Aharon (2006). The photograph is china.jpg, which scikit-learn
ships: by danielbuechele, under CC BY 2.0, here cropped and made grey.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from figures import save
from matplotlib.figure import Figure
from recovery import Floats
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d, reconstruct_from_patches_2d

from pauca import sparse_encode

SIDE, FREQUENCIES = 8, 16  # of a patch, along each axis
NOISE = 20  # its standard deviation, in grey levels out of 255
MARGIN = 1.15  # a patch is coded until its residual is this many times the noise's norm
MISSING = 0.5  # the share of pixels to inpaint
INPAINTING_PENALTY = 10.0
STRIDE = 2  # between inpainted patches; it must divide SIDE and the image's sides


@dataclass(frozen=True)
class Repair:
    damaged: Floats
    repaired: Floats


def photograph() -> Floats:
    grey = load_sample_image("china.jpg") @ [0.299, 0.587, 0.114]
    return np.asarray(grey[40:296, 80:400])


def overcomplete_dct() -> Floats:
    """Unit-norm atoms in rows. The patches are centred, so the constant atom is left out."""
    phases = np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) * np.pi / FREQUENCIES
    waves = np.cos(phases)
    waves[1:] -= waves[1:].mean(axis=1, keepdims=True)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves)[1:]


def denoise(noisy: Floats) -> Floats:
    """Codes every patch down to the noise, in one call, and averages them where they overlap."""
    atoms = overcomplete_dct()
    patches = extract_patches_2d(noisy, (SIDE, SIDE)).reshape(-1, SIDE**2)
    means = patches.mean(axis=1, keepdims=True)
    tol = (MARGIN * NOISE * SIDE) ** 2
    codes = sparse_encode(patches - means, atoms, algorithm="omp", tol=tol, sparse_output=True)
    cleaned = (codes @ atoms + means).reshape(-1, SIDE, SIDE)
    return np.asarray(reconstruct_from_patches_2d(cleaned, noisy.shape).clip(0, 255))


def inpaint(damaged: Floats) -> Floats:
    """Fills the NaNs. Each patch is coded in the atoms cut down to the pixels that it has."""
    atoms, totals, counts = overcomplete_dct(), np.zeros_like(damaged), np.zeros_like(damaged)
    for top, left in product(*(range(0, size - SIDE + 1, STRIDE) for size in damaged.shape)):
        window = np.s_[top : top + SIDE, left : left + SIDE]
        patch = damaged[window].flatten()
        known = ~np.isnan(patch)
        values, seen = patch[known], atoms[:, known]
        offsets = seen.mean(axis=1)  # centring both sides leaves the brightness unpenalised
        [code] = sparse_encode(
            [values - values.mean()], seen - offsets[:, None], alpha=INPAINTING_PENALTY
        )
        patch[~known] = values.mean() + code @ atoms[:, ~known] - code @ offsets
        totals[window] += patch.reshape(SIDE, SIDE)
        counts[window] += 1
    return np.asarray((totals / counts).clip(0, 255))


def psnr(image: Floats, clean: Floats) -> float:
    """The peak signal-to-noise ratio in decibels. Missing pixels count as the others' mean."""
    filled = np.where(np.isnan(image), np.nanmean(image), image)
    return float(10 * np.log10(255**2 / np.mean((filled - clean) ** 2)))


def experiment(clean: Floats, seed: int = 0) -> dict[str, Repair]:
    rng = np.random.default_rng(seed)
    noisy = clean + NOISE * rng.standard_normal(clean.shape)
    holed = np.where(rng.random(clean.shape) < MISSING, np.nan, clean)
    return {"denoised": Repair(noisy, denoise(noisy)), "inpainted": Repair(holed, inpaint(holed))}


def plot(clean: Floats, repairs: dict[str, Repair]) -> Figure:
    figure = Figure(figsize=(9.9, 5.9), layout="constrained")
    layout = [["clean", "before denoised", "denoised"], ["atoms", "before inpainted", "inpainted"]]
    panels = figure.subplot_mosaic(layout)

    def show(panel: str, image: Floats, title: str) -> None:
        panels[panel].imshow(np.nan_to_num(image), cmap="gray", vmin=0, vmax=255)
        panels[panel].set_title(title, fontsize="medium")
        panels[panel].set_axis_off()

    show("clean", clean, "Photograph: danielbuechele, CC BY 2.0")
    atoms = overcomplete_dct()
    tiles = 127.5 * (1 + atoms / np.abs(atoms).max(axis=1, keepdims=True))
    tiles = tiles.reshape(-1, SIDE, SIDE)
    tiles = np.pad(tiles, [(1, 0), (0, 1), (0, 1)], constant_values=255)
    mosaic = np.vstack([np.hstack(list(row)) for row in np.split(tiles, FREQUENCIES)])
    show("atoms", mosaic, f"The {len(atoms)} atoms")
    damages = f"Noise of {NOISE} grey levels", f"{MISSING:.0%} of pixels missing"
    for (name, repair), damage in zip(repairs.items(), damages, strict=True):
        show(f"before {name}", repair.damaged, f"{damage}: {psnr(repair.damaged, clean):.1f} dB")
        show(name, repair.repaired, f"{name.title()}: {psnr(repair.repaired, clean):.1f} dB")
    return figure


def main() -> None:
    clean = photograph()
    repairs = experiment(clean)
    for name, repair in repairs.items():
        before, after = psnr(repair.damaged, clean), psnr(repair.repaired, clean)
        print(f"{name}: PSNR {before:.2f} dB before, {after:.2f} dB after")
    save(plot(clean, repairs), "photograph")


if __name__ == "__main__":
    main()
