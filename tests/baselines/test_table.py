"""What every baseline must do, whatever its algorithm."""

from threading import Event
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from tests.baseline_problems import assert_same_scores, blobs
from tests.estimator_checks import run_estimator_checks
from wsdg.baselines.table import BASELINES
from wsdg.solvers import box_qp
from wsdg.support.errors import Cancelled, DataError, SettingsError
from wsdg.support.progress import monitor

KEYWORDS = {"text": "privileged", "domains": "domains", "target": "X_target"}
X, CODES = blobs(spread=0.25)
NAMES = np.array(["cat", "dog", "owl"])
NEW, TRUTH = blobs(spread=0.25, seed=1)
# One row for each class of estimator, and for each fusion of the wrapper.
DISTINCT = [name for name in BASELINES if "hoffman" not in name and not name.startswith(("sa-", "gfk-"))]


def train(name, X=X, codes=CODES, target=NEW, **settings):
    row = BASELINES[name]
    inputs = {
        "text": [f"{NAMES[code]} number{position % 4}" for position, code in enumerate(codes)],
        "domains": np.arange(len(codes)) % 2,
        "target": target,
    }
    extras = {KEYWORDS[need]: inputs[need] for need in row.needs}
    return row.estimator().set_params(**settings).fit(X, NAMES[codes], **extras)


@pytest.mark.parametrize("name", DISTINCT)
def test_scikit_learn_s_estimator_checks(name):
    row = BASELINES[name]
    estimator = row.estimator()
    quick = {"max_planes": 2, "n_rounds": 2, "lam": 10.0}  # SVM+ at its usual lam is slow on the checks' data
    estimator.set_params(**{key: quick[key] for key in quick.keys() & estimator.get_params()})
    run_estimator_checks(estimator, *(KEYWORDS[need] for need in row.needs))


@pytest.mark.parametrize("name", BASELINES)
def test_learns_an_easy_problem(name):
    assert train(name).score(NEW, NAMES[TRUTH]) > 0.8


@pytest.mark.parametrize("name", DISTINCT)
def test_very_wide_features_give_the_same_model(name):
    embedding = np.linalg.qr(np.random.default_rng(0).normal(size=(20_000, 6)))[0].T
    wide = train(name, X @ embedding, target=NEW @ embedding).class_scores(NEW @ embedding)
    assert_same_scores(wide, train(name).class_scores(NEW), 0.05)


@pytest.mark.parametrize("name", [name for name, row in BASELINES.items() if "kernel" in row.uses])
def test_a_precomputed_kernel_gives_the_same_model(name):
    rows, new = normalize(X), normalize(NEW)
    model = train(name, rows @ rows.T, kernel="precomputed")
    assert_same_scores(model.class_scores(new @ rows.T), train(name).class_scores(NEW), 0.05)


@pytest.mark.parametrize("name", DISTINCT)
@pytest.mark.parametrize("rows", [X[::10], np.ones((6, 6)), np.zeros((6, 6))], ids=["few", "alike", "zero"])
def test_degenerate_data_gives_finite_scores(name, rows):
    assert np.isfinite(train(name, rows, CODES[::10], target=rows).class_scores(NEW)).all()


@pytest.mark.parametrize("name", [name for name, row in BASELINES.items() if row.needs])
def test_a_missing_input_is_named(name):
    row = BASELINES[name]
    with pytest.raises(DataError, match=KEYWORDS[row.needs[0]]):
        row.estimator().fit(X, CODES)


@pytest.mark.parametrize("name", DISTINCT)
def test_every_numeric_setting_is_checked(name):
    for setting, value in BASELINES[name].estimator().get_params().items():
        if type(value) in (int, float) and not setting.endswith("random_state"):
            with pytest.raises(SettingsError, match=setting.removeprefix("estimator__")):
                train(name, **{setting: -1})


@pytest.mark.parametrize("name", DISTINCT)
def test_reports_progress_and_can_be_cancelled(name):
    stop = Event()
    with monitor(lambda progress: stop.set(), stop), pytest.raises(Cancelled):
        train(name)


@pytest.mark.parametrize(
    "name", [name for name in DISTINCT if name not in ("svm", "svm-tuned", "gong-ensemble")]
)
def test_refuses_what_would_not_fit_in_memory(name, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(SettingsError, match="memory"):
        train(name)


def test_the_qp_solver_says_when_it_stops_short_or_diverges(monkeypatch):
    one = sparse.eye_array(2)
    with pytest.raises(DataError, match="positive semidefinite"):
        box_qp.solve_box_qp([(np.array([[1.0, -2], [-2, 1]]), one)], -np.ones(2))
    monkeypatch.setattr(box_qp, "MAX_SWEEPS", 2)
    with pytest.warns(ConvergenceWarning):
        box_qp.solve_box_qp([(np.array([[1, -0.9], [-0.9, 1]]), one)], -np.ones(2))
