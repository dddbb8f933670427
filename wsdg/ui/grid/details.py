"""One sample's picture, and what the enlarged view shows beside it."""

from io import BytesIO
from typing import Any

import numpy as np

from wsdg.data.dataset import Dataset
from wsdg.features.encoders import for_clips
from wsdg.features.extraction import is_clip
from wsdg.features.pictures.images import open_image
from wsdg.features.video.playback import playable
from wsdg.support.errors import WSDGError
from wsdg.support.picture_grid import data_url
from wsdg.ui.grid.sample_table import KEPT, UNDECIDED, SampleTable

_LARGE_SIDE = 1600
_NEIGHBOURS = 3
_COPY_COSINE = 0.995


def thumbnail(data: Dataset, sample: str) -> dict[str, Any]:
    """The small picture as a data URL, and whether it stands for a clip."""
    if data.media is None or not (content := data.media.thumbnail(sample)):
        return {}
    # Pictures and clips can share a data set, and only the file tells which is which.
    original = data.media.original(sample) if for_clips(data.encoder) else None
    return {"address": data_url(content), "isClip": bool(original and is_clip(original))}


def details(table: SampleTable, sample: str) -> dict[str, Any]:
    """The sample at full size, the columns that its card lacks, and its nearest trusted samples."""
    data, row = table.data, table.data.positions[sample]
    facts = {
        name: facet[row] for name, facet in table.facets.items() if name not in ("Class", "Reason", "Fault")
    }
    if data.true_labels is not None:
        facts["Really shows"] = str(data.true_labels[row]) or "none of the classes"
    for title, column in (("Bag", data.bags), ("Text", data.texts)):
        facts[title] = "" if column is None else str(column[row])[:600]
    found = {"facts": list(facts.items()), "nearest": _nearest_trusted(table, row) if table.is_own else []}
    if data.media is None:
        return found
    if not (content := data.media.original(sample)):
        return found | {"problem": "The file is no longer available, so this is its thumbnail."}
    try:
        if is_clip(content):
            return found | {"clip": data_url(*playable(content))}
        return found | {"picture": _large(content)}
    except WSDGError as error:
        return found | {"problem": f"This file cannot be shown: {error}"}


def _large(content: bytes) -> str:
    image, buffer = open_image(content, at_least=_LARGE_SIDE // 2), BytesIO()
    image.thumbnail((_LARGE_SIDE, _LARGE_SIDE))
    image.save(buffer, "JPEG", quality=88)
    return data_url(buffer.getvalue())


def _nearest_trusted(table: SampleTable, row: int) -> list[tuple[str, list[dict[str, Any]]]]:
    """In any class, and in the sample's own. Trusted is kept, or else neither a suspect nor decided."""
    classes, cosines = table.classes.codes, table.cosines(np.array([row]))
    is_clear = table.findings.reasons.codes == 0 if table.findings else True
    is_trusted = (table.actions == KEPT) | ((table.actions == UNDECIDED) & is_clear)
    pool = np.flatnonzero(is_trusted & ~table.data.test_mask & (classes > 0) & (cosines < _COPY_COSINE))
    ranked = pool[np.argsort(-cosines[pool])]
    alike, further = ranked[:_NEIGHBOURS], ranked[_NEIGHBOURS:]
    own = further[classes[further] == classes[row]][:_NEIGHBOURS]
    title = "Nearest trusted" if table.findings else "Nearest"
    return [(title, list(map(table.card, alike))), (f"{title} in its own class", list(map(table.card, own)))]
