"""A run's bags and predictions as strips of pictures, for Overview and for a cell of the map."""

from collections.abc import Mapping, Sequence

import numpy as np

from wsdg.cleaning.options import CUTOFF
from wsdg.data.dataset import OFF_TOPIC, Dataset
from wsdg.figures.style import DROPPED, KEPT
from wsdg.support.arrays import Array
from wsdg.support.wording import count
from wsdg.training.splits import wrong_rows
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.session import state
from wsdg.views.run_examples import RunExamples

SIZE = 96


def bags(samples: Dataset, confidence: Array, shown: Sequence[Array], *, key: str) -> None:
    """A strip for the rows of each bag, with each sample's htilde and what a wrong one really shows."""
    is_wrong, truth = wrong_rows(samples), samples.true_labels

    def caption(row: int) -> str:
        said = f"h̃ {confidence[row]:.2f}"
        if truth is None or not is_wrong[row]:
            return said
        return f"{said}\noff-topic" if truth[row] == OFF_TOPIC else f"{said}\nis {truth[row]}"

    rows = [
        Strip(
            samples.ids[bag],
            [caption(row) for row in bag],
            np.where(confidence[bag] < CUTOFF, DROPPED, KEPT),
            f"A bag labelled “{samples.labels[bag[0]]}”",
            "" if truth is None else count(int(is_wrong[bag].sum()), "wrong label"),
        )
        for bag in shown
    ]
    strips(state.dataset(), rows, key=key, size=SIZE, shows_reasons=False)


def predictions(
    examples: RunExamples, shown: Mapping[str, tuple[Array, str]], *, key: str, with_earlier: bool = False
) -> None:
    """For each title, a strip of these test rows in this colour, each with the model's prediction."""
    test, predicted = examples.run.dataset.test, examples.run.predictions

    def caption(row: int) -> str:
        return f"{examples.earlier[row]}\n→ {predicted[row]}" if with_earlier else f"→ {predicted[row]}"

    rows = [
        Strip(test.ids[some], [caption(row) for row in some], colour, f"{title}: {len(some):,}")
        for title, (some, colour) in shown.items()
    ]
    strips(state.dataset(), rows, key=key, layout="single", size=SIZE)
