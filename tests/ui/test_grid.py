"""The picture grid in Chromium: each action applies once, at once, and to the picture that was marked."""

import random
import re
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import Tab
from tests.saved_files import project_bytes
from wsdg import Dataset, load_demo
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision, Review, Step
from wsdg.readers.media import SourceMedia
from wsdg.store.journal import read_journal
from wsdg.store.workspace import Workspace
from wsdg.ui.session.server import SAVE_EVERY_SECONDS

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)
CARD = ".gallery > .body .card"
IDS = "pictures => pictures.map(picture => picture.title)"


@pytest.fixture
def review(tab):
    tab.open("review")
    return tab


@pytest.fixture
def log(server, tab):
    """Reads the review that the server has saved for this test's work."""
    earlier = set(server.home.rglob("decisions.jsonl"))

    def read():
        tab.settle()
        time.sleep(SAVE_EVERY_SECONDS)  # and settling has waited longer than that already
        paths = set(server.home.rglob("decisions.jsonl")) - earlier
        return read_journal(max(paths, key=lambda path: path.stat().st_mtime))[0] if paths else Review()

    return read


def shown(tab, cards=CARD):
    return tab.page.locator(f"{cards} .picture").evaluate_all(IDS)


def marked(tab, decision):
    return shown(tab, f"{CARD}[data-decision={decision}]")


def ringed(tab):
    return next(iter(shown(tab, ".card.current")), None)


def press(tab, *keys):
    for key in keys:
        tab.page.keyboard.press(key)


def button(tab, name):
    return tab.page.get_by_role("button", name=name).last


def next_screen(tab):
    expect(button(tab, "show the next")).to_be_enabled()
    card = tab.page.locator(CARD).first.element_handle()
    press(tab, "Enter")
    tab.page.wait_for_function("card => !card.isConnected", arg=card)


def search(tab, text):
    tab.page.get_by_label("Search", exact=True).click()
    tab.page.keyboard.type(text)
    tab.settle()
    tab.page.get_by_label("Search", exact=True).blur()


def open_project(tab, path, workspace):
    path.write_bytes(project_bytes(workspace, originals=True))
    tab.open("data?data.source=path")
    tab.page.get_by_role("textbox", name="Data").first.fill(str(path))
    press(tab, "Enter")
    tab.page.get_by_test_id("stSidebar").get_by_text(workspace.dataset.name, exact=True).first.wait_for()
    tab.go("Review")


def planted():
    """Three classes. "a" holds 24 look-alikes of something else, and "b" three copies of a sample of "c"."""
    rng, labels = np.random.default_rng(0), np.array([*"a" * 84, *"b" * 60, *"c" * 60, "", ""])
    shows = np.array([3] * 24 + [0] * 60 + [2] * 3 + [1] * 57 + [2] * 60 + [0, 1])
    features = (
        8 * np.eye(16)[shows] + rng.normal(size=(len(labels), 16)) * np.where(shows == 3, 0.1, 1)[:, None]
    )
    features[85:87] = features[84]
    kinds = ["junk"] * 24 + ["row"] * 60 + ["copy"] * 3 + ["row"] * 117 + ["loose"] * 2
    return Dataset(
        np.array([f"{kind}{row}" for row, kind in enumerate(kinds)]), features, labels, name="planted"
    )


def test_the_ring_shows_which_picture_a_key_means_and_nothing_moves(review, log):
    page, first = review.page, shown(review)
    box = page.locator(CARD).first.bounding_box()
    x, y = box["x"] + 50, box["y"] + 50
    page.mouse.move(x, y)
    press(review, "k", "d", "d")
    page.mouse.move(x + 1, y)
    page.mouse.move(x + 30, y + 20, steps=4)
    press(review, "d", "u")
    expect(page.locator(".note[role=status]")).to_have_text(f"Undone: dropped {first[3]}")
    press(review, "k")
    made = {first[0]: KEEP, first[1]: DROP, first[2]: DROP, first[3]: KEEP}
    assert log().decisions == made and "354 of 356" in page.get_by_test_id("stSidebar").inner_text()
    expect(page.locator(".progress")).to_contain_text("4 reviewed, 2 bad")

    grow = "document.querySelector('h1').style.marginTop = '40px'"  # as if the page gained a line of text
    page.evaluate(
        f"() => {{ const rerun = wsdgGrid.rerunPage; wsdgGrid.rerunPage = () => ({grow}, rerun()) }}"
    )
    press(review, "d")
    review.settle()
    assert shown(review) == first and page.locator(CARD).first.bounding_box() == pytest.approx(box, abs=1)

    page.get_by_role("checkbox", name=f"Select {first[5]}").click()
    button(review, "First decide the selected ones").click(force=True)
    review.settle()
    assert shown(review) == first and first[5] not in log().decisions  # a tick is not kept by mistake
    press(review, "Escape")
    button(review, "show the next").dblclick()
    last = log().steps[-1]
    assert (last.source, last.decisions) == ("person", dict.fromkeys(first[5:], KEEP))
    assert len(shown(review)) == len(first) and not set(shown(review)) & set(first)
    press(review, "u")
    assert (shown(review), ringed(review)) == (first, first[5])


