import deblur
import pytest
from photograph import photograph, psnr


@pytest.fixture(scope="module")
def quality():
    clean = photograph()[100:164, 180:244]
    return {name: psnr(image, clean) for name, image in deblur.experiment(clean).items()}


def test_the_linear_filter_is_a_worthy_rival(quality):
    assert quality["best linear filter"] > quality["shaken"] + 4


def test_sparse_wavelets_beat_the_best_linear_filter(quality):
    assert quality["sparse wavelets"] > quality["best linear filter"] + 0.5
