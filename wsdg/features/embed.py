"""From files to features: cached by content, in parallel, with a reason for every file left out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from wsdg.arrays import Array
from wsdg.errors import DataError
from wsdg.features.encoders import for_clips, get_encoder, name_on_clips
from wsdg.features.extraction import Content, extract, is_clip
from wsdg.features.stored import Source, Stored, Thumbnails, read
from wsdg.features.video.clips import NEEDS_EXTRA, NoVideoSupport
from wsdg.features.video.trajectories import Trajectories
from wsdg.parallel import run_all
from wsdg.progress import report


@dataclass(frozen=True, eq=False)
class Embedding:
    """Every file given to :func:`embed` is either in ``kept`` or in ``skipped``.

    Attributes
    ----------
    kept : array of int
        The positions of the usable files; ``features`` and ``digests`` follow this order.
    features : float32 array of shape (n_kept, n_features)
    skipped : list of (name, reason)
    digests : list of str
        The SHA-256 of each kept file.
    thumbnails : mapping of name to JPEG bytes
    encoder : str
        The name that gives new files comparable features.
    kernel, codebook, descriptors, warnings
        The :class:`Dataset` attributes of those names; set only by the ``trajectories`` encoders.
    """

    kept: Array
    features: Array
    skipped: list[tuple[str, str]]
    digests: list[str]
    thumbnails: Mapping[str, bytes]
    encoder: str
    kernel: Array | None = None
    codebook: Any = None
    descriptors: Any = None
    warnings: list[str] = field(default_factory=list)


def embed(
    files: Sequence[tuple[str, Source]],
    encoder: str = "dinov2-small",
    *,
    cluster: str | None = None,
    codebook: Any = None,
    is_test: Array | None = None,
) -> Embedding:
    """Encode pictures and clips. Each result is cached at once, so an interrupted call resumes.

    Parameters
    ----------
    files : sequence of (name, source)
        A source is a path, or a function that returns the file's bytes.
    encoder : str
        See :func:`wsdg.features.encoders.get_encoder`.
    cluster : str, optional
        The address of a Dask scheduler that does the encoding.
    codebook : optional
        A model's codebook, to encode new clips as its training clips were.
    is_test : array of bool, one for each file, optional
        The files that a new codebook must not learn from.
    """
    chosen = get_encoder(encoder)
    work = _Work(files, chosen.name)
    work.run(cluster)
    kept = np.array([at for at in range(len(files)) if work.reason(at) is None], dtype=np.intp)
    skipped = [(name, reason) for at, (name, _) in enumerate(files) if (reason := work.reason(at))]
    if not len(kept) and any(reason == NEEDS_EXTRA for _, reason in skipped):
        raise NoVideoSupport(NEEDS_EXTRA)
    names, digests = [files[at][0] for at in kept], [work.digests[at] for at in kept]
    has_clips = for_clips(encoder) or not work.clips.isdisjoint(digests)
    result = Embedding(
        kept=kept,
        features=np.empty((0, 0), np.float32),
        skipped=skipped,
        digests=digests,
        thumbnails=Thumbnails(work.stored, dict(zip(names, digests, strict=True))),
        encoder=name_on_clips(chosen) if has_clips else chosen.name,
    )
    if not digests:
        return result
    if isinstance(chosen, Trajectories):
        from wsdg.features.video.codebook import ClipTracks

        is_train = np.ones(len(kept), bool) if is_test is None else ~np.asarray(is_test, bool)[kept]
        return _with_motion(result, names, ClipTracks(chosen, digests, work.stored), codebook, is_train)
    return replace(result, features=np.array([work.stored[digest] for digest in digests], np.float32))


def _with_motion(
    result: Embedding, names: list[str], tracks: Any, codebook: Any, is_train: Array
) -> Embedding:
    if codebook is None:
        features, kernel, codebook = tracks.encode(is_train)
    else:
        features, kernel = codebook.features(tracks), None
    still = [name for name, row in zip(names, features, strict=True) if not row.any()]
    listed = ", ".join(still[:5]) + (", ..." if len(still) > 5 else "")
    warning = (
        f"Nothing but the camera moves in {len(still)} of the clips, so their features are zero: {listed}"
    )
    motion = {"features": features, "kernel": kernel, "codebook": codebook, "descriptors": tracks}
    return replace(result, **motion, warnings=[warning] if still else [])


def _sendable(batch: dict[str, Content], cluster: str | None) -> list[Content]:
    """To a cluster files travel as bytes, so that its workers need no shared folder."""
    return [item.read_bytes() if cluster and isinstance(item, Path) else item for item in batch.values()]


class _Work:
    """Brings every file's result into the cache. Copies of a file are encoded once."""

    def __init__(self, files: Sequence[tuple[str, Source]], encoder: str) -> None:
        self.files = files
        self.stored = Stored(encoder)
        self.digests: dict[int, str] = {}
        self.clips: set[str] = set()
        self._unreadable: dict[int, str] = {}
        self._unusable: dict[str, str] = {}
        self._done = 0

    def reason(self, position: int) -> str | None:
        """Why the file was left out; None if it was not."""
        return self._unreadable.get(position) or self._unusable.get(self.digests[position])

    def run(self, cluster: str | None) -> None:
        report("Encoding files", 0, len(self.files))
        # Threads are enough: Pillow, ONNX Runtime, FFmpeg and OpenCV all work outside the interpreter's lock.
        tasks = ((list(batch), _sendable(batch, cluster)) for batch in self._batches())
        with closing(run_all(extract, tasks, self.stored.encoder, cluster=cluster)) as batches:
            for digest, result in (pair for batch in batches for pair in zip(*batch, strict=True)):
                if isinstance(result, str):
                    self._unusable[digest] = result
                else:
                    self.stored.put(digest, result)
                self._advance()

    def _advance(self) -> None:
        self._done += 1
        report("Encoding files", self._done, len(self.files))

    def _batches(self) -> Iterator[dict[str, Content]]:
        """The files that the cache lacks: each clip alone, pictures as many as the encoder likes."""
        size = get_encoder(self.stored.encoder).batch
        pictures: dict[str, Content] = {}
        for digest, content in self._missing():
            if digest in self.clips:
                yield {digest: content}
                continue
            pictures[digest] = content
            if len(pictures) == size:
                yield pictures
                pictures = {}
        if pictures:
            yield pictures

    def _missing(self) -> Iterator[tuple[str, Content]]:
        for position, (_, source) in enumerate(self.files):
            try:
                content, digest = read(source)
            except DataError as error:
                self._unreadable[position] = str(error)
                self._advance()
                continue
            self.digests[position] = digest
            if is_clip(content):
                self.clips.add(digest)
            is_copy = digest in self.stored.sources
            self.stored.sources.setdefault(digest, source)
            if is_copy or self.stored.cached(digest) is not None:
                self._advance()
            else:
                yield digest, content
