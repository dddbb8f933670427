"""Which pictures of a large crawl to encode first, so that a review can begin before the rest is encoded."""

import zlib

import numpy as np

from wsdg.data.dataset import NO_LABEL
from wsdg.features.embed import share_to_encode
from wsdg.features.encoders import for_clips, get_encoder
from wsdg.readers.samples import Samples
from wsdg.solvers.labels.constants import FEWEST_TO_JUDGE
from wsdg.support.arrays import Array, in_turn

FEWEST_TO_ENCODE = 1000
"""With fewer files than this to encode, the data loads in one go."""
FIRST_PART = 120
_FIRST_OF_A_CLASS, _MOST_FIRST = 10, 300  # many classes get fewer each, down to the least that can be judged
_GROWTH, _LARGEST_SHARE = 3, 0.6
_LOOKED_UP = 50


def plan_parts(samples: Samples, encoder: str) -> list[Array]:
    """The rows of each part, in file order. Each part holds the one before it, and none is the whole.

    The parts are a draw of labelled training pictures in which the classes take turns. The draw follows
    from the files' names, so a load that was cut off makes the same one again.
    """
    ids, labels = samples.columns["id"], samples.columns["label"]
    if len(ids) < FEWEST_TO_ENCODE or for_clips(encoder):  # a codebook for clips depends on all of them
        return []
    shuffled = np.argsort([zlib.crc32(ascii(name).encode()) for name in ids.tolist()], kind="stable")
    is_judged = (labels != NO_LABEL) & (samples.text("split") != "test")
    order = in_turn(shuffled[is_judged[shuffled]], labels)
    last = [samples.files[name] for name in ids[order[-_LOOKED_UP:]].tolist()]
    if share_to_encode(last, get_encoder(encoder)) * len(ids) < FEWEST_TO_ENCODE:
        return []
    n_classes = len(set(labels[order].tolist()))
    wanted = min(_FIRST_OF_A_CLASS * n_classes, _MOST_FIRST)
    parts, size = [], max(FIRST_PART, wanted, FEWEST_TO_JUDGE * n_classes)
    while size <= _LARGEST_SHARE * len(order):
        parts.append(np.sort(order[:size]))
        size *= _GROWTH
    return parts
