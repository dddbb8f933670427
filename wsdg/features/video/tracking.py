"""Improved dense trajectories (Wang and Schmid 2013): follow points by optical flow and describe them.

The frames come scaled to at most 320 pixels a side, at about 25 a second.

1. Textured points on a 5-pixel grid, at scales a factor of √2 apart, are followed for 15 frames.
2. The camera's motion is subtracted from the flow. Tracks that then stand still, or jump, are dropped.
3. Each track gets five descriptors: its shape (30 values), and HOG (96), HOF (108), MBHx (96) and MBHy (96)
   over a tube of 32 x 32 pixels cut into 2 x 2 x 3 cells.

Each descriptor then has its own codebook. The five summaries are square-rooted, normalised and joined.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from wsdg.features.video.clips import video_module
from wsdg.features.video.flow import Flow, corner_mask, without_camera
from wsdg.features.video.tubes import N_BINS, PATCH, add_patches, describe, integral_histograms
from wsdg.support.arrays import Array

LENGTH = 15
SPACING = 5
MAX_SCALES = 8
MAX_TRACKS = 10_000
MIN_SPREAD = 3**0.5
MAX_JUMP = 20

# The columns of a track: where it is in the clip (x, y, time, each 0 to 1), then its five descriptors.
PLACE = slice(0, 3)
DESCRIPTORS = {
    "trajectory": slice(3, 33),
    "HOG": slice(33, 129),
    "HOF": slice(129, 237),
    "MBHx": slice(237, 333),
    "MBHy": slice(333, 429),
}
WIDTH = 429


def find_tracks(frames: Iterable[Array], n_frames: int) -> Array:
    """Describe the moving points of RGB frames: float16, shape (n_tracks, ``WIDTH``).

    A clip with more than ``MAX_TRACKS`` gives a uniform sample of them, which bounds the memory.
    """
    rng = np.random.default_rng(0)
    tracks, priorities = [np.empty((0, WIDTH), np.float16)], np.empty(0)
    for finished in _follow(frames, n_frames):
        tracks.append(finished.astype(np.float16))
        priorities = np.append(priorities, rng.random(len(finished)))
        if len(priorities) > 2 * MAX_TRACKS:
            keep = np.argsort(priorities)[:MAX_TRACKS]
            tracks, priorities = [np.vstack(tracks)[keep]], priorities[keep]
    return np.vstack(tracks)[np.argsort(priorities)[:MAX_TRACKS]]


def _follow(frames: Iterable[Array], n_frames: int) -> Iterator[Array]:
    cv2 = video_module("cv2")
    scales: list[_Scale] = []
    for index, (grey, flow) in enumerate(_flows(frames)):
        scales = scales or _scales(*grey.shape)
        textured = corner_mask(grey)
        flows = flow, without_camera(flow, textured)
        moment = (index + 1 - LENGTH / 2) / (n_frames - 1)
        for scale in scales:
            if scale is not scales[0]:
                grey = cv2.resize(grey, scale.size)
                flows = cv2.resize(flows[0], scale.size), cv2.resize(flows[1], scale.size)
                textured = corner_mask(grey)
            scale.seed(textured)
            ended = scale.step(grey, *flows)
            if len(ended):
                yield scale.describe(ended, moment)


def _flows(frames: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
    """Each grey frame with its flow to the next, found a frame ahead so that one clip can use two cores."""
    find_flow = Flow()
    with ThreadPoolExecutor(1, "flow") as pool:
        pending = None
        for grey, after in pairwise(_greys(frames)):
            earlier, pending = pending, (grey, pool.submit(find_flow, grey, after))
            if earlier is not None:
                yield earlier[0], earlier[1].result()
        if pending is not None:
            yield pending[0], pending[1].result()


def _greys(frames: Iterable[Array]) -> Iterator[Array]:
    """All at the first frame's size, enlarged if that is smaller than two patches."""
    cv2, size = video_module("cv2"), None
    for frame in frames:
        size = size or (max(frame.shape[1], 2 * PATCH), max(frame.shape[0], 2 * PATCH))
        yield cv2.resize(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), size)


def _scales(height: int, width: int) -> list["_Scale"]:
    factors = [2 ** (level / 2) for level in range(MAX_SCALES)]
    return [
        _Scale(round(width / f), round(height / f), f) for f in factors if min(height, width) / f >= PATCH
    ]


class _Scale:
    """The live tracks at one spatial scale. Each has a slot in the arrays, and age -1 marks a free slot."""

    def __init__(self, width: int, height: int, factor: float) -> None:
        self.size = (width, height)
        self._factor = factor
        n_slots = 2 * (width // SPACING) * (height // SPACING)
        self._age = np.full(n_slots, -1)
        self._point = np.zeros((n_slots, 2), np.float32)
        self._start = np.zeros((n_slots, 2), np.float32)
        self._moves = np.zeros((n_slots, LENGTH, 2), np.float32)
        self._tubes = np.zeros((n_slots, 3, 4, N_BINS), np.float32)

    def step(self, grey: Array, flow: Array, own_flow: Array) -> Array:
        """Move on by a frame and return the slots of the tracks that end there.

        ``own_flow`` is ``flow`` less the camera's motion. Both are in pixels of the full frame.
        """
        live = np.flatnonzero(self._age >= 0)
        age, point = self._age[live], self._point[live]
        integral = integral_histograms(grey, own_flow / self._factor)
        add_patches(self._tubes, live, age * 3 // LENGTH, point, integral)
        columns, rows = np.rint(point).astype(np.intp).T
        self._moves[live, age] = own_flow[rows, columns]
        point += flow[rows, columns] / self._factor
        self._point[live], (x, y) = point, point.T
        inside = (x >= 0) & (y >= 0) & (x <= self.size[0] - 1) & (y <= self.size[1] - 1)
        self._age[live] = np.where(inside & (age + 1 < LENGTH), age + 1, -1)
        return live[inside & (age + 1 == LENGTH)]

    def seed(self, textured: Array) -> None:
        """Start a track in each textured grid cell that has none."""
        rows, columns = self.size[1] // SPACING, self.size[0] // SPACING
        wanted = textured[SPACING // 2 :: SPACING, SPACING // 2 :: SPACING][:rows, :columns].copy()
        x, y = np.minimum(self._point[self._age >= 0] // SPACING, (columns - 1, rows - 1)).astype(np.intp).T
        wanted[y, x] = False
        free = np.flatnonzero(self._age < 0)[: wanted.sum()]
        self._point[free] = self._start[free] = (
            np.argwhere(wanted)[: len(free), ::-1] * SPACING + SPACING // 2
        )
        self._age[free] = 0
        self._tubes[free] = 0

    def describe(self, slots: Array, moment: float) -> Array:
        """The rows of ended tracks, less those that stand still, follow the camera or jump."""
        moves = self._moves[slots]
        steps = np.hypot(moves[..., 0], moves[..., 1])
        length, longest = steps.sum(axis=1), steps.max(axis=1)
        spread = moves.cumsum(axis=1).std(axis=1).max(axis=1)
        keep = (spread >= MIN_SPREAD) & ~((longest > MAX_JUMP) & (longest > 0.7 * length))
        slots = slots[keep]
        place = (self._start[slots] + self._point[slots]) / 2 / self.size
        shape = moves[keep].reshape(-1, 2 * LENGTH) / length[keep, None]
        return np.hstack([place, np.full((len(slots), 1), moment), shape, describe(self._tubes[slots])])
