"""Detects a scikit-learn pipeline that transforms X but passes another input on untransformed."""

import inspect
import traceback

from sklearn.pipeline import Pipeline

from wsdg.support.errors import SettingsError


def check_transformed(name: str) -> None:
    """Refuse the ``fit`` argument ``name`` if a pipeline has transformed X but passes this on as it came.

    A pipeline tells its last step nothing, and the values cannot show it, so this looks among the callers.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        pipeline = frame.f_locals.get("self") if frame.f_code.co_name.startswith("fit") else None
        if not isinstance(pipeline, Pipeline) or name in (pipeline.transform_input or ()):
            continue
        is_given = any(key.split("__")[-1] == name for key in frame.f_locals.get("params", ()))
        if is_given and any(step not in (None, "passthrough") for _, step in pipeline.steps[:-1]):
            raise SettingsError(
                f"The pipeline transforms X but not {name}, so the two would not match. Call "
                "sklearn.set_config(enable_metadata_routing=True), build the pipeline with "
                f'transform_input=["{name}"], and call pipeline.fit(X, y, {name}=...).'
            )
