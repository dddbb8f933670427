from itertools import permutations
from threading import Event

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage.feature import fisher_vector
from sklearn.mixture import GaussianMixture

import wsdg
from tests.chores import class_scores, fit_model, predict
from tests.clips import clip_bytes, scene, write_motions
from tests.pictures import saved, smooth_picture
from wsdg.features.embed import embed
from wsdg.features.encoders import get_encoder
from wsdg.features.extraction import extract
from wsdg.features.video import tracking
from wsdg.features.video.pyramid import distances, volume_of
from wsdg.features.video.tracking import DESCRIPTORS, find_tracks
from wsdg.features.video.vocabulary import FisherVocabulary

SMALL = "trajectories:size=8"


def tracks_of(frames):
    return find_tracks(frames, len(frames)).astype(float)


def mean_step(tracks):
    """The direction of the tracks' mean displacement, times how well they agree on it."""
    return tracks[:, DESCRIPTORS["trajectory"]].reshape(-1, 15, 2).sum(axis=1).mean(axis=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("motions")
    write_motions(root / "train", range(3))
    write_motions(root / "test", range(3, 5))
    return root


@pytest.fixture(scope="module")
def data(folder):
    return wsdg.load(folder, SMALL)


@pytest.mark.parametrize("pan", [(2, 0), (-3, 1), (0, 0)])
def test_a_pure_pan_leaves_almost_no_tracks(pan, monkeypatch):
    frames = scene(move=None, pan=pan, size=(128, 96))
    assert len(tracks_of(frames)) <= 3
    if any(pan):
        monkeypatch.setattr(tracking, "without_camera", lambda flow, textured: flow)
        assert len(tracks_of(frames)) > 300


def test_under_a_pan_the_tracks_give_the_objects_own_motion():
    tracks = tracks_of(scene(move=(0, 2), pan=(2, 0), size=(128, 112), square=32))
    assert len(tracks) > 20
    np.testing.assert_allclose(mean_step(tracks), [0, 1], atol=0.15)
    np.testing.assert_allclose(tracks[:, :3].mean(axis=0), 0.5, atol=0.12)
    flow_bins = (tracks[:, DESCRIPTORS["HOF"]] ** 2).reshape(-1, 9).sum(axis=0)
    assert flow_bins[:8].argmax() == 2


def test_a_lone_figure_on_a_plain_wall_is_not_taken_for_the_background():
    frames = scene(move=(2, 0), size=(160, 120), square=48)
    frames[frames == scene(move=None, size=(160, 120))] = 0
    np.testing.assert_allclose(mean_step(tracks_of(frames)), [1, 0], atol=0.1)


def test_a_thin_arm_beside_a_still_body_is_tracked():
    frames = []
    for angle in np.linspace(1.2, -0.6, 24):
        figure = Image.new("RGB", (120, 96))
        draw = ImageDraw.Draw(figure)
        draw.rectangle([45, 25, 58, 85], "white")
        draw.line([58, 38, 58 + 22 * np.cos(angle), 38 + 22 * np.sin(angle)], "white", 3)
        frames.append(np.asarray(figure))
    tracks = tracks_of(frames)
    assert len(tracks) >= 3
    assert mean_step(tracks)[1] < -0.5


def test_a_long_clip_gives_a_sample_from_its_whole_length(monkeypatch):
    monkeypatch.setattr(tracking, "MAX_TRACKS", 40)
    there = scene(n_frames=20)
    tracks = tracks_of(np.concatenate([there, there[::-1]] * 2))
    assert len(tracks) == 40
    assert 0.3 < (tracks[:, 2] > 0.5).mean() < 0.7


def test_fisher_vectors_agree_with_scikit_image():
    rng = np.random.default_rng(0)
    mixture = GaussianMixture(4, covariance_type="diag", random_state=0).fit(rng.normal(size=(400, 6)))
    descriptors = rng.normal(0.3, 1.2, size=(50, 6))
    parts = mixture.weights_, mixture.means_, np.sqrt(mixture.covariances_)
    ours = FisherVocabulary(np.zeros(6), np.eye(6), *parts).sums(descriptors) / 50
    # scikit-image also has the weights' gradients, first, and gives the deviations' the opposite sign.
    _, means, deviations = np.split(fisher_vector(descriptors, mixture), [4, 28])
    np.testing.assert_allclose(ours, np.concatenate([means, -deviations]), atol=1e-6)
    assert np.abs(ours).mean() > 0.05


def test_aligned_distance_is_the_best_of_all_matchings(monkeypatch):
    monkeypatch.setattr("wsdg.features.video.pyramid._BLOCK_VALUES", 24)
    clips = np.random.default_rng(0).normal(size=(5, 4, 3))
    orders = [list(order) for order in permutations(range(4))]
    best = [[min(np.linalg.norm(a - b[o], axis=1).mean() for o in orders) for b in clips] for a in clips]
    np.testing.assert_allclose(distances(clips, clips), best, atol=1e-4)
    np.testing.assert_allclose(distances(clips[:3], clips), best[:3], atol=1e-3)


def test_volumes():
    assert volume_of(np.array([[0.1, 0.1, 0.1], [0.9, 0.1, 0.1], [0.1, 0.9, 1.0]]), 1).tolist() == [0, 1, 6]


@pytest.mark.parametrize("encoder", [SMALL, "trajectories-bow:size=16,levels=3"])
@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
def test_motions_that_differ_only_in_direction_are_separated(folder, encoder, kernel):
    data = wsdg.load(folder, encoder)
    model = fit_model(data, "svm", {"kernel": kernel})
    assert predict(model, data)[data.test_mask].tolist() == data.test.labels.tolist()


def test_the_codebook_is_learned_from_training_clips_only(data, folder, tmp_path, monkeypatch):
    other = data.with_split(np.char.endswith(data.ids, "0.mp4"))
    assert np.abs(other.features - data.features).max() > 0.01
    monkeypatch.setenv("WSDG_CACHE", str(tmp_path))
    features, kernel, _ = data.train.descriptors.encode(np.ones(12, bool))
    np.testing.assert_allclose(features, data.train.features, atol=1e-3)
    np.testing.assert_allclose(kernel, data.train.kernel, atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
def test_a_saved_model_scores_new_clips_as_it_did_in_training(data, folder, tmp_path, kernel):
    model = fit_model(data, "lre-svm", {"kernel": kernel})
    wsdg.save_model(model, tmp_path / "model")
    loaded = wsdg.load_model(tmp_path / "model")
    new = wsdg.load(folder / "test", loaded.encoder_, codebook=loaded.codebook_)
    inputs = data.test.features if kernel == "linear" else data.kernel[data.test_mask][:, ~data.test_mask]
    np.testing.assert_allclose(class_scores(loaded, new), model.class_scores(inputs), atol=1e-3)
    assert predict(loaded, new).tolist() == new.labels.tolist()


def test_portable_tracks_need_no_cache(data):
    portable = data.descriptors.portable()
    assert isinstance(portable.stored, dict)
    np.testing.assert_array_equal(data.codebook.features(portable), data.features)


def test_unusable_and_still_clips_are_reported(data):
    files = {
        "short": clip_bytes(scene(n_frames=10)),
        "still": clip_bytes(scene(move=None)),
        "picture": saved(smooth_picture(0)),
    }
    files = [(name, content.__bytes__) for name, content in files.items()]
    result = embed(files, get_encoder(SMALL), codebook=data.codebook)
    assert "10 of at least 16 frames" in dict(result.skipped)["short"]
    assert "needs clips" in dict(result.skipped)["picture"]
    assert result.warnings[0].endswith("still")
    with pytest.raises(wsdg.WSDGError, match="Nothing moves"):
        embed(files, get_encoder(SMALL))


def test_tracking_stops_within_a_clip_when_cancelled():
    clip, cancel = clip_bytes(scene()), Event()
    cancel.set()
    with pytest.raises(wsdg.Cancelled), wsdg.monitor(cancel=cancel):
        extract([clip], get_encoder(SMALL))
