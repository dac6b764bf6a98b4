"""A seeded corpus of any size for benchmarks: labels and features, without audio.

Sentences are random word sequences read by the English front end. Sensors move between phone targets by
dominance blending, and the spectrum follows both the phone and the sensors. Nothing here was measured on a
person, so scores on this corpus only compare engines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.ndimage import gaussian_filter1d

from emaflow.core.arrays import Bools, Floats, Ints, Singles
from emaflow.core.transcript import Transcript
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.english.dictionary import entries
from emaflow.text.frontend import ENGLISH_PHONES, FrontEnd
from emaflow.text.phonesets import load_phone_set
from emaflow.text.sentence import PAUSE

FRAME_S = 0.005
CHANNELS = tuple(f"{sensor}_{axis}" for sensor in ("T3", "T2", "T1", "LI", "UL", "LL") for axis in "xy")
LSF_ORDER = 40
PHONES = (*sorted(ENGLISH_PHONES), PAUSE)

FUNCTION_WORDS = (
    "the a of to and in is was he it for on that with she at his her they we by you from are had have this "
    "but not an or will would their there can were all when who been has into over some could my your our"
)
FUNCTION_SHARE = 0.42
VOCABULARY = 8000
WORDS = (6, 14)
COMMA_CHANCE = 0.04
MIN_FRAMES = 6
REST_MM = np.array([-45, 2, -30, 5, -12, -2, 0, -22, 10, 3, 9, -22])
RANGE_MM = np.array([3, 4, 3.5, 4, 4, 5, 1, 2, 0.8, 1.2, 1.8, 3.5])

# These set how much the trees can learn, and how often a recogniser errs.
COARTICULATION_FRAMES = 7.0
TARGET_NOISE = 0.12
SENSOR_NOISE_MM = 0.015
SPECTRAL_FACTORS = 10
SPECTRAL_TOKEN_NOISE = 0.7
SPECTRAL_FRAME_NOISE = 0.12
EMA_IN_SPECTRUM = 2.0


@dataclass(frozen=True, eq=False)
class SyntheticUtterance:
    """One sentence.

    Attributes:
        transcript: Timed, with full contexts.
        statics: Frames of 5 ms. "lsf" is (frames, 41), "f0" (frames, 1) in log Hz with NaN where unvoiced,
            and "ema" (frames, 12), the `CHANNELS` in mm.
    """

    id: str
    text: str
    transcript: Transcript
    statics: dict[str, Singles]


def generate(utterances: int, seed: int = 0) -> Iterator[SyntheticUtterance]:
    """The seed fixes the speaker too, so take test utterances from the same run."""
    rng = np.random.default_rng(seed)
    speaker, front_end = _Speaker(rng), FrontEnd()
    for number, text in enumerate(islice(_sentences(rng), utterances), 1):
        yield SyntheticUtterance(f"syn_{number:05d}", text, *speaker.say(front_end.read(text).transcript()))


def _sentences(rng: np.random.Generator) -> Iterator[str]:
    """Distinct sentences, with word frequencies by Zipf's law and short words the more frequent."""
    headwords = set(re.findall(r"^[a-z]{3,}(?= )", entries().decode(), re.MULTILINE))
    # Most of the dictionary is names, which have no -ing or -ly form.
    stems = [word for word in headwords if {f"{word}ly", f"{word.removesuffix('e')}ing"} & headwords]
    content = sorted({stem + ending for stem in stems for ending in ("", "s", "ed", "ing")} & headwords)
    ranks = np.argsort([len(word) for word in content] + rng.normal(0, 2, len(content)), kind="stable")
    function_words = FUNCTION_WORDS.split()
    words = function_words + [content[rank] for rank in ranks[:VOCABULARY]]
    chances = np.cumsum(
        [*FUNCTION_SHARE * _zipf(len(function_words), 1), *(1 - FUNCTION_SHARE) * _zipf(VOCABULARY, 30)]
    )
    used = set()
    while True:
        chosen = np.searchsorted(chances[:-1], rng.random(rng.integers(*WORDS, endpoint=True)))
        text = " ".join(words[word] + "," * (rng.random() < COMMA_CHANCE) for word in chosen).rstrip(",")
        if text not in used:
            used.add(text)
            yield text + ("?" if rng.random() < 0.1 else ".")


def _zipf(size: int, offset: int) -> Floats:
    weights = 1 / (np.arange(size) + offset)
    return weights / weights.sum()


