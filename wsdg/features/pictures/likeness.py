"""Whether two thumbnails show the very same picture, by their pixels and so whatever the encoder."""

from io import BytesIO

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter

from wsdg.arrays import Array

SKETCH_SIZE = 8 * 8 * 3
_SIDE = 32
_LEAST_CORRELATION = 0.9  # of the fine detail, which two products on white do not share
_MOST_DIFFERENCE = 48  # of 255, at any one spot: more is another colour, or another mouth on the same face


def sketch(thumbnail: bytes) -> Array:
    """A few numbers that are almost equal for a picture and its resized or mirrored copies."""
    pixels = _shrunk(thumbnail, 8)
    pixels -= pixels.mean()
    left, right = pixels[:, :4], pixels[:, :3:-1]
    return np.concatenate([left + right, np.abs(left - right)], axis=None)


def same_picture(first: bytes, second: bytes) -> bool:
    """Whether one is the other resized, compressed again or mirrored."""
    one, other = _shrunk(first, _SIDE), _shrunk(second, _SIDE)
    return _agree(one, other) or _agree(one, other[:, ::-1])


def _shrunk(thumbnail: bytes, side: int) -> Array:
    image = Image.open(BytesIO(thumbnail))
    image.draft("RGB", (3 * side, 3 * side))
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR), dtype=np.float32)


def _agree(one: Array, other: Array) -> bool:
    if np.abs(one - other).max() > _MOST_DIFFERENCE:
        return False
    a, b = (pixels - uniform_filter(pixels, (5, 5, 0)) for pixels in (one, other))
    return bool(np.vdot(a, b) > _LEAST_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b))
