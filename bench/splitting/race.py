"""Times the contenders side by side on one splitting problem, each to the same objective."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from bench.race import BRIEF, CAREFUL
from bench.search import TOLERANCES, Trials
from bench.splitting.contenders import CONTENDERS, Setting
from bench.splitting.tasks import Dense, Task
from bench.worker import Effort, Run, Worker, save

MOST_ITERATIONS = 2000
HOPELESS = 2  # times the fewest iterations of another method: where one is given up
RHO_STEP = 1.5
RELAXATIONS = 1.9, 1.8  # the first is used while rho is sought
SLOW = 3.0  # seconds: a peer that takes longer is timed once


@dataclass(frozen=True)
class Result:
    name: str
    setting: Setting
    run: Run
    excess: float


@dataclass
class Row:
    default: Result | None = None  # pauca at its defaults
    matched: Result | None = None  # pauca at its loosest accurate tolerance
    peer: Result | None = None  # at its quickest accurate setting


class Race:
    def __init__(self, task: Task, workers: dict[str, Worker], folder: Path, cache: Path) -> None:
        self._task, self._workers, self._file = task, workers, save(task, folder)
        self._trials = Trials(cache, task.target)

    def _run(self, name: str, setting: Setting, effort: Effort) -> Run:
        run = self._workers[name].run(self._file, setting, effort, None)
        self._trials.improve(run)
        outcome = run.failure or f"{run.seconds * 1e3:.1f} ms, {self._trials.excess(run):.1e}"
        print(f"  {name} {setting}: {outcome}", file=sys.stderr)
        return run

    def _count(self, name: str, setting: Setting, most: int) -> Setting | None:
        """With the iterations that it needs to be accurate, unless they are more than `most`."""
        trials = self._trials
        if (name, setting) not in trials.trials:
            goal = float(trials.best[0]) * (1 + self._task.target)
            watched = replace(setting, iterations=most, goal=goal)
            trials.record((name, setting), self._run(name, watched, Effort(seconds=0)))
        iterations = trials.trials[name, setting].fit.get("iterations")
        return replace(setting, iterations=iterations) if iterations else None

    def _fix_rho(self, name: str, adaptive: Setting, most: int) -> Setting | None:
        """The best constant rho, sought from where the adaptive one ended."""
        rho = float(self._trials.trials[name, adaptive].fit.get("rho", 0))
        if not rho:
            return None
        start = replace(adaptive, rho=rho, relaxation=RELAXATIONS[0])
        best = self._count(name, start, most)

        def improved_by(setting: Setting) -> bool:
            nonlocal best
            counted = self._count(name, setting, best.iterations - 1 if best else most)
            if counted and (not best or counted.iterations < best.iterations):
                best = counted
            return counted is not None and best is counted

        for factor in RHO_STEP, 1 / RHO_STEP:
            steps = 1
            while improved_by(replace(start, rho=rho * factor**steps)):
                steps += 1
            if steps > 1:
                break
        if best:
            improved_by(replace(best, relaxation=RELAXATIONS[1]))
        return best

    def _finalists(self, name: str) -> list[Setting]:
        """Of an iterative peer: each method with an adaptive rho and with its best constant one."""
        found: list[Setting | None] = []

        def most() -> int:
            return min((HOPELESS * s.iterations for s in found if s), default=MOST_ITERATIONS)

        for setting in CONTENDERS[name].settings(self._task):
            found.append(self._count(name, setting, most()))
            found.append(self._fix_rho(name, setting, most()))
        finalists = [setting for setting in found if setting]
        if isinstance(self._task, Dense):
            finalists += [replace(setting, one_blas_thread=True) for setting in finalists]
        return finalists

    def _accurate(self, name: str, setting: Setting) -> bool:
        if (name, setting) not in self._trials.trials:
            self._trials.record((name, setting), self._run(name, setting, Effort()))
        return self._trials.accurate((name, setting))

    def _pilot_seconds(self, name: str, setting: Setting) -> float:
        run = self._run(name, replace(setting, pilot=True), Effort(runs=2))
        return float("inf") if run.failure else run.seconds

    def _peer(self, name: str) -> tuple[Setting, Run] | None:
        """Only counts and accuracy are remembered. Times are always measured afresh."""
        contender = CONTENDERS[name]
        if contender.iterative:
            settings = self._finalists(name)
        else:
            settings = [s for s in contender.settings(self._task) if self._accurate(name, s)]
        estimates = {setting: self._pilot_seconds(name, setting) for setting in settings}
        if not estimates:
            return None
        setting = min(estimates, key=lambda setting: estimates[setting])
        self._workers[name].close()  # or what its trials left allocated would not count as memory
        return setting, self._run(name, setting, BRIEF if estimates[setting] > SLOW else CAREFUL)

    def _matched(self) -> tuple[Setting, Run] | None:
        target = self._task.target
        for tol in (tol for tol in TOLERANCES if target / 100 <= tol <= 0.1):
            setting = Setting(tol=tol)
            run = self._run("pauca", setting, Effort())
            if self._trials.excess(run) <= target:
                again = self._run("pauca", setting, BRIEF)
                return setting, min(run, again, key=lambda run: run.seconds)
        return None

    def _result(self, name: str, timing: tuple[Setting, Run] | None) -> Result | None:
        return Result(name, *timing, self._trials.excess(timing[1])) if timing else None

    def run(self, names: list[str]) -> Row:
        """Each task has one peer. The objective that it must approach comes from pauca."""
        able = (name for name in names if name != "pauca" and CONTENDERS[name].settings(self._task))
        peer, own = next(able, ""), "pauca" in names
        default = matched = rival = None
        if own or (peer and self._trials.best is None):
            default = Setting(), self._run("pauca", Setting(), CAREFUL)
        if peer and self._trials.best is not None:
            rival = self._peer(peer)
            matched = self._matched() if own else None
        results = ("pauca", default), ("pauca", matched), (peer, rival)
        return Row(*(self._result(*result) for result in results))
