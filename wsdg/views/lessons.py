"""The small experiment behind each lesson of the Learn page. Its arguments are the lesson's controls."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.neighbors import NearestCentroid

from wsdg.data.dataset import Dataset
from wsdg.data.synthetic import Scene, make_scene
from wsdg.domains.blocks import Blocks, find_blocks
from wsdg.domains.discovery import discover_domains
from wsdg.domains.smmd import hard_weights, smmd, unit_columns
from wsdg.models.lre import LRESVM
from wsdg.models.wsdg import WSDG
from wsdg.models.wsdg_pi import WSDGPI
from wsdg.support.arrays import Array
from wsdg.training.scores import paired_difference
from wsdg.training.splits import wrong_rows
from wsdg.views.likelihood import main_directions
from wsdg.views.playground import SETTINGS, Trained, train_wsdg

Answer = Literal["more", "same", "less"]
NOISE_DIMENSIONS = 200


@dataclass(frozen=True, eq=False)
class Finding:
    """The ``answer`` to a lesson's question, the ``sentence`` that says why, and the figures behind it.

    Each lesson's subclass adds what its charts show.
    """

    answer: Answer
    sentence: str
    figures: dict[str, str]


@dataclass(frozen=True, eq=False)
class BagsOutcome(Finding):
    """Each bag's mean, with its label."""

    trained: Trained
    means: Array
    mean_labels: Array


@dataclass(frozen=True, eq=False)
class DomainsOutcome(Finding):
    """WSDG on the discovered domains, and WSDG with a ``single`` domain."""

    trained: Trained
    single: WSDG


@dataclass(frozen=True, eq=False)
class OutliersOutcome(Finding):
    """The domains' means of all samples, and weighted by htilde."""

    trained: Trained
    means: Array
    weighted_means: Array


@dataclass(frozen=True, eq=False)
class TextOutcome(Finding):
    """WSDG-PI, and in ``trained`` the same learner without text."""

    trained: Trained
    with_text: WSDGPI


@dataclass(frozen=True, eq=False)
class RankOutcome(Finding):
    """One class's ``points``, their ``domains`` numbered from 0, and their likelihood matrix."""

    points: Dataset
    domains: Array
    G: Array
    blocks: Blocks
    singular_values: Array


def _answer(low: float, high: float) -> Answer:
    """A difference whose interval holds zero is a tie."""
    return "more" if low > 0 else "less" if high < 0 else "same"


def _compare(first: str, first_right: Array, second: str, second_right: Array) -> tuple[Answer, str]:
    """Whether the first is right more often than the second, and a sentence that says so."""
    gain = paired_difference(first_right, second_right)
    return _answer(gain.low, gain.high), gain.sentence(first, second)


def _train(scene: Scene, **settings: Any) -> Trained:
    """Train on the paper's domains, held to equal sizes so that a few far points cannot make up one."""
    data, model = make_scene(scene), replace(SETTINGS, random_state=scene.seed, **settings)
    X, y = data.train.features, data.train.labels
    domains = discover_domains(X, y, model.n_domains, normalize=False, cap=1, random_state=scene.seed)
    return train_wsdg(data, model, domains.weights)


def bags_experiment(noise: float, bag_size: int, spread: str, seed: int) -> BagsOutcome:
    """Do the means of bags land in the right class more often than single points?"""
    scene = Scene("triangle", 1, shift=1.0, noise=noise, spread=spread, bag_size=bag_size, seed=seed)
    trained = _train(scene, n_domains=1, eta=1 - noise)
    train = trained.data.train
    means = np.array([train.features[rows].mean(axis=0) for rows in trained.bags])
    labels = train.labels[[rows[0] for rows in trained.bags]]
    truth = NearestCentroid().fit(train.features, train.true_labels)
    is_right, right_means = truth.predict(train.features) == train.labels, truth.predict(means) == labels
    right_points = np.array([is_right[rows].mean() for rows in trained.bags])
    figures = {
        "Bag means in the right class": f"{right_means.mean():.0%}",
        "Points in the right class": f"{right_points.mean():.0%}",
    }
    answer, sentence = _compare("a bag's mean", right_means, "a single point", right_points)
    return BagsOutcome(answer, sentence, figures, trained, means, labels)


