"""The page "When it helps"."""

from dataclasses import replace
from threading import Event
from urllib.parse import urlencode

import pytest

from tests.app import button, open_page, pictures, settle, text
from tests.chores import small_dataset, wait_until_cancelled
from tests.ui.test_experiment_pages import click_middle
from wsdg.experiments import outcomes, points

NOISE_BY_LAYOUT = {"helps.rows": "noise", "helps.columns": "layout"}


def test_the_demos_map_and_ablation_need_no_training_but_for_the_pictures(monkeypatch):
    monkeypatch.setattr(points, "outcomes_of", lambda *_: 1 / 0)
    app = open_page("when_it_helps", link={**NOISE_BY_LAYOUT, "helps.cell": "as loaded, as they come"})
    assert "of 15 cells" in text(app) and "come with the demo" in text(app)
    assert "Wrong labels: as loaded. How wrong labels fall into bags: as they come" in text(app)
    assert any(card["caption"].startswith("h̃ 0.") for card in pictures(app))
    assert "beats the plain SVM in 0" not in text(open_page("when_it_helps"))
    app = open_page("when_it_helps", link={"helps.view": "ablation", "helps.step": "Bag means"})
    assert "After the step “Bag means”" in text(app) and "The paper's WSDG" in text(app)


def test_on_own_data_cancel_keeps_the_finished_cells(monkeypatch):
    run, stuck, data = outcomes.run_plan, Event(), replace(small_dataset(23), true_labels=None)
    settings = {"helps.method": "smil", "helps.rows": "layout", "helps.columns": "bag_size", "helps.seeds": 1}
    app = open_page("when_it_helps", data, settings=settings)
    assert "of 12 cells" in text(app) and "20% of the labels are made wrong in every cell" in text(app)
    monkeypatch.setattr(
        outcomes,
        "run_plan",
        lambda data, plan, **how: (
            wait_until_cancelled(0, stuck) if "eta" in plan.params else run(data, plan, **how)
        ),
    )
    app.selectbox("helps.columns").select("eta").run()
    assert stuck.wait(60) and app.get("plotly_chart")
    button(app, "Cancel").click()
    assert "of 3 cells" in text(settle(app))
    monkeypatch.undo()
    button(app, "Run again").click()
    assert "of 12 cells" in text(settle(app))


@pytest.mark.browser
def test_a_click_on_a_cell_opens_it_and_is_in_the_address(tab):
    tab.open(f"when_it_helps?{urlencode(NOISE_BY_LAYOUT)}")
    click_middle(tab, tab.page.locator(".js-plotly-plot .scatterlayer .point").nth(2))
    tab.page.get_by_text("Wrong labels: all corrected. How wrong labels fall into bags: together").wait_for()
    tab.settle()
    assert (
        "helps.cell=all" in tab.page.url
        and "A bag labelled" in tab.page.locator(".strips").first.inner_text()
    )
