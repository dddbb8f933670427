"""One pass over the thumbnails, which measures what the checks for copies and for unusable pictures need."""

import hashlib
from collections.abc import Callable
from functools import partial
from io import BytesIO

import numpy as np
from PIL import Image

from wsdg.data.dataset import Dataset
from wsdg.features.cache import Cache
from wsdg.features.encoders import for_clips
from wsdg.support.arrays import Array
from wsdg.support.progress import report

GRID = 16
BLANK_CONTRAST = 12  # of 255
DARK_LEVEL = 80
_DARK_SHARE = 0.995
_MARGIN_TOLERANCE = 32  # of 255, which is above the noise of a JPEG
_STEEPEST_LINES = 4  # so few that a small drawing on white, or one petal in focus, makes a picture sharp

MEASURES = np.dtype(
    [
        ("size", np.int16, 2),  # the thumbnail's width and height; 0 if there is none
        ("contrast", np.uint8),  # the range of its values
        ("brightness", np.uint8),  # nearly all of its values are at most this
        ("steps", np.float32, 2),  # the largest changes of brightness over two pixels, and over eight
        ("grids", np.uint8, (2, GRID, GRID)),  # in grey: all of it, and the part within any margins, or zeros
    ]
)
Box = tuple[int, int, int, int]


def has_pictures(dataset: Dataset) -> bool:
    """Whether the samples are still pictures. A clip's key frame does not stand for the clip."""
    return dataset.media is not None and not for_clips(dataset.encoder)


def open_thumbnail(dataset: Dataset, row: int, mode: str = "RGB", at_least: int = 256) -> Image.Image | None:
    """A row's thumbnail. Decoding is quicker if it may come back smaller, down to ``at_least`` pixels."""
    if dataset.media is None or not (content := dataset.media.thumbnail(str(dataset.ids[row]))):
        return None
    image = Image.open(BytesIO(content))
    image.draft(mode, (at_least, at_least))
    return image if image.mode == mode else image.convert(mode)


def measures(dataset: Dataset) -> Array:
    """A record of ``MEASURES`` for each row, computed once for a data set and its subsets."""
    return once("thumbnails", dataset, _measure_all)


def once(name: str, dataset: Dataset, compute: Callable[[Dataset], Array]) -> Array:
    """A result with a row for each sample, which subsets share. That of files is also kept in the cache."""
    work = partial(compute, dataset)

    def cached() -> Array:
        if dataset.digests is None:
            return work()
        key = hashlib.sha256(f"{name} {type(dataset.media).__name__} {dataset.digest}".encode())
        key.update("".join(dataset.digests.tolist()).encode())
        return Cache("checks-1").computed(key.hexdigest(), work)  # Renumber it whenever a result changes.

    return dataset.memo.get(name, dataset.ids, cached)


def _measure_all(dataset: Dataset) -> Array:
    records = np.zeros(len(dataset), MEASURES)
    for row in range(len(dataset)):
        report("Checking the pictures", row, len(dataset))
        if (image := open_thumbnail(dataset, row, "L")) is None:
            continue
        grey, half = np.asarray(image), image.reduce(2) if min(image.size) > 4 * GRID else image
        contrast, brightness = _levels(half)
        if contrast <= BLANK_CONTRAST or brightness <= DARK_LEVEL:  # it may have thin lines, or be deep blue
            contrast, brightness = _levels(open_thumbnail(dataset, row) or image)
        box = content_box(grey)
        grids = [_grid(half), _grid(image.crop(box)) if box else np.zeros((GRID, GRID), np.uint8)]
        records[row] = image.size, contrast, brightness, _steps(grey), grids
    return records


def _grid(image: Image.Image) -> Array:
    return np.asarray(image.resize((GRID, GRID), Image.Resampling.BOX))


def _levels(image: Image.Image) -> tuple[int, int]:
    """The contrast and the brightness, each in the channel that has most."""
    below = np.reshape(image.histogram(), (-1, 256)).cumsum(axis=1)
    area = image.width * image.height
    specks = min(20, area // 100)
    contrast = ((below > specks) & (below < area - specks)).sum(axis=1).max()
    return contrast, (below < _DARK_SHARE * area).sum(axis=1).max()


def _steps(grey: Array) -> Array:
    """Measured along every other row and column, in the lines where they are largest."""
    steps = np.zeros((2, 2))
    for direction, plane in enumerate((grey, grey.T) if min(grey.shape) > 16 else ()):
        lines = np.ascontiguousarray(plane[:, ::2], dtype=np.int16)
        for position, distance in enumerate((2, 8)):
            largest = np.abs(lines[distance:] - lines[:-distance]).max(axis=0)
            steps[direction, position] = np.sort(largest)[-_STEEPEST_LINES:].sum() / _STEEPEST_LINES
    return steps.max(axis=0)


def content_box(grey: Array) -> Box | None:
    """The part of a picture within margins or bars of one colour. None if it has none, or little else."""
    edges = (grey[0], grey[-1], grey[:, 0], grey[:, -1])
    flat = next((edge for edge in edges if edge.max() - edge.min() <= _MARGIN_TOLERANCE), None)
    if flat is None:
        return None
    colour = int(flat[len(flat) // 2])
    differs = (grey > min(colour + _MARGIN_TOLERANCE, 255)) | (grey < max(colour - _MARGIN_TOLERANCE, 0))
    across, down = np.flatnonzero(differs.any(axis=0)), np.flatnonzero(differs.any(axis=1))
    if not len(across):
        return None
    left, top, right, bottom = int(across[0]), int(down[0]), int(across[-1]) + 1, int(down[-1]) + 1
    return (left, top, right, bottom) if 0.15 < (right - left) * (bottom - top) / grey.size < 0.97 else None


def margins(grey: Array) -> tuple[bool, float]:
    """Whether a picture lies between bars or in a frame, and how much of it lies within its margins.

    Bars end in a straight line, whereas the background around an object reaches into its box.
    """
    if (box := content_box(grey)) is None:
        return False, 1
    left, top, right, bottom = box
    content = grey[top:bottom, left:right].astype(int)
    inset = min(2, min(content.shape) - 1)
    sides = [
        (top, content[inset], grey[0, left:right]),
        (left, content[:, inset], grey[top:bottom, 0]),
        (grey.shape[0] - bottom, content[-1 - inset], grey[-1, left:right]),
        (grey.shape[1] - right, content[:, -1 - inset], grey[top:bottom, -1]),
    ]
    is_straight = [
        np.mean(np.abs(inner - outer) > BLANK_CONTRAST) > 0.6 for gap, inner, outer in sides if gap
    ]
    return any(is_straight), content.size / grey.size
