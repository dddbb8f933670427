"""Clips in a form that every browser plays."""

import hashlib
from fractions import Fraction
from io import BytesIO
from itertools import islice

from wsdg.features.cache import Cache
from wsdg.features.video.clips import Clip, video_module

SIDE = 480
MAX_SECONDS = 60
MIME = "video/webm"


def playable(data: bytes) -> tuple[bytes, str]:
    """A silent, upright preview of a clip's first ``MAX_SECONDS``, and its MIME type.

    It is VP8 in WebM, since some builds of Chromium and Firefox lack H.264 and none plays AVI.
    """
    cache, key = Cache("previews-2"), hashlib.sha256(data).hexdigest()
    if (preview := cache.get(key)) is None:
        preview = _transcode(Clip(data))
        cache.put(key, preview)
    return preview, MIME


def _transcode(clip: Clip) -> bytes:
    av, buffer = video_module("av"), BytesIO()
    step = max(1, round(clip.rate / 30))
    rate = Fraction(max(clip.rate / step, 0.01)).limit_denominator(1001)
    with av.open(buffer, "w", "webm") as container:
        stream = container.add_stream("libvpx", rate, {"deadline": "realtime", "cpu-used": "8"})
        stream.bit_rate = 1_000_000
        for index, frame in enumerate(islice(clip.frames(SIDE, step), max(2, int(MAX_SECONDS * rate)))):
            if index == 0:
                stream.height, stream.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
    return buffer.getvalue()
