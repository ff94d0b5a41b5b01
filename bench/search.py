"""Finds each peer's loosest tolerance that is accurate enough, and remembers the trials."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.contenders import Setting
from bench.worker import CONTENDERS, Run
from bench.workloads import Array

Entry = tuple[str, Setting]  # a contender's name and how it is called

TARGET = 1e-6  # the excess that counts as accurate
TOLERANCES = [float(f"{digit}e-{power}") for power in range(1, 17) for digit in (3, 1)]
HOPELESS = 3  # times the fastest accurate peer: where the search gives a peer up
HOPELESS_LAG = 4.0  # seconds behind it: likewise
AFFORDABLE = 0.25  # seconds: no peer is given up below this
SHORTEST_LIMIT, LONGEST_LIMIT = 2.0, 30.0  # seconds for one trial


class Trials:
    """The trials of one problem, by a contender's name and its setting."""

    def __init__(self, cache: Path, target: float = TARGET) -> None:
        self._cache, self._target = cache, target
        self.trials: dict[tuple[str, Any], Run] = {}
        self.best: Array | None = None  # the least objective found at each penalty
        if cache.exists():
            self.trials, self.best = pickle.loads(cache.read_bytes())

    def improve(self, run: Run) -> None:
        if not run.failure:
            self.best = run.objectives if self.best is None else np.fmin(self.best, run.objectives)

    def excess(self, run: Run) -> float:
        if run.failure or self.best is None:
            return np.inf
        return float(np.nan_to_num(run.objectives / self.best - 1, nan=np.inf).max())

    def accurate(self, entry: tuple[str, Any]) -> bool:
        return self.excess(self.trials[entry]) <= self._target

    def record(self, entry: tuple[str, Any], run: Run) -> None:
        """Keeps the best time, so that a trial on a busy machine does not mislead for ever."""
        if entry not in self.trials or (
            not run.failure and run.seconds < self.trials[entry].seconds
        ):
            self.trials[entry] = run
            self.improve(run)
            self._cache.write_bytes(pickle.dumps((self.trials, self.best)))


class Search(Trials):
    """Among the tolerances of the Lasso's peers."""

    def __init__(self, cache: Path, trial: Callable[[Entry, float], Run]) -> None:
        super().__init__(cache)
        self._trial = trial

    def hopeless_seconds(self, peers: list[str]) -> float:
        times = [r.seconds for e, r in self.trials.items() if e[0] in peers and self.accurate(e)]
        fastest = min(times, default=np.inf)
        return max(min(HOPELESS * fastest, fastest + HOPELESS_LAG), AFFORDABLE)

    def attempt(self, entry: Entry, peers: list[str]) -> Run:
        if entry not in self.trials:
            limit = float(np.clip(self.hopeless_seconds(peers), SHORTEST_LIMIT, LONGEST_LIMIT))
            self.record(entry, self._trial(entry, limit))
        return self.trials[entry]

    def _loosen(self, entry: Entry, peers: list[str]) -> Entry:
        while looser := _neighbour(entry, -1):
            self.attempt(looser, peers)
            if not self.accurate(looser):
                break
            entry = looser
        return entry

    def tighten(self, settings: dict[str, list[Setting]]) -> list[Entry]:
        """Returns, for each setting, its loosest accurate trial, or else its last.

        Tolerances fall by tens, and the setting whose last trial was quickest goes next, so that
        the slow ones meet a tight time limit.
        """
        peers = list(settings)
        waiting: dict[Entry, float] = {}
        for name in peers:
            tol = CONTENDERS[name].first_tol
            for setting in settings[name]:
                waiting[name, replace(setting, tol=tol)] = np.inf if tol is None else 0.0
        ends = []
        while waiting:
            entry = min(waiting, key=lambda entry: waiting[entry])
            del waiting[entry]
            run, tighter = self.attempt(entry, peers), _neighbour(entry, 2)
            promising = not run.failure and run.seconds <= self.hopeless_seconds(peers)
            if self.accurate(entry):
                ends.append(self._loosen(entry, peers))
            elif tighter and (promising or tighter in self.trials):
                waiting[tighter] = run.seconds
            else:
                ends.append(entry)
        return ends


def _neighbour(entry: Entry, steps: int) -> Entry | None:
    """The same with a tolerance further along TOLERANCES, if there is one."""
    name, setting = entry
    if setting.tol is None:
        return None
    place = TOLERANCES.index(setting.tol) + steps
    return (name, replace(setting, tol=TOLERANCES[place])) if 0 <= place < len(TOLERANCES) else None
