import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import inputs
from tests.inputs import peak_bytes
from tests.saved_files import FOLDER, small_dataset
from wsdg import Dataset, load
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision, Review
from wsdg.readers.media import SourceMedia
from wsdg.store.autosave import VERSION, Autosave, saved_work
from wsdg.store.journal import read_journal, write_journal
from wsdg.store.request import Request
from wsdg.store.workspace import Result, Workspace
from wsdg.support import large_arrays
from wsdg.support.errors import DataError
from wsdg.training.runs import train

DATA = small_dataset()
STEPS = st.none() | st.dictionaries(
    st.sampled_from(["a", "b\n", "\udcff é"]), st.sampled_from([KEEP, DROP, Decision("relabel", "x\n")])
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(STEPS, max_size=3), min_size=1, max_size=5))
def test_the_journal_follows_any_run_of_steps_and_undos(tmp_path_factory, rounds):
    path, review, saved = tmp_path_factory.mktemp("journal") / "steps", Review(), None
    for steps in rounds:
        for step in steps:
            review = review.undo() if step is None else review.decide(step)
        write_journal(path, review, saved)
        saved = review
        assert read_journal(path) == (review, 0)


def saved(folder, **parts):
    workspace, autosave = Workspace(DATA, **parts), Autosave(folder)
    autosave.save(workspace)
    return workspace, autosave


def decide(workspace, autosave, row):
    workspace.review = workspace.review.decide({str(DATA.ids[row]): DROP})
    autosave.save(workspace)


def test_work_comes_back_and_a_decision_rewrites_neither_data_nor_results(tmp_path):
    results = {"train": Result(train(DATA, "svm"), "inputs"), "view": Result([1, 2], "other")}
    workspace, autosave = saved(tmp_path / "a", seed=4, settings={"x": [0.5, "y"]}, results=results)
    before = {path: path.stat().st_ino for path in autosave.folder.iterdir() if path.name != "work.json"}
    decide(workspace, autosave, 1)
    decide(workspace, autosave, 2)
    assert {path: path.stat().st_ino for path in before} == before and len(before) == 3

    again = Autosave(tmp_path / "a").open()
    assert (again.seed, again.settings, again.review) == (4, {"x": [0.5, "y"]}, workspace.review)
    assert list(again.results) == ["train"] and again.results["train"].inputs == "inputs"
    assert again.results["train"].value.dataset.media is again.dataset.media
    assert again.dataset.media.original(DATA.ids[0]) == DATA.media.original(DATA.ids[0])
    assert [(work.id, work.name, work.n_decisions) for work in saved_work(tmp_path)] == [("a", "pets", 2)]


def test_saving_a_decision_does_no_work_for_each_sample(tmp_path):
    ids = np.array([f"{row}.jpg" for row in range(50_000)])
    data = Dataset(ids, np.zeros((len(ids), 1)), np.full(len(ids), "a"), digests=np.char.add(ids, "#"))
    workspace, autosave = Workspace(data, review=Review().decide({"7.jpg": DROP})), Autosave(tmp_path / "a")
    autosave.save(workspace)
    workspace.review = workspace.review.decide({"8.jpg": DROP})
    assert peak_bytes(lambda: autosave.save(workspace)) < 2 * len(ids)
    assert saved_work(tmp_path)[0].marks == ["7.jpg#", "8.jpg#"]


def test_many_pictures_are_saved_and_opened_without_being_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(large_arrays, "LARGE_BYTES", 1000)
    monkeypatch.setattr("wsdg.store.archive._BLOCK_BYTES", 100_000)
    rng = np.random.default_rng(0)
    thumbnails = {sample: rng.bytes(200_000) for sample in DATA.ids.tolist()}
    data = replace(DATA, features=rng.random((9, 60), np.float32).T, media=SourceMedia({}, thumbnails))
    assert peak_bytes(lambda: Autosave(tmp_path / "a").save(Workspace(data))) < 2_000_000
    assert peak_bytes(Autosave(tmp_path / "a").open) < 2_000_000
    again = Autosave(tmp_path / "a").open().dataset
    assert again.digest == data.digest and again.media.thumbnails == thumbnails
    path = tmp_path / "a" / "data.wsdgproj"
    path.write_bytes(path.read_bytes().replace(thumbnails[DATA.ids[30]][:9], bytes(9)))
    with pytest.raises(DataError, match="damaged"):
        Autosave(tmp_path / "a").open()


def test_a_decision_is_saved_while_the_data_is_still_being_written(tmp_path):
    class Interrupted(dict):
        def get(self, sample):
            if sample == DATA.ids[5]:
                raise KeyboardInterrupt
            workspace.review = workspace.review.decide({"cat/0.png": DROP})

    workspace = Workspace(replace(DATA, media=SourceMedia({}, Interrupted())))
    with pytest.raises(KeyboardInterrupt):
        Autosave(tmp_path / "a").save(workspace)
    assert read_journal(tmp_path / "a" / "decisions.jsonl")[0].decisions == {"cat/0.png": DROP}
    assert saved_work(tmp_path)[0].n_decisions == 1


def test_a_damaged_result_is_told_and_set_aside(tmp_path):
    workspace, autosave = saved(tmp_path, results={"train": Result(train(DATA, "svm"))})
    decide(workspace, autosave, 1)
    next(tmp_path.glob("*.result")).write_bytes(b"PK")
    again = Autosave(tmp_path).open()
    assert (again.review, again.results, len(again.notices)) == (workspace.review, {}, 1)
    assert [path.read_bytes() for path in tmp_path.glob("*.damaged")] == [b"PK"]


