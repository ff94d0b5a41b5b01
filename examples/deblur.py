"""Undoes a camera shake, by assuming that the sharp photograph is a sum of few Haar wavelets.

The wavelets may lie anywhere, so the photograph is a convolution of them with sparse arrays.
Blurring it blurs each wavelet, and coding it in the blurred wavelets recovers the arrays.
"""

import numpy as np
from figures import save
from matplotlib.figure import Figure
from photograph import photograph, psnr
from recovery import Floats
from scipy import ndimage, signal

from pauca import Convolution, convolutional_encode

SHAKE = np.eye(9) / 9  # nine pixels along the diagonal
NOISE = 2  # its standard deviation, in grey levels out of 255
LEVELS = 4
DECAY = 0.8  # of a wavelet's norm at each level, which makes the wider ones dearer
PENALTY, TOL = 0.3, 1e-2


def haar_wavelets() -> Floats:
    """Three orientations at each level, and a flat patch, centred in a common square."""
    side, wavelets = 2**LEVELS, []
    for level in range(1, LEVELS + 1):
        width = 2**level
        flat, step = np.ones(width), np.repeat([1, -1], width // 2)
        for down, across in (flat, step), (step, flat), (step, step):
            wavelet = np.outer(down, across) * DECAY**level / width
            wavelets.append(np.pad(wavelet, (side - width) // 2))
    return np.array([*wavelets, np.full((side, side), 1 / side)])


def shake(clean: Floats, seed: int = 0) -> Floats:
    noise = NOISE * np.random.default_rng(seed).standard_normal(clean.shape)
    return np.asarray(ndimage.convolve(clean, SHAKE, mode="wrap") + noise)


def deblur(blurred: Floats) -> Floats:
    wavelets, mean = haar_wavelets(), blurred.mean()
    shaken = [signal.convolve2d(wavelet, SHAKE) for wavelet in wavelets]
    code = convolutional_encode(blurred - mean, shaken, PENALTY, origin="center", tol=TOL)
    sharp = Convolution(wavelets, blurred.shape, origin="center") @ code.x.ravel()
    return np.asarray(mean + sharp.reshape(blurred.shape)).clip(0, 255)


def best_linear_filter(blurred: Floats, clean: Floats) -> Floats:
    """Least squares with a penalty on the gradient, at the weight that comes nearest the truth."""
    impulse = signal.unit_impulse(blurred.shape)
    blur = np.fft.rfft2(ndimage.convolve(impulse, SHAKE, mode="wrap"))
    roughness = np.abs(np.fft.rfft2(ndimage.laplace(impulse, mode="wrap")))
    filters = (blur.conj() / (abs(blur) ** 2 + w * roughness) for w in np.geomspace(1e-4, 1, 41))
    images = (np.fft.irfft2(f * np.fft.rfft2(blurred), blurred.shape).clip(0, 255) for f in filters)
    return max(images, key=lambda image: psnr(image, clean))


def experiment(clean: Floats) -> dict[str, Floats]:
    blurred = shake(clean)
    linear = best_linear_filter(blurred, clean)
    return {"shaken": blurred, "best linear filter": linear, "sparse wavelets": deblur(blurred)}


def plot(clean: Floats, images: dict[str, Floats]) -> Figure:
    figure = Figure(figsize=(8, 7), layout="constrained")
    panels = {"Photograph: danielbuechele, CC BY 2.0": clean}
    panels |= {f"{name.capitalize()}: {psnr(a, clean):.1f} dB": a for name, a in images.items()}
    for axes, (title, image) in zip(figure.subplots(2, 2).flat, panels.items(), strict=True):
        axes.imshow(image, cmap="gray", vmin=0, vmax=255)
        axes.set_title(title, fontsize="medium")
        axes.set_axis_off()
    return figure


def main() -> None:
    clean = photograph()
    images = experiment(clean)
    for name, image in images.items():
        print(f"{name}: PSNR {psnr(image, clean):.2f} dB")
    save(plot(clean, images), "deblur")


if __name__ == "__main__":
    main()
