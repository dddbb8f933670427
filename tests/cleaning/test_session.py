"""The cleaning session: its steps, who made them, changes of classes, and its table read back."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wsdg
from tests.saved_files import project_bytes, small_dataset
from wsdg.store.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DATA = replace(small_dataset(), media=None)
IDS = DATA.ids.tolist()
WRONG = [IDS[9], IDS[19], IDS[29]]


def rows(result):
    return result.table().set_index("id")


@pytest.fixture
def result():
    return wsdg.clean(DATA)


def test_a_decision_leaves_the_queue_and_undo_restores_everything(result):
    before = result.table()
    assert set(result.queue(3)) == set(WRONG)
    result.decide(WRONG[:2], "drop", author="A")
    assert not set(WRONG[:2]) & set(result.queue(100)) and len(result.queue(100)) == 43
    assert rows(result).loc[WRONG[0], ["decision", "decided_by", "author"]].tolist() == [
        "drop",
        "review",
        "A",
    ]
    assert (result.progress.looked_at, result.progress.found) == (2, 2)
    result.undo()
    pd.testing.assert_frame_equal(result.table(), before)


def test_relabelling_a_dropped_sample_is_no_new_find(result):
    first, *others = result.queue(4)
    result.decide(first, "drop")
    result.decide(others, "keep")
    result.decide(first, "relabel", "new")
    assert result.progress.curve == [1, 1, 1, 1]
    result.decide(others[0], "drop")
    assert result.progress.curve == [1, 1, 1, 2]


def test_undo_takes_back_the_step_that_it_names(result):
    result.decide(IDS[0], "drop")
    key = result.review.steps[-1].key
    result.decide(IDS[1], "drop")
    result.undo(key)
    result.undo(key)
    assert list(result.reviewed) == [IDS[1]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda result: result.decide(["nowhere"], "drop"), "no sample 'nowhere'"),
        (lambda result: result.decide(IDS[0], "delete"), "keep, drop or relabel"),
        (lambda result: result.decide(IDS[0], "relabel"), "needs a class"),
        (lambda result: result.decide(IDS[0], "keep", "dog"), "goes with the action 'relabel'"),
        (lambda result: result.rename_classes({"cats": "x"}), "Did you mean 'cat'"),
        (lambda result: result.rename_classes({"cat": " "}), "needs a name"),
        (lambda result: result.rename_classes({"cat": "fox", "dog": "fox"}), "fewer than two classes"),
    ],
)
def test_a_mistaken_step_is_refused(result, call, words):
    with pytest.raises(wsdg.WSDGError, match=words):
        call(result)
    assert not result.review.steps


def test_an_unedited_table_stays_the_models_and_overrules_nobody(result):
    table = result.table()
    result.decide(IDS[0], "drop")
    result.decide(WRONG[0], "keep")
    queue = result.queue(100)
    assert result.apply(table) == []
    assert result.queue(100) == queue and list(result.reviewed) == [IDS[0], WRONG[0]]
    assert rows(result).loc[[IDS[0], *WRONG[:2]], "decision"].tolist() == ["drop", "keep", "relabel"]
    held = wsdg.clean(DATA, decisions=table, cutoff=0).table()
    assert held["decision"].equals(table["decision"]) and set(held["decided_by"]) == {"model"}


@pytest.mark.parametrize("without", [[], ["model_decision", "in_bulk", "author"]])
def test_an_edited_row_is_a_persons_also_in_a_table_of_the_older_form(result, without):
    table = rows(result).drop(columns=without)
    table.loc[IDS[0], "decision"] = "drop"
    table.loc[WRONG[0], "decision"] = "keep"
    table.loc[IDS[1], "decided_by"] = "me"
    assert set(wsdg.clean(DATA, decisions=table.reset_index()).reviewed) == {IDS[0], IDS[1], WRONG[0]}


def test_of_two_files_both_apply_and_the_conflicts_are_listed():
    first = pd.DataFrame({"id": IDS[:2], "decision": "drop"})
    second = pd.DataFrame({"id": IDS[1:3], "decision": ["keep", "drop"]})
    result = wsdg.clean(DATA, decisions=[first, second])
    assert rows(result).loc[IDS[:3], "decision"].tolist() == ["drop", "keep", "drop"]
    assert any(f"1 conflict: '{IDS[1]}' (keep, was drop)" in note for note in result.notes)
    merge, _ = wsdg.clean(DATA, decisions=first).compare(second)
    assert (merge.added, list(merge.conflicts)) == ([IDS[2]], [IDS[1]])


def test_a_table_that_is_held_can_be_edited_again_after_other_steps(result):
    table = result.verdicts
    table.loc[0, "decision"] = "drop"
    result.decide(IDS[1], "drop")
    assert result.verdicts is table and table.loc[1, "decision"] == "drop"
    table.loc[2, "decision"] = "drop"
    assert not set(IDS[:3]) & set(result.cleaned.ids.tolist()) and len(result.cleaned) == len(DATA) - 3
    result.undo()
    assert IDS[2] in result.cleaned.ids


def test_a_merge_is_no_relabelling(result):
    result.decide(IDS[0], "drop")
    result.decide(IDS[3], "relabel", "dog")
    result.decide(IDS[2], "relabel", "cat")
    before = result.table()
    result.rename_classes({"cat": "pet", "dog": "pet"})
    assert result.cleaned.test.classes == result.classes["label"].tolist() == ["fox", "pet"]
    table = rows(result)
    assert table.loc[[IDS[0], IDS[3], IDS[2]], "new_label"].tolist() == ["", "pet", "pet"]
    assert table.loc[IDS[3], "decision"] == "keep" and result.progress.found == 2
    assert not table.loc[IDS[9], "suspect"]  # a cat under dog is now right
    result.undo()
    pd.testing.assert_frame_equal(result.table(), before)


def test_descriptions_follow_their_classes(result):
    result.options = replace(result.options, describe={"cat": "a cat", "dog": "a dog", "fox": "a fox"})
    result.rename_classes({"cat": "pet", "dog": "pet"})
    result.rename_classes({"fox": "vixen"})
    assert result.descriptions == {"pet": "a cat or a dog", "vixen": "a fox"}


@pytest.mark.parametrize(
    "renames", [{"cat": "pet", "dog": "pet"}, {"cat": None}, {"cat": "Cat"}, {"cat": "dog", "dog": "cat"}]
)
def test_changed_classes_come_back_from_the_table_and_from_a_project(result, renames):
    result.decide(IDS[2], "relabel", "dog")
    result.decide(IDS[46], "drop")
    result.rename_classes(renames)
    project = "p.wsdgproj", project_bytes(Workspace(DATA, review=result.review))
    for earlier in (result.table(), project):
        pd.testing.assert_frame_equal(wsdg.clean(DATA, decisions=[earlier]).table(), result.table())
    assert set(result.cleaned.classes) == {"fox", *(renames.get(name, name) for name in ("cat", "dog"))} - {
        None
    }
    assert result.progress.found == 1


def test_the_random_check_describes_the_data_as_it_is_now(result):
    drawn = result.draw_random_check(20)
    result.decide(drawn[:2], "drop")
    assert result.junk_left is None
    result.decide(drawn[2:], "keep")
    found = result.junk_left
    assert (found.bad, found.checked, found.undecided) == (2, 20, 25)
    assert (found.low, found.share, found.high) == pytest.approx((0.028, 0.1, 0.301), abs=0.001)
    result.decide(result.queue(1), "drop")
    assert result.junk_left.share == pytest.approx(1.5 / 24)
    result.decide(result.queue(99), "drop", bulk=True)
    assert "No sample is left undecided" in str(result.junk_left)
    result.rename_classes({"cat": "dog"})
    assert result.junk_left is None


def test_the_counts_are_those_of_the_table(result):
    result.decide(IDS[0], "drop")
    result.decide(IDS[1], "relabel", "wolf")
    table, counts, classes = result.table(), result.state.counts, result.classes.set_index("label")
    assert counts.by_person + counts.by_model == table["decision"].value_counts().to_dict()
    assert counts.left == len(result.cleaned.train) == 44
    assert classes["left"].to_dict() == dict(
        zip(*np.unique(result.cleaned.train.labels, return_counts=True), strict=True)
    )


def test_an_unlabelled_sample_that_is_given_a_class_is_counted_in_it():
    result = wsdg.clean(replace(DATA, labels=np.where(np.arange(60) == 0, "", DATA.labels)))
    result.decide(IDS[0], "relabel", "cat")
    classes = result.classes.set_index("label")
    assert classes["added"].to_dict() == {"cat": 1, "dog": 0, "fox": 0}
    assert classes.loc["cat", "left"] == (result.cleaned.train.labels == "cat").sum()
