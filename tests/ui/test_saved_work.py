"""Nothing is lost: by a reload, a restart, a load, or saving and opening a project."""

import shutil
import sys

import psutil
import pytest

from benchmarks.browser import Tab
from benchmarks.server import serve
from tests import inputs
from tests.app import button, go, open_page, session, settle, text, workspace
from tests.saved_files import small_dataset
from wsdg.cleaning.review.decisions import DROP
from wsdg.cli.launch import launch
from wsdg.store.project_file import load_project
from wsdg.store.workspace import Workspace
from wsdg.support.errors import DataError, SettingsError
from wsdg.support.progress import Progress, monitor
from wsdg.ui.session import job_queue, saving
from wsdg.ui.session.registry import OpenWorkspace, Registry


def drop(tab, sample):
    tab.page.locator(f".card:has(img[alt='{sample}'])").first.hover()
    tab.page.keyboard.press("d")
    tab.settle()


def dropped(tab):
    cards = tab.page.locator(".card[data-decision=drop] img")
    return sorted(cards.evaluate_all("images => images.map(image => image.alt)"))


def reload(tab):
    tab.page.reload()
    tab.settle()


def load_path(tab, path):
    tab.page.get_by_role("textbox", name="Data").fill(str(path))
    tab.page.keyboard.press("Enter")


def save(tab):
    tab.click("Save or open")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Save the project").click()
    tab.settle()
    return download.value.path()


def review_the_demo_during_a_load(tab, hold):
    tab.page.goto(tab.url)
    tab.page.get_by_text("Loading herd").wait_for()
    tab.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Review").click()
    tab.page.get_by_text("Until it has loaded, this page shows emoji").wait_for()
    tab.page.locator(".card:has(img[alt^='train/'])").first.hover()
    tab.page.keyboard.press("d")
    tab.page.get_by_text("Saved as you work").wait_for()
    hold.unlink()
    tab.click("Use the new data")
    tab.go("Data")
    assert "6 found" in tab.text and "617 samples · 1 decision" in tab.text


@pytest.mark.browser
def test_work_outlasts_a_load_a_reload_a_killed_server_and_a_crawl_that_changes(tab, server, tmp_path):
    root, hold = inputs.write(tmp_path / "herd", inputs.pictures("elk", "yak", each=3)), tmp_path / "hold"
    hold.touch()
    command, arguments = (sys.executable, "-m", "tests.held_app"), (str(root), "--encoder", "pixels")
    with serve(command, arguments, WSDG_HOME=str(server.home), HOLD=str(hold)) as first:
        tab.url = first.url
        review_the_demo_during_a_load(tab, hold)
        drop(tab, "elk/2.png")
        reload(tab)
        assert dropped(tab) == ["elk/2.png"]
        psutil.Process(first.pid).kill()
    tab.url = server.url
    tab.open("data")
    assert dropped(tab) == ["elk/2.png"]

    (root / "elk/2.png").rename(root / "elk/renamed.png")
    inputs.write(root, {"elk/2.png": inputs.picture("a newcomer")})
    tab.click("Load again")
    tab.page.locator(".card[data-decision=drop] img").wait_for()
    assert "1 decision carried over" in tab.text and dropped(tab) == ["elk/renamed.png"]
    assert "6 samples · 1 decision" in tab.text


@pytest.mark.browser
def test_on_a_shared_server_a_dropped_folder_is_its_visitors_alone(browser, server, tmp_path):
    root = inputs.write(tmp_path / "my-secret", inputs.pictures("fig", "yew", each=3))
    proxied = {"extra_http_headers": {"X-Forwarded-For": "192.0.2.1"}}
    with browser.new_context(**proxied) as mine, browser.new_context(**proxied) as theirs:
        tab, other = Tab(mine.new_page(), server.url), Tab(theirs.new_page(), server.url)
        tab.open("data?data.encoder=pixels")
        assert "Local path" not in tab.text
        zone = tab.page.get_by_test_id("stFileUploaderDropzone").first.bounding_box()
        drag = {"x": zone["x"] + 20, "y": zone["y"] + 20}
        drag["data"] = {"items": [], "files": [str(root)], "dragOperationsMask": 1}
        mouse = mine.new_cdp_session(tab.page)
        for kind in ("dragEnter", "dragOver", "drop"):
            mouse.send("Input.dispatchDragEvent", {"type": kind, **drag})
        tab.page.locator("[data-testid=stFileChip]:not(:has([data-testid=stFileChipIconSpinner]))").wait_for()
        tab.settle()
        tab.click("Load")
        drop(tab, "fig/1.png")

        link = tab.page.url.removeprefix(f"{server.url}/")
        tab.page.goto("about:blank")
        other.open(link)
        assert "another browser" in other.text and "my-secret" not in other.page.content()
        tab.open(link)
        assert dropped(tab) == ["fig/1.png"]
    assert not any(b"my-secret" in path.read_bytes() for path in server.home.rglob("work.json"))


