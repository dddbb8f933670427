"""Pictures that are added on Predict: sorted, measured on, saved and exported."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.app import button, go, grids, open_page, pictures, session, settle, text, workspace
from tests.chores import fit_model
from tests.saved_files import picture, project_bytes
from tests.ui.test_predict import SVM, colours, drop
from wsdg import load
from wsdg.cleaner import Cleaning
from wsdg.cleaning.options import Options
from wsdg.cleaning.review.decisions import Decision
from wsdg.cleaning.training_with_decisions import fit_reviewed
from wsdg.store.added_samples import OWN_PHOTOS, TO_SORT, with_added
from wsdg.store.autosave import Autosave
from wsdg.store.model_file import model_bytes
from wsdg.store.project_file import load_project
from wsdg.store.request import Request
from wsdg.store.workspace import Workspace
from wsdg.training.own_photos import distance_rank
from wsdg.training.plans import Plan


def new_files(number):
    """Reds and blues in turn, each with a pattern of its own so that none is a copy."""
    return [(f"{n}.png", patterned(n, (200, 30, 30) if n % 2 else (30, 30, 200))) for n in range(number)]


def patterned(seed, colour):
    pixels = np.random.default_rng(seed).integers(-25, 25, (8, 8, 1)) + colour
    Image.fromarray(pixels.astype(np.uint8)).resize((32, 32)).save(file := BytesIO(), "PNG")
    return file.getvalue()


def upload(app, files):
    uploader = next(one for one in app.file_uploader if one.label.startswith(("Pictures", "Photos")))
    uploader.set_value([(name, content, "image/png") for name, content in files])
    return settle(app)


def label(app, ids):
    labels = {sample: "red" if int(sample.split("/")[1][:-4]) % 2 else "blue" for sample in ids}
    work = workspace(app)
    work.review = work.review.decide({sample: Decision("relabel", name) for sample, name in labels.items()})
    return settle(app)


def test_own_pictures_get_the_answers_of_the_model_that_downloads():
    data = colours()
    app = drop(open_page("predict", data, settings=SVM), "Pictures", ("new.jpg", picture((222, 10, 10))))
    used = workspace(app).results["train.final"].value
    assert model_bytes(used) == model_bytes(fit_reviewed(data, Plan("svm"), {}))
    assert not np.array_equal(used.coef_, workspace(app).results["train"].value.model.coef_)


def test_after_a_visit_to_train_an_opened_file_gives_way():
    app = open_page("predict", colours(), settings=SVM)
    drop(app, "A model", ("old.wsdg", model_bytes(fit_model(colours(), "svm"))))
    assert "as set on Train" not in text(app)
    assert "as set on Train" in text(go(go(app, "train"), "predict"))


def test_sorted_pictures_stay_in_place_and_then_train():
    crawl = [(f"{'red' if n % 2 else 'blue'}/{name}", file) for n, (name, file) in enumerate(new_files(40))]
    app = open_page("predict", load(crawl[8:], "pixels"), settings={**SVM, "predict.task": "sort"})
    upload(app, new_files(8))
    shown = pictures(app)
    assert len(shown) == 8 and "8 of 8 unlabelled samples left" in text(app)
    next(one for one in app.button if one.label.startswith("Accept")).click()
    (step,) = workspace(settle(app)).review.steps
    assert step.source == "bulk" and 0 < len(step.decisions) < 8 and pictures(app) == shown
    assert "All 8 are sorted" in text(label(app, [card["id"] for card in shown]))
    assert "the same file already: 2 pictures" in text(upload(app, new_files(2)))
    trained = workspace(go(app, "train")).results["train"].value.dataset.train
    assert {card["id"] for card in shown} <= set(trained.ids)


def test_photos_for_measuring_are_never_trained_on():
    app = upload(open_page("predict", colours(), settings={**SVM, "predict.task": "photos"}), new_files(26))
    measured, others = (grid["strips"][0]["ids"] for grid in grids(app))
    assert (len(measured), len(others)) == (20, 6)
    assert "20 photos of 2 classes" in text(label(app, measured)) and "83.9 to 100.0" in text(app)
    assert "Before training on any" in text(label(app, others[:2]))
    trained = workspace(go(app, "train")).results["train"].value.dataset.train.ids
    assert set(trained) & {*measured, *others} == set(others[:2])
    button(go(app, "predict"), "Remove the 4 added pictures with no decision").click()
    assert len(workspace(settle(app)).dataset) == len(colours()) + 22


def test_both_reports_give_the_accuracy_on_ones_own_photos(monkeypatch):
    app = upload(open_page("predict", colours(), settings={**SVM, "predict.task": "photos"}), new_files(20))
    label(app, grids(app)[0]["strips"][0]["ids"][:10])
    session(app).decide(f"{OWN_PHOTOS}0.png", "relabel", "red")  # it is blue
    makers = {}
    for module in ("wsdg.ui.export.files", "wsdg.ui.train.downloads"):
        monkeypatch.setattr(
            f"{module}.download_button", lambda name, make, *_, **__: makers.update({name: make})
        )
    go(go(app, "train"), "export")
    for name in ("Report (HTML)", "Cleaning report (HTML)"):
        report = makers[name]()
        assert "on your own photos: 90.0% (95% interval 59.6 to 98.2) on 10 photos" in report
        assert "Not scored: 10 photos" in report


@pytest.mark.parametrize("way", ["restart", "project"])
def test_added_files_are_exported_after_reopening(way, tmp_path):
    for name, content in new_files(8):
        (path := tmp_path / "crawl" / "ab"[int(name[0]) % 2] / name).parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content)
    files = [("1.png", patterned(20, (200, 30, 30))), ("x/1.png", patterned(21, (200, 30, 30)))]
    new = replace(load(files, "pixels", labelled=False), labels=np.array(["", ""]))
    data, ids = with_added(load(tmp_path / "crawl", "pixels"), new, TO_SORT)
    work = Workspace(data, request=Request.of_paths(tmp_path / "crawl", None, "pixels"))
    work.review = work.review.decide(dict.fromkeys(ids.values(), Decision("relabel", "b")))
    Autosave(tmp_path / "saved").save(work)
    work = Autosave(tmp_path / "saved").open()
    if way == "project":
        work = load_project(project_bytes(work, originals=True))
    cleaning = Cleaning(work.dataset, Options(follow_model=False), work)
    copied = {path.read_bytes() for path in (cleaning.export(tmp_path / "out") / "b").iterdir()}
    assert len(copied) == 6 and {content for _, content in files} <= copied
    assert cleaning.report(tmp_path / "report.html")
    assert cleaning.table().set_index("id").loc[[*ids.values()], "new_label"].tolist() == ["b", "b"]


def test_added_pictures_stay_when_their_folder_is_loaded_again(tmp_path):
    for n, (name, content) in enumerate(new_files(12)[4:]):
        (path := tmp_path / ("red" if n % 2 else "blue") / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    app = open_page("predict", load(tmp_path, "pixels"), settings={**SVM, "predict.task": "sort"})
    workspace(app).request = Request.of_paths(tmp_path, None, "pixels")
    app.session_state["visit"].current.owner = app.session_state["owner"] = "one visitor"
    label(upload(app, new_files(2)), [f"{TO_SORT}1.png"])
    (tmp_path / "red/more.png").write_bytes(patterned(30, (200, 30, 30)))
    button(go(app, "data"), "Load again").click()
    work = workspace(settle(app))
    assert len(work.dataset) == 11 and work.review.decisions == {
        f"{TO_SORT}1.png": Decision("relabel", "red")
    }
    assert work.dataset.media.original(f"{TO_SORT}1.png") == new_files(2)[1][1]


def test_the_distance_is_about_half_for_the_same_source():
    rng = np.random.default_rng(0)
    training, same = rng.normal(size=(2, 400, 16)) + 2 * np.eye(16)[0]
    assert 0.4 < distance_rank(training, same) < 0.6 < 0.9 < distance_rank(training, same - 8 * np.eye(16)[0])
