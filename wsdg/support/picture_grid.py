"""Rows of captioned pictures as a piece of HTML, for notebooks. Every text is shown as it is."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Protocol

from PIL import Image

from wsdg.support.wording import html_text

MOST_STRIPS = 16
MOST_PICTURES = 8
_SIDE = 112
# Notebook viewers strip <style>, so each element carries its own.
_ROW = "display:flex;flex-wrap:wrap;gap:6px;margin:2px 0 10px"
_CARD = f"width:{_SIDE}px;font-size:11px;line-height:1.25;text-align:center;overflow-wrap:anywhere"
_PICTURE = f"width:{_SIDE}px;height:{_SIDE}px;object-fit:contain;background:#8882;border-radius:4px;margin:0"


class Thumbnails(Protocol):
    def thumbnail(self, sample_id: str) -> bytes | None: ...


@dataclass(frozen=True)
class Strip:
    """Samples under a title, each with a caption if there are any."""

    title: str
    ids: Sequence[str]
    captions: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class PictureGrid:
    """Strips under a heading. Without ``media``, ids stand in for the pictures."""

    heading: str
    strips: Sequence[Strip]
    media: Thumbnails | None
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        lines = (f"{strip.title}: {', '.join(strip.ids)}" for strip in self.strips[:MOST_STRIPS])
        return "\n".join([self.heading, *self.notes, *lines])

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{_text(self.heading)}</b></p>", *(f"<p>{_text(note)}</p>" for note in self.notes)]
        for strip in self.strips[:MOST_STRIPS]:
            cards = map(self._card, strip.ids, strip.captions or [""] * len(strip.ids))
            parts.append(f'<div>{_text(strip.title)}</div><div style="{_ROW}">{"".join(cards)}</div>')
        if len(self.strips) > MOST_STRIPS:
            parts.append(f"<p>{len(self.strips) - MOST_STRIPS:,} more rows are not shown.</p>")
        # The classes keep MathJax from reading a name with two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _card(self, sample: str, caption: str) -> str:
        name = _text(sample)
        if self.media is not None and (thumbnail := self.media.thumbnail(sample)):
            face = f'<img src="{_source(thumbnail)}" alt="{name}" style="{_PICTURE}">'
        else:
            face = f"<code>{name}</code>"
        return f'<div style="{_CARD}" title="{name}">{face}<div>{_text(caption)}</div></div>'


def _text(text: str) -> str:
    return html_text(text.encode(errors="backslashreplace").decode())


def _source(thumbnail: bytes) -> str:
    """A small JPEG in the page itself, as a notebook is saved with its output."""
    image, buffer = Image.open(BytesIO(thumbnail)).convert("RGB"), BytesIO()
    image.thumbnail((_SIDE * 3 // 2,) * 2)
    image.save(buffer, "JPEG", quality=80)
    return data_url(buffer.getvalue())


def data_url(content: bytes, kind: str = "") -> str:
    """A file as it can stand in a page. Without a media type as ``kind``, it is a WebP or a JPEG picture."""
    kind = kind or ("image/webp" if content.startswith(b"RIFF") else "image/jpeg")
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