def test_a_random_mix_of_keys_moves_and_clicks_is_logged_as_it_was_marked(review, log):
    page, rng, history = review.page, random.Random(0), [{}]

    def decide(ids, decision):
        if (now := history[-1] | dict.fromkeys(ids, decision)) != history[-1]:
            history.append(now)

    for _ in range(70):
        move, card = rng.choice("kdkduu~~<>ct!"), page.locator(CARD).nth(rng.randrange(len(shown(review))))
        sample, ticked = card.locator(".picture").get_attribute("title"), shown(review, ".card.selected")
        if move in "kd":
            decide(ticked or filter(None, [ringed(review)]), KEEP if move == "k" else DROP)
            press(review, move)
        elif move == "u":
            history = history[:-1] or history
            press(review, "Escape", "u")
        elif move == "~":
            card.hover(position={"x": rng.randrange(40, 90), "y": rng.randrange(40, 90)})
        elif move in "<>":
            press(review, "ArrowLeft" if move == "<" else "ArrowRight")
        elif move == "c" and not ticked:
            card.hover()
            card.get_by_label("Drop (D)").click(click_count=rng.choice([1, 2]))
            decide([sample], DROP)
        elif move == "t" and sample not in history[-1]:
            card.locator(".tick").click()
        elif move == "!" and not ticked:
            decide([each for each in shown(review) if each not in history[-1]], KEEP)
            next_screen(review)
    saved = log()
    assert len(history) > 8 and saved.decisions == history[-1] and len(saved.steps) == len(history) - 1


def test_each_click_in_the_enlarged_view_decides_the_picture_that_it_shows(review, log):
    page, first = review.page, shown(review)
    page.locator(".picture").nth(1).click()
    page.locator(".near .card").first.wait_for()
    assert page.locator(".stage img").bounding_box()["height"] > 400
    assert not set(shown(review, ".near")) & set(first)  # the neighbours are trusted, and these are suspects
    page.locator(".decide .drop").click(click_count=6)
    assert page.locator(".stage img").get_attribute("alt") == first[7]
    press(review, "ArrowLeft", "k", "Escape")
    assert log().decisions == dict.fromkeys(first[1:6], DROP) | {first[6]: KEEP}


@pytest.mark.parametrize("steps", ["decide(); button.click()", "button.click(); decide()"])
def test_a_click_in_the_same_instant_as_a_message_is_not_lost(review, log, steps):
    decide = "() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'd', bubbles: true}))"
    button(review, "Accept all suggestions").evaluate(f"button => {{ const decide = {decide}; {steps}; }}")
    review.page.get_by_role("dialog").get_by_text("Accept all suggestions?").wait_for()
    assert list(log().decisions.values()) == [DROP]


def test_a_value_entered_in_the_same_instant_as_a_message_takes_effect(tab):
    tab.open("data?demo=emoji&data.browse.view=bags")
    tab.click("By clustering")
    size = tab.page.get_by_label("Bag size")
    size.fill("10")
    tab.page.locator(".card").first.hover()
    tab.settle()
    size.evaluate(
        """field => {
          const press = (key, on) => on.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
          press('s', document.body);  // 'more like this', which is sent from a timer
          setTimeout(() => press('Enter', field));
        }"""
    )
    tab.settle()
    size.blur()
    press(tab, "Escape")
    tab.settle()
    assert "bags of 10 to" in tab.text


def test_decisions_outlast_a_silent_server_and_a_reload_and_count_once(tab, log):
    held, is_holding = [], False

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda sent: held.append((server, sent)) if is_holding else server.send(sent))

    tab.page.route_web_socket(re.compile("_stcore/stream"), relay)
    tab.open("review")
    first, is_holding = shown(tab), True
    press(tab, *"ddkdu")
    assert (marked(tab, "drop"), marked(tab, "keep")) == (first[:2], first[2:3])
    tab.page.wait_for_timeout(100)
    is_holding = False
    for server, sent in held[1:] * 2:  # the first is lost, and the others arrive twice
        server.send(sent)
    made = {first[0]: DROP, first[1]: DROP, first[2]: KEEP}
    assert log().decisions == made

    is_holding = True
    press(tab, "Space", "k", "d")
    assert tab.page.locator(".stage img").get_attribute("alt") == first[5]
    expect(tab.page.locator(".offline")).to_be_visible()
    is_holding = False
    tab.page.on("dialog", lambda leaving: leaving.accept())
    tab.page.reload()
    assert log().decisions == made | {first[3]: KEEP, first[4]: DROP}


