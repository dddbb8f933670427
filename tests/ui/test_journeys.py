"""A teacher, a student and a practitioner, each using the real app in Chromium from start to end."""

import csv
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from wsdg import load, load_demo, load_model

pytestmark = pytest.mark.browser


def shown(tab, within="body"):
    return tab.page.locator(f"{within} .picture img").evaluate_all("images => images.map(image => image.alt)")


def plot_point(tab, x, y):
    """A place in the first chart, by its share of the width and of the height."""
    area = tab.page.locator(".js-plotly-plot .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def upload(tab, path, position=0):
    tab.page.get_by_test_id("stMain").locator("input[type=file]").nth(position).set_input_files(path)


def load_in_app(tab, path):
    tab.open("data?data.source=files&data.encoder=pixels")
    upload(tab, path)
    tab.page.get_by_test_id("stFileChip").first.wait_for()
    tab.page.wait_for_function("!document.querySelector('[data-testid=stFileChipIconSpinner]')")
    tab.settle()
    tab.click("Load")


def download(tab, label):
    with tab.page.expect_download() as waiting:
        tab.page.get_by_role("button", name=label).first.click()
    return waiting.value.path()


def rows_in(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_teacher_draws_a_loop_on_the_map_and_gets_its_pictures(tab):
    demo = load_demo()
    tab.open("domains")
    assert tab.page.get_by_role("slider").first.evaluate("s => s.value ?? s.ariaValueNow") == "2"
    tab.page.mouse.move(*plot_point(tab, 0.03, 0.1))
    tab.page.mouse.down()
    for corner in ((0.25, 0.1), (0.25, 0.9), (0.03, 0.9)):
        tab.page.mouse.move(*plot_point(tab, *corner), steps=3)
    tab.page.mouse.up()
    tab.page.get_by_text(" in the loop").wait_for()
    tab.settle()
    style = dict(zip(demo.ids, demo.domains, strict=True))
    assert len({style[sample] for sample in shown(tab, ".st-key-gallery-domains-selected")}) == 1


def test_a_teacher_gives_a_lecture_and_hands_out_a_link(tab):
    tab.open("likelihood")
    before = shown(tab)[-2:]
    cell = plot_point(tab, 0.9, 0.7)
    tab.page.mouse.move(*cell)
    tab.page.locator(".hovertext").wait_for()
    tab.page.mouse.click(*cell)
    tab.page.wait_for_timeout(300)
    tab.settle()
    assert len({*before, *shown(tab)[-2:]}) == 4

    tab.go("Learn")
    tab.click("Five lessons")
    tab.click("3 · Outliers and SMMD")
    tab.click("Skip the question")
    tab.click("Show me")
    seen, link = tab.text, tab.page.url
    assert "far+away" in link
    tab.open(link.removeprefix(f"{tab.url}/"))
    assert tab.text == seen


def test_a_student_turns_the_knobs_on_a_mat_file(tab, tmp_path):
    demo = load_demo().train
    demo = demo.take(np.isin(demo.labels, demo.classes[:3]))
    codes = np.unique(demo.labels, return_inverse=True)[1]
    savemat(tmp_path / "homework.mat", {"fts": demo.features.T, "labels": codes[:, None] + 1})
    load_in_app(tab, tmp_path / "homework.mat")
    assert f"{len(demo)} found = {len(demo)} loaded + 0 skipped" in tab.text

    tab.go("Train")
    assert "a quarter of each class was held out" in tab.text
    tab.click("Use the paper's WSDG")
    assert "stale" in tab.text
    tab.click("Train")
    assert "WSDG, held-out accuracy" in tab.text and "stale" not in tab.text
    assert len(load_model(download(tab, "Model")).classes_) == 3

    tab.go("Sweeps")
    assert {row["method"] for row in rows_in(download(tab, "CSV"))} == {"wsdg", "svm", "svm-tuned"}
    tab.go("Compare")
    assert "AutoWSDG" in download(tab, "LaTeX").read_text(encoding="utf-8")
    for page in ("Overview", "Domains", "Review", "Likelihood", "Predict"):
        tab.go(page)
        assert tab.page.locator(".rows .card").count()


def test_a_practitioner_cleans_a_crawl_and_predicts(tab, tmp_path):
    demo = load_demo().train
    names = {"bird": "**b** <i>$x$ :smile: -> www.example.com", "vehicle": "![x](y) =1+1"}
    with zipfile.ZipFile(tmp_path / "crawl.zip", "w") as archive:
        for sample, label in zip(demo.ids, demo.labels, strict=True):
            if label in names:
                archive.writestr(f"{names[label]}/{sample.split('/')[-1]}", demo.media.original(sample))
        n_files = len(archive.namelist())
    load_in_app(tab, tmp_path / "crawl.zip")
    tab.go("Review")
    tab.click("All")
    assert set(tab.page.locator(".card .label").evaluate_all("all => all.map(one => one.title)")) == {
        *names.values()
    }
    dropped = shown(tab)[:3]
    tab.page.locator(".card").first.hover()
    tab.page.keyboard.press("d")
    for index in (1, 2):
        tab.click(tab.page.get_by_role("checkbox", name="Select").nth(index))
    tab.click("Drop")

    tab.go("Export")
    assert "3 dropped" in tab.text
    tab.click("Keep")
    cleaned = load([("cleaned.zip", download(tab, "Cleaned data (zip)").read_bytes())], "pixels")
    rows = rows_in(download(tab, "Decisions and scores"))
    assert {row["id"] for row in rows if row["decision"] == "drop"} == set(dropped)
    assert (len(cleaned), cleaned.classes) == (n_files - 3, sorted(names.values()))

    tab.go("Predict")
    bus = next(sample for sample in load_demo().test.ids if sample.endswith("-bus.webp"))
    (tmp_path / "new.webp").write_bytes(demo.media.original(bus))
    upload(tab, tmp_path / "new.webp", position=-1)
    tab.page.get_by_text("1 sample of yours").wait_for()
    tab.settle()
    assert "● Domain" in tab.text
    assert [row["prediction"] for row in rows_in(download(tab, "CSV"))] == [names["vehicle"]]
