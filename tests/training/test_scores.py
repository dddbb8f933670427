import numpy as np
import pytest

from wsdg.training.scores import paired_difference


def pair(both, only_a, only_b, neither):
    counts = [both, only_a, only_b, neither]
    return np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)


def test_one_picture_is_a_tie_and_many_are_a_win():
    close, clear = paired_difference(*pair(119, 0, 1, 5)), paired_difference(*pair(90, 2, 20, 13))
    assert close.points == pytest.approx(-0.8) and close.is_tie
    assert close.sentence("WSDG", "the SVM").startswith("A tie")
    assert (
        clear.sentence("WSDG", "the SVM") == "The SVM beats WSDG by 14.4 points (95% interval 7.2 to 21.2)."
    )
    assert paired_difference(*pair(10, 0, 0, 0)).is_tie


@pytest.mark.parametrize(("n", "only_a", "only_b"), [(40, 0.05, 0.05), (130, 0.1, 0.02), (1000, 0.01, 0.03)])
def test_the_interval_holds_the_true_gain_about_19_times_in_20(n, only_a, only_b):
    draws = np.random.default_rng(0).multinomial(n, [0.8, only_a, only_b, 0.2 - only_a - only_b], 1000)
    found = [paired_difference(*pair(*counts)) for counts in draws]
    assert 0.93 < np.mean([one.low <= 100 * (only_a - only_b) <= one.high for one in found]) < 0.99
