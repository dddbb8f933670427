"""Inputs that are easy to misread: encodings, unlabelled test tables, shared names, and huge files."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pytest

import wsdg
from tests.inputs import load, peak_bytes, picture, pictures, tarred, told, write, zipped
from tests.saved_files import FOLDER
from wsdg.readers.columns import ColumnError
from wsdg.readers.loading import read_samples
from wsdg.support.errors import DataError
from wsdg.ui.text import escape


@pytest.mark.parametrize("classes", ["猫 狗 鸟", "кот пёс", "Ø5 €", "犬 🐈", "Ã© ×"])
@pytest.mark.parametrize("named", [None, "gbk", "cp1251"])
def test_valid_utf8_is_utf8(classes, named):
    table = "label,f\n" + "".join(f"{name},{row}.5\n" for row in range(3) for name in classes.split())
    data = load({"t.csv": table.encode()}, text_encoding=named)
    assert data.classes == sorted(classes.split()) and not told(data, "text_encoding")


def test_a_named_encoding_is_used_without_a_warning():
    data = load({"t.csv": "label,f\n猫,1\n狗,2\n".encode("gbk")}, text_encoding="gbk")
    assert data.classes == ["狗", "猫"] and not told(data, "text_encoding")


@pytest.mark.parametrize("minus", "−–－")
@pytest.mark.parametrize(
    "table",
    [
        "a,b,label\n-0.5,-1e-1,x\n1.5,2,y\n-3,1,x\n-4,1,y\n",
        "-0.5,-1e-1,x\n1.5,2,y\n-3,1,x\n-4,1,y\n",
        "v;label\n[-0.5, -1e-1];x\n[1.5, 2];y\n[-3, 1];x\n[-4, 1];y\n",
    ],
)
def test_a_typographic_minus(table, minus):
    data = load({"t.csv": table.replace("-", minus)})
    np.testing.assert_array_equal(data.features, np.float32([[-0.5, -0.1], [1.5, 2], [-3, 1], [-4, 1]]))


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


IDS, SEX, KINDS = range(1, 7), ["f", "m"] * 3, ["cat"] * 3 + ["dog"] * 3
SIZES = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]


@pytest.mark.parametrize("label", ["label", "outcome"])
@pytest.mark.parametrize("other", ["sex", "species"])
@pytest.mark.parametrize("kind", ["pictures", "features", "separate"])
def test_an_unlabelled_test_table_gets_no_label_from_another_column(kind, other, label):
    train = {"train.csv": table(f"id,{other},size,{label}", IDS, SEX, SIZES, KINDS).encode()}
    test = {"test.csv": table(f"id,{other},size", IDS, SEX, SIZES).encode()}
    files = train if kind == "separate" else train | test
    options = {"test": list(test.items())} if kind == "separate" else {}
    if kind == "pictures":
        files |= pictures("train", "test", each=6)
    data = load(files, columns={} if label == "label" else {"label": label}, **options)
    assert (data.train.labels.tolist(), data.classes) == (KINDS, ["cat", "dog"])
    assert (len(data), len(data.test), data.roles["label"]) == (12, 0, label)


@pytest.mark.parametrize("others", [{}, pictures("train", "test", each=6)])
def test_an_unclear_label_is_asked_of_the_training_table(others):
    train, test = table("id,sex,size,outcome", IDS, SEX, SIZES, KINDS), table("id,sex,size", IDS, SEX, SIZES)
    with pytest.raises(ColumnError, match=r"train\.csv") as caught:
        load({"train.csv": train, "test.csv": test} | others)
    assert "outcome" in caught.value.candidates


def test_a_labelled_test_table_may_have_another_heading():
    train, test = table("id,label", IDS, KINDS), table("id,class", IDS, KINDS)
    data = load({"train.csv": train, "test.csv": test} | pictures("train", "test", each=6))
    assert data.test.labels.tolist() == KINDS


def test_a_flat_folder_as_the_test_set_is_loaded_unlabelled():
    data = load(pictures("cat", "dog"), test=list(pictures("new", each=3).items()))
    assert (len(data), len(data.train), len(data.test)) == (7, 4, 0) and told(data, "Unlabelled", "3 samples")


@pytest.mark.parametrize(
    ("own", "other", "n_other"), [("train", "test", 2), ("train", "test", 9), ("scans", "later", 2)]
)
def test_a_table_describes_the_folder_that_it_fits(own, other, n_other):
    data = load(
        pictures(own, each=6) | pictures(other, each=n_other) | {"gt.csv": table("id,label", IDS, KINDS)}
    )
    assert data.train.ids.tolist() == [f"{own}/{number}.png" for number in IDS]
    assert data.train.labels.tolist() == KINDS and told(data, "several folders", own)


def test_a_table_that_fits_two_folders_equally_is_refused():
    with pytest.raises(DataError, match="Move the table into the folder"):
        load(pictures("train", "test", each=6) | {"labels.csv": table("id,label", IDS, KINDS)})


def test_zip_names_in_the_unicode_path_field():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for stand_in, name in (("QQ", "猫"), ("WW", "狗")):
            entry, true = zipfile.ZipInfo(f"{stand_in}/1.png"), f"{name}/1.png"
            field = struct.pack("<BL", 1, zlib.crc32(true.encode("gbk"))) + true.encode()
            entry.extra = (
                struct.pack("<HHBL", 0x5455, 5, 1, 0) + struct.pack("<HH", 0x7075, len(field)) + field
            )
            archive.writestr(entry, picture(name))
    packed = stream.getvalue().replace(b"QQ/", "猫/".encode("gbk")).replace(b"WW/", "狗/".encode("gbk"))
    data = load({"in.zip": packed})
    assert data.classes == ["狗", "猫"] and data.media.original("猫/1.png") == picture("猫")


@pytest.mark.parametrize("own", [{}, {"README.md": b"x"}])
def test_a_folder_of_links_gets_a_remedy(tmp_path, own):
    write(tmp_path / "blobs", pictures("cat", "dog"))
    write(tmp_path / "snapshot", own).mkdir(exist_ok=True)
    for name in ("cat", "dog"):
        (tmp_path / "snapshot" / name).symlink_to(f"../blobs/{name}")
    with pytest.raises(DataError, match="cp -rL"):
        wsdg.load(tmp_path / "snapshot", "pixels")


def test_a_name_cannot_reverse_the_text_around_it():
    data = load(pictures("cat\u202egnp", "dog"))
    assert told(data, "catgnp") and "\u202e" not in "".join([*data.warnings, escape(data.classes[0])])


@pytest.mark.parametrize("kind", ["model", "project"])
def test_a_saved_file_given_as_data_is_named(kind):
    with pytest.raises(DataError, match=f"is a WSDG {kind} file"):
        wsdg.load(next(FOLDER.glob("*.wsdg" if kind == "model" else "*.wsdgproj")))


@pytest.mark.parametrize("n_short", [0, 3_000_000])
def test_a_huge_line_is_refused_before_it_is_read(tmp_path, n_short):
    def refuse():
        with pytest.raises(DataError, match="line of more than 8 MB"):
            wsdg.load(tmp_path / "t.csv")

    write(tmp_path, {"t.csv": b"label,a\n" * n_short + b"1," * 30_000_000})
    assert peak_bytes(refuse) < 40_000_000


def test_a_huge_false_picture_is_never_unpacked():
    files = pictures("cat", "dog") | {"cat/huge.jpg": picture("x", "JPEG") + bytes(60_000_000)}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    for upload in (("in.zip", stream.getvalue()), ("in.tgz", tarred(files, "w:gz"))):
        assert "unpack the archive" in dict(read_samples([upload]).skipped)["cat/huge.jpg"]
    assert not read_samples([("stored.zip", zipped(files))]).skipped


def test_labels_that_are_ids_are_refused():
    with pytest.raises(ColumnError, match="12,000 classes for 24,000 samples"):
        load({"t.csv": table("label,f", np.arange(24_000) // 2, np.arange(24_000) / 7)})
