"""A sweep whose cluster fails keeps the points that had finished."""

import pandas as pd
import pytest
from typer import Exit

from tests.saved_files import small_dataset
from wsdg.cli import experiments
from wsdg.experiments.sweeps import Sweep, run_sweep
from wsdg.support.errors import UnavailableError


def test_the_finished_points_are_written(tmp_path, monkeypatch, capsys):
    def fail_after_one_value(dataset, plan, **_):
        run_sweep(dataset, Sweep("C", ["svm"], [0.123], 1), n_jobs=1)
        raise UnavailableError("The scheduler is gone.")

    monkeypatch.setattr(experiments, "run_sweep", fail_after_one_value)
    with pytest.raises(Exit) as ending:
        experiments.sweep_variable(
            small_dataset(), Sweep("C", ["svm"], [0.123, 4.56], 1), tmp_path / "s.csv", "x", 1
        )
    assert ending.value.exit_code == 1 and "The scheduler is gone." in capsys.readouterr().err
    assert set(pd.read_csv(tmp_path / "s.csv")["C"]) == {0.123}
