"""Likelihood and Learn, without a browser."""

import re

import pytest

from tests.app import button, open_page, pictures, settle, text, workspace
from tests.planted import table
from wsdg import load_demo
from wsdg.ui.learn.syllabus import LESSONS
from wsdg.views.likelihood import class_view, rank_path


@pytest.mark.parametrize("label", load_demo().classes)
def test_the_demos_blocks_are_plain_and_the_rank_falls(label):
    samples = load_demo().train
    view = class_view(samples, label, {}, 0)
    assert view.blocks.contrast(view.low_rank.G) >= 2
    assert view.low_rank.singular_values.sum() < view.plain.singular_values.sum()
    ranks = rank_path(samples, label, {}, 0, [0.0, 10.0, 30.0])
    assert ranks[0] > ranks[1] > ranks[2]


def test_the_matrix_shows_the_chosen_classs_pictures():
    app = open_page("likelihood", settings={"likelihood.class": "fruit"})
    assert {card["id"].split("/")[1] for card in pictures(app)} == {"fruit"}


def test_k_exemplars_of_the_predicted_class_decide():
    app = open_page("likelihood", settings={"likelihood.view": "votes", "likelihood.top_k": 3})
    predicted = re.search(r"Predicted \*\*(\w+)", text(app))[1]
    _, *voters = pictures(app)
    assert len(voters) == 6
    assert {card["id"].split("/")[1] for card in voters[:3]} == {predicted}


@pytest.mark.parametrize("view", ["blocks", "votes", "kernel"])
def test_likelihood_has_tables_for_data_without_pictures(view):
    assert pictures(open_page("likelihood", table(), settings={"likelihood.view": view}))


@pytest.mark.parametrize("source", ["arcs", "triangle", "flattened", "samples"])
def test_algorithm_1_steps_forward_and_back(source):
    app = open_page("learn", settings={"learn.view": "algorithm", "learn.walk": source})
    assert "Plane 1 of" in text(app)
    button(app, "Step").click()
    before, after = re.search(r"falls from (\S+) to (\S+\d)", text(settle(app))).groups()
    assert float(after) <= float(before)
    button(app, "Back").click()
    assert "Plane 1 of" in text(settle(app))


def test_the_playground_takes_the_visitors_own_data():
    app = open_page("learn", table(), settings={"learn.data": "flattened"})
    assert int(re.search(r"WSDG: (\d+)\.\d%", text(app))[1]) > 80


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_asks_first_then_shows_and_shows_where_it_does_not_help(name):
    app, lesson = open_page("learn", settings={"learn.view": "lessons", "learn.lesson": name}), LESSONS[name]
    assert lesson.question in text(app)
    assert not app.metric and "Why." not in text(app)
    answer = lesson.answers["same" if name == "rank" else "more"]
    button(app, answer).click()
    start = text(settle(app))
    assert f"**{answer}.**" in start and "As you predicted" in start
    button(app, "Show me").click()
    assert f"**{answer}.**" not in text(settle(app))
    for setting, value in lesson.failing.items():
        assert workspace(app).settings[f"learn.{name}.{setting}"] == value
    button(app, "Back to the start").click()
    assert f"**{answer}.**" in text(settle(app))


def test_a_wrong_prediction_is_named():
    app = open_page("learn", settings={"learn.view": "lessons", "learn.bags.guess": "less"})
    assert "You predicted: a single point" in text(app)
