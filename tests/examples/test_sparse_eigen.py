"""The sparse eigenvector experiment, on its smallest data and at two counts."""

import figures
import numpy as np
import sparse_eigen
from eigen_problems import TASKS


def test_the_experiment(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(sparse_eigen, "COUNTS", [4, 12])
    monkeypatch.setattr(sparse_eigen, "TIMED_COUNT", 4)
    monkeypatch.setitem(sparse_eigen.OTHERS["exact"], "max_work", 2000)
    monkeypatch.setattr(figures, "FOLDER", tmp_path)
    outcomes = {(task, "randn-100"): sparse_eigen.experiment(task, "randn-100") for task in TASKS}
    for outcome in outcomes.values():
        assert np.all(outcome.values["auto"] >= outcome.best * (1 - 1e-9))
        assert np.all(outcome.values["DEC-B"] > outcome.values["TRF"])
        assert outcome.by_make_up["R6S6"].mean() > outcome.by_make_up["R6S0"].mean()

    sparse_eigen.present(outcomes)
    assert "QMM-exp" in capsys.readouterr().out
    assert len(list(tmp_path.glob("eigen_*.png"))) == 3
