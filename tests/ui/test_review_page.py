"""Review, Classes and Confidence, and the address /outliers that leads to them, without a browser."""

from dataclasses import replace

import numpy as np
import pytest

import wsdg
from tests.app import button, go, grids, open_page, pictures, session, settle, text, upload, workspace
from tests.planted import table
from tests.saved_files import project_bytes
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision
from wsdg.store.workspace import Workspace
from wsdg.support.output import csv_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MERGE = {"review.view": "merge"}


def titles(app):
    return [strip["title"] for grid in grids(app) for strip in grid["strips"]]


def test_the_cutoff_moves_the_count():
    app = open_page("review", table())
    quality = wsdg.clean(table()).verdicts["quality"]
    for cutoff in (0.0, 0.9):
        app.slider(key="outliers.quality.cutoff").set_value(cutoff)
        assert f"**{(quality < cutoff).sum()} suspects**" in text(settle(app))


def test_accepting_is_one_step_in_bulk_that_spares_a_decision():
    app = open_page("review", table())
    session(app).decide("row0", "keep")
    suggested = session(app).state.suggestions
    button(settle(app), "Accept all suggestions").click()
    assert len(workspace(settle(app)).review.steps) == 1
    button(app, "Accept").click()
    step = workspace(settle(app)).review.steps[-1]
    assert (step.source, step.decisions) == ("bulk", suggested)
    assert step.decisions["row24"] == Decision("relabel", "c") and "row0" not in step.decisions


def test_undo_takes_back_the_step_that_it_names_though_another_tab_has_added_one():
    app = open_page("classes", table())
    session(app).decide(["row1", "row2"], "drop")
    undo = button(settle(app), "Undo: drop 2")
    session(app).decide("row3", "keep")
    undo.click()
    assert workspace(settle(app)).review.decisions == {"row3": KEEP}


def test_copies_are_counted_alike_on_every_page_and_go_in_one_step():
    data = replace(table(), is_test=np.arange(72) % 24 > 20)
    data.features[[2, 3, 6, 22, 31]] = data.features[[1, 1, 5, 10, 11]]
    said = "4 sets of copies: 1 across train and test, 1 across classes, 2 within a class."
    app = open_page("data", data, settings={"review.view": "copies", "data.browse.view": "duplicates"})
    assert said in text(app) and said in text(go(app, "overview")) and said in text(go(app, "review"))
    session(app).decide("row3", "keep")
    button(app, "Drop 4 spare copies and leaks").click()
    steps = [step.decisions for step in workspace(settle(app)).review.steps]
    assert steps == [{"row3": KEEP}, dict.fromkeys(["row2", "row6", "row10"], DROP)]
    assert "3 classes, 9 to test  \n60 of 63 to train on" in text(app)


def test_a_copy_that_was_relabelled_into_its_twins_class_is_offered_as_spare():
    data = table()
    data.features[24] = data.features[50]
    app = open_page("export", data, settings={"review.view": "copies", "train.method": "svm"})
    session(app).decide("row50", "keep")
    session(app).decide("row24", "relabel", "c")
    assert "relabelling has made 1 spare copy" in text(settle(app))
    button(go(app, "review"), "Drop 1 spare copy").click()
    assert session(settle(app)).reviewed == {"row50": KEEP, "row24": DROP}
    assert button(app, "Drop 0 spare copies").disabled


def test_groups_have_the_tables_numbers():
    app = open_page("review", table(), settings={"review.view": "groups"})
    numbers = session(app).table().groupby("group")["id"].apply(set)
    shown = grids(app)[0]["strips"]
    assert {int(s["title"].split()[1].rstrip(",")): set(s["ids"]) for s in shown} == numbers.to_dict()


def test_the_groups_are_listed_again_for_a_new_cutoff_but_not_for_a_decision():
    app = open_page("review", table(), settings={"review.view": "groups"})
    first = grids(app)[0]["name"]
    session(app).decide("row0", "keep")
    assert grids(settle(app))[0]["name"] == first
    app.slider(key="outliers.quality.cutoff").set_value(0.0)
    assert grids(settle(app))[0]["name"] != first


def test_an_unedited_table_revives_nothing_and_leaves_the_queue():
    app = open_page("review", table(), settings=MERGE)
    session(app).decide("row5", "drop")
    queue = session(app).queue(99)
    upload(app, "A colleague", "v.csv", csv_text(wsdg.clean(table()).table()).encode())
    assert "adds **0 decisions**" in text(app)
    button(app, "Add these decisions").click()
    assert session(settle(app)).reviewed == {"row5": DROP} and session(app).queue(99) == queue


def test_the_rows_that_a_colleague_left_alone_do_not_override_the_choices_on_export():
    data = table()
    data.features[2] = data.features[1]
    theirs = wsdg.clean(data).table()
    theirs.loc[theirs["id"] == "row5", ["decision", "new_label"]] = "drop", ""
    app = open_page("review", data, settings=MERGE | {"export.drop-copies": True})
    upload(app, "A colleague", "v.csv", csv_text(theirs).encode())
    button(app, "Add these decisions").click()
    assert set(data.ids) - set(session(settle(app)).cleaned.ids) == {"row2", "row5"}


