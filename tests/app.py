"""Running the app's pages without a browser, always from its entry point."""

import json
import re
import time
from pathlib import Path

import numpy as np
from streamlit import config
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from wsdg.store.workspace import Workspace
from wsdg.ui.grid.gallery import Strip
from wsdg.ui.session.registry import OpenWorkspace
from wsdg.ui.session.state import Visit


def open_page(name, data=None, *, link=None, settings=None, errors=False):
    """Visit a page, on the demo or on ``data`` as the visitor's own, and wait for its jobs."""
    config.set_option("client.showErrorDetails", "full")
    app = AppTest.from_file(Path(__file__).with_name("app_entry.py"), default_timeout=180)
    app.query_params.update(link or {})
    if data is not None:
        app.session_state["visit"] = Visit(OpenWorkspace(Workspace(data, settings=dict(settings or {}))))
    elif settings:
        app.query_params.update({key: str(value) for key, value in settings.items()})
    return go(app, name, errors=errors)


def open_project(project, name, *, errors=False):
    """Visit a page with this workspace."""
    app = AppTest.from_file(Path(__file__).with_name("app_entry.py"), default_timeout=180)
    app.session_state["visit"] = Visit(OpenWorkspace(project))
    return go(app, name, errors=errors)


def go(app, name, *, errors=False):
    """Change page."""
    return settle(turn_to(app, name), errors=errors)


def turn_to(app, name):
    """Choose the page of the next run."""
    app._page_hash = calc_hash(name)  # switch_page needs a first run, which would be of another page
    return app


def settle(app, *, errors=False):
    """Run, as after ``widget.click()`` or ``set_value``, until no job is left. Fail on an exception.

    An error message fails too, unless ``errors`` is true.
    """
    for _ in range(20):
        app.run()
        assert not app.exception, [(error.value, *error.stack_trace) for error in app.exception]
        if not any(str(button.key).startswith("cancel ") for button in app.button):
            assert errors or not app.error, [error.value for error in app.error]
            return app
        for job in list(app.session_state["visit"].jobs.values()):
            assert job.finished.wait(180), job.title
    raise AssertionError("The page keeps starting jobs.")


def run_until(app, is_done):
    """Run again and again, while a job is held up and so would never settle."""
    for _ in range(2000):
        app.run()
        assert not app.exception and not app.error
        if is_done():
            return app
        time.sleep(0.05)
    raise AssertionError(text(app))


def workspace(app):
    return app.session_state["visit"].workspace


def session(app):
    """The cleaning session that the pages draw."""
    return app.session_state["visit"].current.cleaning


def upload(app, label, name, content):
    next(field for field in app.file_uploader if field.label.startswith(label)).upload(name, content)
    return settle(app)


def button(app, label):
    return next(button for button in app.button if button.label == label)


def text(app):
    """All that the page says, with Markdown's escapes removed."""
    kinds = (
        "title",
        "header",
        "subheader",
        "markdown",
        "caption",
        "text",
        "info",
        "success",
        "warning",
        "error",
    )
    said = [element.value for kind in kinds for element in getattr(app, kind)]
    said += [f"{metric.label} {metric.value}" for metric in app.metric]
    unmarked = re.sub(
        r'<button class="term"[^>]*>|</button><span class="term-meaning".*?</span>', "", "\n".join(said)
    )
    return unmarked.replace("&lt;", "<").replace("\\", "").replace("\u2060", "")


def grids(app):
    """What the page hands to each gallery or set of strips."""
    handed = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    listings = app.session_state["grid channel"].grids.listings

    def listed(strip):
        return {name: np.asarray(column).tolist() for name, column in vars(strip).items()}

    def strips_of(grid):
        listing = listings.find(grid["name"])
        return [listed(strip) for strip in listing.strips or [Strip(listing.table.data.train.ids)]]

    return [grid | {"strips": strips_of(grid)} for grid in handed if "layout" in grid]


def pictures(app):
    """The samples of every grid, on all its pages: dicts with ``id``, ``caption`` and ``colour``."""

    def at(column, index):
        return column[index] if isinstance(column, list) else column

    return [
        {"id": sample, "caption": at(strip["captions"], index) or "", "colour": at(strip["colours"], index)}
        for grid in grids(app)
        for strip in grid["strips"]
        for index, sample in enumerate(strip["ids"])
    ]