@pytest.mark.parametrize(
    ("name", "damage", "n_decisions", "seed", "words"),
    [
        ("work.json", lambda old: old[:-9], 2, 4, "load that again"),
        ("work.json", lambda old: old[9:], 2, 4, "work.json could not be read"),
        ("work.json", lambda old: old.replace(b"n_samples", b"n_s\xffmples"), 2, 4, "could not be checked"),
        ("work.json", lambda old: bytes(len(old)), 2, 0, "seed is back at 0"),
        ("work.json", None, 2, 0, "settings are back"),
        ("decisions.jsonl", lambda old: b"", 0, 4, "only 0 of your 2 decisions"),
        ("decisions.jsonl", lambda old: old.rpartition(b"\n")[0], 1, 4, "only 1 of your 2 decisions"),
        ("decisions.jsonl", lambda old: old + b'\n[2, {"cat/3.p', 2, 4, "1 step of your review"),
        ("decisions.jsonl", None, 0, 4, "only 0 of your 2 decisions"),
    ],
)
def test_damaged_work_is_recovered_and_never_overwritten(tmp_path, name, damage, n_decisions, seed, words):
    workspace, autosave = saved(tmp_path / "a", seed=4)
    for row in (1, 2):
        decide(workspace, autosave, row)
    path = tmp_path / "a" / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    before = {file: file.read_bytes() for file in path.parent.iterdir()}

    assert [(work.id, work.n_decisions) for work in saved_work(tmp_path)] == [("a", 2)]
    autosave = Autosave(tmp_path / "a")
    again = autosave.open()
    assert (list(again.review.decisions), again.seed) == (list(DATA.ids[1 : 1 + n_decisions]), seed)
    assert words in again.notices[0]
    decide(again, autosave, 5)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
    copy = Autosave(autosave.folder).open()
    assert (copy.review, copy.notices) == (again.review, [])


def test_damaged_data_is_loaded_again_from_its_files(tmp_path):
    root = inputs.write(tmp_path / "crawl", inputs.pictures("ant", "bee"))
    review, request = Review().decide({"ant/1.png": DROP}), Request.of_paths(root, None, "pixels")
    Autosave(tmp_path / "a").save(Workspace(load(root, "pixels"), request=request, review=review))
    (tmp_path / "a" / "data.wsdgproj").write_bytes(b"PK")
    again = Autosave(tmp_path / "a").open()
    assert (again.review, len(again.dataset)) == (review, 4) and "loaded again" in again.notices[0]
    (root / "bee/1.png").unlink()
    with pytest.raises(DataError, match="Your decisions are kept"):
        Autosave(tmp_path / "a").open()


def test_files_on_disk_are_not_copied_and_are_found_again(tmp_path):
    files = inputs.pictures("ant", "bee")
    root = inputs.write(tmp_path / "crawl", files)
    request = Request.of_paths(str(root), None, "pixels")
    Autosave(tmp_path / "work").save(Workspace(load(root, "pixels"), request=request))
    assert files["ant/1.png"] not in (tmp_path / "work" / "data.wsdgproj").read_bytes()

    media = Autosave(tmp_path / "work").open().dataset.media
    root.rename(tmp_path / "away")
    assert media.original("ant/1.png") is None and media.thumbnail("ant/1.png")
    (tmp_path / "away").rename(root)
    assert media.original("ant/1.png") == files["ant/1.png"] and media.folders == (root.resolve(),)


def test_two_servers_on_one_work_both_keep_their_decisions(tmp_path):
    first, second = saved(tmp_path / "a"), Autosave(tmp_path / "a")
    decide(second.open(), second, 1)
    decide(*first, 2)
    reviews = [Autosave(tmp_path / work.id).open().review.decisions for work in saved_work(tmp_path)]
    assert sorted(map(list, reviews)) == sorted([[DATA.ids[1]], [DATA.ids[2]]])


def test_a_folder_that_was_removed_is_written_again_and_one_that_cannot_be_is_an_error(tmp_path):
    workspace, autosave = saved(tmp_path / "a")
    shutil.rmtree(tmp_path / "a")
    decide(workspace, autosave, 1)
    assert Autosave(tmp_path / "a").open().review == workspace.review
    with pytest.raises(DataError, match="Cannot write"):
        Autosave(tmp_path / "a" / "work.json" / "b").save(replace(workspace))


def test_work_of_a_newer_version_is_left_alone(tmp_path):
    saved(tmp_path / "a")
    state = tmp_path / "a" / "work.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"version": 99}))
    assert saved_work(tmp_path) == []
    with pytest.raises(DataError, match="newer wsdg"):
        Autosave(tmp_path / "a").open()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_kept_work_still_opens(version, tmp_path):
    work = Autosave(shutil.copytree(FOLDER / f"work-{version}", tmp_path / "work")).open()
    assert (work.dataset.digest, work.seed, work.notices) == (DATA.digest, 7, [])
    assert work.review.decisions == {DATA.ids[9]: Decision("relabel", "cat")}
    assert work.results["train"].value.method == "svm" and saved_work(tmp_path)[0].n_decisions == 1