def test_the_models_rows_in_a_colleagues_table_apply_only_if_asked_for():
    theirs = wsdg.clean(table(), relabel=False)
    theirs.decide("row5", "drop")
    app = open_page("review", table(), settings=MERGE | {"export.suspects": "keep"})
    upload(app, "A colleague", "v.csv", csv_text(theirs.table()).encode())
    assert "71 samples" in app.checkbox[0].label and not app.checkbox[0].value
    button(settle(app.checkbox[0].check().run()), "Add these decisions").click()
    assert set(table().ids) - set(session(settle(app)).cleaned.ids) == {"row0", "row5", "row24", "row48"}
    assert session(app).reviewed == {"row5": DROP}


def test_a_colleagues_project_is_compared_first_and_its_conflicts_come_to_the_grid():
    theirs = wsdg.clean(table())
    theirs.decide(["row1", "row2", "row3"], "drop", author="Bo")
    app = open_page("review", table(), settings=MERGE)
    session(app).decide("row1", "keep")
    session(app).decide("row2", "drop")
    upload(app, "A colleague", "bo.wsdgproj", project_bytes(Workspace(table(), review=theirs.review)))
    assert "adds **1 decision** by a person, agrees with you on 1, and has **1 conflict**" in text(app)
    assert len(session(app).reviewed) == 2
    session(app).decide("row3", "keep")  # after the comparison was drawn
    button(app, "Add, and keep mine in conflicts").click()
    assert session(settle(app)).reviewed == {"row1": KEEP, "row2": DROP, "row3": KEEP}
    assert [(card["id"], card["caption"]) for card in pictures(app)] == [
        ("row1", "a\nYou: keep\nThey: drop"),
        ("row3", "a\nYou: keep\nThey: drop"),
    ]


def change_classes(app, chosen, label, name=""):
    app.multiselect[0].set_value(chosen)
    next(field for field in app.text_input if field.label == "New name").set_value(name)
    button(app, label).click()
    return settle(app)


def test_classes_are_merged_renamed_and_dropped_in_a_step_each():
    data = table()
    data = replace(data, labels=np.where(np.arange(72) >= 60, "C", data.labels))
    app = open_page("classes", data)
    colour = {strip["title"]: strip["colours"] for strip in grids(app)[0]["strips"]}
    next(each for each in app.button if each.label.startswith("Merge into")).click()
    assert len(titles(settle(app))) == 3
    change_classes(app, ["b"], "Merge or rename", "bee")
    assert {strip["title"]: strip["colours"] for strip in grids(app)[0]["strips"]}["bee"] == colour["b"]
    assert "a" not in titles(change_classes(app, ["a"], "Drop"))
    assert "2 classes, no test set  \n48 to train on" in text(app)
    assert "fewer than two classes" in text(change_classes(app, ["bee"], "Drop"))
    next(each for each in app.button if each.label.startswith("Undo: drop the class")).click()
    assert "a" in titles(settle(app)) and len(workspace(app).review.steps) == 2


def test_a_new_class_that_is_too_small_or_misspelt_is_warned_of():
    app = open_page("classes", table())
    session(app).decide(["row1", "row2"], "relabel", "new")
    session(app).decide("row3", "relabel", "B")
    assert "'new' has only" in text(settle(app)) and "'B' differs from 'b'" in text(app)
    button(app, "Merge into b").click()
    assert session(settle(app)).reviewed["row3"] == Decision("relabel", "b")


@pytest.mark.parametrize(
    ("link", "title", "words"),
    [
        ({"mode": "bulk", "bulk": "bird", "scope": "all", "class": "fruit"}, "Review", "suspects"),
        ({"view": "copies", "quality.cutoff": "0.3"}, "Review", "is a copy of another"),
        ({"view": "export"}, "Export", "cleaned copy"),
        ({"view": "spread"}, "Confidence", "the label qualities"),
        (
            {"view": "classes", "score": "confidence", "confidence.cutoff": "0.3"},
            "Confidence",
            "η is **0.8**",
        ),
        ({"view": "bags", "method": "wsdg", "class": "fruit"}, "Confidence", "η is **0.8**"),
    ],
)
def test_the_released_addresses_lead_to_their_views(link, title, words):
    app = open_page("outliers", link={f"outliers.{name}": value for name, value in link.items()})
    assert not app.warning and app.title[0].value == title and words in text(app)
    if "bulk" in link:
        assert grids(app)[0]["query"]["facets"] == {"Class": "bird"}
    if link.get("view") == "bags":
        assert {card["id"].split("/")[1] for card in pictures(app)} == {"fruit"}


def test_confidence_shows_the_wsdg_that_was_trained():
    app = open_page("train", table(), settings={"train.method": "wsdg", "train.wsdg.eta": 0.6})
    run = workspace(app).results["train"].value
    said = text(go(app, "confidence"))
    assert "that you trained on Train" in said and "η is **0.6**" in said
    expected = dict(zip(run.dataset.train.ids, run.model.confidence_, strict=True))
    assert all(card["caption"] == f"h̃ {expected[card['id']]:.2f}" for card in pictures(app))
    assert {card["id"] for card in pictures(app)} == expected.keys()


def test_class_names_are_one_click_on_a_demo_and_find_more_wrong_labels():
    app = open_page("review")
    before = session(app).state
    assert "no download" in app.button(key="use names").label
    after = session(settle(app.button(key="use names").click().run())).state
    is_wrong = before.samples.labels != before.samples.true_labels
    assert after.options.names and is_wrong[after.order[:69]].sum() > is_wrong[before.order[:69]].sum()
