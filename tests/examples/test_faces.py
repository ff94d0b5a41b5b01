import faces
import numpy as np
import pytest


@pytest.fixture(scope="module")
def yale():
    """With one test face in twenty."""
    if not faces.DATA.exists():
        pytest.skip(f"{faces.DATA} is absent")
    training, test = faces.load(faces.DATA)
    return training, faces.Faces(test.pixels[::20], test.people[::20])


@pytest.mark.parametrize("damage", faces.DAMAGES.values())
@pytest.mark.parametrize("share", faces.SHARES)
def test_the_stated_share_is_corrupted(damage, share):
    corrupted = faces.corrupt(np.full((5, faces.SIDE**2), -1.0), damage, share)
    assert (corrupted >= 0).mean(axis=1) == pytest.approx(share, abs=0.02)


def test_clean_faces_are_recognised(yale):
    assert faces.accuracies(*yale, faces.scattered, 0)[0] > 0.95


@pytest.mark.parametrize("damage", faces.DAMAGES.values())
def test_modelling_the_occlusion_beats_both_rivals(yale, damage):
    robust, *rivals = faces.accuracies(*yale, damage, 0.5)
    assert robust > max(rivals) + 0.1
