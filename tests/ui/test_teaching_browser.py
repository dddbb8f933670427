"""What only a browser shows of the teaching pages: history, clicks and taps on plots, Play, and a phone."""

import re

import numpy as np
import pytest

from benchmarks.browser import Tab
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
    tab.page.get_by_text("Tuned SVM: ").wait_for()
    tab.page.go_forward()
    tab.page.get_by_text(bag).first.wait_for()
    tab.open(link.removeprefix(f"{tab.url}/"))
    tab.page.get_by_text(bag).first.wait_for()


def test_play_needs_no_server_and_its_last_plane_reaches_the_address(tab):
    def shows(plane):
        tab.page.get_by_text(f"Plane {plane} of").wait_for()
        drawn = (
            "plane => [...document.querySelectorAll('.js-plotly-plot')].map(chart => chart.data?.[0].meta)"
        )
        tab.page.wait_for_function(f"plane => ({drawn})().join() == [plane, plane, plane]", arg=plane)

    tab.open("learn?learn.view=algorithm&learn.step=2")
    shows(2)
    sent = []
    session = tab.page.context.new_cdp_session(tab.page)
    session.on("Network.webSocketFrameSent", lambda frame: sent.append(frame))
    session.send("Network.enable")
    tab.page.get_by_role("button", name="Play", exact=True).click()
    shows(4)
    assert not sent
    tab.page.get_by_role("button", name="Pause").click()
    tab.page.get_by_role("slider", name="Cutting plane").fill("3")
    tab.page.get_by_role("button", name="Back", exact=True).click()
    tab.page.get_by_role("button", name="Back", exact=True).click()
    tab.page.wait_for_url(lambda url: "learn.step" not in url)
    tab.page.get_by_role("button", name="Step", exact=True).click()
    tab.page.wait_for_url(re.compile(r"learn\.step=2"))
    tab.settle()
    shows(2)


@pytest.fixture
def phone(browser, server):
    with browser.new_context(
        viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
    ) as context:
        yield Tab(context.new_page(), server.url)


def centre(element):
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_on_a_phone_a_tap_selects_a_swipe_scrolls_a_term_explains_itself_and_the_playground_fits(phone):
    phone.open("when_it_helps")
    cells = phone.page.locator(".js-plotly-plot").first.locator(".scatterlayer .point")
    for position, name in ((11, "60%25%2C+together"), (3, "20%25%2C+evenly")):
        phone.page.touchscreen.tap(*centre(cells.nth(position)))
        phone.page.wait_for_url(lambda url, name=name: f"helps.cell={name}" in url)
        phone.settle()
    (x, y), main = centre(cells.nth(4)), phone.page.get_by_test_id("stMain")
    before, session = main.evaluate("main => main.scrollTop"), phone.page.context.new_cdp_session(phone.page)
    for kind, up in (("touchStart", 0), *(("touchMove", up) for up in range(20, 160, 20))):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    main.page.wait_for_function(
        "([main, top]) => main.scrollTop > top + 80", arg=[main.element_handle(), before]
    )
    phone.page.get_by_role("button", name="tuned SVM").first.tap()
    assert "cross-validation" in phone.page.locator(":popover-open").get_attribute("aria-label")
    phone.page.keyboard.press("Escape")
    phone.page.get_by_test_id("stExpandSidebarButton").tap()
    phone.page.get_by_test_id("stSidebarNav").get_by_role("link", name="When it helps").tap()
    phone.page.get_by_test_id("stExpandSidebarButton").tap()  # it shows only once the sidebar has closed
    phone.go("Learn")
    assert_the_playground_fits(phone)


def assert_the_playground_fits(tab):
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
    click_mark(tab, chart.locator(".point path").nth(2))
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
