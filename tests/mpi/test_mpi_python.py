"""Starting a job costs seconds, so one job runs all the checks of on_every_rank.py."""

import importlib.util
import sys
from pathlib import Path

import pytest
from launch import mpirun, needs_mpirun

import pauca

CHECKS = Path(__file__).with_name("on_every_rank.py")


@needs_mpirun
@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is not installed")
@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_sharded_estimators(ranks):
    # Under -m mpi4py, a failed check on one rank ends the job.
    done = mpirun(ranks, sys.executable, "-m", "mpi4py", CHECKS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("passed") == CHECKS.read_text().count("\ndef check_")


def test_comm_and_axis_are_checked():
    with pytest.raises(ValueError, match="axis must be 0, for a split by rows, or 1"):
        pauca.Sharded([[1.0]], None, 2)
    with pytest.raises(TypeError, match="comm must be an mpi4py intracommunicator"):
        pauca.Sharded([[1.0]], None, 1)
