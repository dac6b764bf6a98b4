import numpy as np

from benchmarks.synthetic import FRAME_S, generate


def test_utterances_are_seeded_varied_and_well_formed():
    utterances = list(generate(60))
    again = next(generate(1))
    assert np.array_equal(again.statics["ema"], utterances[0].statics["ema"])
    assert next(generate(1, seed=1)).text != again.text
    for utterance in utterances:
        frames = round(utterance.transcript.boundaries[-1] / FRAME_S)
        shapes = {name: values.shape for name, values in utterance.statics.items()}
        assert shapes == {"lsf": (frames, 41), "f0": (frames, 1), "ema": (frames, 12)}
        assert (np.diff(utterance.statics["lsf"][:, :-1]) > 0).all()
        assert 0 < np.isnan(utterance.statics["f0"]).mean() < 1
    assert 560 < np.mean([len(utterance.statics["ema"]) for utterance in utterances]) < 700
    quinphones = [
        u.transcript.phones[i : i + 5] for u in utterances for i in range(len(u.transcript.phones) - 4)
    ]
    assert len(set(quinphones)) > 0.9 * len(quinphones)