def test_undo_takes_back_the_step_that_it_names_with_two_tabs(tab, log, tmp_path):
    steps = Step({"row30": DROP}), Step(renames={"c": "cow"})
    open_project(tab, tmp_path / "planted.wsdgproj", Workspace(planted(), review=Review(steps)))
    other = Tab(tab.page.context.new_page(), tab.url)
    other.open(tab.page.url.removeprefix(f"{tab.url}/"))
    sample = ringed(other)
    expect(tab.page.locator(".undo")).to_have_text("Undo: 'c' → 'cow'")
    press(other, "d")
    other.settle()
    press(tab, "u")
    saved = log()
    assert not saved.renames and saved.decisions.keys() >= {"row30", sample}
    assert "cow" not in tab.page.locator(".gallery").inner_text()


def test_stacks_groups_new_and_unlabelled_samples_and_the_end_of_a_review(tab, log, tmp_path):
    page = tab.page
    open_project(tab, tmp_path / "planted.wsdgproj", Workspace(planted(), settings={"data.new": ["row99"]}))
    page.get_by_label("Class", exact=True).select_option("b")
    tab.settle()
    assert [sample for sample in shown(tab) if "copy" in sample] == shown(tab, ".stack") == ["copy84"]
    expect(page.locator(".stack")).to_contain_text("2 spare copies will be dropped")
    page.locator(".stack").hover()
    press(tab, "k")
    assert log().decisions == {"copy84": KEEP, "copy85": DROP, "copy86": DROP}
    press(tab, "u")
    assert not log().steps

    tab.click("New")
    assert shown(tab) == shown(tab, ".card:has(.marks)") == ["row99"]
    page.get_by_label("Class", exact=True).select_option("")
    tab.click("All")
    search(tab, "loose")
    press(tab, "k", *"b", "Enter")
    page.get_by_label("Search", exact=True).clear()
    search(tab, "junk")
    press(tab, *"ddd")
    tab.click("To review")
    page.locator(".offer").get_by_role("button", name="Relabel").click()
    page.keyboard.type("covers\n")
    saved = log()
    assert saved.decisions["loose204"] == Decision("relabel", "b") and saved.steps[-1].source == "bulk"
    assert set(saved.steps[-1].decisions.values()) == {Decision("relabel", "covers")}
    assert saved.decisions.keys() == {"loose204", *planted().ids[:24]}

    tab.click("Groups")
    assert not [sample for sample in shown(tab, ".card") if "junk" in sample]  # finished, and so put last
    tab.click("One by one")
    for _ in range(14):
        if page.get_by_text("You can stop", exact=True).count():
            break
        next_screen(tab)
    assert len(log().decisions) < 204
    tab.click("Next: Classes")
    assert page.title().startswith("Classes")


def test_keep_gives_an_unlabelled_sample_the_class_that_the_page_suggests(tab, log, tmp_path):
    open_project(tab, tmp_path / "planted.wsdgproj", Workspace(planted(), settings={"predict.task": "sort"}))
    tab.go("Predict")
    for sample, key in (("loose204", "k"), ("loose205", "m")):
        tab.page.get_by_title(sample, exact=True).hover()
        press(tab, key)
    assert log().decisions == {"loose204": Decision("relabel", "a"), "loose205": Decision("relabel", "b")}


def test_a_step_in_bulk_asks_before_it_overwrites_or_drops_most(review, log):
    page, kept = review.page, ringed(review)
    press(review, "k")
    review.click("All")
    button(review, "Select all 356").click()
    press(review, "d")
    expect(page.get_by_role("dialog")).to_contain_text("already decided 1 of these")
    button(review, "Only the other 355").click()
    expect(page.get_by_role("dialog")).to_contain_text("That leaves 1 of 356")
    button(review, "Drop 355 pictures").click()
    saved = log()
    assert [(step.source, len(step.decisions)) for step in saved.steps] == [("person", 1), ("bulk", 355)]
    assert marked(review, "keep") == [kept] and len(marked(review, "drop")) == len(shown(review)) - 1


