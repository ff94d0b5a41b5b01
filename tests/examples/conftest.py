import sys
from pathlib import Path

# The examples are scripts, which import their neighbours.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))
