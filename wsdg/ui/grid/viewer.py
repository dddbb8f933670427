"""One sample, large, with what is known about it."""

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.errors import WSDGError
from wsdg.features.extraction import is_clip
from wsdg.features.pictures.images import open_image
from wsdg.features.video.playback import playable
from wsdg.ui.text import escape

_SIDE = 900


@st.dialog("Sample", width="medium")
def open_sample(dataset: Dataset, row: int) -> None:
    """Show a picture at full size or play a clip, in a dialog."""
    sample = str(dataset.ids[row])
    picture, facts = st.columns([3, 2], gap="medium")
    with picture:
        try:
            _show(dataset, sample)
        except WSDGError as error:
            st.warning(escape(f"This file cannot be shown: {error}"))
    columns = {
        "Name": dataset.ids,
        "Label": dataset.labels,
        "Really shows": dataset.true_labels,
        "Real domain": dataset.domains,
        "Bag": dataset.bags,
        "Text": dataset.texts,
    }
    for title, column in columns.items():
        empty = "none of the classes" if title == "Really shows" else ""
        if column is not None and (value := str(column[row]) or empty):
            facts.markdown(f":gray[:small[{title}]]  \n{escape(value[:600])}")


def _show(dataset: Dataset, sample: str) -> None:
    content = dataset.media and (dataset.media.original(sample) or dataset.media.thumbnail(sample))
    if not content:
        st.caption("The file is no longer at hand.")
    elif is_clip(content):
        with st.spinner("Preparing the clip"):
            video, kind = playable(content)
        st.video(video, kind, autoplay=True, muted=True, loop=True)
    else:
        image = open_image(content)
        image.thumbnail((_SIDE, _SIDE))
        st.image(image, width="stretch")
