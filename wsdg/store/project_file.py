"""Project files: the data with its pictures, the settings, the results and the review's decisions."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from wsdg.cleaning.review import Review
from wsdg.data.dataset import Dataset
from wsdg.data.demo import DEMOS, PICTURES, load_demo
from wsdg.store.archive import Format, Source
from wsdg.store.saved_media import SavedMedia, pack_media
from wsdg.store.workspace import Result, Workspace

PROJECT = Format("project", version=1)


def project_bytes(workspace: Workspace, *, originals: bool = False) -> bytes:
    """The content of a project file. A cleaned folder and playing a clip need the ``originals``."""
    main = _portable(workspace.dataset, originals and workspace.demo is None)
    rows = {sample: row for row, sample in enumerate(main.ids.tolist())}

    def detach(value: Any) -> Any:
        """The splits and subsets that results hold share the pictures and tracks of the whole."""
        if not isinstance(value, Dataset):
            return value
        if value.media is not workspace.dataset.media or not rows.keys() >= set(value.ids.tolist()):
            return _portable(value, originals)
        taken = np.array([rows[sample] for sample in value.ids.tolist()], dtype=np.intp)
        descriptors = None if main.descriptors is None else main.descriptors.take(taken)
        return replace(value, media=main.media, descriptors=descriptors)

    file = io.BytesIO()
    PROJECT.write(workspace, file, detach)
    return file.getvalue()


def load_project(source: Source) -> Workspace:
    """Read a project file, from its path or its bytes."""
    with PROJECT.reading(source, _attach) as workspace:
        expected = [
            (workspace, Workspace),
            (workspace.dataset, Dataset),
            (workspace.seed, int),
            (workspace.settings, dict),
            (workspace.review, Review),
            *((result, Result) for result in workspace.results.values()),
        ]
        if not all(isinstance(value, cls) for value, cls in expected):
            raise TypeError("the content is no workspace")
        if workspace.demo not in DEMOS or workspace.dataset.media is not PICTURES[workspace.demo]:
            workspace.demo = None
        return workspace


def _portable(dataset: Dataset, originals: bool) -> Dataset:
    """A copy that needs no file, cache or upload of this machine."""
    tracks: Any = dataset.descriptors
    return replace(
        dataset,
        media=None if dataset.media is None else pack_media(dataset.media, dataset.ids.tolist(), originals),
        descriptors=None if tracks is None else tracks.portable(),
    )


def _attach(value: Any) -> Any:
    """Check a data set, and take the bundled demo for one that equals it in every value."""
    if not isinstance(value, Dataset):
        return value
    if not isinstance(value.media, SavedMedia | None):
        raise TypeError("the pictures are not in the file")
    if value.name in DEMOS and (demo := load_demo(value.name)).digest == value.digest:
        return demo
    return replace(value)
