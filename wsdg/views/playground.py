"""WSDG, with every cutting plane kept, beside the tuned SVM: on 2-D points or on real features."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

from wsdg.baselines.svm import SVM
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.data.feature_scales import comparable_rows
from wsdg.data.synthetic import TEST_PER_CLASS, TRAINING_PER_CLASS, Scene, make_scene
from wsdg.models.base import Classifier
from wsdg.models.wsdg import WSDG
from wsdg.solvers.planes.cutting_planes import margins
from wsdg.support.arrays import Array, groups
from wsdg.support.errors import SettingsError
from wsdg.training.evaluation import Evaluation, evaluate
from wsdg.training.scores import Difference, paired_difference
from wsdg.training.splits import with_holdout
from wsdg.views.domains import class_sample

# Few enough planes to step through in a lecture, and a tolerance at which a slider answers at once.
# Scaling the rows would put points of the plane on a circle.
SETTINGS = WSDG(normalize=False, discovery="auto", max_planes=12, tol=3e-3)
PLANE_RADIUS = 1.5
_GRID = 70


@dataclass(frozen=True, eq=False)
class Trained:
    """Both classifiers, with their accuracy on ``data.test``: WSDG's after each cutting plane."""

    data: Dataset
    model: WSDG
    accuracies: list[float]

    @cached_property
    def svm(self) -> SVM:
        """The tuned SVM, on the same training rows."""
        train = self.data.train
        return SVM(C=None, normalize=self.model.normalize).fit(train.features, train.labels)

    @cached_property
    def svm_accuracy(self) -> float:
        return self.accuracy(self.svm).share

    def accuracy(self, model: Classifier) -> Evaluation:
        """A model's accuracy on the test samples."""
        test = self.data.test
        return evaluate(model.predict(test.features), test.labels, self.data.train.classes)

    def scores(self, X: Array, step: int) -> Array:
        """WSDG's class scores once plane ``step``, counted from 0, was added."""
        return next(islice(self.model.staged_class_scores(X), step, None))

    def is_right(self, model: Classifier) -> Array:
        """Which test samples a model gets right."""
        return model.predict(self.data.test.features) == self.data.test.labels

    @cached_property
    def gain(self) -> Difference:
        """WSDG's accuracy less the tuned SVM's."""
        return paired_difference(self.is_right(self.model), self.is_right(self.svm))

    @cached_property
    def bags(self) -> list[Array]:
        """The training rows of each bag."""
        return groups(self.model.bags_)

    def bag_of(self, sample: str) -> int:
        """The position in ``bags`` of the bag that holds a training sample."""
        return int(self.model.bags_[self.data.train.ids == sample][0])


@dataclass(frozen=True, eq=False)
class Regions:
    """On a grid of ``xs`` by ``ys``, each class's lead over the best other class: positive where it wins."""

    xs: Array
    ys: Array
    leads: dict[str, Array]


def find_regions(data: Dataset, scores: Callable[[Array], Array]) -> Regions:
    """A classifier's regions. They reach well beyond the data, as equal scales widen one axis of a plot."""
    low, high = data.features.min(axis=0), data.features.max(axis=0)
    reach = 1.3 * ((high - low).max() + 0.4)
    xs, ys = (np.linspace(middle - reach, middle + reach, _GRID) for middle in (low + high) / 2)
    values = scores(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    leads = {
        name: margins(values, np.full(len(values), code)).reshape(_GRID, _GRID).astype(np.float32)
        for code, name in enumerate(data.train.classes)
    }
    return Regions(xs, ys, leads)


def domain_regions(trained: Trained) -> list[Regions]:
    """The regions of each domain's own classifier."""

    def scores(domain: int, X: Array) -> Array:
        return trained.model.domain_scores(X)[:, :, domain]

    count = trained.model.domain_weights_.shape[1]
    return [find_regions(trained.data, partial(scores, domain)) for domain in range(count)]


def train_wsdg(data: Dataset, settings: WSDG, weights: Array | None = None) -> Trained:
    """Train a copy of ``settings``. A class with fewer samples than domains lowers their number."""
    train, test = data.train, data.test
    smallest = int(np.unique(train.labels, return_counts=True)[1].min())
    model = replace(settings, n_domains=min(settings.n_domains, smallest))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the page says so itself
        model.fit(train.features, train.labels, train.bags, domain_weights=weights, keep_steps=True)
    accuracies = [
        evaluate(model.classes_[scores.argmax(axis=1)], test.labels, train.classes).share
        for scores in model.staged_class_scores(test.features)
    ]
    return Trained(data, model, accuracies)


def train_on_scene(scene: Scene, settings: WSDG) -> Trained:
    """Train on made-up points."""
    return train_wsdg(make_scene(scene), settings)


def train_on_samples(dataset: Dataset, settings: WSDG) -> Trained:
    """Train on the data's own features; of a large data set, on a sample of each class."""
    split = with_holdout(dataset)
    sides = (
        np.flatnonzero(side & (split.labels != NO_LABEL)) for side in (~split.test_mask, split.test_mask)
    )
    rows = np.concatenate([side[class_sample(split.labels[side])] for side in sides])
    return train_wsdg(_features_only(split).take(rows), replace(settings, normalize=True))


def train_on_flattened(dataset: Dataset, classes: Sequence[str], settings: WSDG) -> Trained:
    """Train on the first samples of a few classes, reduced to two dimensions by PCA."""
    split = with_holdout(dataset)
    limits = ((~split.test_mask, TRAINING_PER_CLASS), (split.test_mask, TEST_PER_CLASS))
    rows = [np.flatnonzero(side & (split.labels == name))[:most] for side, most in limits for name in classes]
    data = _features_only(split).take(np.concatenate(rows))
    if not data.test_mask.any():
        raise SettingsError("None of these classes has a test sample. Choose other classes.")
    X = np.asarray(data.features, dtype=np.float64)
    X = comparable_rows(X) if X.shape[1] > 2 else np.pad(X, ((0, 0), (0, 2 - X.shape[1])))
    with np.errstate(invalid="ignore"):  # identical rows have no variance to share out
        points = PCA(2, random_state=settings.random_state).fit(X[~data.test_mask]).transform(X)
    radius = np.sqrt(2 * (points[~data.test_mask] ** 2).mean())
    return train_wsdg(replace(data, features=points * PLANE_RADIUS / (radius or 1)), settings)


def _features_only(dataset: Dataset) -> Dataset:
    return replace(dataset, kernel=None, descriptors=None, codebook=None)
