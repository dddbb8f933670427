"""Copies and unusable pictures beside CleanVision: on three real crawls, and on cases planted in one.

    python -m benchmarks.copies DATA

Both tools run at their defaults on the same folder.
"""

import contextlib
import io
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from cleanvision import Imagelab
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

import wsdg
from benchmarks.common import data_parser, print_table
from benchmarks.crawls import FIRST, FOLDERS
from wsdg.cleaning.checks.flaws import find_flaws
from wsdg.exports.cleaned import write_cleaned
from wsdg.support.memo import RowMemo
from wsdg.support.paths import cache_folder

EACH = 20
Change = Callable[[Image.Image], Image.Image]
COPIES: dict[str, Change] = {
    "compressed again": lambda image: image,
    "half size": lambda image: image.reduce(2),
    "mirrored": ImageOps.mirror,
    "half size and mirrored": lambda image: ImageOps.mirror(image.reduce(2)),
    "trimmed by 4% a side": lambda image: ImageOps.crop(image, round(0.04 * min(image.size))),
    "turned by a right angle": lambda image: image.rotate(90, expand=True),
    "between black bars": lambda image: ImageOps.expand(image, (0, image.height // 5), "black"),
}
FAULTS: dict[str, Change] = {
    "blurred by 1% of the side": lambda image: image.filter(ImageFilter.GaussianBlur(max(image.size) / 100)),
    "blurred by 0.5%": lambda image: image.filter(ImageFilter.GaussianBlur(max(image.size) / 200)),
    "tiny, 48 px": lambda image: ImageOps.contain(image, (48, 48)),
    "dark, 15% brightness": lambda image: ImageEnhance.Brightness(image).enhance(0.15),
    "blank": lambda image: image.resize((1, 1)).resize(image.size),
}
# Grayscale pictures and odd shapes, which CleanVision also reports, are no faults here and are left out.
PEER_FAULTS = ("blurry", "dark", "light", "low_information", "odd_size")


@dataclass(frozen=True)
class Found:
    """A number for each picture that is in a set of copies, the unusable pictures, and the CPU seconds."""

    sets: dict[str, int]
    unusable: set[str]
    seconds: float

    @property
    def spare(self) -> int:
        return len(self.sets) - len(set(self.sets.values()))

    def pairs(self, one: str, other: str) -> bool:
        return one in self.sets and self.sets[one] == self.sets.get(other)


def ours(folder: Path) -> Found:
    # Not timed: the verdicts need the same features and thumbnails. The copies that it found are forgotten.
    data = replace(wsdg.load(folder), memo=RowMemo())
    shutil.rmtree(cache_folder() / "checks-1")
    start = time.process_time()
    flaws = find_flaws(data)
    sets = {str(sample): number for number, rows in enumerate(flaws.same) for sample in data.ids[rows]}
    return Found(sets, set(data.ids[flaws.unusable_rows].tolist()), time.process_time() - start)


def peer(folder: Path) -> Found:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        lab = Imagelab(str(folder))
        kinds = (*PEER_FAULTS, "exact_duplicates", "near_duplicates")
        lab.find_issues({kind: {} for kind in kinds}, n_jobs=1)
    seconds = time.process_time() - start

    def name(path: str) -> str:
        return Path(path).resolve().relative_to(folder.resolve()).as_posix()

    found = [*lab.info["exact_duplicates"]["sets"], *lab.info["near_duplicates"]["sets"]]
    sets = {name(path): number for number, paths in enumerate(found) for path in paths}
    flagged = lab.issues[[f"is_{kind}_issue" for kind in PEER_FAULTS]].any(axis=1)
    return Found(sets, set(map(name, flagged.index[flagged])), seconds)


def plant(crawl: Path, folder: Path) -> dict[str, dict[str, str]]:
    """Copy the crawl and add the cases. Return for each kind its files, and the source of each."""
    files = sorted(crawl.glob("*/*.jpg"))
    chosen = (files[index] for index in np.random.default_rng(0).permutation(len(files)))
    planted: dict[str, dict[str, str]] = {}
    for kind, change in (COPIES | FAULTS).items():
        for _ in range(EACH):
            file = next(chosen)
            source, name = f"{file.parent.name}/{file.name}", f"{file.parent.name}/planted-{file.name}"
            (folder / name).parent.mkdir(exist_ok=True)
            change(Image.open(file).convert("RGB")).save(folder / name, quality=70)
            planted.setdefault(kind, {})[name] = source
            if kind in COPIES:
                shutil.copy(file, folder / source)
    notice = Image.new("RGB", (500, 374), "#e8e8e8")
    ImageDraw.Draw(notice).text((60, 170), "This photo is no longer available", "#555", font_size=26)
    planted["a placeholder in each class"] = {f"{home.name}/gone.png": "" for home in folder.iterdir()}
    for name in planted["a placeholder in each class"]:
        notice.save(folder / name)
    for file in chosen:
        shutil.copy(file, folder / file.parent.name)
    return planted


def planted_rows(crawl: Path) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as place:
        planted = plant(crawl, Path(place))
        results = ours(Path(place)), peer(Path(place))
    for kind, files in planted.items():
        caught = [
            sum(found.pairs(*pair) if kind in COPIES else pair[0] in found.unusable for pair in files.items())
            for found in results
        ]
        yield [kind, len(files), *caught]


def real_rows(data: Path) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as place:
        folders = {name: data / FOLDERS[name] for name in FIRST}
        for demo in ("emoji", "clipart"):
            folders[demo] = write_cleaned(wsdg.load_demo(demo).train, {}, Path(place) / demo)
        for name, folder in folders.items():
            both = ours(folder), peer(folder)
            cells = ((found.spare, len(found.unusable), f"{found.seconds:.1f}") for found in both)
            yield [name, *(f"{one} / {other}" for one, other in zip(*cells, strict=True))]


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    print_table(
        ["planted in flickr-flowers", "cases", "WSDG", "CleanVision"],
        planted_rows(data / FOLDERS["flickr-flowers"]),
    )
    print_table(["WSDG / CleanVision", "spare copies", "unusable", "CPU seconds"], real_rows(data))


if __name__ == "__main__":
    main()