class _Speaker:
    """Random targets for each phone, alike for phones that share features."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        arpabet = load_phone_set("arpabet")
        features = [arpabet.features(phone) for phone in PHONES]
        names = sorted({name for edges in features for edge in edges for name in edge})
        has = np.array([[np.isin(names, edge) for edge in edges] for edges in features], float)

        def by_phone(size: int) -> Floats:
            """(phones, start and end, size), of unit variance."""
            values = has @ rng.normal(size=(len(names), size)) + rng.normal(size=(len(PHONES), 1, size))
            return values / values.std()

        self.vowel = np.array([arpabet.is_vowel(phone) for phone in PHONES])
        self.voiced = np.array([bool(start) and "voiceless" not in start for start, _ in features])
        self.frames = np.where(self.vowel, 14.5, 13.3) * np.exp(0.2 * by_phone(1)[:, 0, 0])
        self.frames[-1] = 48
        self.targets = by_phone(len(CHANNELS))
        self.dominance = np.exp(by_phone(len(CHANNELS)))
        self.timbre = by_phone(SPECTRAL_FACTORS)
        self.level = np.where(self.vowel, 0, np.where(self.voiced, -1.0, -2.0))
        self.level[-1] = -5
        self.ema_to_timbre = rng.normal(size=(len(CHANNELS), SPECTRAL_FACTORS)) / np.sqrt(len(CHANNELS))
        self.timbre_to_lsf = rng.normal(size=(SPECTRAL_FACTORS, LSF_ORDER)) / np.sqrt(SPECTRAL_FACTORS)

    def say(self, transcript: Transcript) -> tuple[Transcript, dict[str, Singles]]:
        assert transcript.linguistic is not None
        field = dict(zip(LINGUISTIC_FIELDS, transcript.linguistic.T, strict=True))
        phones = np.array([PHONES.index(phone) for phone in transcript.phones])
        stressed = field["syllable_stressed"] == 1
        stretch = 0.3 * (stressed & self.vowel[phones]) + 0.3 * (field["syllable_in_phrase_from_end"] == 1)
        stretch += self.rng.normal(0, 0.2, len(phones)) + self.rng.normal(0, 0.08)
        frames = np.maximum(MIN_FRAMES, np.rint(self.frames[phones] * np.exp(stretch))).astype(np.int64)
        halves = np.column_stack([frames // 2, frames - frames // 2]).ravel()
        pose = self._pose(phones, stressed, halves)
        statics = {
            "lsf": self._spectrum(phones, halves, pose),
            "f0": self._pitch(phones, field["syllable_accented"] == 1, frames),
            "ema": REST_MM + RANGE_MM * pose + self.rng.normal(0, SENSOR_NOISE_MM, pose.shape),
        }
        timed = replace(transcript, boundaries=np.cumsum([0, *frames]) * FRAME_S)
        return timed, {name: values.astype(np.float32) for name, values in statics.items()}

    def _pose(self, phones: Ints, stressed: Bools, halves: Ints) -> Floats:
        """(frames, channels), in units of each channel's range. Unstressed syllables undershoot."""
        targets = self.targets[phones] * np.where(stressed, 1, 0.8)[:, None, None]
        targets += self.rng.normal(0, TARGET_NOISE, (len(phones), 1, len(CHANNELS)))
        dominance = self.dominance[phones]
        pull = _glide(dominance * targets, halves, COARTICULATION_FRAMES)
        return pull / _glide(dominance, halves, COARTICULATION_FRAMES)

    def _spectrum(self, phones: Ints, halves: Ints, pose: Floats) -> Floats:
        tokens = self.timbre[phones] + self.rng.normal(
            0, SPECTRAL_TOKEN_NOISE, (len(phones), 1, SPECTRAL_FACTORS)
        )
        timbre = _glide(tokens, halves, 2) + EMA_IN_SPECTRUM * np.tanh(pose @ self.ema_to_timbre)
        noise = SPECTRAL_FRAME_NOISE * self.rng.standard_normal((len(pose), LSF_ORDER + 1), np.float32)
        shifts = timbre @ self.timbre_to_lsf + noise[:, :-1]
        # Each frequency stays within its own slot, so they are always in order.
        lsf = (np.arange(1, LSF_ORDER + 1) + 0.45 * np.tanh(shifts / 4)) * np.pi / (LSF_ORDER + 1)
        gain = _glide(self.level[phones].repeat(2), halves, 2)[:, 0] + 0.3 * (timbre[:, 0] + noise[:, -1])
        return np.column_stack([lsf, gain])

    def _pitch(self, phones: Ints, accented: Bools, frames: Ints) -> Floats:
        contour = _glide(0.15 * accented + self.rng.normal(0, 0.05, len(phones)), frames, 10)
        falling = np.linspace(np.log(120), np.log(95), len(contour))[:, None]
        log_hz = falling + contour + self.rng.normal(0, 0.005, contour.shape)
        voicing = _glide(self.voiced[phones] + self.rng.normal(0, 0.3, len(phones)), frames, 2)
        return np.where(voicing > 0.5, log_hz, np.nan)


def _glide(values: Floats, frames: Ints, width: float) -> Floats:
    """Hold each value for its frames, then smooth with a Gaussian `width` frames wide."""
    held = values.reshape(len(frames), -1).repeat(frames, axis=0)
    return gaussian_filter1d(held, width, axis=0, mode="nearest")
