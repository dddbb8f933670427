"""What each lesson says must be what its experiment shows, where the method helps and where it does not."""

import numpy as np
import pytest

from wsdg.data.synthetic import Scene, make_scene
from wsdg.views import lessons
from wsdg.views.playground import Knobs, match_scene, wrong_rows

seeds = pytest.mark.parametrize("seed", [0, 1])


@pytest.mark.parametrize("spread", ["evenly", "at random", "whole bags"])
def test_a_scene_has_the_noise_that_was_asked_for(spread):
    data = make_scene(Scene(noise=0.25, spread=spread))
    assert wrong_rows(data.train).mean() == 0.25
    assert not wrong_rows(data.test).any()


@seeds
def test_the_playground_opens_on_a_case_that_wsdg_wins(seed):
    played = match_scene(Scene(seed=seed), Knobs(seed=seed))
    wrong, confidence = wrong_rows(played.data.train), played.model.confidence_
    assert played.accuracies[-1] > played.svm_accuracy + 0.2
    assert confidence[wrong].mean() < 0.4 < 0.85 < confidence[~wrong].mean()
    last = played.scores(played.data.test.features, len(played.accuracies) - 1)
    assert np.allclose(last, played.model.class_scores(played.data.test.features))


@seeds
def test_bag_means_are_right_unless_whole_bags_are_wrong(seed):
    mixed, single, whole = (
        lessons.bags_experiment(0.4, size, spread, seed)
        for size, spread in ((5, "evenly"), (1, "evenly"), (5, "whole bags"))
    )
    assert mixed.right_points < 0.65 < 0.9 < mixed.right_means
    assert single.right_means == single.right_points
    assert whole.right_means < 0.65


@seeds
def test_domains_help_only_where_there_are_some(seed):
    two, one = (lessons.domains_experiment(gap, 2, seed) for gap in (1.0, 0.0))
    assert two.match.accuracies[-1] > two.single_accuracy + 0.2
    assert one.smmd > one.random_smmd
    assert one.match.accuracies[-1] == pytest.approx(one.single_accuracy, abs=0.03)


@seeds
def test_dropping_outliers_raises_smmd_unless_they_lie_far_out(seed):
    amid, far = (lessons.outliers_experiment(0.2, kind, 1.0, seed) for kind in ("between", "far away"))
    assert amid.smmd["wsdg"] > 1.2 * amid.smmd["all"]
    assert far.smmd["clean"] < far.smmd["all"]
    assert amid.outlier_confidence < 0.3 < 0.6 < far.outlier_confidence


@seeds
def test_text_teaches_only_if_it_tells_the_truth(seed):
    honest, random = (lessons.text_experiment(share, 0.5, seed) for share in (1.0, 0.0))
    assert honest.accuracy > honest.match.accuracies[-1] + 0.1
    assert random.accuracy == pytest.approx(random.match.accuracies[-1], abs=0.05)


@seeds
def test_domains_are_blocks_until_quirks_drown_them(seed):
    plain, quirky = (lessons.rank_experiment(3, quirks, seed) for quirks in (0.0, 8.0))
    assert plain.blocks.sizes == [20, 20, 20]
    assert quirky.explained < 0.9 < 0.99 < plain.explained
