"""WSDG modern: the paper's WSDG at its limit, and what its additions are for."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.estimator_checks import run_estimator_checks
from tests.planted import planted
from wsdg import WSDG, WSDGError, load_demo, load_model, make_method, save_model
from wsdg.domains import space
from wsdg.models.wsdg_modern import ModernWSDG
from wsdg.training.runs import train

DATA = planted()


def test_estimator_checks():
    run_estimator_checks(ModernWSDG(n_cuts=2))


def test_one_cut_at_a_fixed_quota_is_the_papers_wsdg():
    paper = WSDG(tol=1e-3).fit(DATA.X, DATA.y)
    same = ModernWSDG(n_cuts=1, own_quota=False, **paper.get_params()).fit(DATA.X, DATA.y)
    np.testing.assert_allclose(same.confidence_, paper.confidence_)
    np.testing.assert_allclose(same.class_scores(DATA.X_test), paper.class_scores(DATA.X_test))


@pytest.mark.parametrize("few", [True, False])
def test_a_clean_bag_drops_nothing_and_a_dirty_one_most(few, monkeypatch):
    if not few:
        monkeypatch.setattr(space, "MAX_MATRIX_SAMPLES", 100)
    order = np.argsort(DATA.wrong, kind="stable")  # the wrong labels fill bags of their own
    X, y, wrong = DATA.X[order], DATA.y[order], DATA.wrong[order]
    modern, paper = make_method("wsdg-modern").fit(X, y), WSDG().fit(X, y)
    assert modern.confidence_[~wrong].mean() > 0.95 and modern.confidence_[wrong].mean() < 0.3
    assert paper.confidence_[~wrong].mean() < 0.85 and paper.confidence_[wrong].mean() > 0.6


@pytest.mark.parametrize("bag_size", [5, 20])
@pytest.mark.parametrize("seed", range(3))
def test_every_plane_keeps_each_bags_own_quota(bag_size, seed):
    data = planted(spread=1.6, seed=seed)
    model = ModernWSDG(bag_size=bag_size, n_cuts=1, tol=1e-4).fit(data.X, data.y)
    kept = np.array([np.bincount(model.bags_, plane) for plane in model.planes_])
    assert len(kept) > 1 and len(set(kept[0])) > 1 and (kept == kept[0]).all()


@pytest.mark.parametrize("seed", range(3))
def test_text_helps_to_set_the_quotas_and_may_be_missing(seed, monkeypatch):
    if seed == 2:
        monkeypatch.setattr(space, "MAX_MATRIX_SAMPLES", 100)
    data, words = planted(spread=1.6), ["a red apple", "猫の写真", "sailing boat", "สุนัข"]
    texts = [None if i % 7 == 0 else words[c] for i, c in enumerate(data.truth)]
    plain, taught = (
        ModernWSDG(random_state=seed).fit(data.X, data.y, privileged=given).confidence_
        for given in (None, texts)
    )
    assert roc_auc_score(~data.wrong, taught) > roc_auc_score(~data.wrong, plain) + 0.02


def test_only_the_pi_method_is_given_text_and_a_model_file_holds_it(tmp_path):
    demo, quick = load_demo(), {"n_cuts": 2}
    plain, taught = (train(demo, method, quick).model for method in ("wsdg-modern", "wsdg-pi-modern"))
    bare = ModernWSDG(**quick).fit(demo.train.features, demo.train.labels)
    np.testing.assert_array_equal(plain.confidence_, bare.confidence_)
    assert (taught.confidence_ != bare.confidence_).any()
    save_model(taught, tmp_path / "m.wsdg")
    X = demo.test.features
    np.testing.assert_allclose(
        load_model(tmp_path / "m.wsdg").class_scores(X), taught.class_scores(X), atol=1e-5
    )


def test_no_cuts_is_refused():
    with pytest.raises(WSDGError, match="n_cuts"):
        ModernWSDG(n_cuts=0).fit(DATA.X, DATA.y)
