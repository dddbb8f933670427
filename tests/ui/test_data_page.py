"""The Data page."""

import numpy as np
import pytest
from streamlit import config

from tests import inputs
from tests.app import button, go, open_page, open_project, pictures, session, settle, text, workspace
from wsdg.cleaning.review.decisions import DROP, Decision
from wsdg.features.pictures.dinov2 import Dinov2
from wsdg.store.autosave import Autosave
from wsdg.store.request import Request
from wsdg.support.errors import SettingsError, UnavailableError
from wsdg.ui.data import loading
from wsdg.ui.session import state

PETS = inputs.pictures("north/cat", "north/dog", "south/cat", "south/dog", each=5) | {
    "north/cat/![x](y).jpg": b"<html>Not found</html>"
}


@pytest.fixture
def listening_on(monkeypatch):
    """Make the app believe that it listens on an address."""
    get_option = config.get_option

    def pretend(address):
        monkeypatch.setattr(
            state.st, "get_option", lambda name: address if name == "server.address" else get_option(name)
        )

    return pretend


def load_path(path, encoder="pixels", errors=False):
    app = open_page("data", settings={"data.source": "path", "data.encoder": encoder})
    app.text_input(key="data path Data").set_value(f'"{path}"')
    button(app, "Load").click()
    return settle(app, errors=errors)


def select(app, label):
    return next(box for box in app.selectbox if box.label.startswith(label))


def test_a_folder_is_accounted_for_and_can_be_read_another_way(tmp_path, listening_on):
    listening_on("127.0.0.1")
    app = load_path(inputs.write(tmp_path, PETS))
    assert "21 found = 20 loaded + 1 skipped" in text(app)
    assert app.dataframe[0].value.iloc[0, 0] == "north/cat/![x](y).jpg"
    assert len(pictures(app)) == 20 and workspace(app).dataset.classes == ["cat", "dog"]

    select(app, "The folders").set_value("class/bag")
    settle(app)
    assert workspace(app).dataset.classes == ["north", "south"]

    app.button_group(key="data.browse.view").set_value("bags")
    own = workspace(settle(app)).dataset.bags
    for mode, expected in (("cluster", "north/cluster 1"), ("data", "north/cat")):
        app.button_group(key="data bags").set_value(mode)
        assert expected in workspace(settle(app)).dataset.bags
    np.testing.assert_array_equal(workspace(app).dataset.bags, own)
    app.button_group(key="data bags").set_value("rank")
    assert workspace(settle(app)).dataset.bags is None


def test_columns_are_asked_for_and_a_table_is_browsed(tmp_path, listening_on):
    listening_on("127.0.0.1")
    rows = "".join(f"{row}.5,{'xy'[row % 2]},{'pq'[row // 6]}\n" for row in range(12))
    app = load_path(inputs.write(tmp_path, {"t.csv": f"a,kind,site\n{rows}".encode()}) / "t.csv")
    assert "choose it under Columns" in text(app) and workspace(app).demo == "emoji"
    select(app, "Label").set_value("site")
    button(app, "Load with these columns").click()
    assert workspace(settle(app)).dataset.classes == ["p", "q"]
    select(app, "Class").set_value("q")
    assert [card["id"] for card in pictures(settle(app))] == [str(row) for row in range(6, 12)]


def test_without_the_weights_pixels_is_offered(tmp_path, listening_on, monkeypatch):
    def unavailable(self, images):
        raise UnavailableError("The weights could not be downloaded.")

    listening_on("127.0.0.1")
    monkeypatch.setattr(Dinov2, "encode", unavailable)
    app = load_path(inputs.write(tmp_path, inputs.pictures("owl", "bat")), "dinov2-small", errors=True)
    assert "could not be downloaded" in text(app)
    button(app, "Load with pixels instead").click()
    assert workspace(settle(app)).dataset.encoder == "pixels"


def test_on_a_shared_server_no_path_or_cluster_can_be_named(listening_on):
    listening_on("0.0.0.0")
    app = open_page("data", link={"data.source": "path"})
    assert app.button_group(key="data.source").options == ["Folder", "Zip or table", "Demo"]
    app.button_group(key="data.source").set_value("files")
    assert not settle(app).text_input
    for request in (
        ("data", None, "pixels"),
        ([], "test", "pixels"),
        ([], None, "pixels", "tcp://localhost"),
    ):
        with pytest.raises(SettingsError, match="shared"):
            loading.start(Request(*request))


