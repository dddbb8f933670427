"""The pieces of a self-contained HTML page. Every text that is passed in is shown as it is."""

from collections.abc import Iterable, Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from wsdg.data.dataset import Dataset
from wsdg.support.arrays import Array
from wsdg.support.picture_grid import data_url
from wsdg.support.wording import html_text

# Whatever the page holds, the browser may fetch nothing for it.
_POLICY = "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2430; background: #fff; max-width: 62rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d9dfe7 }
h3 { margin: 1.2rem 0 .4rem; font-size: 1rem }
.headline { font-size: 1.25rem; font-weight: 600 }
figure { margin: 0; break-inside: avoid }
figcaption { color: #566173; font-size: .85rem }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(88px, 1fr)); gap: 8px;
           margin-bottom: 8px }
.gallery img { width: 100%; aspect-ratio: 1; object-fit: contain; box-sizing: border-box;
               border: 2px solid; border-radius: 6px; display: block }
.gallery figcaption { font-size: .75rem; line-height: 1.25; text-align: center }
table { border-collapse: collapse }
td, th { text-align: left; padding: .2rem 1.5rem .2rem 0; border-bottom: 1px solid #eef1f5 }
"""


def page(title: str, parts: Iterable[str], *, has_plots: bool = True) -> str:
    """A whole document of the pieces that the other functions make."""
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{html_text(title)}</title><style>{_STYLE}</style>",
            f"<script>{get_plotlyjs()}</script>" if has_plots else "",
            "</head><body>",
            heading(title, 1),
            *parts,
            "</body></html>\n",
        ]
    )


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{html_text(text)}</h{level}>"


def headline(text: str) -> str:
    return f'<p class="headline">{html_text(text)}</p>'


def paragraph(text: str) -> str:
    return f"<p>{html_text(text)}</p>"


def table(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> str:
    lines = ["".join(f"<th>{html_text(text)}</th>" for text in headings)] if headings else []
    lines += ("".join(f"<td>{html_text(str(cell))}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def plot(figure: go.Figure, how_to_read: str) -> str:
    """An interactive figure above its sentence."""
    figure.update_layout(template="plotly_white")
    drawn = figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
    return f"<figure>{drawn}<figcaption>{html_text(how_to_read)}</figcaption></figure>"


def gallery(dataset: Dataset, rows: Array, captions: Iterable[str], colours: Array | str) -> str:
    """Samples as framed pictures, or as a table where the data has none."""
    ids = [str(sample) for sample in dataset.ids[rows]]
    if dataset.media is None:
        return table(zip(ids, captions, strict=True))
    cards = []
    for sample, caption, colour in zip(ids, captions, np.broadcast_to(colours, len(ids)), strict=True):
        source = data_url(dataset.media.thumbnail(sample) or b"")
        cards.append(
            f'<figure><img src="{source}" alt="{html_text(sample)}" title="{html_text(sample)}" '
            f'style="border-color: {colour}"><figcaption>{html_text(caption)}</figcaption></figure>'
        )
    return f'<div class="gallery">{"".join(cards)}</div>'


def own_photos_section(lines: Sequence[str]) -> list[str]:
    """The part of a report on the reader's own photos; nothing if none were measured."""
    return [heading("On your own photos"), *map(paragraph, lines)] if lines else []
