"""Projects that version 1 saved from the app: one that has visited every page, and one of pictures."""

import hashlib

import pytest

from tests.app import go, open_project, text, workspace
from tests.saved_files import FOLDER, project_bytes, small_dataset
from wsdg import load_model
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision
from wsdg.store.project_file import load_project


def opened(name, resaved=False):
    project = load_project(FOLDER / f"{name}-1.wsdgproj")
    return load_project(project_bytes(project, originals=True)) if resaved else project


@pytest.mark.parametrize("resaved", [False, True])
def test_the_project_that_visited_every_page_opens_whole(resaved):
    project, data = opened("visited", resaved), small_dataset()
    assert project.dataset.digest == data.digest and not project.notices
    assert (project.seed, project.settings["train.wsdg.eta"]) == (3, 0.7)
    moved, dropped, kept = data.ids[[9, 19, 4]]
    assert project.review.decisions == {moved: Decision("relabel", "cat"), dropped: DROP, kept: KEEP}
    assert project.review.undo().decisions[kept] == DROP
    assert project.review.undo().undo().decisions == {moved: Decision("relabel", "cat")}
    runs = {"train", "overview", "outliers", "outliers.after", "likelihood.run"}
    assert project.results.keys() == {*runs, "domains", "sweep", "comparison"}
    for name in runs:
        run = project.results[name].value
        assert (run.model.predict(run.dataset.test.features) == run.predictions).all()
        assert run.dataset.media is project.dataset.media


@pytest.mark.parametrize("resaved", [False, True])
def test_the_project_of_own_pictures_opens_whole(resaved):
    project = opened("pictures", resaved)
    data = project.dataset
    assert (len(data), data.classes, len(data.skipped)) == (48, ["disc", "square"], 1)
    assert data.digests[5] == hashlib.sha256(data.media.original(data.ids[5])).hexdigest()
    assert len(project.review.steps) == 3 and not project.notices
    assert project.results["data.as_loaded"].value.bags is None and data.bags is not None
    (_, model), samples = project.results["predict.model"].value, project.results["predict.samples"].value
    assert samples.media.thumbnail("new.png")
    for saved in (model, load_model(FOLDER / "auto-1.wsdg")):
        assert saved.predict(samples.features).tolist() == ["disc"]
        assert not saved.unfamiliar(samples.features).any()


@pytest.mark.parametrize("name", ["visited", "pictures"])
def test_a_saved_run_is_current_until_a_setting_changes(name):
    project = opened(name)
    saved = project.results["train"].value
    app = open_project(project, "train")
    assert "stale" not in text(app) and workspace(app).results["train"].value is saved
    workspace(app).seed += 1
    assert "stale" in text(go(app, "train"))


@pytest.mark.parametrize(("page", "name"), [("sweeps", "sweep"), ("compare", "comparison")])
def test_a_saved_experiment_is_shown_without_running_again(page, name):
    project = opened("visited")
    saved = project.results[name].value
    app = open_project(project, page)
    assert workspace(app).results[name].value is saved and app.get("plotly_chart")
    assert "stale" not in text(app)