def test_changing_the_demo():
    app = open_page("data", settings={"data.source": "demo"})
    button(app, "Use clipart").click()
    assert workspace(settle(app)).dataset.name == "clipart"
    assert pictures(go(app, "data"))


@pytest.mark.browser
def test_an_uploaded_folder_in_the_browser(tab, tmp_path):
    tab.open("data?data.source=folder&data.encoder=pixels")
    tab.page.locator("input[type=file]").first.set_input_files(inputs.write(tmp_path / "pets", PETS))
    tab.page.get_by_test_id("stFileChip").first.wait_for()
    tab.page.wait_for_function("!document.querySelector('[data-testid=stFileChipIconSpinner]')")
    tab.settle()
    tab.click("Load")
    assert "21 found = 20 loaded + 1 skipped" in tab.text
    drawn = "images => images.filter(image => image.naturalWidth > 0).length"
    images = tab.page.locator(".strips img")
    assert images.evaluate_all(drawn) == len(images.all()) >= 12
    tab.go("Classes")
    tab.go("Data")
    assert "21 found" in tab.text and "domain / class / picture" in tab.page.content()


def test_loading_again_keeps_every_setting_and_marks_the_new_pictures(tmp_path, listening_on):
    listening_on("127.0.0.1")
    files = inputs.pictures("cat", "dog", "owl", each=6)
    late = [name for name in files if name.startswith("dog")][:2]
    app = load_path(inputs.write(tmp_path, {name: files[name] for name in files if name not in late}))
    chosen = {"train.method": "svm", "outliers.quality.cutoff": 0.3, "outliers.describe.cat": "a pet"}
    workspace(app).seed = 7
    workspace(app).settings.update(chosen)
    session(app).rename_classes({"owl": "bird"})
    inputs.write(tmp_path, {name: files[name] for name in late})
    button(settle(app), "Load again").click()
    now = workspace(settle(app))
    assert len(now.dataset) == 18 and now.seed == 7 and chosen.items() <= now.settings.items()
    assert now.settings["data.new"] == late and "2 new pictures" in text(app)
    assert session(app).data.classes == ["bird", "cat", "dog"]


def test_all_related_work_carries_over_but_not_what_was_undone(tmp_path, listening_on):
    listening_on("127.0.0.1")
    files = inputs.pictures("cat", "dog", each=9)
    cats = [name for name in files if name.startswith("cat")]
    app = open_page("data", settings={"data.source": "path", "data.encoder": "pixels"})

    def load(folder, chosen):
        path = inputs.write(tmp_path / folder, {name: files[name] for name in chosen})
        app.text_input(key="data path Data").set_value(str(path))
        button(app, "Load").click()
        return session(settle(app))

    load("one", list(files)[0::3]).decide(cats[0], "drop")
    session(app).decide(cats[3], "keep")
    load("one", [cats[2]]).undo()
    load("two", list(files)[1::3]).decide(cats[1], "relabel", "dog")
    assert load("all", files).reviewed == {cats[0]: DROP, cats[1]: Decision("relabel", "dog")}
    assert all(f"1 decision carried over from your work on {name}" in text(app) for name in ("one", "two"))


def test_the_column_picker_is_there_after_a_restart(tmp_path, listening_on):
    listening_on("127.0.0.1")
    rows = "".join(f"{row}.5,{'xy'[row % 2]},{'pq'[row // 6]}\n" for row in range(12))
    app = load_path(inputs.write(tmp_path, {"t.csv": f"a,label,site\n{rows}".encode()}) / "t.csv")
    Autosave(tmp_path / "work").save(workspace(app))
    app = open_project(Autosave(tmp_path / "work").open(), "data")
    select(app, "Label").set_value("site")
    button(app, "Load with these columns").click()
    assert workspace(settle(app)).dataset.classes == ["p", "q"]


def test_the_page_says_what_runs_the_networks(monkeypatch):
    monkeypatch.setenv("WSDG_ENGINE", "float32")
    app = open_page("data", settings={"data.source": "path"})
    assert "run on the processor (float32)" in text(app).replace("\\", "")