def test_ticks_outlast_pages_but_not_their_view_and_typing_filters_on_the_server(review, log):
    page, demo = review.page, load_demo().train
    review.click("All")
    expect(page.locator(".pager").first).to_have_text(f"1 of {-(-len(demo) // len(shown(review)))}")
    scores = list(map(float, page.locator(".card .score").all_inner_texts()))
    assert scores == sorted(scores) and scores[0] < 0.5
    page.locator(".tick").nth(1).click()
    page.locator(".picture").nth(4).click(modifiers=["Shift"])
    ticked = shown(review)[1:5]
    review.click(button(review, "Next page"))
    page.locator(".picture").first.click()
    review.click(button(review, "Previous page"))
    assert shown(review, ".selected") == ticked
    expect(page.get_by_role("toolbar")).to_contain_text("5 selected1 not on this page")

    page.locator(".gallery").evaluate("grid => (grid.hidden = true)")  # then its removal changes no size
    review.click("Groups")
    expect(page.locator(".strip").first).to_be_visible()
    expect(page.get_by_role("toolbar")).to_be_hidden()
    example = ringed(review)
    press(review, "s")
    expect(page.locator(".panel .picture").first).to_have_attribute("title", example)
    page.get_by_label("Class", exact=True).select_option("bird")
    search(review, "duck")
    columns = zip(demo.ids, demo.labels, demo.texts, strict=True)
    ducks = {id for id, label, said in columns if label == "bird" and "duck" in f"{id} {said}".lower()}
    assert ducks and set(shown(review)) == ducks
    button(review, "Select all").click()
    press(review, "r")
    offered = page.locator("dialog").get_by_role("option").all_inner_texts()
    assert offered == [name for name in demo.classes if name != "bird"]
    page.keyboard.type("bird")
    expect(page.locator("dialog").get_by_role("option")).to_have_text(["Leave in “bird”"])
    page.locator("dialog input").clear()
    page.keyboard.type("frui\n")
    assert log().decisions == dict.fromkeys(ducks, Decision("relabel", "fruit"))
    expect(page.locator(".panel .badge").first).to_have_text("→ fruit")


def test_a_click_at_a_confusion_cells_corner_marks_it_and_its_pictures_can_be_decided(tab, log):
    tab.open("train")
    area = tab.page.locator(".js-plotly-plot .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    corner = box["x"] + box["width"] * 2.05 / 8, box["y"] + box["height"] * 2.95 / 8
    tab.page.mouse.move(*corner)
    tab.page.locator(".hovertext").wait_for()
    tab.page.mouse.click(*corner)
    tab.page.get_by_role("heading", name="samples").wait_for()
    tab.settle()
    assert {sample.split("/")[1] for sample in shown(tab, ".gallery .card")} == {load_demo().classes[2]}
    outlines = tab.page.locator(".js-plotly-plot").first.locator(".barlayer .point path")
    opacities = outlines.evaluate_all("cells => cells.map(cell => Number(cell.style.opacity))")
    assert [cell for cell, opacity in enumerate(opacities) if opacity] == [2 * 8 + 2]

    tab.page.locator(".gallery .card").first.hover()
    press(tab, "d")
    assert list(log().decisions.values()) == [DROP]
    sources = tab.page.locator(".card img").evaluate_all("images => images.map(image => image.src)")
    assert all(source.startswith("data:image/") for source in sources)  # no address for others to open


def test_only_clips_get_a_play_badge_and_odd_class_names_stay_readable(tab, tmp_path):
    demo = load_demo().train
    data = demo.take(np.concatenate([np.flatnonzero(demo.labels == name)[:4] for name in ("bird", "fruit")]))
    files = {sample: partial(demo.media.original, sample) for sample in data.ids}
    files[data.ids[0]] = lambda: b"\0\0\0\x18ftypisom"
    data = replace(
        data,
        labels=np.array(
            [f"\u202ea photo or a drawing of a {name}, as the search returned it" for name in data.labels]
        ),
        media=SourceMedia(files, {sample: demo.media.thumbnail(sample) for sample in data.ids}),
        encoder=f"frames:{demo.encoder}",
        name="mixed",
    )
    open_project(tab, tmp_path / "mixed.wsdgproj", Workspace(data))
    tab.click("All")
    assert shown(tab, ".card:has(.play)") == [data.ids[0]] and len(shown(tab)) == 8
    names = tab.page.locator(".card .name").all_inner_texts()
    assert sorted("bird" in name for name in names) == [False] * 4 + [True] * 4 and max(map(len, names)) <= 34
    press(tab, "Space")
    heading = tab.page.locator(".viewer h2").inner_text()
    assert heading.startswith("a photo") and "\u202e" not in "".join(names)  # it would reverse the text
