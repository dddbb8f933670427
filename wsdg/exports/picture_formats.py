"""File endings and formats, which decide whether a trainer loads a picture or skips it without a warning."""

import re
from collections.abc import Iterator, Mapping
from io import BytesIO

from wsdg.features.filetypes import FileType, file_type
from wsdg.features.pictures.images import open_image
from wsdg.support.wording import count

# Each format's endings, the usual one first, and the loaders that skip it.
_FORMATS = {
    "a JPEG": ((".jpg", ".jpeg"), ""),
    "a PNG": ((".png",), ""),
    "a BMP": ((".bmp",), ""),
    "a GIF": ((".gif",), "torchvision"),
    "a WebP": ((".webp",), "Keras"),
    "a TIFF": ((".tif", ".tiff"), "Keras"),
    "a Netpbm picture": ((".ppm", ".pgm"), "Keras"),
    "a JPEG 2000": ((".jp2",), "torchvision and Keras"),
    "an AVIF": ((".avif",), "torchvision, Keras and Hugging Face"),
    "a HEIC": ((".heic", ".heif"), "torchvision, Keras and Hugging Face"),
}
_LOSSLESS = ("a GIF", "a TIFF", "a Netpbm picture")


def with_true_ending(name: str, kind: FileType) -> str:
    """The name with its format's ending. A clip's name stays as it is."""
    if kind.kind != "picture" or name.lower().endswith(endings := _FORMATS[kind.name][0]):
        return name
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{1,3}$", "", name) + endings[0]


def is_skipped(kind: FileType) -> bool:
    """Whether one of the usual loaders skips this format."""
    return kind.kind == "picture" and bool(_FORMATS[kind.name][1])


def converted(content: bytes) -> bytes:
    """The picture as the encoder saw it: a PNG if its format is a lossless one, and else a JPEG."""
    image, buffer = open_image(content), BytesIO()
    image.save(buffer, "PNG" if file_type(content).name in _LOSSLESS else "JPEG", quality=95)
    return buffer.getvalue()


def skipped_formats(counts: Mapping[FileType, int]) -> Iterator[str]:
    """A warning, if any of these files will be skipped."""
    found = [(number, *_FORMATS[kind.name]) for kind, number in counts.items() if is_skipped(kind)]
    if parts := [f"{count(number, f'{endings[0]} file')} by {who}" for number, endings, who in found]:
        yield (
            f"Some pictures will be skipped without a warning: {'; '.join(parts)}. "
            "To write them as JPEG or PNG, export with --convert (convert=True in Python)."
        )
