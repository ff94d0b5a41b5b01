"""Times the contenders side by side on one workload."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.contenders import Setting
from bench.floor import floor_seconds
from bench.search import TARGET, Entry, Search
from bench.worker import CONTENDERS, Effort, Run, Worker, save
from bench.workloads import Problem

CLOSE = 1.5  # times the quickest trial: near enough to deserve a careful timing
ALWAYS_RETIMED = 1.2  # seconds
REMATCHES = 2
CAREFUL, BRIEF = Effort(runs=2, seconds=0.6), Effort(runs=1, seconds=0.2)


@dataclass(frozen=True)
class Result:
    setting: Setting
    run: Run
    excess: float

    @property
    def accurate(self) -> bool:
        return self.excess <= TARGET


@dataclass
class Row:
    pauca: Run | None = None
    pauca_accurate: bool = False
    floor: float = 0.0  # seconds
    tuned: dict[str, Result] = field(default_factory=dict)  # each peer at its best
    default: dict[str, Result] = field(default_factory=dict)


class Race:
    def __init__(self, problem: Problem, workers: dict[str, Worker], folder: Path) -> None:
        self._problem, self._workers, self._folder = problem, workers, folder
        self._file = save(problem, folder)

    def _trial(self, entry: Entry, limit: float) -> Run:
        name, setting = entry
        run = self._workers[name].run(self._file, setting, Effort(), limit)
        print(f"  {name} {setting}: {run.seconds * 1e3:.1f} ms {run.failure}", file=sys.stderr)
        return run

    def _reference(self) -> Run:
        """pauca's solution at each penalty, once its recomputed gap has proved it."""
        on_all_rows = save(replace(self._problem, folds=0), self._folder)
        run = self._workers["pauca"].run(on_all_rows, Setting(), Effort(), None)
        if not run.gap <= TARGET / 10:
            raise RuntimeError(f"no reference solution: {run.failure or run.gap}")
        return run

    def _retime(self, search: Search, entries: list[Entry], longest: float) -> dict[str, Result]:
        """Each peer's quickest entry. One whose trial took over `longest` keeps that time."""
        trials = {entry: search.trials[entry] for entry in entries}
        quickest = min((run.seconds for run in trials.values() if not run.failure), default=0)
        results: dict[str, Result] = {}
        for (name, setting), trial in sorted(trials.items(), key=lambda item: item[1].seconds):
            close = trial.seconds <= CLOSE * quickest
            if name in results and not close:
                continue
            run = trial
            if not trial.failure and trial.seconds <= longest:
                run = self._workers[name].run(
                    self._file, setting, CAREFUL if close else BRIEF, None
                )
                search.record((name, setting), run)
            if name not in results or run.seconds < results[name].run.seconds:
                results[name] = Result(setting, run, search.excess(run))
        return results

    def run(self, names: list[str], cache: Path) -> Row:
        row = Row()
        if "pauca" in names:
            row.pauca = self._workers["pauca"].run(self._file, Setting(), CAREFUL, None)
            row.pauca_accurate = row.pauca.gap <= TARGET
            row.floor = floor_seconds(self._problem, row.pauca.fit.get("nonzeros", 0))
        settings = {
            name: choices
            for name in names
            if name != "pauca" and (choices := CONTENDERS[name].settings(self._problem))
        }
        if not settings:
            return row

        search, peers = Search(cache, self._trial), list(settings)
        if search.best is None:
            search.improve(self._reference())
        if row.pauca and not self._problem.folds:
            search.improve(row.pauca)
        ends = search.tighten(settings)
        defaults = [(name, choices[0]) for name, choices in settings.items()]
        for entry in defaults:
            search.attempt(entry, peers)

        for name, setting in ends:  # what stands for a peer that never became accurate
            trial = search.trials[name, setting]
            row.tuned.setdefault(name, Result(setting, trial, search.excess(trial)))
        longest = max(search.hopeless_seconds(peers), ALWAYS_RETIMED)
        row.tuned |= self._retime(search, [e for e in ends if search.accurate(e)], longest)
        row.default = self._retime(search, defaults, longest)
        for name, default in row.default.items():
            tuned = row.tuned[name]
            if default.accurate and (not tuned.accurate or default.run.seconds < tuned.run.seconds):
                row.tuned[name] = default
        self._rematch(row)
        return row

    def _rematch(self, row: Row) -> None:
        """Times pauca and its nearest peer in turn, since a shared machine's speed drifts."""
        accurate = {name: result for name, result in row.tuned.items() if result.accurate}
        if not row.pauca or not accurate:
            return
        name = min(accurate, key=lambda name: accurate[name].run.seconds)
        peer = accurate[name]
        for _ in range(REMATCHES if peer.run.seconds <= ALWAYS_RETIMED else 0):
            row.pauca = self._quicker(row.pauca, "pauca", Setting())
            peer = replace(peer, run=self._quicker(peer.run, name, peer.setting))
        row.tuned[name] = peer

    def _quicker(self, run: Run, name: str, setting: Setting) -> Run:
        again = self._workers[name].run(self._file, setting, BRIEF, None)
        return run if again.failure else replace(run, seconds=min(run.seconds, again.seconds))
