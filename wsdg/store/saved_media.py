"""A data set's pictures as a project file holds them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from wsdg.data.dataset import Media
from wsdg.store.archive import joined
from wsdg.support.arrays import Array
from wsdg.support.progress import report

# Is told how many bytes the packed files are likely to take, and may refuse them by raising an error.
SizeCheck: TypeAlias = Callable[[float], object] | None
_ESTIMATE_FROM_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class PackedFiles(Mapping[str, bytes]):
    """Many small files end to end in one array, with the start and end of each."""

    spans: dict[str, list[int]]
    content: Array

    def __getitem__(self, name: str) -> bytes:
        return self.content[slice(*self.spans[name])].tobytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)


@dataclass(frozen=True, eq=False)
class SavedMedia:
    """Thumbnails and, if they were asked for, the original files."""

    thumbnails: PackedFiles
    originals: PackedFiles

    def thumbnail(self, sample_id: str) -> bytes | None:
        return self.thumbnails.get(sample_id)

    def original(self, sample_id: str) -> bytes | None:
        return self.originals.get(sample_id)


@dataclass(frozen=True, eq=False)
class SharedMedia:
    """Stands for the pictures of a split or subset, which are those of the project's data."""


def pack_media(media: Media, ids: list[str], originals: list[str], check: SizeCheck = None) -> SavedMedia:
    """Copy the thumbnails of ``ids`` and the files of ``originals`` out of wherever they are."""
    return SavedMedia(_pack(media.thumbnail, ids, check), _pack(media.original, originals, check))


def _pack(read: Callable[[str], bytes | None], ids: list[str], check: SizeCheck) -> PackedFiles:
    spans = {}

    def files() -> Iterator[bytes]:
        end = 0
        for done, sample_id in enumerate(ids):
            report("Packing the pictures", done, len(ids))
            if (data := read(sample_id)) is not None:
                spans[sample_id] = [end, end := end + len(data)]
                yield data
            if end > _ESTIMATE_FROM_BYTES and check:
                check(end * len(ids) / (done + 1))

    return PackedFiles(spans, joined(files()))