@pytest.mark.browser
def test_a_project_tells_of_lost_files_and_opens_as_it_was_left(tab, tmp_path):
    root = inputs.write(tmp_path / "zoo", inputs.pictures("in/emu", "in/gnu", "out/emu", "out/gnu", each=6))
    tab.open("data?data.source=path&data.encoder=pixels")
    load_path(tab, root)
    tab.page.get_by_text("24 found").wait_for()
    tab.click("Bags")
    tab.click("By clustering")
    tab.page.get_by_label("Bag size").fill("10")
    tab.page.keyboard.press("Enter")
    tab.settle()
    shutil.move(root, tmp_path / "moved")
    project = save(tab)
    tab.page.get_by_text("lacks 24 of the 24 original files").wait_for()

    tab.open("data?demo=emoji")
    tab.click("Save or open")
    uploader = tab.page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    uploader.set_input_files(tmp_path / "moved/in/emu/1.png")
    tab.page.get_by_text("is not a wsdg project file").wait_for()
    uploader.set_input_files(project)
    tab.page.get_by_text("24 found").wait_for()
    tab.page.keyboard.press("Escape")
    tab.settle()  # which fails if the error has stayed
    assert tab.page.get_by_label("Bag size").input_value() == "10"
    tab.page.get_by_role("combobox", name="The folders were read as").click()
    tab.page.get_by_role("option", name="class / bag / picture", exact=True).click()
    tab.page.get_by_text("4 bags of 6 training samples").wait_for()
    tab.page.get_by_text("out/gnu", exact=True).wait_for()


def test_an_error_goes_with_the_next_change_or_page():
    for move_on in (
        lambda app: settle(app.sidebar.number_input[0].set_value(1).run()),
        lambda app: go(app, "learn"),
    ):
        app = open_page("data", small_dataset())
        app.sidebar.file_uploader[0].set_value(("x.wsdgproj", b"text", "text/plain"))
        assert "is damaged" in text(settle(app, errors=True))
        assert not move_on(app).error


def test_a_project_too_large_to_upload_is_refused_with_a_remedy_that_works(tmp_path):
    project = Workspace(small_dataset())
    with pytest.raises(SettingsError, match=r"larger than .* original files.* Write it to a file"):
        saving._download(project, originals=True, limit=5_000, is_local=True)
    saving._write(project, True, tmp_path)
    assert load_project(tmp_path / "pets.wsdgproj").dataset.digest == project.dataset.digest
    with pytest.raises(SettingsError, match="already exists"):
        saving._write(project, True, tmp_path)


def test_a_project_that_will_be_too_large_is_refused_before_all_is_packed(monkeypatch):
    monkeypatch.setattr("wsdg.store.saved_media._ESTIMATE_FROM_BYTES", 0)
    done = []
    with pytest.raises(SettingsError, match="larger than"), monitor(done.append):
        saving._download(Workspace(small_dataset()), originals=True, limit=5_000, is_local=True)
    assert len(done) == 1


def test_saving_tells_of_the_names_in_a_project_and_its_notes_stay_on_their_page(tmp_path, monkeypatch):
    monkeypatch.setattr(saving.state, "is_local", lambda: True)
    app = open_page("data", small_dataset())
    assert "also sees" not in text(app)
    session(app).decide("cat/0.png", "drop", author="Ann")
    workspace(app).settings["review.author"] = "Bo"
    assert "also sees the reviewers' names: 'Ann', 'Bo'." in text(settle(app))
    app.sidebar.text_input[0].set_value(str(tmp_path))
    button(app, "Write").click()
    assert "The project is in" in text(settle(app)) and "The project is in" in text(settle(app))
    assert "The project is in" not in text(go(app, "learn")) and not app.toast


def test_a_failed_download_shows_its_remedy(monkeypatch):
    def refuse(*_, **__):
        raise SettingsError("Too large. Leave the original files out.")

    monkeypatch.setattr(saving, "write_project", refuse)
    app = open_page("data", small_dataset())
    button(app, "Save the project").click()
    assert "Leave the original files out" in text(settle(app, errors=True))
    button(app, "Dismiss").click()
    settle(app)


def test_a_shared_server_frees_abandoned_work_and_never_a_present_visitors_decisions():
    registry, data = Registry(), small_dataset()
    reviewed, shown, left = (OpenWorkspace(Workspace(data), owner=owner) for owner in "aab")
    for work in (reviewed, left):
        work.workspace.review = work.workspace.review.decide({"cat/0.png": DROP})
    for work in (reviewed, left, *(OpenWorkspace(Workspace(data), owner="a") for _ in range(9)), shown):
        registry.put(work, is_local=False)
    with pytest.raises(DataError, match="another browser"):
        registry.open(left.id, "a", is_local=False)
    registry.delete(left.id, "a", is_local=False)
    registry.release({shown}, timeout=-1, unsaved_timeout=1e6)
    assert len(registry.recent("b", is_local=False)) == 1
    registry.release({shown}, timeout=-1, unsaved_timeout=-1)
    kept = [work.id for work in registry.recent("a", is_local=False)]
    assert not registry.recent("b", is_local=False) and len(kept) == 4 and {reviewed.id, shown.id} < set(kept)


def test_the_time_left_follows_the_recent_pace_and_not_the_start(monkeypatch):
    job, now = job_queue.Job("Loading", dict), [0.0]
    monkeypatch.setattr(job_queue, "monotonic", lambda: now[0])
    for now[0], done in [(0, 0), (30, 10), (31, 20)]:
        job._listen(Progress("Encoding", done, 1000))
    assert job.seconds_left() is None
    for now[0], done in [(32, 30), (33, 40)]:
        job._listen(Progress("Encoding", done, 1000))
    assert job.seconds_left() == pytest.approx(96)
    job._listen(Progress("Another stage", 50, 1000))
    assert job.seconds_left() is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"path": "absent"}, "no file or folder"),
        ({"path": "absent.wsdgproj"}, "Cannot read"),
        ({"test": "t"}, "PATH"),
    ],
)
def test_the_command_refuses_a_wrong_path_before_it_serves(arguments, words):
    with pytest.raises((DataError, SettingsError), match=words):
        launch(port=0, **arguments)
