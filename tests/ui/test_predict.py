import re
from dataclasses import replace

import numpy as np
import pytest

from tests import chores
from tests.app import button, go, open_page, pictures, settle, text, workspace
from tests.chores import fit_model
from tests.clips import clip_bytes, scene, write_motions
from tests.planted import table
from tests.saved_files import picture, project_bytes, small_dataset
from wsdg import load, load_demo, load_model, make_method
from wsdg.store.model_file import model_bytes
from wsdg.store.project_file import load_project
from wsdg.training.predictions import nearest_rows, predictions_of
from wsdg.ui.session import state

SVM = {"train.method": "svm"}


def colours():
    shades = range(150, 250, 10)
    files = [(f"red/{shade}.png", picture((shade, 20, 20), "PNG")) for shade in shades]
    return load(
        files + [(f"blue/{shade}.png", picture((20, 20, shade), "PNG")) for shade in shades], "pixels"
    )


def drop(app, label, *files, errors=False):
    uploader = next(one for one in app.file_uploader if one.label.startswith(label))
    uploads = [(name, content, "application/octet-stream") for name, content in files]
    uploader.set_value(uploads if label == "Pictures" else uploads[0])
    return settle(app, errors=errors)


def test_the_matching_domain_and_the_neighbours_are_the_planted_ones():
    data = small_dataset()
    weights = np.eye(2)[(data.train.domains == "shop").astype(int)]
    model = fit_model(data, "wsdg", {"bag_size": 1, "C1": 10}, domain_weights=weights)
    said = predictions_of(model, data)
    assert np.mean(said.domains == (data.domains == "shop")) > 0.75
    nearest = np.array(nearest_rows(data.test, np.arange(15), data.train, 3))
    assert (data.train.true_labels[nearest] == data.test.labels[:, None]).all()


def test_test_samples_show_until_pictures_are_dropped_in():
    app = open_page("predict", colours(), settings=SVM)
    assert re.search(r"Meanwhile, \d+ held-out samples", text(app)) and pictures(app)
    drop(app, "Pictures", ("*new*.jpg", picture((10, 10, 222))), ("page.jpg", b"<html></html>"))
    new, *nearest = pictures(app)
    assert (new["id"], {card["caption"] for card in nearest}) == ("*new*.jpg", {"blue"})
    assert "#### blue" in text(app)
    assert "a web page" in app.dataframe[0].value.to_csv()
    button(app, "Clear").click()
    assert "Meanwhile" in text(settle(app))


def test_an_opened_model_reads_pictures_with_its_own_encoder():
    content = model_bytes(fit_model(colours(), "svm"))
    app = open_page("predict", small_dataset(), settings=SVM)
    assert "damaged" in text(drop(app, "A model", ("m.wsdg", content[:-30]), errors=True))
    assert "This model knows: blue, red" in text(drop(app, "A model", ("m.wsdg", content)))
    assert "#### red" in text(drop(app, "Pictures", ("new.jpg", picture((222, 10, 10)))))


def test_an_opened_model_outlasts_a_change_of_data_and_is_not_scored_on_other_classes():
    model = fit_model(replace(load_demo().train, labels=np.char.add("my ", load_demo().train.labels)), "svm")
    app = drop(open_page("predict", small_dataset(), settings=SVM), "A model", ("m.wsdg", model_bytes(model)))
    workspace(app).settings["data.source"] = "demo"
    button(go(app, "data"), "Use clipart").click()
    shown = text(go(settle(app), "predict"))
    assert (
        "m.wsdg" in shown.replace("\\", "") and "This model knows: my " in shown and "Meanwhile" not in shown
    )
    said = predictions_of(model, load_demo().test)
    assert not said.mistakes.any() and "no such class" in said.evaluation.notes[-1]


def test_an_error_goes_with_its_cause():
    app = open_page("predict", colours(), settings=SVM)
    assert "m.wsdg" not in text(drop(app, "A model", ("m.wsdg", b"not a model"), errors=True)) and app.error
    assert not drop(app, "Pictures", ("new.jpg", picture("red"))).error


def test_samples_like_no_class_are_flagged_on_the_page_and_in_the_table():
    data = chores.small_dataset(spread=0.3)
    features = np.pad(data.features, ((0, 0), (0, 10)))
    features[-10:] = np.eye(features.shape[1])[-10:]  # in directions that no training sample has
    data = replace(data, features=features)
    app = open_page("predict", data, settings={**SVM, "predict.unfamiliar": True})
    table = predictions_of(workspace(app).results["train"].value.model, data.test).table()
    assert table["unfamiliar"][-10:].all() and table["prediction"].isin(data.classes).all()
    assert table["familiarity"][table["unfamiliar"]].max() < table["familiarity"][~table["unfamiliar"]].min()
    assert {card["id"] for card in pictures(app)} <= set(table["id"][table["unfamiliar"]])
    assert all(card["caption"].startswith("Unfamiliar") for card in pictures(app)) and pictures(app)


