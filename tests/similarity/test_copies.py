"""What is a copy and what is not, and that every count of copies is the same."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import wsdg
from tests.pictures import saved, smooth_picture
from wsdg.cleaning.checks.flaws import find_flaws
from wsdg.readers.media import SourceMedia
from wsdg.similarity import copies
from wsdg.similarity.copies import copy_codes, repeated
from wsdg.support.memo import RowMemo
from wsdg.training.splits import folds_of


def photo(seed, size=(200, 150)):
    """Shapes of many colours and sizes, up to the edges."""
    rng, image = np.random.default_rng(seed), smooth_picture(seed, size)
    for x, y, radius in rng.uniform((0, 0, 3), (*size, 22), (40, 3)):
        ImageDraw.Draw(image).circle((x, y), radius, tuple(rng.integers(40, 256, 3).tolist()))
    return image


def form(seed):
    rng, image = np.random.default_rng(seed), Image.new("RGB", (600, 800), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((20, 20, 580, 110), "maroon")
    for y in range(160, 760, 100):
        draw.line((20, y, 580, y), "grey")
        draw.text(
            (30, y + 10), "".join(rng.choice(list("abcmw il"), rng.integers(8, 40))), "black", font_size=15
        )
    return image


def sky(seed):
    rng, image = np.random.default_rng(seed), Image.new("RGB", (240, 240))
    ImageDraw.Draw(image).circle((120, 120), 7, "silver")
    image = image.filter(ImageFilter.GaussianBlur(6))
    for x, y in rng.uniform(5, 235, (7, 2)):
        ImageDraw.Draw(image).circle((x, y), 1.5, "white")
    return image


def loaded(pictures):
    return wsdg.load([(name, saved(image, "JPEG", quality=90)) for name, image in pictures.items()], "pixels")


def sets_of(data):
    return {frozenset(data.ids[rows].tolist()) for rows in repeated(copy_codes(data))}


def test_turned_and_padded_copies_are_found_and_the_original_is_the_best():
    changes = [lambda image, turn=turn: image.transpose(turn).reduce(2) for turn in Image.Transpose]
    changes += [
        lambda image: ImageOps.expand(image, (0, 50), "black"),
        lambda image: ImageOps.expand(image.resize((160, 120)), 40, "white"),
        lambda image: ImageOps.pad(image.rotate(90, expand=True), (400, 400), color="grey"),
    ]
    pictures = {f"{'ab'[n % 2]}/{n}.jpg": photo(n) for n in range(len(changes))}
    pairs = [[name, name.replace("/", "/0 copy ")] for name in pictures]
    data = loaded(
        pictures | {new: make(pictures[old]) for (old, new), make in zip(pairs, changes, strict=True)}
    )
    assert sorted(data.ids[rows].tolist() for rows in find_flaws(data).same) == sorted(pairs)


@pytest.mark.parametrize("make", [form, sky])
def test_pictures_that_share_a_form_or_a_background_are_no_copies(make):
    pictures = {f"{'ab'[n % 2]}/{n}.jpg": make(n) for n in range(12)}
    data = loaded(pictures | {"a/again.jpg": ImageOps.scale(pictures["a/0.jpg"], 0.75)})
    assert sets_of(data) == {frozenset({"a/0.jpg", "a/again.jpg"})}


def test_shots_of_one_part_are_no_copies_and_no_placeholders():
    rng, pictures = np.random.default_rng(0), {}
    for label, colour in {"good": None, "chip": "white", "stain": "black"}.items():
        for number in range(8):
            shot = np.asarray(photo(0)) + rng.normal(0, 2, (150, 200, 3))
            pictures[f"{label}/{number}.jpg"] = shot = Image.fromarray(shot.clip(0, 255).astype(np.uint8))
            if colour:
                ImageDraw.Draw(shot).circle((30 + 18 * number, 75), 4, colour)
    flaws = find_flaws(loaded(pictures))
    assert (flaws.same, flaws.unusable_rows.tolist()) == ([], [])


@pytest.mark.parametrize(
    ("usual", "spoil", "fault"),
    [
        (sky, lambda image: image.point(lambda value: value // 12), "dark"),
        (
            lambda seed: photo(seed).reduce(8).resize((200, 150)),
            lambda image: image.filter(ImageFilter.GaussianBlur(25)),
            "blurred",
        ),
    ],
)
def test_a_class_that_is_dark_or_soft_by_nature_loses_only_its_worst(usual, spoil, fault):
    pictures = {f"a/{n}.jpg": usual(n) for n in range(8)} | {f"b/{n}.jpg": photo(20 + n) for n in range(8)}
    data = loaded(pictures | {"a/spoilt.jpg": spoil(usual(9)), "b/like a.jpg": usual(10)})
    flaws = find_flaws(data)
    assert data.ids[flaws.unusable_rows].tolist() == ["a/spoilt.jpg", "b/like a.jpg"]
    assert set(flaws.unusable[flaws.unusable_rows]) == {fault} and "'a'" in flaws.notes[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_dropping_copies_takes_the_training_side_of_a_leak_and_all_counts_agree():
    pictures = {f"train/{'ab'[n % 2]}/{n}.jpg": photo(n) for n in range(12)}
    twins = {"test/a/0.jpg": 0, "test/a/1.jpg": 1, "val/a/2.jpg": 2, "train/b/x.jpg": 3, "train/b/y.jpg": 4}
    data = loaded(pictures | {name: photo(seed).reduce(2) for name, seed in twins.items()})
    result = wsdg.clean(data, cutoff=0, drop="copies")
    dropped = result.verdicts.query("decision == 'drop'")
    assert dict(zip(dropped["id"], dropped["copy_of"], strict=True)) == {
        "train/a/0.jpg": "test/a/0.jpg",
        "train/b/1.jpg": "test/a/1.jpg",
        "train/a/2.jpg": "val/a/2.jpg",
        "train/b/x.jpg": "train/b/3.jpg",
    }
    warned = sum(map(int, re.findall(r"(\d+) sets? of copies", " ".join(data.warnings))))
    assert warned == result.state.counts.copy_sets == len(sets_of(data)) == 5
    assert "5 sets of copies" in repr(result) and result.state.counts.leaks == 3


def test_a_class_whose_every_picture_is_also_tested_is_not_emptied():
    names = {"train/a/0": 0, "train/a/1": 1, "test/a/0": 0, "test/a/1": 1, "train/b/2": 2, "train/b/3": 3}
    data = loaded({f"{name}.jpg": photo(seed) for name, seed in (names | {"test/b/2": 2}).items()})
    flaws = find_flaws(data.train, data)
    assert data.train.ids[flaws.surplus({})].tolist() == ["train/b/2.jpg"] and "'a'" in flaws.notes[0]


def test_subsets_and_other_labels_reuse_the_copies(monkeypatch):
    data = loaded({f"{'ab'[n % 2]}/{n}.jpg": photo(n % 5).resize((200 - n, 150)) for n in range(8)})
    monkeypatch.setattr(copies, "_find_copies", pytest.fail)
    part = replace(data, labels=np.full(8, "merged")).take(np.arange(8)[::-1][:7])
    assert sets_of(part) == {rows for rows in sets_of(data) if data.ids[0] not in rows} != set()


@pytest.mark.parametrize("seed", range(2))
def test_augmented_versions_share_a_fold_and_are_no_copies(seed):
    rng, pictures = np.random.default_rng(seed), {}
    for number, version in np.ndindex(18, 3):
        image = photo(number, (200, 200)).rotate(90 * version + rng.uniform(8, 15) * version, Image.BICUBIC)
        pictures[f"{'abc'[number % 3]}/{number} {version}.jpg"] = ImageOps.crop(image, 6 * version)
    data = loaded(pictures)
    source = np.array([int(re.search(r"\d+", name)[0]) for name in data.ids])
    # A network sees versions as neighbours, though not as nearly equal.
    features = rng.normal(size=(18, 64))[source] + 0.8 * rng.normal(size=(len(data), 64))
    data = replace(data, features=features, memo=RowMemo())
    assert not sets_of(data)
    for held in folds_of(data, 3, seed):
        assert held.sum() == 18 and not set(source[held]) & set(source[~held])


def test_a_second_load_opens_no_thumbnail_unless_a_file_has_changed(monkeypatch):
    pictures = {f"{'ab'[seed % 2]}/{seed}.jpg": photo(900 + seed) for seed in range(8)}
    pictures["a/copy.jpg"] = ImageOps.mirror(pictures["a/0.jpg"])
    loaded(pictures)
    with monkeypatch.context() as patch:
        patch.setattr(SourceMedia, "thumbnail", lambda *_: pytest.fail("A thumbnail was opened."))
        assert sets_of(loaded(pictures)) == {frozenset(["a/0.jpg", "a/copy.jpg"])}
    pictures["a/copy.jpg"] = ImageOps.mirror(pictures["a/2.jpg"])
    assert sets_of(loaded(pictures)) == {frozenset(["a/2.jpg", "a/copy.jpg"])}
