import csv
from dataclasses import astuple, replace
from threading import Event

import numpy as np
import pytest

from tests.app import button, go, open_page, pictures, settle, text, workspace
from tests.chores import small_dataset, wait_until_cancelled
from tests.saved_files import project_bytes
from wsdg import load_demo
from wsdg.experiments import outcomes
from wsdg.store.project_file import load_project
from wsdg.training.runs import train
from wsdg.ui.session import state

QUICK_SWEEP = {"sweeps.vary": "C", "sweeps.seeds": 1, "sweeps.values-C": [0.01, 1.0]}


def shown(app, name):
    return workspace(app).results[name].value


def can_download(app):
    return {not each.disabled for each in app.button if each.label in ("CSV", "Markdown", "LaTeX")}


def test_a_first_visit_to_sweeps_shows_curves_and_the_default_points_mistakes():
    app = open_page("sweeps", link={"sweeps.seeds": "1", "sweeps.values-eta": ["0.8", "1"]})
    run = train(workspace(app).dataset, "wsdg")
    wrong = set(run.dataset.test.ids[run.predictions != run.dataset.test.labels])
    assert pictures(app) and {card["id"] for card in pictures(app)} <= wrong
    assert "What WSDG got wrong at η = 80%" in text(app) and f"{len(wrong)} of " in text(app)
    assert "do not choose settings by it" in text(app) and "tuned SVM" in text(app)


def test_new_settings_make_a_sweep_stale_until_it_is_run():
    app = open_page("sweeps", small_dataset(11).train, settings=QUICK_SWEEP)
    assert "held out" in text(app) and "stale" not in text(app) and can_download(app) == {True}
    app.multiselect("sweeps.values-C").select(100.0)
    assert "stale" in text(settle(app)) and shown(app, "sweep").sweep.values == (0.01, 1)
    assert can_download(app) == {False}
    button(app, "Run sweep").click()
    assert "stale" not in text(settle(app)) and shown(app, "sweep").sweep.values == (0.01, 1, 100)
    app.multiselect("sweeps.values-C").unselect(0.01)  # every point is known, so it needs no click
    assert "stale" not in text(settle(app)) and shown(app, "sweep").sweep.values == (1, 100)


def test_a_stale_comparison_does_not_download():
    app = open_page(
        "compare", small_dataset(15), settings={"compare.methods-quick": ["smil"], "compare.seeds": 1}
    )
    assert can_download(app) == {True}
    app.selectbox("compare.preset").select("table-1")
    assert "stale" in text(settle(app)) and can_download(app) == {False}


def test_a_sweeps_errors_use_the_words_of_the_page():
    app = open_page("sweeps", small_dataset(), settings={"sweeps.methods-wsdg": ["sa"]}, errors=True)
    assert "“Share of good images in a bag (η)”. Choose WSDG too, or vary something else" in text(app)
    app = open_page("sweeps", small_dataset(), settings={"sweeps.values-eta": []}, errors=True)
    assert "Choose some values" in text(app)


def test_equal_settings_give_equal_figures_on_train_sweeps_and_compare():
    settings = {"sweeps.seeds": 1, "sweeps.values-eta": [0.8], "compare.seeds": 1, "train.method": "wsdg"}
    app = open_page("train", load_demo("clipart"), settings={**settings, "compare.methods-quick": ["wsdg"]})
    run, compared = shown(app, "train"), shown(go(app, "compare"), "comparison").gain("wsdg", ["Test set"])
    swept = shown(go(app, "sweeps"), "sweep").gain("wsdg", [0.8])
    for gain in (compared, swept):
        assert (gain.accuracy, *astuple(gain.difference)) == pytest.approx((run.accuracy, *astuple(run.gain)))


def test_a_sweep_can_hold_the_settings_of_the_train_page():
    settings = {
        "sweeps.seeds": 1,
        "sweeps.values-eta": [0.4],
        "sweeps.as-trained": True,
        "train.wsdg.C1": 10.0,
    }
    app = open_page("sweeps", small_dataset(), settings={**settings, "train.wsdg.discovery": "hoffman"})
    assert dict(shown(app, "sweep").points[0].plan.params) == {"C1": 10, "discovery": "hoffman", "eta": 0.4}
    assert "WSDG, from Train:" in text(app) and "(C1) = 10; How domains are found = Hoffman" in text(app)


def test_a_cancelled_sweep_shows_its_finished_points(monkeypatch):
    run, stuck = outcomes.run_plan, Event()
    monkeypatch.setattr(
        outcomes,
        "run_plan",
        lambda data, plan, **how: run(data, plan, **how) if plan.params else wait_until_cancelled(0, stuck),
    )
    app = open_page("sweeps", small_dataset(12), settings={**QUICK_SWEEP, "sweeps.values-C": [0.1]})
    app.multiselect("sweeps.values-C").select(1.0).run()
    button(app, "Run sweep").click().run()
    assert stuck.wait(60) and app.get("plotly_chart")
    button(app, "Cancel").click()
    assert "1 of 2 points are finished and kept" in text(settle(app))
    assert "What SVM got wrong at C = 0.1" in text(app)
    settings = workspace(app).settings  # what a reload of a demo finds in its address
    reloaded = open_page("sweeps", small_dataset(12), settings=settings)
    assert "1 of 2 points are finished" in text(reloaded) and not reloaded.session_state["visit"].jobs
    monkeypatch.undo()
    button(app, "Run sweep").click()
    assert shown(settle(app), "sweep").complete


