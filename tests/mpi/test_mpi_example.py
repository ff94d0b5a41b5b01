import os
from pathlib import Path

import pytest
from launch import mpirun, needs_mpirun

BUILD = Path(os.environ.get("PAUCA_PROGRAM", "build/test/pauca")).parent
EXAMPLE = BUILD / "sharded_example"


@needs_mpirun
@pytest.mark.skipif(not EXAMPLE.exists(), reason="the C tests were not built with MPI")
def test_the_c_example_finds_the_known_model():
    done = mpirun(3, EXAMPLE)
    assert (done.returncode, done.stdout) == (0, "intercept 10\nx7 2.5\nx250 -1.5\n"), done.stderr
