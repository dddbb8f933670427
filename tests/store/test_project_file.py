from dataclasses import replace

import numpy as np
import pytest

from tests.saved_files import FOLDER, project_bytes, rewritten, small_dataset
from wsdg import load_demo
from wsdg.cleaning.review.decisions import Decision, Review
from wsdg.cleaning.training_with_decisions import run_reviewed
from wsdg.store.project_file import PROJECT, load_project
from wsdg.store.workspace import Result, Workspace
from wsdg.support.errors import DataError
from wsdg.training.plans import Plan


@pytest.mark.parametrize("originals", [False, True])
def test_a_project_comes_back_as_it_was_left(originals):
    data = replace(
        small_dataset(), skipped=[("a.txt", "text")], warnings=["Beware"], reading={"layout": "class"}
    )
    first, second = data.ids[:2].tolist()
    review = Review().decide({first: Decision("drop")}).decide({second: Decision("relabel", "fox")})
    run = run_reviewed(data, Plan("svm"), review.decisions)
    settings = {"train.method": "svm", "sweeps.values": [0.5, 1]}
    left = Workspace(data, None, 5, settings, {"train": Result(run, "inputs")}, review)

    again = load_project(project_bytes(left, originals=originals))

    assert (again.seed, again.settings, again.review, again.demo) == (5, settings, review, None)
    assert again.review.undo().decisions == {first: Decision("drop")}
    for name in ("digest", "name", "skipped", "warnings", "reading"):
        assert getattr(again.dataset, name) == getattr(data, name)
    for sample in data.ids:
        assert again.dataset.media.thumbnail(sample) == data.media.thumbnail(sample)
        assert again.dataset.media.original(sample) == (data.media.original(sample) if originals else None)
    kept = again.results["train"]
    assert (kept.inputs, kept.value.dataset.digest) == ("inputs", run.dataset.digest)
    assert kept.value.dataset.media is again.dataset.media
    np.testing.assert_array_equal(kept.value.model.predict(data.test.features), run.predictions)


def test_only_the_unchanged_demo_reopens_as_the_demo():
    demo = load_demo()
    assert load_project(project_bytes(Workspace(demo, "emoji"))).demo == "emoji"
    changed = load_project(project_bytes(Workspace(replace(demo, labels=demo.labels[::-1]), "emoji")))
    assert changed.demo is None
    assert changed.dataset.media.thumbnail(demo.ids[0]) == demo.media.thumbnail(demo.ids[0])


def _whole(manifest):
    return next(state for name, state in manifest["objects"] if name == "Dataset")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda manifest: manifest.update(version=PROJECT.version + 1), "newer wsdg"),
        (lambda manifest: manifest.update(format="wsdg-model"), "is a model file"),
        (lambda manifest: manifest.update(content=[1]), "damaged"),
        (lambda manifest: _whole(manifest).update(digest="another's"), "damaged"),
        (lambda manifest: _whole(manifest).update(media="pictures"), "damaged"),
        (lambda manifest: _whole(manifest).update(labels=["cat"]), "must match"),
    ],
)
def test_a_wrong_file_gets_a_clear_error(change, words):
    saved = project_bytes(Workspace(small_dataset()))
    assert len(load_project(rewritten(saved, lambda _: None)).dataset) == 60
    with pytest.raises(DataError, match=words):
        load_project(rewritten(saved, change))


@pytest.mark.parametrize(
    "change",
    [
        lambda state: state.update(renamed=state.pop("predictions")),
        lambda state: state.update(predictions={"array": 999}),
        lambda state: state.update(model={"object": 0}, dataset={"object": 999}),
    ],
)
@pytest.mark.parametrize("version", range(1, PROJECT.version + 1))
def test_an_unreadable_result_is_told_and_costs_nothing_else(change, version):
    def spoil(manifest):
        change(next(state for name, state in manifest["objects"] if name == "Run"))

    project = load_project(rewritten((FOLDER / f"project-{version}.wsdgproj").read_bytes(), spoil))
    assert ["'auto' cannot be read" in notice for notice in project.notices] == [True]
    assert "auto" not in project.results and "wsdg" in project.results
    assert len(project.dataset) == 60 and len(project.review.decisions) == 1


def test_a_project_holds_no_views_and_the_features_once():
    data = replace(small_dataset().train, features=np.random.default_rng(0).random((45, 3000)))
    run = run_reviewed(data, Plan("svm"), {})
    saved = project_bytes(Workspace(data, results={"run": Result(run), "view": Result([object()])}))
    again = load_project(saved)
    assert list(again.results) == ["run"] and again.results["run"].value.dataset.digest == run.dataset.digest
    assert len(saved) < 1.5 * len(project_bytes(Workspace(data)))


@pytest.mark.parametrize("version", range(1, PROJECT.version + 1))
def test_the_kept_project_still_opens_and_every_model_in_it_scores_as_it_did(version):
    project, data = load_project(FOLDER / f"project-{version}.wsdgproj"), small_dataset()
    assert project.dataset.ids.tolist() == data.ids.tolist()
    assert project.dataset.media.original(data.ids[0]).startswith(b"\x89PNG")
    assert (project.seed, project.settings) == (7, {"train.method": "wsdg"})
    assert project.review.decisions == {data.ids[9]: Decision("relabel", "cat")}
    assert set(project.results.pop("sweep").value.table().query("method == 'wsdg'")["eta"]) == {0.6, 0.8}
    assert {"svm", "wsdg"} <= set(project.results.pop("comparison").value.table()["method"])
    assert len(project.results) > 40
    for method, result in project.results.items():
        run, scores = result.value
        now = run.model.class_scores(project.dataset.features)
        np.testing.assert_allclose(now, scores, rtol=1e-3, atol=1e-4, err_msg=method)
