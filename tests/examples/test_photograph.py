import numpy as np
import photograph
import pytest
from scipy.ndimage import gaussian_filter

BLURS = np.linspace(0.3, 2, 18)


@pytest.fixture(scope="module")
def clean():
    return photograph.photograph()[:80, 60:140]


@pytest.fixture(scope="module")
def repairs(clean):
    return photograph.experiment(clean)


def blurred(image, width):
    """A weighted mean of the known pixels around each."""
    known = ~np.isnan(image)
    totals, weights = (
        gaussian_filter(a, width, radius=8) for a in (np.nan_to_num(image), 1.0 * known)
    )
    return totals / weights


def test_psnr():
    assert photograph.psnr(np.array([25.5, np.nan]), np.zeros(2)) == pytest.approx(20)


def test_denoising_beats_every_blur(clean, repairs):
    noisy, repaired = repairs["denoised"].damaged, repairs["denoised"].repaired
    after = photograph.psnr(repaired, clean)
    assert after > photograph.psnr(noisy, clean) + 4
    assert after > max(photograph.psnr(blurred(noisy, width), clean) for width in BLURS)


def test_inpainting_beats_every_blur_and_keeps_the_known_pixels(clean, repairs):
    holed, repaired = repairs["inpainted"].damaged, repairs["inpainted"].repaired
    known, after = ~np.isnan(holed), photograph.psnr(repaired, clean)
    assert after > photograph.psnr(holed, clean) + 8
    fills = (np.where(known, holed, blurred(holed, width)) for width in BLURS)
    assert after > max(photograph.psnr(filled, clean) for filled in fills)
    np.testing.assert_allclose(repaired[known], clean[known], rtol=1e-14)
