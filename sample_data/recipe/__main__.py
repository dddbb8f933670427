"""Build the demos: ``python -m sample_data.recipe NODE_MODULES SHARE``; see sample_data/README.md."""

import argparse
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from sample_data.recipe import clipart, emoji
from sample_data.recipe.pictures import Picture
from wsdg.data.demo import ENCODER
from wsdg.features.encoders import get_encoder
from wsdg.features.pictures.images import open_image

FOLDER = Path(__file__).resolve().parents[1]


def _named(split: str, pictures: list[Picture]) -> dict[str, Picture]:
    """Name each picture as a crawler would: by class, rank and title."""
    ranks: Counter[str] = Counter()
    named = {}
    for picture in sorted(pictures, key=lambda picture: picture.label):
        ranks[picture.label] += 1
        title = re.sub("[^a-z0-9]+", "-", picture.name.lower().replace("’", ""))[:28].strip("-")
        named[f"{split}/{picture.label}/{ranks[picture.label]:02}-{title}.webp"] = picture
    return named


def _write(name: str, pictures: dict[str, Picture]) -> None:
    with zipfile.ZipFile(FOLDER / f"{name}.zip", "w") as archive:
        for sample_id, picture in pictures.items():
            archive.writestr(zipfile.ZipInfo(sample_id), picture.webp)
    features = get_encoder(ENCODER).encode([open_image(picture.webp) for picture in pictures.values()])
    table: dict[str, Any] = {
        "ids": list(pictures),
        "split": [sample_id.split("/")[0] for sample_id in pictures],
        "labels": [picture.label for picture in pictures.values()],
        "texts": [picture.text for picture in pictures.values()],
        "domains": [picture.style for picture in pictures.values()],
        "true_labels": [picture.truth for picture in pictures.values()],
    }
    known = {key: column for key, column in table.items() if None not in column}
    np.savez_compressed(FOLDER / f"{name}.npz", features=features.astype(np.float16), **known)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the bundled demos.")
    parser.add_argument("node_modules", type=Path, help="the folder that holds @iconify-json")
    parser.add_argument("share", type=Path, help="the folder that holds unicode/ and openclipart/")
    arguments = parser.parse_args()
    train, test = emoji.collect(arguments.node_modules / "@iconify-json", arguments.share / "unicode")
    _write("emoji", _named("train", train) | _named("test", test))
    _write("clipart", _named("train", clipart.collect(arguments.share / "openclipart/svg")))


if __name__ == "__main__":
    main()