def test_run_tries_a_failed_point_again(monkeypatch):
    monkeypatch.setattr(outcomes, "run_plan", lambda *_, **__: 1 / 0)
    app = open_page("sweeps", small_dataset(13), settings=QUICK_SWEEP)
    assert "SVM failed in 2 fits" in text(app)
    monkeypatch.undo()
    button(app, "Run sweep").click()
    assert "failed" not in text(settle(app))


@pytest.mark.parametrize("is_local", [True, False])
def test_only_someone_at_the_server_can_name_a_cluster_or_start_processes(is_local, monkeypatch):
    monkeypatch.setattr(state, "is_local", lambda: is_local)
    asked = []
    monkeypatch.setattr("wsdg.experiments.points._run", lambda *args: asked.append(args[-2:]) or 1 / 0)
    app = open_page("sweeps", small_dataset(14), settings=QUICK_SWEEP, errors=True)
    assert [field.label for field in app.text_input].count("Dask scheduler") == is_local
    app.session_state["dask scheduler"] = "a made-up cluster"
    button(app, "Run sweep").click()
    settle(app, errors=True)
    assert asked[-1] == (("a made-up cluster", None) if is_local else (None, 1))


def test_a_preset_shows_what_cannot_run_and_the_published_figures_apart():
    app = open_page("compare", small_dataset(), settings={"compare.preset": "table-3", "compare.seeds": 1})
    ours, published = app.dataframe[0].value, app.dataframe[-1].value
    assert ours["Method"].drop(1).tolist() == published["Method"].tolist()  # the paper has no tuned SVM
    assert ours["Method"][ours["Accuracy"] != "–"].tolist() == ["SVM", "Tuned SVM", "WSDG"]
    assert "WSDG-PI needs text" in text(app)
    reopened = load_project(project_bytes(workspace(app))).results["comparison"].value
    assert reopened.table().equals(shown(app, "comparison").table())
    assert reopened.problems() == shown(app, "comparison").problems()
    assert "Published on other data" in text(app) and "tuned the baselines on test accuracy" in text(app)


def test_domains_are_chosen_or_left_out_and_their_names_stay_text():
    data = small_dataset()
    data = replace(data, domains=np.where(data.domains == "c", "c ![](x)", data.domains))
    settings = {"compare.methods-quick": ["undo-bias"], "compare.seeds": 1, "compare.split": "chosen"}
    app = open_page("compare", data, settings=settings)
    assert app.dataframe[0].value.columns[1] == "a, b → c ![](x)" and "‡ is told the true domains" in text(
        app
    )
    app.selectbox("compare.split").select("each")
    app.toggle("compare.tune").set_value(True).run()
    button(app, "Run comparison").click()
    assert len(shown(settle(app), "comparison").split_names) == 3
    assert "Mean" in app.dataframe[0].value and "training rows alone" in text(app)
    assert not any("![](x)" in element.value for element in (*app.markdown, *app.caption, *app.subheader))


def click_middle(tab, element):
    """Plotly's own layer lies over the points, and it needs the pointer to hover before the click."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    tab.page.locator(".hovertext").first.wait_for(state="attached")
    tab.page.mouse.down()
    tab.page.mouse.up()


@pytest.mark.browser
def test_a_sweeps_point_leads_to_its_pictures_and_its_csv_downloads(tab):
    tab.open("sweeps?sweeps.vary=C&sweeps.seeds=1")
    assert "What SVM got wrong at C = 1\n" in tab.text
    click_middle(tab, tab.page.locator(".js-plotly-plot").first.locator(".scatterlayer .point").nth(5))
    tab.page.get_by_text("What SVM got wrong at C = 100").wait_for()
    tab.page.locator(".strips img").first.wait_for()
    with tab.page.expect_download() as download:
        tab.click("CSV")
    assert download.value.suggested_filename == "emoji-sweep-C.csv"
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [float(row["C"]) for row in rows] == [0.001, 0.01, 0.1, 1, 10, 100, 1000]


@pytest.mark.browser
def test_a_comparisons_bars_and_cells_lead_to_their_pictures(tab):
    tab.open("compare?compare.methods-quick=smil&compare.seeds=1")
    bars, _, classes = tab.page.locator(".js-plotly-plot").all()
    click_middle(tab, classes.locator(".scatterlayer .point").nth(16))
    tab.page.get_by_text("What sMIL got wrong in bird").wait_for()
    click_middle(tab, bars.locator(".barlayer .point path").last)
    tab.page.get_by_text("What Tuned SVM got wrong", exact=True).wait_for()
    with tab.page.expect_download() as download:
        tab.click("LaTeX")
    assert download.value.suggested_filename == "emoji-comparison.tex"
    assert "sMIL & " in download.value.path().read_text()
