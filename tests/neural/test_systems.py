from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.errors import ConfigError
from emaflow.core.query import Query
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.degradation import TEST_DEGRADATIONS
from emaflow.features.level import SPEECH_RMS, normalise
from emaflow.neural.model import NeuralModel
from emaflow.neural.prediction import natural_durations, predict_neural
from emaflow.system.model import load_model

KINDS = ["audio", "both", "text"]


def ask(speaker, model, recording, **changes):
    query = Query(recording.samples(), recording.transcript.untimed(), recording.duration_s)
    return predict_neural(model, replace(query, **changes), speaker.inventory, speaker.aligner)


def score(speaker, model, change=lambda recording: {}, lead_s=0.0):
    """The RMSE in mm, and the share of frames inside the intervals."""
    errors, widths = [], []
    for recording in speaker.test:
        prediction, measured = ask(speaker, model, recording, **change(recording)), recording.track
        errors.append(prediction.track.at(measured.times + lead_s) - measured.positions)
        widths.append(replace(prediction.track, positions=prediction.half_width).at(measured.times + lead_s))
    errors = np.vstack(errors)
    return np.sqrt((errors**2).mean(axis=0)).mean(), (np.abs(errors) <= np.vstack(widths)).mean()


@pytest.mark.parametrize(("kind", "most_mm"), [("audio", 1.3), ("both", 1.1), ("text", 2.8)])
def test_new_sentences_are_predicted_within_their_intervals(speaker, trained, kind, most_mm):
    rmse, coverage = score(speaker, trained(kind))
    assert rmse < most_mm  # the mean position scores above 3
    assert 0.85 < coverage < 0.95


@pytest.mark.parametrize("kind", TEST_DEGRADATIONS)
def test_other_recordings_keep_most_of_the_accuracy_and_get_wider_intervals(speaker, trained, kind):
    def rerecorded(recording):
        return {"samples": TEST_DEGRADATIONS[kind](recording.samples())}

    model = trained("audio")
    rmse, coverage = score(speaker, model, rerecorded)
    assert rmse < 2.3
    assert coverage > 0.8
    for recording in speaker.test[:4]:
        clean, changed = (ask(speaker, model, recording, **change) for change in ({}, rerecorded(recording)))
        assert changed.half_width.mean() > 1.1 * clean.half_width.mean()
        assert clean.doubts == changed.doubts == ()


def test_drowned_speech_is_doubted_but_speech_among_long_pauses_is_not(speaker, trained):
    speech = normalise(speaker.test[0].samples())
    hiss = np.random.default_rng(0).normal(0, SPEECH_RMS, 16 * len(speech))

    def doubts(samples):
        return ask(speaker, trained("audio"), speaker.test[0], samples=samples, duration_s=None).doubts

    assert "hardly louder than the noise" in doubts(speech + hiss[: len(speech)])[0]
    assert doubts(np.pad(speech, (0, 15 * len(speech))) + hiss / 6) == ()


def test_recordings_with_a_lost_sensor_teach_the_other_sensors(speaker):
    def lost(recording):
        positions = recording.track.positions.copy()
        positions[:, :2] = np.nan
        return replace(recording, track=replace(recording.track, positions=positions))

    def errors(recordings):
        model = speaker.fit("audio", recordings, effort=0.1)
        tracks = [(ask(speaker, model, each), each.track) for each in speaker.test[:4]]
        assert all(np.isfinite(guess.with_intervals().positions).all() for guess, _ in tracks)
        return np.vstack([np.abs(guess.track.at(true.times) - true.positions) for guess, true in tracks])

    alone, helped = errors(speaker.train[:3]), errors([*speaker.train[:3], *map(lost, speaker.train[3:25])])
    assert helped[:, 2:].mean() < 0.92 * alone[:, 2:].mean()
    assert helped[:, :2].mean() < 1.2 * alone[:, :2].mean()


def test_natural_durations_remove_most_of_the_error(speaker, trained):
    model = trained("text")

    def oracle(each):
        durations = natural_durations(model, each.transcript, each.track, each.duration_s, speaker.inventory)
        assert durations.shape == (len(each.transcript.phones), 5)
        return {"state_durations": durations}

    assert score(speaker, model, oracle)[0] < 0.5 * score(speaker, model)[0]


