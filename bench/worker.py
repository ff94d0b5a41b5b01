"""Runs each contender in a process of its own, which may crash or be cut off."""

import contextlib
import ctypes
import multiprocessing
import os
import pickle
import re
import signal
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from bench.contenders import Adelie, Celer, Contender, Pauca, ScikitLearn, Skglm, Spams
from bench.glmnet import Glmnet
from bench.library import Library
from bench.workloads import Array

CONTENDERS: dict[str, Contender] = {
    "pauca": Pauca(),
    "scikit-learn": ScikitLearn(),
    "celer": Celer(),
    "skglm": Skglm(),
    "adelie": Adelie(),
    "glmnet": Glmnet(),
    "SPAMS": Spams(),
}

PAUSE = 0.15  # seconds for the last contender's threads to stop spinning


@dataclass(frozen=True)
class Effort:
    """How long to go on repeating a call."""

    runs: int = 1
    seconds: float = 0.05


@dataclass(frozen=True)
class Run:
    seconds: float  # the best; a lower bound if there is a failure
    failure: str = ""
    objectives: Array = field(default_factory=lambda: np.array([np.inf]))
    memory: int = 0  # the peak beyond the input, in bytes
    gap: float = np.nan  # pauca's only, as is the profile
    profile: dict[str, float] = field(default_factory=dict)
    fit: dict[str, Any] = field(default_factory=dict)  # other measures, by kind of problem


def _memory(name: str) -> int:
    kilobytes = re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes[0])


def _reset_peak_memory() -> None:
    ctypes.CDLL(None).malloc_trim(0)  # or reusing freed memory would count for nothing
    Path("/proc/self/clear_refs").write_text("5")


def save(problem: Any, folder: Path) -> Path:
    """For Worker.run. The problem is a dataclass with a matrix X."""
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(problem, file, pickle.HIGHEST_PROTOCOL)
    return Path(file.name)


def _load(path: Path) -> Any:
    problem = pickle.loads(path.read_bytes())
    # A copy has the alignment and the huge pages of an ordinary array.
    return replace(problem, X=problem.X.astype(problem.X.dtype))


def _measure(
    contender: Library, problem: Any, setting: Any, effort: Effort, pipe: Connection
) -> Run:
    """Sends None before and after the first run, so that the parent can limit its time."""
    _reset_peak_memory()
    before = _memory("VmRSS")
    pipe.send(None)
    seconds, result = contender.timed(problem, setting)
    pipe.send(None)
    memory = _memory("VmHWM") - before
    times, end = [seconds], time.perf_counter() + effort.seconds - seconds
    while len(times) < effort.runs or time.perf_counter() < end:
        times.append(contender.timed(problem, setting)[0])
    return Run(min(times), memory=memory, **contender.assess(problem, setting, result))


def _serve(contender: Library, pipe: Connection) -> None:
    os.setsid()  # so that cutting it off also ends R
    warnings.simplefilter("ignore")
    loaded = None
    with contextlib.suppress(EOFError, BrokenPipeError):  # the parent has hung up
        while True:
            path, setting, effort = pipe.recv()
            try:
                if path != loaded:
                    problem, loaded = _load(path), path
                    contender.warm_up(problem)
                pipe.send(_measure(contender, problem, setting, effort, pipe))
            except Exception as error:
                pipe.send(Run(0, f"failed: {error!r}"))


class Worker:
    def __init__(self, contender: Library) -> None:
        self._contender = contender
        self._process: Any = None

    def run(self, problem: Path, setting: Any, effort: Effort, limit: float | None) -> Run:
        """Times the saved problem. A first run that takes over `limit` seconds is cut off."""
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            self._process = context.Process(target=_serve, args=(self._contender, far_end))
            self._process.start()
            far_end.close()
        time.sleep(PAUSE)
        self._pipe.send((problem, setting, effort))
        try:
            run: Run | None = self._pipe.recv()
            if run is None and not self._pipe.poll(limit):
                run = Run(limit or 0, "cut off")
            while run is None:
                run = self._pipe.recv()
        except EOFError:
            run = Run(0, "crashed")
        if run.failure:
            self.close()
        return run

    def close(self) -> None:
        if self._process is not None:
            self._pipe.close()  # an idle worker then ends by itself
            self._process.join(timeout=1)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.join()
            self._process = None


@contextlib.contextmanager
def workers_for(contenders: Mapping[str, Library]) -> Iterator[dict[str, Worker]]:
    with contextlib.ExitStack() as stack:
        yield {n: stack.enter_context(contextlib.closing(Worker(c))) for n, c in contenders.items()}
