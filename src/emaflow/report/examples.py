"""The best, median and worst test utterances, ready to play."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.evaluate.breakdowns import utterance_rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.report.lineup import Lineup, Utterances
from emaflow.report.palette import INK, MEASURED
from emaflow.report.scene import build_scene
from emaflow.report.table import cell
from emaflow.report.viewer import scene_data

LONGEST_S = 12  # keeps the page small enough to send


@dataclass(frozen=True)
class Example:
    kind: str
    title: str
    text: str
    rmse_mm: str
    scene: dict[str, Any]


def choose_utterances(lineup: Lineup) -> dict[str, Row]:
    """By the best condition's error, and with all sensors if possible. Of fewer than three, some repeat."""
    ordered = sorted(utterance_rows(lineup.best), key=lambda row: row["rmse_mm"])
    ordered = [row for row in ordered if row["id"] not in lineup.best.faulty] or ordered
    return {"Best": ordered[0], "Median": ordered[len(ordered) // 2], "Worst": ordered[-1]}


def make_examples(
    lineup: Lineup, utterances: Utterances, reference: Mapping[str, Transcript]
) -> list[Example]:
    examples = []
    for kind, row in choose_utterances(lineup).items():
        name = row["id"]
        best = utterances[lineup.best][name]
        tracks = {MEASURED: best.measured} | {
            _layer_name(scores): own[name].predicted for scores, own in utterances.items()
        }
        if best.half_width is not None:
            banded = Prediction(best.predicted, half_width=best.half_width)
            tracks[_layer_name(lineup.best)] = banded.with_intervals()
        scene = build_scene(
            {label: _start_of(track) for label, track in tracks.items()},
            best.recording.samples()[: LONGEST_S * SPEECH_RATE_HZ],
            reference.get(name) or best.prediction.alignment,
            anatomy=best.anatomy,
            text=best.recording.text or "",
            colours={MEASURED: INK} | {_layer_name(scores): lineup.colour(scores) for scores in utterances},
        )
        data = scene_data(scene)
        for layer in data["layers"][1:]:
            layer["visible"] = layer["name"] == _layer_name(lineup.best)
        title = name + f" (the first {LONGEST_S} s)" * (best.recording.duration_s > LONGEST_S)
        examples.append(Example(kind, title, best.recording.text or "", cell(row, "rmse_mm"), data))
    return examples


def _layer_name(scores: Scores) -> str:
    return f"{scores.name} (predicted)" if scores.name == MEASURED else scores.name


def _start_of(track: Track) -> Track:
    kept = track.times <= max(LONGEST_S, track.times[0] + 1)
    return Track(track.times[kept], track.channels, track.positions[kept])