def test_a_shared_server_takes_no_path_from_a_model_file(monkeypatch, tmp_path):
    monkeypatch.setattr(state, "is_local", lambda: False)
    model = fit_model(replace(small_dataset(), encoder=str(tmp_path)), "svm")
    app = drop(open_page("predict", small_dataset(), settings=SVM), "A model", ("m", model_bytes(model)))
    assert "shared server" in text(drop(app, "Pictures", ("new.jpg", picture("red")), errors=True))


def test_clips_are_predicted_from_a_model_file_and_from_a_reopened_project(tmp_path, monkeypatch):
    write_motions(tmp_path / "clips", range(4), ("left", "right"))
    app = open_page("predict", load(tmp_path / "clips", "trajectories:size=2,levels=1"), settings=SVM)
    project, model = project_bytes(workspace(app)), model_bytes(workspace(app).results["train"].value.model)
    monkeypatch.setenv("WSDG_CACHE", str(tmp_path / "another machine"))
    (tmp_path / "clips").rename(tmp_path / "gone")
    clip = ("new.mp4", clip_bytes(scene(9, move=(-2, 0))))
    drop(app, "Open a project", ("p", project))
    assert "#### left" in text(drop(app, "Pictures", clip))
    model = load_model(model)
    new = load([clip], model.encoder_, labelled=False, codebook=model.codebook_)
    assert predictions_of(model, new).predicted.tolist() == ["left"]


def test_trained_models_and_experiments_reopen_without_being_computed_again():
    pages = ("domains", "train", "review", "likelihood", "sweeps", "compare", "predict")
    app = open_page("overview", small_dataset(), settings={"train.method": "wsdg"})
    for page in pages:
        go(app, page)
    left = workspace(app)
    assert len(left.results) >= 6

    again = open_page("predict", colours(), settings=SVM)
    drop(again, "Open a project", ("pets.wsdgproj", project_bytes(left)))
    opened = {name: workspace(again).results[name].value for name in ("train", "sweep", "comparison")}
    for page in pages:
        assert "stale" not in text(go(again, page))
    assert all(workspace(again).results[name].value is value for name, value in opened.items())
    notice = "This one was opened without its original files. Load their folder to get them back.\n"
    assert text(again).replace(notice, "") == text(app)


@pytest.mark.browser
def test_saving_and_opening_in_the_browser(tab, tmp_path):
    tab.open("predict?demo=clipart&seed=3&train.method=svm")
    tab.click("Save or open")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Save the project").click()
    download.value.save_as(tmp_path / "saved")
    assert load_project(tmp_path / "saved").dataset.digest == load_demo("clipart").digest
    before = tab.text

    tab.open("predict?train.method=svm")
    assert tab.text != before
    tab.click("Save or open")
    tab.page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(tmp_path / "saved")
    tab.page.wait_for_url("**/*demo=clipart&seed=3*")
    tab.settle()
    assert tab.text == before


def test_a_model_of_float_labels_agrees_with_their_table():
    data = table()
    codes = np.unique(data.labels, return_inverse=True)[1]
    model = make_method("svm").fit(data.features, codes.astype(float))
    assert predictions_of(model, replace(data, labels=codes.astype(str))).mistakes.sum() == 3


def test_a_project_keeps_the_datas_own_bags_after_they_were_set_aside():
    data = table()
    data = replace(data, bags=np.char.add(data.labels, (np.arange(len(data)) % 4).astype(str)))
    app = open_page("data", data, settings={"data.browse.view": "bags"})
    app.segmented_control(key="data bags").set_value("rank")
    assert workspace(settle(app)).dataset.bags is None

    again = open_page("predict", colours(), settings=SVM)
    drop(again, "Open a project", ("p.wsdgproj", project_bytes(workspace(app))))
    go(again, "data").segmented_control(key="data bags").set_value("data")
    assert workspace(settle(again)).dataset.bags.tolist() == data.bags.tolist()


def test_pictures_of_one_name_are_all_predicted():
    app = open_page("predict", colours(), settings=SVM)
    drop(app, "Pictures", ("1.jpg", picture((10, 10, 222))), ("1.jpg", picture((222, 10, 10))))
    assert "2 samples of yours" in text(app)
