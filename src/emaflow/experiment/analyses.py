"""The acoustic features of each recording, kept by its content, so that none is analysed twice."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import safe_open
from safetensors.numpy import save

from emaflow.core.arrays import Array, Floats
from emaflow.core.digests import digest
from emaflow.core.files import atomic

if TYPE_CHECKING:
    from emaflow.corpus.records import Recording

Features = dict[str, Array]

# Of a recording's audio: `CLEAN`, the name of a test degradation, or a number of copies to train on.
Version = str | int
CLEAN = "clean"


def audio_version(samples: Floats, version: str) -> Floats:
    from emaflow.features.degradation import TEST_DEGRADATIONS

    return samples if version == CLEAN else TEST_DEGRADATIONS[version](samples)


@dataclass(frozen=True)
class Analysis:
    """A way to analyse audio.

    Attributes:
        features: An HMM feature set, or "network".
        weights: The digest of an encoder that is a folder, whose name alone says too little.
    """

    features: str
    encoder: str | None = None
    weights: str = ""

    @property
    def label(self) -> str:
        return "encoder" if self.encoder else self.features

    def of(self, samples: Floats, version: Version) -> list[Features]:
        if isinstance(version, int):
            from emaflow.neural.analysis import augmented

            return augmented(samples, self.encoder, version)
        samples = audio_version(samples, version)
        if self.features == "network":
            from emaflow.neural.analysis import analyse

            return [analyse(samples, self.encoder)]
        from emaflow.features.extract import acoustic_features

        return [acoustic_features(samples, self.features)]


@dataclass(frozen=True)
class Analyses:
    """A folder with a file for each recording, analysis and version. What it lacks is made when asked for."""

    folder: Path

    def path(self, recording: "Recording", analysis: Analysis, version: Version = CLEAN) -> Path:
        sound = digest(recording.audio_digest, recording.start_s, recording.duration_s, version)
        return (
            self.folder
            / f"{analysis.label}-{digest(analysis.encoder and (analysis.weights or analysis.encoder))}"
            / sound
        )

    def make(self, recording: "Recording", analysis: Analysis, version: Version = CLEAN) -> Path:
        if not (path := self.path(recording, analysis, version)).exists():
            self.put(path, analysis.of(recording.samples(), version))
        return path

    def put(self, path: Path, copies: list[Features]) -> None:
        arrays = {
            f"{n}/{name}": array.copy("C") for n, copy in enumerate(copies) for name, array in copy.items()
        }
        with atomic(path) as partial:
            partial.write_bytes(save(arrays))

    def get(self, recording: "Recording", analysis: Analysis, version: Version = CLEAN) -> Features:
        if (analysis.features, version) == ("mfcc", CLEAN) and recording.mfcc is not None:
            return {"mfcc": recording.mfcc}
        return next(self.copies(recording, analysis, version))

    def copies(self, recording: "Recording", analysis: Analysis, version: Version) -> Iterator[Features]:
        with safe_open(self.make(recording, analysis, version), "numpy") as file:
            keys = [key.split("/", 1) for key in file.keys()]  # noqa: SIM118
            for copy in sorted({number for number, _ in keys}, key=int):
                yield {name: file.get_tensor(f"{copy}/{name}") for number, name in keys if number == copy}
