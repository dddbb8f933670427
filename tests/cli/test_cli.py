import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.chores import predict
from tests.saved_files import small_dataset
from wsdg import load, load_demo, load_model
from wsdg.cli.main import main


@pytest.fixture
def wsdg(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder; check its exit status and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["wsdg", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        printed = capsys.readouterr()
        assert end.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def crawl(tmp_path):
    """Red and blue pictures; red/7.png is blue, and red/page.jpg is no picture."""
    rng = np.random.default_rng(0)
    for name, channel in (("red", 0), ("blue", 2)):
        (tmp_path / "crawl" / name).mkdir(parents=True)
        for rank in range(20):
            pixels = rng.integers(0, 90, (32, 32, 3), dtype=np.uint8)
            pixels[..., 2 if rank == 7 else channel] += 160
            Image.fromarray(pixels).save(tmp_path / "crawl" / name / f"{rank}.png")
    (tmp_path / "crawl/red/page.jpg").write_text("<!doctype html><html></html>")
    return tmp_path / "crawl"


@pytest.fixture
def pets(tmp_path):
    data = small_dataset()
    split = np.where(data.is_test, "test", "train")
    np.savez(
        tmp_path / "pets.npz", features=data.features, labels=data.labels, domains=data.domains, split=split
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "wsdg", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--method" in done.stdout
    assert not {"numpy", "pandas", "streamlit"} & set(done.stderr.split())


def test_inspect_accounts_for_every_file(wsdg, crawl):
    facts = json.loads(wsdg("inspect crawl --encoder pixels --json").out)
    assert (facts["n_samples"], facts["classes"]) == (40, {"blue": 20, "red": 20})
    assert [path for path, _ in facts["skipped"]] == ["red/page.jpg"]
    (crawl / "red/\x1b[31m.jpg").touch()
    printed = wsdg("inspect crawl --encoder pixels").out
    assert "42 found = 40 loaded + 2 skipped" in printed
    assert "\x1b" not in printed


def test_train_then_predict_loose_pictures_with_the_models_encoder(wsdg, crawl):
    before = contents(crawl)
    printed = wsdg(
        "train crawl --encoder pixels --method wsdg --set eta=0.9 --out m --samples s.csv --report r.html"
    )
    assert "tuned SVM" in printed.out
    assert "red/page.jpg" in printed.err
    assert (load_model("m").eta, len(pd.read_csv("s.csv"))) == (0.9, 40)
    assert "<img" in Path("r.html").read_text(encoding="utf-8")
    wsdg("predict m crawl/red --out p.csv")
    said = pd.read_csv("p.csv", index_col="id")
    assert said.index[said["prediction"] == "blue"].tolist() == ["7.png"]
    assert (said[["score blue", "score red"]].idxmax(axis=1) == "score " + said["prediction"]).all()
    printed = wsdg("predict m crawl --folder sorted").out
    assert "97.5% (95% interval 87.1 to 99.6) on 40 labelled samples of 2 classes" in printed
    assert len(list(Path("sorted").rglob("*.png"))) == 40 and not Path("sorted/red/7.png").exists()
    assert "--folder" in wsdg("predict m crawl", 1).err
    Path("m.onnx").write_bytes(b"\x08\x09")
    assert ".wsdg file" in wsdg("predict m.onnx crawl --out o.csv", 1).err
    assert "pixels" in wsdg("predict m emoji --out q.csv", 1).err
    assert contents(crawl) == before


def test_a_demo_is_data(wsdg):
    wsdg("train emoji --method svm --out m")
    wsdg("predict m clipart --out p.csv")
    assert (
        pd.read_csv("p.csv")["prediction"].tolist() == predict(load_model("m"), load_demo("clipart")).tolist()
    )


def test_clean_finds_the_wrong_picture_and_copies_the_rest(wsdg, crawl):
    before = contents(crawl)
    wsdg("clean crawl --encoder pixels --out c.csv --folder cleaned")
    verdicts = pd.read_csv("c.csv", index_col="id")
    assert verdicts.index[verdicts["suspect"]].tolist() == ["red/7.png"]
    assert verdicts.loc["red/7.png", "new_label"] == "blue"
    assert np.unique(load("cleaned", "pixels").labels, return_counts=True)[1].tolist() == [21, 19]
    wsdg("clean crawl --encoder pixels --out c.csv --folder less.zip --no-relabel --force")
    assert len(load("less.zip", "pixels")) == 39
    wsdg("clean crawl --encoder pixels --out c.csv --cutoff 0 --force")
    assert set(pd.read_csv("c.csv")["decision"]) == {"keep"}
    assert contents(crawl) == before


def test_outputs_replace_only_on_request_and_never_an_input(wsdg, crawl, pets, tmp_path):
    Path("m").write_text("mine")
    Path("link").symlink_to(crawl)
    before = contents(tmp_path)
    for line, words in [
        ("train pets.npz --out m", "--force"),
        ("train pets.npz --out pets.npz --force", "never changed"),
        ("train crawl --out link/red/1.png --force", "never changed"),
        ("train pets.npz --test crawl --out crawl/red/1.png --force", "never changed"),
        ("train pets.npz --out a --report a", "same path"),
        ("train pets.npz --out absent/m", "missing"),
        ("predict m pets.npz --out m --force", "never changed"),
        ("clean crawl --out c.csv --folder crawl/cleaned", "inside the input"),
        ("clean pets.npz --out c.csv --folder crawl --force", "never replaced"),
    ]:
        assert words in wsdg(line, 1).err
    assert contents(tmp_path) == before
    wsdg("train pets.npz --method svm --out m --force")
    assert load_model("m").classes_.tolist() == ["cat", "dog", "fox"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("inspect absent", "absent"),
        ("train pets.npz --out m --method wsgd", "Did you mean wsdg"),
        ("train pets.npz --out m --method wsdg --set eta=2", "eta"),
        ("train pets.npz --out m --set eta", "has no '='"),
        ("train pets.npz --out m --method wsdg-pi", "needs text"),
        ("train emoji --out m --encoder pixels", "comes ready"),
        ("predict pets.npz pets.npz --out m", "not a wsdg model file"),
        ("compare pets.npz --out m", "csv, md, tex"),
        ("compare pets.npz --target moon", "no domain 'moon'"),
        ("compare pets.npz --methods svm-plus --jobs 1", "could run"),
        ("sweep pets.npz --values 0.5,x", "'x'"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(wsdg, pets, line, words):
    last = wsdg(line, 1).err.splitlines()[-1]
    assert last.startswith("Error: ")
    assert words in last
    assert not Path("m").exists()


def test_a_column_can_be_named(wsdg):
    Path("t.csv").write_text("x,y,p,q\n" + "1.5,2.5,a,c\n3.5,4.5,b,d\n" * 3)
    assert "--column" in wsdg("inspect t.csv", 1).err
    facts = json.loads(wsdg("inspect t.csv --column label=q --column ignore=y --json").out)
    assert (facts["classes"], facts["n_features"]) == ({"c": 3, "d": 3}, 1)


def test_compare_by_domain(wsdg, pets):
    printed = wsdg("compare pets.npz --methods wsdg-sim1 --leave-one-out --seeds 1 --jobs 1 --out t.csv")
    assert "shop → home" in printed.out
    table = pd.read_csv("t.csv")
    assert len(table) == 6  # two splits, for the method and both SVMs
    assert table["accuracy"].min() > 0.7
    wsdg("compare pets.npz --methods wsdg-sim1 --target home --seeds 1 --jobs 1 --out t.tex")
    assert r"shop $\to$ home" in Path("t.tex").read_text(encoding="utf-8")


def test_ctrl_c_keeps_a_sweeps_finished_points(wsdg, pets, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    wsdg("sweep pets.npz --over eta --values 0.6 --seeds 1 --jobs 1")
    monkeypatch.setattr("wsdg.cli.experiments.run_sweep", interrupted)
    wsdg("sweep pets.npz --over eta --values 0.6,0.9 --seeds 1 --out s.csv", 130)
    table = pd.read_csv("s.csv").query("method == 'wsdg'")
    assert table["eta"].tolist() == [0.6]
    assert table["accuracy"].min() > 0.8
