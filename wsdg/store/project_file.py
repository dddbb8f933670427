"""Project files: the data with its pictures, the settings, the results and the review's decisions."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, TypeVar

import numpy as np

from wsdg.cleaning.review.decisions import Review
from wsdg.data.dataset import Dataset
from wsdg.data.demo import DEMOS, PICTURES, load_demo
from wsdg.store import migrations
from wsdg.store.added_samples import is_added
from wsdg.store.archive import Format, Source
from wsdg.store.codec import Decoder, Encoder
from wsdg.store.saved_media import SavedMedia, SharedMedia, SizeCheck, pack_media
from wsdg.store.table import stored_name
from wsdg.store.workspace import Result, Workspace
from wsdg.support.errors import Cancelled, DataError

T = TypeVar("T")
PROJECT = Format("project", migrations=(migrations.project_from_1, migrations.project_from_2))
_ROWS_AT_ONCE = 4096
logger = logging.getLogger(__name__)


def write_project(
    workspace: Workspace, file: BinaryIO, *, originals: bool = False, check_size: SizeCheck = None
) -> list[str]:
    """Write a project into an open file. Return what the user should know that it lacks.

    A cleaned folder and playing a clip need the ``originals``.
    """
    whole = workspace.dataset
    originals = originals and workspace.demo is None
    portable = _portable(whole, originals, check_size)
    encoder = Encoder(lambda value: portable if value is whole else _detach(whole, originals, value))
    content = {
        name: encoder.encode(getattr(workspace, name))
        for name in ("dataset", "demo", "seed", "settings", "review")
    }
    content["results"], notices = _encode_results(workspace.results, encoder)
    PROJECT.write(content, encoder, file)
    if originals and isinstance(portable.media, SavedMedia):
        lost = [sample for sample in whole.ids.tolist() if sample not in portable.media.originals.spans]
        if lost:
            notices.append(
                f"The project lacks {len(lost):,} of the {len(whole):,} original files, such as '{lost[0]}': "
                "they are no longer where they were loaded from. Put them back, and save again."
            )
    return notices


def load_project(source: Source) -> Workspace:
    """Read a project file, from its path or its bytes. A result that cannot be read becomes a notice."""
    with PROJECT.reading(source) as (content, decoder):
        decoder.swap = _checked
        whole = _expect(decoder.decode(content["dataset"]), Dataset)
        workspace = Workspace(
            whole,
            next((name for name in DEMOS if name == content["demo"] and whole.media is PICTURES[name]), None),
            _expect(content["seed"], int),
            _expect(decoder.decode(content["settings"]), dict),
            review=_expect(decoder.decode(content["review"]), Review),
        )
        _decode_results(content, decoder, workspace)
        migrations.move_random_check(workspace)
        migrations.renew_fingerprints(workspace)
        return workspace


def is_project(source: Source) -> bool:
    """Whether a path or bytes are meant as a project, by their ending or their content."""
    return (isinstance(source, str) and source.endswith(".wsdgproj")) or PROJECT.holds(source)


def is_stored(value: Any) -> bool:
    """Whether files hold a result like this. Views are left out, as their pages compute them again."""
    return any(stored_name(type(part)) for part in (value if isinstance(value, tuple) else [value]))


def write_result(name: str, result: Result, whole: Dataset, file: BinaryIO) -> None:
    """Write one result alone, in the form that it has in the project of the ``whole`` data."""
    encoder = Encoder(partial(_detach, whole, False))
    PROJECT.write({"results": _encode_results({name: result}, encoder)[0]}, encoder, file)


def read_result(source: Source, workspace: Workspace) -> bool:
    """Add a result from :func:`write_result` to the workspace; or a notice, and then return False."""
    told = len(workspace.notices)
    try:
        with PROJECT.reading(source) as (content, decoder):
            _decode_results(content, decoder, workspace)
    except DataError:
        workspace.notices.append(_unreadable("A saved result"))
    return len(workspace.notices) == told


def _encode_results(results: Mapping[str, Result], encoder: Encoder) -> tuple[dict[str, Any], list[str]]:
    encoded, notices = {}, []
    for name, result in list(results.items()):
        try:
            if is_stored(result.value):
                encoded[name] = {"value": encoder.encode(result.value), "inputs": result.inputs}
        except DataError as error:
            notices.append(f"The result '{name}' was left out. {error}")
    return encoded, notices


def _decode_results(content: dict[str, Any], decoder: Decoder, workspace: Workspace) -> None:
    decoder.swap = partial(_attach, workspace.dataset)
    for name, saved in content["results"].items():
        try:
            workspace.results[name] = Result(decoder.decode(saved["value"]), _expect(saved["inputs"], str))
        except Cancelled:
            raise
        except Exception:  # whatever is wrong with a result must not cost the data or the decisions
            logger.debug("The result %r cannot be read", name, exc_info=True)
            workspace.notices.append(_unreadable(f"The saved result '{name:.60}'"))


def _unreadable(what: str) -> str:
    return f"{what} cannot be read, and was left out. The data and your decisions are intact."


def _expect(value: Any, cls: type[T]) -> T:
    if not isinstance(value, cls):
        raise TypeError(f"a {cls.__name__} was expected")
    return value


def _portable(dataset: Dataset, originals: bool, check_size: SizeCheck = None) -> Dataset:
    """A copy that needs no file, cache or upload of this machine."""
    tracks: Any = dataset.descriptors
    media, ids = dataset.media, dataset.ids.tolist()
    kept = dataset.ids[is_added(dataset) | originals].tolist()  # added files exist nowhere else
    return replace(
        dataset,
        media=None if media is None else pack_media(media, ids, kept, check_size),
        descriptors=None if tracks is None else tracks.portable(),
    )


def _detach(whole: Dataset, originals: bool, value: Any) -> Any:
    """The splits and subsets that results hold share the pictures, tracks and features of the whole."""
    if not isinstance(value, Dataset):
        return value
    if value.media is not whole.media or not whole.positions.keys() >= set(ids := value.ids.tolist()):
        return _portable(value, originals)
    rows = whole.rows_of(ids)
    blocks = (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(rows), _ROWS_AT_ONCE))
    is_same = all(np.array_equal(value.features[block], whole.features[rows[block]]) for block in blocks)
    shared: Any = SharedMedia()
    features = value.features[:, :0] if is_same else value.features
    return replace(value, features=features, media=shared, descriptors=None)


def _attach(whole: Dataset, value: Any) -> Any:
    """The inverse of :func:`_detach`."""
    if not (isinstance(value, Dataset) and isinstance(value.media, SharedMedia)):
        return _checked(value)
    part = whole.take(whole.rows_of(value.ids.tolist()))
    features = value.features if value.features.size else part.features
    return replace(
        value, features=features, media=whole.media, descriptors=part.descriptors, digests=part.digests
    )


def _checked(dataset: Any) -> Any:
    """Check a data set, and take the bundled demo for one that equals it in every value."""
    if not isinstance(dataset, Dataset):
        return dataset
    if not isinstance(dataset.media, SavedMedia | None):
        raise TypeError("the pictures are not in the file")
    if dataset.name in DEMOS and (demo := load_demo(dataset.name)).digest == dataset.digest:
        return demo
    return _with_digests(dataset)


def _with_digests(dataset: Dataset) -> Dataset:
    """Decisions follow pictures by their digests, which the original files give where a project has none."""
    media = dataset.media
    if (
        dataset.digests is not None
        or not isinstance(media, SavedMedia)
        or len(media.originals) < len(dataset)
    ):
        return dataset
    digests = [hashlib.sha256(media.originals[sample]).hexdigest() for sample in dataset.ids.tolist()]
    return replace(dataset, digests=np.array(digests))
