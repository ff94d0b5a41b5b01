"""Gives the library SciPy's FFT."""

from __future__ import annotations

import atexit
import os
from functools import partial

import numpy as np
from scipy import fft

from . import _native


def install() -> None:
    _native.set_fft(_transform)
    os.register_at_fork(
        before=_native.pause_fft,
        after_in_parent=partial(_native.resume_fft, False),
        after_in_child=partial(_native.resume_fft, True),
    )
    atexit.register(_native.close_fft)


def _transform(
    inverse: bool, shape: tuple[int, ...], value_memory: memoryview, spectrum_memory: memoryview
) -> None:
    """Works on the library's own memory, and on its threads, so SciPy needs none of its own."""
    values = np.ndarray(shape, np.float64, value_memory)
    spectra = np.ndarray((*shape[:-1], shape[-1] // 2 + 1), np.complex128, spectrum_memory)
    axes = range(1, len(shape))
    if not inverse:
        spectra[...] = fft.rfftn(values, axes=axes, workers=1)
        return
    # irfftn in two steps. It would take the first in a new array, and two or three times as long.
    if len(axes) > 1:
        spectra = fft.ifftn(spectra, axes=axes[:-1], norm="forward", overwrite_x=True, workers=1)
    values[...] = fft.irfft(spectra, shape[-1], norm="forward", workers=1)
