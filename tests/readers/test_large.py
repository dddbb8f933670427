"""Large feature tables are mapped from disk, and give what they would give in memory."""

import tracemalloc

import numpy as np
import pytest

import wsdg
from tests.inputs import contents, load, pictures
from wsdg.readers.parts import plan_parts
from wsdg.readers.samples import Samples
from wsdg.support import large_arrays


def is_mapped(array):
    return isinstance(array, np.memmap) or (isinstance(array, np.ndarray) and is_mapped(array.base))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed, None])
@pytest.mark.parametrize("form", [np.float32, np.float16, np.transpose])
def test_a_large_table_is_mapped(tmp_path, monkeypatch, save, form):
    X = np.random.default_rng(0).integers(-9, 9, (300, 40)).astype(np.float32)
    X[7, 3], labels = np.nan, np.arange(300) % 3
    if save:
        save(tmp_path / "t.npz", features=form(X), labels=labels)
    else:
        np.save(tmp_path / "features.npy", form(X))
        np.save(tmp_path / "labels.npy", labels)
    monkeypatch.setattr(large_arrays, "LARGE_BYTES", 20_000)
    data = wsdg.load(tmp_path)
    assert is_mapped(data.features)
    np.testing.assert_array_equal(data.features, np.delete(X, 7, axis=0))


def test_loading_holds_no_copy_of_the_features_in_memory(tmp_path, monkeypatch):
    X = np.ones((1000, 20_000), np.float32)
    np.savez(tmp_path / "t.npz", features=X, labels=np.arange(1000) % 2)
    monkeypatch.setattr(large_arrays, "LARGE_BYTES", 10**7)
    tracemalloc.start()
    wsdg.load(tmp_path / "t.npz", test=tmp_path / "t.npz", labelled=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_the_features_of_many_pictures_are_mapped(monkeypatch):
    files = pictures("cat", "dog", each=4)
    files |= {"cat/0.png": b"no picture", "dog/9.png": files["cat/1.png"]}
    expected = contents(load(files))
    monkeypatch.setattr(large_arrays, "LARGE_BYTES", 1000)
    data = load(files)
    assert is_mapped(data.features) and contents(data) == expected


@pytest.mark.parametrize(("n_classes", "each"), [(4, 30), (20, 10), (50, 6), (200, 4)])
def test_the_first_part_of_a_crawl_is_small_and_has_every_class(n_classes, each):
    ids = np.arange(4000).astype(str)
    files = {name: lambda name=name: b"GIF89a" + name.encode() for name in ids.tolist()}
    labels = np.arange(4000) % n_classes
    first = plan_parts(Samples({"id": ids, "label": labels.astype(str)}, files), "pixels")[0]
    assert np.bincount(labels[first]).tolist() == [each] * n_classes
