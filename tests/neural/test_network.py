import numpy as np
import pytest

from emaflow.neural.batches import Batches, Regularisation
from emaflow.neural.ensemble import Ensemble, Inputs, Scaler, member_positions
from emaflow.neural.examples import Example, packed
from emaflow.neural.fitting import fit_member, huber_gradient, make_plan
from emaflow.neural.intervals import answer, calibrated
from emaflow.neural.network import Layer, Tape, backward, forward, parameters, random_layers
from emaflow.neural.optimiser import orthogonalised
from emaflow.neural.schedule import Recipe


def double_layers(rng, taps):
    return tuple(
        Layer(2 * layer.weights.astype(float), rng.normal(size=layer.bias.shape), layer.dilation)
        for layer in random_layers(3, 4, 2, (1, 1, 2, 4, 1), taps, rng)
    )


def unit_scaler(width):
    return Scaler(np.zeros(width, np.float32), np.ones(width, np.float32))


@pytest.mark.parametrize(("steps", "taps"), [(1, 3), (3, 1), (11, 3)])
def test_forward_is_the_plain_sum_over_taps(steps, taps):
    rng = np.random.default_rng(steps)
    layers, signal = double_layers(rng, taps), rng.normal(size=(steps, 2, 3))
    expected = signal
    for number, layer in enumerate(layers):
        before = expected / (1 + np.exp(-1.7 * expected)) if number else expected
        expected = np.zeros((steps, 2, len(layer.bias))) + layer.bias
        for step, tap in np.ndindex(steps, len(layer.weights)):
            source = step + (tap - len(layer.weights) // 2) * layer.dilation
            if 0 <= source < steps:
                expected[step] += before[source] @ layer.weights[tap]
    np.testing.assert_allclose(forward(layers, signal), expected, atol=1e-12)


@pytest.mark.parametrize(("steps", "taps"), [(1, 3), (3, 1), (9, 3)])
def test_gradient_matches_finite_differences(steps, taps):
    rng = np.random.default_rng(steps)
    layers, signal = double_layers(rng, taps), rng.normal(size=(steps, 2, 3))
    dropout, weights = rng.choice([0, 1.25, 1.25], (steps, 2, 4)), rng.uniform(size=(steps, 2, 1))
    tape = Tape([], [])
    output = forward(layers, signal, tape, lambda _: dropout)
    targets = output + rng.normal(0, 0.3, output.shape)

    def loss():
        errors = forward(layers, signal, None, lambda _: dropout) - targets
        size = np.abs(errors - 0.4 * (weights * errors).sum(axis=0) / weights.sum(axis=0))
        return (weights * np.where(size < 0.2, size**2 / 2, 0.2 * (size - 0.1))).sum(axis=2).mean()

    gradients = backward(
        layers, tape, huber_gradient((output - targets)[:, :, None], weights[:, :, None], 0.4)[:, :, 0]
    )
    for array, gradient in zip(parameters(layers), gradients, strict=True):
        for index in np.ndindex(array.shape):
            array[index] += 1e-6
            above = loss()
            array[index] -= 2e-6
            below = loss()
            array[index] += 1e-6
            assert gradient[index] == pytest.approx((above - below) / 2e-6, abs=1e-7)


@pytest.mark.parametrize("shape", [(60, 12), (5, 40)])
def test_orthogonalised_keeps_directions_and_evens_their_sizes(shape):
    rng = np.random.default_rng(0)
    left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
    sizes = np.geomspace(1, 0.05, min(shape))
    core = left.T @ orthogonalised((left * sizes) @ right) @ right.T
    np.testing.assert_allclose(core, np.diag(np.diag(core)), atol=1e-9)
    np.testing.assert_allclose(np.diag(core), 1, atol=0.35)


@pytest.mark.parametrize("frames", [1, 2, 7, 8])
def test_pairing_frames_shifts_nothing(frames):
    values = np.random.default_rng(0).normal(size=(frames, 3)).astype(np.float32)
    identity = (Layer(np.eye(6, dtype=np.float32)[None], np.zeros(6, np.float32), 1),)
    inputs = Inputs(values, np.zeros(0, np.float32), np.ones(frames, bool))
    np.testing.assert_allclose(member_positions([identity], unit_scaler(3), inputs)[0], values)


def test_a_long_input_gives_in_blocks_what_it_gives_whole(monkeypatch):
    rng = np.random.default_rng(0)
    frames, states = rng.normal(size=(101, 2)).astype(np.float32), rng.normal(size=(51, 3)).astype(np.float32)
    members, inputs = (
        [random_layers(8, 6, 4, (1, 2, 4, 1), 3, rng)],
        Inputs(frames, frames[0, :1], None, states),
    )
    whole = member_positions(members, unit_scaler(2), inputs)
    monkeypatch.setattr("emaflow.neural.ensemble._BLOCK", 20)
    np.testing.assert_allclose(member_positions(members, unit_scaler(2), inputs), whole, atol=1e-6)


def test_training_and_prediction_read_the_encoder_at_the_same_times():
    ramp = np.arange(60, dtype=np.float32)[:, None] / 16
    inputs = Inputs(ramp, np.zeros(0, np.float32), np.ones(60, bool), ramp[::2])
    regularisation = Regularisation(dropout=0, decay=0, noise=0, tempo=0.2)
    example = Example((packed(inputs),), ramp, "one")
    signal, targets, _ = Batches([example], unit_scaler(1), regularisation, np.random.default_rng(0)).draw()
    np.testing.assert_allclose(signal[:-1, :, 2], targets.mean(axis=(2, 3))[:-1], atol=1e-5)
    from_states = (Layer(np.array([[[0, 0], [0, 0], [1, 1]]], np.float32), np.zeros(2, np.float32), 1),)
    np.testing.assert_allclose(member_positions([from_states], unit_scaler(1), inputs)[0, 2:-3], ramp[2:-3])


def test_intervals_widen_where_the_members_disagree():
    members = tuple(
        (Layer(gain * np.eye(2, dtype=np.float32)[None], np.zeros(2, np.float32), 1),) for gain in (1, 2)
    )
    ensemble = Ensemble(members, unit_scaler(1), np.array([[5.0], [3.0]]), np.full((2, 1), 0.5**0.5))
    frames = np.repeat([1.0, 1.0, 4.0], 100).astype(np.float32)[:, None]
    _, half_width = answer(ensemble, Inputs(frames, np.zeros(0, np.float32), np.arange(300) >= 100))
    assert half_width[[50, 150], 0] == pytest.approx([5, 3])
    assert 3 * 1.5 < half_width[250, 0] < 3 * 4


def test_a_change_of_tempo_keeps_inputs_and_targets_together():
    values = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32)
    example = Example((Inputs(values, np.zeros(0, np.float32), np.ones(30, bool)),), values, "one")
    regularisation = Regularisation(dropout=0, decay=0, noise=0, tempo=0.5)
    signal, targets, _ = Batches([example], unit_scaler(2), regularisation, np.random.default_rng(0)).draw()
    np.testing.assert_array_equal(signal.reshape(targets.shape), targets)


def test_intervals_match_known_noise_in_speech_and_in_silence():
    rng = np.random.default_rng(0)
    speech = np.arange(1500) >= 500
    examples = []
    for number in range(8):
        frames = rng.normal(size=(1500, 1)).astype(np.float32)
        positions = 3 * frames + rng.normal(size=frames.shape) * np.where(speech, 2, 4)[:, None]
        inputs = Inputs(frames, np.zeros(0, np.float32), speech)
        examples.append(Example((inputs,), positions.astype(np.float32), str(number)))
    plan = make_plan(examples, Recipe(400, (4, 4), 1 / 8, (1, 1, 1), 0.3), 0.4, ())
    ensemble = calibrated(plan, [fit_member(plan, number) for number in range(plan.members)])
    np.testing.assert_allclose(ensemble.half_width[:, 0], [1.645 * 4, 1.645 * 2], rtol=0.12)
