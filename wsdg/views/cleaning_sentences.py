"""A cleaning's figures in words. The pages and the report share these sentences, so that they agree."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wsdg.cleaning.review.decisions import NO_CLASS, Decision, Step
from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.models.base import Classifier
from wsdg.support.wording import count, some
from wsdg.training.evaluation import evaluate
from wsdg.training.predictions import predictions_of
from wsdg.views.label_scores import LabelScores

CLASS_COLUMNS = {
    "label": "Class",
    "samples": "Before",
    "suspects": "Suspects",
    "reviewed": "Reviewed",
    "dropped": "Dropped",
    "moved_out": "Moved out",
    "moved_in": "Moved in",
    "added": "Added",
    "left": "After",
    "status": "Status before",
}


def tally(made: Counter[str]) -> str:
    """Return "3 kept, 5 dropped, 1 relabelled"."""
    return f"{made['keep']:,} kept, {made['drop']:,} dropped, {made['relabel']:,} relabelled"


def suspects_sentence(state: State) -> str:
    """Markdown: how many suspects there are and, once a review has begun, how many of them still wait."""
    counts = state.counts
    said = f"**{count(counts.suspects, 'suspect')}** among {counts.samples:,} training samples"
    return f"{said}, {counts.waiting:,} of them without a decision." if counts.by_person else f"{said}."


def truth_sentence(state: State) -> str:
    """How the suspects compare with the true labels; empty where those are not known."""
    if state.samples.true_labels is None:  # spares sorting all the samples
        return ""
    return LabelScores.of_cleaning(state).against_truth(state.options.cutoff)


def changed_by_model(state: State) -> int:
    """How many samples the model has dropped or relabelled, with no person's check."""
    return state.counts.by_model["drop"] + state.counts.by_model["relabel"]


def left_sentence(state: State) -> str:
    """What the cleaned copy holds, and how much of that no person has checked."""
    counts = state.counts
    made = counts.by_person + counts.by_model
    sentence = (
        f"The cleaned copy holds {counts.left:,} of the {counts.samples:,} training samples: "
        f"{made['drop']:,} dropped, {made['relabel']:,} relabelled."
    )
    if by_model := changed_by_model(state):
        sentence += f" The model made {by_model:,} of those changes, and no person has checked them."
    if added := state.classes["added"].sum():
        sentence += f" It also holds {count(added, 'new training sample')} that a person gave a class."
    if measured := state.sorted_samples["is_test"].sum():
        sentence += f" Its test folder has the {count(measured, 'photo')} labelled for measuring."
    return sentence


def own_photos_lines(
    final_model: Callable[[], Classifier], data: Dataset, photos: list[str], decisions: Mapping[str, Decision]
) -> list[str]:
    """The accuracy on those ``photos`` that a person has labelled. Without any, no model is trained."""
    labels = {photo: made.label for photo in photos if (made := decisions.get(photo)) and made.label}
    if not labels:
        return []
    predictions = predictions_of(final_model(), data, data.rows_of(labels))
    score = evaluate(predictions.predicted, np.array([*labels.values()]), predictions.classes)
    lines = [f"Accuracy of the final model on your own photos: {score.text('photo')}.", *score.notes]
    if others := len(photos) - len(labels):
        lines.append(f"Not scored: {count(others, 'photo')} that you dropped or have not labelled.")
    return lines


def copy_nouns(state: State) -> tuple[str, str]:
    """What to call one and several of ``state.undecided_copies``."""
    if state.counts.leaks:
        return "spare copy or leak", "spare copies and leaks"
    return "spare copy", "spare copies"


def last_step(steps: Sequence[Step]) -> str:
    """What an undo would take back, such as "drop 3" or "merge 'a', 'b'"."""
    last = [step for step in steps if step.key == steps[-1].key]
    actions = Counter(made.action for step in last for made in step.decisions.values())
    parts = [_class_change(step.renames) for step in last if step.renames]
    if len(actions) == 1:
        parts.append(f"{next(iter(actions))} {actions.total():,}")
    elif actions:
        parts.append(count(actions.total(), "decision"))
    return " and ".join(parts) or "the random check"


def _class_change(renames: Mapping[str, str]) -> str:
    if set(renames.values()) == {NO_CLASS}:
        return f"drop the class {some(renames, 1)}"
    return f"{some(renames, 2)} → {some(dict.fromkeys(renames.values()), 1)}"
