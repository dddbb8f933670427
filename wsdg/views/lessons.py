"""The small experiment behind each lesson of the Learn page. Its arguments are the lesson's controls."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.neighbors import NearestCentroid

from wsdg.arrays import Array, groups
from wsdg.baselines.svm import SVM
from wsdg.data.synthetic import Scene, make_scene
from wsdg.domains.blocks import Blocks, find_blocks
from wsdg.domains.discovery import discover_domains
from wsdg.domains.smmd import hard_weights, smmd, unit_columns
from wsdg.models.lre import LRESVM
from wsdg.models.wsdg_pi import WSDGPI
from wsdg.views.playground import Knobs, Match, match, match_scene, wrong_rows

QUIRK_DIMENSIONS = 200


@dataclass(frozen=True, eq=False)
class BagsOutcome:
    """The shares of points and of bag means that lie nearest the true centre of their label's class."""

    match: Match
    means: Array
    mean_labels: Array
    right_points: float
    right_means: float


@dataclass(frozen=True, eq=False)
class DomainsOutcome:
    """WSDG on the discovered domains, their SMMD and a random split's, and the accuracy with one domain."""

    match: Match
    smmd: float
    random_smmd: float
    single_accuracy: float


@dataclass(frozen=True, eq=False)
class OutliersOutcome:
    """The domain weights and SMMD under each weighting of the samples, and the outliers' mean htilde."""

    match: Match
    weights: dict[str, Array]
    smmd: dict[str, float]
    outlier_confidence: float


@dataclass(frozen=True, eq=False)
class TextOutcome:
    """WSDG-PI, and in ``match`` the same learner without text."""

    match: Match
    taught: WSDGPI
    accuracy: float


@dataclass(frozen=True, eq=False)
class RankOutcome:
    """One class's G; ``explained`` is its share of squared singular values in the first few, one a domain."""

    G: Array
    blocks: Blocks
    singular_values: Array
    explained: float
    accuracy: float
    plain_accuracy: float
    svm_accuracy: float


def bags_experiment(noise: float, bag_size: int, spread: str, seed: int) -> BagsOutcome:
    """Do the means of bags land in the right class more often than single points?"""
    scene = Scene("triangle", 1, shift=1.0, noise=noise, spread=spread, bag_size=bag_size, seed=seed)
    played = match_scene(scene, Knobs(1, eta=1 - noise, seed=seed))
    train, bags = played.data.train, groups(played.model.bags_)
    means = np.array([train.features[rows].mean(axis=0) for rows in bags])
    labels = train.labels[[rows[0] for rows in bags]]
    truth = NearestCentroid().fit(train.features, train.true_labels)
    return BagsOutcome(
        played, means, labels, truth.score(train.features, train.labels), truth.score(means, labels)
    )


def _match_on_mmd(scene: Scene, knobs: Knobs) -> Match:
    """The paper's discovery, held to domains of equal size so that a few far points cannot carry one."""
    data = make_scene(scene)
    X, y = data.train.features, data.train.labels
    domains = discover_domains(X, y, knobs.n_domains, normalize=False, cap=1, random_state=knobs.seed)
    return match(data, knobs, weights=domains.weights)


def domains_experiment(gap: float, n_domains: int, seed: int) -> DomainsOutcome:
    """Does maximising SMMD find two planted domains, and does knowing them help in a third?"""
    knobs = Knobs(n_domains, eta=1.0, seed=seed)
    played = _match_on_mmd(Scene(gap=gap, noise=0.0, seed=seed), knobs)
    X = played.data.train.features
    shuffled = hard_weights(np.random.default_rng(seed).permutation(len(X)) % n_domains, n_domains)
    return DomainsOutcome(
        played,
        smmd(X, played.model.domain_weights_, normalize=False),
        smmd(X, shuffled, normalize=False),
        match(played.data, replace(knobs, n_domains=1)).accuracies[-1],
    )


def outliers_experiment(noise: float, noise_kind: str, C2: float, seed: int) -> OutliersOutcome:
    """What does down-weighting the outliers do to SMMD, by WSDG's htilde and by the truth?"""
    scene = Scene(noise=noise, noise_kind=noise_kind, seed=seed)
    played = _match_on_mmd(scene, Knobs(eta=1 - noise, C2=C2, seed=seed))
    train, model = played.data.train, played.model
    wrong = wrong_rows(train)
    kept = {"all": np.ones(len(train)), "wsdg": model.confidence_, "clean": ~wrong}
    weights = {name: unit_columns(model.domain_weights_ * h[:, None]) for name, h in kept.items()}
    values = {name: smmd(train.features, B, normalize=False) for name, B in weights.items()}
    return OutliersOutcome(played, weights, values, float(model.confidence_[wrong].mean()))


def text_experiment(honest_text: float, C3: float, seed: int) -> TextOutcome:
    """Can text excuse whole bags of wrong pictures? No sample is dropped, so that only the text differs."""
    scene = Scene("triangle", shift=1.0, noise=0.35, spread="whole bags", honest_text=honest_text, seed=seed)
    played = match_scene(scene, Knobs(eta=1.0, seed=seed))
    train, test = played.data.train, played.data.test
    taught = WSDGPI(**played.model.get_params(), C3=C3, lam=0.3)
    taught.fit(train.features, train.labels, train.bags, privileged=train.texts)
    return TextOutcome(played, taught, taught.score(test.features, test.labels))


def rank_experiment(n_domains: int, quirks: float, seed: int) -> RankOutcome:
    """How few directions explain G? ``quirks`` is the length of a random part that no two samples share."""
    data = make_scene(Scene(n_domains=n_domains, gap=0.6 * n_domains, shift=0.5, noise=0.0, seed=seed))
    own = np.random.default_rng(seed).normal(size=(len(data), QUIRK_DIMENSIONS)) / QUIRK_DIMENSIONS**0.5
    data = replace(data, features=np.hstack([data.features, quirks * own]))
    plain, model = (
        LRESVM(lambda1=lambda1, normalize=False).fit(data.train.features, data.train.labels)
        for lambda1 in (0.0, 10.0)
    )
    svm = SVM(normalize=False).fit(data.train.features, data.train.labels)
    G = model.likelihoods_[-1]
    values = np.linalg.svd(G, compute_uv=False)
    explained = float((values[:n_domains] ** 2).sum() / (values**2).sum())
    scores = (fitted.score(data.test.features, data.test.labels) for fitted in (model, plain, svm))
    return RankOutcome(G, find_blocks(G), values, explained, *scores)
