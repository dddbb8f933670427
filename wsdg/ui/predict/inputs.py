"""What the Predict page works on: a model, trained here or opened, and the samples that were dropped in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.data.demo import ENCODER
from wsdg.features.encoders import ENCODERS
from wsdg.methods import METHODS
from wsdg.models.base import Classifier
from wsdg.models.inputs import load_options
from wsdg.readers.loading import load
from wsdg.readers.samples import make_unique
from wsdg.store.model_file import load_model
from wsdg.store.workspace import Result
from wsdg.support.errors import SettingsError
from wsdg.support.wording import count
from wsdg.training.predictions import class_name
from wsdg.training.runs import Run
from wsdg.ui import controls, navigation, training
from wsdg.ui.session import jobs, state
from wsdg.ui.session.saving import drop_zone
from wsdg.ui.text import escape

# Kept among the results, so that they outlast a change of page and are saved with the project.
_MODEL, _SAMPLES = state.OPENED_MODEL, "predict.samples"
_PREFERS_TRAINED = "predict.trained"


@dataclass(frozen=True)
class Predictor:
    """A model, and the data that its nearest samples come from: a model file holds no samples of its own."""

    model: Classifier
    data: Dataset
    is_from_file: bool = False

    @property
    def knows_data(self) -> bool:
        """Whether the loaded data is about the model's classes. A demo must have just those."""
        own, loaded = {class_name(name) for name in self.model.classes_.tolist()}, set(self.data.classes)
        if self.is_from_file and state.workspace().demo is not None:
            return own == loaded
        return bool(own & loaded)


def _kept(name: str, inputs: str) -> Any:
    """What a job of this name has given, now or earlier. Its failure shows while ``inputs`` is the same."""
    results = state.workspace().results
    if (value := jobs.follow(name, inputs=inputs)) is not None:
        results[name] = Result(value)
    return results[name].value if name in results else None


def _turn(advance: bool = False) -> str:
    """Text that changes with each thing done on this page, so that the error of an earlier one goes."""
    st.session_state["predict turn"] = st.session_state.get("predict turn", 0) + advance
    return str(st.session_state["predict turn"])


def forget_samples() -> None:
    """Clear the samples that were dropped in."""
    state.workspace().results.pop(_SAMPLES, None)
    _turn(advance=True)


def _open_model(file: Any) -> None:
    content = file.getvalue()
    controls.reset(_PREFERS_TRAINED)
    jobs.start(_MODEL, "Opening the model", lambda: (file.name, load_model(content)), _turn(advance=True))


def prefer_trained_model() -> None:
    """Use Train's model from now on, and not a model file that was opened earlier."""
    if _MODEL in state.workspace().results:
        controls.assign(_PREFERS_TRAINED, True)


def choose_model() -> Predictor | Run | None:
    """Say which model is in use, and offer another: an opened file, or Train's run once it is trained."""
    st.markdown("**Model**")
    name, model = _kept(_MODEL, _turn()) or ("", None)
    chosen: Predictor | Run | None
    if uses_file := model is not None and not controls.choice_setting(_PREFERS_TRAINED, [False, True], False):
        chosen = Predictor(model, state.dataset(), is_from_file=True)
        st.markdown(f"{escape(name)} · {type(model).__name__} · {count(len(model.classes_), 'class')}")
        st.caption("This is the file that you opened. Downloads still give the model trained on Train.")
    elif (chosen := training.current_run()) is not None:
        _describe(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Open a model file", icon=":material/folder_open:"):
            drop_zone("A model from Train or `wsdg train`", "predict model", _open_model, width=340)
        if uses_file:
            st.button("Use Train's model", on_click=prefer_trained_model)
        elif model is not None:
            st.button(f"Use {escape(name)}", on_click=controls.reset, args=(_PREFERS_TRAINED,))
        navigation.link("train", "Go to Train")
    return chosen


def _describe(run: Run) -> None:
    st.markdown(f"{METHODS[run.method].title}, as set on Train: {run.evaluation.text(run.noun)}.")
    if run.held_out:
        st.caption(
            "Held-out labels may be wrong. Your own samples are classified by the model that you download, "
            "which is trained on the held-out samples too."
        )
    for note in run.evaluation.notes:
        st.caption(escape(note))


def reading(files: list[Any], options: dict[str, Any]) -> Callable[[], Dataset]:
    """The work of loading uploaded files, with these arguments of ``load``."""
    names = make_unique([file.name for file in files])  # pictures from several folders may share a name
    uploads = [(name, file.getvalue()) for name, file in zip(names, files, strict=True)]
    return partial(_read, uploads, options, state.is_local())


def _read(uploads: list[tuple[str, bytes]], options: dict[str, Any], is_local: bool) -> Dataset:
    # A file can name any encoder, and some names are a folder on the server or start a download.
    name = str(options.get("encoder") or ENCODER)
    is_tuned_video = name.startswith(("trajectories:", "trajectories-bow:"))
    if not (is_local or is_tuned_video or name.removeprefix("frames:") in ENCODERS):
        raise SettingsError(
            f"This model needs the encoder '{name}', which a shared server does not offer. "
            "Use it on your own machine."
        )
    options = {**options, "encoder": name, "labelled": False}
    return load(uploads, **options)


def _load_samples(model: Classifier, files: list[Any]) -> None:
    jobs.start(_SAMPLES, "Reading", reading(files, load_options(model)), _turn(advance=True))


def dropped_samples(model: Classifier) -> Dataset | None:
    """Take new pictures, clips or a table, and return the latest that were given."""
    st.markdown("**Your own samples**")
    drop_zone(
        "Pictures, clips, a zip or a table of features",
        "predict samples",
        partial(_load_samples, model),
        accept_multiple_files=True,
    )
    samples = _kept(_SAMPLES, _turn())
    if samples is not None:
        st.button("Clear", icon=":material/close:", on_click=forget_samples)
    return samples
