"""Algorithm 1 one cutting plane at a time: where it starts, and what each plane does."""

import numpy as np

from wsdg.data.dataset import Dataset
from wsdg.data.synthetic import Scene
from wsdg.solvers.planes.cutting_planes import Step, margins
from wsdg.support.arrays import Array
from wsdg.training.splits import wrong_rows
from wsdg.views.playground import Trained

# Off-topic points fool the plain SVM that chooses the first plane, so the later planes have work to do.
SCENE = Scene(noise=0.4, noise_kind="between")
ETA = 0.4
_BAGS_SHOWN = 6


def steps_of(trained: Trained) -> list[Step]:
    """The solution after each plane."""
    assert trained.model.steps_ is not None
    return trained.model.steps_


def narration(trained: Trained, step: int) -> tuple[str, str]:
    """A heading with the accuracy after plane ``step``, counted from 0, and what that plane has done."""
    steps = steps_of(trained)
    heading = (
        f"Plane {step + 1} of {len(steps)}: test accuracy {trained.accuracies[step]:.1%}, tuned SVM "
        f"{trained.svm_accuracy:.1%}."
    )
    now, before, wrong = steps[step], steps[step - 1], wrong_rows(trained.data.train)
    dropped = ~now.plane
    if not dropped.any():
        return heading, "Every bag keeps all its samples, so there is nothing to choose. Lower η."
    drops = f"drops {dropped.sum():,} of the {len(dropped):,} samples"
    if wrong.any():
        drops += f", {(dropped & wrong).sum():,} of them wrong"
    if step == 0:
        text = f"It keeps the samples that a plain SVM scores highest in each bag, and {drops}."
    else:
        text = (
            f"It {drops}, and differs from the last plane on {(now.plane != before.plane).sum():,}. Its "
            f"weight is {now.plane_weights[-1]:.2f}, and the objective goes from {before.objective:.4g} to "
            f"{now.objective:.4g}."
        )
    if step < len(steps) - 1:
        return heading, text
    if trained.model.converged_:
        return heading, f"{text} Another plane would gain too little, so it stops."
    return heading, f"{text} This view stops here, before the objective has settled."


def mistakes(trained: Trained, step: int) -> Dataset:
    """The test samples that are still classified wrongly after this plane."""
    test = trained.data.test
    return test.take(
        trained.model.classes_[trained.scores(test.features, step).argmax(axis=1)] != test.labels
    )


def class_stages(trained: Trained, label: str) -> tuple[Array, Array]:
    """A class's training rows, and after each plane the scores of the best other class and of their own.

    That shows the boundary in any dimension. The scores have the shape (n_planes, n_rows, 2).
    """
    train = trained.data.train
    rows, code = np.flatnonzero(train.labels == label), train.classes.index(label)
    stages = [
        np.column_stack([scores[:, code] - margins(scores, np.full(len(rows), code)), scores[:, code]])
        for scores in trained.model.staged_class_scores(train.features[rows])
    ]
    return rows, np.array(stages)


def contested_bags(trained: Trained, label: str | None) -> list[int]:
    """The few bags, of one class or of any, on which the planes disagree most."""
    doubt = trained.model.planes_.var(axis=0)
    own = [at for at, rows in enumerate(trained.bags) if label in (None, trained.data.train.labels[rows[0]])]
    return sorted(sorted(own, key=lambda at: -doubt[trained.bags[at]].mean())[:_BAGS_SHOWN])
