"""Small folders, zips and tables for the tests of the readers."""

import io
import tarfile
import tracemalloc
import zipfile
import zlib

import numpy as np
from PIL import Image

import wsdg
from wsdg.data.dataset import COLUMNS


def picture(name, kind="PNG"):
    """A picture of coloured blocks that is the same for the same name, and unlike any other."""
    blocks = np.random.default_rng(zlib.crc32(name.encode())).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    stream = io.BytesIO()
    Image.fromarray(blocks).resize((48, 48), Image.Resampling.BICUBIC).save(stream, kind)
    return stream.getvalue()


def pictures(*folders, each=2):
    """``each`` pictures in every folder, as {name: bytes}."""
    names = [f"{folder}/{number}.png".lstrip("/") for folder in folders for number in range(1, each + 1)]
    return {name: picture(name) for name in names}


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def saved(save, *values, **named):
    """The bytes that ``np.save``, ``savemat`` or the like would write."""
    stream = io.BytesIO()
    save(stream, *values, **named)
    return stream.getvalue()


class Witness:
    """Unpickling one creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def contents(dataset):
    """Every column as plain lists, to compare data sets."""
    return {name: None if (column := getattr(dataset, name)) is None else column.tolist() for name in COLUMNS}


def tarred(files, mode="w"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def load(files, **options):
    """Load {name: bytes or text} as an upload."""
    uploads = [(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
    return wsdg.load(uploads, "pixels", **options)


def told(dataset, *words):
    """Whether one warning has all the words."""
    return any(all(word in warning for word in words) for warning in dataset.warnings)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
