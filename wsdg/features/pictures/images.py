"""Decode a picture as a viewer would show it, and make its thumbnail."""

from contextlib import nullcontext, suppress
from functools import lru_cache
from io import BytesIO
from threading import Lock

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageCms, ImageOps

from wsdg.errors import DataError
from wsdg.features.filetypes import file_type

MAX_PIXELS = 250_000_000
THUMBNAIL_SIDE = 256

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "JPEG2000", "PPM")
_LARGE_PIXELS = 20_000_000
_one_large_at_a_time = Lock()

register_heif_opener()
if Image.MAX_IMAGE_PIXELS is not None:
    # Pillow's own guard is below the 200 megapixels of some phone cameras.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def open_image(data: bytes, at_least: int | None = None) -> Image.Image:
    """Decode to upright 8-bit sRGB, on white where it is transparent; the first frame of an animation.

    With ``at_least``, a large picture may come back smaller, but no side below that many pixels.
    Raises :class:`DataError`, saying what the file really is, if it is no whole picture.
    """
    found = file_type(data)
    if found.kind != "picture":
        raise DataError(f"{found.name}, not a picture")
    try:
        return _decode(data, at_least)
    except DataError:
        raise
    except Image.DecompressionBombError as error:
        raise DataError(_too_large(f"over {2 * MAX_PIXELS / 1e6:,.0f}")) from error
    except MemoryError as error:
        raise DataError(f"{found.name} too large for the free memory; scale it down") from error
    except Exception as error:  # Pillow's decoders raise almost any type on damaged bytes.
        raise DataError(f"{found.name} that is cut off or damaged") from error


def thumbnail(image: Image.Image) -> bytes:
    """A JPEG of an RGB picture, at most ``THUMBNAIL_SIDE`` pixels wide and high."""
    scale = min(1, THUMBNAIL_SIDE / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    buffer = BytesIO()
    image.resize(size, reducing_gap=2).save(buffer, "JPEG", quality=85, comment=b"")
    return buffer.getvalue()


def _too_large(megapixels: str) -> str:
    return f"a picture of {megapixels} megapixels, and the limit is {MAX_PIXELS / 1e6:,.0f}; scale it down"


def _decode(data: bytes, at_least: int | None) -> Image.Image:
    image: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise DataError(_too_large(f"{image.width * image.height / 1e6:,.0f}"))
    if at_least and image.format in ("JPEG", "MPO"):
        image.draft(None, (at_least, at_least))
    with _one_large_at_a_time if image.width * image.height > _LARGE_PIXELS else nullcontext():
        image.load()
        with suppress(Exception):  # Viewers ignore broken EXIF data.
            ImageOps.exif_transpose(image, in_place=True)
        profile = image.info.get("icc_profile")
        image = _on_white(_eight_bits(image))
        if at_least and min(image.size) >= 2 * at_least:
            image = image.reduce(min(image.size) // at_least)
    transform = _to_srgb(profile, image.mode) if isinstance(profile, bytes) else None
    image = transform.apply(image) if transform else image.convert("RGB")
    image.info = {}
    return image


def _eight_bits(image: Image.Image) -> Image.Image:
    """Scale 16-bit, 32-bit and floating-point grey, which Pillow's ``convert`` would clip to white."""
    if image.mode[0] not in "IF":
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    white = 1 if image.mode == "F" else 65535
    low, high = min(0, values.min()), max(white, values.max())
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = high
    return Image.fromarray(np.rint((values - low) * (255 / (high - low))).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    """Return an opaque picture in mode RGB, L or CMYK."""
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The conversion that a colour profile asks for; None if it is sRGB, broken or for another mode."""
    with suppress(ImageCms.PyCMSError, OSError, ValueError):
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if "sRGB" not in (source.profile.profile_description or ""):
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None
