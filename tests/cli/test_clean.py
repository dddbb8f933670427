"""``wsdg clean`` from the folder to the cleaned copy."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image
from typer.main import get_command

from tests.cli.test_cli import crawl, wsdg  # noqa: F401 (fixtures)
from tests.saved_files import project_bytes
from wsdg import load, monitor
from wsdg.cleaning.review.decisions import DROP, KEEP, Review
from wsdg.cli.main import cli
from wsdg.models.auto import NO_SIGNAL
from wsdg.store.workspace import Workspace
from wsdg.support.errors import DataError

# ruff: noqa: F811

CLEAN = "clean crawl --encoder pixels --force --out"


def decided(path):
    table = pd.read_csv(path, index_col="id")
    return table.loc[table["decision"] != "keep", "decision"].to_dict()


def test_copies_and_unusable_pictures_are_reported_and_dropped_only_on_request(wsdg, crawl):
    shutil.copy(crawl / "red/1.png", crawl / "red/again.png")
    Image.new("RGB", (32, 32), (205, 45, 45)).save(crawl / "red/flat.png")
    printed = wsdg(f"{CLEAN} v.csv --cutoff 0").out
    assert (
        "1 set of copies within a class. Spare copies: 1." in printed
        and "Unusable pictures: 1 blank." in printed
    )
    reasons = pd.read_csv("v.csv", index_col="id")["reason"].dropna().to_dict()
    assert reasons == {"red/again.png": "copy of red/1.png", "red/flat.png": "blank"}
    assert decided("v.csv") == {}
    wsdg(f"{CLEAN} v.csv --cutoff 0 --drop copies,unusable --folder cleaned")
    assert decided("v.csv") == dict.fromkeys(reasons, "drop")
    assert len(load("cleaned", "pixels")) == 40
    assert "copies, unusable" in wsdg(f"{CLEAN} v.csv --drop blur", 1).err


@pytest.mark.parametrize("earlier", ["v.csv", "old.wsdgproj"])
def test_earlier_decisions_outlast_renaming_and_growth(wsdg, crawl, earlier):
    wsdg(f"{CLEAN} v.csv")
    table = pd.read_csv("v.csv", index_col="id")
    table.loc[["red/7.png", "red/2.png"], "decision"] = "keep", "drop"
    table.to_csv("v.csv", sep=";", decimal=",")
    review = Review().decide({"red/7.png": KEEP, "red/2.png": DROP})
    Path("old.wsdgproj").write_bytes(project_bytes(Workspace(load(crawl, "pixels"), review=review)))
    (crawl / "red/2.png").rename(crawl / "red/renamed.png")
    Image.open(crawl / "blue/3.png").rotate(90).save(crawl / "red/2.png")
    wsdg(f"{CLEAN} again.csv --decisions {earlier} --no-relabel --folder cleaned.zip")
    assert decided("again.csv") == {"red/renamed.png": "drop"}  # the new red/2.png is like the kept red/7.png
    by = pd.read_csv("again.csv", index_col="id")["decided_by"]
    assert by[["red/renamed.png", "red/7.png", "red/2.png"]].tolist() == ["review", "review", "model"]
    assert "never changed" in wsdg(f"{CLEAN} {earlier} --decisions {earlier}", 1).err


def test_captions_without_a_word_are_left_out_and_that_is_said(wsdg, crawl):
    names = sorted(str(path.relative_to(crawl)) for path in crawl.glob("*/*.png"))
    pd.DataFrame({"file_name": names, "text": "the of a"}).to_csv(crawl / "metadata.csv", index=False)
    assert "captions were not used" in wsdg(f"{CLEAN} v.csv").err
    assert decided("v.csv") == {"red/7.png": "relabel"}


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise DataError("The download starts here.")

    monkeypatch.setattr("wsdg.similarity.words.Siglip.prepare", refuse)
    monkeypatch.setattr("wsdg.similarity.words.Siglip.encode_texts", refuse)


def test_names_change_the_verdicts_and_name_the_groups(wsdg, offline):
    wsdg("clean clipart --out plain.csv")
    assert "needs" not in wsdg("clean clipart --names --out named.csv").err
    plain, named = (pd.read_csv(name) for name in ("plain.csv", "named.csv"))
    assert not plain["quality"].equals(named["quality"])
    assert set(plain["group_name"].dropna()) == {"strays"} and named["group_name"].nunique() > 8


@pytest.mark.parametrize("command", ["clean", "train"])
def test_the_cost_of_names_is_stated_before_it_is_paid(wsdg, crawl, offline, command):
    printed = wsdg(f"{command} crawl --encoder pixels --out x --describe red=poppies", 1).err
    assert printed.index("against their class names needs") < printed.index("The download starts here")


def test_labels_without_signal_are_said_to_be_so(wsdg):
    rng = np.random.default_rng(0)
    np.savez("noise.npz", features=rng.normal(size=(300, 40)), labels=rng.choice(list("abcd"), 300))
    assert NO_SIGNAL in wsdg("clean noise.npz --out v.csv").err
    assert decided("v.csv") == {}
    assert NO_SIGNAL in wsdg("train noise.npz --out m.wsdg").err


def test_a_failure_says_what_was_written_before_it(wsdg, crawl, monkeypatch):
    def full(*_):
        raise DataError("The disk is full.")

    monkeypatch.setattr("wsdg.exports.cleaned._original", full)
    printed = wsdg(f"{CLEAN} v.csv --folder cleaned", 1).err
    assert "The disk is full." in printed and "v.csv before that" in printed
    assert sorted(path.name for path in Path().iterdir()) == ["crawl", "v.csv"]


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("~nouser/v.csv", "no home folder ~nouser"),
        ("v.csv --folder ~nouser/x", "no home folder ~nouser"),
        ("v.csv --decisions ~nouser/x.csv", "~nouser/x.csv"),
        ("v.csv --decisions gone.wsdgproj", "gone.wsdgproj"),
        ("v.csv --describe red", "CLASS=TEXT"),
        ("v.csv --describe green=grass", "names no class"),
    ],
)
def test_mistakes_are_refused_by_name(wsdg, crawl, rest, words):
    assert words in wsdg(f"{CLEAN} {rest}", 1).err
    assert not Path("v.csv").exists()


def test_a_cluster_that_loses_a_worker_gives_the_verdicts_of_one_machine(wsdg, crawl, monkeypatch):
    distributed = pytest.importorskip("distributed")
    rng = np.random.default_rng(1)
    for number in range(400):
        pixels = rng.integers(0, 90, (32, 32, 3), dtype=np.uint8)
        pixels[..., 2 * (number % 2)] += 160
        Image.fromarray(pixels).save(crawl / ("red", "blue")[number % 2] / f"more{number}.png")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    # Dask would wait half a minute for an answer from the dead worker.
    impatient = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "3s"})
    with impatient, distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        victim, killed_at = psutil.Process(cluster.workers[0].pid), []

        def kill_midway(progress):
            if progress.stage.startswith("Encoding") and progress.done >= 100 and not killed_at:
                victim.kill()
                killed_at.append(progress.done / progress.total)

        monkeypatch.setenv("WSDG_CACHE", str(crawl.parent / "cluster-cache"))
        with monkeypatch.context() as patch:
            patch.setattr("wsdg.cli.terminal._stages", lambda: monitor(kill_midway))
            wsdg(f"{CLEAN} cluster.csv --cluster {cluster.scheduler_address}")
        assert killed_at[0] < 0.5 and not victim.is_running()
    monkeypatch.setenv("WSDG_CACHE", str(crawl.parent / "own-cache"))
    wsdg(f"{CLEAN} alone.csv")
    assert Path("cluster.csv").read_text() == Path("alone.csv").read_text()
    assert decided("cluster.csv")["red/7.png"] == "relabel"


def test_the_manual_names_every_option_of_clean_and_train():
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
    commands = get_command(cli).commands
    options = (option for name in ("clean", "train") for option in commands[name].params)
    flags = {(option.secondary_opts or option.opts)[0] for option in options}
    assert {flag for flag in flags if flag.startswith("--") and flag not in manual} == set()


def test_classes_are_renamed_and_dropped_and_every_file_of_decisions_counts(wsdg, crawl):
    shutil.copytree(crawl / "blue", crawl / "a=b")
    for name, sample in (("a.csv", "red/0.png"), ("b.csv", "blue/0.png")):
        Path(name).write_text(f"id,decision\n{sample},drop\n")
    wsdg(
        f"{CLEAN} v.csv --rename a=b=navy --drop-class blue --decisions a.csv --decisions b.csv --folder out"
    )
    table = pd.read_csv("v.csv", index_col="id")
    assert load("out", "pixels").classes == ["navy", "red"]
    assert table.loc[["red/0.png", "blue/0.png"], "decided_by"].tolist() == ["review", "review"]
    assert "OLD=NEW" in wsdg(f"{CLEAN} v.csv --rename red", 1).err
