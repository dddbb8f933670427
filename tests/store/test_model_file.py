import io
import os
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from tests.chores import class_scores, fit_model
from tests.inputs import Witness
from tests.saved_files import FOLDER, rewritten, small_dataset
from wsdg import METHODS, WSDG, load_model, make_method, save_model
from wsdg.store.model_file import MODEL, model_bytes
from wsdg.support.errors import DataError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
DATA = small_dataset()


@pytest.fixture(scope="module")
def saved():
    return model_bytes(fit_model(DATA, "svm"))


@pytest.mark.parametrize(
    ("method", "params"),
    [*((name, {}) for name in METHODS), ("wsdg", {"kernel": "rbf"}), ("lre-svm", {"kernel": "rbf"})],
)
def test_a_reloaded_model_scores_identically(method, params, tmp_path):
    model = fit_model(DATA, method, params)
    save_model(model, tmp_path / "model")
    again = load_model(tmp_path / "model")
    scores = class_scores(model, DATA)
    assert np.ptp(scores) > 0
    np.testing.assert_array_equal(class_scores(again, DATA), scores)
    assert vars(again).keys() == vars(model).keys()
    assert repr(clone(again)) == repr(model)


@pytest.mark.parametrize(
    "names",
    [
        [3, 10**30, -1],
        [("a", 1), ("a", 2), ("b", (None, 2.5))],
        ["007", 7, "None"],
        [b"\xff", frozenset({1}), "\udcff=é"],
        [date(2020, 1, 2), Decimal("1.10"), np.int8(3)],
        np.array(["2020-01-01", "2021-01-01", "2022-01-01"], dtype="datetime64[D]"),
    ],
)
def test_labels_keep_their_value_and_type(names):
    labels = [names[code] for code in np.arange(60) % 3]
    model = WSDG(1, random_state=np.random.RandomState(0)).fit(DATA.features, labels)
    again = load_model(model_bytes(model))
    assert [repr(label) for label in again.predict(DATA.features)] == [
        repr(label) for label in model.predict(DATA.features)
    ]
    assert set(again.classes_) == set(names)
    assert again.random_state.rand() == model.random_state.rand()


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path, saved):
    path = tmp_path / "model"
    path.write_bytes(saved)
    odd = make_method("svm").fit(DATA.features, [object(), object(), object()] * 20)
    for model, words in [(WSDG(), "not trained"), (LogisticRegression(), "own estimators"), (odd, "labels")]:
        with pytest.raises(DataError, match=words):
            save_model(model, path)
    assert path.read_bytes() == saved
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_the_old_file(tmp_path, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DataError, match="No space"):
        save_model(load_model(saved), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_damage_is_an_error_and_never_another_model(saved):
    scores, refused = class_scores(load_model(saved), DATA), 0
    cut = [saved[:length] for length in range(0, len(saved), 97)]
    flipped = [saved[:at] + bytes([saved[at] ^ 0x10]) + saved[at + 1 :] for at in range(0, len(saved), 7)]
    for content in cut + flipped:
        try:
            model = load_model(content)
        except DataError:
            refused += 1
        else:
            np.testing.assert_array_equal(class_scores(model, DATA), scores)
    # The rest of the flips fell on what a zip does not need, such as its dates.
    assert len(flipped) / 2 < refused - len(cut) < 0.95 * len(flipped)


def test_each_wrong_file_is_named_for_what_it_is(tmp_path, saved):
    newer = rewritten(saved, lambda manifest: manifest.update(version=MODEL.version + 1, content="?"))
    for source, words in [
        (newer, "newer wsdg"),
        (FOLDER / "project-1.wsdgproj", "is a project file"),
        (tmp_path / "absent", "No such file"),
        (tmp_path, "Cannot read"),
        (b"id,label\n", "not a wsdg model file"),
    ]:
        with pytest.raises(DataError, match=words):
            load_model(source)


@pytest.mark.parametrize("name", ["Popen", "os.system", "SVC", "SourceMedia", "HubModel"])
def test_only_listed_classes_are_built(saved, name):
    with pytest.raises(DataError, match="does not know"):
        load_model(rewritten(saved, lambda manifest: manifest["objects"].__setitem__(-1, [name, {}])))


def test_a_pickled_array_is_refused_unread(saved, tmp_path):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(file, "w") as archive:
        for name in set(old.namelist()) - {"arrays/0.npy"}:
            archive.writestr(name, old.read(name))
        with archive.open("arrays/0.npy", "w") as entry:
            np.save(entry, np.array([Witness(tmp_path / "unpickled")]), allow_pickle=True)
    with pytest.raises(DataError, match="damaged"):
        load_model(file.getvalue())
    assert not (tmp_path / "unpickled").exists()


def test_files_name_no_module(saved):
    assert b"wsdg." not in zipfile.ZipFile(io.BytesIO(saved)).read("manifest.json")


@pytest.mark.parametrize("version", range(1, MODEL.version + 1))
def test_the_kept_model_file_still_predicts(version):
    model = load_model(FOLDER / f"model-{version}.wsdg")
    assert (model.predict(DATA.test.features) == DATA.test.labels).all()
