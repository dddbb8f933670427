"""What only a browser shows of Domains and Learn: history, clicks on plots, timers, and a phone's layout."""

import re

import numpy as np

from tests.app import button, go, open_page, settle, workspace
from tests.planted import table


def click_mark(tab, mark):
    """Plotly takes a click only where it has seen the pointer arrive."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    tab.page.locator(".cursor-pointer, .hovertext").first.wait_for(state="attached")
    tab.page.wait_for_timeout(200)
    tab.page.mouse.down()
    tab.page.mouse.up()


def test_a_clicked_bag_is_in_the_address_and_back_retraces_the_steps(tab):
    tab.open("learn")
    click_mark(tab, tab.page.locator(".scatterlayer .trace").nth(2).locator(".point").first)
    tab.page.wait_for_url(re.compile(r"learn\.bag="))
    tab.settle()
    link, bag = tab.page.url, tab.page.get_by_text(re.compile(r"Bag \d+, labelled dog")).inner_text()
    tab.click("Five lessons")
    tab.page.go_back()
    tab.page.get_by_text(bag).first.wait_for()
    tab.settle()
    assert tab.page.url == link and "ignored" not in tab.text
    tab.page.go_back()
    tab.page.get_by_text("Plain SVM: ").wait_for()
    tab.page.go_forward()
    tab.page.get_by_text(bag).first.wait_for()
    tab.open(link.removeprefix(f"{tab.url}/"))
    tab.page.get_by_text(bag).first.wait_for()


def test_the_slider_shows_the_plane_during_play_and_after_it(tab):
    def agree():
        plane = re.search(r"Plane (\d+) of", tab.text)[1]
        assert tab.page.get_by_role("slider", name="Cutting plane").input_value() == plane
        return int(plane)

    tab.open("learn?learn.view=algorithm&learn.step=8")
    tab.page.get_by_role("button", name=re.compile("Play$")).click()
    tab.page.get_by_text(re.compile("so it stops|ends here")).wait_for()
    tab.settle()
    last = agree()
    assert last > 8 and f"learn.step={last}" in tab.page.url
    tab.page.get_by_role("slider", name="Cutting plane").press("ArrowLeft")
    tab.page.get_by_text(f"Plane {last - 1} of").wait_for()
    tab.click("Back")
    assert agree() == last - 2


def test_the_playground_fits_a_phone(tab):
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.open("learn")
    main, header = (tab.page.get_by_test_id(name) for name in ("stMain", "stHeader"))
    sliders = [
        slider.bounding_box() for slider in tab.page.get_by_test_id("stSlider").all() if slider.is_visible()
    ]
    assert len(sliders) == 4 and min(box["width"] for box in sliders) >= 120
    assert main.bounding_box()["y"] >= header.bounding_box()["height"] - 1
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_loop_outlasts_a_change_of_colours_and_a_clicked_bar_fades_no_other(tab):
    tab.open("domains")
    plot = tab.page.locator(".nsewdrag").first
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    start, *corners = (
        (box["x"] + x * box["width"], box["y"] + y * box["height"])
        for x, y in ((0.03, 0.2), (0.3, 0.2), (0.3, 0.9), (0.03, 0.9))
    )
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    for corner in corners:
        tab.page.mouse.move(*corner, steps=3)
    tab.page.mouse.up()
    held = tab.page.get_by_text(re.compile(r"\d+ in the loop")).inner_text()
    tab.click(tab.page.get_by_role("radio", name="Class"))
    assert "domains.colour=class" in tab.page.url and held in tab.text
    tab.click("Clear the loop")
    assert "in the loop" not in tab.text

    chart = tab.page.locator(".js-plotly-plot").last
    click_mark(tab, chart.locator(".point path").nth(1))
    tab.page.get_by_text("Gong: Domain 1").wait_for()
    faint = (
        "marks => marks.map(getComputedStyle).filter(look => look.opacity * look.fillOpacity < 0.7).length"
    )
    assert chart.locator(".point path, .point text").evaluate_all(faint) == 0


def test_next_leads_to_a_model_on_these_very_domains():
    app = go(open_page("train", table()), "domains")
    app.slider(key="domains.count").set_value(3)
    chosen = workspace(settle(app)).results["domains"].value
    button(app, "Next: train a model on these domains").click().run()
    assert app.title[0].value == "Train"
    run = workspace(go(app, "train")).results["train"].value
    assert run.method == "wsdg"
    np.testing.assert_allclose(run.model.domain_weights_, chosen.weights)