def domains_experiment(gap: float, n_domains: int, seed: int) -> DomainsOutcome:
    """Is a classifier for each discovered domain better, in an unseen one, than one for all?"""
    scene = Scene(gap=gap, noise=0.0, seed=seed)
    trained, single = _train(scene, n_domains=n_domains, eta=1.0), _train(scene, n_domains=1, eta=1.0).model
    X, several, one = trained.data.train.features, trained.is_right(trained.model), trained.is_right(single)
    shuffled = hard_weights(np.random.default_rng(seed).permutation(len(X)) % n_domains, n_domains)
    found, random = (smmd(X, B, normalize=False) for B in (trained.model.domain_weights_, shuffled))
    figures = {
        "One for each domain": f"{several.mean():.1%}",
        "One for all": f"{one.mean():.1%}",
        "Tuned SVM": f"{trained.svm_accuracy:.1%}",
    }
    answer, sentence = _compare("a classifier for each domain", several, "one for all", one)
    sentence += f" The domains' SMMD is {found:.2f}, and that of a random split {random:.2f}."
    return DomainsOutcome(answer, sentence, figures, trained, single)


def outliers_experiment(noise: float, noise_kind: str, C2: float, seed: int) -> OutliersOutcome:
    """Does SMMD rise when the outliers are taken out? Its interval comes from the bootstrap."""
    trained = _train(Scene(noise=noise, noise_kind=noise_kind, seed=seed), eta=1 - noise, C2=C2)
    X, model, wrong = trained.data.train.features, trained.model, wrong_rows(trained.data.train)

    def weights(h: Array) -> Array:
        return unit_columns(model.domain_weights_ * h[:, None])

    def distinctness(h: Array) -> float:
        return smmd(X, weights(h), normalize=False)

    everything, htilde = np.ones(len(X)), model.confidence_
    draws = np.random.default_rng(seed).multinomial(len(X), everything / len(X), size=200)
    low, high = np.quantile([distinctness(h * ~wrong) - distinctness(h) for h in draws], [0.025, 0.975])
    answer, kept = _answer(low, high), htilde[wrong].mean()
    moves = {"more": "rises", "same": "shows no clear change", "less": "falls"}[answer]
    sentence = (
        f"Without the outliers SMMD {moves}: {distinctness(~wrong) - distinctness(everything):+.1f} (95% "
        f"interval {low:+.1f} to {high:+.1f}). WSDG is not told which they are. It "
        f"{'drops' if kept < 0.5 else 'keeps'} more than half of their weight: their mean h̃ is {kept:.2f}."
    )
    shown = {"SMMD of all points": everything, "Without the outliers": ~wrong, "Weighted by h̃": htilde}
    figures = {title: f"{distinctness(h):.1f}" for title, h in shown.items()}
    return OutliersOutcome(
        answer, sentence, figures, trained, weights(everything).T @ X, weights(htilde).T @ X
    )


def text_experiment(honest_text: float, C3: float, seed: int) -> TextOutcome:
    """Can text make up for two bags of diggers among the cats? None is dropped, so only the text differs.

    The good bags' text is the same in both classes. Text that named the class would give them all slack.
    """
    noise: dict[str, Any] = {"noise": 1 / 6, "noise_kind": "second meaning", "spread": "whole bags"}
    scene = Scene("pair", 1, shift=1.2, honest_text=honest_text, seed=seed, **noise)
    trained = _train(scene, n_domains=1, eta=1.0)
    train, model = trained.data.train, WSDGPI(**trained.model.get_params(), C3=C3, lam=0.03)
    model.fit(train.features, train.labels, train.bags, privileged=train.texts)
    with_text, plain = trained.is_right(model), trained.is_right(trained.model)
    figures = {
        "WSDG-PI, with text": f"{with_text.mean():.1%}",
        "WSDG, without": f"{plain.mean():.1%}",
        "Tuned SVM": f"{trained.svm_accuracy:.1%}",
    }
    return TextOutcome(*_compare("WSDG-PI", with_text, "WSDG", plain), figures, trained, model)


def rank_experiment(n_domains: int, own_noise: float, seed: int) -> RankOutcome:
    """How few directions explain G? ``own_noise`` is the length of each sample's own random part."""
    train = make_scene(Scene(n_domains=n_domains, gap=0.6 * n_domains, noise=0.0, seed=seed)).train
    own = np.random.default_rng(seed).normal(size=(len(train), NOISE_DIMENSIONS)) / NOISE_DIMENSIONS**0.5
    model = LRESVM(normalize=False).fit(np.hstack([train.features, own_noise * own]), train.labels)
    G, points = model.likelihoods_[-1], train.take(model.exemplars_[-1])
    values = np.linalg.svd(G, compute_uv=False)
    rank = main_directions(values, 0.99)
    answer = _answer(rank - n_domains, rank - n_domains)
    against = {"more": "more than the", "same": "one for each of the", "less": "fewer than the"}[answer]
    sentence = f"It takes {rank} of the {len(G)} singular values to make up 99% of G: {against} domains."
    figures = {"Large singular values": str(rank), "Domains": str(n_domains)}
    assert points.domains is not None
    domains = np.unique(points.domains, return_inverse=True)[1]
    return RankOutcome(answer, sentence, figures, points, domains, G, find_blocks(G), values)
