"""Whatever the readers are given, they return a sound data set or raise the product's own error."""

import csv
import io

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import wsdg
from tests.inputs import contents, picture, pictures, saved, zipped
from tests.readers.test_tables import SAME_TABLE, X


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def attempt(files, **options):
    """The data set, checked; or None after the product's own error."""
    try:
        data = wsdg.load(files, "pixels", **options)
    except wsdg.WSDGError as error:
        assert len(str(error)) > 20
        return None
    assert len(data) == len(set(data.ids.tolist())) > 0
    assert data.features.ndim == 2 and data.features.shape[1] and np.isfinite(data.features).all()
    assert not options.get("labelled", True) or all([*data.train.labels, *data.test.labels])
    assert all(reason for _, reason in data.skipped)
    return data


def share_loaded(examples, strategy, check):
    """Run ``check`` on examples. It returns what :func:`attempt` did, so that refusing all cannot pass."""
    loaded = []

    @seeded(examples)
    @given(strategy)
    def run(example):
        loaded.append(check(example) is not None)

    run()
    return np.mean(loaded)


HEADINGS = st.sampled_from(["label", "id", "bag", "split", "y", "text", "domain", "f1", "f2", "", "Label"])
CELLS = st.sampled_from(
    ["1", "2.5", "3,5", "1,234", "-1e99", "a", "b", "", "NA", "train", "test", '"', "[1, 2]", "[1]", "\n"]
) | st.text(max_size=3)
KEYS = st.sampled_from(
    [
        "features",
        "labels",
        "ids",
        "bag",
        "K",
        "split",
        "X_test",
        "y_test",
        "class_names",
        "encoder",
        "a_b",
        "a_c",
    ]
)
SMALL_ARRAYS = arrays.arrays(
    st.sampled_from(
        ["f2", "f8", "i1", "u8", "?", "U2", "S2", "c8", "M8[s]", [("label", "U1"), ("f", "f4", 2)]]
    ).map(np.dtype),
    st.sampled_from([(), (0,), (1,), (2,), (4,), (4,), (4, 1), (4, 0), (2, 4), (4, 4), (4, 2, 2)]),
)


def test_any_text_table():
    def check(example):
        header, rows, separator, encoding, labelled, with_good_rows = example
        good = [[name, "1.5", *("2" for _ in header)] for name in "ab" * 3] if with_good_rows else []
        text = "\n".join(separator.join(row) for row in [["label", "f0", *header], *good, *rows])
        return attempt([("t.csv", text.encode(encoding, errors="replace"))], labelled=labelled)

    tables = st.tuples(
        st.lists(HEADINGS, max_size=4),
        st.lists(st.lists(CELLS, max_size=5), max_size=5),
        st.sampled_from(",;\t "),
        st.sampled_from(["utf-8", "utf-16", "cp1252"]),
        st.booleans(),
        st.booleans(),
    )
    assert 0.2 < share_loaded(150, tables, check) < 0.9


def test_any_arrays():
    def check(example):
        named, with_a_table, labelled = example
        table = {"features": np.arange(12.0).reshape(4, 3), "labels": [0, 1, 0, 1]} if with_a_table else {}
        return attempt([("t.npz", saved(np.savez, **table | named))], labelled=labelled)

    files = st.tuples(st.dictionaries(KEYS, SMALL_ARRAYS, max_size=3), st.booleans(), st.booleans())
    assert 0.05 < share_loaded(150, files, check) < 0.9


def damaged(files, names):
    @st.composite
    def damage(draw):
        name = draw(st.sampled_from(names))
        data = bytearray(files[name].encode() if isinstance(files[name], str) else files[name])
        for _ in range(draw(st.integers(1, 3))):
            start = draw(st.integers(0, len(data)))
            data[start : start + draw(st.sampled_from([0, 1, 1, 1, 4, 10**6]))] = draw(st.binary(max_size=2))
        return [(name, bytes(data))]

    return damage()


FILES = SAME_TABLE | {"pets.zip": zipped(pictures("a", "b") | {"metadata.csv": b"file_name,text\na/1.png,x"})}


MATLAB = [name for name in FILES if name.endswith(".mat")]


def test_any_damaged_file():
    files = damaged(FILES, [name for name in FILES if name not in MATLAB])
    assert (
        0.1 < share_loaded(200, files, attempt) < 0.9
    )  # slight damage to a text table spoils one row at most


def test_any_damaged_matlab_file():
    """Few examples, as each starts a process. Damage to the comment at the start is harmless."""
    assert share_loaded(4, damaged(FILES, MATLAB), attempt) < 1
    data = attempt([("t.mat", FILES["sparse.mat"][:30] + b"??" + FILES["sparse.mat"][32:])])
    np.testing.assert_array_equal(data.features, X)


FOLDERS = st.sampled_from(["cat", "Cat", "dog", "train", "test", "bag1", ".git", "..", "é", "a b"])
LEAVES = st.sampled_from(["1.png", "2.jpg", "10", "Thumbs.db", "notes.md"])
PATHS = st.builds(lambda folders, leaf: "/".join([*folders, leaf]), st.lists(FOLDERS, max_size=3), LEAVES)
BYTES = st.sampled_from([picture("a"), picture("b", "JPEG"), picture("c"), picture("d")[:50], b"", b"<html>"])


def test_any_tree_is_accounted_for_and_equals_its_zip():
    def check(files):
        data, packed = attempt(list(files.items())), attempt([("in.zip", zipped(files))])
        assert (data is None) == (packed is None)
        if data is not None:
            assert len(data) + len(data.skipped) == len(files)
            assert (contents(data), data.skipped) == (contents(packed), packed.skipped)
        return data

    assert share_loaded(80, st.dictionaries(PATHS, BYTES, min_size=2, max_size=10), check) > 0.2


NAMES = st.text(st.sampled_from("ab07NAé ,;\t\"'=.|"), min_size=1, max_size=6).map(str.strip).filter(bool)
NUMBERS = st.floats(-1e6, 1e6, width=32)


@seeded(150)
@given(
    st.lists(st.tuples(NAMES, NUMBERS, NUMBERS), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_a_written_table_is_read_back(rows, separator, decimal_comma):
    stream = io.StringIO()
    cells = [[name, *(f"{x:.9e}".replace(".", ",."[not decimal_comma]) for x in xs)] for name, *xs in rows]
    csv.writer(stream, delimiter=separator).writerows([["label", "f1", "f2"], *cells])
    data = wsdg.load([("t.csv", stream.getvalue().encode())])
    assert data.labels.tolist() == [name for name, *_ in rows]
    np.testing.assert_array_equal(data.features, np.float32([xs for _, *xs in rows]))