@pytest.mark.parametrize("kind", ["audio", "both"])
@pytest.mark.parametrize("hiss", [0, 3e-5])
def test_a_quieter_recording_with_silence_around_it_scores_alike(speaker, trained, kind, hiss):
    def padded(recording):
        silence = np.random.default_rng(0).normal(0, hiss, 16000)
        samples = np.r_[silence, recording.samples() / 10, silence]
        return {"samples": samples, "duration_s": recording.duration_s + 2}

    model = trained(kind)
    assert score(speaker, model, padded, lead_s=1.0)[0] == pytest.approx(score(speaker, model)[0], rel=0.03)


def test_the_rate_scales_a_length_that_the_model_chooses(speaker, trained):
    recording = speaker.test[0]
    usual, fast = (ask(speaker, trained("text"), recording, duration_s=None, rate=rate) for rate in (1, 2))
    assert usual.track.times[-1] == pytest.approx(recording.duration_s, rel=0.25)
    np.testing.assert_allclose(fast.alignment.boundaries, usual.alignment.boundaries / 2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("phones", [("pau",), ("unheard-of",), ("pau", "aa", "t", "pau")])
@pytest.mark.parametrize("length", [1, 8000])
def test_odd_queries_give_a_whole_finite_track(speaker, trained, kind, phones, length):
    query = Query(np.zeros(length), Transcript(phones), length / 16000)
    prediction = predict_neural(trained(kind), query, speaker.inventory, speaker.aligner)
    assert prediction.track.positions.shape == prediction.half_width.shape == (length // 160 + 1, 12)
    assert np.isfinite(prediction.track.positions).all()
    assert prediction.aligned == (kind != "both" or length > 1)


@pytest.mark.parametrize("kind", KINDS)
def test_neither_threads_nor_saving_change_a_model(speaker, kind, tmp_path):
    one, two = (speaker.fit(kind, speaker.train[:5], threads=threads) for threads in (1, 2))
    store.save(tmp_path / "model", two)
    loaded = store.load(tmp_path / "model", NeuralModel)
    first, second = (ask(speaker, model, speaker.test[0]).with_intervals() for model in (one, loaded))
    np.testing.assert_array_equal(first.positions, second.positions)
    assert (tmp_path / "model").stat().st_size < 3e6


def test_audio_trains_on_one_recording_without_phones(speaker):
    bare = replace(speaker, inventory=None, aligner=None)
    model = bare.fit("audio", [replace(speaker.train[0], transcript=None)], effort=0.1)
    rmse, _ = score(bare, model)
    assert rmse < 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_base_model_helps_a_speaker_with_other_coordinates_and_channel_order(speaker, trained, kind):
    def moved(each):
        track = each.track
        positions = 1.3 * track.positions[:, ::-1] + 40
        return replace(each, track=replace(track, channels=track.channels[::-1], positions=positions))

    few, test = [moved(each) for each in speaker.test[:3]], moved(speaker.test[-1])
    before = ask(speaker, trained(kind), test).track.positions

    def error(base):
        track = ask(speaker, speaker.fit(kind, few, 0.05, base), test, transcript=test.transcript).track
        columns = [track.channels.index(channel) for channel in test.track.channels]
        return np.abs(track.at(test.track.times)[:, columns] - test.track.positions).mean()

    assert error(trained(kind)) < 0.8 * error(None)
    np.testing.assert_array_equal(ask(speaker, trained(kind), test).track.positions, before)


@pytest.mark.parametrize("name", ["audio-best", "both-best", "audio-encoder"])
def test_training_can_start_from_a_model_of_format_1(speaker, name):
    base = load_model(Path(__file__).parents[1] / "predict/released/format-1" / f"{name}.emaflow")

    def on_its_channels(each):
        columns = [each.track.channels.index(channel) for channel in base.channels]
        return replace(each, track=Track(each.track.times, base.channels, each.track.positions[:, columns]))

    few = replace(speaker, test=[on_its_channels(each) for each in speaker.train[:4]])
    model = speaker.fit(base.condition.input, few.test, 0.05, base.network, encoder=base.condition.encoder)
    assert (
        score(few, model)[0] < 0.8 * np.vstack([each.track.positions for each in few.test]).std(axis=0).mean()
    )


def test_an_unfit_base_model_is_refused_with_the_cause(speaker, trained):
    base = trained("audio")
    with pytest.raises(ConfigError, match="theirs: its input is audio, not both"):
        speaker.fit("both", speaker.train, base=base)
    with pytest.raises(ConfigError, match="its channels are A_x"):
        speaker.fit("audio", speaker.train, base=replace(base, channels=("A_x",)))
    with pytest.raises(ConfigError, match="without an encoder"):
        speaker.fit("audio", speaker.train, base=base, encoder="any")
