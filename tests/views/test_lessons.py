"""Each claim of the Learn page must hold on the default seed and on eleven others."""

import re
from dataclasses import replace
from functools import cache
from operator import gt

import numpy as np
import pytest

from wsdg.data.synthetic import Scene, make_scene
from wsdg.training.splits import wrong_rows
from wsdg.views import algorithm_steps as walk
from wsdg.views import lessons
from wsdg.views.playground import SETTINGS, domain_regions, find_regions, train_on_scene

SEEDS = range(12)
bags, domains, outliers, text, rank = (
    cache(getattr(lessons, f"{name}_experiment")) for name in ("bags", "domains", "outliers", "text", "rank")
)
opening = cache(lambda seed: train_on_scene(Scene(seed=seed), replace(SETTINGS, random_state=seed)))
walked = cache(
    lambda seed: train_on_scene(
        replace(walk.SCENE, seed=seed), replace(SETTINGS, eta=walk.ETA, random_state=seed)
    )
)


def taught(honest, C3, seed):
    found = text(honest, C3, seed)
    return found.trained.is_right(found.with_text).mean()


def most_wrong(trained):
    return max(wrong_rows(trained.data.train)[rows].mean() for rows in trained.bags)


def apart(noise, seed):
    return np.linalg.norm(np.subtract(*outliers(noise, "between", 1.0, seed).means))


def kept(kind, C2, seed):
    trained = outliers(0.2, kind, C2, seed).trained
    return trained.model.confidence_[wrong_rows(trained.data.train)].mean()


CLAIMS = {
    "the playground opens on a win": lambda s: opening(s).gain.low > 10,
    "and drops the wrong labels": lambda s: (
        opening(s).model.confidence_[wrong_rows(opening(s).data.train)].mean() < 0.4
    ),
    "the walk has steps": lambda s: len(walked(s).accuracies) >= 5,
    "which mend the first plane": lambda s: walked(s).accuracies[-1] > walked(s).accuracies[0] + 0.08,
    "bag means win": lambda s: bags(0.4, 5, "evenly", s).answer == "more",
    "bags of one tie": lambda s: bags(0.4, 1, "evenly", s).answer == "same",
    "random noise takes some bags": lambda s: most_wrong(bags(0.4, 5, "at random", s).trained) > 0.5,
    "whole wrong bags tie": lambda s: bags(0.4, 5, "whole bags", s).answer == "same",
    "two domains win": lambda s: domains(1.0, 2, s).answer == "more",
    "one style ties": lambda s: domains(0.0, 2, s).answer == "same",
    "yet its split beats a random one": lambda s: gt(
        *map(float, re.findall(r"\d\.\d\d", domains(0.0, 2, s).sentence))
    ),
    "SMMD rises without outliers": lambda s: outliers(0.2, "between", 1.0, s).answer == "more",
    "more outliers bring the means together": lambda s: apart(0.4, s) < apart(0.2, s),
    "the reward drops outliers": lambda s: kept("between", 1.0, s) < min(0.5, kept("between", 0.0, s) - 0.1),
    "far outliers raise SMMD": lambda s: outliers(0.2, "far away", 1.0, s).answer == "less",
    "and the reward protects them": lambda s: kept("far away", 1.0, s) > max(0.5, kept("far away", 0.0, s)),
    "text wins": lambda s: text(1.0, 0.01, s).answer == "more",
    "costly slack helps less": lambda s: taught(1.0, 1.0, s) < taught(1.0, 0.01, s),
    "text that says nothing does not win": lambda s: text(0.0, 0.01, s).answer != "more",
    "the rank counts the domains": lambda s: all(rank(n, 0.0, s).answer == "same" for n in (1, 2, 3, 4)),
    "three domains are three blocks": lambda s: rank(3, 0.0, s).blocks.sizes == [20, 20, 20],
    "noise raises the rank": lambda s: int(rank(3, 8.0, s).figures["Large singular values"]) > 20,
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claim_holds_on_every_seed(claim):
    assert [seed for seed in SEEDS if not CLAIMS[claim](seed)] == []


def test_a_sentence_follows_its_figures():
    win, tie = (text(honest, 0.01, SEEDS[1]) for honest in (1.0, 0.0))
    taught, plain, _ = (float(figure[:-1]) for figure in win.figures.values())
    assert win.sentence.startswith(f"WSDG-PI beats WSDG by {taught - plain:.1f} points")
    assert tie.sentence.startswith("A tie")


def test_the_regions_are_the_models_answers():
    trained = opening(SEEDS[0])
    regions = find_regions(trained.data, trained.model.class_scores)
    grid = np.stack(np.meshgrid(regions.xs, regions.ys), axis=-1).reshape(-1, 2)
    assert ((regions.leads["cat"].ravel() > 0) == (trained.model.predict(grid) == "cat")).all()
    first, second = (own.leads["cat"] > 0 for own in domain_regions(trained))
    assert (first != second).mean() > 0.1
    assert len(walk.mistakes(trained, 0)) == round(len(trained.data.test) * (1 - trained.accuracies[0]))


@pytest.mark.parametrize("spread", ["evenly", "at random", "whole bags"])
def test_a_scene_has_the_noise_that_was_asked_for(spread):
    data = make_scene(Scene(noise=0.25, spread=spread))
    assert wrong_rows(data.train).mean() == 0.25
    assert not wrong_rows(data.test).any()
