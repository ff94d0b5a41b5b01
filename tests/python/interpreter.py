"""Runs a script in an interpreter of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import os
import numpy as np
import pauca
from certificate import assert_solved
from problems import regression

def status(field):
    with open("/proc/self/status") as lines:
        return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))
"""


def run(script, first="", **environment):
    """The words that a script prints in a new interpreter, which runs `first` before imports."""
    finished = subprocess.run(
        [sys.executable, "-c", first + PRELUDE + textwrap.dedent(script)],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.split()
