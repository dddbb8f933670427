"""One cleaning behind the library, the command and every page of the app."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import wsdg
from tests import inputs
from tests.app import button, go, open_project, session, settle, upload, workspace
from tests.cli.test_cli import wsdg as command  # noqa: F401 (a fixture)
from tests.saved_files import project_bytes
from tests.ui.test_data_page import listening_on, load_path  # noqa: F401 (a fixture)
from tests.ui.test_review_page import change_classes
from wsdg.cleaning.review.decisions import Step
from wsdg.store.autosave import Autosave
from wsdg.store.workspace import Workspace
from wsdg.support.output import csv_text

# ruff: noqa: F811

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200), "gold": (220, 190, 30)}


def picture(colour, seed):
    blocks = np.add(COLOURS[colour], np.random.default_rng(seed).integers(-40, 40, (6, 6, 3))).clip(0, 255)
    image = Image.fromarray(blocks.astype(np.uint8)).resize((48, 48), Image.Resampling.NEAREST)
    return inputs.saved(image.save, "PNG")


def crawl(root):
    """Twelve pictures a class. The first of each is in the wrong one, and two files are copies."""
    names = list(COLOURS)
    files = {
        f"{name}/{number}.png": picture(names[place - 1] if number == 0 else name, 100 * place + number)
        for place, name in enumerate(names)
        for number in range(12)
    }
    return inputs.write(
        root, files | {"red/copy.png": files["red/1.png"], "red/2nd.png": files["gold/2.png"]}
    )


def project_of(result):
    return "p.wsdgproj", project_bytes(Workspace(result.dataset, review=result.review))


@dataclass
class Both:
    """Each method takes one step in the library and the same step in the app."""

    folder: Path
    result: Any
    app: Any
    random: Random
    reloaded_steps: int = 0

    def some_decision(self, result):
        action = self.random.choice(["keep", "drop", "relabel"])
        label = self.random.choice([*result.data.classes, "new"]) if action == "relabel" else None
        return self.random.sample(result.data.ids.tolist(), 5), action, label

    def decide(self):
        decision = self.some_decision(self.result)
        self.result.decide(*decision)
        session(self.app).decide(*decision)  # as the grid does, which needs a browser

    def bulk(self):
        if suggested := self.result.state.suggestions:
            self.result.add(Step(suggested, "bulk"))
            button(go(self.app, "review"), "Accept all suggestions").click()
            button(settle(self.app), "Accept").click()

    def undo(self):
        if len(self.result.review.steps) > self.reloaded_steps:
            self.result.undo()
            next(each for each in go(self.app, "classes").button if each.label.startswith("Undo")).click()

    def merge(self):
        if len(classes := self.result.data.classes) > 2:
            chosen = self.random.sample(classes, 2)
            self.result.rename_classes(dict.fromkeys(chosen, "+".join(chosen)))
            change_classes(go(self.app, "classes"), chosen, "Merge or rename", "+".join(chosen))

    def import_file(self):
        theirs = wsdg.clean(self.result.dataset)
        theirs.decide(*self.some_decision(theirs), author="Bo")
        theirs.decide(list(self.result.reviewed)[:2], "drop", author="Bo")
        file = self.random.choice([project_of(theirs), ("v.csv", csv_text(theirs.table()).encode())])
        self.result.apply(file)
        workspace(self.app).settings["review.view"] = "merge"
        upload(go(self.app, "review"), "A colleague", *file)
        [each for each in self.app.button if each.label.startswith("Add")][-1].click()

    def reload(self):
        """The crawl grows and is loaded again, and then the server restarts."""
        seed = self.random.randrange(1000, 9999)
        inputs.write(self.folder, {f"blue/{seed}.png": picture("green", seed)})
        self.result = wsdg.clean(wsdg.load(self.folder, "pixels"), decisions=[project_of(self.result)])
        self.reloaded_steps = len(self.result.review.steps)  # the library takes them over as one step
        button(go(self.app, "data"), "Load again").click()
        Autosave(self.folder.with_name(str(seed))).save(workspace(settle(self.app)))
        self.app = open_project(Autosave(self.folder.with_name(str(seed))).open(), "data")

    def download(self, label):
        button(go(self.app, "export"), label).click()
        jobs = settle(self.app).session_state["visit"].jobs
        return jobs.pop(next(name for name in jobs if name.startswith("download "))).value.content


def files_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(3))
def test_random_steps_give_one_table_and_one_cleaned_copy(seed, tmp_path, listening_on, command, monkeypatch):
    listening_on("127.0.0.1")
    monkeypatch.chdir(tmp_path)
    folder = crawl(tmp_path / "colours")
    both = Both(folder, wsdg.clean(wsdg.load(folder, "pixels")), load_path(folder), Random(seed))
    steps = [both.decide, both.decide, both.bulk, both.undo, both.merge, both.import_file, both.reload]
    for step in [both.decide, *both.random.sample(steps, len(steps))]:
        step()
        settle(both.app)
        assert session(both.app).reviewed == both.result.reviewed, step.__name__

    workspace(both.app).settings.update({"export.drop-copies": True, "train.method": "svm"})
    result = wsdg.clean(both.result.dataset, decisions=[project_of(both.result)], drop="copies")
    table, files = csv_text(result.table()), files_in(result.export("library.zip"))
    assert {"keep", "drop"} <= set(result.table()["decision"]) and "review" in table
    # The app has learned step by step, and so has rounded its scores otherwise.
    tables = (pd.read_csv(io.StringIO(one)) for one in (both.download("Decisions and scores (CSV)"), table))
    pd.testing.assert_frame_equal(*tables, rtol=0, atol=1e-4)
    assert files_in(io.BytesIO(both.download("Cleaned data (zip)"))) == files

    Path("app.wsdgproj").write_bytes(project_bytes(workspace(both.app)))
    options = "--encoder pixels --drop copies --decisions app.wsdgproj"
    command(f"clean colours {options} --out v.csv --folder command.zip --report r.html")
    assert Path("v.csv").read_bytes().decode("utf-8-sig") == table.lstrip("\ufeff")
    assert files_in("command.zip") == files
    assert Path("r.html").read_bytes().decode() == both.download("Cleaning report (HTML)")


@pytest.mark.browser
def test_after_a_review_every_shared_figure_is_equal_across_the_pages(tab, tmp_path):
    page = tab.page
    tab.open("data?data.source=path&data.encoder=pixels")
    page.get_by_label("Data", exact=True).last.fill(str(crawl(tmp_path / "colours")))
    page.keyboard.press("Enter")
    page.get_by_text("50 found").wait_for()
    tab.go("Review")
    for key in "ddk":
        page.locator(".card:not([data-decision=drop]):not([data-decision=keep])").first.hover()
        page.keyboard.press(key)
        tab.settle()
    tab.click("Copies")
    tab.click("Drop 1 spare copy")

    said = {}
    for title in ("Overview", "Data", "Review", "Classes", "Train", "Export"):
        tab.go(title)
        if title == "Data":
            tab.click("Copies")
        said[title] = page.get_by_test_id("stApp").inner_text().replace("\u2060", "")
    with page.expect_download() as download:
        page.get_by_role("button", name="Cleaning report").click()
    said["report"] = download.value.path().read_text(encoding="utf-8")
    figures = {
        r"\d+ suspects? among 50 [^\n]*decision": {"Overview", "Review"},
        r"1 kept, 3 dropped, 0 relabelled": {"Overview", "Export"},
        r"The cleaned copy holds [^.]*": {"Overview", "Classes", "Export", "report"},
        r"2 sets of copies: [^.]*": {"Overview", "Data", "Review", "report"},
        r"47 of 50 to train on": said.keys() - {"report"},
    }
    for pattern, places in figures.items():
        found = {title: match[0] for title, words in said.items() if (match := re.search(pattern, words))}
        assert found.keys() == places and len(set(found.values())) == 1, found
