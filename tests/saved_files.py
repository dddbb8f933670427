"""The kept files of each format, which every later version must still open.

`python -m tests.saved_files` adds those that the current format versions lack, and changes none that exist.
"""

import io
import json
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from wsdg import METHODS, Dataset
from wsdg.cleaning.review.decisions import Decision, Review
from wsdg.experiments.compare import Comparison, run_comparison
from wsdg.experiments.sweeps import Sweep, run_sweep
from wsdg.readers.media import SourceMedia
from wsdg.store import autosave
from wsdg.store.model_file import MODEL, model_bytes
from wsdg.store.project_file import PROJECT, write_project
from wsdg.store.table import TABLE
from wsdg.store.workspace import Result, Workspace
from wsdg.training.runs import train

FOLDER = Path(__file__).parent / "store" / "files"


def picture(colour, kind="JPEG", side=16):
    file = io.BytesIO()
    Image.new("RGB", (side, side), colour).save(file, kind)
    return file.getvalue()


def small_dataset(classes=("cat", "dog", "fox")):
    """Three classes in two domains, 45 rows to train on and 15 to test, with texts and three wrong labels."""
    rng, rows = np.random.RandomState(0), np.arange(60)
    codes, domains = rows % 3, rows // 3 % 2
    features = 3 * np.eye(8)[codes] + 2 * np.eye(8)[4 + domains] + 0.5 * rng.randn(60, 8)
    truth = np.array(classes)[codes]
    labels = truth.copy()
    labels[[9, 19, 29]] = truth[[10, 20, 30]]
    ids = [f"{label}/{row}.png" for row, label in enumerate(labels)]
    originals = {name: picture((row, 0, 0), "PNG") for row, name in enumerate(ids)}
    media = SourceMedia(
        {name: lambda name=name: originals[name] for name in ids},
        {name: picture((4 * row, 0, 0)) for row, name in enumerate(ids)},
    )
    return Dataset(
        np.array(ids),
        features.astype(np.float32),
        labels,
        domains=np.array(["home", "shop"])[domains],
        texts=np.array([f"photo of one {('kitten', 'puppy', 'cub')[code]} indoors" for code in codes]),
        true_labels=truth,
        is_test=rows >= 45,
        name="pets",
        media=media,
    )


def project_bytes(workspace, *, originals=False):
    file = io.BytesIO()
    write_project(workspace, file, originals=originals)
    return file.getvalue()


def rewritten(content, change):
    """A saved file after ``change(manifest)``."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return file.getvalue()


def stored_types():
    """The part of the table that files depend on."""
    return {name: sorted(stored.fields) for name, stored in TABLE.items()}


def main():
    warnings.simplefilter("ignore")
    data = small_dataset()
    runs = {method: replace(train(data, method), seconds=0.0) for method in METHODS}
    results = {method: Result((run, run.model.class_scores(data.features))) for method, run in runs.items()}
    results["sweep"] = Result(run_sweep(data, Sweep("eta", values=(0.6, 0.8), seeds=1), n_jobs=1))
    results["comparison"] = Result(run_comparison(data, Comparison(["wsdg"], seeds=1), n_jobs=1))
    review = Review().decide({str(data.ids[9]): Decision("relabel", "cat")})
    workspace = Workspace(data, seed=7, settings={"train.method": "wsdg"}, results=results, review=review)
    files = {
        f"model-{MODEL.version}.wsdg": model_bytes(runs["wsdg"].model),
        f"project-{PROJECT.version}.wsdgproj": project_bytes(workspace, originals=True),
        f"types-{PROJECT.version}.json": json.dumps(stored_types(), indent=0).encode(),
    }
    for name, content in files.items():
        if not (FOLDER / name).exists():
            (FOLDER / name).write_bytes(content)
    if not (work := FOLDER / f"work-{autosave.VERSION}").exists():
        autosave.Autosave(work).save(replace(workspace, results={"train": Result(runs["svm"], "inputs")}))


if __name__ == "__main__":
    main()
